"""Train one sample stimulus at a time, and run every test after each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stimeq_lib.agents import Lesson
from stimeq_lib.analysis.scores import CELL, MASTERY, NEAR_MASTERY, reaches
from stimeq_lib.analysis.spread import t_margin
from stimeq_lib.simulation import Cohort
from stimeq_lib.studies.on_conditions import ConditionsParams

SCHEDULES = ("alone", "cumulative")
"""A step trains the new sample alone, or with all the samples before it. The paper does not say which."""
FINDINGS = {True: "passes with trained samples", False: "fails with samples that were only comparisons"}


class Params(ConditionsParams):
    template = "sequential_training.ipynb"
    tables = ("counts.parquet", "claims.csv")


def train_sample_by_sample(params: Params) -> pd.DataFrame:
    """Counts of trials, baseline included, for every cell, schedule, seed, step, test and sample.

    Step 0 comes before any training. `trained_at` is the step that trains a sample, or 0 if none does.
    """
    return pd.concat(
        (
            counts.assign(**cohort.design.condition, agent=cohort.name, schedule=schedule, seed=seed)
            for cohort in params.cohorts()
            for schedule in SCHEDULES
            for seed in params.batch.seeds
            for counts in _steps(cohort, schedule, seed)
        ),
        ignore_index=True,
    )


def judge_claims(counts: pd.DataFrame) -> pd.DataFrame:
    """The paper's two findings for each cell and schedule, after the last step.

    They are judged on the mean of the runs that then master baseline, and `not tested` where none does.
    """
    rows = []
    for (*cell, schedule), steps in counts.groupby([*CELL, "schedule"], sort=False):
        last = steps[steps["step"] == steps["step"].max()]
        baseline = accuracy(last[last["test"] == "baseline"], ["seed"])
        mastered = reaches(baseline, MASTERY)
        tests = last[(last["test"] != "baseline") & last["seed"].map(mastered)]
        for trained in sorted(set(last["trained_at"] > 0), reverse=True):
            scores = accuracy(tests[(tests["trained_at"] > 0) == trained], ["seed"])
            evidence = f"{mastered.sum()} of {len(mastered)} mastered baseline (mean {baseline.mean():.2f})"
            verdict = "not tested"
            if len(scores):
                verdict = (
                    "replicated" if reaches(scores.mean(), NEAR_MASTERY) == trained else "not replicated"
                )
                interval = f" ± {t_margin(scores.std(), len(scores)):.2f}" if len(scores) > 1 else ""
                evidence = f"{scores.mean():.2f}{interval}; {evidence}"
            rows.append((f"{' '.join(cell)}, {schedule}: {FINDINGS[trained]}", verdict, evidence))
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])


def accuracy(counts: pd.DataFrame, by: list[str]) -> pd.Series:
    totals = counts.groupby(by)[["n_correct", "n_trials"]].sum()
    return totals["n_correct"] / totals["n_trials"]


def _steps(cohort: Cohort, schedule: str, seed: int) -> Iterator[pd.DataFrame]:
    subject, n = cohort.enrol(seed), cohort.n_baseline
    samples, lesson = cohort.shown[:, 0], subject.lesson
    trained_at = np.zeros(cohort.n_stimuli, int)
    trained = np.unique(samples[:n])  # A1, A2 ... B1 ...
    trained_at[trained] = np.arange(1, len(trained) + 1)
    due = trained_at[subject.ids.argsort()[lesson.trials[:, 0]]]  # the step of each of the lesson's trials
    tests = cohort.trials[["test", "sample"]].assign(trained_at=trained_at[samples])

    for step in range(len(trained) + 1):
        if step:
            part = due == step if schedule == "alone" else due <= step
            cohort.train(subject, Lesson(lesson.trials[part], lesson.reinforced[part]))
        groups = tests.assign(correct=cohort.test(subject) == cohort.answers).groupby(
            list(tests), observed=True
        )
        counts = groups["correct"].agg(n_trials="size", n_correct="sum").reset_index()
        yield counts.astype({"test": str, "sample": str}).assign(step=step)
