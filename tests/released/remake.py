"""Remake this folder's fixtures from the released commit: `python -m tests.released.remake [PART ...]`.

The parts are `workbook` (workbook.tar.xz), `interface` (interface.yml) and `draws` (draws.yml). Only the
released code ever writes them, so remaking cannot make a failing test pass. Do it to audit them, or to pin
more. The two records come out the same each time; the archive differs in its timings and notebook cell ids.
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import yaml

import stimeq_lib as sq
from tests.released import draws, interface
from tests.released.workbook import ARCHIVE, COMMANDS, HERE, PLACEHOLDER, stimeq, unpack

COMMIT = "3110c4d"
RECORDS = {"interface": interface, "draws": draws}
MATPLOTLIBRC = "text.antialiased: no\nlines.antialiased: no\npatch.antialiased: no\npdf.compression: 0\n"
"""A user's settings for matplotlib, under which figures take a quarter of the room in the archive."""


def with_the_release(parts):
    """Run this script again, where `stimeq_lib` is the released one."""
    root = HERE.parents[1]
    with TemporaryDirectory() as release:
        tree = subprocess.check_output(["git", "archive", COMMIT], cwd=root)
        subprocess.run(["tar", "-x"], input=tree, cwd=release, check=True)
        shutil.copytree(root / "tests/released", Path(release, "tests/released"))
        Path(release, "matplotlibrc").write_text(MATPLOTLIBRC)
        environment = os.environ | {"PYTHONPATH": release, "MATPLOTLIBRC": release, "REMAKE_INTO": str(HERE)}
        subprocess.run(
            [sys.executable, "-m", __spec__.name, *parts], cwd=release, env=environment, check=True
        )


def remake(part, destination):
    with TemporaryDirectory() as folder, chdir(folder):
        if part == "workbook":
            use_the_workbook()
            pack(Path.cwd())
            shutil.copy(ARCHIVE, destination)
        else:
            unpack(Path.cwd())
            text = yaml.safe_dump(
                RECORDS[part].record(),
                sort_keys=False,
                allow_unicode=True,
                default_flow_style=None,
                width=110,
            )
            heading = f"# Written by remake.py from commit {COMMIT}. See {part}.py. Never edit it.\n"
            (destination / f"{part}.yml").write_text(heading + text, encoding="utf-8")


def use_the_workbook():
    stimeq("init .")
    for part in ("docs", "outputs/reference"):
        shutil.rmtree(part)
    for notebook in Path("notebooks").rglob("*.ipynb"):
        keep_only_code(notebook)

    shutil.copytree(HERE / "inputs", "inputs", ignore=shutil.ignore_patterns("__pycache__"))
    stimeq("export inputs/reading.yml --participants 2")
    sq.simulate_participants(sq.export_design("inputs/reading.yml", participants=2), file="logs/reading.csv")
    stimeq("run inputs/batch_before.yml --out outputs/batch --device cpu --jobs 1")
    for command in COMMANDS.values():
        stimeq(command)
    for cell in sq.read_params("inputs/unfinished.yml").cells():
        stop_halfway(cell, "outputs/unfinished")
    shutil.rmtree("inputs")


def keep_only_code(path):
    notebook = json.loads(path.read_bytes())
    notebook["cells"] = [
        cell | {"outputs": [], "execution_count": None}
        for cell in notebook["cells"]
        if cell["cell_type"] == "code"
    ]
    path.write_text(json.dumps(notebook, indent=1))


def stop_halfway(cell, folder):
    """Interrupt what a batch's notebook calls. The clocks skip a minute a round, so checkpoints fall due."""
    skipped, clock = 0, time.monotonic

    def progress(done):
        nonlocal skipped
        skipped += 61
        if done >= 0.5:
            raise KeyboardInterrupt

    def now():
        return clock() + skipped

    with patch.multiple(time, monotonic=now, perf_counter=now), suppress(KeyboardInterrupt):
        sq.run_cell(
            cell.design, cell.agent, cell.settings, cell.seeds, folder=folder, device="cpu", progress=progress
        )


def pack(folder):
    """Files of a kind go together, and each summary's page beside its notebook, so that they compress."""
    paths = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda p: (p.stem, p))
    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for path in paths:
            content = path.read_bytes().replace(bytes(folder), PLACEHOLDER)
            assert not re.search(rb"[\s\"'(]/(home|Users|tmp|work|root)/", content), f"{path} holds a path"
            member = tarfile.TarInfo(path.relative_to(folder).as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


if __name__ == "__main__":
    parts = sys.argv[1:] or ["workbook", *RECORDS]
    if destination := os.environ.get("REMAKE_INTO"):
        assert Path(sq.__file__).is_relative_to(HERE.parents[1]), "another stimeq_lib was imported"
        for part in parts:
            remake(part, Path(destination))
    else:
        with_the_release(parts)
