"""Put learners through a protocol: each stage until it is mastered, then the tests without feedback."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from stimeq_lib.agents import Agent, AgentSettings, GivenAgent, Lesson, agent_class, agent_key
from stimeq_lib.agents.agent import INVALID
from stimeq_lib.agents.divergence import unless_diverged, watched
from stimeq_lib.analysis.protocol_results import PHASES, ProtocolResults, score_protocol
from stimeq_lib.analysis.scores import reaches
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.dealer import Dealer, Dealt, dealt_table
from stimeq_lib.mts.protocol import Protocol, Stage
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.simulation import GivenSettings, agent_settings, seed_list

MAX_RESPONSES = 100_000_000
UNTRAINED, TRAINING, TEST = range(len(PHASES))


def run_protocol(
    protocol: Protocol,
    agents: GivenAgent | Sequence[GivenAgent] | Mapping[Any, GivenSettings],
    seeds: int | Iterable[int] = 1,
) -> ProtocolResults:
    """One learner per agent and seed, on the CPU. `agents` is one, a list, or a mapping to their settings."""
    if not isinstance(protocol, Protocol):
        raise StimeqError("give a protocol, as `read_protocol(path)` returns it.")
    listed = [agents] if isinstance(agents, str | type) else agents
    given = listed if isinstance(listed, Mapping) else dict.fromkeys(listed)
    settings = {agent_key(agent): agent_settings(agent, each) for agent, each in given.items()}
    if not settings:
        raise StimeqError("name at least one agent, such as 'e-eps'.")
    seeds = seed_list(seeds)
    check_length(protocol, len(settings) * len(seeds))

    procedure, tables, diverged = Procedure(protocol), [], []
    for agent, each in settings.items():
        size = Learner(protocol, agent_class(agent), each, seeds[0]).agent.stack_size()
        for start in range(0, len(seeds), size):
            stack = [
                Learner(protocol, agent_class(agent), each, seed) for seed in seeds[start : start + size]
            ]
            procedure.give(stack)
            diverged += [(agent, learner.seed) for learner in stack if learner.diverged]
            names = pd.Categorical([agent], list(settings))
            tables.append((table := procedure.responses(stack)).assign(agent=names.repeat(len(table))))
    responses = pd.concat(tables, ignore_index=True)
    responses.insert(0, "agent", responses.pop("agent"))
    return score_protocol(protocol, settings, responses, diverged)


def check_length(protocol: Protocol, n_learners: int) -> None:
    """Refuse a run whose responses might not fit in memory."""
    longest = sum(stage.n_trials * stage.max_blocks for stage in protocol.stages)
    if (most := n_learners * (longest + 2 * sum(test.n_trials for test in protocol.tests))) > MAX_RESPONSES:
        raise StimeqError(
            f"{n_learners:,} learners could make {most:,} responses, past the limit of {MAX_RESPONSES:,}. "
            "Lower seeds or max_blocks, or name fewer agents."
        )


class Learner:
    """An agent that knows the stimuli by ids of its own, and the record of all that it was given."""

    def __init__(self, protocol: Protocol, kind: type[Agent], settings: AgentSettings, seed: int) -> None:
        design = protocol.design
        n_stimuli = design.classes * design.members * (1 if design.relation == "select-reject" else 2)
        self.seed, self.rng = seed, np.random.default_rng(seed)
        self._makings = (settings, n_stimuli, design.comparisons, int(self.rng.integers(2**63)))
        self.agent = kind(*self._makings)
        self.ids = self.rng.permutation(n_stimuli)
        self.diverged = False
        self.record: list[tuple[tuple[int, int, int], Dealt, np.ndarray]] = []  # by (phase, stage, block)

    def untrained_twin(self) -> Agent:
        return type(self.agent)(*self._makings)

    def tested(self, phase: int, n_stages: int, blocks: list[Dealt], choices: np.ndarray) -> None:
        parts = np.split(choices, np.cumsum([len(block.shown) for block in blocks[:-1]], dtype=int))
        for number, (block, part) in enumerate(zip(blocks, parts, strict=True), n_stages):
            self.record.append(((phase, number, 1), block, part))


class Procedure:
    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.dealers = [Dealer(protocol.design, block) for block in (*protocol.stages, *protocol.tests)]

    def give(self, learners: Sequence[Learner]) -> None:
        """A learner that fails a stage gets no later ones, but is still tested."""
        stages = self.protocol.stages
        tests = [[dealer.deal(learner.rng) for dealer in self.dealers[len(stages) :]] for learner in learners]
        going_on = list(learners)
        with watched([learner.agent for learner in learners]) as diverged:
            for number, stage in enumerate(stages):
                failed = set(self._train(going_on, number, stage))
                going_on = [learner for learner in going_on if stage.fixed or learner not in failed]
        for learner, blocks, overflowed in zip(learners, tests, diverged, strict=True):
            shown = learner.ids[np.concatenate([block.shown for block in blocks])]
            learner.tested(UNTRAINED, len(stages), blocks, _sit_test(learner.untrained_twin(), shown))
            test = partial(_sit_test, learner.agent, shown)
            choices = None if overflowed else unless_diverged(learner.agent, test)
            learner.diverged = choices is None
            learner.tested(
                TEST, len(stages), blocks, np.full(len(shown), INVALID) if choices is None else choices
            )

    def responses(self, learners: Sequence[Learner]) -> pd.DataFrame:
        """Every trial of these learners, in the order of `PHASES` and then as given."""
        protocol = self.protocol
        entries = [
            ((learner.seed, *place), dealt, choices)
            for learner in learners
            for place, dealt, choices in sorted(learner.record, key=lambda entry: entry[0])
        ]
        places, blocks, choices = zip(*entries, strict=True)
        seed, phase, stage, block = np.repeat(places, list(map(len, choices)), axis=0).T

        trials = dealt_table(protocol.design, blocks)
        table = protocol.named(record_responses(trials, {0: np.concatenate(choices)})).assign(seed=seed)
        names = pd.Categorical([each.name for each in (*protocol.stages, *protocol.tests)])
        table.insert(1, "phase", pd.Categorical.from_codes(phase, PHASES))
        table.insert(2, "stage", names[stage])
        table.insert(3, "block", block.astype(np.int16))
        return table

    def _train(self, learners: list[Learner], number: int, stage: Stage) -> list[Learner]:
        """Give one stage, and return the learners who are still in it when its blocks run out."""
        for block in range(1, stage.max_blocks + 1):
            if not learners:
                break
            dealt = [self.dealers[number].deal(learner.rng) for learner in learners]
            lessons = [
                Lesson(each.ids[d.shown], d.answer.copy()) for each, d in zip(learners, dealt, strict=True)
            ]
            agents = [learner.agent for learner in learners]
            answered = type(agents[0]).practise_together(agents, lessons)
            staying = []
            for learner, trials, answers in zip(learners, dealt, answered, strict=True):
                choices = learner.agent.checked_positions(answers, stage.n_trials)
                learner.record.append(((TRAINING, number, block), trials, choices))
                correct = np.count_nonzero(choices == trials.answer)
                if stage.fixed or not reaches(correct / stage.n_trials, stage.mastery):
                    staying.append(learner)
            learners = staying
        return learners


def _sit_test(agent: Agent, shown: np.ndarray) -> np.ndarray:
    return agent.checked_positions(agent.sit_test(shown), len(shown))
