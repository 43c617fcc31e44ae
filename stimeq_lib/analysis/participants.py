"""People's trials, scored as agents' are."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from stimeq_lib.analysis.history import relations_in, relations_met, with_shortcuts
from stimeq_lib.analysis.mastery import as_logged
from stimeq_lib.analysis.outcomes import outcomes
from stimeq_lib.analysis.protocol_results import following, with_derivation
from stimeq_lib.analysis.scores import PAIR, learner_columns, reaches, scores_by
from stimeq_lib.analysis.stages import completing, counted_in_training, stage_table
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
        training, by = counted_in_training(self.responses), ["participant", "stage"]
        blocks = scores_by(training, ["stage", "block"]).astype({"stage": object})
        of_stage = blocks.groupby(by, observed=True, sort=False)

        is_last = of_stage.cumcount(ascending=False) == 0
        judged = ~self._cut_short(blocks) & ((blocks["stage"] != UNNAMED) | is_last)
        criterion = self._planned(blocks, "mastery").fillna(self.protocol.mastery)
        blocks["met"] = judged & reaches(blocks["accuracy"], criterion)
        blocks["met"] = completing(blocks, training, self.protocol, by[:1])
        return stage_table(blocks, self.protocol, by[:1])

    @cached_property
    def attempts(self) -> pd.DataFrame:
        """Each participant's score on each kind of relation in each block of a pretest, probe or test."""
        tests = with_derivation(self.responses[self.responses["phase"] != "training"], self.protocol)
        table = scores_by(tests, by := ["phase", "stage", "block", "derived"])
        return table.join(following(tests, [*learner_columns(tests), *by]))

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """Each participant's `status`, with their trials."""
        return outcomes(self.protocol, self.stages, self.attempts, self.mastered.rename_axis("participant"))

    @cached_property
    def mastered(self) -> pd.Series:
        """Whether each mastered training, by the rule `mastery.as_logged`."""
        taught = self.relations.query("relation == 'select'")["participant"].value_counts()
        n_pairs = relations_in(self.protocol.design)["select"]
        tested = self.responses.query("phase == 'test' and test == 'baseline'")
        baseline = tested.groupby("participant", observed=True)["is_correct"].mean()
        rows = self.stages.groupby("participant", observed=True).indices

        def judge(name: str) -> bool:
            stages = self.stages.iloc[rows.get(name, [])]
            return as_logged(stages, self.protocol, taught.get(name, 0) >= n_pairs, baseline.get(name))

        return pd.Series({name: judge(name) for name in self.names}, name="mastered")

    @property
    def pairs(self) -> pd.DataFrame:
        """Counts per participant and member pair, as a batch has them per run."""
        return self.scores(PAIR).drop(columns=["accuracy", "invalid_rate"])

    @cached_property
    def relations(self) -> pd.DataFrame:
        """The select and reject pairs that each participant met."""
        return relations_met(self.responses, self.protocol.design)

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """Which strategy explains each participant's choices best, up to any reversal."""
        reversed_in = [step.name for step in self.protocol.steps if step.classes]
        after = (
            self.responses["stage"]
            .isin(reversed_in)
            .groupby(self.responses["participant"], observed=True)
            .cummax()
        )
        return weigh_strategies(self.responses[~after].reset_index(drop=True), self.protocol.design)

    def scores(self, by: str | Sequence[str] = "derived") -> pd.DataFrame:
        """Each participant's accuracy in tests. Without a baseline test, the last training block stands in.

        `by` takes any of derived, test, nodes, stage, block, shortcut_free, sample_member and
        comparison_member.
        """
        known = ["derived", "nodes", "stage", "block", "shortcut_free", *PAIR]
        levels = [choose("column", known, name) for name in ([by] if isinstance(by, str) else by)]
        scores = scores_by(self._scored, levels, sort=True)
        return scores.assign(mastered=self.mastered[scores["participant"].astype(str)].to_numpy())

    @cached_property
    def _scored(self) -> pd.DataFrame:
        trials = self.trials
        tests, training = trials["phase"] == "test", trials.index.isin(counted_in_training(trials).index)
        tested_on_baseline = trials.loc[tests & (trials["test"] == "baseline"), "participant"]
        others = trials[training & ~trials["participant"].isin(tested_on_baseline)]
        last_trials = others.drop_duplicates("participant", keep="last")
        return trials[tests | (training & _in_block_of(trials, last_trials))]

    def _cut_short(self, blocks: pd.DataFrame) -> pd.Series:
        """Whether each training block ends its log, and is shorter than the one before it or than planned."""
        last_trials = self.responses.drop_duplicates("participant", keep="last").query("phase == 'training'")
        before = blocks.groupby(["participant", "stage"], observed=True, sort=False)["n_trials"].shift()
        expected = before.fillna(self._planned(blocks, "n_counted"))
        return _in_block_of(blocks, last_trials) & (blocks["n_trials"] < expected)

    def _planned(self, blocks: pd.DataFrame, what: str) -> pd.Series:
        """What the protocol says of each block's stage, or NaN if it has no such stage."""
        return (
            blocks["stage"]
            .map({stage.name: getattr(stage, what) for stage in self.protocol.training})
            .astype(float)
        )


def _in_block_of(rows: pd.DataFrame, trials: pd.DataFrame) -> np.ndarray:
    """Whether each row is of the same block as one of these trials."""
    block = ["participant", "stage", "block"]
    return pd.MultiIndex.from_frame(rows[block]).isin(pd.MultiIndex.from_frame(trials[block]))
