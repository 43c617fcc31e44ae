"""Which test trials can be passed without equivalence. Nothing is trained: every score is exact.

A shortcut gives each comparison of a trial a value, from baseline alone, and picks the highest. It guesses
among those that tie.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CONDITION, Design
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.mts.trials import make_trials, stimulus_numbers

SHORTCUTS = {
    "select": "picking a comparison that was reinforced with the sample",
    "exclusion": "ruling out comparisons that were rejected with the sample",
    "preference": "preferring the comparison that was most reliably reinforced, whatever the sample",
}
TOGETHER = "together"
"""The three shortcuts in that order, each breaking the ties that the one before leaves."""
WAYS = [*SHORTCUTS, TOGETHER]
TOLERANCE = 1e-9


def audit_trials(design: Design | Protocol) -> pd.DataFrame:
    """Every test trial, with each shortcut's chance of passing it. At 1, the shortcut solves the trial."""
    if isinstance(design, Protocol):
        trials = audit_trials(design.design)
        return design.named(trials[design.times_tested(trials) > 0].reset_index(drop=True))
    if not isinstance(design, Design):
        raise StimeqError("give a Design, or a protocol as `read_protocol(path)` returns it.")
    trials = make_trials(design)
    shown, answers = stimulus_numbers(trials)
    n_baseline, n_stimuli = design.trial_counts["baseline"], 2 * design.classes * design.members
    taught, reliability = _taught(shown[:n_baseline], answers[:n_baseline], n_stimuli)

    tests, answers = shown[n_baseline:], answers[n_baseline:]
    chances = shortcut_chances(tests, answers, taught[tests[:, :1], tests[:, 1:]], reliability[tests[:, 1:]])
    return trials.iloc[n_baseline:].reset_index(drop=True).assign(**chances)


def shortcut_chances(
    shown: np.ndarray, answers: np.ndarray, relation: np.ndarray, preference: np.ndarray
) -> dict[str, np.ndarray]:
    """Each shortcut's chance on each trial, from each comparison's trained relation and reliability."""
    values = [relation > 0, relation >= 0, preference, 2 * relation + preference]
    rows = np.arange(len(shown))
    return {way: picking(shown, value)[rows, answers] for way, value in zip(WAYS, values, strict=True)}


def picking(shown: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The chance of each position, for one who picks the highest value. A position with -1 is empty."""
    values = np.where(shown[:, 1:] < 0, -np.inf, values)
    best = values == values.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


def audit(design: Design | Protocol) -> pd.DataFrame:
    """One row per test: each shortcut's exact score, the share of trials that one solves, and a verdict.

    A protocol draws its negatives afresh for each learner, so its scores are expectations over those draws.
    """
    protocol, design = (design, design.design) if isinstance(design, Protocol) else (None, design)
    trials = audit_trials(design)
    trials["solved"] = trials[WAYS].max(axis=1) == 1
    if protocol:
        relations = trials.groupby([*PAIR, "sample"], observed=True)[[*WAYS, "solved"]].mean().reset_index()
        trials = relations.loc[relations.index.repeat(protocol.times_tested(relations))]
    return audit_summary(trials, design.chance)


def audit_summary(trials: pd.DataFrame, chance: float) -> pd.DataFrame:
    """The table of `audit`, from trials that have each shortcut's chance and whether one `solved` them."""
    tests = trials.groupby("test", observed=True)
    table = tests[[*WAYS, "solved"]].mean()
    table.insert(0, "n_trials", tests.size())
    table["verdict"] = [_verdict(str(test), row, chance) for test, row in table.iterrows()]
    return table.set_axis(table.index.astype(str))


def audit_pairs(design: Design) -> pd.DataFrame:
    """Each shortcut's exact score on each tested pair, and whether the pair is free of shortcuts.

    A pair is free when on none of its trials does a shortcut do better than guessing.
    """
    trials = audit_trials(design)
    trials["shortcut_free"] = trials[WAYS].max(axis=1) <= design.chance + TOLERANCE
    summary = dict.fromkeys(WAYS, "mean") | {"shortcut_free": "all"}
    return trials.groupby(PAIR, observed=True).agg(summary).reset_index().astype(dict.fromkeys(PAIR, str))


def exclusion_scores(designs: Sequence[Design]) -> pd.DataFrame:
    """The exact `accuracy` of exclusion on each condition's tests: the probabilistic agent's expectation."""
    exact = {tuple(design.condition.values()): audit(design)["exclusion"] for design in designs}
    return pd.concat(exact, names=CONDITION).rename("accuracy").reset_index()


def _taught(shown: np.ndarray, answers: np.ndarray, n_stimuli: int) -> tuple[np.ndarray, np.ndarray]:
    """Select (1) and reject (-1) relations, and the share of its showings on which each stimulus was correct.

    A stimulus that was never a comparison gets the share of an average one.
    """
    samples, comparisons = shown[:, 0], shown[:, 1:]
    correct = comparisons[np.arange(len(shown)), answers]
    taught = np.zeros((n_stimuli, n_stimuli), np.int8)
    taught[samples[:, None], comparisons] = -1
    taught[samples, correct] = 1
    showings, reinforced = (np.bincount(each.ravel(), minlength=n_stimuli) for each in (comparisons, correct))
    average = np.full(n_stimuli, 1 / comparisons.shape[1])
    return taught, np.divide(reinforced, showings, out=average, where=showings > 0)


def _verdict(test: str, scores: pd.Series, chance: float) -> str:
    way = scores[WAYS].astype(float).round(9).idxmax()
    if scores[way] <= chance + TOLERANCE:
        return f"No shortcut beats guessing ({chance:.0%}) on {test} trials."
    how = SHORTCUTS.get(way, "combining the shortcuts")
    guessing = "" if scores[way] == 1 else " (guessing at ties)"
    return f"{scores[way]:.0%} of {test} trials can be passed without equivalence, by {how}{guessing}."
