"""People's trials, scored as agents' are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from stimeq_lib.analysis.history import relations_in, relations_met, with_shortcuts
from stimeq_lib.analysis.protocol_results import stage_table, with_derivation
from stimeq_lib.analysis.scores import MASTERY, PAIR, count_responses, reaches
from stimeq_lib.analysis.strategies import weigh_strategies
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.spelling import choose

UNNAMED = "unnamed"
"""The stage of a trial whose log names none."""


@dataclass(frozen=True, eq=False)
class Participants:
    """`responses` holds every trial, in each participant's order. `notes` says what reading them assumed."""

    protocol: Protocol = field(repr=False)
    responses: pd.DataFrame = field(repr=False)
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        order = {
            name: pd.CategoricalDtype(self.responses[name].unique()) for name in ("participant", "stage")
        }
        object.__setattr__(self, "responses", self.responses.astype(order))

    @property
    def names(self) -> list[str]:
        return list(self.responses["participant"].cat.categories)

    @property
    def label(self) -> str:
        """For figures and tables: how many there are, and whether any are simulated."""
        n, simulated = len(self.names), len(self.simulated)
        said = f"{n:,} {'simulated ' * (simulated == n)}participant{'s' * (n != 1)}"
        return f"{said}, {simulated:,} of them simulated" if 0 < simulated < n else said

    @cached_property
    def simulated(self) -> pd.Series:
        """The strategy that generated each participant who is simulated."""
        marked = self.responses[self.responses["simulated"] != ""]
        return marked.groupby("participant", observed=True)["simulated"].first()

    @cached_property
    def trials(self) -> pd.DataFrame:
        """`responses`, with each trial's derivation and shortcuts, given the training that went before it."""
        trials = with_shortcuts(with_derivation(self.responses, self.protocol), self.protocol.design)
        return trials.astype({"test": self.responses["test"].dtype})

    @cached_property
    def stages(self) -> pd.DataFrame:
        """A row per participant and stage. Trials to criterion include the block that meets it.

        A short block that ends a log was cut short, and cannot meet it. Nor can any but the last of an
        unnamed stage, whose earlier blocks may have taught only some of the pairs.
        """
        training, by = self.responses[self.responses["phase"] == "training"], ["participant", "stage"]
        blocks = count_responses(training, [*by, "block"]).astype({"stage": object})
        blocks["accuracy"] = blocks["n_correct"] / blocks["n_trials"]
        groups, planned = blocks.groupby(by, observed=True, sort=False), self.protocol.stages
        criterion = blocks["stage"].map({stage.name: stage.mastery for stage in planned}).astype(float)
        length = blocks["stage"].map({stage.name: stage.n_trials for stage in planned}).astype(float)
        ends = self.responses.drop_duplicates("participant", keep="last").query("phase == 'training'")
        cut_short = _among(blocks, ends) & (blocks["n_trials"] < groups["n_trials"].shift().fillna(length))
        judged = ~cut_short & ((blocks["stage"] != UNNAMED) | (groups.cumcount(ascending=False) == 0))
        met = judged & reaches(blocks["accuracy"], criterion.fillna(self.protocol.mastery))
        blocks["met_at"] = groups["n_trials"].cumsum().where(met)
        return stage_table(blocks, by)

    @cached_property
    def mastered(self) -> pd.Series:
        """Whether each was taught every select pair, and met the criterion of the last stage given.

        Someone who began the protocol's own stages must also have met that of its last.
        With no training logged, a baseline test decides; with neither, it is taken that they did.
        """
        stages, planned = self.stages, [stage.name for stage in self.protocol.stages]
        final = stages["stage"].isin(planned[-1:]) & stages["mastered"]
        groups = stages.assign(began=stages["stage"].isin(planned[:-1]), final=final).groupby(
            "participant", observed=True
        )
        last = groups["mastered"].last() & (
            groups["final"].any() | ~groups["began"].any() | ~groups["stage"].last().isin(planned)
        )
        taught = self.relations.query("relation == 'select'")["participant"].value_counts()
        last &= taught.reindex(last.index) == relations_in(self.protocol.design)["select"]
        tested = self.responses.query("phase == 'test' and test == 'baseline'")
        baseline = reaches(tested.groupby("participant", observed=True)["is_correct"].mean(), MASTERY)
        return pd.Series(
            dict.fromkeys(self.names, True) | baseline.to_dict() | last.to_dict(), name="mastered"
        )

    @cached_property
    def relations(self) -> pd.DataFrame:
        """The select and reject pairs that each participant met."""
        return relations_met(self.responses, self.protocol.design)

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """Which strategy explains each participant's choices best."""
        return weigh_strategies(self.responses, self.protocol.design)

    def scores(self, by: str | Sequence[str] = "derived") -> pd.DataFrame:
        """Each participant's accuracy in tests. Without a baseline test, the last training block stands in.

        `by` takes any of derived, test, nodes, stage, block, shortcut_free, sample_member and
        comparison_member.
        """
        known = ["derived", "nodes", "stage", "block", "shortcut_free", *PAIR]
        levels = [choose("column", known, name) for name in ([by] if isinstance(by, str) else by)]
        scores = count_responses(self._scored, ["participant", *levels]).sort_values(["participant", *levels])
        return scores.assign(
            accuracy=scores["n_correct"] / scores["n_trials"],
            invalid_rate=scores["n_invalid"] / scores["n_trials"],
            mastered=self.mastered[scores["participant"].astype(str)].to_numpy(),
        ).reset_index(drop=True)

    @cached_property
    def _scored(self) -> pd.DataFrame:
        trials = self.trials
        tests, training = trials["phase"] == "test", trials["phase"] == "training"
        tested = trials["participant"].isin(trials.loc[tests & (trials["test"] == "baseline"), "participant"])
        last = trials[training & ~tested].drop_duplicates("participant", keep="last")
        return trials[tests | (training & _among(trials, last))]


def _among(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """Whether each row is of the same block as one of the others."""
    these, those = (pd.MultiIndex.from_frame(t[["participant", "stage", "block"]]) for t in (rows, others))
    return these.isin(those)
