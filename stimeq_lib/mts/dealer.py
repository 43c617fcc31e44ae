"""Draw a protocol's blocks: fresh negatives, balanced positions and a shuffled order each time."""

from typing import NamedTuple

import numpy as np

from stimeq_lib.mts.design import Design, Pair
from stimeq_lib.mts.protocol import Block
from stimeq_lib.mts.trials import stimuli_by_class


class Dealt(NamedTuple):
    """Trials in the order that they are given."""

    pair: np.ndarray  # (n,) places in `every_pair`
    shown: np.ndarray  # (n, 1 + comparisons) rows of `Design.stimuli`
    answer: np.ndarray  # (n,) the correct position, from 0


def every_pair(design: Design) -> dict[Pair, str]:
    """Each ordered pair of members, with the test that it belongs to."""
    return {pair: test for test, pairs in design.pairs.items() for pair in pairs}


class Dealer:
    """The correct comparison takes each position equally often, to within one trial: for each relation,
    and in the block as a whole."""

    def __init__(self, design: Design, block: Block) -> None:
        tests, self.comparisons = every_pair(design), design.comparisons
        places = {pair: place for place, pair in enumerate(tests)}
        stimuli = {pair: stimuli_by_class(design, tests[pair], pair) for pair, _ in block.counts}
        samples, correct, negatives = zip(*(stimuli[pair][i] for pair, i in block.counts), strict=True)
        self._counts = np.array(list(block.counts.values()))
        self._pairs = np.array([places[pair] for pair, _ in block.counts], np.int16)
        self._samples, self._correct = np.array(samples), np.array(correct)
        self._negatives = np.full((len(negatives), max(map(len, negatives))), -1)  # -1 pads a short row
        for row, pool in zip(self._negatives, negatives, strict=True):
            row[: len(pool)] = pool

    def deal(self, rng: np.random.Generator) -> Dealt:
        turn = rng.permutation(len(self._counts))
        order = rng.permutation(self._counts.sum())
        relation = turn.repeat(self._counts[turn])[order]
        answer = rng.permutation(self.comparisons)[order % self.comparisons]

        pools, rows = self._negatives[relation], np.arange(len(order))[:, None]
        drawn = (rng.random(pools.shape) + (pools < 0)).argsort(axis=1)[:, : self.comparisons - 1]
        is_correct = answer[:, None] == np.arange(self.comparisons)
        shown = np.empty((len(order), 1 + self.comparisons), np.int16)
        shown[:, 0] = self._samples[relation]
        shown[:, 1:][is_correct] = self._correct[relation]
        shown[:, 1:][~is_correct] = pools[rows, drawn].ravel()
        return Dealt(self._pairs[relation], shown, answer.astype(np.int8))
