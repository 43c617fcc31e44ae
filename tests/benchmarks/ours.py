"""Our side of each row, through the calls that a simulation makes, random draws included."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from stimeq_lib import (
    conditions,
    export_design,
    fit_learners,
    read_protocol,
    run_protocol,
    score_participants,
    simulate_participants,
    simulate_seeds,
    workbook,
)
from stimeq_lib.agents import AGENTS, Lesson
from stimeq_lib.studies.fit import simulate_cohort
from stimeq_lib.studies.participants import save_tables
from tests.benchmarks import workload
from tests.benchmarks.measure import Work, timed
from tests.benchmarks.workload import COMPARISONS, STIMULI, Size

PROBABILISTIC_SEEDS = 1000


def build(agent: str, settings: Any, seed: int = 0, device: str = "cpu") -> Any:
    return AGENTS[agent](settings, STIMULI, COMPARISONS, seed, device)


def ffn_epoch(negatives: str, size: Size) -> Work:
    lesson, settings = workload.lesson_and_tests(negatives)[0], size.settings("ffn")
    epoch, n = _warm_round(build("ffn", settings), lesson), len(lesson.trials)
    forward, backward = workload.sparse_ffn_flops(settings)
    passes = 1 if n <= settings.batch_size else 2  # the check of a single batch is also its next forward pass
    return Work(lambda: timed(epoch, size.sample_seconds), n * (passes * forward + backward))


def transformer_step(size: Size) -> Work:
    settings = size.settings("gpt")
    step = _warm_round(build("gpt", settings), workload.lesson_and_tests("biased")[0])
    flops = 3 * settings.batch_size * workload.transformer_flops(settings)
    return Work(lambda: timed(step, 2 * size.sample_seconds), flops)


def answers(agent: str, size: Size) -> Work:
    tests, settings = workload.lesson_and_tests("standard")[1], size.settings(agent)
    network = build(agent, settings)
    network.respond(tests[:2])
    flops = workload.sparse_ffn_flops(settings)[0] if agent == "ffn" else workload.transformer_flops(settings)
    return Work(lambda: timed(lambda: network.respond(tests), size.sample_seconds), flops * len(tests))


def probabilistic_seeds(size: Size) -> Work:
    def simulate_all(seeds: int) -> None:
        for design in conditions():
            for _ in simulate_seeds(design, "probabilistic", seeds):
                pass

    simulate_all(1)
    scale = PROBABILISTIC_SEEDS / size.sampled_seeds
    note = "training and every response, but no score tables"
    if scale != 1:
        note += f"; extrapolated from {size.sampled_seeds} seeds"
    return Work(lambda: timed(lambda: simulate_all(size.sampled_seeds)) * scale, note=note)


def enhanced_eps(size: Size) -> Work:
    protocol = read_protocol(workbook.ROOT / "params/designs/spencer_chase_1996.yml")
    run_protocol(protocol, "e-eps")
    note = f"{size.learners:,} learners, with untrained twins, every response and the score tables"
    return Work(lambda: timed(lambda: run_protocol(protocol, "e-eps", size.learners)), note=note)


def scoring(size: Size) -> Work:
    folder, people = TemporaryDirectory(), size.participants
    design = read_protocol(workbook.ROOT / "params/designs/sidman_tailby_1982.yml")
    simulate_participants(export_design(design, participants=people), file=Path(folder.name, "log.csv"))

    def score() -> None:
        save_tables(score_participants(design, folder.name), Path(folder.name, "tables"))

    note = f"{len(score_participants(design, folder.name).responses):,} trials read, scored and saved"
    return Work(lambda: timed(score), note=note)


def fitting(size: Size) -> Work:
    """Each participant and the group, with held-out likelihoods."""
    agents = ["eps", "e-eps", "hebbian", "contrastive"] if size.scaled else ["probabilistic"]
    design = workbook.ROOT / "params/designs/linear_series.yml"
    people, _ = simulate_cohort(design, agents, max(1, size.participants // 20), seed=100)
    return Work(lambda: timed(lambda: fit_learners(people, agents)), note=f"{len(people.responses):,} trials")


class _EnoughError(Exception):
    """Ends a sample of training."""


def simulation(agent: str, negatives: str, size: Size, device: str, seeds: int, precision: str) -> Work:
    """Building, training and testing a stack of networks, per network."""
    (lesson, tests), rounds = workload.lesson_and_tests(negatives), size.simulation_rounds(agent)
    whole = {"max_epochs": rounds, "target_rmse": 0} if agent == "ffn" else {}
    settings = size.settings(agent, precision=precision, **whole)

    def seconds() -> float:
        began, reports = time.perf_counter(), []

        def watch(done: float) -> None:
            reports.append((time.perf_counter(), done))
            if len(reports) > 2 and done * rounds >= size.sampled_rounds:
                raise _EnoughError

        stack = [build(agent, settings, seed, device) for seed in range(seeds)]
        with suppress(_EnoughError):
            AGENTS[agent].train_together(stack, [lesson] * seeds, watch)
        for network in stack:
            network.respond(tests)
        # Setting up is paid once, so the rounds not run are priced by the later half of those that were.
        (middle, done_then), (end, done) = reports[len(reports) // 2], reports[-1]
        return (time.perf_counter() - began + (end - middle) / (done - done_then) * (1 - done)) / seeds

    seconds()
    note = f"extrapolated from the first {size.sampled_rounds} or more of {rounds:,} rounds, once compiled"
    return Work(seconds, workload.training_flops(agent, size, lesson), note)


def _warm_round(network: Any, lesson: Lesson) -> Callable[[], None]:
    """One round of training as `train` makes it, with the kernels already compiled."""
    engine = network.engine([network.parameters])

    def one_round() -> None:
        network.losses.append(float(network.round(engine, [network], [lesson])[0]))

    one_round()
    return one_round
