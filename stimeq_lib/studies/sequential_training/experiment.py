"""Train one sample stimulus at a time, and run every test after each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stimeq_lib.agents import Lesson
from stimeq_lib.analysis.scores import CELL, NEAR_MASTERY, reaches
from stimeq_lib.analysis.spread import seed_spread
from stimeq_lib.simulation import Cohort
from stimeq_lib.studies.on_conditions import ConditionsParams

SCHEDULES = ("alone", "cumulative")
"""A step trains the new sample alone, or with all the samples before it. The paper does not say which."""


class Params(ConditionsParams):
    template = "sequential_training.ipynb"


def train_sample_by_sample(params: Params) -> pd.DataFrame:
    """Counts of test trials for every cell, schedule, seed, step, test and sample.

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
    """The paper's two findings after the last step, for each cell and schedule, on means over seeds."""
    by = [*CELL, "schedule"]
    last = counts[counts["step"] == counts.groupby(by)["step"].transform("max")]
    totals = (
        last.assign(trained=last["trained_at"] > 0).groupby([*by, "trained", "seed"]).sum(numeric_only=True)
    )
    scores = (totals["n_correct"] / totals["n_trials"]).rename("accuracy").reset_index()
    rows = []
    for (*cell, schedule, trained), score in seed_spread(scores, [*by, "trained"]).iterrows():
        finding = (
            "passes with trained samples" if trained else "fails with samples that were only comparisons"
        )
        holds = reaches(score["mean"], NEAR_MASTERY) == trained
        interval = f" ({score['low']:.2f} to {score['high']:.2f})" if score["seeds"] > 1 else ""
        rows.append(
            (
                f"{' '.join(cell)}, {schedule}: {finding}",
                "replicated" if holds else "not replicated",
                f"{score['mean']:.2f}{interval}",
            )
        )
    return pd.DataFrame(rows, columns=["claim", "verdict", "evidence"])


def _steps(cohort: Cohort, schedule: str, seed: int) -> Iterator[pd.DataFrame]:
    subject, n = cohort.enrol(seed), cohort.n_baseline
    samples, lesson = cohort.shown[:, 0], subject.lesson
    trained_at = np.zeros(cohort.n_stimuli, int)
    trained = np.unique(samples[:n])  # A1, A2 ... B1 ...
    trained_at[trained] = np.arange(1, len(trained) + 1)
    due = trained_at[samples[subject.order[:n]]]  # the step of each of the lesson's trials
    tests = cohort.trials.iloc[n:][["test", "sample"]].assign(trained_at=trained_at[samples[n:]])

    for step in range(len(trained) + 1):
        if step:
            part = due == step if schedule == "alone" else due <= step
            subject.agent.train(Lesson(lesson.trials[part], lesson.reinforced[part]))
        groups = tests.assign(correct=(cohort.test(subject) == cohort.answers)[n:]).groupby(
            list(tests), observed=True
        )
        counts = groups["correct"].agg(n_trials="size", n_correct="sum").reset_index()
        yield counts.astype({"test": str, "sample": str}).assign(step=step)
