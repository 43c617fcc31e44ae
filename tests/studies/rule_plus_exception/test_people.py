"""The models against real people's data."""

import numpy as np
import pandas as pd
import pytest

from stimeq_lib.studies.rule_plus_exception import Study, transfer_1998
from stimeq_lib.studies.rule_plus_exception.likelihood import Likelihood
from stimeq_lib.studies.rule_plus_exception.models import Alcove, Atrium1998, Candidate
from stimeq_lib.studies.rule_plus_exception.search import Effort
from tests.studies.rule_plus_exception.shepard import ABSENT, DATA, cube, human_trials

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason=ABSENT)
FIRST_CATEGORY = {1: "1234", 2: "1278", 3: "1236", 4: "1235", 5: "1238", 6: "1467"}
CATLEARN = Alcove(
    specificity=5.8219, decisiveness=1.9539, attention_rate=0.9856, weight_rate=0.0754, salience=1, lapse=0
)


def errors_by_block(first_category, orders=100):
    """16 blocks that show each stimulus twice. The first is two separate shuffles."""
    rng = np.random.default_rng(0)
    once = np.tile(np.arange(8), (orders, 16, 2, 1))
    stimuli = rng.permuted(once.reshape(orders, 16, 16), axis=2)
    stimuli[:, 0] = rng.permuted(once[:, 0], axis=2).reshape(orders, 16)
    trials = pd.DataFrame({"participant": np.arange(orders).repeat(256), "stimulus": stimuli.ravel()})
    trials["category"] = (~trials["stimulus"].isin([int(digit) - 1 for digit in first_category])).astype(int)
    correct = CATLEARN.predict(cube(), trials)[np.arange(len(trials)), trials["category"]]
    return 1 - correct.reshape(orders, 16, 16).mean(axis=(0, 2))


def in_human_order(errors):
    middle = [errors[3], errors[4], errors[5]]
    return errors[1] < errors[2] < min(middle) and max(middle) < errors[6]


@pytest.fixture(scope="module")
def alcove_errors():
    return pd.concat(
        {kind: pd.Series(errors_by_block(first), range(1, 17)) for kind, first in FIRST_CATEGORY.items()}
    )


def test_alcove_orders_the_six_types_as_people_do(alcove_errors):
    assert in_human_order(alcove_errors.groupby(level=0).mean())


@needs_data
def test_alcove_fits_the_six_types_as_it_does_in_catlearn(alcove_errors):
    people = pd.read_csv(DATA / "nosof94.csv").set_index(["type", "block"])["error"]
    assert in_human_order(people.groupby("type").mean())
    assert ((alcove_errors.rename_axis(people.index.names) - people) ** 2).sum() == pytest.approx(
        0.142, abs=0.005
    )


@needs_data
def test_the_28040_trials_load_in_order_and_fit():
    trials, raw = human_trials(), pd.read_csv(DATA / "nosof94_trials.csv", dtype={"run": str})
    raw = raw.sort_values("run", kind="stable")
    assert (len(trials), trials["participant"].nunique()) == (28_040, 240)
    assert np.array_equal(
        trials[["stimulus", "category", "response"]] + [1, 0, 0], raw[["stim", "category", "response"]]
    )

    model, free = Candidate.holding("alcove", {"salience": 1})
    likelihood = Likelihood(model, cube(), trials)
    fit, errors = likelihood.fit(free, Effort(starts=1, steps=25)), raw["error"].mean()
    never_learning = -2 * len(raw) * (errors * np.log(errors) + (1 - errors) * np.log(1 - errors))
    assert fit["deviance"] < min(likelihood.deviance(CATLEARN), never_learning)


def test_people_of_1998_extrapolate_by_rule():
    summary = transfer_1998.summarise(transfer_1998.PEOPLE.to_frame("people")).loc["people"]
    assert summary.tolist() == [0, 0.81, 0.11, 0.10, True]


def test_atrium_comes_near_them_with_its_published_values():
    transfer = transfer_1998.Transfer(50, np.random.default_rng(0))
    summary = transfer_1998.summarise(transfer.predict(Atrium1998()).to_frame()).iloc[0]
    assert summary["RMSD"] < 0.11
    assert summary["by rule"]


def test_the_reference_fit_of_atrium_holds_on_fresh_orders():
    assert transfer_1998.summarise(Study.open().shares_1998).loc["atrium-1998", "RMSD"] <= 0.06
