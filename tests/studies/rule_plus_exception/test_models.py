"""The compiled models, against the papers' equations written in PyTorch, with gradients by autograd."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stimeq_lib import StimeqError
from stimeq_lib.studies.rule_plus_exception.design import NONE, CategoryTask
from stimeq_lib.studies.rule_plus_exception.experiments import ERICKSON_1998, STAND_IN_2008
from stimeq_lib.studies.rule_plus_exception.models import MODELS, Alcove, AlcoveC, Atrium, Atrium1998
from stimeq_lib.studies.rule_plus_exception.models.sessions import Sessions

STAND_IN, FOUR_CATEGORIES = CategoryTask(STAND_IN_2008), CategoryTask(ERICKSON_1998)


def mixed_trials(design, count=50):
    """One participant's trials from all phases at once, so that probes fall between training trials."""
    return design.trials(1, np.random.default_rng(0)).sample(count, random_state=0)


class Reference:
    def __init__(self, model, design):
        self.model, self.design = model, design
        self.salience = torch.ones(2, dtype=torch.float64)
        self.salience[design.rule_axis] = model.salience
        self.points = torch.tensor(design.coordinates) * self.salience
        self.stored = torch.zeros(len(self.points))
        self.attention = self.parameter(2, fill=0.5)
        self.weights = self.parameter(len(design.categories), len(self.points))

    @staticmethod
    def parameter(*shape, fill=0.0):
        return torch.full(shape, fill, dtype=torch.float64, requires_grad=True)

    def activity(self, stimulus, specificity):
        self.stored = self.stored.index_fill(0, torch.tensor(stimulus), 1)
        r = getattr(self.model, "metric", 1)
        distance = (self.points - self.points[stimulus]).abs() ** r @ self.attention
        if r != 1:  # the root has no slope at zero
            distance = torch.where(distance > 0, distance.clamp(min=1e-300) ** (1 / r), 0)
        return self.stored * torch.exp(-specificity * distance)

    def choice(self, output):
        if self.model.choice == "exponential":
            return torch.softmax(self.model.decisiveness * output, 0)
        strength = (
            output.clamp(min=0) ** self.model.decisiveness if output.max() > 0 else torch.ones_like(output)
        )
        return strength / strength.sum()

    def error(self, output, category):
        correct = torch.arange(len(output)) == category
        high, low = torch.ones_like(output), torch.full_like(output, self.model.teacher_floor)
        if self.model.teacher == "humble":
            high, low = torch.maximum(high, output), torch.minimum(low, output)
        return 0.5 * ((torch.where(correct, high, low).detach() - output) ** 2).sum()

    def predict(self, trials):
        rows = []
        for stimulus, category in zip(trials["stimulus"], trials["category"], strict=True):
            probability, cost = self.trial(stimulus, category)
            rows.append(probability.detach().numpy())
            if category != NONE:
                gradients = torch.autograd.grad(cost, [values for values, _, _ in self.learning])
                for (values, rate, least), gradient in zip(self.learning, gradients, strict=True):
                    values.data = (values.data - rate * gradient).clamp(min=least)
        return (1 - self.model.lapse) * np.array(rows) + self.model.lapse / len(self.design.categories)


class AlcoveReference(Reference):
    def __init__(self, model, design):
        super().__init__(model, design)
        self.specificity = self.parameter(len(self.points), fill=model.specificity)
        self.learning = [
            (self.weights, model.weight_rate, -np.inf),
            (self.attention, model.attention_rate, 0),
            (self.specificity, getattr(model, "specificity_rate", 0), 0),
        ]

    def trial(self, stimulus, category):
        output = self.weights @ self.activity(stimulus, self.specificity)
        return self.choice(output), self.error(output, category)


class Atrium1998Reference(Reference):
    """With `exact`, attention follows the true gradient. Without, it follows Equation 14: twice that, with
    the path through the gate left out."""

    def __init__(self, model, design, exact=False):
        super().__init__(model, design)
        self.exact = exact
        self.rule_weights, self.gate_weights = self.parameter(len(design.categories), 2), self.parameter(100)
        self.learning = [
            (self.weights, model.weight_rate, -np.inf),
            (self.rule_weights, model.rule_rate, -np.inf),
            (self.gate_weights, model.gate_rate, -np.inf),
            (self.attention, model.attention_rate * (1 if exact else 2), 0),
        ]

    def trial(self, stimulus, category):
        model, boundary = self.model, self.points[:, 1].mean()
        large = torch.sigmoid(model.rule_gain * (self.points[stimulus, 1] - boundary))
        rule = self.rule_weights @ torch.stack([large, 1 - large])
        activity = self.activity(stimulus, 0.5 * model.specificity)
        exemplar = self.weights @ activity
        net = self.gate_weights @ (activity if self.exact else activity.detach())
        gate = torch.sigmoid(model.gate_gain * (net + model.gate_bias))
        accuracy = gate * torch.exp(-model.exemplar_cost * self.error(exemplar, category))
        accuracy = accuracy + (1 - gate) * torch.exp(-model.rule_cost * self.error(rule, category))
        return gate * self.choice(exemplar) + (1 - gate) * self.choice(rule), -accuracy.log()


