"""A protocol's results folder."""

from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from stimeq_lib.analysis.protocol_results import ProtocolResults
from stimeq_lib.analysis.scores import SCORE_COLUMNS
from stimeq_lib.errors import StimeqError
from stimeq_lib.formats.records import DamagedRecordError
from stimeq_lib.formats.table_file import write_table
from stimeq_lib.formats.values import own_agents_unopened
from stimeq_lib.run.store import write_pieces
from stimeq_lib.studies.protocol.params import ProtocolParams

TABLES = ("stages", "pairs")


def save_results(results: ProtocolResults, folder: str | PathLike[str]) -> None:
    """Write the tables. The CSV files are for people, and are never read back."""
    (responses := Path(folder, "runs", "responses.parquet")).parent.mkdir(parents=True, exist_ok=True)
    for name in TABLES:
        getattr(results, name).to_parquet(Path(folder, f"{name}.parquet"), index=False, compression="zstd")
    if results.pieces:
        write_pieces(responses, results.pieces())
    write_table(Path(folder, "stages.csv"), results.stages)
    write_table(Path(folder, "derived.csv"), results.scores("derived"))
    scores = results.scores("test").assign(**results.protocol.design.condition)
    write_table(Path(folder, "scores.csv"), scores[[*SCORE_COLUMNS, "by_construction"]])


def open_results(folder: str | PathLike[str]) -> ProtocolResults:
    """The results that `stimeq run` left for a protocol file."""
    folder = Path(folder).expanduser()
    try:
        stages, pairs = (pd.read_parquet(folder / f"{name}.parquet") for name in TABLES)
        with own_agents_unopened():
            params = ProtocolParams.stored_in(folder)
            return ProtocolResults(params.protocol, params.settings(), stages, pairs)
    except (FileNotFoundError, NotADirectoryError):
        raise StimeqError(
            f"{folder} holds no results of a protocol. Choose a folder that `stimeq run` wrote for one."
        ) from None
    except (KeyError, pa.ArrowInvalid):
        raise DamagedRecordError(
            f"a table in {folder} is damaged. Run its protocol again to rebuild it."
        ) from None
