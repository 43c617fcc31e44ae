import numpy as np
import pytest

import stimeq_lib as sq
from stimeq_lib.agents import AGENTS, Lesson

BY_EXCLUSION = {"LS": [8 / 9, 13 / 15, 13 / 15], "MTO": [8 / 9, 1 / 3, 1], "OTM": [4 / 9, 1 / 3, 1 / 3]}
SEEDS = 200
SPREAD_AT_CHANCE = np.array([0.084, 0.092, 0.046])


@pytest.mark.parametrize("design", sq.conditions(), ids=lambda design: design.label)
def test_the_mean_over_seeds_is_the_exact_expectation(design):
    trials = sq.make_trials(design)
    right = trials.filter(regex=r"comparison_\d").eq(trials["correct"], axis=0).to_numpy().argmax(axis=1)
    hits = np.mean(
        [run.choices == right for run in sq.simulate_seeds(design, "probabilistic", SEEDS)], axis=0
    )
    baseline, *tests = trials.assign(hits=hits).groupby("test", observed=True)["hits"].mean()

    excludes = design.negatives == "biased" and design.relation != "select-only"
    expected = BY_EXCLUSION[design.structure] if excludes else [1 / 3] * 3
    assert baseline == 1
    assert (np.abs(np.subtract(tests, expected)) < 4 * SPREAD_AT_CHANCE / SEEDS**0.5).all()


def test_one_trial_sets_its_pairs_and_nothing_else():
    agent = AGENTS["probabilistic"](sq.agent_settings("probabilistic"), 6, 3, seed=0)
    expected = agent.values.copy()
    agent.train(Lesson(np.array([[0, 3, 4, 5]]), np.array([1])))
    expected[0, 3:] = [0, 1, 0]
    assert (agent.values == expected).all()


@pytest.mark.parametrize("comparisons", [2, 3, 7])
def test_it_picks_the_highest_value(comparisons):
    agent = AGENTS["probabilistic"](sq.agent_settings("probabilistic"), 20, comparisons, seed=0)
    trials = np.random.default_rng(0).integers(20, size=(500, 1 + comparisons))
    assert (agent.respond(trials) == agent.values[trials[:, :1], trials[:, 1:]].argmax(axis=1)).all()
