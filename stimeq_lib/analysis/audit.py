"""Which test trials can be passed without equivalence. Nothing is trained: every score is exact."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.analysis.shortcuts import (
    SHORTCUTS,
    TOLERANCE,
    WAYS,
    WITH_FEEDBACK,
    WITHOUT_FEEDBACK,
    Showings,
    cue_chances,
    feedback_chances,
)
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CONDITION, Design
from stimeq_lib.mts.protocol import Protocol, Relation
from stimeq_lib.mts.trials import make_trials, stimuli_by_class, stimulus_numbers, unordered_tests

ALWAYS_SHOWN = [*WITH_FEEDBACK, "cooccurrence"]


def audit_trials(design: Design | Protocol) -> pd.DataFrame:
    """Every test trial, with each shortcut's chance of passing it. At 1, the shortcut solves the trial."""
    trials = make_trials(design_of(design))
    trials = _with_chances(trials[trials["test"] != "baseline"], design)
    if isinstance(design, Protocol):
        return design.named(trials[design.times_tested(trials) > 0].reset_index(drop=True))
    return trials


def audit(design: Design | Protocol) -> pd.DataFrame:
    """One row per test: each shortcut's exact score, the share of trials that one solves, and a verdict.

    A protocol draws its negatives afresh for each learner, so its scores are expectations over those draws.
    """
    return audit_summary(_judged_tests(design), design_of(design).chance)


def audit_pairs(design: Design | Protocol) -> pd.DataFrame:
    """Each shortcut's exact score on each tested pair, and whether none beats guessing on it."""
    trials = _judged_tests(design)
    pairs = _means(trials, PAIR, WAYS)
    pairs["shortcut_free"] = trials.groupby(PAIR, observed=True)["shortcut_free"].all()
    return pairs.reset_index().astype(dict.fromkeys(PAIR, str))


def judged(trials: pd.DataFrame, chance: float | pd.Series, by: Sequence[str] = PAIR) -> pd.DataFrame:
    """Trials with their chances and `weight`, and now with whether each is `solved` or `shortcut_free`.

    A shortcut counts on a pair of members only if it beats guessing over that pair's trials. One that merely
    favours class 1 is right on class 1's trials, and no better than guessing.
    """
    gains = trials[WAYS].sub(chance, axis=0)
    over_pair = gains.mul(trials["weight"], axis=0).groupby([trials[c] for c in by], observed=True)
    counts = over_pair.transform("mean") > TOLERANCE
    return trials.assign(
        solved=(counts & (trials[WAYS] == 1)).any(axis=1),
        shortcut_free=~(counts & (gains > TOLERANCE)).any(axis=1),
    )


def audit_summary(trials: pd.DataFrame, chance: float) -> pd.DataFrame:
    """The table of `audit`, from `judged` trials."""
    tests = trials.groupby("test", observed=True)
    table = _means(trials, ["test"], [*WAYS, "solved"])
    table.insert(0, "n_trials", tests["weight"].sum().round().astype(int))
    free = tests["shortcut_free"].all()
    table["verdict"] = [_verdict(str(test), row, chance, free[test]) for test, row in table.iterrows()]
    return table.set_axis(table.index.astype(str))


def at_chance(table: pd.DataFrame, chance: float) -> list[str]:
    """The shortcuts that a short account of an audit can leave out."""
    level = ((table[WAYS] - chance).abs() <= TOLERANCE).all()
    return [way for way in WAYS if level[way] and way not in ALWAYS_SHOWN]


def exclusion_scores(designs: Sequence[Design]) -> pd.DataFrame:
    """The exact `accuracy` of exclusion on each condition's tests: the probabilistic agent's expectation."""
    exact = {tuple(design.condition.values()): audit(design)["exclusion"] for design in designs}
    return pd.concat(exact, names=CONDITION).rename("accuracy").reset_index()


def design_of(given: Design | Protocol) -> Design:
    if not isinstance(given, Design | Protocol):
        raise StimeqError("give a Design, or a protocol as `read_protocol(path)` returns it.")
    return given.design if isinstance(given, Protocol) else given


