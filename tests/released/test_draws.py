"""A seed gives what it gave in the release."""

from math import isclose

import pytest

from tests.released.draws import drawn
from tests.released.workbook import read_record

RELEASED = read_record("draws.yml")
# The release answered every block of a protocol with the same sampling noise, which was a fault.
CORRECTED = tuple(f"sq.run_protocol(chain, {{'{agent}'" for agent in ("gpt", "bert"))


def differences(released, now, **tolerance):
    return [
        (was, value)
        for was, value in zip(released, now, strict=True)
        if was != value and not (isinstance(was, float) and isclose(was, value, **tolerance))
    ]


@pytest.mark.parametrize("run", RELEASED["exact"])
def test_a_run_gives_the_same_results(examples, run):
    now = drawn(examples, run)
    for column, released in RELEASED["exact"][run].items():
        assert not differences(released, now[column], rel_tol=1e-5), column


@pytest.mark.parametrize("run", [run for run in RELEASED["rounded"] if not run.startswith(CORRECTED)])
def test_a_run_gives_the_same_results_but_for_rounding(examples, run):
    """Rounding may tip one close choice in fifty. Other draws would change far more."""
    now = drawn(examples, run)
    for column, released in RELEASED["rounded"][run].items():
        tipped = differences(released, now[column], rel_tol=1e-3, abs_tol=2e-3)
        assert len(tipped) <= len(released) // 50, column
