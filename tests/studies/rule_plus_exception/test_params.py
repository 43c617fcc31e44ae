import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimeq_lib import StimeqError
from stimeq_lib.studies.catalogue import read_experiment
from stimeq_lib.studies.rule_plus_exception import Params, Study
from stimeq_lib.studies.rule_plus_exception.design import CategoryTask
from stimeq_lib.studies.rule_plus_exception.experiments import ERICKSON_1998, STAND_IN_2008
from tests.helpers import ROOT

CUSTOM = (ROOT / "params/rule_plus_exception_custom.yml").read_text(encoding="utf-8")


def read(text, folder):
    (folder / "mine.yml").write_text(text, encoding="utf-8")
    return read_experiment(folder / "mine.yml").params


def cells_of(design, kind):
    return design.levels[design.stimuli.index[design.stimuli["kind"] == kind]].tolist()


def test_the_params_file_holds_the_defaults_and_made_the_reference():
    assert read_experiment(ROOT / "params/rule_plus_exception.yml").params == Params() == Study.open().params


def test_the_reference_does_not_count_as_changed_by_a_models_defaults():
    stored = json.loads((ROOT / "outputs/reference/rule_plus_exception/study.json").read_bytes())
    assert json.loads(Params().model_dump_json()) == stored["params"]


def test_the_metric_is_alcoves_alone_and_at_least_1():
    assert Params.checked({"models": {"alcove": {"Metric": 2}}}).models == {"alcove": {"metric": 2}}
    for models in ({"alcove": {"metric": 0.5}}, {"atrium": {"metric": 2}}):
        with pytest.raises(StimeqError, match="metric"):
            Params.checked({"models": models})


def test_params_survive_the_way_to_the_notebook(tmp_path):
    for params in (Params(), read(CUSTOM, tmp_path)):
        assert Params.checked(json.loads(params.model_dump_json())) == params


def test_keys_and_choices_may_be_typed_in_any_case(tmp_path):
    typed = CUSTOM.replace("per_block", "Per Block").replace("rule_dimension: size", "Rule-Dimension: SIZE")
    typed = typed.replace("model: atrium", "MODEL: Atrium").replace("attention_rate", "Attention Rate")
    assert read(typed, tmp_path) == read(CUSTOM, tmp_path)


def test_a_value_given_to_a_model_is_held_fixed():
    study = Study(
        Params.checked({"models": {"ALCOVE": {"Salience": "2", "choice": "Power"}, "alcovec": None}})
    )
    model, free = study.candidates["alcove"]
    assert (model.salience, model.choice) == (2, "power")
    assert free == ("specificity", "decisiveness", "weight_rate", "attention_rate")
    assert Params.checked({"models": ["ALCOVEc", "Atrium 1998"]}).models == {"alcovec": {}, "atrium-1998": {}}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "[[2, 4]]",
            "[[2, 9]]",
            r"line 14: structure: items: odd one: cells: \[2, 9\] is outside the design",
        ),
        ("[[2, 4]]", "[2, 4]", r"odd one: cells: \[2\] is outside .* Write each cell as \[size 1 to 6"),
        ("[[2, 4]]", "[[2, 2]]", r"line 14: .*\[2, 2\] is in category left already"),
        ("[[2, 4]]", "[[2, four]]", "line 14: .*cells: should be a valid integer"),
        ("right, cells: [[2, 4]]", "Right, cells: [[2, 4]]", "category: is spelt 'right' above"),
        ("[0, 3, 3]", "[0, 3]", "line 14: .*per_block: needs a count for each of the 3 phases"),
        ("[0, 3, 3]", "[0, 0, 0]", "never shows these items"),
        ("[0, 3, 3]", "[0, 3, 1e12]", "limit of 5,000 trials"),
        ("[1, 1, 1]", "[0, 1, 1]", "no item is shown in phase 1"),
        ("category: right", "category: left", "2 to 8 categories"),
        ("boundary: 3.5", "boundary: 3", "line 9: structure: boundary: should lie between two"),
        ("boundary: 3.5", "boundary: 3,5", "line 9: structure: boundary: should be a valid number"),
        ("boundary: 3.5", "boundary: 5.5", "line 9: .*one category should have more"),
        ("boundary: 3.5", "", "structure: needs `boundary`"),
        ("rule_dimension: size", "rule_dimension: sise", "Did you mean size"),
        ("size: 6", "size: 600", "line 6: .*size: should be less than or equal to 20"),
        ("size: 6", "size: 20\n    hue: 20", "limit of 6 dimensions or 400 stimuli"),
        ("size: 6", "size: 6\n    block: 2", "is the name of another column"),
        ("1.8, 2.4", "1,8, 2,4", "line 7: .*should rise"),
        ("model: atrium", "model: atruim", "simulated: learners: model: .*Did you mean atrium"),
        ("attention_rate: 0", "attention_rate: -1", "settings: attention_rate: should be greater"),
        ("{participants: 30", "{participants: 1e9", "participants: should be less"),
        (
            "{participants: 30, model: atrium, settings: {attention_rate: 0}}",
            "30",
            "should hold `key: value`",
        ),
        ("clusters: 1", "models: {alcove: {rule_rate: 1}}", "models: alcove: rule_rate: unknown setting"),
        ("clusters: 1", "models: []", "names no model"),
        ("clusters: 1", "skip_trials: 500", "less than the 203 trials"),
        ("clusters: 1", "columns: {subject: id}", "columns: subject: unknown column"),
        ("clusters: 1", "columns: {category: key, response: Key}", "cannot share the column"),
    ],
)
def test_a_bad_value_is_named_with_its_line(old, new, message, tmp_path):
    assert old in CUSTOM
    with pytest.raises(StimeqError, match=message):
        read(CUSTOM.replace(old, new), tmp_path)


def test_exceptions_and_the_items_near_them_are_worked_out():
    design = CategoryTask(STAND_IN_2008)
    assert cells_of(design, "exception") == [[2, 7], [7, 2]]
    assert cells_of(design, "T_E") == [[1, 7], [1, 8], [2, 8], [7, 1], [8, 1], [8, 2]]
    assert len(cells_of(design, "T")) == 6
    assert STAND_IN_2008.phase_lengths == [32, 24, 56, 160, 96]


def test_the_1998_design_looks_the_same_turned_half_round():
    design = CategoryTask(ERICKSON_1998)
    category = design.stimuli["category"].to_numpy()
    assert cells_of(design, "exception") == [[3, 3], [8, 8]]
    assert np.array_equal(category[::-1], np.where(category < 0, category, category ^ 1))


@given(st.integers(0, 10**6))
def test_everyone_gets_every_block_in_an_order_of_their_own(seed):
    design = CategoryTask(STAND_IN_2008)
    trials = design.trials(2, np.random.default_rng(seed))
    first, second = (rows.drop(columns="participant").to_numpy() for _, rows in trials.groupby("participant"))
    assert sorted(first.tolist()) == sorted(second.tolist())
    assert not np.array_equal(first, second)
    assert trials.set_index(["participant", "phase", "block"]).index.is_monotonic_increasing
    block = trials.query("participant == 1 and phase == 5 and block == 2")
    assert sorted(block["stimulus"]) == design.block.query("phase == 5")["stimulus"].tolist()
