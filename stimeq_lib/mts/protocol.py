"""A protocol: a design given as people would get it, in stages of blocks to criterion and then tests."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import mode
from typing import Any, NamedTuple

import pandas as pd

from stimeq_lib.mts.design import Design, Pair
from stimeq_lib.mts.trials import make_trials

MASTERY = 0.90


def reaches(accuracy: Any, criterion: Any) -> Any:
    """Whether scores are at or above a criterion. Rounding error in a mean does not decide it."""
    return accuracy >= criterion - 1e-9


class Relation(NamedTuple):
    """A sample and its correct comparison: the members as the design letters them, and their class."""

    pair: Pair
    class_index: int  # from 0


@dataclass(frozen=True)
class Block:
    """How many trials of each relation are shuffled together."""

    name: str
    counts: Mapping[Relation, int]

    @property
    def n_trials(self) -> int:
        return sum(self.counts.values())


@dataclass(frozen=True)
class Stage(Block):
    """A block with feedback, repeated until the share correct reaches `mastery`, at most `max_blocks` times.

    A `fixed` stage is given `max_blocks` times whatever the score, and failing it does not end training.
    """

    mastery: float
    max_blocks: int
    fixed: bool

    def ends_at(self, accuracy: float) -> bool:
        """Whether a block with this score is the last that is needed."""
        return not self.fixed and reaches(accuracy, self.mastery)


@dataclass(frozen=True)
class Protocol:
    """`read_protocol` makes one. `stimuli` holds the user's names: each member's stimuli, by class."""

    name: str
    source: str
    design: Design
    stimuli: Mapping[str, tuple[str, ...]]
    stages: tuple[Stage, ...]
    tests: tuple[Block, ...]

    @property
    def title(self) -> str:
        return self.name

    @property
    def mastery(self) -> float:
        """The criterion that most of its stages have."""
        return mode([stage.mastery for stage in self.stages] or [MASTERY])

    @property
    def most_trials(self) -> int:
        """That one learner and its untrained twin can be given."""
        training = sum(stage.n_trials * stage.max_blocks for stage in self.stages)
        return training + 2 * sum(test.n_trials for test in self.tests)

    @property
    def members(self) -> dict[str, str]:
        """The user's name for each of the design's letters."""
        return dict(zip(self.design.member_names, self.stimuli, strict=True))

    @property
    def stimulus_names(self) -> list[str]:
        """The user's name for each row of `Design.stimuli`. Dummies keep theirs."""
        own = [stimulus for stimuli in self.stimuli.values() for stimulus in stimuli]
        return [*own, *self.design.stimuli.index[len(own) :]]

    def named(self, trials: pd.DataFrame) -> pd.DataFrame:
        """A table of the design's trials, with the user's names for the members and stimuli."""
        stimuli = dict(zip(self.design.stimuli.index, self.stimulus_names, strict=True))
        columns = trials.filter(regex=r"^(sample|comparison|correct|response)(_|$)")
        return trials.assign(
            **{
                name: column.cat.rename_categories(self.members if name.endswith("member") else stimuli)
                for name, column in columns.items()
            }
        )

    def times_tested(self, trials: pd.DataFrame) -> pd.Series:
        """For each of the design's trials, how many test trials its relation gets."""
        counts: Counter[tuple[str, ...]] = Counter()
        for block in self.tests:
            counts.update({(*pair, f"{pair[0]}{i + 1}"): n for (pair, i), n in block.counts.items()})
        keys = pd.MultiIndex.from_frame(trials[["sample_member", "comparison_member", "sample"]])
        return pd.Series(pd.Series(counts).reindex(keys, fill_value=0).to_numpy(), trials.index)

    def possible_trials(self) -> pd.DataFrame:
        """Every different trial that a block can draw, in the form of `make_trials`."""
        trials = make_trials(self.design)
        drawn = (trials["test"] == "baseline") | (self.times_tested(trials) > 0)
        return self.named(trials[drawn].reset_index(drop=True))

    def describe(self, block: Block) -> str:
        """A block's trials in words, such as `A–B × 30, A1–C1 × 10`."""
        parts = []
        for pair in dict.fromkeys(relation.pair for relation in block.counts):
            sample, comparison = (self.members[member] for member in pair)
            counts = [block.counts.get(Relation(pair, i), 0) for i in range(self.design.classes)]
            if len(set(counts)) == 1:
                parts.append(f"{sample}–{comparison} × {sum(counts)}")
            else:
                by_class = zip(self.stimuli[sample], self.stimuli[comparison], counts, strict=True)
                parts += [f"{first}–{second} × {n}" for first, second, n in by_class if n]
        return ", ".join(parts)