class AtriumReference(Reference):
    def __init__(self, model, design):
        super().__init__(model, design)
        self.rule_weights, self.gate_weights = self.parameter(2, 2, 14), self.parameter(3, 64)
        self.learning = [
            (self.weights, model.weight_rate, -np.inf),
            (self.rule_weights, model.rule_rate, -np.inf),
            (self.gate_weights, model.gate_rate, -np.inf),
            (self.attention, model.attention_rate, 0),
        ]

    def trial(self, stimulus, category):
        model, boundaries = self.model, self.salience[:, None] * torch.arange(1.5, 8)
        large = torch.sigmoid(model.rule_gain * (self.points[stimulus, :, None] - boundaries))
        rules = torch.einsum("mkn,mn->mk", self.rule_weights, torch.cat([large, 1 - large], 1))
        activity = self.activity(stimulus, model.specificity)
        outputs = [self.weights @ activity, *rules]
        net = self.gate_weights @ activity.detach() + torch.tensor([0, model.rule_bias, model.other_bias])
        gate = torch.softmax(model.gate_gain * net, 0)
        accuracy = torch.stack([torch.exp(-self.error(output, category)) for output in outputs])
        return gate @ torch.stack([self.choice(output) for output in outputs]), -(gate @ accuracy).log()


@pytest.mark.parametrize(
    ("reference", "model", "design"),
    [
        (AlcoveReference, Alcove(weight_rate=0.8, attention_rate=0.5), FOUR_CATEGORIES),
        (AlcoveReference, Alcove(teacher="strict", teacher_floor=0, choice="power"), STAND_IN),
        (AlcoveReference, Alcove(metric=2, weight_rate=0.8, attention_rate=0.1), FOUR_CATEGORIES),
        (AlcoveReference, Alcove(metric=1.5, weight_rate=0.5, attention_rate=0.3), STAND_IN),
        (AlcoveReference, Alcove(metric=2, weight_rate=0.8, attention_rate=5), STAND_IN),  # attention hits 0
        (AlcoveReference, AlcoveC(specificity_rate=20, attention_rate=0.3), STAND_IN),
        (AlcoveReference, AlcoveC(teacher="humble", weight_rate=0.9, choice="exponential"), FOUR_CATEGORIES),
        (Atrium1998Reference, Atrium1998(), FOUR_CATEGORIES),
        (
            Atrium1998Reference,
            Atrium1998(teacher_floor=0, gate_gain=1.5, rule_cost=0.7, exemplar_cost=1.3, salience=2),
            FOUR_CATEGORIES,
        ),
        (AtriumReference, Atrium(specificity=1, attention_rate=0.5, gate_gain=1.5), STAND_IN),
    ],
)
def test_learning_is_gradient_descent(reference, model, design):
    trials = mixed_trials(design)
    expected = reference(model, design).predict(trials)
    assert np.ptp(expected) > 0.25
    np.testing.assert_allclose(model.predict(design, trials), expected, atol=1e-9)


