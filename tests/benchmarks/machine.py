"""What the benchmark runs on, and how fast that multiplies matrices."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psutil
import torch

from stimeq_lib.agents.fast.ffn_tiled import thread_count
from tests.benchmarks.measure import timed


def describe(device: str) -> str:
    hardware = f"{_processor()}, {psutil.cpu_count()} CPUs, {psutil.virtual_memory().total / 1e9:.0f} GB"
    if device == "cuda":
        hardware = f"{torch.cuda.get_device_name()} (CUDA {torch.version.cuda}); {hardware}"
    threads = f"threads: torch {torch.get_num_threads()}, FFN engine {thread_count()}"
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "numpy", "numba"))
    return f"{hardware}; {threads}; {platform.system()}, Python {platform.python_version()}, {versions}"


def product_rates(device: str, n: int) -> dict[str, float]:
    """Each library's best FLOP/s in multiplying two float32 matrices of side `n`."""
    array = np.random.default_rng(0).random((2, n, n), np.float32)
    tensor = torch.from_numpy(array).to(device)
    products = {"torch": lambda: (tensor[0] @ tensor[1])[0, 0].item()}  # reading a value waits for a GPU
    if device == "cpu":
        products["numpy"] = lambda: array[0] @ array[1]
    return {name: 2 * n**3 / min(timed(product) for _ in range(6)) for name, product in products.items()}


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
