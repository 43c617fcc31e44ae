"""Tables of participants, one by one and as a group."""

import pandas as pd
from scipy.stats import binomtest

from stimeq_lib.analysis.history import relations_in
from stimeq_lib.analysis.participants import Participants
from stimeq_lib.analysis.scores import COUNTS
from stimeq_lib.analysis.spread import seed_spread
from stimeq_lib.analysis.strategies import STRATEGIES
from stimeq_lib.views.seeds import mean_and_interval
from stimeq_lib.views.tables import KEY, Table

MAX_BLOCKS = 40


def training_table(people: Participants) -> Table:
    """Trials to criterion in each stage."""
    groups = people.stages.groupby("stage", sort=False)
    data = pd.DataFrame({"reached it": groups.size(), "met its criterion": groups["mastered"].sum()})
    data = data.join(groups["trials_to_criterion"].agg(median="median", fewest="min", most="max"))
    caption = f"Trials to criterion ({people.label})." if len(data) else "No training was logged."
    return Table(data, caption, decimals=0)


def group_table(people: Participants) -> Table:
    """Each test's mean, and the share who pass it."""
    spread = _spread(people.scores(), "derived")
    data = pd.DataFrame({"participants": spread["learners"], "mastered training": spread["seeds"]})
    data["mean"] = mean_and_interval(spread)
    data["reach 0.90"] = [
        _share(round(share * n), n) for share, n in zip(spread["mastery"], spread["learners"], strict=True)
    ]
    caption = (
        f"Test scores ({people.label}), with 95% intervals. A mean is over those who mastered training; "
        "the others count as not reaching 0.90."
    )
    return Table(data.rename_axis(None), caption)


def individual_table(people: Participants) -> Table:
    """Each participant's scores."""
    scores = _by_participant(people, people.scores(), "derived")
    training = people.stages.groupby("participant", observed=True)["n_trials"].sum()
    data = scores.assign(
        **{"training trials": training.reindex(scores.index, fill_value=0)},
        mastered=people.mastered.map({True: "yes", False: "no"}),
    )
    return Table(data, f"Scores of {people.label}. {KEY}", list(scores.columns))


def blocks_table(people: Participants) -> Table:
    """Derived trials by test block, which shows delayed emergence and the effect of retraining."""
    scores = people.scores(["stage", "block", "test"]).query("test != 'baseline'")
    totals = scores.groupby(["participant", "stage", "block"], observed=True)[COUNTS].sum().reset_index()
    totals["name"] = totals["stage"].astype(str) + totals["block"].map(
        lambda n: f" ({n})" if n > 1 else ""
    ).astype(str)
    names = totals.sort_values(["stage", "block"])["name"].unique()
    if not 1 < len(names) <= MAX_BLOCKS:
        return Table(pd.DataFrame(), f"No table by test block: there are {len(names)}. See test_blocks.csv.")
    data = _by_participant(people, totals.assign(accuracy=totals["n_correct"] / totals["n_trials"]), "name")
    caption = f"Derived trials by test block ({people.label}). A number in brackets is a repeat. {KEY}"
    return Table(data[names], caption, list(names))


def nodes_table(people: Participants) -> Table:
    """Transitivity and combined tests by their number of nodes, for the group and then for each."""
    scores = people.scores(["test", "nodes"]).query("test == 'transitivity'")
    if scores.empty:
        return Table(pd.DataFrame(), "No tested pair has a node between its members.")
    group = mean_and_interval(_spread(scores, "nodes")).to_frame("mean (95% interval)").T
    data = pd.concat([group, _by_participant(people, scores, "nodes").astype(object)]).sort_index(axis=1)
    return Table(data.rename_axis(columns="nodes"), f"Transitivity and combined tests ({people.label}).")


def shortcuts_table(people: Participants) -> Table:
    """The pairs that each participant met, and their scores with and without the help of shortcuts."""
    data = pd.DataFrame(index=people.names)
    for relation, total in relations_in(people.protocol.design).items():
        met = people.relations.query("relation == @relation")["participant"].value_counts()
        data[f"{relation} pairs met, of {total}"] = met.astype("Int64")
    tests = people.trials.query("phase == 'test' and test != 'baseline'")
    for name, free in {"a shortcut helps": False, "shortcut-free": True}.items():
        groups = tests[tests["shortcut_free"] == free].groupby("participant", observed=False)["is_correct"]
        data[f"{name}: trials"], data[f"{name}: score"] = groups.size(), groups.mean()
    caption = f"Derived test trials, by whether a shortcut beats guessing on them ({people.label}). {KEY}"
    return Table(data, caption, [name for name in data if name.endswith("score")])


def strategy_counts(people: Participants) -> Table:
    """How many participants each strategy explains. Simulated ones are set against what generated them."""
    found = people.strategies
    verdicts = found["strategy"] + found["why"].map(lambda why: why and f" ({why})")
    made_by = [
        f"generated by {people.simulated[name]}" if name in people.simulated else "participants"
        for name in found.index
    ]
    data = pd.crosstab(verdicts, pd.Series(made_by, found.index)).rename_axis(index=None, columns=None)
    return Table(data, f"The strategy that explains the choices best ({people.label}).")


def strategy_table(people: Participants) -> Table:
    """Each participant's strategy, with the probability of each."""
    data = people.strategies.rename(columns={"n_trials": "trials"}).rename_axis(None)
    caption = (
        f"Strategies of {people.label}. Agreement is the share of choices that the best one allows. The last "
        f"{len(STRATEGIES)} columns are probabilities, given that one of these strategies is right."
    )
    return Table(data, caption)


def _spread(scores: pd.DataFrame, by: str) -> pd.DataFrame:
    return seed_spread(scores, [by]).sort_index()


def _by_participant(people: Participants, scores: pd.DataFrame, columns: str) -> pd.DataFrame:
    data = scores.pivot_table("accuracy", "participant", columns, observed=True)
    return data.set_axis(list(data.columns), axis=1).reindex(people.names).rename_axis(None)


def _share(passed: int, n: int) -> str:
    low, high = binomtest(passed, n).proportion_ci(method="wilson")
    return f"{passed} of {n} ({low:.0%}–{high:.0%})"
