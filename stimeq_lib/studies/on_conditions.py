"""Params for a study that puts agents through conditions in a way of its own."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

from pydantic import ConfigDict

from stimeq_lib.batch.params import Params
from stimeq_lib.simulation import Cohort
from stimeq_lib.studies.study import StudyParams


class ConditionsParams(StudyParams):
    """Takes the keys of a batch's params file: conditions, agents and seeds."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        spelt_out = Params.checked({"name": "study", **given}).to_dict()
        return cls(**{key: value for key, value in spelt_out.items() if key != "name"})

    @property
    def batch(self) -> Params:
        return Params.checked({"name": "study", **self.model_dump()})

    def cohorts(self) -> Iterator[Cohort]:
        """One per condition and agent, on the CPU."""
        return (Cohort(cell.design, cell.agent, cell.settings, "cpu") for cell in self.batch.cells())
