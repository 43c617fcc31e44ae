"""The rows of several logs as one table of text, each of which remembers where it came from."""

import re
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.logs.cells import number
from stimeq_lib.formats.logs.columns import ColumnMap, read_log
from stimeq_lib.mts.trials import comparison_columns
from stimeq_lib.spelling import plain

MAX_FILES = 10_000
MAX_TRIALS = 2_000_000
NO_LOG = re.compile(r"\.|~\$|audit\.csv$")  # hidden, Excel's lock, or written beside an exported list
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
        if not (found := [inner for inner in found if not NO_LOG.match(inner.name)]):
            raise StimeqError(f"{path} holds no CSV or xlsx file. Name the logs, or the folder they are in.")
        paths += sorted(found, key=_as_people_sort)
    if not 0 < len(paths) <= MAX_FILES:
        raise StimeqError(f"name from 1 to {MAX_FILES:,} logs, not {len(paths):,}.")
    return paths


def _as_people_sort(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split("([0-9]+)", path.name.lower())]


class Rows:
    """`text` has the columns of `read_log`, with `file` and `row`. Each participant's rows are together."""

    def __init__(self, paths: list[Path], columns: ColumnMap) -> None:
        self.notes: list[str] = []
        seen: dict[bytes, Path] = {}
        logs, total = [], 0
        for path in paths:
            logs.append(log := read_log(path, columns).assign(file=str(path)))
            trials = log[["participant", "session", "sample", *comparison_columns(log), "response"]]
            if (content := pd.util.hash_pandas_object(trials, index=False).to_numpy().tobytes()) in seen:
                raise StimeqError(f"{path} is the same log as {seen[content]}. Name only one of them.")
            seen[content] = path
            if (total := total + len(log)) > MAX_TRIALS:
                raise StimeqError(f"the logs are past the limit of {MAX_TRIALS:,} rows. Score fewer at once.")
        self.text = pd.concat(logs).fillna("").rename_axis("row").reset_index()
        self._leave_out_others(columns)
        self._gather_participants()
        text, numbered = self.text, self.read("block", number) >= 0
        text["label"] = text["stage"].where(
            (text["stage"] != "") | numbered, text["block"]
        )  # as PyMTS has it
        answers_left = (self.text["response"] != "")[::-1].groupby(self.text["participant"]).cumsum()[::-1]
        self._leave_out(answers_left == 0, "Left out as never given: no response is filled in from here on")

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

    def any_of(self, columns: list[str], holds: Callable[[str], bool]) -> np.ndarray:
        return np.any([self.read(column, holds) for column in columns], axis=0)

    def _leave_out(self, which: Any, why: str) -> None:
        if which.all():
            raise StimeqError(f"{self.text['file'][0]}: no trial remains to be scored. {why}.")
        self.note(which, why)
        self.text = self.text[~which].reset_index(drop=True)

    def _leave_out_others(self, columns: ColumnMap) -> None:
        skip = set(map(plain, columns.skip))
        skipped = self.any_of(["phase", "stage", "block"], lambda name: plain(name) in skip)
        self._leave_out(skipped, "Left out, as the column map asks")
        trial = self.text[["sample", "sound", "response", *comparison_columns(self.text)]]
        self._leave_out(
            (trial == "").all(axis=1), "Left out as no trial: there is no sample, comparison or response"
        )

    def _gather_participants(self) -> None:
        text = self.text
        self.refuse(text["participant"] == "", lambda row: "names no participant. Fill in every row.")
        person = pd.factorize(self.read("participant", lambda name: " ".join(name.casefold().split())))[0]
        first = text.groupby(person)[["participant", "file"]].transform("first")
        self.note(
            text["named_by"] == "file", "No participant column was found, so each file is one participant"
        )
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
