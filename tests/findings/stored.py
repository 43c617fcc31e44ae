"""The text that a notebook was saved with, for findings that it computes live."""

import re

import nbformat

from tests.helpers import ROOT


def output(notebook, code):
    """The text output of the one cell whose source holds `code`."""
    cells = nbformat.read(ROOT / notebook, 4).cells
    (cell,) = (cell for cell in cells if cell.cell_type == "code" and code in cell.source)
    return "\n".join(shown.get("text") or shown.data["text/plain"] for shown in cell.outputs)


def row(table, label):
    """The numbers that follow `label`, in the one line of a printed table that starts with it."""
    (rest,) = re.findall(rf"^\s*{re.escape(label)}\s+(-?\d.*)$", table, re.M)
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", rest)]
