"""Put an agent through a design: train it on baseline, then test it without feedback."""

import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from stimeq_lib.agents import Agent, AgentSettings, GivenAgent, Lesson, Training, agent_class, agent_key
from stimeq_lib.agents.agent import INVALID, Report
from stimeq_lib.agents.devices import resolve_device
from stimeq_lib.agents.divergence import DIVERGED, unless_diverged, watched
from stimeq_lib.analysis.scores import score_pairs, score_tests, voided
from stimeq_lib.checkpoints import Checkpoints
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.mts.trials import make_trials, stimulus_numbers

GivenSettings = AgentSettings | Mapping[str, Any] | None
MAX_SEED = 2**32 - 1
MAX_SEEDS = 10_000
STACK_TRIALS = 5_000_000  # over all the seeds of a stack


@dataclass(frozen=True, eq=False)
class Run:
    """One seed of one agent on one design."""

    design: Design
    agent: str
    settings: AgentSettings
    seed: int
    device: str
    seconds: float = field(repr=False)
    training: Training = field(repr=False)
    trials: pd.DataFrame = field(repr=False)
    choices: np.ndarray = field(repr=False)  # the position chosen on each trial

    @property
    def diverged(self) -> bool:
        """Whether the agent's numbers overflowed. It was then not tested, and has no responses or scores."""
        return self.training.stopped == DIVERGED

    @cached_property
    def responses(self) -> pd.DataFrame:
        """Every trial, with the response to it."""
        return self._recorded.iloc[:0] if self.diverged else self._recorded

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Counts per member pair."""
        pairs = voided(score_pairs(self._recorded), self.diverged)
        return pairs.assign(**self.design.condition, agent=self.agent)

    @cached_property
    def _recorded(self) -> pd.DataFrame:
        return record_responses(self.trials, {self.seed: self.choices})

    @cached_property
    def scores(self) -> pd.DataFrame:
        """One row per test, with the columns of `scores.csv`."""
        return score_tests(self.pairs)

    @property
    def curve(self) -> pd.DataFrame:
        """The learning curve."""
        return pd.DataFrame({"seed": self.seed, "step": self.training.steps, "loss": self.training.losses})

    @property
    def mastered(self) -> bool:
        """Whether the agent mastered baseline."""
        return bool(self.scores["mastered"].all())


def simulate(
    design: Design,
    agent: GivenAgent = "probabilistic",
    settings: GivenSettings = None,
    *,
    seed: int = 0,
    device: str = "auto",
    progress: Report | None = None,
) -> Run:
    """Train and test one agent. Settings left out are the paper's; `progress` is told the share done."""
    (run,) = simulate_seeds(design, agent, [seed], settings, device=device, progress=progress)
    return run


