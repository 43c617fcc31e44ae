"""Tables as people save them, and as spreadsheets can safely open them.

A file may be an xlsx workbook or use any of the usual separators, and have a title above its header,
empty rows, stray spaces and columns that nobody asked for. Every value stays text until its column is known.
"""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.files import replacing
from stimeq_lib.spelling import plain

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 500_000
SHEET_ROWS = 2**20  # all that Excel has
HEADER_WITHIN = 50  # lines
SEPARATORS = ",;\t|"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class TableFile:
    """The wanted columns of a CSV or xlsx file.

    `rows` holds them as text, under a spreadsheet's row numbers. `title` holds the rows above the header.
    """

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path, self._required, self._wanted = path, required, [*required, *optional]
        try:
            if path.stat().st_size > MAX_BYTES:
                raise self.error(f"is past the limit of {MAX_BYTES // 10**6} MB. Remove the unused columns.")
            self.rows = self._read_workbook() if path.suffix.lower() == ".xlsx" else self._read_text()
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror}). Check the path.") from None
        except UnicodeDecodeError:
            raise self.error("is not UTF-8 text. In a spreadsheet, save it as “CSV UTF-8” or xlsx.") from None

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

    def _read_text(self) -> pd.DataFrame:
        with self.path.open(encoding="utf-8-sig", newline="") as file:
            top = list(islice(file, HEADER_WITHIN))
            split = {mark: [line.replace('"', "").split(mark) for line in top] for mark in SEPARATORS}
            separator, above = self._find_header(split)
            lines = chain(top[above:], file)
            records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            return self._read(split[separator][:above], records, f"Quote any that hold {separator!r}.")

    def _read_workbook(self) -> pd.DataFrame:
        from openpyxl import load_workbook  # slow to import

        try:
            with ZipFile(self.path) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise self.error(f"unpacks past the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
            with closing(load_workbook(self.path, read_only=True, data_only=True)) as book:
                tops = {
                    page.title: list(islice(_sheet_rows(page), HEADER_WITHIN)) for page in book.worksheets
                }
                name, above = self._find_header(tops)
                enough = min(3, self._names_found(tops[name][above]))
                alike = [n for n, top in tops.items() if any(self._names_found(row) >= enough for row in top)]
                if len(alike) > 1:
                    raise self.error(f"has a table on each of the sheets {alike!r:.200}. Join them on one.")
                records = islice(_sheet_rows(book[name]), above, None)
                return self._read(tops[name][:above], records, "Give every column a name.")
        except (BadZipFile, KeyError, SyntaxError):  # the last is XML's
            raise self.error("is not a sound xlsx workbook. Save it again, with no password.") from None

    def _names_found(self, cells: list[str]) -> int:
        return len(set(map(plain, self._wanted)) & set(map(plain, cells)))

    def _find_header(self, readings: Mapping[str, list[list[str]]]) -> tuple[str, int]:
        """The separator or sheet, and the row of it, that give most of the wanted names."""
        found = {
            (reading, row): self._names_found(cells)
            for reading, top in readings.items()
            for row, cells in enumerate(top)
        }
        if not any(found.values()):
            names = ", ".join(self._required or self._wanted[:3])
            raise self.error(f"has no header. Its first row should name columns such as {names}.")
        return max(found, key=found.__getitem__)

    def _read(self, title: list[list[str]], records: Iterator[list[str]], remedy: str) -> pd.DataFrame:
        self.title = [[cell.strip() for cell in cells] for cells in title]
        rows, row, header_row = {}, len(title), len(title) + 1
        try:
            self.header, row = [name.strip() for name in next(records)], header_row
            places = self._places(self.header, header_row)
            for row, record in enumerate(records, header_row + 1):
                cells = [cell.strip() for cell in record]
                if any(cells[len(self.header) :]):
                    raise self.error(f"has more values than the header. {remedy}", row)
                if any(cells) and cells != self.header:  # files that were joined repeat their header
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


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the size that a sheet claims can be wrong either way
    for values in islice(sheet.iter_rows(values_only=True), SHEET_ROWS):
        yield ["" if value is None else str(value) for value in values]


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
