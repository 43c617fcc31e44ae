"""One cell's results on disk, under `runs/<condition>__<agent>/`.

A seed is saved in the journal the moment it ends. `consolidate` then folds such seeds into the tables,
and lists them in `run.json` last of all. Readers trust only the seeds that `run.json` lists, so a process
may be killed at any point.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock

from stimeq_lib.agents.divergence import DIVERGED
from stimeq_lib.analysis.scores import score_pairs, voided
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.folders import unused_number
from stimeq_lib.batch.formats import DamagedRecordError, encode_record, read_record
from stimeq_lib.batch.journal import Journal
from stimeq_lib.batch.own_files import LIST, OwnFiles
from stimeq_lib.errors import StimeqError
from stimeq_lib.files import drafting
from stimeq_lib.mts.responses import record_responses
from stimeq_lib.mts.trials import make_trials

RECORD = "run.json"
TABLES = ("responses.parquet", "pairs.parquet", "curves.parquet")
NOTEBOOK = "simulation.ipynb"
FAILED_NOTEBOOK = "failed.ipynb"
ROWS_AT_ONCE = 500_000


class CellFolder:
    """The cell's folder under `runs/`, unless `path` is one of those that it has under `superseded/`."""

    def __init__(self, results: Path, cell: Cell, path: Path | None = None) -> None:
        self.results, self.cell = results, cell
        self.path = path or results / "runs" / cell.name
        self.files = OwnFiles(self.path, RECORD, results / "superseded" / cell.name)
        self.journal = Journal(self.path, sum(cell.design.trial_counts.values()))

    def lock(self) -> FileLock:
        """Keeps a notebook run by hand and a batch from writing the same cell at once."""
        locks = self.results / "runs" / ".locks"
        locks.mkdir(parents=True, exist_ok=True)
        return FileLock(locks / self.cell.name)

    def runs(self) -> list[dict[str, Any]]:
        """The record of each seed stored under this cell's settings."""
        return self._sound_runs() or []

    def missing_seeds(self) -> list[int]:
        """The seeds still to be run, allowing for what `claim` and `consolidate` would recover."""
        home = self._home()
        done = {*(run["seed"] for run in home.runs()), *home.journal.seeds()} if home else set()
        return [seed for seed in self.cell.seeds if seed not in done]

    def has_every_seed(self) -> bool:
        return {run["seed"] for run in self.runs()} >= set(self.cell.seeds)

    def is_complete(self) -> bool:
        return self.has_every_seed() and self.files.has(NOTEBOOK)

    def claim(self) -> Path | None:
        """Make the folder this cell's, and return where any results made under other settings were moved.

        Results that were set aside come back when their settings do.
        """
        self.files.refuse_taken([RECORD, *TABLES, NOTEBOOK])
        home, moved_to = self._home(), None
        if home is self:
            return None
        if self.files.names() or self.journal.files():
            moved_to = unused_number(self.files.superseded)
            self._move_to(CellFolder(self.results, self.cell, moved_to))
        if home is None:
            self.files.write({RECORD: self._record([])})
        else:
            home.files.remove([FAILED_NOTEBOOK])
            home._move_to(self)
            (home.path / LIST).unlink()
            with suppress(OSError):  # the user has put something there
                home.path.rmdir()
        return moved_to

    def consolidate(self) -> None:
        """Fold the seeds that have ended into the tables."""
        runs = self._sound_runs()
        if runs is None:
            return  # the journal is of other settings
        kept = [run["seed"] for run in runs]
        if new := sorted(set(self.journal.seeds()) - set(kept)):
            pairs, curves = ([self.table(name, kept)] if kept else [] for name in ("pairs", "curves"))
            trials = make_trials(self.cell.design)

            def responses() -> Iterator[pd.DataFrame]:
                at_once = max(1, ROWS_AT_ONCE // len(trials))
                for start in range(0, len(new), at_once):
                    entries = {seed: self.journal.read(seed) for seed in new[start : start + at_once]}
                    runs.extend(entry.record for entry in entries.values())
                    curves.extend(entry.curve for entry in entries.values())
                    diverged = [
                        seed for seed, entry in entries.items() if entry.record["stopped"] == DIVERGED
                    ]
                    chunk = record_responses(trials, {seed: entry.choices for seed, entry in entries.items()})
                    counts = score_pairs(chunk)
                    pairs.append(voided(counts, counts["seed"].isin(diverged)))
                    yield chunk[~chunk["seed"].isin(diverged)]

            self.files.remove([NOTEBOOK])  # it will no longer show every seed
            with drafting(self.path) as draft:
                self._append_responses(kept, responses(), draft / "responses.parquet")
                pd.concat(pairs).to_parquet(draft / "pairs.parquet", index=False)
                pd.concat(curves).to_parquet(draft / "curves.parquet", index=False)
                (draft / RECORD).write_bytes(self._record(runs))
                self.files.take(draft)
        self.journal.discard([*kept, *new])

    def table(self, name: str, seeds: list[int]) -> pd.DataFrame:
        """The `pairs` or `curves` of these seeds, in order of seed."""
        table = pd.read_parquet(self.path / f"{name}.parquet")
        return table[table["seed"].isin(seeds)].sort_values("seed", kind="stable").reset_index(drop=True)

    def _append_responses(self, kept: list[int], chunks: Iterator[pd.DataFrame], draft: Path) -> None:
        """Rewrite the table a piece at a time, so that memory does not grow with the number of seeds."""
        tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
        first = next(tables)
        with draft.open("wb") as file, pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
            if kept:
                with pq.ParquetFile(self.path / draft.name) as old:
                    for group in range(old.num_row_groups):
                        rows = old.read_row_group(group)
                        writer.write_table(rows.filter(pc.field("seed").isin(kept)).cast(first.schema))
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)

    def _record(self, runs: list[dict[str, Any]]) -> bytes:
        return encode_record(self.cell.definition() | {"runs": sorted(runs, key=lambda run: run["seed"])})

    def _move_to(self, other: "CellFolder") -> None:
        self.journal.move_to(other.journal)  # first, so that it is never found beside another record
        self.files.move_to(other.path, self.files.names())

    def _home(self) -> "CellFolder | None":
        """The folder, in place or set aside, that holds results made under this cell's settings."""
        aside = (
            CellFolder(self.results, self.cell, path) for path in sorted(self.files.superseded.glob("*"))
        )
        return next((folder for folder in (self, *aside) if folder._sound_runs() is not None), None)

    def _sound_runs(self) -> list[dict[str, Any]] | None:
        """None unless the folder holds whole results made under this cell's settings."""
        try:
            record = read_record(self.path / RECORD)
        except (FileNotFoundError, NotADirectoryError, DamagedRecordError):
            return None
        with suppress(KeyError, TypeError, StimeqError):
            if self.cell.matches(record) and self.files.has(RECORD, *(TABLES if record["runs"] else ())):
                return record["runs"]
        return None
