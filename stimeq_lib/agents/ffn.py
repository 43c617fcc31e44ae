"""The feed-forward network of Carrillo et al. (2025). Its layers are defined in `engines/ffn_plain.py`."""

import math
from collections.abc import Sequence
from typing import Self

import numpy as np

from stimeq_lib.agents.agent import AgentSettings, Lesson, Training
from stimeq_lib.agents.network import Arrays, Engine, Network, Parameters
from stimeq_lib.settings import Count, setting


class FFNSettings(AgentSettings):
    size_settings = ("hidden_units",)
    full_size = "paper size"

    hidden_units: Count = setting(50_000, "paper", "units in the hidden layer", ge=1, le=1_000_000)
    learning_rate: float = setting(0.001, "paper", "Adam's learning rate", gt=0, le=1)
    max_epochs: Count = setting(50_000, "paper", "most passes over the baseline trials", ge=0, le=10_000_000)
    target_rmse: float = setting(0.001, "paper", "training stops below this error", ge=0)
    batch_size: Count = setting(512, "authors' code", "trials per weight update", ge=1, le=65_536)


class FFN(Network):
    """One-hot codes of the sample and comparisons go in; the largest output is the position chosen."""

    settings_type = FFNSettings
    settings: FFNSettings
    curve_axes = ("epoch", "RMSE on baseline")

    @property
    def max_rounds(self) -> int:
        return self.settings.max_epochs

    def initial_weights(self) -> Arrays:
        """PyTorch's default for a linear layer: uniform within one over the root of its number of inputs."""
        rng, hidden = self.generator(), self.settings.hidden_units
        layers = {"hidden": (hidden, self._n_inputs), "output": (self.n_comparisons, hidden)}
        weights = {}
        for layer, (n_out, n_in) in layers.items():
            for name, shape in (("weight", (n_out, n_in)), ("bias", (n_out,))):
                weights[f"{layer}.{name}"] = (2 * rng.random(shape, np.float32) - 1) / math.sqrt(n_in)
        return weights

    def engine(self, stack: Sequence[Parameters]) -> Engine:
        if self.has_fast_engine(stack, "engines/ffn_plain.py"):
            from stimeq_lib.agents.engines.ffn_tiled import TiledEngine

            return TiledEngine(stack[0], self.settings.learning_rate)
        from stimeq_lib.agents.engines.ffn_plain import autograd_engine

        return autograd_engine(self.settings, stack, self.device)

    @classmethod
    def round(cls, engine: Engine, agents: Sequence[Self], lessons: Sequence[Lesson]) -> np.ndarray:
        """One epoch in the lesson's own order, then the error over all baseline trials."""
        first, size = agents[0], agents[0].settings.batch_size
        units = first._active_units(np.stack([lesson.trials for lesson in lessons]))  # (stack, n, slots)
        reinforced = np.stack([lesson.reinforced for lesson in lessons])
        targets = np.eye(first.n_comparisons, dtype=np.float32)[reinforced]  # (stack, n, comparisons)
        for start in range(0, units.shape[1], size):
            engine.step(units[:, start : start + size], targets[:, start : start + size])
        return np.sqrt(np.square(engine.outputs(units) - targets).sum(axis=2).mean(axis=1))

    def finished(self) -> bool:
        return self._on_target() or len(self.losses) >= self.settings.max_epochs

    def training(self) -> Training:
        reason = "reached target_rmse" if self._on_target() else "reached max_epochs"
        return Training(reason, np.arange(1, len(self.losses) + 1), np.array(self.losses))

    def activations(self) -> int:
        return 2 * self.settings.batch_size * self.settings.hidden_units

    def respond(self, trials: np.ndarray) -> np.ndarray:
        return self.engine([self.parameters]).outputs(self._active_units(trials)[None])[0].argmax(axis=1)

    def representations(self) -> Arrays:
        """A stimulus's weights to the hidden layer: as the sample, and as a comparison in any place."""
        by_stimulus = self.parameters.weights["hidden.weight"].T.reshape(
            -1, self.n_stimuli, self.settings.hidden_units
        )
        return {"sample": by_stimulus[0].copy(), "comparison": np.concatenate(by_stimulus[1:], axis=1)}

    @property
    def _n_inputs(self) -> int:
        return (1 + self.n_comparisons) * self.n_stimuli

    def _active_units(self, trials: np.ndarray) -> np.ndarray:
        """The input unit that is on in each of the concatenated one-hot codes."""
        return trials + np.arange(0, self._n_inputs, self.n_stimuli)

    def _on_target(self) -> bool:
        return bool(self.losses) and self.losses[-1] < self.settings.target_rmse
