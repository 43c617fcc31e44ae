"""What the report is made from, and the tables that it leaves."""

import hashlib
from dataclasses import make_dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import SerializerFunctionWrapHandler, model_serializer

from stimeq_lib.analysis.participants import Participants
from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.formats.logs.columns import ColumnMap, column_map
from stimeq_lib.formats.logs.rows import log_files
from stimeq_lib.formats.params import one_design
from stimeq_lib.formats.study_params import StudyParams
from stimeq_lib.formats.table_file import write_table
from stimeq_lib.mts.design import Design
from stimeq_lib.mts.protocol import MASTERY, Protocol


class ParticipantsParams(StudyParams):
    """The logs are read where they lie, and known by their content."""

    template = "participants.ipynb"
    tables = ("scores.csv", "responses.csv")

    design: str
    files: list[str]
    columns: str | None = None
    group: str | None = None

    @classmethod
    def of(cls, design: Path, files: list[Path], columns: Path | None, group: str | None = None) -> Self:
        logs, mapped = (
            [str(path.absolute()) for path in log_files(files)],
            columns and str(columns.absolute()),
        )
        return cls(design=str(design.absolute()), files=logs, columns=mapped, group=group)

    @model_serializer(mode="wrap")
    def _no_group_is_left_unsaid(self, as_usual: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in as_usual(self).items() if (key, value) != ("group", None)}

    def digests(self) -> dict[str, str]:
        meaning = _meaning(one_design(self.design, self.group), column_map(self.columns))
        logs = {file: hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in self.files}
        return logs | {"design and columns": hashlib.sha256(meaning.encode()).hexdigest()}


def _meaning(design: Design | Protocol, columns: ColumnMap) -> str:
    """In the words that stored digests were made from, and then whatever those had no words for."""
    more = ""
    if isinstance(design, Protocol):
        usual = design.is_plain and (design.function, design.pass_mark, design.pass_on) == ("", MASTERY, ())
        more = "" if usual else repr([vars(part) for part in (design, *design.steps)])
        block = make_dataclass("Block", ["name", "counts"])
        design = replace(design, tests=tuple(block(test.name, test.counts) for test in design.tests))
    return repr((design, columns)).replace(", classes_per_set=None", "") + more


def save_tables(people: Participants, folder: str | PathLike[str]) -> None:
    """Write every table as CSV. Where some participants are simulated, a column says so in each."""
    condition = people.protocol.design.condition
    tables = {
        "outcomes": people.outcomes,
        "tests": people.scores("stage"),
        "attempts": people.attempts,
        "scores": people.scores("test").assign(**condition),
        "derived": people.scores(["derived", "nodes", "shortcut_free"]),
        "test_blocks": people.scores(["stage", "block", "derived"]),
        "pairs": people.scores(PAIR),
        "stages": people.stages,
        "relations": people.relations,
        "strategies": people.strategies.reset_index(),
        "responses": people.trials,
    }
    for name, table in tables.items():
        if len(people.simulated):
            table = table.assign(simulated=table["participant"].astype(str).map(people.simulated.to_dict()))
        write_table(Path(folder, f"{name}.csv"), table)
