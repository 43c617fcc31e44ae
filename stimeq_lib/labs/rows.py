"""The rows of several logs as one table of text, each of which remembers where it came from."""

import hashlib
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.labs.columns import ColumnMap, read_log
from stimeq_lib.mts.trials import comparison_columns
from stimeq_lib.spelling import plain

MAX_FILES = 10_000
MAX_TRIALS = 2_000_000
SUFFIXES = (".csv", ".tsv", ".xlsx")

GivenFiles = str | PathLike[str] | Iterable[str | PathLike[str]]


def log_files(given: GivenFiles) -> list[Path]:
    """Files as given, and for a folder or a pattern the logs that it holds, by name."""
    paths = []
    for path in (
        Path(each).expanduser() for each in ([given] if isinstance(given, str | PathLike) else given)
    ):
        if path.is_dir():
            found = [inner for inner in path.iterdir() if inner.suffix.lower() in SUFFIXES]
        elif "*" in path.name and not path.exists():  # Windows leaves patterns to the program
            found = list(path.parent.glob(path.name))
        else:
            paths.append(path)
            continue
        if not (found := [inner for inner in found if not inner.name.startswith((".", "~$"))]):
            raise StimeqError(f"{path} holds no CSV or xlsx file. Name the logs, or the folder they are in.")
        paths += sorted(found)
    if not 0 < len(paths) <= MAX_FILES:
        raise StimeqError(f"name from 1 to {MAX_FILES:,} logs, not {len(paths):,}.")
    return paths


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Rows:
    """`text` has the columns of `read_log`, with `file` and `row`. Each participant's rows are together."""

    def __init__(self, paths: list[Path], columns: ColumnMap) -> None:
        self.notes: list[str] = []
        seen: dict[tuple[str, str], Path] = {}
        logs, total = [], 0
        for path in paths:
            logs.append(log := read_log(path, columns).assign(file=str(path)))
            if (content := (digest(path), log["participant"].iloc[0])) in seen:
                raise StimeqError(f"{path} is the same log as {seen[content]}. Name only one of them.")
            seen[content] = path
            if (total := total + len(log)) > MAX_TRIALS:
                raise StimeqError(f"the logs are past the limit of {MAX_TRIALS:,} rows. Score fewer at once.")
        self.text = pd.concat(logs).fillna("").rename_axis("row").reset_index()
        self._leave_out(columns)
        self._gather_participants()

    def refuse(self, bad: Any, cause: Callable[[pd.Series], str]) -> None:
        """Raise an error at the first bad row, if there is one."""
        if len(places := np.flatnonzero(bad)):
            row = self.text.iloc[places[0]]
            others = f" {len(places):,} rows have this problem." if len(places) > 1 else ""
            raise StimeqError(f"{row['file']}, row {row['row']}: {cause(row)}{others}")

    def note(self, which: Any, said: str) -> None:
        """Tell the user what was made of some rows, if there are any."""
        if len(places := np.flatnonzero(which)):
            first = self.text.iloc[places[0]]
            where = f"{Path(first['file']).name}, row {first['row']}"
            count = f"{len(places):,} rows, first at {where}" if len(places) > 1 else where
            self.notes.append(f"{said} ({count}).")

    def read(self, column: str, meaning: Callable[[str], Any]) -> np.ndarray:
        """What each cell of a column means. Each different text is read once."""
        codes, texts = pd.factorize(self.text[column])
        return np.array([meaning(text) for text in texts])[codes]

    def _leave_out(self, columns: ColumnMap) -> None:
        text, skip = self.text, set(map(plain, columns.skip))
        skipped = np.any(
            [self.read(c, lambda name: plain(name) in skip) for c in ("phase", "stage", "block")], axis=0
        )
        no_trial = (text[["sample", "sound", "response", *comparison_columns(text)]] == "").all(axis=1)
        self.note(skipped, "Left out, as the column map asks")
        self.note(no_trial & ~skipped, "Left out as no trial: there is no sample, comparison or response")
        if (skipped | no_trial).all():
            raise StimeqError(
                f"{text['file'][0]}: no row is a trial that is to be scored. Check the columns."
            )
        self.text = text[~(skipped | no_trial)].reset_index(drop=True)

    def _gather_participants(self) -> None:
        text = self.text
        self.refuse(text["participant"] == "", lambda row: "names no participant. Fill in every row.")
        person = pd.factorize(self.read("participant", lambda name: " ".join(name.casefold().split())))[0]
        first = text.groupby(person)[["participant", "file"]].transform("first")
        later_file = text["file"] != first["file"]
        self.refuse(
            later_file & (text["named_by"] == "file"),
            lambda row: f"{row['participant']!r} is also the name in another log. Add a participant column.",
        )
        self.note(later_file, "Taken as a later session of the same participant, in the order of the files")
        self.note(
            text["participant"] != first["participant"],
            "Taken as the same participant, though spelt differently",
        )
        text["participant"] = first["participant"]
        self.text = text.iloc[np.argsort(person, kind="stable")].reset_index(drop=True)
