import json
import os
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import matplotlib.pyplot as plt
import pytest

import stimeq_lib as sq
from stimeq_lib import views
from tests.helpers import ROOT, wait_for


def shown(explorer):
    return {name: bytes(panel.value) for name, panel in explorer.panels.items()}


def changed_by(explorer, control, value):
    before = shown(explorer)
    getattr(explorer, control).value = value
    return {name for name, image in shown(explorer).items() if image != before[name]}


def test_each_control_redraws_what_depends_on_it():
    explorer = views.Explorer()
    assert changed_by(explorer, "agent", "gpt") == {"scores", "pairs"}
    for control, value in [("structure", "MTO"), ("relation", "select-only"), ("negatives", "standard")]:
        assert changed_by(explorer, control, value) == set(explorer.panels)
    outcome = sq.Results().outcome(sq.Design("MTO", "select-only", "standard"), "gpt")
    assert shown(explorer)["pairs"] == views.pair_heatmap(outcome).png(100)
    assert plt.get_fignums() == []


def test_the_other_learners_have_stored_results_and_can_be_trained():
    explorer = views.Explorer()
    assert changed_by(explorer, "agent", "hebbian") == {"scores", "pairs"}
    assert "10 seeds" in explorer.message.value
    explorer.agent.value = "ideal-select"
    explorer.train.click()
    assert "trained here" in explorer.message.value


def test_the_audit_follows_the_condition():
    explorer = views.Explorer()
    assert "87% of transitivity trials can be passed" in explorer.audit.value
    explorer.negatives.value = "standard"
    assert "can be passed" not in explorer.audit.value


def test_another_folder_and_training_a_cell_that_it_lacks(tiny_batch):
    explorer = views.Explorer()
    explorer.folder.value = f' "{tiny_batch}" '
    assert "tiny" in explorer.message.value
    explorer.structure.value = "OTM"
    assert "lack this cell" in explorer.message.value
    assert shown(explorer)["scores"] == b""

    explorer.train.click()
    assert "trained here" in explorer.message.value
    assert (explorer.progress.value, explorer.train.disabled) == (1, False)
    assert all(shown(explorer).values())


def test_a_wrong_folder_is_reported_as_text():
    explorer = views.Explorer()
    assert changed_by(explorer, "folder", "<i>nowhere") == set()
    assert "&lt;i&gt;nowhere holds no results" in explorer.message.value


@pytest.fixture
def lab(tmp_path):
    """The address of the explorer notebook in a real JupyterLab."""
    shutil.copy(ROOT / "notebooks/03_explorer.ipynb", tmp_path)
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("RUNTIME", "CONFIG", "DATA")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | private, stderr=subprocess.DEVNULL)
    try:
        running = wait_for(
            lambda: next((p.read_text() for p in tmp_path.glob("RUNTIME/jpserver-*.json")), "")
        )
        info = json.loads(running)
        yield f"http://127.0.0.1:{urlsplit(info['url']).port}/lab/tree/03_explorer.ipynb?token={info['token']}"
    finally:
        server.terminate()
        server.wait(timeout=60)


CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
PIXELS = """() => {
    const image = document.querySelector('.stimeq-pairs');
    if (!image || !image.complete || !image.naturalWidth) return null;
    const canvas = Object.assign(document.createElement('canvas'), {width: 400, height: 350});
    canvas.getContext('2d').drawImage(image, 0, 0);
    return canvas.toDataURL();
}"""


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH, or its path in CHROMIUM")
def test_in_jupyterlab(lab):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 1400, "height": 1600}
        )
        page.set_default_timeout(120_000)
        page.goto(lab)
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")

        seen = [wait_for(lambda: page.evaluate(PIXELS))]
        for button in ("MTO", "Train this cell"):
            page.get_by_role("button", name=button).click()
            seen.append(wait_for(lambda: (now := page.evaluate(PIXELS)) not in seen and now))
        page.get_by_text("The heatmap is of seed 1, trained here").wait_for()
        assert len(set(seen)) == 3
