"""Numbers, truth values and lists, as logs spell them."""

import re

import pandas as pd

NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]0+)?")
QUOTED = re.compile("'([^']*)'|\"([^\"]*)\"")
FEEDBACK = dict.fromkeys(["1", "true", "yes"], True) | dict.fromkeys(["0", "false", "no"], False)
ACCURACY = FEEDBACK | {"correct": True, "incorrect": False}


def number(cell: str) -> int:
    """The whole number in a cell, or -1."""
    return int(digits[1]) if (digits := NUMBER.fullmatch(cell)) else -1


def accuracy(cell: str) -> int:
    """1, 0, or -1 for a cell that says neither."""
    return int(ACCURACY.get(str(number(cell)) if number(cell) >= 0 else cell.lower(), -1))


def listed(cell: str) -> list[str]:
    """The names in a cell: a Python-style list, read as text and never run, or names with marks between."""
    if cell.startswith("[") and (quoted := QUOTED.findall(cell)):
        return [single or double for single, double in quoted]
    return [name.strip() for name in re.split("[,;:|]", cell.strip("[]"))]


def changes(keys: pd.DataFrame) -> pd.Series:
    """Whether each row differs from the one before."""
    return (keys != keys.shift()).any(axis=1)
