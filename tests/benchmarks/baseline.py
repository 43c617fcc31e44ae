"""The networks of Carrillo et al. (2025) as one would first write them in PyTorch, with no tuning."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stimeq_lib.agents import Lesson
from tests.benchmarks import workload
from tests.benchmarks.measure import Work, timed
from tests.benchmarks.workload import COMPARISONS, SLOTS, STIMULI, VOCABULARY, Size

PAPER_PARAMETERS = 10_681_395


class Head(nn.Module):
    def __init__(self, settings: Any, causal: bool) -> None:
        super().__init__()
        size = settings.width // settings.heads
        self.query, self.key, self.value = (nn.Linear(settings.width, size, bias=False) for _ in range(3))
        self.dropout = nn.Dropout(settings.dropout)
        self.causal = causal
        self.register_buffer("later", torch.ones(SLOTS, SLOTS, dtype=torch.bool).triu(1))

    def forward(self, x: Tensor) -> Tensor:  # (batch, context, width)
        affinity = self.query(x) @ self.key(x).mT * self.key.out_features**-0.5  # (batch, context, context)
        if self.causal:
            affinity = affinity.masked_fill(self.later, -torch.inf)
        return self.dropout(affinity.softmax(dim=-1)) @ self.value(x)


class Block(nn.Module):
    def __init__(self, settings: Any, causal: bool) -> None:
        super().__init__()
        width = settings.width
        self.norm = nn.LayerNorm(width)
        self.heads = nn.ModuleList(Head(settings, causal) for _ in range(settings.heads))
        self.projection = nn.Sequential(nn.Linear(width, width), nn.Dropout(settings.dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.ReLU(),
            nn.Linear(4 * width, width),
            nn.Dropout(settings.dropout),
        )

    def forward(self, x: Tensor) -> Tensor:  # (batch, context, width)
        normed = self.norm(x)
        x = x + self.projection(torch.cat([head(normed) for head in self.heads], dim=-1))
        return x + self.feed_forward(x)


class TransformerModel(nn.Module):
    def __init__(self, settings: Any, causal: bool) -> None:
        super().__init__()
        self.token = nn.Embedding(VOCABULARY, settings.width)
        self.position = nn.Embedding(SLOTS, settings.width)
        self.blocks = nn.Sequential(*(Block(settings, causal) for _ in range(settings.blocks)))
        self.output = nn.Sequential(nn.LayerNorm(settings.width), nn.Linear(settings.width, VOCABULARY))
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=0.02)
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)

    def forward(self, tokens: Tensor) -> Tensor:  # (batch, context)
        return self.output(self.blocks(self.token(tokens) + self.position.weight))


class PlainTransformer:
    def __init__(self, settings: Any, lesson: Lesson, device: str, causal: bool) -> None:
        self.settings, self.device = settings, device
        self.model = TransformerModel(settings, causal).to(device)
        if settings.size != "reduced":
            assert sum(weights.numel() for weights in self.model.parameters()) == PAPER_PARAMETERS
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=settings.learning_rate)
        self.sentences = torch.tensor(np.column_stack([lesson.trials, STIMULI + lesson.reinforced]))

    def round(self) -> None:
        """One step."""
        if not self.model.training:
            self.model.train()
        drawn = torch.randint(len(self.sentences), (self.settings.batch_size,))
        batch = self.sentences[drawn].to(self.device)  # (batch, context + 1)
        loss = functional.cross_entropy(self.model(batch[:, :-1]).flatten(0, 1), batch[:, 1:].flatten())
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

    @torch.no_grad()
    def respond(self, trials: np.ndarray) -> list[float]:
        self.model.eval()
        logits = (self.model(torch.tensor(trial[None], device=self.device))[0, -1] for trial in trials)
        return [torch.multinomial(scores.softmax(dim=0), 1).item() for scores in logits]


class PlainFFN:
    def __init__(self, settings: Any, lesson: Lesson, device: str) -> None:
        self.device, hidden = device, settings.hidden_units
        layers = nn.Linear(SLOTS * STIMULI, hidden), nn.ReLU(), nn.Linear(hidden, COMPARISONS)
        self.model = nn.Sequential(*layers).to(device)
        self.optimizer = torch.optim.Adam(self.model.parameters(), lr=settings.learning_rate)
        codes = self._one_hot(lesson.trials, STIMULI).split(settings.batch_size)
        targets = self._one_hot(lesson.reinforced, COMPARISONS).split(settings.batch_size)
        self.batches, self.n_trials = list(zip(codes, targets, strict=True)), len(lesson.trials)

    def round(self) -> float:
        """One epoch and its check. The check goes by batches: all trials at once would take gigabytes."""
        for codes, targets in self.batches:
            self.optimizer.zero_grad()
            functional.mse_loss(self.model(codes), targets).sqrt().backward()
            self.optimizer.step()
        with torch.no_grad():
            squares = [(self.model(codes) - targets).square().sum() for codes, targets in self.batches]
        return (torch.stack(squares).sum() / self.n_trials).sqrt().item()

    @torch.no_grad()
    def respond(self, trials: np.ndarray) -> list[float]:
        return [self.model(self._one_hot(trial[None], STIMULI)).argmax().item() for trial in trials]

    def _one_hot(self, ids: np.ndarray, n: int) -> Tensor:
        return functional.one_hot(torch.tensor(ids).long(), n).flatten(1).float().to(self.device)


def build(agent: str, size: Size, lesson: Lesson, device: str = "cpu") -> PlainFFN | PlainTransformer:
    if agent == "ffn":
        return PlainFFN(size.settings(agent), lesson, device)
    return PlainTransformer(size.settings(agent), lesson, device, causal=agent == "gpt")


def ffn_epoch(negatives: str, size: Size) -> Work:
    lesson, settings = workload.lesson_and_tests(negatives)[0], size.settings("ffn")
    n = len(lesson.trials)
    sampled = min(n, size.sampled_batches * settings.batch_size)
    network = build("ffn", size, Lesson(lesson.trials[:sampled], lesson.reinforced[:sampled]))
    network.round()
    forward, backward = workload.dense_ffn_flops(settings)
    return Work(
        lambda: timed(network.round, size.sample_seconds) * n / sampled,
        n * (2 * forward + backward),
        f"extrapolated from {sampled:,} of {n:,} trials" if sampled < n else "",
    )


def transformer_step(size: Size) -> Work:
    network, settings = build("gpt", size, workload.lesson_and_tests("biased")[0]), size.settings("gpt")
    network.round()
    flops = 3 * settings.batch_size * workload.transformer_flops(settings)
    return Work(lambda: timed(network.round, 2 * size.sample_seconds), flops)


def answers(agent: str, size: Size) -> Work:
    (lesson, tests), settings = workload.lesson_and_tests("standard"), size.settings(agent)
    network, sample = build(agent, size, lesson), tests[: size.sampled_trials]
    network.respond(sample[:2])
    flops = workload.dense_ffn_flops(settings)[0] if agent == "ffn" else workload.transformer_flops(settings)
    return Work(
        lambda: timed(lambda: network.respond(sample), size.sample_seconds) * len(tests) / len(sample),
        flops * len(tests),
        f"extrapolated from {len(sample)} of {len(tests):,} trials",
    )


def simulation(agent: str, negatives: str, size: Size, device: str) -> Work:
    """Building, training and testing one seed."""
    lesson, tests = workload.lesson_and_tests(negatives)
    network, sample = build(agent, size, lesson, device), tests[: size.sampled_trials]
    rounds = size.simulation_rounds(agent)

    def mean_time(task: Callable[[], object], runs: int = 1) -> float:
        def run_and_wait() -> None:
            for _ in range(runs):
                task()
            if device == "cuda":
                torch.cuda.synchronize()

        return timed(run_and_wait) / runs

    def seconds() -> float:
        building = mean_time(lambda: build(agent, size, lesson, device))
        training = mean_time(network.round, size.sampled_rounds) * rounds
        return building + training + mean_time(lambda: network.respond(sample)) * len(tests) / len(sample)

    mean_time(network.round, 3)
    mean_time(lambda: network.respond(sample[:2]))
    sampled = f"{size.sampled_rounds} of {rounds:,} rounds and {len(sample)} of {len(tests):,} test trials"
    return Work(seconds, workload.training_flops(agent, size, lesson), f"extrapolated from {sampled}")