def test_euclidean_alcove_gives_catlearns_numbers():
    """The first two blocks of the case that catlearn (cc8b192) checks slpALCOVE with, in test_slpALCOVE.R.

    The coordinates are second-hand from Shin & Nosofsky (1992, JEP: General 121, 278-304), size 3.
    """
    points = np.array(
        [
            [0.6511, -1.5177, 0.407, -0.9353], [1.006, 0.1898, -0.2843, -0.9134],
            [0.6745, 0.1733, -0.4199, -1.3818], [-0.4424, 0.6693, 2.7805, -0.4533],
            [-1.5419, -0.2912, -1.4898, -0.4593], [-0.8916, 0.4258, 0.8141, -0.5962],
            [-1.2977, 0.1226, 0.1353, 1.9322], [0.9694, 0.0059, -0.6209, -0.1873],
            [0.6451, 0.6287, -0.8904, 1.0324], [-1.5231, -0.0079, -0.7041, -0.2034],
            [-1.5174, -0.2961, -0.5246, -0.2873], [0.3051, 0.9219, 0.4551, -0.4248],
            [1.1559, -0.3372, -0.7329, 1.2986], [0.8853, 1.4833, -0.2765, 1.0774],
            [0.9305, 0.0776, -0.1429, -1.0717], [-0.0089, 0.3389, 0.4944, 1.5733],
        ]
    )  # fmt: skip
    expected = [0.5, 0.413975, 0.587714, 0.587570, 0.479174, 0.554937]
    expected += [0.239479, 0.098250, 0.935091, 0.904507, 0.879735, 0.180865]
    sessions = Sessions(
        bounds=np.array([0, 12]),
        stimulus=np.array([10, 12, 15, 8, 3, 14, 15, 10, 14, 12, 8, 3]),
        feedback=np.array([1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0, 1]),
        categories=2,
        distance=np.ascontiguousarray(np.abs(points[:, :, None] - points.T)),
        stored_from=np.zeros((1, len(points)), np.int64),
    )

    def error(rule):
        rates = {"weight_rate": 0.75, "attention_rate": 0.25}
        model = Alcove(metric=2, attention_rule=rule, specificity=2, decisiveness=1, **rates)
        return np.abs(model._learn(None, sessions)[:, 0] - expected).max()

    assert error("city-block") < 1e-6
    assert error("gradient") > 0.01


def test_the_attention_rules_agree_at_city_block_distance():
    trials = mixed_trials(STAND_IN)
    either = (Alcove(attention_rule=rule).predict(STAND_IN, trials) for rule in ("gradient", "city-block"))
    np.testing.assert_array_equal(*either)


def test_equation_14_is_not_the_exact_gradient():
    model, trials = Atrium1998(), mixed_trials(FOUR_CATEGORIES)
    exact = Atrium1998Reference(model, FOUR_CATEGORIES, exact=True).predict(trials)
    assert np.abs(model.predict(FOUR_CATEGORIES, trials) - exact).max() > 0.01


def test_the_gates_gain_adds_nothing_to_its_rate_and_biases():
    trials = mixed_trials(STAND_IN)
    gained = Atrium(gate_gain=2, gate_rate=0.25, rule_bias=1, other_bias=-1).predict(STAND_IN, trials)
    np.testing.assert_allclose(gained, Atrium().predict(STAND_IN, trials))


@given(
    name=st.sampled_from(list(MODELS)),
    choice=st.sampled_from(["power", "exponential"]),
    recruitment=st.sampled_from(["when seen", "when trained", "trained items", "whole grid"]),
    specificity=st.floats(1, 30),
    decisiveness=st.floats(0.1, 50),
    seed=st.integers(0, 1000),
)
def test_each_participant_gets_probabilities_that_others_do_not_affect(name, seed, **settings):
    model, trials = MODELS[name](**settings), STAND_IN.trials(3, np.random.default_rng(seed))
    trials = trials[(trials["participant"] != 0) | (trials["phase"] < 3)]
    together = model.predict(STAND_IN, trials)
    assert together.min() >= 0
    np.testing.assert_allclose(together.sum(axis=1), 1)
    alone = model.predict(STAND_IN, trials[trials["participant"] == 2])
    np.testing.assert_allclose(together[-len(alone) :], alone, atol=1e-6)


@pytest.mark.parametrize(
    ("recruitment", "exemplars"),
    [
        ("when trained", [[3, 4]]),
        ("when seen", [[3, 4], [1, 1]]),
        ("trained items", [[3, 4], [5, 4]]),
        ("whole grid", STAND_IN.levels),
    ],
)
def test_recruitment_decides_which_exemplars_learn(recruitment, exemplars):
    cells, feedback = [[1, 1], [3, 4], [5, 4]], [NONE, 0, 1]
    trials = pd.DataFrame({"participant": 0, "stimulus": map(STAND_IN.stimulus, cells), "category": feedback})
    model = Alcove(recruitment=recruitment, salience=1, weight_rate=1, decisiveness=1, lapse=0)
    taught, tested = (np.exp(-0.5 * np.abs(np.subtract(exemplars, cell)).sum(axis=1)) for cell in cells[1:])
    assert model.predict(STAND_IN, trials)[2, 0] == pytest.approx(1 / (1 + np.exp(-2 * taught @ tested)))


@pytest.mark.parametrize("model", [AlcoveC(weight_rate=1e9), Atrium(weight_rate=1e200, rule_rate=1e200)])
def test_runaway_learning_is_reported(model):
    with pytest.raises(StimeqError, match="Lower its learning rates"):
        model.predict(STAND_IN, STAND_IN.trials(1, np.random.default_rng(0)))
