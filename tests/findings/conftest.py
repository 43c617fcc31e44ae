"""Each test here works a finding out from the reference results, and fails if the prose says otherwise."""

import re
from functools import cache
from types import SimpleNamespace

import nbformat
import pytest

from tests.helpers import ROOT, run_notebook_code

A_SCORE = re.compile(r"(?<![\w.])(?!0\.70|0\.90)\d\.\d\d+|\d+ of \d+")  # other than the two criteria


def prose(document):
    """A page's or a notebook's text on one line. `page.md#Heading` is one section of a page."""
    name, _, heading = document.partition("#")
    if name.endswith(".ipynb"):
        cells = nbformat.read(ROOT / name, 4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    else:
        text = (ROOT / name).read_text(encoding="utf-8")
    if heading:
        (text,) = (section for section in text.split("\n## ") if section.startswith(heading))
    return " ".join(text.split())


@pytest.fixture
def says():
    def says(document, *phrases, whole=False):
        """With `whole`, the document may give no score that is not in one of the phrases."""
        rest = text = prose(document)
        for phrase in phrases:
            assert phrase in text, f"{document} should say: {phrase}"
            rest = rest.replace(phrase, "")
        assert not (whole and A_SCORE.findall(rest)), f"{document} gives scores that nothing checks"

    return says


@pytest.fixture(scope="session")
def notebook():
    """The names that a notebook's code defines, given its number."""

    @cache
    def notebook(number):
        (path,) = ROOT.glob(f"notebooks/{number:02}_*.ipynb")
        return SimpleNamespace(**run_notebook_code(path))

    return notebook
