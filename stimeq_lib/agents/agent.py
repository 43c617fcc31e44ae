"""The interface between a learner and the procedure.

An agent sees trials as rows of opaque stimulus ids: the sample, then the comparisons from left to right.
In training it is also told which position was reinforced. It never sees a name, a class or a test answer.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from stimeq_lib.settings import Settings

INVALID = -1
"""The response of an agent that answered with something other than a position."""

Report = Callable[[float], None]
"""Told the share of training done, at moments when an agent's `state()` can be saved."""


@dataclass(frozen=True)
class Lesson:
    """Baseline trials, in shuffled order, with their feedback."""

    trials: np.ndarray  # (n, 1 + comparisons) stimulus ids
    reinforced: np.ndarray  # (n,) positions, from 0


@dataclass(frozen=True)
class Training:
    """How training went: why it stopped, and the learning curve."""

    stopped: str
    steps: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=int))
    losses: np.ndarray = field(default_factory=lambda: np.empty(0))


class AgentSettings(Settings):
    """An agent's settings. The defaults are those of the agent's paper."""

    size_settings: ClassVar[tuple[str, ...]] = ()
    """The settings that make the agent smaller when lowered."""

    @property
    def size(self) -> str:
        """The label for figures and tables: reduced, or paper size with any departures spelt out."""
        changed, fields = self.changes(), type(self).model_fields
        if any(getattr(self, name) < fields[name].default for name in self.size_settings):
            methods = [f"{name} = {value}" for name, value in changed.items() if isinstance(value, str)]
            return " and ".join(["reduced", *methods]).replace(" and ", " with ", 1)
        departures = ", ".join(f"{name} = {value}" for name, value in changed.items())
        return f"paper size except {departures}" if departures else "paper size"


class Agent(ABC):
    """A learner. A subclass needs only `train` and `respond`, and draws all its randomness from `seed`."""

    settings_type: ClassVar[type[AgentSettings]] = AgentSettings
    curve_axes: ClassVar[tuple[str, str]] = ("step", "loss")
    uses_device: ClassVar[bool] = False

    def __init__(
        self, settings: Any, n_stimuli: int, n_comparisons: int, seed: int, device: str = "cpu"
    ) -> None:
        self.settings = settings
        self.n_stimuli = n_stimuli
        self.n_comparisons = n_comparisons
        self.seed = seed
        self.device = device

    @abstractmethod
    def train(self, lesson: Lesson) -> Training:
        """Learn from baseline trials."""

    @abstractmethod
    def respond(self, trials: np.ndarray) -> np.ndarray:
        """The position chosen on each trial, from 0, or `INVALID`. Nothing is learned."""

    def representations(self) -> dict[str, np.ndarray]:
        """A vector per stimulus id, for each role that the agent represents: sample, comparison or either."""
        return {}

    def generator(self, *purpose: int) -> np.random.Generator:
        """A generator that depends only on the seed and `purpose`, so no generator state is ever saved."""
        return np.random.Generator(np.random.SFC64(np.random.SeedSequence(self.seed, spawn_key=purpose)))

    @classmethod
    def train_together(
        cls, agents: Sequence[Self], lessons: Sequence[Lesson], report: Report
    ) -> list[Training]:
        """Train several seeds of this agent. Each makes the same draws as it would alone."""
        return [agent.train(lesson) for agent, lesson in zip(agents, lessons, strict=True)]

    def stack_size(self) -> int:
        """How many seeds of this agent are best trained together."""
        return 1

    def state(self) -> dict[str, np.ndarray]:
        """What `restore` needs in order to carry on training. Empty for an agent too quick to need it."""
        return {}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:  # noqa: B027
        """Take up a saved `state()`."""
