"""A user's workbook as the release left it, and the `stimeq` command to use in it."""

import io
import os
import runpy
import shlex
import shutil
import signal
import sys
import tarfile
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import yaml

HERE = Path(__file__).parent
ARCHIVE = HERE / "workbook.tar.xz"
PLACEHOLDER = b"@WORKBOOK@"
"""Stands in the archive for the workbook's own path, which a participants' report stores."""

COMMANDS = {
    "batch": "run inputs/batch.yml --device cpu --jobs 1",
    "cohort": "run inputs/protocol.yml",
    "sequential_training": "run inputs/sequential_training.yml",
    "representations": "run inputs/representations.yml",
    "stimulus_control": "run inputs/stimulus_control.yml",
    "rule_plus_exception": "run inputs/rule_plus_exception.yml",
    "reading_scores": "score inputs/reading.yml logs/reading.csv",
    "condition_scores": "score inputs/condition.yml inputs/keyed_log.csv --columns inputs/columns.yml",
}
"""What made each finished folder under `outputs`."""


def unpack(folder):
    """The archive, with the inputs that made it and this checkout's reference results."""
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read().replace(PLACEHOLDER, bytes(folder)))
    shutil.copytree(HERE / "inputs", folder / "inputs")
    shutil.copytree(HERE.parents[1] / "outputs/reference", folder / "outputs/reference")


def files_in(folder):
    """Each file's bytes, by its path from the folder. Hidden files are bookkeeping, and are left out."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(Path(folder).rglob("*"))}
    return {
        name: path.read_bytes() for name, path in paths.items() if path.is_file() and "/." not in f"/{name}"
    }


def read_table(path):
    return pd.read_csv(path) if Path(path).suffix == ".csv" else pd.read_parquet(path)


def read_record(name):
    return yaml.safe_load((HERE / name).read_text(encoding="utf-8"))


def stimeq(arguments, statuses=(0,)):
    """Run a command in this process, which has the imports paid for, and return what it printed."""
    command = ["stimeq", *shlex.split(arguments)]
    with _process_restored(), patch.object(sys, "argv", command), redirect_stdout(io.StringIO()) as printed:
        try:
            runpy.run_module("stimeq_lib", run_name="__main__")
            ended = 0
        except SystemExit as ending:
            ended = ending.code or 0
    assert ended in statuses, f"`stimeq {arguments}` ended with {ended}:\n{printed.getvalue()}"
    return printed.getvalue()


@contextmanager
def _process_restored():
    handlers = {number: signal.getsignal(number) for number in signal.valid_signals()}
    try:
        with patch.dict(os.environ):
            yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)
