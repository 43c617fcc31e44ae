"""A params file: which conditions, agents and seeds make up a batch."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, fields
from itertools import product
from os import PathLike
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Self

from pydantic import ConfigDict

from stimeq_lib import workbook
from stimeq_lib.agents import AGENTS, AgentSettings, agent_key
from stimeq_lib.agents.catalogue import look_for_agents_in
from stimeq_lib.analysis.claims import AGENTS as PAPERS_AGENTS
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.outcome import agents_size, size_label
from stimeq_lib.batch.protocol_file import is_protocol, read_protocol
from stimeq_lib.batch.yaml_file import YamlFile
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CUSTOM, LIMITS, NEGATIVES, RELATIONS, STRUCTURES, Design, conditions
from stimeq_lib.mts.protocol import Protocol
from stimeq_lib.settings import SettingError, respell_keys, under, whole_number
from stimeq_lib.simulation import agent_settings, seed_list
from stimeq_lib.spelling import choose, plain

FACTORS = {
    "structures": ("structure", tuple(STRUCTURES)),
    "relations": ("relation", RELATIONS),
    "negatives": ("negatives", NEGATIVES),
}
PRESETS = ("laptop", "paper", "smoke")
COUNTED_CONTROLS = ("trials_per_pair", "training_trials", "classes_per_set")
CONTROLS = ("test_negatives", "trained_pairs", "dummy_members", *COUNTED_CONTROLS)

_unopened = ContextVar("own_agents_unopened", default=False)


class StoredSettings(AgentSettings):
    """The settings of a user's agent as they were stored, unchecked."""

    model_config = ConfigDict(extra="allow")

    def changes(self) -> dict[str, Any]:
        return dict(self)


@dataclass(frozen=True)
class Params:
    """A checked params file. Every key but `agents` has the paper's value as its default."""

    name: str
    agents: Mapping[str, AgentSettings]
    seeds: tuple[int, ...] = (0,)
    classes: int = Design.classes
    members: int = Design.members
    comparisons: int = Design.comparisons
    structures: tuple[str, ...] = tuple(STRUCTURES)
    relations: tuple[str, ...] = RELATIONS
    negatives: tuple[str, ...] = NEGATIVES
    test_negatives: str = Design.test_negatives
    trained_pairs: tuple[str, ...] | None = None
    dummy_members: tuple[str, ...] | None = None
    trials_per_pair: int | None = None
    training_trials: int | None = None
    classes_per_set: int | None = None

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Params from keys and values as typed. A bad one raises `SettingError`."""
        values = respell_keys(given, [field.name for field in fields(cls)])
        values.setdefault("agents", None)
        for key, value in values.items():
            with under(key):
                values[key] = _read(key, value)
        if "trained_pairs" in values:
            if "structures" in values:
                raise SettingError(["trained_pairs"], "is a structure of its own. Remove `structures`.")
            values["structures"] = (CUSTOM,)
        params = cls(**values)
        with under():
            params.designs()
        return params

    def designs(self) -> list[Design]:
        """One design per condition."""
        sizes = {key: getattr(self, key) for key in (*LIMITS, *CONTROLS)}
        return [
            Design(*levels, **sizes) for levels in product(self.structures, self.relations, self.negatives)
        ]

    def cells(self) -> list[Cell]:
        """One cell per condition and agent."""
        return [
            Cell(design, *agent, self.seeds) for design in self.designs() for agent in self.agents.items()
        ]

    def label(self, agent: str | None = None) -> str:
        """Size and number of seeds, for one agent or for all those that can have a size."""
        chosen = {name: settings for name, settings in self.agents.items() if agent in (None, name)}
        return size_label(agents_size(chosen), len(self.seeds), self.designs()[0])

    @property
    def is_the_papers_study(self) -> bool:
        """Whether it has the paper's 18 conditions, four agents and methods, at any size of network."""
        if not (set(self.designs()) == set(conditions()) and self.agents.keys() >= set(PAPERS_AGENTS)):
            return False
        return not any(self.agents[agent].methods_changed() for agent in PAPERS_AGENTS)

    def to_dict(self) -> dict[str, Any]:
        """Every key and setting spelt out, in a form that `checked` reads back."""
        unset = {"structures": None} if self.trained_pairs else {}
        return {key: value for key, value in (asdict(self) | unset).items() if value is not None} | {
            "agents": {agent: settings.model_dump(mode="json") for agent, settings in self.agents.items()}
        }


def read_params(path: str | PathLike[str]) -> Params:
    """Read and check a params file. Its `name` defaults to the file's."""
    return _read_file(Path(path), {})


