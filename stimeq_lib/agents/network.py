"""What the networks share: weights with Adam's moments, and a training loop that stacks and resumes.

An agent decides what is drawn and when to stop. The arithmetic is left to an engine (`autograd.py`, or
`fast/`), so every engine is given the same weights, batches and dropout noise.
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from stimeq_lib.agents import shipped
from stimeq_lib.agents.agent import Agent, Lesson, Report, Training, alike
from stimeq_lib.agents.devices import free_gpu_bytes
from stimeq_lib.agents.engine import Arrays, Engine, Parameters, UnstackableError

if TYPE_CHECKING:
    from torch import nn

MAX_STACK = 64

_listener: ContextVar[Report] = ContextVar("listener", default=lambda done: None)


@contextmanager
def reporting_to(report: Report) -> Iterator[None]:
    """Hear from any network that trains in this block. One block of a protocol may take it hours."""
    token = _listener.set(report)
    try:
        yield
    finally:
        _listener.reset(token)


class Network(Agent):
    """An agent that trains in rounds (epochs or steps), each of which yields one loss.

    For an architecture of your own, subclass `FFN` or `GPT` and override `architecture`.
    """

    uses_device = True
    shipped_as: ClassVar[str]  # its name in `shipped.SOURCES`

    def __init__(
        self, settings: Any, n_stimuli: int, n_comparisons: int, seed: int, device: str = "cpu"
    ) -> None:
        super().__init__(settings, n_stimuli, n_comparisons, seed, device)
        self.parameters = Parameters.untrained(self.initial_weights())
        self.lessons_learned = 0
        self.losses: list[float] = []  # one per round of the lesson under way
        self._training_on: Engine | None = None
        self._stacks = True

    @property
    def n_parameters(self) -> int:
        return sum(values.size for values in self.parameters.weights.values())

    @property
    @abstractmethod
    def max_rounds(self) -> int:
        """The most rounds that training can take."""

    @abstractmethod
    def architecture(self) -> "nn.Module":
        """A new, untrained module."""

    @abstractmethod
    def autograd_engine(self, stack: Sequence[Parameters]) -> Engine:
        """PyTorch runs the module itself, on any device."""

    @abstractmethod
    def fast_engine(self, parameters: Parameters) -> Engine:
        """The shipped module's arithmetic, written out for one network on a CPU."""

    @abstractmethod
    def fast_weights(self) -> Arrays:
        """Starting weights as the shipped module draws them, but without loading PyTorch."""

    @classmethod
    @abstractmethod
    def round(cls, engine: Engine, agents: Sequence[Self], lessons: Sequence[Lesson]) -> np.ndarray:
        """Train every agent for one round, and return their losses."""

    @abstractmethod
    def finished(self) -> bool:
        """Whether the stopping rule has been met."""

    @abstractmethod
    def training(self) -> Training:
        """The account of a finished training."""

    @abstractmethod
    def activations(self) -> int:
        """About how many numbers autograd holds for one batch."""

    @property
    def is_as_shipped(self) -> bool:
        """Whether it is the network that `fast/` was written for: neither overridden nor edited."""
        ours = type(self).architecture.__module__.startswith("stimeq_lib.")
        return ours and not shipped.edits_to(self.shipped_as)

    def initial_weights(self) -> Arrays:
        """The weights that this seed starts from."""
        if self.is_as_shipped:
            return self.fast_weights()
        from stimeq_lib.agents.autograd import starting_weights

        return starting_weights(self.architecture, self.seed)

    def engine(self, stack: Sequence[Parameters]) -> Engine:
        if self.is_as_shipped and self.device == "cpu" and len(stack) == 1:
            return self.fast_engine(stack[0])
        return self.autograd_engine(stack)

    def module(self) -> "nn.Module":
        """A copy of the network as it now is, on the CPU and with dropout off, for probing."""
        from stimeq_lib.agents.autograd import loaded

        return loaded(self.architecture, self.seed, self.parameters.weights)

    def train(self, lesson: Lesson) -> Training:
        return self.train_together([self], [lesson], _listener.get())[0]

    @classmethod
    def train_together(
        cls, agents: Sequence[Self], lessons: Sequence[Lesson], report: Report
    ) -> list[Training]:
        while unfinished := [i for i, agent in enumerate(agents) if not agent.finished()]:
            # A stack shares an optimiser, so it holds only agents with equal settings that have come as far.
            first = alike((agents[i].settings, len(agents[i].losses)) for i in unfinished)[0]
            level = [unfinished[i] for i in first][: None if agents[0]._stacks else 1]
            try:
                cls._train_until_one_finishes([agents[i] for i in level], [lessons[i] for i in level], report)
            except UnstackableError:
                agents[0]._stacks = False
        trainings = [agent.training() for agent in agents]
        for agent in agents:
            agent.lessons_learned += 1  # a further lesson starts from the weights as they are
            agent.losses = []
        return trainings

    @classmethod
    def _train_until_one_finishes(
        cls, agents: Sequence[Self], lessons: Sequence[Lesson], report: Report
    ) -> None:
        first = agents[0]
        engine = first.engine([agent.parameters for agent in agents])
        for agent in agents:
            agent._training_on = engine
        try:
            while not any(agent.finished() for agent in agents):
                for agent, loss in zip(agents, cls.round(engine, agents, lessons), strict=True):
                    agent.losses.append(float(loss))
                report(len(first.losses) / first.max_rounds)
            engine.store()
        finally:
            for agent in agents:
                agent._training_on = None

    def stack_size(self) -> int:
        """One seed already fills a CPU. A GPU takes as many as fit in half of its free memory."""
        if self.device != "cuda":
            return 1
        # Weights, gradients, two moments and the optimiser's temporaries; activations and their gradients.
        per_seed = 4 * (6 * self.n_parameters + 2 * self.activations())
        return int(np.clip(free_gpu_bytes() // 2 // per_seed, 1, MAX_STACK))

    def state(self) -> Arrays:
        if self._training_on is not None:
            self._training_on.store()
        counts = {
            "counts": np.array([self.parameters.updates, self.lessons_learned]),
            "losses": np.array(self.losses),
        }
        return self.parameters.arrays() | counts

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        for name, values in self.parameters.arrays().items():
            values[...] = state[name]
        self.parameters.updates, self.lessons_learned = state["counts"].tolist()
        self.losses = state["losses"].tolist()
