"""The look of every figure: sized for a printed page, in colours that colour-blind readers can tell apart."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, ParamSpec, Self

import matplotlib as mpl
import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure

PAGE_WIDTH = 7.2  # inches: two journal columns
BLUE, ORANGE, GREEN, RED = sns.color_palette("colorblind", 4).as_hex()
SELECT, REJECT = "#0b4f8a", "#f08a68"  # the paper's blue and red, far enough apart to survive greyscale
GREY, INK = "#a0a0a0", "#222222"
AGENT_NAMES = {
    "ffn": "FFN",
    "gpt": "GPT",
    "bert": "BERT",
    "eps": "EPS",
    "e-eps": "E-EPS",
    "hebbian": "Hebbian",
}

STYLE: dict[Any, Any] = sns.axes_style("ticks") | {
    "font.sans-serif": ["DejaVu Sans"],  # ships with matplotlib, so figures are the same everywhere
    "font.size": 8,
    "axes.titlesize": 9,
    "figure.titlesize": 9,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a user's label is text, whatever dollar signs it has
}
P = ParamSpec("P")


class Plate(Figure):
    """A figure that shows itself in a notebook. pyplot never hears of it, so none is ever left open."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained")

    def png(self, dpi: int = 120) -> bytes:
        buffer = BytesIO()
        self.set_dpi(dpi)
        with mpl.rc_context(STYLE):  # `savefig` would draw everything twice
            FigureCanvasAgg(self).print_png(buffer, metadata={"Software": None})
        return buffer.getvalue()

    def save(self, folder: str | PathLike[str] | None, name: str) -> Self:
        """Write `name.png` and `name.pdf` for print. With no folder, write nothing."""
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, f"{name}.png").write_bytes(self.png(dpi=300))
            with mpl.rc_context(STYLE):
                self.savefig(Path(folder, f"{name}.pdf"), metadata={"CreationDate": None})
        return self

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"image/png": self.png(), "text/plain": f"Figure: {self.get_suptitle()}"}


def styled(draw: Callable[P, Plate]) -> Callable[P, Plate]:
    """Draw in the workbook's style, leaving the user's own matplotlib settings as they were."""

    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> Plate:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return drawn


def accuracy_colours(chance: float) -> dict[str, Any]:
    """White is chance, so scoring below it looks different from guessing."""
    return {"cmap": "PuOr", "norm": TwoSlopeNorm(chance, 0, 1)}


def agent_name(agent: str) -> str:
    return AGENT_NAMES.get(agent, agent)
