"""Read a protocol from a params file. `docs/protocols.md` describes the keys."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from os import PathLike
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from stimeq_lib.analysis.scores import MASTERY
from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.protocol_names import CRITERION, Names, read_stimuli, text
from stimeq_lib.formats.yaml_file import YamlFile
from stimeq_lib.mts.design import CUSTOM, LIMITS, NEGATIVES, RELATIONS, Design, unlinked
from stimeq_lib.mts.protocol import Block, Protocol, Relation, Stage
from stimeq_lib.settings import SettingError, respell_keys, under, whole_number
from stimeq_lib.spelling import choose, plain

CHOICES = {"relation": RELATIONS, "negatives": NEGATIVES, "test_negatives": NEGATIVES}
PROTOCOL_KEYS = ("source", "stimuli", *LIMITS, "classes_per_set", *CHOICES, *CRITERION, "stages", "tests")
RUN_KEYS = ("name", "study", "protocol", "agents", "seeds")
DEFAULT_BLOCKS = 50
MAX_BLOCKS = 10_000
MAX_BLOCK_TRIALS = 100_000
MAX_STAGES = 200


def is_protocol(file: YamlFile) -> bool:
    keys = map(plain, file.content) if isinstance(file.content, dict) else []
    return bool({"stages", "stage", "stimuli", "tests", "protocol"} & set(keys))


def read_protocol(path: str | PathLike[str]) -> Protocol:
    """Read and check a protocol file. Its agents and seeds, if it has any, are left aside."""
    return protocol_in(YamlFile(Path(path)))


def protocol_in(file: YamlFile) -> Protocol:
    with file.blamed():
        return checked_protocol({"name": file.path.stem} | protocol_keys(file))


def protocol_keys(file: YamlFile) -> dict[str, Any]:
    """A file's keys, over those of the protocol that its `protocol` key names."""
    if not isinstance(file.content, dict):
        raise file.error([], "should hold lines of `key: value`, with `stages` among them.")
    with file.blamed():
        values = respell_keys(file.content, (*PROTOCOL_KEYS, *RUN_KEYS))
        if "protocol" not in values:
            return values
        with under("protocol"):
            other = YamlFile(file.path.parent / Path(text(values.pop("protocol"), 1000)).expanduser())
            if isinstance(other.content, dict) and "protocol" in map(plain, other.content):
                raise StimeqError(f"{other.path} names a protocol in its turn. Name that one.")
            protocol_in(other)
    replaced = {"blocks", "max_blocks"} if {"blocks", "max_blocks"} & set(values) else set()
    return {
        k: v for k, v in protocol_keys(other).items() if k in PROTOCOL_KEYS and k not in replaced
    } | values


def checked_protocol(values: Mapping[str, Any]) -> Protocol:
    """A protocol from values as typed. A bad one raises `SettingError`."""
    names = Names(stimuli := read_stimuli(values))
    criterion = _criterion(values, {"mastery": MASTERY, "max_blocks": DEFAULT_BLOCKS, "fixed": False})
    stages = []
    for name, given in named_blocks(values, "stages"):
        with under("stages", name):
            typed = {plain(key): key for key in given}
            own = {key: given.pop(typed[plain(key)]) for key in CRITERION if plain(key) in typed}
            stages.append(Stage(name, _counts(given, names, None), **_criterion(own, criterion)))
    design = _design(values, names, {relation for stage in stages for relation in stage.counts})

    tests = []
    if "tests" not in values:
        everything = dict.fromkeys(design.pairs, design.classes * design.comparisons)
        values = {
            **values,
            "tests": {"all": {test: n for test, n in everything.items() if design.pairs[test]}},
        }
    for name, given in named_blocks(values, "tests"):
        with under("tests", name):
            tests.append(Block(name, _counts(given, names, design)))
    with under("source"):
        source = text(values["source"], 500) if values.get("source") else ""
    return Protocol(str(values["name"]), source, design, stimuli, tuple(stages), tuple(tests))


