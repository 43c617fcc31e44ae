"""A params file: which conditions, agents and seeds make up a batch."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from itertools import product
from os import PathLike
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from stimeq_lib import workbook
from stimeq_lib.agents import AGENTS, AgentSettings
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.outcome import size_label
from stimeq_lib.batch.yaml_file import YamlFile
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CUSTOM, LIMITS, NEGATIVES, RELATIONS, STRUCTURES, Design
from stimeq_lib.settings import Count, SettingError, respell_keys, under
from stimeq_lib.simulation import agent_settings, seed_list
from stimeq_lib.spelling import choose, plain

FACTORS = {
    "structures": ("structure", tuple(STRUCTURES)),
    "relations": ("relation", RELATIONS),
    "negatives": ("negatives", NEGATIVES),
}
PRESETS = ("laptop", "paper", "smoke")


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
        sizes = {
            key: getattr(self, key)
            for key in (*LIMITS, "test_negatives", "trained_pairs", "dummy_members", "trials_per_pair")
        }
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
        sized = {name: each for name, each in chosen.items() if each.size_settings or each.changes()}
        agents: dict[str, list[str]] = {}
        for name, settings in (sized or chosen).items():
            agents.setdefault(settings.size, []).append(name)
        sizes = [
            size if len(agents) == 1 else f"{size} ({', '.join(names)})" for size, names in agents.items()
        ]
        return size_label(" and ".join(sizes), len(self.seeds), self.designs()[0])

    def to_dict(self) -> dict[str, Any]:
        """Every key and setting spelt out, in a form that `checked` reads back."""
        unset = {"structures": None} if self.trained_pairs else {}
        return {key: value for key, value in (asdict(self) | unset).items() if value is not None} | {
            "agents": {agent: settings.model_dump() for agent, settings in self.agents.items()}
        }


def read_params(path: str | PathLike[str]) -> Params:
    """Read and check a params file. Its `name` defaults to the file's."""
    return _read_file(Path(path), {})


def read_designs(path: str | PathLike[str]) -> list[Design]:
    """A params file's conditions. For these it need name no agents."""
    return _read_file(Path(path), {"name": "design", "agents": ["probabilistic"]}).designs()


def _read_file(path: Path, defaults: dict[str, Any]) -> Params:
    file = YamlFile(path)
    if not isinstance(file.content, dict):
        raise file.error([], "should hold lines of `key: value`, such as `agents: [probabilistic]`.")
    if "study" in map(plain, file.content):
        raise file.error(["study"], "a file that names a study is only for `stimeq run`.")
    try:
        given = respell_keys(file.content, [field.name for field in fields(Params)])
        return Params.checked({"name": path.stem} | defaults | given)
    except SettingError as error:
        raise file.error(error.keys, error.cause) from None


def preset(agent: str, name: str = "laptop") -> AgentSettings:
    """An agent's settings in one of the workbook's own params files: laptop, paper or smoke."""
    params = read_params(workbook.ROOT / "params" / f"{choose('preset', PRESETS, name)}.yml")
    return params.agents[choose("agent", params.agents, agent)]


def _read(key: str, value: Any) -> Any:
    if key == "agents":
        return _agents(value)
    if value is None or value == []:
        raise StimeqError("has no value. Give one, or remove the line to use the default.")
    if key in FACTORS:
        return _levels(*FACTORS[key], value)
    if key == "trained_pairs":
        pairs = value if isinstance(value, list | tuple) else re.split("[,;]", str(value))
        return tuple(plain("".join(map(str, pair or ""))).upper() for pair in pairs)
    if key == "dummy_members":
        return _levels("member", ascii_uppercase, value)
    if key in (*LIMITS, "trials_per_pair"):
        return _whole(value)
    if key == "seeds":
        return tuple(
            seed_list([_whole(seed) for seed in value] if isinstance(value, list | tuple) else _whole(value))
        )
    if key == "test_negatives":
        return choose("negatives", NEGATIVES, value)
    return folder_name(value)


def _whole(value: Any) -> int:
    try:
        return TypeAdapter(Count).validate_python(value)
    except ValidationError:
        raise StimeqError(f"should be a whole number, not {value!r:.60}.") from None


def _levels(kind: str, choices: Iterable[str], value: Any) -> tuple[str, ...]:
    words = value if isinstance(value, list | tuple) else re.split("[,;]", str(value))
    levels = tuple(choose(kind, choices, word) for word in words)
    if repeated := next((level for i, level in enumerate(levels) if level in levels[:i]), None):
        raise StimeqError(f"{repeated} is listed twice. Keep one.")
    return levels


def _agents(value: Any) -> dict[str, AgentSettings]:
    if not value:
        raise StimeqError(
            f"name at least one, as in `agents: [probabilistic]`. Choose from: {', '.join(AGENTS)}."
        )
    if not isinstance(value, dict):
        value = dict.fromkeys(_levels("agent", AGENTS, value))
    agents = {}
    for agent, settings in respell_keys(value, AGENTS, "agent").items():
        with under(agent):
            if not isinstance(settings, dict | None):
                raise StimeqError("should hold settings as `name: value`, or {} for the paper's.")
            agents[agent] = agent_settings(agent, settings)
    return agents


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
