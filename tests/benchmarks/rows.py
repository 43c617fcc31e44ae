"""The rows of the benchmark, with their targets."""

from functools import partial

from tests.benchmarks import baseline, likelihood, ours, scaling
from tests.benchmarks.measure import Row
from tests.benchmarks.workload import Size

GB = 1e9


def cpu_rows(size: Size) -> list[Row]:
    epochs = [
        Row(
            f"ffn-{negatives}",
            f"FFN epoch, {negatives} negatives",
            partial(ours.ffn_epoch, negatives, size),
            partial(baseline.ffn_epoch, negatives, size),
            target=20,
            memory_limit=GB,
        )
        for negatives in ("biased", "standard")
    ]
    step = Row(
        "transformer-step",
        "Transformer step",
        partial(ours.transformer_step, size),
        partial(baseline.transformer_step, size),
        target=2,
    )
    answers = [
        Row(
            f"tests-{agent}",
            f"Answering all tests, {agent.upper()}",
            partial(ours.answers, agent, size),
            partial(baseline.answers, agent, size),
            target=20,
        )
        for agent in ("ffn", "gpt", "bert")
    ]
    title = f"{ours.PROBABILISTIC_SEEDS:,} probabilistic seeds x 18 conditions"
    seeds = Row("probabilistic", title, partial(ours.probabilistic_seeds, size), repeats=1)
    title = f"{size.learners:,} E-EPS learners on Spencer & Chase"
    cohort = Row("protocol", title, partial(ours.enhanced_eps, size), repeats=1)
    logs = Row("scoring", f"Scoring {size.participants} participants", partial(ours.scoring, size), repeats=1)
    title = f"Fitting 4 learners to {size.participants // 5} participants of 504 trials"
    fits = Row("fitting", title, partial(ours.fitting, size), repeats=1)
    return [*epochs, step, *answers, seeds, cohort, logs, fits, *likelihood.rows(size), *scaling.rows(size)]


def gpu_rows(size: Size, device: str = "cuda") -> list[Row]:
    """Whole simulations. They also run on the CPU, which is how they are tested without a GPU."""
    stacked = f"per network, {size.stacked_seeds} stacked"
    rows = [
        ("gpt-alone", "gpt", "biased", "one simulation", 1, "float32", 20),
        ("gpt-stacked", "gpt", "biased", stacked, size.stacked_seeds, "float32", None),
        ("gpt-tf32", "gpt", "biased", f"{stacked}, TF32", size.stacked_seeds, "tf32", None),
        ("ffn-alone", "ffn", "standard", "one simulation", 1, "float32", 3),
    ]
    return [
        Row(
            name,
            f"{agent.upper()}, {negatives} negatives, {title}",
            partial(ours.simulation, agent, negatives, size, device, seeds, precision),
            partial(baseline.simulation, agent, negatives, size, device) if target else None,
            target,
        )
        for name, agent, negatives, title, seeds, precision, target in rows
    ]
