"""How long jobs will take: a guess that weights the progress bar, and a measurement for `--dry-run`."""

import os
import time
from contextlib import suppress

import pandas as pd
from threadpoolctl import threadpool_limits

from stimeq_lib.agents import OnlineAgent, agent_class
from stimeq_lib.agents.ffn import FFNSettings
from stimeq_lib.agents.transformer import TransformerSettings
from stimeq_lib.jobs import Job
from stimeq_lib.run import machine
from stimeq_lib.run.store import JobFolder

NOTEBOOK_SECONDS = 2  # figures and papermill
SAMPLE_SECONDS = 1
STAGED_SAMPLE_SECONDS = 3  # long enough for most learners to show how many blocks they need
SAMPLE_TRIALS = 512


def effort(job: Job, n_seeds: int) -> float:
    """Very roughly the seconds that one core needs. Only its proportions between jobs matter."""
    s, (lessons, taught, tested) = job.settings, job.workload
    per_seed = 3e-7 * tested
    if issubclass(agent_class(job.agent), OnlineAgent):
        per_seed += 2e-5 * taught
    if isinstance(s, FFNSettings):
        per_seed += s.max_epochs * (8e-10 * (taught + 200) * s.hidden_units + 2e-4 * lessons)
    if isinstance(s, TransformerSettings):
        per_step = 1.1e-9 * s.batch_size * (1 + job.design.comparisons) * s.blocks * s.width**2
        per_seed += lessons * s.steps * per_step
    return NOTEBOOK_SECONDS + n_seeds * per_seed


def estimate(pending: list[JobFolder], at_once: int, device: str) -> pd.DataFrame:
    """Seconds for each job's missing seeds, from a moment of real training with the threads that it will get.

    An agent that stops at a target error is timed as if it never reached it.
    """
    threads = machine.threads_per_job(at_once)
    os.environ.update(machine.thread_environment(threads))  # for the libraries that are not loaded yet
    measured: dict[tuple[object, ...], float] = {}
    rows = []
    with threadpool_limits(threads):
        for store in pending:
            job, seeds = store.job, store.missing_seeds()
            if (alike := (job.agent, job.workload, len(seeds))) not in measured:
                measured[alike] = _sampled(job, seeds, device) if seeds else 0
            stops_early = isinstance(job.settings, FFNSettings) and job.settings.target_rmse > 0
            rows.append(
                (job.name, job.settings.size, len(seeds), NOTEBOOK_SECONDS + measured[alike], stops_early)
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


def _sampled(job: Job, seeds: list[int], device: str) -> float:
    """The clock starts at the first report, so compiling and warming up are left out."""
    reports: list[tuple[float, float]] = []
    started, enough = time.perf_counter(), STAGED_SAMPLE_SECONDS if job.kind else SAMPLE_SECONDS

    def watch(done: float) -> None:
        reports.append((time.perf_counter(), done))
        if reports[-1][0] - reports[0][0] > enough:
            raise _EnoughError

    with suppress(_EnoughError):
        for _ in job.run(seeds, device, watch):
            pass
    (began, first), (ended, last) = reports[0], reports[-1]
    training = (ended - began) / (last - first) if last > first else ended - started
    return training + (len(seeds) * _testing(job, device) if last * len(seeds) < 1 else 0)


def _testing(job: Job, device: str) -> float:
    """For a sample that ended before any seed was tested."""
    learner = job.cohort(device).enrol(0)
    sample = learner.lesson.trials[:SAMPLE_TRIALS]
    learner.agent.respond(sample)
    began = time.perf_counter()
    learner.agent.respond(sample)
    return (time.perf_counter() - began) * job.workload[2] / len(sample)
