"""Whether each logged trial was training or a test, and the name of its stage."""

import re

import numpy as np
import pandas as pd

from stimeq_lib.analysis.participants import UNNAMED
from stimeq_lib.formats.exports.pymts import block_names
from stimeq_lib.formats.logs.cells import FEEDBACK, changes
from stimeq_lib.formats.logs.columns import ColumnMap
from stimeq_lib.formats.logs.rows import Rows
from stimeq_lib.mts.course import UNCOUNTED, Marker
from stimeq_lib.mts.design import DERIVED
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.spelling import plain

TRAINING, TEST, UNTRAINED, PROBE = "training", "test", "untrained", "probe"
WITHIN_A_NAME = {
    TRAINING: re.compile("(?<!un)(?<!pre)(?<!post)train|teach"),  # post-training could be either
    TEST: re.compile("test|probe|untrained"),
}
WORDS = {"baseline": TRAINING} | dict.fromkeys([*DERIVED, "equivalence", "combined"], TEST)
WORDS |= {word: TRAINING if given else TEST for word, given in FEEDBACK.items()}
EXPORTED = re.compile(r"[0-9]+_(train|test|probe|pretest)_")


def read_phases(rows: Rows, protocol: Protocol, columns: ColumnMap, pair: np.ndarray) -> pd.DataFrame:
    """A pretest is in the phase `untrained`. Neither it nor a protocol's `probe` counts in a test score."""
    text, trained_pair = rows.text, pair < len(protocol.design.pairs["baseline"])
    training = _training(rows, protocol, columns, trained_pair)
    stages = _stages(rows, protocol, training)
    training, probe, pretest = _as_planned(protocol, stages, training, pair, rows)
    rows.refuse(
        training & ~trained_pair,
        lambda row: (
            "is a training trial of a pair that the design does not train. Check the design, or list "
            "this stage under `skip` in a column map."
        ),
    )
    person = text["participant"]
    so_far = pd.Series(training).groupby(person).cumsum()
    in_all = so_far.groupby(person).transform("max")
    pretest = (
        ~training
        & ~probe
        & (
            pretest
            | ((so_far == 0) & (in_all > 0))
            | rows.any_of(["phase", "label"], lambda name: "pretest" in plain(name))
        )
    )
    rows.note(
        pretest, "Left out of the scores as pretests. If they came after training, name the files in order"
    )
    rows.note(in_all == 0, "No training was logged, so all of baseline is taken as met")
    rows.note(
        ~training
        & ~pretest
        & ~probe
        & (so_far < in_all)
        & all(test.on_fail is None for test in protocol.tests),
        "More training followed these tests. Only the table by test block keeps them apart from later ones",
    )
    phase = np.select([training, pretest, probe], [TRAINING, UNTRAINED, PROBE], TEST)
    return pd.DataFrame({"participant": person, "phase": phase, "stage": stages})


def _as_planned(
    protocol: Protocol, stages: np.ndarray, training: np.ndarray, pair: np.ndarray, rows: Rows
) -> tuple[np.ndarray, ...]:
    """Which trials are training, probes and pretests, given what the protocol says of their stages.

    In a stage that thins feedback, a trained pair is training even on a trial that had none.
    """
    probe, pretest = np.zeros(len(pair), bool), np.zeros(len(pair), bool)
    tests = {test.name for test in protocol.tests}
    for step, phase in zip(protocol.steps, protocol.phases, strict=True):
        here = stages == step.name
        if step.name in tests:
            here &= rows.read("phase", plain) == phase
        if phase == TRAINING and not step.is_plain:
            counted = Marker(protocol.design, step).part_of[pair] != UNCOUNTED
            training, probe = np.where(here, counted, training), np.where(here, ~counted, probe)
        elif phase in (PROBE, "pretest"):
            training = training & ~here
            probe, pretest = probe | (here & (phase == PROBE)), pretest | (here & (phase != PROBE))
    return training, probe, pretest


def _training(rows: Rows, protocol: Protocol, columns: ColumnMap, trained_pair: np.ndarray) -> np.ndarray:
    """The first clue that speaks decides. With none, blocks that hold only trained pairs are training."""
    text, tests = rows.text, set(map(plain, columns.tests))
    mapped = rows.any_of(["phase", "label"], lambda name: _bare(name) in tests)
    stated = rows.read("phase", lambda cell: _within(cell) or WORDS.get(plain(cell), ""))
    rows.refuse(
        (stated == "") & (text["phase"] != "") & ~mapped,
        lambda row: (
            f"the phase {row['phase']!r:.60} is not training or test. Rename it, or list it under "
            "`tests` or `skip` in a column map."
        ),
    )
    clues = [
        np.where(mapped, TEST, ""),
        stated,
        rows.read(
            "feedback",
            lambda cell: WORDS[plain(cell)] if plain(cell) in FEEDBACK and not cell.isdigit() else "",
        ),
        np.select([text["training"] != "", text["test"] != ""], [TRAINING, TEST], ""),
        _by_name(rows, protocol),
    ]
    phases = np.select([clue != "" for clue in clues], clues, "")
    runs = changes(text[["participant", "stage", "block"]]).cumsum()
    all_trained = pd.Series(trained_pair).groupby(runs).transform("all")
    guess = np.where((text["stage"] == "") & (text["block"] == ""), trained_pair, all_trained)
    rows.note(
        (phases == "") & guess,
        "No phase is logged, so these trials of trained pairs count as training. List others under "
        "`tests` in a column map",
    )
    return np.where(phases == "", guess, phases == TRAINING)


def _by_name(rows: Rows, protocol: Protocol) -> np.ndarray:
    """A name that the protocol has for a stage and for a test is the test once the last stage has begun."""
    names = rows.read("label", _bare)
    stage, test = (
        np.isin(names, [plain(b.name) for b in part]) for part in (protocol.training, protocol.tests)
    )
    in_last = np.isin(names, [plain(last.name) for last in protocol.training[-1:]])
    after_last = pd.Series(in_last).groupby(rows.text["participant"]).cummax() & ~in_last
    worded = rows.read("label", lambda name: _within(start[1] if (start := EXPORTED.match(name)) else name))
    return np.select(
        [stage & test & in_last, test & (after_last | ~stage), stage], ["", TEST, TRAINING], worded
    )


def _stages(rows: Rows, protocol: Protocol, training: np.ndarray) -> np.ndarray:
    """The design's own name for each stage where it has one, and otherwise the log's first spelling."""
    blocks = block_names(protocol) | {block.name: block for block in protocol.steps}
    names = {plain(name): block.name for name, block in blocks.items()}
    planned = [block.name for block in blocks.values() if block.trains]
    stages = rows.read("label", lambda label: names.setdefault(_bare(label), label))
    only = protocol.training[0].name if len(protocol.training) == 1 else UNNAMED
    stages = np.where(stages != "", stages, np.where(training, only, UNNAMED))
    rows.note(training & (stages == UNNAMED), "No stage is named, so only the last training block is judged")
    if planned:
        unplanned = training & ~np.isin(
            stages, [*planned, *(step.name for step in protocol.steps if not step.is_plain)]
        )
        rows.note(
            unplanned, f"Not a stage of the protocol, so its criterion is taken as {protocol.mastery:.0%}"
        )
    return stages


def _bare(label: str) -> str:
    return plain(label).removesuffix(".csv")


def _within(name: str) -> str:
    said = [phase for phase, words in WITHIN_A_NAME.items() if words.search(plain(name))]
    return said[0] if len(said) == 1 else ""