def simulate_seeds(
    design: Design,
    agent: GivenAgent,
    seeds: int | Iterable[int],
    settings: GivenSettings = None,
    *,
    device: str = "auto",
    progress: Report | None = None,
    checkpoints: Checkpoints | None = None,
) -> Iterator[Run]:
    """Yield a run for each seed (a list, or a count from 0) as it ends. Seeds may train together."""
    cohort = Cohort(design, agent, settings, device)
    seeds = seed_list(seeds)
    report = progress or (lambda done: None)
    size = cohort.enrol(seeds[0]).agent.stack_size() if len(seeds) > 1 else 1
    size = min(size, max(1, STACK_TRIALS // (len(cohort.trials) + (design.training_trials or 0))))
    for start in range(0, len(seeds), size):
        stack = seeds[start : start + size]

        def report_stack(done: float, start: int = start, n: int = len(stack)) -> None:
            report((start + done * n) / len(seeds))

        yield from cohort.run(stack, report_stack, checkpoints)
        report_stack(1)


def seed_list(seeds: int | Iterable[int]) -> list[int]:
    """A count stands for the seeds from 0."""
    if not isinstance(seeds, Iterable | Integral):
        seeds = []
    listed = list(islice(seeds if isinstance(seeds, Iterable) else range(seeds), MAX_SEEDS + 1))
    if len(listed) > MAX_SEEDS:
        raise StimeqError(
            f"that is past the limit of {MAX_SEEDS:,} seeds. For a single seed, write a list: [42]."
        )
    if not listed or not all(isinstance(seed, Integral) and 0 <= int(seed) <= MAX_SEED for seed in listed):
        raise StimeqError(f"seeds must be a count from 1, or a list of whole numbers from 0 to {MAX_SEED}.")
    if len(set(listed)) < len(listed):
        raise StimeqError("a seed is listed twice. Remove the repeat.")
    return [int(seed) for seed in listed]


def agent_settings(agent: GivenAgent, settings: GivenSettings = None) -> AgentSettings:
    """An agent's checked settings: the paper's, with any changes."""
    return agent_class(agent).settings_type.checked(dict(settings or {}))


@dataclass(frozen=True)
class Subject:
    """An agent, and what the experimenter keeps from it."""

    agent: Agent
    lesson: Lesson
    trials: np.ndarray  # baseline, then the tests mixed together, in this agent's ids
    order: np.ndarray  # the row of the design's trials that each of them is
    ids: np.ndarray  # this agent's id for each of the design's stimuli


class Cohort:
    """Agents of one kind that meet one design.

    Each knows the stimuli by ids of its own and meets the trials in an order of its own, so neither
    an id nor a trial's place gives away a class or an answer.
    """

    def __init__(self, design: Design, agent: GivenAgent, settings: GivenSettings, device: str) -> None:
        self.design, self.name = design, agent_key(agent)
        self.kind = agent_class(agent)
        self.settings = agent_settings(agent, settings)
        self.device = resolve_device(device) if self.kind.uses_device else "cpu"
        self.trials = make_trials(design)
        self.n_stimuli = len(design.stimuli)
        self.n_baseline = design.trial_counts["baseline"]
        shown, self.answers = stimulus_numbers(self.trials)
        self.shown = shown.astype(np.intp)
        # Conditions draw independently, as the paper's did. How they are tested does not alter training.
        self._stream = zlib.crc32(
            repr((design.pairs["baseline"], design.relation, design.negatives)).encode()
        )

    def enrol(self, seed: int) -> Subject:
        rng = np.random.default_rng([seed, self._stream])
        agent_seed = int(rng.integers(2**63))
        agent = self.kind(self.settings, self.n_stimuli, self.design.comparisons, agent_seed, self.device)
        ids, n = rng.permutation(self.n_stimuli), self.n_baseline
        order = np.concatenate([rng.permutation(n), n + rng.permutation(len(self.shown) - n)])
        trials = ids.take(self.shown.take(order, axis=0))
        taught = np.arange(n)
        if (wanted := self.design.training_trials) is not None:
            taught = np.concatenate([taught, *(rng.permutation(n) for _ in range(n, wanted, n))])[:wanted]
        lesson = Lesson(trials.take(taught, axis=0), self.answers.take(order.take(taught)))
        return Subject(agent, lesson, trials, order, ids)

    def train(self, subject: Subject, lesson: Lesson) -> None:
        """For a study that trains its agents one by one. It cannot go on with one that has diverged."""
        with watched([subject.agent]) as diverged:
            if len(lesson.trials):
                subject.agent.train(lesson)
        if any(diverged):
            raise StimeqError(f"{self.name} diverged on {self.design.label}. Lower its learning rate.")

    def test(self, subject: Subject) -> np.ndarray:
        """The position chosen on every trial, baseline included, in the order of `trials`."""
        agent, choices = subject.agent, np.empty(len(subject.order), dtype=np.int8)
        choices[subject.order] = agent.checked_positions(agent.respond(subject.trials), len(choices))
        return choices

    def run(self, seeds: list[int], report: Report, checkpoints: Checkpoints | None) -> Iterator[Run]:
        began = time.perf_counter()
        subjects = [self.enrol(seed) for seed in seeds]
        agents = {seed: subject.agent for seed, subject in zip(seeds, subjects, strict=True)}
        earlier: dict[int, float] = {}

        def seconds() -> dict[int, float]:
            share = (time.perf_counter() - began) / len(seeds)
            return {seed: earlier.get(seed, 0) + share for seed in seeds}

        def after_round(done: float) -> None:
            if checkpoints and checkpoints.due():
                checkpoints.save(agents, seconds())
            report(done)

        lessons = [subject.lesson for subject in subjects]
        trainings = [Training("was not trained")] * len(seeds)
        with watched(list(agents.values())) as diverged:
            earlier |= checkpoints.restore(agents) if checkpoints else {}
            if self.design.training_trials != 0:
                trainings = self.kind.train_together(list(agents.values()), lessons, after_round)
        choices = []
        for i, subject in enumerate(subjects):
            chosen = None
            if not diverged[i] and np.isfinite(trainings[i].losses[-1:]).all():
                chosen = unless_diverged(subject.agent, partial(self.test, subject))
            if chosen is None:
                trainings[i] = replace(trainings[i], stopped=DIVERGED)
            choices.append(np.full(len(self.trials), INVALID, np.int8) if chosen is None else chosen)
        for (seed, took), training, chosen in zip(seconds().items(), trainings, choices, strict=True):
            yield Run(
                self.design, self.name, self.settings, seed, self.device, took, training, self.trials, chosen
            )
