"""The one design that a group of participants is given."""

from os import PathLike
from pathlib import Path

from stimeq_lib.batch.params import read_conditions
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.protocol import Protocol

GivenDesign = Design | Protocol | str | PathLike[str]


def one_design(given: GivenDesign) -> Design | Protocol:
    """A design as it is, or from its file."""
    if isinstance(given, Design | Protocol):
        return given
    designs = read_conditions(Path(given).expanduser())
    if len(designs) > 1:
        raise StimeqError(
            f"{given} has {len(designs)} conditions, and a participant can be in only one. In a copy, give "
            "structures, relations and negatives one value each, as params/designs/linear_biased.yml does."
        )
    return designs[0]
