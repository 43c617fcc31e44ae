"""Where each logged trial stood in the procedure: its phase, stage and block."""

import re

import numpy as np
import pandas as pd

from stimeq_lib.analysis.participants import UNNAMED
from stimeq_lib.labs.choices import truth
from stimeq_lib.labs.pymts import block_names
from stimeq_lib.labs.rows import Rows
from stimeq_lib.mts.design import DERIVED
from stimeq_lib.mts.protocol import Protocol, Stage
from stimeq_lib.spelling import plain

TRAINING, TEST = "training", "test"
PHASE_WORDS = {TRAINING: re.compile("(?<!un)train|teach"), TEST: re.compile("test|probe|untrained")}
OTHER_WORDS = {"baseline": TRAINING} | dict.fromkeys([*DERIVED, "equivalence", "combined"], TEST)
NUMBER = re.compile(r"([0-9]{1,15})(?:[.,]0+)?")
EXPORTED = re.compile(r"[0-9]+_(train|test)_")


def read_schedule(
    rows: Rows, protocol: Protocol, trained_pair: np.ndarray, correct: np.ndarray
) -> pd.DataFrame:
    """A test that comes before any training is in the phase `untrained`, and counts in no score."""
    text = rows.text
    _check_order(rows)
    numbered = rows.read("block", _number) >= 0
    labels = text["stage"].where((text["stage"] != "") | numbered, text["block"])  # PyMTS names its blocks
    labels = labels.str.replace(r"(?i)\.csv$", "", regex=True)
    training = _training(rows, protocol, labels, trained_pair)
    rows.refuse(
        training & ~trained_pair,
        lambda row: (
            "is a training trial of a pair that the design does not train. Check the design, or list "
            "this stage under `skip` in a column map."
        ),
    )
    trained_so_far = pd.Series(training).groupby(text["participant"])
    logged = trained_so_far.transform("any")
    pretest = logged & (trained_so_far.cumsum() == 0)
    rows.note(pretest, "Left out of the scores: tests that came before any training")
    rows.note(~logged, "No training was logged, so all of baseline is taken as met")

    phase = np.select([training, pretest], [TRAINING, "untrained"], TEST)
    table = pd.DataFrame({"participant": text["participant"], "phase": phase})
    table["stage"] = _stages(protocol, labels, training)
    rows.note(
        training & (table["stage"] == UNNAMED), "No stage is named, so only the last training block is judged"
    )
    return table.assign(block=_blocks(rows, protocol, table, labels, correct))


def _check_order(rows: Rows) -> None:
    """Numbers that restart in each block say nothing. Others show whether the rows were sorted."""
    trials = rows.text[["file", "participant"]].assign(number=rows.read("trial", _number))
    groups = trials.groupby(["file", "participant"])["number"]
    rows.refuse(
        (groups.transform("nunique") == groups.transform("size")) & (groups.diff() < 0),
        lambda row: (
            "the trial numbers go backwards here. Sort the rows into the order in which they were given."
        ),
    )


def _training(rows: Rows, protocol: Protocol, labels: pd.Series, trained_pair: np.ndarray) -> np.ndarray:
    """By the phase column, or else PsychoPy's counters, or else the stage's name, or else the pairs."""
    text = rows.text
    phases = rows.read("phase", _phase)
    rows.refuse(
        (phases == "") & (text["phase"] != ""),
        lambda row: (
            f"the phase {row['phase']!r:.60} is neither training nor test. Rename it, or list it under "
            "`skip` in a column map."
        ),
    )
    planned: dict[str, set[str]] = {}
    for block in (*protocol.stages, *protocol.tests):
        planned.setdefault(plain(block.name), set()).add(TRAINING if isinstance(block, Stage) else TEST)

    def by_name(label: str) -> str:
        said = planned.get(plain(label)) or _phases_in(
            start[1] if (start := EXPORTED.match(label)) else label
        )
        return next(iter(said)) if len(said) == 1 else ""

    counted = np.select([text["training"] != "", text["test"] != ""], [TRAINING, TEST], "")
    for clue in (counted, labels.map({label: by_name(label) for label in labels.unique()})):
        phases = np.where(phases == "", clue, phases)

    keys = text[["participant", "stage", "block"]]
    all_trained = pd.Series(trained_pair).groupby(_changes(keys).cumsum()).transform("all")
    guess = np.where((text["stage"] == "") & (text["block"] == ""), trained_pair, all_trained)
    rows.note(
        (phases == "") & guess, "No phase is logged, so these trials of trained pairs count as training"
    )
    return np.where(phases == "", guess, phases == TRAINING)


def _stages(protocol: Protocol, labels: pd.Series, training: np.ndarray) -> pd.Series:
    """The design's own name for each stage where it has one, and otherwise the log's first spelling."""
    names = {plain(file): block.name for file, block in block_names(protocol).items()}
    names |= {plain(block.name): block.name for block in (*protocol.stages, *protocol.tests)}
    stages = labels.map({label: names.setdefault(plain(label), label) for label in labels.unique()})
    only = protocol.stages[0].name if len(protocol.stages) == 1 else UNNAMED
    return stages.where(labels != "", np.where(training, only, UNNAMED))


def _blocks(
    rows: Rows, protocol: Protocol, table: pd.DataFrame, labels: pd.Series, correct: np.ndarray
) -> pd.Series:
    """Numbered from 1 in each stage. Where the log does not mark them, the design's lengths do."""
    text, design = rows.text, protocol.design
    marks = table.assign(
        file=text["file"],
        marked=text["block"]
        .where(text["block"] != labels, "")
        .map(plain)
        .str.replace(r"[.,]0+$", "", regex=True),
        total=rows.read("total_correct", _number),
        counter=rows.read("training", _number),
        correct=correct,
    ).sort_values("phase", kind="stable")
    begins = _changes(marks[["participant", "phase", "stage", "file", "marked"]])
    begins |= (marks["total"] >= 0) & (marks["total"] < marks["total"].shift() + marks["correct"])
    begins |= (marks["counter"] >= 0) & (marks["counter"] <= marks["counter"].shift())

    runs = marks.groupby(begins.cumsum())
    unmarked = (marks["phase"] == TRAINING) & (marks["marked"] == "")
    length = marks["stage"].map({stage.name: stage.n_trials for stage in protocol.stages})
    begins |= unmarked & (runs.cumcount() % length == 0)
    balanced = len(design.pairs["baseline"]) * design.classes * design.comparisons
    last = protocol.stages[-1].n_trials if protocol.stages else balanced
    endless = unmarked & (marks["stage"] == UNNAMED) & (marks["total"] < 0) & (marks["counter"] < 0)
    begins |= endless & (runs.cumcount(ascending=False) == last - 1)
    return begins.groupby([marks["participant"], marks["phase"], marks["stage"]]).cumsum()


def _changes(keys: pd.DataFrame) -> pd.Series:
    return (keys != keys.shift()).any(axis=1)


def _number(cell: str) -> int:
    return int(number[1]) if (number := NUMBER.fullmatch(cell)) else -1


def _phases_in(name: str) -> set[str]:
    return {phase for phase, words in PHASE_WORDS.items() if words.search(name.lower())}


def _phase(cell: str) -> str:
    """A phase in words, or whether there was feedback."""
    if len(said := _phases_in(cell)) == 1:
        return said.pop()
    return OTHER_WORDS.get(plain(cell)) or {1: TRAINING, 0: TEST}.get(truth(cell), "")
