"""Run notebooks side by side on warm kernels, and leave none behind."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stimeq_lib import workbook
from stimeq_lib.batch import results
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.cell_folder import FAILED_NOTEBOOK, NOTEBOOK, CellFolder
from stimeq_lib.batch.kernel import Kernel, NotebookError
from stimeq_lib.batch.own_files import OwnFiles
from stimeq_lib.files import DRAFT

PATIENCE_MINUTES = 60
IDLE = 0.005  # of one core: more than a kernel uses while it waits

Progress = Callable[[], float]


class KernelPool:
    """Lends a kernel to each thread that asks. A kernel whose notebook failed is never lent again."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self._idle: list[Kernel] = []
        self._busy: list[Kernel] = []
        self._closed = False
        self._lock = threading.Lock()

    def run_cell(self, folder: Path, cell: Cell, device: str) -> None:
        """Execute the simulation notebook for one cell, and see that it left that cell's runs."""
        store = CellFolder(folder, cell)
        parameters = simulation_parameters(cell, device)
        executed = self._execute(NOTEBOOK, parameters, store.path, store.files, store.journal.progress)
        with store.lock():
            if not store.has_every_seed():
                store.claim()  # brings back what the notebook set aside
                raise NotebookError(
                    f"it ended without this cell's runs. Undo any edit to templates/{NOTEBOOK} below its "
                    "cell of parameters"
                )
            store.files.write({NOTEBOOK: executed})

    def run_summary(self, folder: Path) -> bytes:
        """Execute the summary notebook for a collated folder. Its figures go to the folder's draft."""
        parameters = {"folder": ".", "figures_folder": f"{DRAFT}/figures"}
        return self._execute("summary.ipynb", parameters, folder, OwnFiles(folder, results.RECORD), lambda: 0)

    def run_study(self, template: str, params: dict[str, Any], files: OwnFiles) -> bytes:
        """Execute a study's notebook in its folder's draft. It reports no progress, so it has no deadline."""
        parameters = {"params": params, "folder": "."}
        return self._execute(template, parameters, files.folder / DRAFT, files, time.monotonic)

    def close(self) -> None:
        """End every kernel. Threads with a notebook under way get a `NotebookError`."""
        with self._lock:
            self._closed = True
            for kernel in self._busy + self._idle:
                kernel.kill()
            while self._idle:
                self._idle.pop().close()

    def _execute(
        self, template: str, parameters: dict[str, Any], folder: Path, files: OwnFiles, progress: Progress
    ) -> bytes:
        """The executed notebook. One that failed is kept among `files` instead."""
        files.remove([FAILED_NOTEBOOK])
        with TemporaryDirectory() as scratch:
            executed, failed = Path(scratch, template), Path(scratch, FAILED_NOTEBOOK)
            try:
                with self._borrow(progress) as kernel:
                    kernel.execute(workbook.TEMPLATES / template, parameters, executed, failed, folder)
            finally:
                if failed.exists() and not files.taken([FAILED_NOTEBOOK]):
                    files.write({FAILED_NOTEBOOK: failed.read_bytes()})
            if not executed.exists():
                raise NotebookError("the batch was stopped")
            return executed.read_bytes()

    @contextmanager
    def _borrow(self, progress: Progress) -> Iterator[Kernel]:
        with self._lock:
            if self._closed:
                raise NotebookError("the batch was stopped")
            kernel = self._idle.pop() if self._idle else Kernel(self.environment)
            self._busy.append(kernel)
        sound = False
        try:
            with _killed_if_stalled(kernel, progress):
                yield kernel
            sound = True
        finally:
            with self._lock:
                self._busy.remove(kernel)
                if reusable := sound and not self._closed:
                    self._idle.append(kernel)
            if not reusable:
                kernel.close()


def simulation_parameters(cell: Cell, device: str) -> dict[str, Any]:
    """A value for every parameter of the template, so that none of its own can take effect."""
    design = json.loads(json.dumps(asdict(cell.design)))  # papermill would make a tuple a string
    return design | {
        "agent": cell.agent,
        "settings": cell.settings.changes(),
        "seeds": len(cell.seeds) if cell.seeds == tuple(range(len(cell.seeds))) else list(cell.seeds),
        "device": device,
        "folder": "../..",
    }


@contextmanager
def _killed_if_stalled(kernel: Kernel, progress: Progress) -> Iterator[None]:
    """A run may rightly take days. It has hung only if it neither reports progress nor computes."""
    over, stalled = threading.Event(), threading.Event()

    def watch() -> None:
        patience, done, used = 60 * PATIENCE_MINUTES, progress(), kernel.cpu_seconds()
        while not over.wait(patience):
            earlier, used_earlier, done, used = done, used, progress(), kernel.cpu_seconds()
            if done == earlier and abs(used - used_earlier) < IDLE * patience:
                stalled.set()
                kernel.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except Exception:
        if stalled.is_set():
            raise NotebookError(f"it sat idle and made no progress for {PATIENCE_MINUTES} minutes") from None
        raise
    finally:
        over.set()
