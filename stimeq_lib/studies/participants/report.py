"""What the report is made from, and the tables that it leaves."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Self

from stimeq_lib.analysis.participants import Participants
from stimeq_lib.analysis.scores import PAIR
from stimeq_lib.formats.logs.columns import column_map
from stimeq_lib.formats.logs.rows import log_files
from stimeq_lib.formats.params import one_design
from stimeq_lib.formats.study_params import StudyParams
from stimeq_lib.formats.table_file import write_table


class ParticipantsParams(StudyParams):
    """The logs are read where they lie, and known by their content."""

    template = "participants.ipynb"
    tables = ("scores.csv", "responses.csv")

    design: str
    files: list[str]
    columns: str | None = None

    @classmethod
    def of(cls, design: Path, files: list[Path], columns: Path | None) -> Self:
        logs = [str(path.absolute()) for path in log_files(files)]
        return cls(design=str(design.absolute()), files=logs, columns=columns and str(columns.absolute()))

    def digests(self) -> dict[str, str]:
        meaning = repr((one_design(self.design), column_map(self.columns)))
        meaning = meaning.replace(", classes_per_set=None", "")  # stored digests of the same design lack it
        logs = {file: hashlib.sha256(Path(file).read_bytes()).hexdigest() for file in self.files}
        return logs | {"design and columns": hashlib.sha256(meaning.encode()).hexdigest()}


def save_tables(people: Participants, folder: str | PathLike[str]) -> None:
    """Write every table as CSV. Where some participants are simulated, a column says so in each."""
    condition = people.protocol.design.condition
    tables = {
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
