"""Time the two sides of a row in turn, each in a process of its own so that its peak memory is its own."""

import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil

SETTLE_SECONDS = 0.15  # idle BLAS and OpenMP threads spin for a moment, which would slow the other side


@dataclass(frozen=True)
class Work:
    """One side of a row, built and warmed up."""

    seconds: Callable[[], float]  # takes one measurement of the whole task
    flops: float | None = None  # in the whole task
    note: str = ""  # must say so if the time is extrapolated


Side = Callable[[], Work]
"""Picklable: a module's function, or a `partial` of one."""


@dataclass(frozen=True)
class Row:
    name: str
    title: str
    ours: Side
    baseline: Side | None = None
    target: float | None = None  # the ratio of the baseline's time to ours
    memory_limit: float | None = None  # bytes, for ours
    repeats: int | None = None  # for a row too long to repeat as often as the others


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    flops: float | None
    note: str


def timed(task: Callable[[], object], at_least: float = 0.0) -> float:
    """The mean time of a task, repeated until `at_least` seconds have passed."""
    began, runs = time.perf_counter(), 0
    while True:
        task()
        runs += 1
        if (elapsed := time.perf_counter() - began) >= at_least:
            return elapsed / runs


def measure(sides: Sequence[Side], repeats: int, device: str) -> list[Measurement]:
    """The median time of each side. They alternate, so a change in the machine's load falls on all."""
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = [stack.enter_context(ProcessPoolExecutor(1, spawn)) for _ in sides]
        for preparing in [worker.submit(_prepare, side) for worker, side in zip(workers, sides, strict=True)]:
            preparing.result()
        for _ in range(repeats):
            for worker in workers:
                time.sleep(SETTLE_SECONDS)
                worker.submit(_sample).result()
        return [worker.submit(_summarise, device).result() for worker in workers]


def peak_bytes(device: str) -> int:
    """The most that this process has held: PyTorch's allocations on a GPU, or else resident memory."""
    if device == "cuda":
        import torch

        return torch.cuda.max_memory_allocated()
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # where getrusage would include the parent's peak
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


# The state of a worker process, which serves one side.
_work: Work
_samples: list[float] = []


def _prepare(side: Side) -> None:
    global _work
    _work = side()


def _sample() -> None:
    _samples.append(_work.seconds())


def _summarise(device: str) -> Measurement:
    return Measurement(statistics.median(_samples), peak_bytes(device), _work.flops, _work.note)
