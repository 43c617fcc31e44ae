"""One likelihood over the 28,040 human trials of Nosofsky et al. (1994)."""

import warnings
from functools import partial
from pathlib import Path

from tests.benchmarks.measure import Row, Work, timed
from tests.benchmarks.workload import Size

TARGET_SECONDS = 0.1


def rows(size: Size) -> list[Row]:
    if not (Path(__file__).parents[3] / "shared/data/nosof94_trials.csv").is_file():
        warnings.warn(
            "The likelihood rows are skipped: ../shared/data/nosof94_trials.csv is absent.", stacklevel=1
        )
        return []
    return [
        Row(f"likelihood-{name}", f"Likelihood of 28,040 trials, {title}", partial(evaluation, name, size))
        for name, title in (("alcove", "ALCOVE"), ("atrium", "ATRIUM"))
    ]


def evaluation(name: str, size: Size) -> Work:
    # Imported here, so that the processes of the other rows do not count this study in their memory.
    from stimeq_lib.studies.rule_plus_exception.likelihood import Likelihood
    from stimeq_lib.studies.rule_plus_exception.models import MODELS
    from tests.studies.rule_plus_exception.shepard import cube, human_trials

    model = MODELS[name].checked({})
    evaluate = partial(Likelihood(model, cube(), human_trials()).deviance, model)
    evaluate()
    return Work(lambda: timed(evaluate, size.sample_seconds), note=f"the target is under {TARGET_SECONDS} s")
