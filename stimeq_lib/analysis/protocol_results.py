"""What came of a protocol: how each stage went, and the tests before and after training."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
import pyarrow as pa

from stimeq_lib.agents import AgentSettings, agent_class
from stimeq_lib.analysis.breakdown import DERIVED_RELATIONS, derivations
from stimeq_lib.analysis.mastery import in_last_stage
from stimeq_lib.analysis.scores import MEASURES, PAIR, count_responses, reaches, scores_by, voided
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.mts.schedules import PHASES
from stimeq_lib.spelling import choose

AGENT_AND_SEED = ["agent", "seed"]
RELATIONS = pd.CategoricalDtype(["baseline", *DERIVED_RELATIONS], ordered=True)


@dataclass(frozen=True, eq=False)
class ProtocolResults:
    """`stages` has a row per learner and stage reached, and `pairs` one per learner, test block and pair.

    A learner has `mastered` the protocol when it met the criterion of the last stage.
    """

    protocol: Protocol = field(repr=False)
    agents: Mapping[str, AgentSettings]
    stages: pd.DataFrame = field(repr=False)
    pairs: pd.DataFrame = field(repr=False)
    pieces: Callable[[], Iterator[pa.Table]] | None = field(default=None, repr=False)

    @cached_property
    def responses(self) -> pd.DataFrame | None:
        """Every trial, unpacked when first asked for. Results opened from a folder leave them on disk."""
        if self.pieces is None:
            return None
        responses = pa.concat_tables(self.pieces()).to_pandas()
        return responses.astype({"agent": pd.CategoricalDtype(list(self.agents))})

    @property
    def diverged(self) -> pd.DataFrame:
        """The learners whose numbers overflowed. They have no stages and no scores after training."""
        return diverged_learners(self.pairs)

    def scores(self, by: str | Sequence[str] = "derived", phase: str = "test") -> pd.DataFrame:
        """Each learner's accuracy, after training or `untrained`.

        `by` takes any of derived, test, nodes, stage (the test block), sample_member and comparison_member.
        """
        pairs = self._described[self._described["phase"] == choose("phase", PHASES[::2], phase)]
        known = ["derived", "nodes", "stage", *PAIR]
        levels = [choose("column", known, name) for name in ([by] if isinstance(by, str) else by)]
        scores = scores_by(pairs, [*levels, "mastered"], sort=True)[[*AGENT_AND_SEED, *levels, *MEASURES]]
        marks = pairs.groupby([*AGENT_AND_SEED, *levels], observed=True)["by_construction"]
        return scores.assign(by_construction=marks.first().where(marks.nunique() == 1, "").array)

    @cached_property
    def _described(self) -> pd.DataFrame:
        orders = {"agent": self.agents, "stage": [test.name for test in self.protocol.tests]}
        types = {column: pd.CategoricalDtype(list(order)) for column, order in orders.items()}
        return with_derivation(self.pairs, self.protocol).astype(types)


def diverged_learners(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.loc[pairs["n_trials"] == 0, AGENT_AND_SEED].drop_duplicates()


def with_derivation(table: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """A table of a protocol's pairs or trials, with the `derived` and `nodes` of `describe_pairs`."""
    described = derivations(protocol.design)[[*PAIR, "derived", "nodes"]]
    described[PAIR[1:]] = described[PAIR[1:]].map(protocol.members.get)
    table = table.merge(described.astype({"derived": RELATIONS}), how="left")
    types = dict.fromkeys(PAIR[1:], pd.CategoricalDtype(list(protocol.stimuli)))
    return table.fillna({"derived": "baseline", "nodes": 0}).astype(types | {"nodes": int})


def score_protocol(
    protocol: Protocol, agent: str, responses: pd.DataFrame, diverged: Sequence[int]
) -> dict[str, pd.DataFrame]:
    """One agent's tables. Of the seeds that `diverged`, only the untrained twin's responses stand."""

    def void(table: pd.DataFrame) -> pd.Series:
        return (table["phase"] != "untrained") & table["seed"].isin(diverged)

    pairs = count_responses(
        responses[responses["phase"] != "training"], [*AGENT_AND_SEED, "phase", "stage", *PAIR]
    )
    pairs = voided(pairs, void(pairs)).astype(dict.fromkeys(["agent", "phase", "stage", *PAIR], str))
    responses = responses[~void(responses)]
    stages = _score_stages(protocol, responses[responses["phase"] == "training"])
    marks = agent_class(agent).by_construction
    pairs["mastered"] = pairs["seed"].isin(stages.loc[in_last_stage(stages, protocol), "seed"])
    pairs["by_construction"] = pairs["test"].map(lambda test: marks.get(test, ""))
    return {"responses": responses, "pairs": pairs, "stages": stages}


def _score_stages(protocol: Protocol, training: pd.DataFrame) -> pd.DataFrame:
    """Trials to criterion include the block that meets it, and are missing where none does."""
    blocks = count_responses(training, [*AGENT_AND_SEED, "stage", "block"]).astype(
        {"agent": str, "stage": str}
    )
    blocks["accuracy"] = blocks["n_correct"] / blocks["n_trials"]
    criteria = blocks["stage"].map({stage.name: stage.mastery for stage in protocol.stages}).astype(float)
    blocks["met_at"] = (blocks["block"] * blocks["n_trials"]).where(reaches(blocks["accuracy"], criteria))
    return stage_table(blocks, [*AGENT_AND_SEED, "stage"])


def stage_table(blocks: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A row per stage, from blocks with their accuracy and the trial that a criterion was `met_at`."""
    stages = blocks.groupby(by, observed=True, sort=False).agg(
        blocks=("block", "size"),
        n_trials=("n_trials", "sum"),
        last_accuracy=("accuracy", "last"),
        trials_to_criterion=("met_at", "min"),
    )
    stages = stages.astype({"trials_to_criterion": "Int64"})
    return stages.assign(mastered=stages["trials_to_criterion"].notna()).reset_index()
