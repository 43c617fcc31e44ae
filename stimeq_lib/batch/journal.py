"""A cell's work in progress, under `unfinished/`: the seeds that have ended, and the others' checkpoints."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stimeq_lib.batch.formats import package_versions
from stimeq_lib.checkpoints import Checkpoints, load_arrays
from stimeq_lib.files import replacing
from stimeq_lib.simulation import Run

OURS = re.compile(r"progress|(seed|checkpoint)-(0|[1-9][0-9]*)\.npz")


class Entry(NamedTuple):
    record: dict[str, Any]
    choices: np.ndarray
    curve: pd.DataFrame


class Journal:
    def __init__(self, cell_folder: Path, n_trials: int) -> None:
        self.path, self.n_trials = cell_folder / "unfinished", n_trials
        self.checkpoints = Checkpoints(self.path)

    def files(self) -> list[Path]:
        return [path for path in self.path.glob("*") if OURS.fullmatch(path.name)]

    def seeds(self) -> list[int]:
        """Those that have ended. One whose file is damaged has not."""
        named = (int(path.stem.removeprefix("seed-")) for path in self.files() if path.match("seed-*"))
        return sorted(seed for seed in named if self._arrays(seed))

    def add(self, run: Run) -> None:
        training = run.training
        record = {
            "seed": run.seed,
            "stopped": training.stopped,
            "trained_for": int(training.steps[-1]) if len(training.steps) else 0,
            "seconds": round(run.seconds, 3),
            "device": run.device,
            "versions": package_versions(),
        }
        curve: dict[str, Any] = {"step": training.steps, "loss": training.losses}
        with replacing(self._path(run.seed)) as file:
            np.savez(file, choices=run.choices, record=json.dumps(record), **curve)
        self.checkpoints.discard(run.seed)

    def read(self, seed: int) -> Entry:
        saved = self._arrays(seed)
        curve = pd.DataFrame({"seed": seed, "step": saved["step"], "loss": saved["loss"]})
        return Entry(json.loads(str(saved["record"])), saved["choices"], curve)

    def discard(self, seeds: list[int]) -> None:
        """Forget seeds that are safely in the tables. Other seeds' checkpoints may be wanted again."""
        if not self.path.exists():
            return
        for seed in seeds:
            self._path(seed).unlink(missing_ok=True)
            self.checkpoints.discard(seed)
        (self.path / "progress").unlink(missing_ok=True)
        self._tidy()

    def move_to(self, other: "Journal") -> None:
        for path in self.files():
            other.path.mkdir(parents=True, exist_ok=True)
            path.replace(other.path / path.name)
        self._tidy()

    def report(self, done: float) -> None:
        self.path.mkdir(exist_ok=True)
        (self.path / "progress").write_text(str(done))

    def progress(self) -> float:
        """The share done that the running job last reported."""
        try:
            return float((self.path / "progress").read_text())
        except (OSError, ValueError):
            return 0

    def _arrays(self, seed: int) -> dict[str, np.ndarray]:
        """Empty unless the file is whole, and really is of this seed and these trials."""
        saved = load_arrays(self._path(seed))
        whole = saved.keys() >= {"record", "choices", "step", "loss"}
        if whole and (json.loads(str(saved["record"]))["seed"], len(saved["choices"])) == (
            seed,
            self.n_trials,
        ):
            return saved
        return {}

    def _path(self, seed: int) -> Path:
        return self.path / f"seed-{seed}.npz"

    def _tidy(self) -> None:
        with suppress(OSError):  # it still holds something
            self.path.rmdir()
