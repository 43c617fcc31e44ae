"""Which test trials can be passed without equivalence. Nothing is trained: every score is exact."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from stimeq_lib.analysis.expectation import mean_chance, share_solved
from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.analysis.shortcuts import (
    SHORTCUTS,
    TOLERANCE,
    WAYS,
    WITH_FEEDBACK,
    WITHOUT_FEEDBACK,
    Showings,
    chances,
    cue_values,
    feedback_values,
)
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CONDITION, DERIVED, Design
from stimeq_lib.mts.protocol import Protocol, Relation
from stimeq_lib.mts.trials import make_trials, stimuli_by_class, stimulus_numbers

ALWAYS_SHOWN = [*WITH_FEEDBACK, "cooccurrence"]


def audit_trials(design: Design | Protocol) -> pd.DataFrame:
    """Every test trial, with each shortcut's chance of passing it. At 1, the shortcut solves the trial."""
    trials = make_trials(design_of(design))
    trials = trials[trials["test"] != "baseline"].reset_index(drop=True)
    shown, answers = stimulus_numbers(trials)
    trials = trials.assign(**chances(shown, answers, _values(shown, design)))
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
    gains, counts = trials[WAYS].sub(chance, axis=0), _helps(trials, chance, by)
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
    """As `judged`, with a row for each tested relation, which stands for all its trials."""
    design = design_of(given)
    relations, candidates = _tested_relations(given)
    shown, lower = design.comparisons - 1, {}
    for way, values in _values(candidates, given).items():
        lead = values[:, :1] - values[:, 1:].astype(float)
        lower[way] = lead > TOLERANCE
        relations[way] = mean_chance(lower[way], np.abs(lead) <= TOLERANCE, shown)
    helps = _helps(relations, design.chance, PAIR)
    beaten_by = sum((lower[way] & helps[[way]].to_numpy()) << bit for bit, way in enumerate(WAYS))
    solved = share_solved(np.asarray(beaten_by), shown) if len(relations) else 0
    return relations.assign(solved=solved, shortcut_free=~helps.any(axis=1))


def _tested_relations(given: Design | Protocol) -> tuple[pd.DataFrame, np.ndarray]:
    """Each with its `weight` in trials; and a row of its sample, correct comparison and all negatives."""
    design, rows, candidates = design_of(given), [], []
    tested = (
        sum((Counter(test.counts) for test in given.tests), Counter())
        if isinstance(given, Protocol)
        else None
    )
    for test in DERIVED:
        for pair in design.pairs[test]:
            for i, (sample, correct, negatives) in enumerate(stimuli_by_class(design, test, pair)):
                weight = (
                    design.n_layouts(design.test_negatives) if tested is None else tested[Relation(pair, i)]
                )
                if weight:
                    rows.append((test, *pair, float(weight)))
                    candidates.append([sample, correct, *negatives])
    table = pd.DataFrame(rows, columns=[*PAIR, "weight"]).astype(
        {"test": pd.CategoricalDtype(DERIVED), "weight": float}
    )
    return table, np.array(candidates, int).reshape(-1, 2 + design.n_negatives(design.test_negatives))


def _helps(trials: pd.DataFrame, chance: float | pd.Series, by: Sequence[str]) -> pd.DataFrame:
    """Whether each shortcut beats guessing over the trials of each row's pair."""
    gains = trials[WAYS].sub(chance, axis=0).mul(trials["weight"], axis=0)
    keys = [trials[column] for column in by]
    weight = trials["weight"].groupby(keys, observed=True).transform("sum")
    return gains.groupby(keys, observed=True).transform("sum").div(weight, axis=0) > TOLERANCE


def _values(shown: np.ndarray, given: Design | Protocol) -> dict[str, np.ndarray]:
    """What each shortcut makes of the comparisons in each row, after the design's training."""
    design = design_of(given)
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
    with_feedback = feedback_values(relation[shown[:, :1], shown[:, 1:]], reliability[shown[:, 1:]])
    return with_feedback | cue_values(shown, _showings(design, stages))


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
