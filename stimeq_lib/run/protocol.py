"""Put learners through a protocol: each stage until it is mastered, then the tests without feedback."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

from stimeq_lib.agents import GivenAgent, agent_key
from stimeq_lib.agents.agent import Report
from stimeq_lib.analysis.protocol_results import ProtocolResults
from stimeq_lib.errors import StimeqError
from stimeq_lib.jobs import GivenSettings, ProtocolJob, agent_settings, seed_list
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.run.store import results_of

MAX_RESPONSES = 100_000_000


def run_protocol(
    protocol: Protocol,
    agents: GivenAgent | Sequence[GivenAgent] | Mapping[Any, GivenSettings],
    seeds: int | Iterable[int] = 1,
    *,
    folder: str | PathLike[str] | None = None,
    device: str = "cpu",
    progress: Report | None = None,
) -> ProtocolResults:
    """One learner per agent and seed. `agents` is one, a list, or a mapping to their settings.

    With a results folder, only the learners that it lacks are run.
    """
    jobs = protocol_jobs(protocol, agents, seeds)
    tables, pieces = results_of(jobs, ["stages", "pairs"], folder, device, progress)
    settings = {job.agent: job.settings for job in jobs}
    return ProtocolResults(protocol, settings, tables["stages"], tables["pairs"], pieces)


def protocol_jobs(
    protocol: Protocol,
    agents: GivenAgent | Sequence[GivenAgent] | Mapping[Any, GivenSettings],
    seeds: int | Iterable[int],
) -> list[ProtocolJob]:
    """A job per agent."""
    if not isinstance(protocol, Protocol):
        raise StimeqError("give a protocol, as `read_protocol(path)` returns it.")
    listed = [agents] if isinstance(agents, str | type) else agents
    given = listed if isinstance(listed, Mapping) else dict.fromkeys(listed)
    settings = {agent_key(agent): agent_settings(agent, each) for agent, each in given.items()}
    if not settings:
        raise StimeqError("name at least one agent, such as 'e-eps'.")
    seeds = tuple(seed_list(seeds))
    check_length(protocol, len(settings) * len(seeds))
    return [ProtocolJob(protocol.design, agent, each, seeds, protocol) for agent, each in settings.items()]


def check_length(protocol: Protocol, n_learners: int) -> None:
    if (most := n_learners * protocol.most_trials) > MAX_RESPONSES:
        raise StimeqError(
            f"{n_learners:,} learners could make {most:,} responses, past the limit of {MAX_RESPONSES:,}. "
            "Lower seeds or max_blocks, or name fewer agents."
        )
