from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from stimeq_lib.studies import stimulus_control as sc
from stimeq_lib.studies.catalogue import read_experiment
from stimeq_lib.studies.stimulus_control.claims import CLAIMS, Claim, falls, judge_claims
from stimeq_lib.studies.stimulus_control.experiments import Experiments
from stimeq_lib.studies.stimulus_control.gradient import Gradient
from tests.helpers import ROOT


def verdicts(experiments):
    return judge_claims({"any": experiments}).droplevel("procedure")["verdict"]


@pytest.fixture
def experiments():
    return Experiments(sc.Params(seeds=4), "back-propagation")


def test_the_reference_tables_are_what_the_params_file_gives(tmp_path):
    params = read_experiment(ROOT / "params/stimulus_control.yml").params
    assert params == sc.Params()
    sc.replicate(params).save(tmp_path)
    for name in ("claims.csv", "networks.csv", "gradients.csv"):
        reference = pd.read_csv(ROOT / "outputs/reference/stimulus_control" / name)
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), reference, rtol=1e-3, atol=2e-4)


def test_the_papers_claims_hold_on_other_seeds():
    claims = sc.replicate(sc.Params(seeds=range(200, 220))).claims
    failed = claims.index[claims["verdict"] != "replicated"]
    assert list(failed) == [("P2b", "back-propagation"), ("P2b", "evolution")]


def test_the_stricter_reading_holds_for_near_offsets():
    assert verdicts(Experiments(sc.Params(seeds=4, offsets=[1, 2, 4]), "evolution"))["P2b"] == "replicated"


def test_orderings_fail_when_the_groups_are_swapped(experiments):
    for groups in (experiments.peak_shift, experiments.steepness, experiments.speed):
        groups.reverse()
    assert set(verdicts(experiments)[["P2", "P3", "I3", "I4"]]) == {"not replicated"}


def test_flat_gradients_bear_out_no_claim_about_their_shape(experiments):
    for _, group in experiments:
        for test in ("translation_test", "intensity_test"):
            gradient = getattr(group, test)
            vars(group)[test] = Gradient(gradient.levels, np.full_like(gradient.responses, 0.5))
    # A flat gradient's first level counts as its peak, which must not pass for a shift.
    assert set(verdicts(experiments).drop("I4")) == {"not replicated"}


@pytest.mark.parametrize(
    ("holds", "learned", "verdict", "evidence"),
    [
        ("1110", "1111", "replicated", "holds in 3 of 4 networks;"),
        ("1100", "1111", "not replicated", "holds in 2 of 4 networks;"),
        ("1100", "1100", "replicated", "holds in 2 of 2 networks (2 more did not learn);"),
        ("1111", "1000", "not tested", "only 1 of 4 networks learned"),
    ],
)
def test_only_networks_that_learned_count(experiments, monkeypatch, holds, learned, verdict, evidence):
    holds, learned = (np.array(list(digits)) == "1" for digits in (holds, learned))
    finding = CLAIMS["T1"].test(experiments)._replace(holds=holds, groups=[SimpleNamespace(learned=learned)])
    monkeypatch.setitem(CLAIMS, "T1", Claim("basis", "statement", lambda _: finding))
    row = judge_claims({"any": experiments}).loc["T1", "any"]
    assert row["verdict"] == verdict
    assert row["evidence"].startswith(evidence)


def test_an_ordering_of_one_group_is_not_tested():
    params = sc.Params(seeds=1, offsets=2, negative_intensities=0.3, positive_intensities=0.5)
    judged = verdicts(Experiments(params, "evolution"))
    assert list(judged.index[judged == "not tested"]) == ["P2", "P3", "I3", "I4"]


def test_falls():
    rows = np.array([[3, 2, 2, 1], [3, 1, 1.1, 1], [3, 1, 1.15, 1.3], [3, 3, 3, 2.9], [1, 2, 3, 4]])
    assert list(falls(rows, margin=0.2)) == [True, True, False, False, False]
