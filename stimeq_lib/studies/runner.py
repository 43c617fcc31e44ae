"""Run a study's notebook into a results folder.

The notebook runs in a hidden draft. Only when it has ended do its files take the place of earlier ones.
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
from stimeq_lib.batch.folders import sole_use_of, unused_number
from stimeq_lib.batch.formats import (
    FIRST_RELEASE,
    DamagedRecordError,
    encode_record,
    package_versions,
    read_record,
)
from stimeq_lib.batch.kernel import NotebookError
from stimeq_lib.batch.kernel_pool import KernelPool
from stimeq_lib.batch.own_files import OwnFiles, files_in
from stimeq_lib.batch.results import SUMMARIES
from stimeq_lib.batch.runner import notebook_threads, redraw_seconds, report_damage, save_report
from stimeq_lib.errors import StimeqError
from stimeq_lib.files import DRAFT, empty_draft, visible
from stimeq_lib.studies.params import StudyFile
from stimeq_lib.studies.study import RECORD


def study_files(study: StudyFile, folder: Path) -> OwnFiles:
    """Our files in a folder that a study can safely use."""
    files = OwnFiles(folder, RECORD)
    begun = files.names() or (folder / DRAFT).exists() or _stored(folder / "unfinished")
    if not begun and (others := visible(folder)):
        raise StimeqError(
            f"{folder} holds other files than a study's, such as {others[0].name}. Choose another folder "
            "with --out."
        )
    files.refuse_taken([RECORD, *study.params.tables, *SUMMARIES])
    return files


def is_done(study: StudyFile, folder: Path) -> bool:
    """Whether the folder holds, whole, the results of these params and input files."""
    files = study_files(study, folder)
    needed = {*files.names(), *study.params.tables, *SUMMARIES} - {FAILED_NOTEBOOK}
    return _stored(folder).items() >= _definition(study).items() and files.has(*needed)


def run_study(study: StudyFile, folder: Path) -> None:
    """Bring a results folder up to date. If the notebook fails, `NotebookError` says why."""
    files = study_files(study, folder)
    with sole_use_of(folder):
        if is_done(study, folder):
            files.remove([FAILED_NOTEBOOK])  # it was of other params
            print("The study is done already.")
            if _stored(folder).get("versions", {}).get("stimeq") == FIRST_RELEASE:
                print(
                    f"stimeq {FIRST_RELEASE} made it, and missed overflows and some shortcuts. To make it "
                    f"afresh, delete {folder / 'summary.html'} and run again."
                )
            return
        report_damage(files)
        definition, draft = _definition(study), folder / DRAFT
        if not _is_finished(draft, definition):  # it is, if a file of the user's was in the way last time
            _draft(study, definition, files)
        _publish(draft, files)


def _definition(study: StudyFile) -> dict[str, Any]:
    """All that decides the results. An input file is known by its content, and copied under a plain name."""
    copies = {key: f"input_{key}{path.suffix}" for key, path in study.inputs.items()}
    digests = {key: hashlib.sha256(path.read_bytes()).hexdigest() for key, path in study.inputs.items()}
    params = json.loads(study.params.model_dump_json()) | copies
    digests |= {agent: digest for agent in params.get("agents", ()) if (digest := fingerprint(agent))}
    return {"study": study.study, "params": params, "sha256": digests | study.params.digests()}


def _stored(folder: Path) -> dict[str, Any]:
    try:
        return read_record(folder / RECORD)
    except (FileNotFoundError, NotADirectoryError, DamagedRecordError):
        return {}


def _is_finished(draft: Path, definition: dict[str, Any]) -> bool:
    record = _stored(draft)
    return record.items() >= definition.items() and {*record["files"], RECORD} == set(files_in(draft))


def _draft(study: StudyFile, definition: dict[str, Any], files: OwnFiles) -> None:
    draft = empty_draft(files.folder)
    for key, path in study.inputs.items():
        shutil.copyfile(path, draft / definition["params"][key])
    save_report(_execute(study, definition["params"], files), study.name, draft)
    names = files_in(draft)
    if lacking := [name for name in study.params.tables if name not in names]:
        raise NotebookError(
            f"it ended without {lacking[0]}. Undo any edit to templates/{study.params.template}"
        )
    (draft / RECORD).write_bytes(encode_record(definition | {"versions": package_versions(), "files": names}))


def _execute(study: StudyFile, params: dict[str, Any], files: OwnFiles) -> bytes:
    pool = KernelPool(machine.thread_environment(machine.threads_per_job(1)))
    status = tqdm(desc=study.study, bar_format="{desc}: {elapsed} elapsed")
    with closing(pool), notebook_threads(pool, 1) as thread, status:
        job = thread.submit(pool.run_study, study.params.template, params, files)
        while wait([job], timeout=max(1, redraw_seconds())).not_done:
            status.refresh()
        return job.result()


def _publish(draft: Path, files: OwnFiles) -> None:
    files.refuse_taken(files_in(draft))
    if earlier := files.names():
        files.move_to(aside := unused_number(files.superseded), earlier)
        print(f"Moved the earlier results to {aside}.")
    files.take(draft)
    shutil.rmtree(draft)
