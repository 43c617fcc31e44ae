"""Run a study's notebook into a results folder.

The notebook runs in `unfinished/`. Only when it has ended do its files take the place of earlier ones.
"""

import hashlib
import json
import shutil
from concurrent.futures import wait
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from stimeq_lib.agents.catalogue import fingerprint
from stimeq_lib.batch import machine
from stimeq_lib.batch.cell_folder import FAILED_NOTEBOOK
from stimeq_lib.batch.folders import LOCK, sole_use_of, unused_number
from stimeq_lib.batch.formats import DamagedRecordError, encode_record, package_versions, read_record
from stimeq_lib.batch.html_page import html_page
from stimeq_lib.batch.kernel_pool import KernelPool
from stimeq_lib.batch.runner import notebook_threads, redraw_seconds
from stimeq_lib.errors import StimeqError
from stimeq_lib.studies.params import StudyFile
from stimeq_lib.studies.study import RECORD

DRAFT = "unfinished"


def is_done(study: StudyFile, folder: Path) -> bool:
    """Whether the folder holds, whole, the results of these params and input files."""
    record, definition = _stored(folder), _definition(study)
    same = all(record.get(key) == value for key, value in definition.items())
    return same and all((folder / name).exists() for name in record["files"])


def run_study(study: StudyFile, folder: Path) -> None:
    """Bring a results folder up to date. If the notebook fails, `NotebookError` says why."""
    draft = folder / DRAFT
    foreign = any(path.name != LOCK for path in folder.glob("*"))
    if foreign and not (folder / RECORD).exists() and not (draft / RECORD).exists():
        raise StimeqError(f"{folder} holds other files than a study's. Choose another folder with --out.")
    with sole_use_of(folder):
        if is_done(study, folder):
            print("The study is done already.")
            return
        definition = _definition(study)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        (draft / RECORD).write_bytes(encode_record(definition))
        for key, path in study.inputs.items():
            shutil.copyfile(path, draft / definition["params"][key])
        _execute(study, definition["params"], draft, folder / FAILED_NOTEBOOK)
        (draft / "summary.html").write_bytes(html_page(draft / "summary.ipynb", f"stimeq: {study.name}"))
        _publish(draft, folder, definition)


def _definition(study: StudyFile) -> dict[str, Any]:
    """All that decides the results. An input file is known by its content, and copied under a plain name."""
    copies = {key: f"input_{key}{path.suffix}" for key, path in study.inputs.items()}
    digests = {key: hashlib.sha256(path.read_bytes()).hexdigest() for key, path in study.inputs.items()}
    params = json.loads(study.params.model_dump_json()) | copies
    digests |= {agent: digest for agent in params.get("agents", ()) if (digest := fingerprint(agent))}
    return {"study": study.study, "params": params, "sha256": digests | study.params.digests()}


def _stored(folder: Path) -> dict[str, Any]:
    try:
        return {"files": []} | read_record(folder / RECORD)
    except (FileNotFoundError, NotADirectoryError, DamagedRecordError):
        return {"files": []}


def _execute(study: StudyFile, params: dict[str, Any], draft: Path, on_failure: Path) -> None:
    pool = KernelPool(machine.thread_environment(machine.cores()))
    status = tqdm(desc=study.study, bar_format="{desc}: {elapsed} elapsed")
    with closing(pool), notebook_threads(pool, 1) as thread, status:
        job = thread.submit(
            pool.run_study, study.params.template, params, draft / "summary.ipynb", on_failure
        )
        while wait([job], timeout=max(1, redraw_seconds())).not_done:
            status.refresh()
        job.result()


def _publish(draft: Path, folder: Path, definition: dict[str, Any]) -> None:
    names = sorted(path.name for path in draft.iterdir() if path.name != RECORD)
    record = definition | {"versions": package_versions(), "files": names}
    (draft / RECORD).write_bytes(encode_record(record))

    earlier = {RECORD, *names, *_stored(folder)["files"]}
    if outdated := [path for path in folder.iterdir() if path.name in earlier]:
        aside = unused_number(folder / "superseded")
        aside.mkdir(parents=True)
        for path in sorted(outdated, key=lambda path: path.name != RECORD):
            path.rename(aside / path.name)
        print(f"Moved the earlier results to {aside}.")
    for name in [*names, RECORD]:
        (draft / name).rename(folder / name)
    draft.rmdir()
