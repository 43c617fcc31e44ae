"""One cell's results on disk, under `runs/<condition>__<agent>/`.

A seed is saved in `unfinished/` the moment it ends. `consolidate` then folds such seeds into the tables,
and lists them in `run.json` last of all. Readers trust only the seeds that `run.json` lists, so a process
may be killed at any point.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stimeq_lib.analysis.scores import score_pairs
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.folders import unused_number
from stimeq_lib.batch.formats import DamagedRecordError, encode_record, package_versions, read_record
from stimeq_lib.checkpoints import Checkpoints
from stimeq_lib.errors import StimeqError
from stimeq_lib.files import replace_files, replacing
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.mts.trials import make_trials
from stimeq_lib.simulation import Run

RECORD = "run.json"
TABLES = ("responses.parquet", "pairs.parquet", "curves.parquet")
NOTEBOOK = "simulation.ipynb"
FAILED_NOTEBOOK = "failed.ipynb"
ROWS_AT_ONCE = 500_000


class CellFolder:
    def __init__(self, results: Path, cell: Cell) -> None:
        self.cell = cell
        self.path = results / "runs" / cell.name
        self.unfinished = self.path / "unfinished"
        self.progress_file = self.unfinished / "progress"
        self._superseded = results / "superseded" / cell.name

    def runs(self) -> list[dict[str, Any]]:
        """The record of each seed stored under this cell's settings."""
        return self._runs_in(self.path) or []

    def missing_seeds(self) -> list[int]:
        """The seeds still to be run, allowing for what `claim` and `consolidate` would recover."""
        path = self._home()
        if path is None:
            return list(self.cell.seeds)
        done = {run["seed"] for run in self._runs_in(path) or []} | set(_journal(path / self.unfinished.name))
        return [seed for seed in self.cell.seeds if seed not in done]

    def is_complete(self) -> bool:
        return (self.path / NOTEBOOK).exists() and {run["seed"] for run in self.runs()} >= set(
            self.cell.seeds
        )

    def progress(self) -> float:
        """The share done that the running job last reported."""
        try:
            return float(self.progress_file.read_text())
        except (OSError, ValueError):
            return 0

    def claim(self) -> Path | None:
        """Make the folder this cell's, and return where any results made under other settings were moved.

        Results that were set aside come back when their settings do.
        """
        home, moved_to = self._home(), None
        if home == self.path:
            return None
        if self.path.exists() and any(self.path.iterdir()):
            moved_to = unused_number(self._superseded)
            moved_to.parent.mkdir(parents=True, exist_ok=True)
            self.path.rename(moved_to)
        if home is None:
            replace_files({self.path / RECORD: self._record([])})
        else:
            self.path.mkdir(parents=True, exist_ok=True)
            self.path.rmdir()
            home.rename(self.path)
        return moved_to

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
        with replacing(self.unfinished / f"seed-{run.seed}.npz") as file:
            np.savez(
                file,
                choices=run.choices,
                step=training.steps,
                loss=training.losses,
                record=json.dumps(record),
            )

    def consolidate(self) -> None:
        """Fold the seeds that have ended into the tables."""
        runs, journal = self.runs(), _journal(self.unfinished)
        kept = [run["seed"] for run in runs]
        if new := [journal[seed] for seed in sorted(set(journal) - set(kept))]:
            pairs, curves = ([self.table(name, kept)] if kept else [] for name in ("pairs", "curves"))
            trials = make_trials(self.cell.design)

            def responses() -> Iterator[pd.DataFrame]:
                at_once = max(1, ROWS_AT_ONCE // len(trials))
                for start in range(0, len(new), at_once):
                    choices = {}
                    for path in new[start : start + at_once]:
                        with np.load(path, allow_pickle=False) as saved:
                            runs.append(json.loads(str(saved["record"])))
                            seed = runs[-1]["seed"]
                            choices[seed] = saved["choices"]
                            curves.append(
                                pd.DataFrame({"seed": seed, "step": saved["step"], "loss": saved["loss"]})
                            )
                    chunk = record_responses(trials, choices)
                    pairs.append(score_pairs(chunk))
                    yield chunk

            self._append_responses(kept, responses())
            (self.path / NOTEBOOK).unlink(missing_ok=True)  # it no longer shows every seed
            replace_files(
                {
                    self.path / "pairs.parquet": pd.concat(pairs).to_parquet(index=False),
                    self.path / "curves.parquet": pd.concat(curves).to_parquet(index=False),
                    self.path / RECORD: self._record(runs),
                }
            )
        for path in journal.values():
            path.unlink()
        if {run["seed"] for run in runs} >= set(self.cell.seeds):
            for run in runs:
                Checkpoints(self.unfinished).discard(run["seed"])
            if not any(self.unfinished.glob("*.npz")):  # other seeds' checkpoints may be wanted again
                shutil.rmtree(self.unfinished, ignore_errors=True)

    def table(self, name: str, seeds: list[int]) -> pd.DataFrame:
        """The `pairs` or `curves` of these seeds, in order of seed."""
        table = pd.read_parquet(self.path / f"{name}.parquet")
        return table[table["seed"].isin(seeds)].sort_values("seed", kind="stable").reset_index(drop=True)

    def _append_responses(self, kept: list[int], chunks: Iterator[pd.DataFrame]) -> None:
        """Rewrite the table a piece at a time, so that memory does not grow with the number of seeds."""
        path = self.path / "responses.parquet"
        tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
        first = next(tables)
        with replacing(path) as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
            if kept:
                with pq.ParquetFile(path) as old:
                    for group in range(old.num_row_groups):
                        rows = old.read_row_group(group)
                        writer.write_table(rows.filter(pc.field("seed").isin(kept)).cast(first.schema))
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)

    def _record(self, runs: list[dict[str, Any]]) -> bytes:
        return encode_record(self.cell.definition() | {"runs": sorted(runs, key=lambda run: run["seed"])})

    def _home(self) -> Path | None:
        """The folder, in place or set aside, that holds results made under this cell's settings."""
        folders = [self.path, *sorted(self._superseded.glob("*"))]
        return next((path for path in folders if self._runs_in(path) is not None), None)

    def _runs_in(self, path: Path) -> list[dict[str, Any]] | None:
        """None unless `path` holds sound results made under this cell's settings."""
        try:
            record = read_record(path / RECORD)
        except (FileNotFoundError, NotADirectoryError, DamagedRecordError):
            return None
        try:
            if not self.cell.matches(record):
                return None
            for table in TABLES if record["runs"] else ():
                pq.read_metadata(path / table)
        except (KeyError, TypeError, StimeqError, FileNotFoundError, pa.ArrowInvalid):
            return None
        return record["runs"]


def _journal(unfinished: Path) -> dict[int, Path]:
    return {int(path.stem.removeprefix("seed-")): path for path in unfinished.glob("seed-*.npz")}
