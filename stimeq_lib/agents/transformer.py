"""The GPT and BERT agents of Carrillo et al. (2025). Their layers are in `engines/transformer_plain.py`.

A trial is a sentence: the sample, the comparisons, then a token for the position reinforced (O_1, O_2 ...).
Stimuli take the first token numbers and positions the last.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from stimeq_lib.agents.agent import INVALID, AgentSettings, Lesson, Training
from stimeq_lib.agents.network import Arrays, Engine, Network, Parameters
from stimeq_lib.settings import Count, setting

NOISE_LEVELS = 2**16  # dropout compares one 16-bit number per unit with a threshold
MAX_PARAMETERS = 500_000_000
WEIGHTS, STEP, RESPONSES = range(3)  # what a generator is for


class TransformerSettings(AgentSettings):
    size_settings = ("width", "blocks")
    full_size = "paper size"

    width: Count = setting(384, "paper", "size of a token's vector", ge=1)
    blocks: Count = setting(6, "paper", "attention and feed-forward blocks", ge=1, le=100)
    heads: Count = setting(6, "paper", "attention heads per block", ge=1)
    dropout: float = setting(0.2, "paper", "share of units dropped in training", ge=0, le=0.99)
    batch_size: Count = setting(64, "paper", "trials per step, drawn with replacement", ge=1, le=8192)
    steps: Count = setting(10_000, "paper", "weight updates", ge=0, le=10_000_000)
    learning_rate: float = setting(3e-4, "paper", "AdamW's learning rate", gt=0, le=1)
    log_every: Count = setting(500, "paper", "steps per point of the learning curve", ge=1)
    loss: Literal["all-positions", "response"] = setting(
        "all-positions", "authors' code", "predict every next token, or the response alone"
    )
    response: Literal["sampled", "best-option"] = setting(
        "sampled", "authors' code", "sample from the whole vocabulary, or take the likeliest position"
    )

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width ({self.width}) must be a multiple of heads ({self.heads})")
        if 12 * self.blocks * self.width**2 > MAX_PARAMETERS:
            raise ValueError(
                f"the network is past the limit of {MAX_PARAMETERS:,} weights; lower width or blocks"
            )
        return self

    @property
    def drop_below(self) -> int:
        """A unit is dropped when its noise is below this."""
        return round(self.dropout * NOISE_LEVELS)


class Transformer(Network):
    """A small language model that is asked to continue a trial with its response."""

    settings_type = TransformerSettings
    settings: TransformerSettings
    curve_axes = ("step", "cross-entropy")
    causal: ClassVar[bool]

    @property
    def max_rounds(self) -> int:
        return self.settings.steps

    def initial_weights(self) -> Arrays:
        """Weights are normal with SD 0.02, biases 0 and layer-norm gains 1."""
        rng, width = self.generator(WEIGHTS), self.settings.width
        vocabulary = self.n_stimuli + self.n_comparisons
        weights: Arrays = {}

        def layer(name: str, n_out: int, n_in: int, bias: bool = True) -> None:
            weights[f"{name}.weight"] = 0.02 * rng.standard_normal((n_out, n_in), np.float32)
            if bias:
                weights[f"{name}.bias"] = np.zeros(n_out)

        def norm(name: str) -> None:
            weights[f"{name}.weight"], weights[f"{name}.bias"] = np.ones(width), np.zeros(width)

        layer("token", vocabulary, width, bias=False)
        layer("position", 1 + self.n_comparisons, width, bias=False)
        for block in range(self.settings.blocks):
            norm(f"blocks.{block}.attention_norm")
            layer(f"blocks.{block}.query_key_value", 3 * width, width, bias=False)
            layer(f"blocks.{block}.projection", width, width)
            norm(f"blocks.{block}.feed_forward_norm")
            layer(f"blocks.{block}.expand", 4 * width, width)
            layer(f"blocks.{block}.contract", width, 4 * width)
        norm("final_norm")
        layer("output", vocabulary, width)
        return weights

    def engine(self, stack: Sequence[Parameters]) -> Engine:
        if self.has_fast_engine(stack, "engines/transformer_plain.py"):
            from stimeq_lib.agents.engines.transformer_cpu import TransformerEngine

            return TransformerEngine(self.settings, self.causal, stack[0])

        from stimeq_lib.agents.engines.transformer_plain import autograd_engine

        return autograd_engine(self.settings, self.causal, stack, self.device)

    @classmethod
    def round(cls, engine: Engine, agents: Sequence[Self], lessons: Sequence[Lesson]) -> np.ndarray:
        draws = [agent.draw_batch(lesson) for agent, lesson in zip(agents, lessons, strict=True)]
        sentences, noise = (np.stack(part) for part in zip(*draws, strict=True))
        return engine.step(sentences, noise)

    def draw_batch(self, lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
        """The next step's sentences (batch, context + 1) and dropout noise (blocks, batch, units)."""
        s, context = self.settings, 1 + self.n_comparisons
        rng = self.generator(STEP, self.lessons_learned, len(self.losses))
        drawn = rng.integers(len(lesson.trials), size=s.batch_size)
        sentences = np.column_stack(
            [lesson.trials[drawn], lesson.reinforced[drawn] + np.int64(self.n_stimuli)]
        )
        # Per block and trial: the attention weights, the attention output, the feed-forward output.
        shape = (s.blocks, s.batch_size, s.heads * context**2 + 2 * context * s.width)
        count = int(np.prod(shape))
        return sentences, rng.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count].reshape(shape)

    def finished(self) -> bool:
        return len(self.losses) >= self.settings.steps

    def training(self) -> Training:
        """Each point of the curve is the mean loss of the batches since the point before."""
        starts = np.arange(0, len(self.losses), self.settings.log_every)
        ends = np.minimum(starts + self.settings.log_every, len(self.losses))
        return Training("finished its steps", ends, np.add.reduceat(self.losses, starts) / (ends - starts))

    def activations(self) -> int:
        s = self.settings
        return 24 * s.blocks * s.batch_size * (1 + self.n_comparisons) * s.width

    def respond(self, trials: np.ndarray) -> np.ndarray:
        logits = self.engine([self.parameters]).outputs(trials[None].astype(np.int64))[0]  # (n, vocabulary)
        if self.settings.response == "best-option":
            return logits[:, self.n_stimuli :].argmax(axis=1)
        # The largest logit after adding Gumbel noise is a draw from the softmax.
        tokens = (logits + self.generator(RESPONSES).gumbel(size=logits.shape)).argmax(axis=1)
        return np.where(tokens >= self.n_stimuli, tokens - self.n_stimuli, INVALID)

    def representations(self) -> Arrays:
        """A stimulus has one token vector, wherever in the trial it stands."""
        return {"either": self.parameters.weights["token.weight"][: self.n_stimuli].copy()}


class GPT(Transformer):
    """Each token attends only to itself and the tokens before it."""

    causal = True


class BERT(Transformer):
    """The same network with no mask: each token attends to the whole trial."""

    causal = False
