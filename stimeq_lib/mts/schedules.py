"""Schedules: which trials a learner gets next, and whether with feedback.

A schedule's `turns` is a generator. It yields a `Turn`, is sent the positions that were chosen, and at its
end returns its record of them. It knows nothing of agents.
"""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import pandas as pd

from stimeq_lib.mts.dealer import Dealer, Dealt, dealt_table
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.mts.trials import make_trials, stimulus_numbers

PHASES = ("untrained", "training", "test")
UNTRAINED, TRAINING, TEST = range(len(PHASES))


class Way(Enum):
    """How some trials are given."""

    LESSON = auto()  # with their answers, to be studied as the learner sees fit; no response is recorded
    PRACTICE = auto()  # with feedback on each response
    PROBE = auto()  # without feedback, and leaving no trace
    TEST = auto()  # without feedback, and in order
    TWINS_TEST = auto()  # a test of the learner's untrained twin

    @property
    def has_feedback(self) -> bool:
        return self in (Way.LESSON, Way.PRACTICE)


class Turn(NamedTuple):
    way: Way
    shown: np.ndarray  # (n, 1 + comparisons) rows of `Design.stimuli`
    answers: np.ndarray  # (n,) the correct position, from 0
    done: float = 1  # about what share of training is over after this turn


Record = dict[str, np.ndarray]
Turns = Generator[Turn, np.ndarray, Record]


class Schedule(ABC):
    design: Design
    n_stimuli: int
    n_trials: int  # the most that one learner may have to hold, which bounds the size of a stack

    def generator(self, seed: int) -> np.random.Generator:
        """The source of all that is drawn for one learner."""
        return np.random.default_rng(seed)

    @abstractmethod
    def turns(self, rng: np.random.Generator) -> Turns:
        """One learner's."""

    @abstractmethod
    def some_tests(self) -> np.ndarray:
        """Test trials to time an agent on."""


