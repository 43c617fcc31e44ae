from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import stimeq_lib as sq
from stimeq_lib.studies import representations
from stimeq_lib.studies.representations.figures import _upright
from stimeq_lib.studies.representations.similarity import cosines, predicted_similarity
from tests.helpers import ROOT, TINY_FFN, TINY_GPT, enrolled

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


def test_maps_name_every_stimulus_legibly_and_tied_dimensions_get_no_map():
    folder = ROOT / "outputs/reference/representations"
    similarities = pd.read_parquet(folder / "similarities.parquet")
    params = representations.Params.stored_in(folder)
    figure = representations.stimulus_maps(similarities, params, DESIGN, "ffn", "sample")
    figure.draw_without_rendering()
    before, after, pairs_alone = figure.axes[3:6]
    for axes in (before, after):
        assert sorted("".join(text.get_text() for text in axes.texts)) == sorted("ABCDEF" * 4)
        boxes = [Text.get_window_extent(text).padded(-0.5) for text in axes.texts]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not pairs_alone.lines
    assert "dimensions 2 to 4 tie" in pairs_alone.texts[0].get_text()


def test_a_map_is_the_same_whichever_axes_span_its_plane():
    places = np.vstack([[0, 0], np.random.default_rng(0).normal(size=(5, 2))])
    for turn in ([[0.6, 0.8], [-0.8, 0.6]], [[0, 1], [1, 0]]):
        np.testing.assert_allclose(_upright(places @ turn), _upright(places), atol=1e-12)


def test_a_representation_is_a_copy():
    subject = enrolled(DESIGN, "gpt", TINY_GPT)
    before = subject.agent.representations()["either"]
    subject.agent.train(subject.lesson)
    assert (before != subject.agent.representations()["either"]).any()


def test_an_agent_without_vectors_is_refused():
    with pytest.raises(sq.StimeqError, match="probabilistic: has no vectors"):
        representations.Params.checked({"agents": ["probabilistic"]})
