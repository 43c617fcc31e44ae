"""Run a batch: a notebook for each cell that is not done yet, then the summary."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from tqdm import tqdm

from stimeq_lib.agents import agent_class
from stimeq_lib.agents.devices import resolve_device
from stimeq_lib.batch import machine
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.cell_folder import FAILED_NOTEBOOK, CellFolder
from stimeq_lib.batch.estimate import effort
from stimeq_lib.batch.folders import sole_use_of
from stimeq_lib.batch.html_page import html_page
from stimeq_lib.batch.kernel import NotebookError
from stimeq_lib.batch.kernel_pool import KernelPool
from stimeq_lib.batch.own_files import OwnFiles
from stimeq_lib.batch.params import Params
from stimeq_lib.batch.results import RECORD, SUMMARIES, TABLES, collate, remove_summary
from stimeq_lib.errors import StimeqError
from stimeq_lib.files import drafting

Submit = Callable[[Cell], Future[None]]
BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed} elapsed, {remaining} left"


def run_batch(
    params: Params, folder: Path, jobs: int | None = None, device: str = "auto", scheduler: str | None = None
) -> dict[str, str]:
    """Bring a results folder up to date, and return why each notebook that failed did so."""
    with ExitStack() as stack:
        files = batch_files(folder)
        stack.enter_context(sole_use_of(folder))
        report_damage(files)
        pending = pending_cells(params, folder)
        print(f"{len(params.cells()) - len(pending)} of {len(params.cells())} cells are done already.")
        if scheduler is None:
            device = local_device(pending, device)
        jobs = jobs or machine.default_jobs(device)

        pool = KernelPool(machine.thread_environment(machine.threads_per_job(jobs)))
        stack.enter_context(closing(pool))
        failures: dict[str, str] = {}
        workers = (
            _cluster(scheduler, folder, device)
            if scheduler and pending
            else _local(pool, jobs, folder, device)
        )
        with ExitStack() as gathering, workers as submit:
            _claim(pending, folder)
            gathering.callback(_gather, params, folder, pending, failures)  # also when interrupted
            _run_cells(pending, folder, submit, failures)
        if not files.has(*SUMMARIES) or files.damaged():
            print("Writing the summary.")
            try:
                _write_summary(pool, files, params.name)
            except NotebookError as error:
                failures["summary"] = str(error)
        return failures


def batch_files(folder: Path) -> OwnFiles:
    """Our files in a folder that a batch can safely use."""
    files = OwnFiles(folder, RECORD)
    if not any(folder.glob("runs/*/run.json")) and (stored := set(files.names()) & set(TABLES)):
        raise StimeqError(
            f"{folder} holds a {max(stored)} without the runs that it came from, so it could not be rebuilt. "
            "Choose another folder with --out."
        )
    files.refuse_taken([RECORD, *TABLES, *SUMMARIES])
    return files


def report_damage(files: OwnFiles) -> None:
    if damaged := [name for name in files.damaged() if name != FAILED_NOTEBOOK]:
        print(f"Missing or changed in {files.folder}, and to be made again: {', '.join(damaged)}.")


def pending_cells(params: Params, folder: Path) -> list[Cell]:
    return [cell for cell in params.cells() if not CellFolder(folder, cell).is_complete()]


def local_device(cells: list[Cell], request: str) -> str:
    """Asking what `auto` means loads torch, which is not worth it for cells that would not use the answer."""
    needed = request != "auto" or any(agent_class(cell.agent).uses_device for cell in cells)
    return resolve_device(request) if needed else "cpu"


@contextmanager
def notebook_threads(pool: KernelPool, jobs: int) -> Iterator[ThreadPoolExecutor]:
    """papermill never runs on the main thread, where it would take Ctrl-C for itself."""
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield threads
        except BaseException:
            pool.close()  # the threads end with their kernels
            raise


def save_report(executed: bytes, name: str, draft: Path) -> None:
    notebook, page = (draft / file for file in SUMMARIES)
    notebook.write_bytes(executed)
    page.write_bytes(html_page(notebook, f"stimeq: {name}"))


def redraw_seconds() -> float:
    return 0.2 if sys.stderr.isatty() else 30  # a log file needs few lines


@contextmanager
def _local(pool: KernelPool, jobs: int, folder: Path, device: str) -> Iterator[Submit]:
    with notebook_threads(pool, jobs) as threads:
        yield lambda cell: threads.submit(pool.run_cell, folder, cell, device)


@contextmanager
def _cluster(scheduler: str, folder: Path, device: str) -> Iterator[Submit]:
    from stimeq_lib.batch.cluster import Cluster  # Dask is optional

    with closing(Cluster(scheduler, folder, device)) as cluster:
        yield cluster.submit


def _write_summary(pool: KernelPool, files: OwnFiles, name: str) -> None:
    remove_summary(files)
    with drafting(files.folder) as draft, notebook_threads(pool, 1) as thread:
        save_report(thread.submit(pool.run_summary, files.folder).result(), name, draft)
        files.take(draft)


def _claim(cells: list[Cell], folder: Path) -> None:
    moved = 0
    for cell in cells:
        store = CellFolder(folder, cell)
        with store.lock():
            report_damage(store.files)
            moved += store.claim() is not None
    if moved:
        print(f"Moved {moved} cells, damaged or made under other settings, to {folder / 'superseded'}.")


def _run_cells(cells: list[Cell], folder: Path, submit: Submit, failures: dict[str, str]) -> None:
    stores = [CellFolder(folder, cell) for cell in cells]
    efforts = {store: effort(store.cell, len(store.missing_seeds())) for store in stores}
    # The longest go first, so that no core waits for a straggler at the end.
    waiting = {store: submit(store.cell) for store in sorted(stores, key=efforts.__getitem__, reverse=True)}
    total = sum(efforts.values())
    with tqdm(
        total=total, bar_format=BAR, smoothing=0, mininterval=redraw_seconds(), miniters=0, disable=not cells
    ) as bar:
        while waiting:
            time.sleep(0.2)
            for store in [store for store, future in waiting.items() if future.done()]:
                if error := waiting.pop(store).exception():
                    failures[store.cell.name] = reason = str(error).strip() or type(error).__name__
                    bar.write(f"{store.cell.name} failed: {reason}", file=sys.stderr)
            left = sum(efforts[store] * (1 - store.journal.progress()) for store in waiting)
            bar.set_description_str(f"{len(cells) - len(waiting)}/{len(cells)} notebooks", refresh=False)
            bar.update(max(0, total - left - bar.n - 1e-9 * total))


def _gather(params: Params, folder: Path, attempted: list[Cell], failures: dict[str, str]) -> None:
    """Collate, counting the seeds that ended in cells that did not."""
    for cell in attempted:
        store = CellFolder(folder, cell)
        with store.lock():
            store.consolidate()
    collate(folder, params, dict(sorted(failures.items())))