def read_designs(path: str | PathLike[str]) -> list[Design]:
    """A params file's conditions. For these it need name no agents."""
    with own_agents_unopened():
        return _read_file(Path(path), {"name": "design", "agents": ["probabilistic"]}).designs()


def read_conditions(path: Path) -> Sequence[Design | Protocol]:
    """What any params file would show: its protocol, or each condition of its batch."""
    return [read_protocol(path)] if is_protocol(YamlFile(path)) else read_designs(path)


def _read_file(path: Path, defaults: dict[str, Any]) -> Params:
    file = YamlFile(path)
    if not isinstance(file.content, dict):
        raise file.error([], "should hold lines of `key: value`, such as `agents: [probabilistic]`.")
    if is_protocol(file):
        raise file.error([], "is a protocol, not a batch. Open it with `read_protocol`.")
    if "study" in map(plain, file.content):
        raise file.error(["study"], "a file that names a study is only for `stimeq run`.")
    look_for_agents_in(path.parent)
    with file.blamed():
        given = respell_keys(file.content, [field.name for field in fields(Params)])
        return Params.checked({"name": path.stem} | defaults | given)


def preset(agent: str, name: str = "laptop") -> AgentSettings:
    """An agent's settings in one of the workbook's own params files: laptop, paper or smoke.

    An agent that the paper lacks has no smaller size, and gets its defaults.
    """
    params = read_params(workbook.ROOT / "params" / f"{choose('preset', PRESETS, name)}.yml")
    return params.agents.get(agent_key(agent)) or agent_settings(agent)


def _read(key: str, value: Any) -> Any:
    if key == "agents":
        return read_agents(value)
    if value is None or value == []:
        raise StimeqError("has no value. Give one, or remove the line to use the default.")
    if key in FACTORS:
        return _levels(*FACTORS[key], value)
    if key == "trained_pairs":
        pairs = value if isinstance(value, list | tuple) else re.split("[,;]", str(value))
        return tuple(plain("".join(map(str, pair or ""))).upper() for pair in pairs)
    if key == "dummy_members":
        return _levels("member", ascii_uppercase, value)
    if key in (*LIMITS, *COUNTED_CONTROLS):
        return whole_number(value)
    if key == "seeds":
        return read_seeds(value)
    if key == "test_negatives":
        return choose("negatives", NEGATIVES, value)
    return folder_name(value)


def read_seeds(value: Any) -> tuple[int, ...]:
    listed = isinstance(value, list | tuple)
    return tuple(seed_list([whole_number(seed) for seed in value] if listed else whole_number(value)))


def _levels(kind: str, choices: Iterable[str], value: Any) -> tuple[str, ...]:
    words = value if isinstance(value, list | tuple) else re.split("[,;]", str(value))
    levels = tuple(choose(kind, choices, word) for word in words)
    if repeated := next((level for i, level in enumerate(levels) if level in levels[:i]), None):
        raise StimeqError(f"{repeated} is listed twice. Keep one.")
    return levels


def read_agents(value: Any) -> dict[str, AgentSettings]:
    if not value:
        raise StimeqError(
            f"name at least one, as in `agents: [probabilistic]`. Choose from: {', '.join(AGENTS)}."
        )
    words = value if isinstance(value, dict | list | tuple) else re.split("[,;]", str(value))
    agents = {}
    for word in words:
        with under(str(word)):
            settings = value[word] if isinstance(value, dict) else None
            if (agent := agent_key(str(word).strip())) in agents:
                raise StimeqError(f"{agent} is listed twice. Keep one.")
            if not isinstance(settings, dict | None):
                raise StimeqError("should hold settings as `name: value`, or {} for the paper's.")
            unopened = agent not in AGENTS and _unopened.get()
            agents[agent] = StoredSettings(**settings or {}) if unopened else agent_settings(agent, settings)
    return agents


@contextmanager
def own_agents_unopened() -> Iterator[None]:
    """Stored results open without a user's agent, whose code may be absent and is not ours to run."""
    token = _unopened.set(True)
    try:
        yield
    finally:
        _unopened.reset(token)


def folder_name(value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch(
        r'[^.\x00-\x1f/\\:*?"<>|][^\x00-\x1f/\\:*?"<>|]{0,79}', value
    ):
        raise StimeqError(
            'names a folder under outputs, so it takes 1 to 80 characters, none of / \\ : * ? " < > | and no '
            "leading dot. To put results elsewhere, use --out."
        )
    if value.lower() == "reference":
        raise StimeqError("outputs/reference holds the workbook's own results. Choose another name.")
    return value
