"""Find what a log's columns mean, whichever program wrote it. Every value is still text afterwards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.logs.cells import listed
from stimeq_lib.formats.logs.programs import PROGRAMS, Program, program_of
from stimeq_lib.formats.table_file import TableFile
from stimeq_lib.formats.yaml_file import YamlFile
from stimeq_lib.mts.design import LIMITS
from stimeq_lib.settings import respell_keys, under
from stimeq_lib.spelling import plain

NAMES: dict[str, list[str]] = {
    "participant": ["participant", "participant id", "subject", "subject id", "subj", "pid"],
    "sample": ["sample"],
    "response": ["response", "choice", "selected"],
    "sound": [],
    "phase": ["phase"],
    "feedback": ["feedback"],
    "correction": ["correction"],
    "session": ["session"],
    "stage": ["stage"],
    "block": ["block"],
    "trial": ["trial"],
    "accuracy": ["accuracy", "is_correct"],
    "total_correct": [],
    "training": [],
    "test": [],
    "simulated": ["simulated"],
}
"""The plain names for each role. Each program in `programs/` adds its own."""
PLACES = range(1, LIMITS["comparisons"] + 1)
COMPARISON_NAMES = [
    *([f"{stem}{place}" for place in PLACES] for stem in ("comparison_", "comp_")),
    ["comparisons"],
]
LISTS = ("comparisons", "keys", "no_response", "tests", "skip")
REMEDY = "Rename the column, or say what yours is called in a column map (docs/lab_data.md)."

GivenMap = Mapping[str, Any] | str | PathLike[str] | None


@dataclass(frozen=True)
class ColumnMap:
    """A lab's own names for columns, and the lists that `docs/lab_data.md` describes."""

    names: Mapping[str, str] = field(default_factory=dict)
    comparisons: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()
    no_response: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()


def column_map(given: GivenMap) -> ColumnMap:
    """From a YAML file or a mapping."""
    if given is None or isinstance(given, Mapping):
        return _checked(given or {})
    file = YamlFile(Path(given).expanduser())
    if not isinstance(file.content, dict):
        raise file.error([], "should hold lines such as `sample: my_column`.")
    with file.blamed():
        return _checked(file.content)


def read_log(path: Path, columns: ColumnMap) -> pd.DataFrame:
    """A column for each role, and `comparison_1` onwards, under the file's row numbers."""
    mapped = [*columns.names.values(), *columns.comparisons]
    plain_names = [name for names in (*NAMES.values(), *COMPARISON_NAMES) for name in names]
    known = ["sample", "comparison_1", "response", *plain_names, *(c for p in PROGRAMS for c in p.columns)]
    file = TableFile(path, mapped, list(dict.fromkeys(known)))
    program, log = program_of(file.header), dict[str, Any]()
    for role in NAMES:
        found = [name for name in _names_for(role, program, columns) if name in file.rows]
        if len(found) > 1:
            raise file.error(f"has both {' and '.join(found)}. Say which is the {role} in a column map.")
        if found:
            log[role] = file.rows[found[0]]
        elif role in ("sample", "response"):
            raise file.error(f"has no column named {role}. {REMEDY}")
    log["named_by"] = "column"
    if "participant" not in log:
        log["participant"], log["named_by"] = _participant(file)
    layouts = [columns.comparisons] if columns.comparisons else [*COMPARISON_NAMES, program.comparisons]
    return pd.DataFrame(dict.fromkeys(NAMES, "") | dict(program.implied) | log | _comparisons(file, layouts))


def _names_for(role: str, program: Program, columns: ColumnMap) -> list[str]:
    """A column that the map gives to one role has no other."""
    if role in columns.names:
        return [columns.names[role]]
    taken = {plain(name) for name in (*columns.names.values(), *columns.comparisons)}
    return [name for name in (*NAMES[role], program.names.get(role)) if name and plain(name) not in taken]


def _checked(given: Mapping[str, Any]) -> ColumnMap:
    values = respell_keys(given, [*NAMES, *LISTS])
    for key, value in values.items():
        with under(key):
            if key in LISTS and isinstance(value, str):
                value = value.split(",")
            words = value if key in LISTS and isinstance(value, list | tuple) else [value]
            words = [str(word) if isinstance(word, int) else word for word in words]
            if not words or not all(isinstance(word, str) and word.strip() for word in words):
                raise StimeqError("should be a list of names." if key in LISTS else "should name one column.")
            values[key] = tuple(word.strip() for word in words) if key in LISTS else value
    lists = {key: values.pop(key) for key in LISTS if key in values}
    return ColumnMap(values, **lists)


def _participant(file: TableFile) -> tuple[str, str]:
    """PyMTS names the participant above the header. Failing that, the file's own name does."""
    for cells in file.title:
        label, *rest = [part.strip() for cell in cells for part in cell.split(":", 1)] or [""]
        if plain(label) == "participant" and any(rest):
            return next(filter(None, rest)), "title"
    if "id" in map(plain, file.header):
        raise file.error(f"has a column named id, which may or may not be the participant. {REMEDY}")
    return file.path.stem, "file"


def _comparisons(file: TableFile, layouts: Sequence[Sequence[str]]) -> dict[str, pd.Series]:
    found = [present for layout in layouts if (present := [name for name in layout if name in file.rows])]
    if not found:
        raise file.error(f"has no columns named comparison_1, comparison_2 and so on. {REMEDY}")
    shown = file.rows[max(found, key=len)]
    if shown.shape[1] == 1:
        lists = shown.iloc[:, 0].map(listed)
        file.refuse(
            lists.map(len) > PLACES[-1], lambda row: f"is past the limit of {PLACES[-1]} comparisons."
        )
        shown = pd.DataFrame([dict(enumerate(names)) for names in lists], shown.index).fillna("")
    elif any(plain(name) in ("comparison0", "comp0") for name in file.header):
        raise file.error("numbers its comparisons from 0. List those columns in a column map.")
    return {f"comparison_{place}": column for place, (_, column) in enumerate(shown.items(), 1)}
