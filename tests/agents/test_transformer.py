"""The GPT and BERT agents, and the plain model that defines them."""

import copy

import numpy as np
import pytest
import torch
from torch import nn

from stimeq_lib.agents.agent import INVALID, Lesson
from stimeq_lib.agents.transformer import BERT, GPT, TransformerSettings
from stimeq_lib.agents.transformer_module import Layer, TransformerModule

SMALL = {"width": 16, "heads": 2, "blocks": 2}
TRIALS = np.random.default_rng(0).integers(6, size=(600, 4))


def small(kind=GPT, **settings):
    return kind(TransformerSettings(**SMALL, **settings), n_stimuli=6, n_comparisons=3, seed=0)


def test_the_paper_size_has_the_authors_number_of_parameters():
    assert GPT(TransformerSettings(), n_stimuli=48, n_comparisons=3, seed=0).n_parameters == 10_681_395


@pytest.mark.parametrize("causal", [True, False])
def test_a_block_equals_pytorchs_encoder_layer(causal):
    torch.manual_seed(0)
    block = Layer(TransformerSettings(**SMALL), causal)
    layer = nn.TransformerEncoderLayer(16, 2, 64, dropout=0, batch_first=True, norm_first=True)
    layer.self_attn.in_proj_weight = block.query_key_value.weight  # its bias starts at 0
    layer.self_attn.out_proj, layer.linear1, layer.linear2 = block.projection, block.expand, block.contract
    x = torch.randn(5, 4, 16)
    mask = nn.Transformer.generate_square_subsequent_mask(4) if causal else None
    torch.testing.assert_close(block(x, None), layer(x, mask))


@pytest.mark.parametrize("causal", [True, False])
def test_only_the_causal_mask_hides_later_tokens(causal):
    torch.manual_seed(0)
    model = TransformerModule(TransformerSettings(**SMALL, dropout=0.0), causal, vocabulary=9, context=4)
    noise = torch.zeros(2, 2, 2 * 4**2 + 2 * 4 * 16)
    one, other = model(torch.tensor([[0, 1, 2, 3], [0, 1, 4, 5]]), noise)
    assert torch.allclose(one[:2], other[:2], atol=1e-6) == causal
    assert not torch.allclose(one[2:], other[2:], atol=1e-6)


@pytest.mark.parametrize("kind", [GPT, BERT])
def test_it_learns_a_lesson(kind):
    lesson = Lesson(TRIALS, TRIALS[:, 0] % 3)
    agent = small(kind, steps=300, learning_rate=0.005, loss="response", response="best-option")
    agent.train(lesson)
    assert agent.respond(TRIALS).tolist() == lesson.reinforced.tolist()


def test_a_sampled_stimulus_is_an_invalid_response():
    responses = small().respond(TRIALS)  # untrained, so 6 tokens in 9 are not options
    assert set(responses) == {INVALID, 0, 1, 2}
    assert np.mean(responses == INVALID) == pytest.approx(6 / 9, abs=0.07)


def test_the_best_option_passes_over_likelier_stimuli():
    agent = small(response="best-option")
    agent.parameters.weights["output.bias"][[0, 7]] = 20, 10
    assert set(agent.respond(TRIALS)) == {1}


def test_no_trials_get_no_responses():
    assert small().respond(TRIALS[:0]).shape == (0,)


def test_responding_does_not_change_the_agent():
    agent = small(steps=3, response="best-option")
    agent.train(Lesson(TRIALS, TRIALS[:, 0] % 3))
    before, responses = copy.deepcopy(agent.state()), agent.respond(TRIALS)
    np.testing.assert_equal(agent.state(), before)
    np.testing.assert_equal(agent.respond(TRIALS), responses)


def test_each_call_samples_with_fresh_noise():
    """Or the errors of a protocol's blocks would fall on the same trials."""
    agent = small(steps=0)
    assert (agent.respond(TRIALS) != agent.respond(TRIALS)).mean() > 0.2
