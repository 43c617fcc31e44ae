import json
import shutil

import pytest

import stimeq_lib as sq
from stimeq_lib.agents import AGENTS, shipped
from stimeq_lib.agents.ffn_module import FFNModule
from stimeq_lib.agents.transformer_module import TransformerModule
from tests.helpers import TINY_GPT

DESIGN = sq.Design(classes=3, members=2)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Makes a source file look edited."""
    copy = shutil.copytree(shipped.HERE, tmp_path / "agents", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(shipped, "HERE", copy)

    def edit(name, change=lambda source: source + b"# mine\n"):
        (copy / name).write_bytes(change((copy / name).read_bytes()))
        shipped.edited.cache_clear()

    yield edit
    shipped.edited.cache_clear()


def test_the_sources_are_recorded_as_they_are():
    assert shipped.SOURCES.keys() == AGENTS.keys()
    assert shipped.digests() == json.loads(shipped.RECORD.read_bytes()), "if no result changes: make shipped"


def test_an_edited_agent_runs_again_and_its_old_results_come_back_with_its_old_source(edit, tmp_path, capsys):
    def moved(agent):
        sq.run_cell(DESIGN, agent, folder=tmp_path / "out")
        return "superseded" in capsys.readouterr().out

    assert not moved("hebbian") and not moved("counting")
    first = next(tmp_path.glob("out/runs/*hebbian/run.json")).read_bytes()
    edit("hebbian.py", lambda source: b"\r\n".join(source.splitlines()))
    assert not moved("hebbian")
    edit("hebbian.py", lambda source: source.replace(b"net / (1 + net)", b"net"))
    assert moved("hebbian") and not moved("counting")
    edit("hebbian.py", lambda source: source.replace(b"on + net)", b"on + net / (1 + net))"))
    assert moved("hebbian")
    assert next(tmp_path.glob("out/runs/*hebbian/run.json")).read_bytes() == first


@pytest.mark.parametrize(
    ("agent", "settings", "model"),
    [
        ("ffn", {"hidden_units": 8, "max_epochs": 3}, FFNModule),
        ("gpt", TINY_GPT | {"steps": 3}, TransformerModule),
    ],
)
def test_an_edited_network_is_the_one_that_runs_on_a_cpu(agent, settings, model, edit, monkeypatch):
    def losses():
        return sq.simulate(DESIGN, agent, settings, device="cpu").training.losses

    edit(shipped.SOURCES[agent][1])
    usual, forward = losses(), model.forward
    monkeypatch.setattr(model, "forward", lambda *inputs: 50 * forward(*inputs))
    assert (losses() > 1.1 * usual).all()
