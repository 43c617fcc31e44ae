"""Folders that the release wrote open whole, and running them again redoes nothing."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import stimeq_lib as sq
from stimeq_lib.studies import (
    participants,
    protocol,
    representations,
    rule_plus_exception,
    sequential_training,
    stimulus_control,
)
from tests.released.comparisons import assert_keeps_files
from tests.released.examples import params_of
from tests.released.interface import layout
from tests.released.workbook import COMMANDS, files_in, read_table, stimeq

pytestmark = pytest.mark.usefixtures("workbook")


def assert_holds(table, file, tolerance=1e-9):
    """The table has every row and column of the stored file, with its values."""
    stored = read_table(file)
    now = table[list(stored)].reset_index(drop=True)
    pd.testing.assert_frame_equal(_plain(now), _plain(stored), check_dtype=False, atol=tolerance)


def _plain(table):
    return table.astype(object).where(table.notna(), "")


def top_level(folder):
    return {name: headings for name, headings in layout(folder).items() if "/" not in name}


def assert_untouched(before, folder):
    now = files_in(folder)
    assert not [name for name, content in before.items() if now.get(name) != content]
    assert not [name for name in now.keys() - before.keys() if name.startswith("superseded/")]


@pytest.mark.parametrize("name", COMMANDS)
def test_running_again_redoes_nothing(name):
    folder = Path("outputs", name)
    stored = files_in(folder)
    if name == "batch":  # what is gathered from its runs may be written again
        stored = {file: stored[file] for file in stored if file.startswith(("runs/", "superseded/"))}
    stimeq(COMMANDS[name])
    assert_untouched(stored, folder)
    assert (folder / "summary.html").is_file()


def test_a_batch_opens_whole_before_and_after_running_again(workbook):
    scores, pairs = (
        Path(shutil.copy(f"outputs/batch/{name}", workbook)) for name in ("scores.csv", "pairs.parquet")
    )
    before = sq.Results("outputs/batch")
    stimeq(COMMANDS["batch"])
    for results in (before, sq.Results("outputs/batch")):
        assert results.missing.empty
        assert_holds(results.scores, scores)
        assert_holds(results.pairs, pairs)
        assert results.runs["seconds"].tolist() == before.runs["seconds"].tolist()
        assert results.params.seeds == (0, 1)
        assert results.params.agents["ffn"].hidden_units == 16
        assert results.params.agents["lab_agents.Tally"].reward == 2
        (design,) = results.params.designs()
        assert design == sq.Design("LS", "select-reject", "standard", classes=3, members=3)
        assert len(results.outcome(design, "ffn").scores) == 8


def run_cell(cell, folder=None):
    return sq.run_cell(cell.design, cell.agent, cell.settings, cell.seeds, folder=folder, device="cpu")


def test_a_stored_cell_gives_back_its_tables():
    cell = sq.read_params("inputs/batch.yml").cells()[0]
    folder = Path("outputs/batch/runs/LS_select-reject_standard__ffn")
    stored = files_in(folder)
    outcome = run_cell(cell, "outputs/batch")
    assert_untouched(stored, folder)
    assert_holds(outcome.pairs, folder / "pairs.parquet")
    assert_holds(outcome.curves, folder / "curves.parquet")


def test_a_superseded_cell_comes_back_with_its_settings():
    name = "LS_select-reject_standard__lab_agents-Tally"
    place, aside = Path("outputs/batch/runs", name), Path("outputs/batch/superseded", name)
    earlier, later = files_in(aside / "1"), files_in(place)
    assert earlier["run.json"] != later["run.json"]
    run_cell(sq.read_params("inputs/batch_before.yml").cells()[1], "outputs/batch")
    assert_untouched(earlier, place)
    run_cell(sq.read_params("inputs/batch.yml").cells()[1], "outputs/batch")
    assert_untouched(later, place)


def test_an_unfinished_batch_carries_on_where_it_stopped():
    folder, released = Path("outputs/unfinished"), Path("outputs/batch")
    assert {path.name for path in folder.rglob("*.npz")} == {"seed-0.npz", "checkpoint-1.npz"}
    stimeq(f"run inputs/unfinished.yml --out {folder} --device cpu --jobs 1")

    results = sq.Results(folder)
    assert results.missing.empty
    for cell in results.params.cells():
        resumed, uninterrupted = run_cell(cell, folder), run_cell(cell)
        # The stopped run's clock skipped a minute a round, so a seed's time tells whose work it is.
        assert (resumed.runs["seconds"] > 120).tolist() == [True, True, False]
        # The checkpoint may come from a processor that rounds differently, and so tip a close choice.
        assert resumed.curves["loss"].tolist() == pytest.approx(
            uninterrupted.curves["loss"].tolist(), rel=1e-3
        )
        assert (resumed.pairs["n_correct"] - uninterrupted.pairs["n_correct"]).abs().sum() <= 1

    assert_keeps_files(top_level(released), layout(folder))
    assert {"overview.png", "overview.pdf", "relations_OTM.png"} <= files_in(folder / "figures").keys()
    assert_keeps_files(
        layout(released / "runs/LS_select-reject_standard__ffn"),
        layout(folder / "runs/OTM_select-reject_standard__ffn"),
    )


@pytest.mark.parametrize("name", ["sequential_training", "representations"])
def test_a_study_whose_notebook_writes_its_tables_leaves_the_same_ones(name):
    """The other studies' tables are written by public functions, which `test_interface` calls."""
    stimeq(f"{COMMANDS[name]} --out afresh")
    assert_keeps_files(top_level(Path("outputs", name)), layout(Path("afresh")))


