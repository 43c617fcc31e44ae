"""What each logged trial showed, and what was chosen."""

import re

import numpy as np

from stimeq_lib.formats.exports.pymts import block_names
from stimeq_lib.formats.logs.cells import accuracy, listed, number
from stimeq_lib.formats.logs.columns import ColumnMap
from stimeq_lib.formats.logs.rows import Rows
from stimeq_lib.mts.dealer import Dealt, pair_places
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.mts.trials import comparison_columns
from stimeq_lib.spelling import plain

EMPTY, UNKNOWN = -1, -2
NOTHING = {"", "none", "na", "n/a", "nan", "timeout", "[]"}
FILE = re.compile(r"(?:.*[/\\])?(.+)\.(png|jpe?g|gif|bmp|svg|wav|mp3|ogg)", re.IGNORECASE)


class Stimuli:
    """Finds the stimulus that a cell names, as its row of `Design.stimuli`."""

    def __init__(self, protocol: Protocol) -> None:
        self.names = protocol.stimulus_names
        self._numbers = {plain(_stem(name)): row for row, name in enumerate(self.names)}
        self._numbers |= {plain(name): row for row, name in enumerate(self.names)}

    def number(self, cell: str) -> int:
        if plain(cell) not in self._numbers and cell.startswith("[") and len(cell) > 2:
            cell, *others = listed(cell)
            if others:  # a compound
                return UNKNOWN
        spellings = [plain(cell), plain(_stem(cell))]
        if cell.lower().endswith(".wav"):  # PyMTS's examples call the sound of A1 A1s.wav
            spellings.append(spellings[1].removesuffix("s"))
        known = (self._numbers[spelling] for spelling in spellings if spelling in self._numbers)
        return next(known, EMPTY if plain(cell) in NOTHING else UNKNOWN)


def read_trials(rows: Rows, protocol: Protocol) -> Dealt:
    """The correct comparison is the one of the sample's class, so no log need name it."""
    design, stimuli, columns = protocol.design, Stimuli(protocol), ["sample", *comparison_columns(rows.text)]
    shown = np.column_stack([rows.read(column, stimuli.number) for column in columns])
    sound = rows.read("sound", stimuli.number)
    shown[:, 0] = np.where(
        (shown[:, 0] < 0) & (sound >= 0), sound, shown[:, 0]
    )  # the picture is a placeholder

    n_real = design.classes * design.members
    known = f"{', '.join(stimuli.names[:n_real]):.200}"
    rows.refuse(
        (shown == UNKNOWN).any(axis=1),
        lambda row: (
            f"unknown stimulus {row[columns[(shown[row.name] == UNKNOWN).argmax()]]!r:.60}. The design has "
            f"{known}. Mend the name, or list this stage under `skip` in a column map."
        ),
    )
    sample, comparisons = shown[:, 0], shown[:, 1:]
    rows.refuse(sample == EMPTY, lambda row: "has no sample. Fill it in, or remove the row.")
    rows.refuse(sample >= n_real, lambda row: "has a dummy as its sample. Check the columns.")
    rows.refuse(
        (comparisons >= 0).sum(axis=1) < 2, lambda row: "has fewer than two comparisons. Fill them in."
    )
    ordered = np.sort(comparisons, axis=1)
    twice = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1)
    rows.refuse(twice, lambda row: "shows one comparison twice. Check the row.")
    classes = _classes(rows, protocol, shown)
    correct = (comparisons >= 0) & (classes[:, 1:] == classes[:, :1])
    rows.refuse(
        correct.sum(axis=1) != 1,
        lambda row: (
            f"has {correct[row.name].sum()} comparisons of the sample's class, not one. Check the row, "
            "and that the design's classes are those that were used."
        ),
    )

    pair = pair_places(design)[sample // design.classes, comparisons[correct] % n_real // design.classes]
    return Dealt(pair, shown, correct.argmax(axis=1))


def read_choices(rows: Rows, trials: Dealt, protocol: Protocol, columns: ColumnMap) -> np.ndarray:
    """The position chosen on each trial, from 0, or `EMPTY`. A response is a stimulus, key or place."""
    on_screen, keys = trials.shown[:, 1:], list(map(plain, columns.keys))
    silent, stimuli = {word.lower() for word in columns.no_response}, Stimuli(protocol)
    named = rows.read("response", lambda cell: EMPTY if cell.lower() in silent else stimuli.number(cell))
    keyed = rows.read("response", lambda cell: keys.index(key) if (key := _key(cell)) in keys else UNKNOWN)
    filled = on_screen >= 0
    words = rows.read("response", _key)
    place = np.select(
        [keyed >= 0, words == "left", words == "right", np.isin(words, ["middle", "centre", "center"])],
        [keyed, filled.argmax(axis=1), _last(filled), _middle(filled)],
        UNKNOWN if keys else rows.read("response", _position),
    )
    by_name = (named >= 0) & (keyed < 0)
    chosen = filled & np.where(
        by_name[:, None], on_screen == named[:, None], np.arange(filled.shape[1]) == place[:, None]
    )
    chosen[named == EMPTY] = False
    rows.refuse(
        ~chosen.any(axis=1) & (named != EMPTY),
        lambda row: (
            f"the response {row['response']!r:.60} was not on screen. Give a comparison or its "
            "position, from 1. A column map can list response `keys`, and codes for `no_response`."
        ),
    )
    choices = np.where(chosen.any(axis=1), chosen.argmax(axis=1), EMPTY)
    rows.note(choices == EMPTY, "Scored as wrong, and counted as invalid: there is no response")

    logged, scored = rows.read("accuracy", accuracy), choices == trials.answer
    rows.refuse(
        (logged >= 0) & (logged != scored),
        lambda row: (
            f"the log has this response as {'wrong' if scored[row.name] else 'correct'}, and the design "
            "does not. Check the design's classes, and the order of the comparisons."
        ),
    )
    return choices


def _classes(rows: Rows, protocol: Protocol, shown: np.ndarray) -> np.ndarray:
    """The class of each stimulus shown. Where a relation is reversed, that depends on the stage."""
    design, steps = protocol.design, protocol.steps
    if not any(step.classes for step in steps):
        return shown % design.classes
    places: dict[str, set[int]] = {}
    for name, step in [*block_names(protocol).items(), *((step.name, step) for step in steps)]:
        places.setdefault(plain(name), set()).add([each.classes for each in steps].index(step.classes))
    known = {name: min(found) for name, found in places.items() if len(found) == 1}
    place = rows.read("label", lambda label: known.get(plain(label).removesuffix(".csv"), -1))
    rows.refuse(
        place < 0,
        lambda row: (
            "the protocol reverses a relation, so each trial needs the name of one of its stages, not "
            f"{row['label']!r:.60}. Add a column called stage."
        ),
    )
    return (
        np.array([step.stimulus_of(design).argsort() for step in steps])[place[:, None], shown]
        % design.classes
    )


def _stem(name: str) -> str:
    return file[1] if (file := FILE.fullmatch(name)) else name


def _key(cell: str) -> str:
    return plain(cell.strip("[]'\""))  # PsychoPy may log a key as a list of one


def _position(cell: str) -> int:
    """From 2, 2.0 or the authors' O_2."""
    return number(cell.strip("[]'\"").upper().removeprefix("O_")) - 1


def _last(filled: np.ndarray) -> np.ndarray:
    return filled.shape[1] - 1 - filled[:, ::-1].argmax(axis=1)


def _middle(filled: np.ndarray) -> np.ndarray:
    return np.where(filled.sum(axis=1) == 3, (filled.cumsum(axis=1) == 2).argmax(axis=1), UNKNOWN)
