"""Figures of participants, one by one and as a group."""

from collections.abc import Sequence

import pandas as pd

from stimeq_lib.analysis.participants import Participants
from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.errors import StimeqError
from stimeq_lib.views.protocols import pair_grid
from stimeq_lib.views.seeds import seed_plot
from stimeq_lib.views.style import Plate

MAPS_SHOWN = 15


def score_plot(people: Participants) -> Plate:
    """A dot per participant on each test, and again on its trials that are free of shortcuts."""
    free = people.scores(["derived", "shortcut_free"]).query("shortcut_free and derived != 'baseline'")
    scores = pd.concat(
        [people.scores().assign(trials="all trials"), free.assign(trials="shortcut-free trials")]
    )
    scores = scores.sort_values(["trials", "derived"])
    mastered = people.mastered.sum()
    title = f"{people.protocol.name}: {people.label}. The {mastered:,} who mastered training are shown."
    return seed_plot(scores, ["derived"], "trials", title, chance=people.protocol.design.chance)


def pair_maps(people: Participants, names: Sequence[str] | None = None) -> Plate:
    """Accuracy on each pair of members: the mean of those who mastered training, then each one named."""
    shown = people.names[:MAPS_SHOWN] if names is None else [names] if isinstance(names, str) else names
    if unknown := set(shown) - set(people.names):
        raise StimeqError(f"there is no participant {min(unknown)!r}. Their names are in `.names`.")
    scores = people.scores(PAIR[1:])
    maps = [(f"Mean of {people.mastered.sum():,}", scores[scores["mastered"]])]
    maps += [(name, scores[scores["participant"] == name]) for name in shown]
    some = f", {len(shown)} of them shown" if len(shown) < len(people.names) else ""
    return pair_grid(people.protocol, maps, people.label + some)
