import numpy as np
import pandas as pd
import pytest

import stimeq_lib as sq
from stimeq_lib.simulation import Cohort
from stimeq_lib.studies import representations
from stimeq_lib.studies.representations.similarity import cosines, predicted_similarity
from tests.helpers import TINY_FFN, TINY_GPT

ONE = {"structures": "LS", "relations": "select-reject", "negatives": "biased"}
DESIGN = sq.Design(negatives="biased")


@pytest.mark.parametrize(("by", "other"), [("class", "member"), ("member", "class")])
def test_planted_clusters_are_found_and_noise_is_not(by, other):
    planted = cosines(pd.get_dummies(DESIGN.stimuli.query("not dummy")[by]).to_numpy())
    rng = np.random.default_rng(0)
    similarities = pd.concat(
        pd.DataFrame({"before": cosines(rng.normal(size=(24, 50))), "after": planted, "seed": seed})
        for seed in range(5)
    ).assign(**DESIGN.condition, agent="gpt", role="either", mastered=True)
    params = representations.Params.checked(ONE | {"agents": "gpt"})
    table = representations.measure_clustering(similarities, params).droplevel([0, 1, 2, 3, 4])
    assert list(table.loc[("after", by), ["mean", "p"]]) == pytest.approx([1, 0.001])
    assert table.loc[("after", other), "mean"] == pytest.approx(0)
    assert (table.xs("before")["p"] > 0.01).all()


def test_the_trained_pairs_predict_by_shared_relations():
    a1_with = predicted_similarity(DESIGN, "sample")[:23]
    assert a1_with[3] == pytest.approx(18 / 19)  # B1 rejects the same 18 stimuli
    assert a1_with[19] == 0  # F1 is never a sample


def test_vectors_are_matched_to_their_stimuli():
    params = representations.Params.checked(ONE | {"agents": {"ffn": TINY_FFN | {"max_epochs": 20}}})
    similarities = representations.record_similarities(params)
    samples = similarities.query("role == 'sample'")
    unmoved = samples[samples["before"] == samples["after"]]
    assert set(unmoved["first"] + unmoved["second"]) >= {"F1F2", "F1F3", "F1F4", "F2F3", "F2F4", "F3F4"}
    assert len(unmoved) < 15
    assert len(representations.stimulus_maps(similarities, params, DESIGN, "ffn", "sample").axes) == 7


def test_a_representation_is_a_copy():
    subject = Cohort(DESIGN, "gpt", TINY_GPT, "cpu").enrol(0)
    before = subject.agent.representations()["either"]
    subject.agent.train(subject.lesson)
    assert (before != subject.agent.representations()["either"]).any()


def test_an_agent_without_vectors_is_refused():
    with pytest.raises(sq.StimeqError, match="probabilistic: has no vectors"):
        representations.Params.checked({"agents": ["probabilistic"]})
