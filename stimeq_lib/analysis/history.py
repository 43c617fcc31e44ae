"""What one person had been taught when each of their trials came up.

The audit asks what a whole design teaches. A person meets only some of its pairs, and may be tested between
stages, so here each trial is judged on the training that went before it.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from stimeq_lib.analysis.audit import judged
from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.analysis.shortcuts import WAYS, WITHOUT_FEEDBACK, Showings, cue_chances, feedback_chances
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.trial_list import protocol_for, trial_list
from stimeq_lib.mts.trials import comparison_columns, stimulus_numbers, trained_relations

SELECT, REJECT = 1, -1


class History:
    """`shown` and `answers` are as from `stimulus_numbers`, and `training` marks the trials with feedback."""

    def __init__(self, design: Design, shown: np.ndarray, answers: np.ndarray, training: np.ndarray) -> None:
        self.shown, self.answers, self._design, self._training = shown, answers, design, training
        self._now = np.arange(len(shown))[:, None]
        when, lessons, reinforced = np.flatnonzero(training), shown[training], answers[training]
        if not training.any():  # it was not logged, so all of baseline is taken as met
            lessons, reinforced = _whole_baseline(design)
            when = np.full(len(lessons), -1)
        rows, positions = np.nonzero(lessons[:, 1:] >= 0)
        self._when, self._kind = when[rows], np.where(positions == reinforced[rows], SELECT, REJECT)
        self._sample, self._comparison = lessons[rows, 0], lessons[rows, 1 + positions]
        self._n_stimuli = 1 + int(max(shown.max(), lessons.max()))

    def pairs_met(self, kind: int) -> np.ndarray:
        """Rows of sample, comparison and the trial on which that pair was first taught, in that order."""
        lessons = np.column_stack([self._sample, self._comparison, self._when])[self._kind == kind]
        return lessons[np.sort(np.unique(lessons[:, :2] @ [self._n_stimuli, 1], return_index=True)[1])]

    def relation(self) -> np.ndarray:
        """Of each comparison to its trial's sample: `SELECT`, `REJECT`, or 0 if none had been taught."""
        taught = []
        for kind in (SELECT, REJECT):
            sample, comparison, when = self.pairs_met(kind).T
            since = self._never()
            since[sample, comparison] = when
            taught.append(self._by_then(since))
        return np.select(taught, [SELECT, REJECT], 0)

    def linked(self, kind: int) -> np.ndarray:
        """Whether each comparison was the sample, or was joined to it by a chain of this kind of pair."""
        since, group = self._never(), np.arange(self._n_stimuli)
        np.fill_diagonal(since, -1)
        for sample, comparison, when in self.pairs_met(kind):
            if group[sample] != group[comparison]:
                one, other = group == group[sample], group == group[comparison]
                since[np.ix_(one, other)] = since[np.ix_(other, one)] = when
                group[other] = group[sample]
        return self._by_then(since)

    def shortcuts(self, stages: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """Each shortcut's chance on each trial, as in the audit. `stages` numbers each trial's, from 1."""
        stages = np.ones(len(self.shown), int) if stages is None else stages
        showings, reinforced = self._times_before(self._kind != 0), self._times_before(self._kind == SELECT)
        reliability = np.where(showings > 0, reinforced / np.maximum(showings, 1), self._design.chance)
        return feedback_chances(self.shown, self.answers, self.relation(), reliability) | self._cues(stages)

    def _cues(self, stages: np.ndarray) -> dict[str, np.ndarray]:
        """Worked out once for each run of test trials. Training trials get none."""
        chances = {way: np.full(len(self.shown), np.nan) for way in WITHOUT_FEEDBACK}
        tests, counted = np.flatnonzero(~self._training), 0
        showings = Showings(self._n_stimuli, stages.max(), self._design.comparisons)
        shown_by_then = np.searchsorted(self._when, tests)
        for upto in np.unique(shown_by_then):
            new, rows, counted = slice(counted, upto), tests[shown_by_then == upto], upto
            showings.add(self._sample[new], self._comparison[new], stages[self._when[new]])
            for way, chance in cue_chances(self.shown[rows], self.answers[rows], showings).items():
                chances[way][rows] = chance
        return chances

    def _times_before(self, counted: np.ndarray) -> np.ndarray:
        """How often each comparison's member had been among the `counted` showings.

        Counted for single stimuli, the luck of the draw would make one of every three look preferable.
        """
        span, classes = np.int64(len(self.shown) + 1), self._design.classes
        events = np.sort(self._comparison[counted] // classes * span + self._when[counted] + 1)
        start = self.shown[:, 1:] // classes * span
        return np.searchsorted(events, start + self._now + 1) - np.searchsorted(events, start)

    def _never(self) -> np.ndarray:
        return np.full((self._n_stimuli, self._n_stimuli), len(self.shown), np.int32)

    def _by_then(self, since: np.ndarray) -> np.ndarray:
        return since[self.shown[:, :1], self.shown[:, 1:]] < self._now


def histories(trials: pd.DataFrame, design: Design) -> Iterator[tuple[str, np.ndarray, History]]:
    """Each participant, the places of their rows, and their history."""
    (shown, answers), training = stimulus_numbers(trials), (trials["phase"] == "training").to_numpy()
    for name, rows in trials.groupby("participant", observed=True, sort=False).indices.items():
        yield name, rows, History(design, shown[rows], answers[rows], training[rows])


def with_shortcuts(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Participants' trials, with each shortcut's chance, and whether each is `solved` or `shortcut_free`."""
    chances, stages = np.empty((len(trials), len(WAYS))), pd.factorize(trials["stage"])[0]
    for _, rows, history in histories(trials, design):
        numbers = np.cumsum(np.diff(stages[rows], prepend=-2) != 0)
        chances[rows] = np.column_stack(list(history.shortcuts(numbers).values()))
    guessing = 1 / trials[comparison_columns(trials)].notna().sum(axis=1)
    trials = trials.assign(**dict(zip(WAYS, chances.T, strict=True)), weight=1)
    return judged(trials, guessing, ["participant", "phase", *PAIR]).drop(columns="weight")


def relations_met(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """Each select and reject pair that each participant met, and the trial on which they first did."""
    met = {
        (name, relation): pd.DataFrame(
            history.pairs_met(kind), columns=["sample", "comparison", "first_trial"]
        )
        for name, _, history in histories(trials, design)
        for relation, kind in {"select": SELECT, "reject": REJECT}.items()
    }
    table = pd.concat(met, names=["participant", "relation"]).droplevel(-1).reset_index()
    for column in ("sample", "comparison"):
        table[column] = pd.Categorical.from_codes(table[column], dtype=trials["sample"].dtype)
    return table.assign(first_trial=table["first_trial"] + 1).query("first_trial > 0")


def relations_in(design: Design) -> dict[str, int]:
    """How many select and reject pairs the whole design has."""
    relations = trained_relations(design).to_numpy()
    return {"select": int((relations == SELECT).sum()), "reject": int((relations == REJECT).sum())}


@cache
def _whole_baseline(design: Design) -> tuple[np.ndarray, np.ndarray]:
    trials = trial_list(protocol_for(design), participants=1, seed=0, max_run=10)
    return stimulus_numbers(trials[trials["phase"] == "training"])
