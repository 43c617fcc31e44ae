"""Similarity matrices, maps of the stimuli, and how strongly they cluster."""

from textwrap import fill

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from stimeq_lib.batch.outcome import size_label
from stimeq_lib.mts.design import Design
from stimeq_lib.studies.representations.clustering import GROUPINGS, STAGES
from stimeq_lib.studies.representations.similarity import (
    Params,
    predicted_similarity,
    real_stimuli,
    stimulus_pairs,
)
from stimeq_lib.views.style import BLUE, GREY, INK, ORANGE, PAGE_WIDTH, Plate, agent_name, styled

MARKERS = "os^DvP*X"


@styled
def stimulus_maps(similarities: pd.DataFrame, params: Params, design: Design, agent: str, role: str) -> Plate:
    """Mean similarities over the seeds that mastered baseline, as matrices and as maps in two dimensions."""
    chosen = design.condition | {"agent": agent, "role": role, "mastered": True}
    table, stimuli = similarities.merge(pd.DataFrame([chosen])), real_stimuli(design)
    means = table.groupby(["first", "second"], sort=False)[list(STAGES)].mean()
    panels = {f"{stage} training": means[stage].to_numpy() for stage in STAGES}
    panels["trained pairs alone"] = predicted_similarity(design, role)

    figure = Plate(PAGE_WIDTH, 5.2)
    label = size_label(params.batch.agents[agent].size, table["seed"].nunique(), design)
    figure.suptitle(f"{_network(agent, role)} on {design.label}\n{fill(label, 100)}")
    grid = figure.subplots(2, len(panels))
    for (above, below), (title, values) in zip(grid.T, panels.items(), strict=True):
        matrix = np.eye(len(stimuli))
        first, second = stimulus_pairs(len(stimuli))
        matrix[first, second] = matrix[second, first] = values
        image = _matrix(above, matrix, design)
        above.set_title(title)
        _map(below, matrix, stimuli)
    grid[0, 0].set_ylabel("stimuli, by class and then member")
    grid[1, 0].set_ylabel("classical scaling")
    figure.colorbar(image, ax=list(grid[0]), label="cosine similarity", shrink=0.8)
    figure.legend(*below.get_legend_handles_labels(), loc="outside lower center", ncols=8)
    return figure


@styled
def clustering_plot(clustering: pd.DataFrame, params: Params) -> Plate:
    """Clustering after training, with its interval, the permutation baseline and the trained pairs' own."""
    after = clustering.xs("after", level="stage")
    figure = Plate(PAGE_WIDTH, 0.11 * len(after) + 1.6)
    figure.suptitle(f"Clustering after training: {params.batch.label()}")
    for axes, by in zip(figure.subplots(1, 2, sharey=True, sharex=True), GROUPINGS, strict=True):
        rows = after.xs(by, level="by")
        places = np.arange(len(rows))
        axes.barh(places, 2 * rows["null"], 0.8, -rows["null"], color=GREY, lw=0, label="95% of permutations")
        axes.plot(rows["predicted"], places, "x", color=ORANGE, ms=5, label="trained pairs alone")
        margin = rows["high"] - rows["mean"]
        axes.errorbar(
            rows["mean"], places, xerr=margin, fmt="o", color=BLUE, ms=3, label="mean, 95% interval"
        )
        axes.set_yticks(places, [f"{', '.join(key[:3])}: {_network(*key[3:])}" for key in rows.index], size=7)
        axes.set(title=f"by {by}", xlabel="excess cosine similarity", ylim=(len(rows) - 0.4, -0.6))
        axes.grid(axis="y", lw=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _network(agent: str, role: str) -> str:
    return f"{agent_name(agent)} {'tokens' if role == 'either' else f'{role}s'}"


def _matrix(axes: Axes, matrix: np.ndarray, design: Design) -> AxesImage:
    by_class = np.arange(len(matrix)).reshape(design.members, design.classes).T.ravel()
    image = axes.imshow(
        matrix[np.ix_(by_class, by_class)], cmap="PuOr", vmin=-1, vmax=1, interpolation="none"
    )
    middles = (np.arange(design.classes) + 0.5) * design.members - 0.5
    classes = [str(number + 1) for number in range(design.classes)]
    axes.set_xticks(middles, classes)
    axes.set_yticks(middles, classes)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(True)
    return image


def _map(axes: Axes, matrix: np.ndarray, stimuli: pd.DataFrame) -> None:
    centring = np.eye(len(matrix)) - 1 / len(matrix)
    variances, directions = np.linalg.eigh(centring @ matrix @ centring)
    places = (directions * np.sqrt(variances.clip(0)))[:, :-3:-1]
    colours = sns.color_palette("colorblind")
    for number, rows in stimuli.groupby("class").indices.items():
        marker, colour = MARKERS[(number - 1) % len(MARKERS)], colours[(number - 1) % len(colours)]
        axes.scatter(
            places[rows, 0],
            places[rows, 1],
            s=60,
            marker=marker,
            color=colour,
            alpha=0.55,
            lw=0,
            label=f"class {number}",
        )
    for (x, y), member in zip(places, stimuli["member"], strict=True):
        axes.text(x, y, member, ha="center", va="center", size=5.5, color=INK)
    share = variances[-2:].sum() / variances.clip(0).sum()
    axes.set(xticks=[], yticks=[], xlabel=f"{share:.0%} of the variance", box_aspect=1)
    axes.margins(0.12)
    axes.spines[:].set_visible(True)
