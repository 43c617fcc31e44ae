"""Tables as people save them, and as spreadsheets can safely open them.

A file may use any of the usual separators, and have a title above its header, empty rows, stray spaces and
columns that nobody asked for. Every value stays text until its column is known.
"""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice, product
from pathlib import Path

import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.files import replacing
from stimeq_lib.spelling import plain

MAX_BYTES = 100_000_000
MAX_ROWS = 500_000
HEADER_WITHIN = 50  # lines
SEPARATORS = ",;\t|"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class TableFile:
    """The wanted columns of a CSV file. `rows` holds them as text, under a spreadsheet's row numbers."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path, self._required, self._wanted = path, required, [*required, *optional]
        try:
            if path.stat().st_size > MAX_BYTES:
                raise self.error(f"is past the limit of {MAX_BYTES // 10**6} MB. Remove the unused columns.")
            with path.open(encoding="utf-8-sig", newline="") as file:
                top = list(islice(file, HEADER_WITHIN))
                above, separator = self._find_header(top)
                self.rows = self._read(chain(top[above:], file), separator, above + 1)
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror}). Check the path.") from None
        except UnicodeDecodeError:
            raise self.error("is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8”.") from None

    def error(self, cause: str, row: int | None = None) -> StimeqError:
        return StimeqError(f"{self.path}{f', row {row}' if row else ''}: {cause}")

    def refuse(self, bad: pd.Series, cause: Callable[[int], str]) -> None:
        """Raise an error at the first bad row, if there is one. `cause` is given that row's number."""
        if len(rows := bad.index[bad]):
            others = f" {len(rows):,} rows have this problem." if len(rows) > 1 else ""
            raise self.error(cause(rows.min()) + others, rows.min())

    def whole_numbers(self, column: str) -> pd.Series:
        """`3`, `3.0` and `3,00` are all three. `3,000` could be two things, and is refused."""
        typed = self.rows[column]
        digits = typed.str.extract(r"^([0-9]{1,15})(?:[.,]00?)?$", expand=False)
        self.refuse(
            digits.isna(),
            lambda row: f"{column} should be a whole number in plain digits, not {typed[row]!r:.60}.",
        )
        return digits.astype("int64")

    def _find_header(self, top: list[str]) -> tuple[int, str]:
        """The line and separator that give most of the wanted names."""
        wanted = set(map(plain, self._wanted))

        def names_found(place: tuple[int, str]) -> int:
            line, separator = place
            return len(wanted & {plain(name.replace('"', "")) for name in top[line].split(separator)})

        best = max(product(range(len(top)), SEPARATORS), key=names_found, default=None)
        if best is None or not names_found(best):
            raise self.error(
                f"has no header. Its first row should name the columns {', '.join(self._required)}."
            )
        return best

    def _read(self, lines: Iterable[str], separator: str, header_row: int) -> pd.DataFrame:
        records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        rows, row = {}, header_row - 1
        try:
            header, row = [name.strip() for name in next(records)], header_row
            places = self._places(header, header_row)
            for row, record in enumerate(records, header_row + 1):
                cells = [cell.strip() for cell in record]
                if any(cells[len(header) :]):
                    raise self.error(
                        f"has more values than the header. Quote any that hold {separator!r}.", row
                    )
                if any(cells) and cells != header:  # files that were joined repeat their header
                    rows[row] = [_unguarded(cells[at]) if at < len(cells) else "" for at in places.values()]
                if row > MAX_ROWS + header_row:
                    raise self.error(f"is past the limit of {MAX_ROWS:,} rows. Split it.")
        except csv.Error as error:
            raise self.error(f"cannot be read ({error}). Look for a stray quotation mark.", row + 1) from None
        if not rows:
            raise self.error("has no rows below its header.")
        return pd.DataFrame(list(rows.values()), index=list(rows), columns=list(places))

    def _places(self, header: list[str], row: int) -> dict[str, int]:
        names = list(map(plain, header))
        for name in self._wanted:
            if names.count(plain(name)) > 1:
                raise self.error(f"has two columns named {name}. Remove or rename one.", row)
        if missing := [name for name in self._required if plain(name) not in names]:
            found = f"{', '.join(filter(None, header)):.200}"
            raise self.error(
                f"has no column named {' or '.join(missing)}. Add it, or rename one of: {found}.", row
            )
        return {name: names.index(plain(name)) for name in self._wanted if plain(name) in names}


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV file that a spreadsheet can safely open."""
    with replacing(path) as file:
        for_spreadsheets(table).to_csv(file, index=False, lineterminator="\n")


def for_spreadsheets(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    guarded = table.rename(columns=_guarded)
    for column in guarded.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = guarded[column].map(_guarded)
    return guarded


def _guarded(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