def test_a_protocol_opens_whole():
    results = protocol.open_results("outputs/cohort")
    assert_holds(results.stages, "outputs/cohort/stages.parquet")
    assert_holds(results.pairs, "outputs/cohort/pairs.parquet")
    assert_holds(
        results.scores("test").assign(**results.protocol.design.condition), "outputs/cohort/scores.csv"
    )
    written = sq.read_protocol("inputs/reading.yml")
    for part in ("source", "design", "stimuli", "stages", "tests"):
        assert getattr(results.protocol, part) == getattr(written, part)
    assert len(results.agents) == 11
    assert results.agents["bert"].width == 8


@pytest.mark.parametrize(
    "study", [representations, rule_plus_exception, sequential_training, stimulus_control]
)
def test_a_study_gives_back_its_params(study):
    name = study.__name__.rpartition(".")[2]
    assert study.Params.stored_in(f"outputs/{name}") == params_of(study, name)


def test_sequential_training_is_judged_as_it_was():
    counts = pd.read_parquet("outputs/sequential_training/counts.parquet")
    assert_holds(sequential_training.judge_claims(counts), "outputs/sequential_training/claims.csv")


def test_representations_are_measured_as_they_were():
    folder = Path("outputs/representations")
    similarities, params = (
        read_table(folder / "similarities.parquet"),
        representations.Params.stored_in(folder),
    )
    clustering = representations.measure_clustering(similarities, params)
    assert_holds(clustering.reset_index(), folder / "clustering.csv", tolerance=1e-4)


def test_rule_plus_exception_opens_whole():
    folder = Path("outputs/rule_plus_exception")
    study = rule_plus_exception.Study.open(folder)
    for name in ("fits", "curves"):
        assert_holds(getattr(study, name).assign(data=study.label()), folder / f"{name}.csv", tolerance=1e-6)
    assert_holds(study.participants.reset_index().assign(data=study.label()), folder / "participants.csv")


@pytest.mark.parametrize("folder", ["outputs/reading_scores", "outputs/condition_scores"])
def test_participants_are_scored_as_they_were(folder):
    params = participants.Params.stored_in(folder)
    people = sq.score_participants(params.design, params.files, params.columns)
    participants.save_tables(people, "again")
    for name in ("scores", "pairs", "test_blocks", "stages", "relations"):
        assert_holds(read_table(f"again/{name}.csv"), f"{folder}/{name}.csv")


def test_an_export_is_never_written_over_and_can_be_dealt_again():
    stored = files_in(Path("outputs/reading_export"))
    stimeq("export inputs/reading.yml --participants 2", statuses=[0, 2])  # found done, or refused
    assert_untouched(stored, Path("outputs/reading_export"))
    stimeq("export inputs/reading.yml --participants 2 --out again")
    assert_holds(read_table("again/trials.csv"), "outputs/reading_export/trials.csv")


def test_an_export_that_was_filled_in_is_scored():
    trials = pd.read_csv("outputs/reading_export/trials.csv")
    trials.assign(response=trials["correct"]).to_csv("filled_in.csv", index=False)
    people = sq.score_participants("inputs/reading.yml", "filled_in.csv")
    assert people.names == ["P001", "P002"]
    assert set(people.scores()["accuracy"]) == {1}
