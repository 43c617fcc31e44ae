"""Share this machine's cores and memory among kernels."""

import psutil

BYTES_PER_JOB = 2**30
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)


def cores() -> int:
    """The physical cores that this process may use."""
    process, physical = psutil.Process(), psutil.cpu_count(logical=False) or 1
    return min(physical, len(process.cpu_affinity())) if hasattr(process, "cpu_affinity") else physical


def default_jobs(device: str) -> int:
    """One job for a GPU. Otherwise one per core, as far as half the memory goes."""
    if device != "cpu":
        return 1
    return max(1, min(cores(), psutil.virtual_memory().total // 2 // BYTES_PER_JOB))


def threads_per_job(jobs: int) -> int:
    return max(1, cores() // jobs)


def thread_environment(threads: int) -> dict[str, str]:
    """Left alone, every kernel starts a thread per core, and together they nearly freeze."""
    return dict.fromkeys(THREAD_VARIABLES, str(threads))