def _judged_tests(given: Design | Protocol) -> pd.DataFrame:
    """No shortcut looks at positions, so one trial stands for every order of its comparisons."""
    design = design_of(given)
    trials = unordered_tests(design)
    if isinstance(given, Protocol):
        trials["weight"] = (
            given.times_tested(trials) * trials["weight"] / design.n_layouts(design.test_negatives)
        )
    return judged(_with_chances(trials[trials["weight"] > 0], given), design.chance)


def _with_chances(tests: pd.DataFrame, given: Design | Protocol) -> pd.DataFrame:
    design, (shown, answers) = design_of(given), stimulus_numbers(tests)
    once_each = [
        Counter(Relation(pair, i) for pair in design.pairs["baseline"] for i in range(design.classes))
    ]
    relation, reliability = _taught(design, _showings(design, once_each))
    stages = once_each
    if isinstance(given, Protocol) and given.stages:  # as if each stage were mastered at its first block
        stages = [
            Counter({r: n * (stage.max_blocks if stage.fixed else 1) for r, n in stage.counts.items()})
            for stage in given.stages
        ]
    chances = feedback_chances(
        shown, answers, relation[shown[:, :1], shown[:, 1:]], reliability[shown[:, 1:]]
    )
    return tests.reset_index(drop=True).assign(
        **chances, **cue_chances(shown, answers, _showings(design, stages))
    )


def _showings(design: Design, stages: Sequence[Counter[Relation]]) -> Showings:
    """Negatives share a relation's trials equally. Counts are scaled by their number, so as to stay whole."""
    showings = Showings(2 * design.classes * design.members, len(stages), design.comparisons)
    stimuli = {pair: stimuli_by_class(design, "baseline", pair) for pair in design.pairs["baseline"]}
    for number, stage in enumerate(stages, 1):
        for (pair, i), n_trials in stage.items():
            sample, correct, negatives = stimuli[pair][i]
            showings.add(sample, correct, number, n_trials * len(negatives))
            showings.add(sample, negatives, number, n_trials * (design.comparisons - 1))
    return showings


def _taught(design: Design, showings: Showings) -> tuple[np.ndarray, np.ndarray]:
    """Select (1) and reject (-1) relations, and the share of its showings on which each stimulus was correct.

    A stimulus that was never a comparison gets the share of an average one.
    """
    same_class = np.equal.outer(*[np.arange(len(showings.times)) % design.classes] * 2)
    shown, reinforced = showings.times.sum(axis=0), (showings.times * same_class).sum(axis=0)
    reliability = np.divide(reinforced, shown, out=np.full(len(shown), design.chance), where=shown > 0)
    return np.where(same_class, 1, -1) * (showings.times > 0), reliability


def _means(trials: pd.DataFrame, by: Sequence[str], columns: list[str]) -> pd.DataFrame:
    keys, weights = [trials[column] for column in by], trials["weight"]
    totals = trials[columns].mul(weights, axis=0).groupby(keys, observed=True).sum()
    return totals.div(weights.groupby(keys, observed=True).sum(), axis=0)


def _verdict(test: str, row: pd.Series, chance: float, free: bool) -> str:
    scores, sentences = row[WAYS].astype(float).round(9), []
    for family, without in ((WITH_FEEDBACK, "equivalence"), (WITHOUT_FEEDBACK, "equivalence or feedback")):
        if scores[best := scores[list(family)].idxmax()] > chance + TOLERANCE:
            guessing = "" if scores[best] == 1 else " (guessing at ties)"
            sentences.append(
                f"{scores[best]:.0%} of {test} trials can be passed without {without}, "
                f"by {family[best]}{guessing}."
            )
    if not sentences:
        sentences.append(
            f"No shortcut beats guessing ({chance:.0%}) on {test} trials."
            if free
            else f"Shortcuts beat guessing on some {test} trials, and lose as much on others."
        )
        sentences += ["Identity matching passes them all."] * (test == "reflexivity")
    if scores[worst := scores.idxmin()] < chance - TOLERANCE:
        sentences.append(f"A learner would score {scores[worst]:.0%}, below chance, by {SHORTCUTS[worst]}.")
    return " ".join(sentences)
