import pytest

from stimeq_lib.studies.rule_plus_exception import Playground, Study, figures


@pytest.fixture(scope="module")
def study():
    return Study.open()


def cells(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


@pytest.fixture
def drawn(monkeypatch):
    """The figures that the playground asks for. They are not rendered, which is the slow part."""
    plates = []
    monkeypatch.setattr(figures.Plate, "png", lambda plate, dpi: plates.append(plate) or b"png")
    return plates


def test_it_opens_on_a_picture(study):
    assert bytes(Playground(study).image.value).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("fit", "controls"),
    [
        (("alcovec", 1998), {"specificity": 5, "specificity_rate": 1e-5, "choice": "exponential"}),
        (("atrium", 2008), {"weight_rate": 0.01, "rule_rate": 0.001, "gate_rate": 0.01}),
    ],
)
def test_each_control_changes_the_predictions_and_reset_undoes_them(study, drawn, fit, controls):
    playground = Playground(study)
    playground.fit.value = fit
    assert len(drawn) == 2
    for name, value in controls.items():
        playground.controls[name].value = value
        assert name in drawn[-1].get_suptitle()
        assert cells(drawn[-1]) != cells(drawn[-2])
    playground.reset.click()
    assert cells(drawn[-1]) == cells(drawn[1])
    assert playground.controls["specificity"].value == study.fitted_model(*fit).specificity


def test_the_title_stays_on_the_page_with_every_control_moved(study):
    changes = dict.fromkeys(["specificity", "weight_rate", "rule_rate", "gate_rate"], 0.00123)
    figure = figures.what_if(study, "atrium-1998", choice="power", **changes)
    title = figure.texts[0].get_window_extent()
    assert 0 < title.x0 < title.x1 < figure.bbox.width


def test_only_the_models_own_controls_are_shown(study, drawn):
    playground = Playground(study)
    shown = [name for name, control in playground.controls.items() if control.layout.display != "none"]
    assert shown == ["specificity", "weight_rate", "choice"]


def test_a_problem_is_put_on_the_page(study, drawn):
    playground = Playground(study)
    playground.fit.value = ("alcovec", 2008)
    playground.controls["weight_rate"].max = 9
    playground.controls["weight_rate"].value = 1e9
    assert "Lower its learning rates" in playground.message.value
    assert playground.image.layout.display == "none"
    playground.reset.click()
    assert (playground.message.value, playground.image.layout.display) == ("", None)


def test_the_grid_crosses_exactly_the_misses(study):
    crosses = [len(axes.lines) for axes in figures.stimuli(study).axes]
    misses = study.stimuli.query("cluster == 1").groupby(["model", "fitted to"], sort=False)["miss"].sum()
    assert crosses == [0, *misses]
