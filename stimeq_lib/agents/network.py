"""What the networks share: weights with Adam's moments, and a training loop that stacks and resumes.

An agent decides what is drawn and when to stop. The arithmetic is left to an engine (see `engines/`),
so every engine is given the same weights, batches and dropout noise.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from stimeq_lib.agents import shipped
from stimeq_lib.agents.agent import Agent, Lesson, Report, Training, alike
from stimeq_lib.agents.devices import free_gpu_bytes

Arrays = dict[str, np.ndarray]
MAX_STACK = 64


@dataclass
class Parameters:
    """A network's float32 weights, named as in its plain model, and Adam's record of them."""

    weights: Arrays
    mean: Arrays  # running mean of each gradient
    square: Arrays  # running mean of its square
    updates: int = 0

    @classmethod
    def untrained(cls, weights: Arrays) -> Self:
        weights = {name: values.astype(np.float32, copy=False) for name, values in weights.items()}
        mean, square = (
            {name: np.zeros(w.shape, np.float32) for name, w in weights.items()} for _ in range(2)
        )
        return cls(weights, mean, square)

    def arrays(self) -> Arrays:
        """Every array under a name of its own."""
        parts = {"weights": self.weights, "mean": self.mean, "square": self.square}
        return {f"{part}.{name}": values for part, named in parts.items() for name, values in named.items()}


class Engine(Protocol):
    """Does the arithmetic for a stack of networks. Arrays have one leading entry per network."""

    def step(self, inputs: np.ndarray, extra: np.ndarray) -> np.ndarray:
        """Learn from one batch, and return each network's loss before the update."""

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """The networks' outputs for any number of trials, with no learning and no dropout."""

    def store(self) -> None:
        """Bring each network's `Parameters` up to date."""


class Network(Agent):
    """An agent that trains in rounds (epochs or steps), each of which yields one loss."""

    uses_device = True

    def __init__(
        self, settings: Any, n_stimuli: int, n_comparisons: int, seed: int, device: str = "cpu"
    ) -> None:
        super().__init__(settings, n_stimuli, n_comparisons, seed, device)
        self.parameters = Parameters.untrained(self.initial_weights())
        self.lessons_learned = 0
        self.losses: list[float] = []  # one per round of the lesson under way
        self._training_on: Engine | None = None

    @property
    def n_parameters(self) -> int:
        return sum(values.size for values in self.parameters.weights.values())

    @property
    @abstractmethod
    def max_rounds(self) -> int:
        """The most rounds that training can take."""

    @abstractmethod
    def initial_weights(self) -> Arrays:
        """The weights that this seed starts from."""

    @abstractmethod
    def engine(self, stack: Sequence[Parameters]) -> Engine:
        """The best engine on this agent's device for networks of its shape."""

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

    def has_fast_engine(self, stack: Sequence[Parameters], definition: str) -> bool:
        """It is for one network on a CPU, while the plain model is the one that it was written for."""
        return self.device == "cpu" and len(stack) == 1 and definition not in shipped.edited()

    def train(self, lesson: Lesson) -> Training:
        return self.train_together([self], [lesson], lambda done: None)[0]

    @classmethod
    def train_together(
        cls, agents: Sequence[Self], lessons: Sequence[Lesson], report: Report
    ) -> list[Training]:
        while unfinished := [i for i, agent in enumerate(agents) if not agent.finished()]:
            # A stack shares an optimiser, so it holds only agents with equal settings that have come as far.
            first = alike((agents[i].settings, len(agents[i].losses)) for i in unfinished)[0]
            level = [unfinished[i] for i in first]
            cls._train_until_one_finishes([agents[i] for i in level], [lessons[i] for i in level], report)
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
