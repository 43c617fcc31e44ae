"""Run one cell into a results folder: what the simulation notebook calls."""

import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from stimeq_lib.agents import AGENTS, AgentSettings, GivenAgent, agent_key
from stimeq_lib.agents.agent import Report
from stimeq_lib.agents.divergence import DIVERGED
from stimeq_lib.agents.online import ONE_PASS
from stimeq_lib.analysis.scores import score_tests
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.cell_folder import CellFolder
from stimeq_lib.mts.design import Design
from stimeq_lib.simulation import GivenSettings, agent_settings, seed_list, simulate_seeds


@dataclass(frozen=True, eq=False)
class Outcome:
    """What came of one cell, over all its seeds."""

    cell: Cell
    runs: pd.DataFrame  # one row per seed: why training stopped, after how long, on which device
    pairs: pd.DataFrame
    curves: pd.DataFrame

    @property
    def scores(self) -> pd.DataFrame:
        return score_tests(self.pairs)

    @property
    def label(self) -> str:
        label = size_label(self.cell.settings.size, len(self.cell.seeds), self.cell.design)
        return label + diverged_label((self.runs["stopped"] == DIVERGED).sum())


def size_label(size: str, n_seeds: int, design: Design) -> str:
    """What every figure and table says of its numbers, such as `reduced, 10 seeds`."""
    return ", ".join([size, *design.departures, seeds_label(n_seeds)])


def seeds_label(n_seeds: int) -> str:
    return f"{n_seeds:,} seed{'' if n_seeds == 1 else 's'}"


def diverged_label(n_runs: int) -> str:
    return f"; {_runs(n_runs)} diverged" if n_runs else ""


def divergence_notes(agents: pd.Series) -> list[str]:
    """A sentence on each agent that diverged, from the agent of each run that did."""
    return [
        f"{agent} diverged in {_runs(n)}: its numbers overflowed or became NaN, so those have no scores. "
        "Lower its learning rate, or undo other changes to its settings."
        + " If it uses NaN on purpose, give it a `has_diverged` method."
        * (agent not in AGENTS)
        for agent, n in agents.value_counts(sort=False).items()
    ]


def training_notes(runs: pd.DataFrame, scores: pd.DataFrame) -> list[str]:
    """What to do about runs that diverged, and about online learners that missed baseline."""
    hurried = runs[runs["stopped"] == ONE_PASS].merge(scores.query("test == 'baseline' and not mastered"))
    return divergence_notes(runs.loc[runs["stopped"] == DIVERGED, "agent"]) + [
        f"{agent} missed baseline in {_runs(len(trials))}. It learns trial by "
        f"trial, and got as few as {trials.min():,}. To give it more, set training_trials, as in "
        f"`training_trials: {max(20_000, 2 * trials.max())}`."
        for agent, trials in hurried.groupby("agent", sort=False)["trained_for"]
    ]


def agents_size(agents: Mapping[str, AgentSettings]) -> str:
    """The size of several agents, leaving out those that have nothing to reduce if any has."""
    sized = {name: each for name, each in agents.items() if each.size_settings or each.changes()}
    if not sized and len({each.size for each in agents.values()}) > 1:
        return AgentSettings.full_size
    names: dict[str, list[str]] = {}
    for name, settings in (sized or agents).items():
        names.setdefault(settings.size, []).append(name)
    alone = len(names) == 1 and all(each.size_settings or len(agents) == 1 for each in sized.values())
    return " and ".join(size if alone else f"{size} ({', '.join(of)})" for size, of in names.items())


def run_cell(
    design: Design,
    agent: GivenAgent,
    settings: GivenSettings = None,
    seeds: int | Iterable[int] = 1,
    *,
    folder: str | PathLike[str] | None = None,
    device: str = "auto",
    progress: Report | None = None,
) -> Outcome:
    """Run the seeds that a results folder lacks, and return all that were asked for.

    Training resumes from its last checkpoint. With no folder, nothing is kept.
    """
    cell = Cell(design, agent_key(agent), agent_settings(agent, settings), tuple(seed_list(seeds)))
    with ExitStack() as stack:
        results = Path(folder or stack.enter_context(TemporaryDirectory()))
        store = CellFolder(results, cell)
        stack.enter_context(store.lock())
        if moved_to := store.claim():
            print(f"Results made under other settings were moved to {moved_to}.")
        if missing := store.missing_seeds():
            _simulate(store, missing, device, progress)
        store.consolidate()
        if progress:
            progress(1)
        runs = pd.DataFrame(run for run in store.runs() if run["seed"] in cell.seeds).drop(columns="versions")
        pairs, curves = (store.table(name, list(cell.seeds)) for name in ("pairs", "curves"))
        return Outcome(cell, runs.set_index("seed"), pairs.assign(**cell.key), curves)


def _runs(n: int) -> str:
    return f"{n:,} run{'' if n == 1 else 's'}"


def _simulate(store: CellFolder, seeds: list[int], device: str, progress: Report | None) -> None:
    cell, journal = store.cell, store.journal
    reported_at = -float("inf")

    def report(done: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > 0.5:
            reported_at = time.monotonic()
            journal.report(done)
            if progress:
                progress(done)

    options: dict[str, Any] = {"device": device, "progress": report, "checkpoints": journal.checkpoints}
    for run in simulate_seeds(cell.design, cell.agent, seeds, cell.settings, **options):
        journal.add(run)