def named_blocks(values: Mapping[str, Any], key: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The stages or tests, as `name: {trials}` or as a list. One with no name is known by its place."""
    given, example = values.get(key), "`first: {AB: 30}`"
    if not given or not isinstance(given, dict | list):
        raise SettingError(
            [key], f"should list at least one block of trials, each on a line such as {example}."
        )
    if len(given) > MAX_STAGES:
        raise SettingError([key], f"is past the limit of {MAX_STAGES} blocks.")
    seen = set()
    for name, block in given.items() if isinstance(given, dict) else enumerate(given, 1):
        if isinstance(name, int) and isinstance(block, dict) and len(block) == 1:
            ((first, inner),) = block.items()
            name, block = (first, inner) if isinstance(inner, dict) else (name, block)
        with under(key, str(name)):
            if not isinstance(block, dict | None):
                raise StimeqError(f"should give each pair its number of trials, as in {example}.")
            if (name := text(str(name))) in seen:
                raise StimeqError("is the name of an earlier block. Choose another.")
        seen.add(name)
        yield name, dict(block or {})


def _counts(given: Mapping[str, Any], names: Names, tested: Design | None) -> dict[Relation, int]:
    counts: dict[Relation, int] = {}
    for key, value in given.items():
        with under(key):
            groups, count = names.relations(key, tested), whole_number(value, 1, MAX_BLOCK_TRIALS)
            if count % (classes := len(groups[0])):
                raise StimeqError(
                    f"{count} trials cannot be shared equally among {classes} classes. Give a multiple of "
                    f"{classes}, or give each class's pair of stimuli its own count."
                )
            for relation in (relation for group in groups for relation in group):
                if relation in counts:
                    raise StimeqError(f"{names.of(relation)} is in this block already. Keep one.")
                counts[relation] = count // classes
    if not counts:
        raise StimeqError("has no trials. Give it some, such as {AB: 30}, or remove it.")
    if sum(counts.values()) > MAX_BLOCK_TRIALS:
        raise StimeqError(f"is past the limit of {MAX_BLOCK_TRIALS:,} trials in a block.")
    return dict(sorted(counts.items()))


def _criterion(given: Mapping[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    criterion = dict(defaults)
    if "blocks" in given and "max_blocks" in given:
        raise SettingError(["blocks"], "fixes the number of blocks. Remove it, or remove max_blocks.")
    for key in given.keys() & CRITERION:
        with under(key):
            if key == "mastery":
                criterion[key] = _share(str(given[key]))
            else:
                criterion |= {"max_blocks": whole_number(given[key], 1, MAX_BLOCKS), "fixed": key == "blocks"}
    return criterion


def _share(typed: str) -> float:
    number = "".join(typed.split()).replace(",", ".")
    with suppress(ValueError, ZeroDivisionError):
        share = float(Fraction(number)) if "/" in number else float(number.removesuffix("%"))
        if 0 <= (share := share / (100 if number.endswith("%") else 1)) <= 1:
            return share
    raise StimeqError(f"should be a share of the block, such as 0.9, 90% or 18/20, not {typed!r:.60}.")


def _design(values: Mapping[str, Any], names: Names, trained: set[Relation]) -> Design:
    pairs, letters = sorted({pair for pair, _ in trained}), ascii_uppercase[: len(names.members)]
    for pair in pairs:
        if untrained := [r for i in range(names.classes) if (r := Relation(pair, i)) not in trained]:
            cause = f"no stage trains {names.of(untrained[0])}, though other classes get that pair. Add it."
            raise SettingError(["stages"], cause)
    if apart := [names.members[letters.index(letter)] for letter in unlinked(letters, pairs)]:
        raise SettingError(
            ["stimuli", apart[0]] if "stimuli" in values else ["members"],
            f"no trained pair links {', '.join(apart)} to {names.members[0]}. Train one or drop the member.",
        )
    levels = {}
    for key in CHOICES.keys() & values.keys():
        with under(key):
            levels[key] = choose(key, CHOICES[key], values[key])
    if "classes_per_set" in values:
        with under("classes_per_set"):
            levels["classes_per_set"] = size = whole_number(values["classes_per_set"])
            Design(classes=names.classes, members=2, comparisons=2, classes_per_set=size)
    with under("comparisons"):
        comparisons = whole_number(values.get("comparisons", Design.comparisons))
        sizes: dict[str, Any] = {
            "classes": names.classes,
            "members": len(letters),
            "comparisons": comparisons,
        }
        return Design(CUSTOM, trained_pairs=pairs, **sizes, **levels)
