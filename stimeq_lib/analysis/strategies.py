"""Which strategy explains a person's choices on derived test trials. The method is ours.

A strategy allows some of a trial's comparisons, and guesses among them. A person follows it except on a
share of trials, their lapses, on which they guess among all. People tend to repeat even an arbitrary
choice, so all the trials of one sample and correct comparison together weigh as one.
"""

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from stimeq_lib.analysis.history import REJECT, SELECT, History, histories
from stimeq_lib.analysis.shortcuts import picking
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.trials import comparison_columns

STRATEGIES = ("equivalence", "exclusion", "reject control", "position", "guessing")
LAPSES = np.linspace(0.01, 0.49, 25)
"""The lapse rates that evidence is averaged over. With more, a person is mostly guessing."""
BAYES_FACTOR = 10
"""The best strategy must be this many times as likely as another to rule that one out."""
SAME, TOO_FEW, NO_TRIALS = "the design cannot tell them apart", "too little evidence", "no derived trials"


def predictions(history: History) -> dict[str, np.ndarray]:
    """The chance of each position on each trial, for each version of each strategy."""
    shown = history.shown
    versions = {
        "equivalence": [history.linked(SELECT)],
        "exclusion": [history.relation()],
        "reject control": [~history.linked(REJECT)],
        "position": list(np.eye(shown.shape[1] - 1)),
        "guessing": [np.zeros(1)],
    }
    return {name: np.stack([picking(shown, values) for values in each]) for name, each in versions.items()}


def weigh_strategies(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """A row per participant: the `strategy` or strategies left standing, and each one's probability.

    `agreement` is the share of choices that the best one allows, once guessing is ruled out.
    `why` explains a tie.
    """
    chosen = np.column_stack([trials[column] == trials["response"] for column in comparison_columns(trials)])
    counts = ((trials["phase"] == "test") & (trials["test"] != "baseline")).to_numpy() & chosen.any(axis=1)
    relation = [trials[column] for column in ("participant", "sample", "correct")]
    repeats = pd.Series(counts, trials.index).groupby(relation, observed=True).transform("sum").to_numpy()
    table = {}
    for name, rows, history in histories(trials, design):
        predicted = {strategy: each[:, counts[rows]] for strategy, each in predictions(history).items()}
        counted = rows[counts[rows]]
        table[name] = _weigh(predicted, chosen[counted], 1 / repeats[counted])
    columns = ["strategy", "why", "n_trials", "agreement", *STRATEGIES]
    return pd.DataFrame(list(table.values()), pd.Index(table, name="participant"), columns)


def _weigh(predicted: dict[str, np.ndarray], chosen: np.ndarray, weights: np.ndarray) -> dict[str, object]:
    if not len(chosen):
        return {"strategy": "unknown", "why": NO_TRIALS, "n_trials": 0}
    of_choice = {strategy: each[:, chosen] for strategy, each in predicted.items()}  # (versions, trials)
    lapses = LAPSES[:, None, None]
    fits = {
        strategy: np.log((1 - lapses) * chances + lapses * of_choice["guessing"]) @ weights
        for strategy, chances in of_choice.items()
    }
    evidence = {strategy: logsumexp(fit) - np.log(fit.size) for strategy, fit in fits.items()}
    best = max(evidence, key=evidence.__getitem__)
    standing = [each for each in STRATEGIES if evidence[best] - evidence[each] < np.log(BAYES_FACTOR)]
    alike = all(np.array_equal(predicted[each], predicted[best]) for each in standing)
    total = logsumexp(list(evidence.values()))
    return {
        "strategy": " or ".join(standing),
        "why": "" if len(standing) == 1 else SAME if alike else TOO_FEW,
        "n_trials": len(chosen),
        "agreement": np.nan if "guessing" in standing else (of_choice[best] > 0).mean(axis=1).max(),
    } | {strategy: np.exp(each - total) for strategy, each in evidence.items()}
