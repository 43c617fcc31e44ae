"""An experiment for PyMTS 2.08 (Carvalho, Regaço & de Rose, 2023): block files and `configData.json`."""

import json
import math
import re
from pathlib import Path

import pandas as pd

from stimeq_lib.errors import StimeqError
from stimeq_lib.mts.protocol import Protocol, Stage
from stimeq_lib.mts.trials import comparison_columns

NONE = "n"
PICTURE = re.compile(r"\.(png|jpe?g|gif|bmp)$", re.IGNORECASE)
UNFIT = re.compile(r"""[;,:"'/\\*?<>|]|^[=+\-@]""")  # splits a cell or a list, or breaks a path or a sheet
SIZE, GAP = 200, 50  # pixels


def block_names(protocol: Protocol) -> dict[str, Stage]:
    """Each block by the name of its file, which is how a log refers to it. Each share of feedback has one."""
    blocks = [
        (step, phase)
        for step, phase in zip(protocol.steps, protocol.phases, strict=True)
        for _ in step.feedback
    ]
    return {
        "_".join([f"{number:02}", phase.removesuffix("ing"), *re.findall(r"\w+", step.name)]): step
        for number, (step, phase) in enumerate(blocks, 1)
    }


def check(protocol: Protocol) -> None:
    """Refuse what PyMTS cannot give."""
    for stimulus in protocol.stimulus_names:
        picture(stimulus)
    for step in protocol.steps:
        counted = {pair for part in step.judged for pair in part} or {pair for pair, _ in step.counts}
        in_parts = len(step.judged) > 1 or counted != {pair for pair, _ in {**step.counts, **step.probes}}
        lacking = {
            "go back to an earlier stage": step.on_fail is not None,
            "count correct trials in a row": step.consecutive,
            "give correction trials": step.correction,
            "hold only some of a block's trials to a criterion": in_parts and not step.fixed,
        }
        for what in (what for what, needed in lacking.items() if needed):
            raise StimeqError(
                f"PyMTS cannot {what}, as {step.name!r} does. Change that, or choose another format."
            )


def picture(stimulus: str) -> str:
    if unfit := UNFIT.search(stimulus):
        raise StimeqError(
            f"PyMTS cannot take the {unfit[0]} in {stimulus!r}. Rename that stimulus, or export as csv."
        )
    return stimulus if PICTURE.search(stimulus) else f"{stimulus}.png"


def experiment(protocol: Protocol, trials: pd.DataFrame) -> dict[Path, str]:
    """The text of each file of one participant's experiment."""
    shown = comparison_columns(trials)
    files = trials[["sample", *shown, "correct"]].astype(str).map(picture)
    training = trials["feedback"] if "feedback" in trials else trials["phase"] == "training"
    table = pd.DataFrame(
        {
            "sample": files["sample"],
            "sample_sound": NONE,
            "comp": files[shown[0]].str.cat(files[shown[1:]], sep=":"),
            "correct_comp": files["correct"],
            "img_right": training.map({True: "right.png", False: NONE}),
            "img_wrong": training.map({True: "wrong.png", False: NONE}),
            "sound_right": NONE,
            "sound_wrong": NONE,
            "time_right": training.astype(int),
            "time_wrong": training.astype(int),
        }
    )
    texts, start = {}, 0
    for name, block in block_names(protocol).items():
        rows, start = table.iloc[start : start + block.n_trials], start + block.n_trials
        texts[Path("config", f"{name}.csv")] = rows.to_csv(sep=";", index=False, lineterminator="\n")
    return texts | {Path("configData.json"): json.dumps(_configuration(protocol), indent=2) + "\n"}


def _configuration(protocol: Protocol) -> dict[str, object]:
    schedule: list[tuple[str, int, int]] = []  # name, correct trials needed, repeats after the first attempt
    for name, block in block_names(protocol).items():
        if not block.fixed:
            schedule.append((name, math.ceil(round(block.mastery * block.n_trials, 6)), block.max_blocks - 1))
        else:
            schedule += [(name, 0, 0)] * block.max_blocks
    names, criteria, repetitions = zip(*schedule, strict=True)
    comparisons, step = protocol.design.comparisons, SIZE + GAP
    return {
        "blocks": names,
        "instructions": [NONE] * len(names),
        "comp display": ["SMTS"] * len(names),
        "criteria": criteria,
        "repetitions": repetitions,
        "start_block": 0,
        "ITI": 1,
        "volume": 1,
        "screen_color": [255, 255, 255],
        "pos_sample": [[GAP + step * (comparisons - 1) // 2, GAP]],
        "pos_comps": [[GAP + step * place, GAP + step] for place in range(comparisons)],
        "stimulus_size": [SIZE, SIZE],
        "consequence_size": [SIZE, SIZE],
        "instructions_size": [800, 600],
        "end_text": "The end. Thank you.",
    }
