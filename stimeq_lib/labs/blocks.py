"""Where each logged block begins."""

import numpy as np
import pandas as pd

from stimeq_lib.analysis.participants import UNNAMED
from stimeq_lib.labs.cells import changes, number
from stimeq_lib.labs.phases import TRAINING
from stimeq_lib.labs.rows import Rows
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.spelling import plain

STAGE = ["participant", "phase", "stage"]


def read_blocks(rows: Rows, protocol: Protocol, phases: pd.DataFrame, correct: np.ndarray) -> pd.Series:
    """Each trial's block, from 1 in each stage. Where the log does not mark them, the design's lengths do."""
    text = rows.text
    _check_order(rows)
    training = phases["phase"] == TRAINING
    marked = np.where(text["block"] == text["label"], "", rows.read("block", _mark))
    marks = phases.assign(
        file=text["file"],
        session=rows.read("session", _mark),
        marked=marked,
        retest=training.cumsum().where(~training & (marked == ""), 0),
        total=rows.read("total_correct", number),
        counter=np.where(text["training"] != "", rows.read("training", number), rows.read("trial", number)),
        correct=correct,
        log_ends=~text["participant"].duplicated(keep="last"),
    ).sort_values("phase", kind="stable")  # probes among training trials do not end a block
    begins = changes(marks[[*STAGE, "file", "session", "marked", "retest"]])
    begins |= (marks["total"] >= 0) & (marks["total"] < marks["total"].shift() + marks["correct"])
    begins |= (marks["counter"] >= 0) & (marks["counter"] <= marks["counter"].shift())

    restarted = begins.groupby([marks[column] for column in STAGE]).transform("sum") > 1
    unmarked = (marks["phase"] == TRAINING) & (marks["marked"] == "")
    begins |= unmarked & _by_length(rows, protocol, marks, begins, unmarked, restarted)
    return begins.groupby([marks[column] for column in STAGE]).cumsum()


def _by_length(
    rows: Rows,
    protocol: Protocol,
    marks: pd.DataFrame,
    begins: pd.Series,
    unmarked: pd.Series,
    restarted: pd.Series,
) -> pd.Series:
    """A stage that the participant finished ended on a whole block, so it is cut from its end."""
    runs, design = marks.groupby(begins.cumsum()), protocol.design
    before, left = runs.cumcount(), runs.cumcount(ascending=False) + 1
    length = marks["stage"].map({stage.name: stage.n_trials for stage in protocol.stages}).astype(float)
    cuts = (before >= length) & (before.where(runs["log_ends"].transform("any"), left) % length == 0)
    uneven = unmarked & ((before + left) % length > 0)
    rows.note(uneven.sort_index(), "These trials do not fill whole blocks of the protocol's length")

    unknown = unmarked & length.isna() & ~restarted & (marks["total"] < 0)
    balanced = len(design.pairs["baseline"]) * design.classes * design.comparisons
    last = protocol.stages[-1].n_trials if protocol.stages else balanced
    endless = unknown & (marks["stage"] == UNNAMED) & (rows.text["training"] == "")
    rows.note(
        (unknown & ~endless).sort_index(),
        "No repeats are marked in a block column, so each of these stages is one block",
    )
    return cuts | (endless & (left == last))


def _check_order(rows: Rows) -> None:
    """Numbers that restart in each block say nothing. Others show whether the rows were sorted."""
    trials = rows.text[["file", "participant"]].assign(number=rows.read("trial", number))
    groups = trials.groupby(["file", "participant"])["number"]
    rows.refuse(
        (groups.transform("nunique") == groups.transform("size")) & (groups.diff() < 0),
        lambda row: (
            "the trial numbers go backwards here. Sort the rows into the order in which they were given."
        ),
    )


def _mark(cell: str) -> str:
    return str(number(cell)) if number(cell) >= 0 else plain(cell)
