"""The explorer: choose a condition and an agent, see what was trained and what came of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from html import escape
from os import PathLike
from typing import Any

import ipywidgets as widgets

from stimeq_lib import workbook
from stimeq_lib.agents import AGENTS
from stimeq_lib.batch.outcome import Outcome, run_cell
from stimeq_lib.batch.params import preset
from stimeq_lib.batch.results import Results
from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.design import CUSTOM, NEGATIVES, RELATIONS, STRUCTURES, Design
from stimeq_lib.mts.trials import example_trials
from stimeq_lib.simulation import MAX_SEED
from stimeq_lib.views.procedure import relation_matrix, trial_cards
from stimeq_lib.views.scores import pair_heatmap, score_bars
from stimeq_lib.views.style import agent_name
from stimeq_lib.views.tables import audit_table

SCREEN_DPI = 100


class Explorer(widgets.VBox):
    """Opens on the reference results, or on any folder that `stimeq run` wrote. It never writes to one."""

    def __init__(self, folder: str | PathLike[str] | None = None) -> None:
        self.results = Results(folder)
        self._trained: dict[tuple[Design, str], Outcome] = {}
        first = self.results.params.cells()[0] if folder else None

        self.structure = _toggle("Structure", self._structures(), first.design.structure if first else "LS")
        self.relation = _toggle("Relation", RELATIONS, first.design.relation if first else "select-reject")
        self.negatives = _toggle("Negatives", NEGATIVES, first.design.negatives if first else "biased")
        self.agent = _toggle("Agent", self._agents(), first.agent if first else "probabilistic")
        self.folder = widgets.Text(
            str(folder or ""),
            description="Results",
            placeholder="the reference; or type ../outputs/laptop and press Enter",
            continuous_update=False,
            layout={"width": "36em"},
        )
        self.seed = widgets.BoundedIntText(
            1, min=0, max=MAX_SEED, description="Seed", layout={"width": "13em"}
        )
        self.train = widgets.Button(description="Train this cell", tooltip="At laptop size; nothing is saved")
        self.progress = widgets.FloatProgress(max=1, layout={"width": "9em"})
        self.message = widgets.HTML()
        self.audit = widgets.HTML().add_class("jp-RenderedHTMLCommon")
        self.panels = {
            name: widgets.Image(layout={"max_width": "100%", "object_fit": "contain"}).add_class(
                f"stimeq-{name}"
            )
            for name in ("scores", "pairs", "relations", "trials")
        }

        toggles = [self.structure, self.relation, self.negatives, self.agent]
        for toggle in toggles:
            toggle.observe(self._reporting(self._draw), "value")
        self.folder.observe(self._reporting(self._open), "value")
        self.train.on_click(self._reporting(self._train))
        wrap = {"flex_flow": "row wrap", "align_items": "flex-start"}
        super().__init__(
            [
                widgets.Box(toggles, layout=wrap),
                widgets.Box([self.folder, self.seed, self.train, self.progress], layout=wrap),
                self.message,
                widgets.Box(list(self.panels.values()), layout=wrap),
                self.audit,
            ]
        )
        self._draw()

    def __repr__(self) -> str:
        return "The explorer. Run this notebook in JupyterLab to use it."

    @property
    def design(self) -> Design:
        """The chosen condition, at the sizes of the open results."""
        chosen = {key: getattr(self, key).value for key in ("structure", "relation", "negatives")}
        params = self._source().params
        own = params.trained_pairs if chosen["structure"] == CUSTOM else None
        return replace(params.designs()[0], **chosen, trained_pairs=own)

    def _source(self) -> Results:
        """The reference is two batches: the paper's four agents, and the comparison of learners."""
        own_folder = self.results.folder != workbook.REFERENCE / "laptop"
        return self.results if own_folder or self.agent.value in self.results.params.agents else _learners()

    def _agents(self) -> list[tuple[str, str]]:
        return [(agent_name(agent), agent) for agent in dict.fromkeys([*AGENTS, *self.results.params.agents])]

    def _structures(self) -> list[str]:
        return list(dict.fromkeys([*STRUCTURES, *self.results.params.structures]))

    def _reporting(self, action: Callable[[], None]) -> Callable[[Any], None]:
        """JupyterLab hides what a callback raises, so a problem is put on the page."""

        def callback(_: Any) -> None:
            try:
                action()
            except Exception as error:
                self.message.value = f"<b style='color: #b03000'>{escape(str(error))}</b>"
                if not isinstance(error, StimeqError | OSError):
                    raise

        return callback

    def _draw(self) -> None:
        images: dict[str, bytes] = {}
        audit = ""
        try:
            design, agent = self.design, self.agent.value
            audit = _audit_html(design)
            stored, trained = self._source().outcome(design, agent), self._trained.get((design, agent))
            images |= _procedure_images(design)
            if outcomes := [outcome for outcome in (stored, trained) if outcome]:
                images["scores"] = score_bars(*outcomes).png(SCREEN_DPI)
                images["pairs"] = pair_heatmap(outcomes[-1]).png(SCREEN_DPI)
        finally:  # a figure of another cell must not stay beside these controls
            self.audit.value = audit
            for name, panel in self.panels.items():
                panel.value = images.get(name, b"")
                panel.layout.display = None if name in images else "none"

        note = (
            f"From “{self._source().params.name}”: {stored.label}."
            if stored
            else "These results lack this cell."
        )
        if trained:
            note += f" The heatmap is of seed {trained.cell.seeds[0]}, trained here."
        elif not stored:
            note += " Press “Train this cell” to run it."
        self.message.value = escape(note)

    def _open(self) -> None:
        self.results = Results(self.folder.value.strip(" \"'"))
        self.structure.options, self.agent.options = self._structures(), self._agents()
        self._draw()

    def _train(self) -> None:
        design, agent = self.design, self.agent.value
        self.message.value = f"Training {agent_name(agent)} at laptop size…"
        settings = preset(agent) if agent in AGENTS else self.results.params.agents[agent]
        self.train.disabled, self.progress.value = True, 0
        try:
            self._trained[design, agent] = run_cell(
                design, agent, settings, [self.seed.value], progress=self._advance
            )
        finally:
            self.train.disabled = False
        self._draw()

    def _advance(self, done: float) -> None:
        self.progress.value = done


def _toggle(name: str, options: Any, value: str) -> widgets.ToggleButtons:
    return widgets.ToggleButtons(
        options=options,
        value=value,
        description=name,
        style={"button_width": "auto"},
        layout={"margin": "0 1.5em 0.5em 0"},
    )


@lru_cache(maxsize=1)
def _learners() -> Results:
    return Results(workbook.REFERENCE / "all_conditions")


@lru_cache(maxsize=36)
def _audit_html(design: Design) -> str:
    return audit_table(design)._repr_html_()


@lru_cache(maxsize=36)
def _procedure_images(design: Design) -> dict[str, bytes]:
    figures = {"relations": relation_matrix(design), "trials": trial_cards(example_trials(design))}
    return {name: figure.png(SCREEN_DPI) for name, figure in figures.items()}
