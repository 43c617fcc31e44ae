"""Cosine similarity between stimuli: in a network's weights, and in the trained pairs alone."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from stimeq_lib.agents import Agent, agent_class
from stimeq_lib.analysis.scores import MASTERY, reaches
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.trials import trained_relations
from stimeq_lib.settings import SettingError
from stimeq_lib.simulation import Cohort
from stimeq_lib.studies.on_conditions import ConditionsParams

MAX_STIMULI = 200


class Params(ConditionsParams):
    template = "representations.ipynb"
    tables = ("similarities.parquet", "clustering.csv")

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        params = super().checked(given)
        batch = params.batch
        for agent in batch.agents:
            if agent_class(agent).representations is Agent.representations:
                raise SettingError(["agents", agent], "has no vectors to look at. Name only networks.")
        if batch.classes * batch.members > MAX_STIMULI:
            raise SettingError(["classes"], f"times members is past the limit of {MAX_STIMULI} stimuli.")
        return params


def record_similarities(params: Params) -> pd.DataFrame:
    """Train each network, and list the similarity of every two stimuli in each role, before and after.

    Pairs of stimuli come in the order of `stimulus_pairs`.
    """
    return pd.concat(
        (
            table.assign(**cohort.design.condition, agent=cohort.name, seed=seed)
            for cohort in params.cohorts()
            for seed in params.batch.seeds
            for table in _before_and_after(cohort, seed)
        ),
        ignore_index=True,
    )


def predicted_similarity(design: Design, role: str) -> np.ndarray:
    """How alike the stimuli's trained relations are: as samples, as comparisons, or in either role."""
    names = real_stimuli(design).index
    relations = trained_relations(design).reindex(index=names)
    as_sample, as_comparison = relations.to_numpy(), relations[names].to_numpy().T
    roles = {"sample": [as_sample], "comparison": [as_comparison], "either": [as_sample, as_comparison]}
    return cosines(np.hstack(roles[role]))


def real_stimuli(design: Design) -> pd.DataFrame:
    return design.stimuli.query("not dummy")


def stimulus_pairs(n_stimuli: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(n_stimuli, 1)


def cosines(vectors: np.ndarray) -> np.ndarray:
    """For each pair of rows. A row of zeros resembles nothing."""
    vectors = vectors.astype(float)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    directions = vectors / np.where(lengths, lengths, 1)
    return (directions @ directions.T)[stimulus_pairs(len(vectors))]


def _before_and_after(cohort: Cohort, seed: int) -> Iterator[pd.DataFrame]:
    subject, names = cohort.enrol(seed), real_stimuli(cohort.design).index
    before = subject.agent.representations()
    cohort.train(subject, subject.lesson)
    after = subject.agent.representations()
    baseline = (cohort.test(subject) == cohort.answers)[: cohort.n_baseline].mean()

    first, second = stimulus_pairs(len(names))
    real = subject.ids[: len(names)]
    for role in after:
        yield pd.DataFrame(
            {
                "mastered": reaches(baseline, MASTERY),
                "role": role,
                "first": names[first],
                "second": names[second],
                "before": cosines(before[role][real]).round(3),
                "after": cosines(after[role][real]).round(3),
            }
        )