class AllAtOnce(Schedule):
    """The paper's procedure: baseline as one lesson, then every trial of the design as a probe."""

    def __init__(self, design: Design) -> None:
        self.design, self.n_stimuli = design, len(design.stimuli)
        self.trials = make_trials(design)
        self.shown, self.answers = stimulus_numbers(self.trials)
        self.n_trials = 3 * (len(self.trials) + (design.training_trials or 0))  # ids take more room

    def generator(self, seed: int) -> np.random.Generator:
        """Conditions draw independently, as the paper's did. How they are tested does not alter training."""
        training = (self.design.pairs["baseline"], self.design.relation, self.design.negatives)
        return np.random.default_rng([seed, zlib.crc32(repr(training).encode())])

    def turns(self, rng: np.random.Generator) -> Turns:
        """`choices` follows the order of `trials`."""
        taught, tested = self._shuffled(rng)
        if len(taught):
            yield self._turn(Way.LESSON, taught)
        return {"choices": (yield from self._probe(tested))}

    def some_tests(self) -> np.ndarray:
        return self.shown[np.random.default_rng(0).integers(len(self.shown), size=100_000)]

    def _shuffled(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The rows to teach, and the rows to test: baseline, then the tests mixed together."""
        n, wanted = self.design.trial_counts["baseline"], self.design.training_trials
        baseline, tests = rng.permutation(n), n + rng.permutation(len(self.trials) - n)
        repeats = [baseline[rng.permutation(n)] for _ in range(n, wanted or 0, n)]
        return np.concatenate([baseline, *repeats])[:wanted], np.concatenate([baseline, tests])

    def _probe(self, rows: np.ndarray) -> Generator[Turn, np.ndarray, np.ndarray]:
        choices = np.empty(len(rows), np.int8)
        choices[rows] = yield self._turn(Way.PROBE, rows)
        return choices

    def _turn(self, way: Way, rows: np.ndarray, done: float = 1) -> Turn:
        return Turn(way, self.shown.take(rows, axis=0), self.answers.take(rows), done)


class SampleBySample(AllAtOnce):
    """A lesson for each sample (A1, A2 ... B1 ...), alone or with those before it, and a probe after each."""

    def __init__(self, design: Design, cumulative: bool) -> None:
        super().__init__(design)
        self.cumulative, samples = cumulative, self.shown[:, 0]
        trained = np.unique(samples[: design.trial_counts["baseline"]])
        step_of = np.zeros(self.n_stimuli, int)
        step_of[trained] = np.arange(1, len(trained) + 1)
        self.trained_at = step_of[samples]  # for each trial, the step that trains its sample, or 0

    def turns(self, rng: np.random.Generator) -> Turns:
        """`choices` has a row per step. Step 0 comes before any training."""
        taught, tested = self._shuffled(rng)
        due, last = self.trained_at[taught], self.trained_at.max()
        choices = [(yield from self._probe(tested))]
        for step in range(1, last + 1):
            if len(rows := taught[due <= step if self.cumulative else due == step]):
                yield self._turn(Way.LESSON, rows, step / last)
            choices.append((yield from self._probe(tested)))
        return {"choices": np.stack(choices)}


class InStages(Schedule):
    """A protocol. A learner that fails a stage gets no later ones, but is still tested, as its twin is."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol, self.design = protocol, (design := protocol.design)
        self.n_stimuli = design.classes * design.members * (1 if design.relation == "select-reject" else 2)
        self._stages = [Dealer(design, stage) for stage in protocol.stages]
        self._tests = [Dealer(design, test) for test in protocol.tests]
        self.n_trials = protocol.most_trials

    def turns(self, rng: np.random.Generator) -> Turns:
        """The record holds every trial, in the order of `PHASES`. `blocks` says how they divide."""
        tests = [dealer.deal(rng) for dealer in self._tests]
        training = []  # each block's place, its trials and the choices
        for number, (stage, dealer) in enumerate(zip(self.protocol.stages, self._stages, strict=True)):
            for block in range(1, stage.max_blocks + 1):
                dealt = dealer.deal(rng)
                done = number + (block / stage.max_blocks if stage.fixed else block / (block + 1))
                choices = yield Turn(Way.PRACTICE, dealt.shown, dealt.answer, done / len(self._stages))
                training.append(((TRAINING, number, block), dealt, choices))
                if mastered := stage.ends_at(np.count_nonzero(choices == dealt.answer) / stage.n_trials):
                    break
            if not (mastered or stage.fixed):
                break

        before = yield from self._test(Way.TWINS_TEST, UNTRAINED, tests)
        after = yield from self._test(Way.TEST, TEST, tests)
        places, blocks, chosen = zip(*before, *training, *after, strict=True)
        return _joined(blocks)._asdict() | {
            "blocks": np.column_stack([places, list(map(len, chosen))]),
            "choices": np.concatenate(chosen).astype(np.int8),
        }

    def some_tests(self) -> np.ndarray:
        return _joined([dealer.deal(np.random.default_rng(0)) for dealer in self._tests]).shown

    def responses(self, records: dict[int, Record]) -> pd.DataFrame:
        """Every trial in these seeds' records, with the user's names for its stimuli."""
        protocol, each = self.protocol, records.values()
        dealt = [Dealt(*(record[name] for name in Dealt._fields)) for record in each]
        choices, blocks = (
            np.concatenate([record[name] for record in each]) for name in ("choices", "blocks")
        )
        table = protocol.named(record_responses(dealt_table(self.design, dealt), {0: choices}))
        table["seed"] = np.repeat(list(records), [len(record["choices"]) for record in each])

        phase, stage, block = blocks[:, :3].repeat(blocks[:, 3], axis=0).T
        names = pd.Categorical([planned.name for planned in (*protocol.stages, *protocol.tests)])
        table.insert(1, "phase", pd.Categorical.from_codes(phase, PHASES))
        table.insert(2, "stage", names[stage])
        table.insert(3, "block", block.astype(np.int16))
        return table

    def _test(self, way: Way, phase: int, tests: list[Dealt]) -> Generator[Turn, np.ndarray, list[tuple]]:
        """The test blocks follow one another without a break."""
        whole = _joined(tests)
        choices = yield Turn(way, whole.shown, whole.answer)
        parts = np.split(choices, np.cumsum([len(test.shown) for test in tests[:-1]], dtype=int))
        places = [(phase, len(self._stages) + number, 1) for number in range(len(tests))]
        return list(zip(places, tests, parts, strict=True))


def _joined(blocks: Sequence[Dealt]) -> Dealt:
    return Dealt(*map(np.concatenate, zip(*blocks, strict=True)))
