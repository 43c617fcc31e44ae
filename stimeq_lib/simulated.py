"""Simulated participants, for trying a design and its analysis before anyone is recruited."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from os import PathLike
from pathlib import Path

import numpy as np

from stimeq_lib.agents.online import draw
from stimeq_lib.analysis.history import History, histories
from stimeq_lib.analysis.participants import Participants
from stimeq_lib.analysis.strategies import STRATEGIES, predictions
from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.exports.export import Export
from stimeq_lib.formats.table_file import write_table
from stimeq_lib.mts.protocol import Protocol, Stage
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.spelling import choose


def simulate_participants(
    exported: Export,
    strategies: str | Sequence[str] = STRATEGIES,
    *,
    lapse: float = 0.1,
    seed: int = 0,
    file: str | PathLike[str] | None = None,
) -> Participants:
    """Answer an export's trials. Participants take the strategies in turn; `file` gets their log.

    All learn baseline alike: they guess on half of a stage's first block, and half as often on each repeat.
    On derived tests each follows their strategy, but guesses on a share of trials, `lapse`.
    """
    named = [
        choose("strategy", STRATEGIES, s)
        for s in ([strategies] if isinstance(strategies, str) else strategies)
    ]
    if not named or not 0 <= lapse <= 1:
        raise StimeqError("name at least one strategy, and a lapse rate from 0 to 1.")
    if not isinstance(exported, Export):
        raise StimeqError("simulated participants answer what `export_design` returns. Call that first.")
    protocol, trials, given = exported.protocol, exported.trials, []
    people = zip(histories(trials, protocol.design), cycle(named))
    for number, ((_, rows, history), strategy) in enumerate(people):
        rng = np.random.default_rng([seed, number, 1])
        derived = (trials["test"].iloc[rows] != "baseline").to_numpy()
        followed = rng.choice(predictions(history)[strategy])
        intended = np.where(derived, draw(followed, rng.random(len(rows))), history.answers)
        given += [
            (rows[part], np.full(len(part), block), np.full(len(part), strategy), choices)
            for part, block, choices in _sit(protocol, history, intended, lapse, rng)
        ]
    rows, block, strategy, choices = map(np.concatenate, zip(*given, strict=True))
    responses = record_responses(trials.iloc[rows], {0: choices}).drop(columns="seed")
    responses = responses.assign(block=block, simulated=strategy)
    if file:
        write_table(Path(file).expanduser(), responses)
    return Participants(protocol, responses)


def _sit(
    protocol: Protocol, history: History, intended: np.ndarray, lapse: float, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, int, np.ndarray]]:
    """Each block as it is given: its rows, its number within its stage, and the choices."""
    start = 0
    for block in (*protocol.stages, *protocol.tests):
        rows, start = start + np.arange(block.n_trials), start + block.n_trials
        for number in range(1, 1 + (block.max_blocks if isinstance(block, Stage) else 1)):
            guessing = rng.random(len(rows)) < (0.5**number if isinstance(block, Stage) else lapse)
            choices = np.where(
                guessing, rng.integers(protocol.design.comparisons, size=len(rows)), intended[rows]
            )
            yield rows, number, choices
            if isinstance(block, Stage) and block.ends_at((choices == history.answers[rows]).mean()):
                break
