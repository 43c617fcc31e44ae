"""A cell of the study: one agent on one condition. It is the unit of work, and gets one notebook."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from stimeq_lib.agents import AgentSettings
from stimeq_lib.agents.catalogue import fingerprint
from stimeq_lib.mts.design import Design
from stimeq_lib.simulation import agent_settings


@dataclass(frozen=True)
class Cell:
    design: Design
    agent: str
    settings: AgentSettings
    seeds: tuple[int, ...]

    @property
    def key(self) -> dict[str, str]:
        """The columns that pick out this cell in a table."""
        return self.design.condition | {"agent": self.agent}

    @property
    def name(self) -> str:
        """The name of its folder, such as `LS_select-reject_biased__gpt`."""
        return re.sub(r"[^\w-]", "-", f"{'_'.join(self.design.condition.values())}__{self.agent}")

    def definition(self) -> dict[str, Any]:
        """All that decides a seed's result."""
        code = {"code": digest} if (digest := fingerprint(self.agent)) else {}
        settings = self.settings.model_dump(mode="json")
        design = asdict(self.design)
        if design["classes_per_set"] is None:  # so that version 0.1.0 can still read the record
            del design["classes_per_set"]
        return {"design": design, "agent": self.agent, "settings": settings} | code

    def matches(self, definition: dict[str, Any]) -> bool:
        """Whether a stored definition means the same. A setting that it lacks counts as the default."""
        if (definition["agent"], definition.get("code")) != (self.agent, fingerprint(self.agent)):
            return False
        stored = (Design(**definition["design"]), agent_settings(self.agent, definition["settings"]))
        return stored == (self.design, self.settings)
