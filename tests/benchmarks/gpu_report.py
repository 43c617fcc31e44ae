"""`make gpu`: the CUDA tests, a smoke batch and the benchmark, in one small report that names no path."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from stimeq_lib import StimeqError
from stimeq_lib.agents.devices import resolve_device

REPORT = Path("outputs/gpu_report.txt")
LINES_KEPT = 60  # of each step


def main() -> None:
    try:
        resolve_device("cuda")
    except StimeqError:
        sys.exit("PyTorch finds no CUDA GPU here, so nothing was measured.")
    with TemporaryDirectory() as folder:
        steps = {
            "CUDA tests": [
                "pytest",
                "tests/agents/test_stacking.py",
                "-q",
                "--tb=line",
                "-k",
                "cuda or graph",
            ],
            "Smoke batch": ["stimeq_lib", "run", "params/smoke.yml", "--device", "cuda", "--out", folder],
            "Benchmark": ["tests.benchmarks", "--device", "cuda", "--quick"],
        }
        passed = write_report(steps, REPORT, hidden=[folder, str(Path.cwd()), sys.prefix, str(Path.home())])
    print(f"Written to {REPORT}.")
    sys.exit(not passed)


def write_report(steps: dict[str, list[str]], path: Path, hidden: list[str]) -> bool:
    """Run each module with its arguments, whether or not those before it passed."""
    path.parent.mkdir(exist_ok=True)
    report, passed = "", True
    for name, command in steps.items():
        print(f"{name}...", flush=True)
        began = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", *command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        output, passed = done.stdout, passed and not done.returncode
        for private in hidden:
            output = output.replace(private, "...")
        heading = (
            f"== {name}: {'FAILED' if done.returncode else 'passed'} in {time.perf_counter() - began:.0f} s"
        )
        report += "\n".join([heading, *output.splitlines()[-LINES_KEPT:], "", ""])
        path.write_text(report, encoding="utf-8")
    return passed


if __name__ == "__main__":
    main()
