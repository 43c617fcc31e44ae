"""How long a batch will take: a guess that weights the progress bar, and a measurement for `--dry-run`."""

import os
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from stimeq_lib.agents import OnlineAgent, agent_class
from stimeq_lib.agents.ffn import FFNSettings
from stimeq_lib.agents.online import StackedAgent
from stimeq_lib.agents.transformer import TransformerSettings
from stimeq_lib.batch import machine
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.cell_folder import CellFolder
from stimeq_lib.simulation import Cohort, simulate_seeds

NOTEBOOK_SECONDS = 2  # figures and papermill
SAMPLE_SECONDS = 1
SAMPLE_TRIALS = 512


def effort(cell: Cell, n_seeds: int) -> float:
    """Very roughly the seconds that one core needs. Only its proportions between cells matter."""
    s, counts = cell.settings, cell.design.trial_counts
    per_seed = 3e-7 * sum(counts.values())
    lesson = cell.design.training_trials or counts["baseline"]
    if issubclass(agent_class(cell.agent), OnlineAgent | StackedAgent):
        per_seed += 2e-5 * lesson
    if isinstance(s, FFNSettings):
        per_seed += s.max_epochs * (8e-10 * (lesson + 200) * s.hidden_units + 2e-4)
    if isinstance(s, TransformerSettings):
        per_seed += s.steps * 1.1e-9 * s.batch_size * (1 + cell.design.comparisons) * s.blocks * s.width**2
    return NOTEBOOK_SECONDS + n_seeds * per_seed


def estimate(cells: list[Cell], folder: Path, jobs: int, device: str) -> pd.DataFrame:
    """Seconds for each cell's missing seeds, from a second of real training with the threads that a job gets.

    An agent that stops at a target error is timed as if it never reached it.
    """
    threads = machine.threads_per_job(jobs)
    os.environ.update(machine.thread_environment(threads))  # for the libraries that are not loaded yet
    measured: dict[tuple[object, ...], float] = {}
    rows = []
    with threadpool_limits(threads):
        for cell in cells:
            seeds = CellFolder(folder, cell).missing_seeds()
            alike = (cell.agent, *cell.design.trial_counts.values(), len(seeds))
            if alike not in measured:
                measured[alike] = (
                    _training(cell, seeds, device) + len(seeds) * _testing(cell, device) if seeds else 0
                )
            stops_early = isinstance(cell.settings, FFNSettings) and cell.settings.target_rmse > 0
            rows.append(
                (cell.name, cell.settings.size, len(seeds), NOTEBOOK_SECONDS + measured[alike], stops_early)
            )
    return pd.DataFrame(rows, columns=["cell", "size", "seeds", "seconds", "at_most"])


def wall_seconds(seconds: pd.Series, jobs: int) -> float:
    """When the last job ends if each, longest first, goes to the kernel that is free first."""
    busy = [0.0] * jobs
    for job in sorted(seconds, reverse=True):
        busy[busy.index(min(busy))] += job
    return max(busy)


def in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.0f} s"


class _EnoughError(Exception):
    """Ends a timing sample."""


def _training(cell: Cell, seeds: list[int], device: str) -> float:
    """The clock starts at the first report, so compiling and warming up are left out."""
    reports: list[tuple[float, float]] = []
    started = time.perf_counter()

    def watch(done: float) -> None:
        reports.append((time.perf_counter(), done))
        if reports[-1][0] - reports[0][0] > SAMPLE_SECONDS:
            raise _EnoughError

    with suppress(_EnoughError):
        for _ in simulate_seeds(cell.design, cell.agent, seeds, cell.settings, device=device, progress=watch):
            pass
    (began, first), (ended, last) = reports[0], reports[-1]
    return (ended - began) / (last - first) if last > first else ended - started


def _testing(cell: Cell, device: str) -> float:
    cohort = Cohort(cell.design, cell.agent, cell.settings, device)
    subject = cohort.enrol(0)
    sample = subject.trials[:SAMPLE_TRIALS]
    subject.agent.respond(sample)
    began = time.perf_counter()
    subject.agent.respond(sample)
    return (time.perf_counter() - began) * len(cohort.trials) / len(sample)
