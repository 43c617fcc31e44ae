"""Run notebooks side by side on warm kernels, and leave none behind."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stimeq_lib import workbook
from stimeq_lib.batch.cell import Cell
from stimeq_lib.batch.cell_folder import FAILED_NOTEBOOK, NOTEBOOK, CellFolder
from stimeq_lib.batch.kernel import Kernel, NotebookError

PATIENCE_MINUTES = 60


class KernelPool:
    """Lends a kernel to each thread that asks. A kernel whose notebook failed is never lent again."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self._idle: list[Kernel] = []
        self._busy: list[Kernel] = []
        self._closed = False
        self._lock = threading.Lock()

    def run_cell(self, results: Path, cell: Cell, device: str) -> None:
        """Execute the simulation notebook for one cell."""
        store = CellFolder(results, cell)
        design = json.loads(json.dumps(cell.definition()["design"]))  # papermill would make a tuple a string
        given = {key: value for key, value in design.items() if value is not None}
        parameters = given | {
            "agent": cell.agent,
            "settings": cell.settings.changes(),
            "seeds": len(cell.seeds) if cell.seeds == tuple(range(len(cell.seeds))) else list(cell.seeds),
            "device": device,
            "folder": "../..",
        }
        with self._borrow(store.progress) as kernel:
            template = workbook.TEMPLATES / "simulation.ipynb"
            kernel.execute(template, parameters, store.path / NOTEBOOK, store.path / FAILED_NOTEBOOK)

    def run_summary(self, results: Path) -> None:
        """Execute the summary notebook for a collated folder."""
        with self._borrow(lambda: 0) as kernel:
            parameters = {"folder": ".", "figures_folder": "figures"}
            template = workbook.TEMPLATES / "summary.ipynb"
            kernel.execute(template, parameters, results / "summary.ipynb", results / FAILED_NOTEBOOK)

    def run_study(self, template: str, params: dict[str, Any], output: Path, on_failure: Path) -> None:
        """Execute a study's notebook. It reports no progress, so it has no deadline."""
        with self._borrow(time.monotonic) as kernel:
            kernel.execute(
                workbook.TEMPLATES / template, {"params": params, "folder": "."}, output, on_failure
            )

    def close(self) -> None:
        """End every kernel. Threads with a notebook under way get a `NotebookError`."""
        with self._lock:
            self._closed = True
            for kernel in self._busy + self._idle:
                kernel.kill()
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _borrow(self, progress: Callable[[], float]) -> Iterator[Kernel]:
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


@contextmanager
def _killed_if_stalled(kernel: Kernel, progress: Callable[[], float]) -> Iterator[None]:
    """A run may rightly take days, so the deadline is on making no progress, not on taking long."""
    over, stalled = threading.Event(), threading.Event()

    def watch() -> None:
        last = progress()
        while not over.wait(60 * PATIENCE_MINUTES):
            if last == (last := progress()):
                stalled.set()
                kernel.kill()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except Exception:
        if stalled.is_set():
            raise NotebookError(f"it made no progress for {PATIENCE_MINUTES} minutes") from None
        raise
    finally:
        over.set()
