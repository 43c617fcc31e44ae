"""Scores split finer than the paper's three tests: by relation, sample, direction, nodes and shortcuts."""

from collections.abc import Sequence

import networkx as nx
import pandas as pd

from stimeq_lib.analysis.audit import audit_pairs
from stimeq_lib.analysis.scores import PAIR, RUN, score_tests, scores_by
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import DERIVED, Design
from stimeq_lib.spelling import choose

DERIVED_RELATIONS = ("reflexivity", "symmetry", "forward transitivity", "combined")


def describe_pairs(design: Design) -> pd.DataFrame:
    """Each tested pair of members, with what it takes to derive it and whether it is `shortcut_free`.

    `nodes` counts the members that lie between the two along trained pairs. `direction` is forward when
    trained pairs lead from the sample to the comparison, backward when they lead the other way, and mixed
    otherwise. `derived` splits the paper's transitivity into forward transitivity and combined tests,
    which need symmetry as well.
    """
    return audit_pairs(design).merge(derivations(design))


def derivations(design: Design) -> pd.DataFrame:
    """The part of `describe_pairs` that needs no audit."""
    trained = nx.DiGraph(design.pairs["baseline"])
    steps = dict(nx.all_pairs_shortest_path_length(trained.to_undirected()))
    leads_to = {member: nx.descendants(trained, member) for member in trained}

    def describe(test: str, sample: str, comparison: str) -> tuple[str, str, int]:
        if sample == comparison:
            return test, "none", 0
        forward, backward = comparison in leads_to[sample], sample in leads_to[comparison]
        transitivity = "forward transitivity" if forward else "combined"
        direction = "forward" if forward else "backward" if backward else "mixed"
        return transitivity if test == "transitivity" else test, direction, steps[sample][comparison] - 1

    tested = [(test, *pair) for test in DERIVED for pair in design.pairs[test]]
    rows = [(*pair, *describe(*pair)) for pair in tested]
    pairs = pd.DataFrame(rows, columns=[*PAIR, "derived", "direction", "nodes"])
    return pairs.astype({"derived": pd.CategoricalDtype(DERIVED_RELATIONS, ordered=True)})


def break_down(
    pairs: pd.DataFrame, design: Design, by: str | Sequence[str], where: str | None = None
) -> pd.DataFrame:
    """Each run's accuracy on one condition's tests, for each level of some columns of `describe_pairs`.

    `where` picks the pairs, as in `DataFrame.query`: "shortcut_free" leaves those that no shortcut helps
    with. As in `scores.csv`, `mastered` says whether the run mastered baseline.
    """
    described = describe_pairs(design)
    pairs = pairs.merge(pd.DataFrame([design.condition]))
    scores = score_tests(pairs)
    tested = scores[scores["n_trials"] > 0]  # not those that diverged
    if scores.empty or (tested["n_trials"] != tested["test"].map(design.trial_counts)).any():
        raise StimeqError(
            f"these results are not of {design.label} at its sizes. Take the design from their params."
        )
    pairs = pairs.merge(scores[[*RUN, "test", "mastered"]])
    pairs = pairs.merge(described.query(where) if where else described)
    levels = [choose("column", described, name) for name in ([by] if isinstance(by, str) else by)]
    return scores_by(pairs, ["mastered", *levels], sort=True)[[*RUN, "mastered", *levels, "accuracy"]]
