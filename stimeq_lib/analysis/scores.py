"""Scores per member pair and per test, and their means over seeds."""

from typing import Any

import numpy as np
import pandas as pd

from stimeq_lib.mts.design import CONDITION, TESTS
from stimeq_lib.mts.protocol import MASTERY

NEAR_MASTERY = 0.70

CELL = [*CONDITION, "agent"]
RUN = [*CELL, "seed"]
PAIR = ["test", "sample_member", "comparison_member"]
COUNTS = ["n_trials", "n_correct", "n_invalid"]
SCORE_COLUMNS = [*RUN, "test", "n_trials", "accuracy", "invalid_rate", "mastered"]


def reaches(accuracy: Any, criterion: Any) -> Any:
    """Whether scores are at or above a criterion. Rounding error in a mean does not decide it."""
    return accuracy >= criterion - 1e-9


def level(accuracy: pd.Series) -> pd.Series:
    """Each score in words: mastery, near-mastery or below."""
    words = pd.Series("below", index=accuracy.index).where(accuracy.notna())
    return words.mask(reaches(accuracy, NEAR_MASTERY), "near-mastery").mask(
        reaches(accuracy, MASTERY), "mastery"
    )


def score_pairs(responses: pd.DataFrame) -> pd.DataFrame:
    """Counts of trials, correct responses and invalid responses for each run and member pair."""
    pairs = count_responses(responses, [*_present(RUN, responses), *PAIR])
    return pairs.astype(dict.fromkeys(PAIR, str))


def count_responses(responses: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    by = [responses[column] for column in columns]
    outcomes = pd.DataFrame({"correct": responses["is_correct"], "invalid": responses["response"].isna()})
    groups = outcomes.groupby(by, observed=True, sort=False)
    return groups.sum().set_axis(COUNTS[1:], axis=1).assign(n_trials=groups.size())[COUNTS].reset_index()


def voided(pairs: pd.DataFrame, diverged: Any) -> pd.DataFrame:
    """A run that diverged keeps its rows, with no trials in them: it has no accuracy, and is in no mean."""
    return pairs.assign(**{count: pairs[count] * ~np.asarray(diverged) for count in COUNTS})


def score_tests(pairs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy and the share of invalid responses for each run and test.

    `mastered` says whether the run mastered *baseline*, and so is the same on all of its rows.
    """
    run = _present(RUN, pairs)
    tests = pairs.groupby([*run, "test"], observed=True, sort=False)[COUNTS].sum().reset_index()
    tests["accuracy"] = tests["n_correct"] / tests["n_trials"]
    tests["invalid_rate"] = tests["n_invalid"] / tests["n_trials"]
    passed = (tests["test"] == "baseline") & reaches(tests["accuracy"], MASTERY)
    tests["mastered"] = passed.groupby([tests[c] for c in run]).transform("any") if run else passed.any()
    return tests[_present(SCORE_COLUMNS, tests)]


def counted(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows that count in a mean: all of baseline, and the tests of the runs that mastered it."""
    return scores[scores["mastered"] | (scores.get("test") == "baseline")]


def mean_scores(scores: pd.DataFrame, measure: str = "accuracy") -> pd.DataFrame:
    """One row per condition and agent: how many runs there were, how many mastered baseline, and each mean.

    Baseline is averaged over all runs. A run that missed baseline mastery is left out of the test means.
    """
    baseline = scores[scores["test"] == "baseline"].groupby(CELL, observed=True, sort=False)
    counts = baseline["mastered"].agg(runs="size", mastered="sum")
    means = counted(scores).groupby([*CELL, "test"], observed=True)[measure].mean().unstack("test")
    return counts.join(means.reindex(index=counts.index, columns=list(TESTS)))


def pair_accuracy(pairs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy by sample member (rows) and comparison member (columns), for the runs of one cell.

    As in `mean_scores`, a run that missed baseline mastery counts on baseline pairs only.
    """
    tests = score_tests(pairs)
    pairs = pairs.merge(tests[[*_present(RUN, pairs), "test", "mastered"]])
    members = sorted({*pairs["sample_member"], *pairs["comparison_member"]})
    totals = counted(pairs).groupby(PAIR[1:])[COUNTS].sum()
    return (totals["n_correct"] / totals["n_trials"]).unstack().reindex(index=members, columns=members)


def _present(columns: list[str], table: pd.DataFrame) -> list[str]:
    return [column for column in columns if column in table]
