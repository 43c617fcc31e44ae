"""The six category types of Shepard, Hovland & Jenkins, as Nosofsky et al. (1994) ran them."""

from itertools import product

from stimeq_lib.studies.rule_plus_exception.design import CategoryTask
from stimeq_lib.studies.rule_plus_exception.structure import Structure
from stimeq_lib.studies.rule_plus_exception.trial_file import read_trials
from tests.helpers import ROOT

DATA = ROOT.parent / "shared" / "data"
ABSENT = (
    "the data of Nosofsky et al. (1994) are not in ../shared/data: their licence keeps them out of stimeq"
)
CELLS = list(product((1, 2), repeat=3))


def cube(blocks=1):
    """Type I, with each stimulus once in a block. The other types differ only in their feedback."""
    items = {
        name: {"category": name, "cells": cells, "per_block": 1}
        for name, cells in (("0", CELLS[:4]), ("1", CELLS[4:]))
    }
    shape = {"dimensions": {"shape": 2, "size": 2, "colour": 2}, "rule_dimension": "shape", "boundary": 1.5}
    return CategoryTask(Structure.checked(shape | {"blocks": blocks, "items": items}))


def human_trials():
    columns = {"participant": "run", "stimulus": "stim"}
    return read_trials(DATA / "nosof94_trials.csv", cube(), columns, own_feedback=True)
