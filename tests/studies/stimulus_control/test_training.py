from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from stimeq_lib.studies.stimulus_control import Params, Signal, discriminate
from stimeq_lib.studies.stimulus_control.network import Perceptron
from stimeq_lib.studies.stimulus_control.params import PROCEDURES
from stimeq_lib.studies.stimulus_control.stimuli import stimulus, translation_positions
from stimeq_lib.studies.stimulus_control.training import train

TARGETS = np.array([0.8, 0.2, 0.2])
signals = st.builds(Signal, st.floats(9, 31), st.floats(0, 1))


def stimuli_of(params, *signals):
    return np.array([stimulus(params, *signal) for signal in signals])


def error_of(network, stimuli):
    return np.square(network.respond(stimuli) - TARGETS).sum()


@pytest.mark.parametrize("negative", [(22, 0.6), (20, 0.4), (20, 0.6)], ids=["displaced", "weaker", "same"])
def test_back_propagation_follows_autograd_on_the_whole_network(negative):
    params = Params(max_passes=200, initial_weight=0.5)
    stimuli = stimuli_of(params, (20, 0.6), negative, (20, 0.2))
    start = Perceptron.untrained(params, 0)
    w, v = (torch.tensor(x, requires_grad=True) for x in (start.hidden_weights, start.output_weights))

    def responses():
        return torch.sigmoid(1.716 * torch.tanh(2 / 3 * torch.tensor(stimuli) @ w.T) @ v)

    for _ in range(200):
        half_error = (responses() - torch.tensor(TARGETS)).square().sum() / 2
        for weights, gradient in zip((w, v), torch.autograd.grad(half_error, (w, v)), strict=True):
            weights.data -= 0.2 * gradient

    (ours,) = train([start], stimuli, TARGETS, "back-propagation", params)
    np.testing.assert_allclose(ours.hidden_weights, w.detach(), atol=1e-10)
    np.testing.assert_allclose(ours.output_weights, v.detach(), atol=1e-10)
    np.testing.assert_allclose(ours.respond(stimuli), responses().detach(), atol=1e-10)


def test_evolution_is_distributed_as_if_every_weight_were_mutated():
    params = Params(max_passes=60, mutation_size=0.05, hidden_units=3)
    stimuli = stimuli_of(params, (20, 0.6), (24, 0.6), (20, 0.2))
    start, rng = Perceptron.untrained(params, 0), np.random.default_rng(0)

    def evolved_plainly():
        network, error = start, error_of(start, stimuli)
        for _ in range(params.max_passes):
            mutant = replace(
                network,
                hidden_weights=rng.normal(network.hidden_weights, params.mutation_size),
                output_weights=rng.normal(network.output_weights, params.mutation_size),
            )
            if (mutant_error := error_of(mutant, stimuli)) < error:
                network, error = mutant, mutant_error
        return network

    plain = [evolved_plainly() for _ in range(200)]
    ours = train([replace(start, seed=seed) for seed in range(200)], stimuli, TARGETS, "evolution", params)
    for measure in (
        lambda network: error_of(network, stimuli),
        lambda network: network.respond(stimulus(params, 12, 1)),
        lambda network: np.linalg.norm(network.hidden_weights - start.hidden_weights),
    ):
        assert ks_2samp(list(map(measure, plain)), list(map(measure, ours))).pvalue > 0.01


@given(signals, signals, st.sampled_from(PROCEDURES), st.integers(0, 2**32 - 1))
def test_training_lowers_the_error_that_it_reports_and_leaves_its_input(positive, negative, procedure, seed):
    params = Params(max_passes=100)
    stimuli = stimuli_of(params, positive, negative, (20, 0.2))
    start, twin = Perceptron.untrained(params, seed), Perceptron.untrained(params, seed)
    (trained,) = train([start], stimuli, TARGETS, procedure, params)
    assert trained.error == pytest.approx(error_of(trained, stimuli), abs=1e-9)
    assert trained.error < error_of(start, stimuli)
    assert np.array_equal(start.hidden_weights, twin.hidden_weights)
    assert np.array_equal(start.output_weights, twin.output_weights)


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_a_network_depends_on_its_seed_alone(procedure):
    def responses(seeds):
        group = discriminate(Params(seeds=seeds), (20, 0.6), (22, 0.6), procedure, two_stage=True)
        return group.translation_test.responses

    among_others = responses([1, 7, 30])
    assert np.array_equal(responses([7])[0], among_others[1])
    assert not np.allclose(among_others[0], among_others[1])


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_rounding_differences_are_not_amplified(procedure):
    exact, nudged = (
        discriminate(Params(seeds=5), (20, intensity), (21, 0.6), procedure, two_stage=True)
        for intensity in (0.6, 0.6 + 1e-14)
    )
    assert np.array_equal(exact.passes, nudged.passes)
    np.testing.assert_allclose(exact.translation_test.responses, nudged.translation_test.responses, atol=1e-9)


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_training_stops_at_the_first_pass_that_meets_the_criterion(procedure):
    def basic(**changes):
        return discriminate(Params(seeds=1, **changes), (20, 0.6), procedure=procedure)

    (passes,) = basic().passes
    assert basic(max_passes=int(passes)).learned.all()
    assert not basic(max_passes=int(passes) - 1).learned.any()


def test_the_second_stage_continues_the_first_and_may_drop_the_background():
    def response_to_background(keep):
        group = discriminate(Params(seeds=1, keep_background=keep), (20, 0.6), (21, 0.6), two_stage=True)
        assert [group.control.networks[0].stage, group.networks[0].stage] == [1, 2]
        return group.intensity_test.at(0.2)[0]

    assert response_to_background(True) == pytest.approx(0.2, abs=0.01)
    assert response_to_background(False) != pytest.approx(0.2, abs=0.05)


@given(st.floats(1, 4), st.integers(41, 201))
def test_the_translation_test_keeps_total_intensity_constant(width, inputs):
    params = Params(signal_width=width, inputs=inputs)
    signal = (stimulus(params, translation_positions(params), 0.6) - params.background).sum(axis=1)
    assert signal.min() > 0.998 * signal.max()
