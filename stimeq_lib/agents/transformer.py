"""The GPT and BERT agents of Carrillo et al. (2025). Their layers are in `transformer_module.py`.

A trial is a sentence: the sample, the comparisons, then a token for the position reinforced (O_1, O_2 ...).
Stimuli take the first token numbers and positions the last.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from stimeq_lib.agents.agent import INVALID, Lesson, Training
from stimeq_lib.agents.engine import Arrays, Engine, Parameters
from stimeq_lib.agents.fast.starting_weights import transformer_weights
from stimeq_lib.agents.network import Network
from stimeq_lib.agents.transformer_settings import TransformerSettings

if TYPE_CHECKING:
    from torch import nn

WEIGHTS, STEP, RESPONSES = range(3)  # what a generator is for


class Transformer(Network):
    """A small language model that is asked to continue a trial with its response."""

    settings_type = TransformerSettings
    settings: TransformerSettings
    curve_axes = ("step", "cross-entropy")
    causal: ClassVar[bool]
    shipped_as = "gpt"

    @property
    def vocabulary(self) -> int:
        return self.n_stimuli + self.n_comparisons

    @property
    def context(self) -> int:
        return 1 + self.n_comparisons

    @property
    def max_rounds(self) -> int:
        return self.settings.steps

    def architecture(self) -> "nn.Module":
        """From tokens, (batch, context), to the logits of each next token, (batch, context, vocabulary)."""
        from stimeq_lib.agents.transformer_module import TransformerModule

        return TransformerModule(self.settings, self.causal, self.vocabulary, self.context)

    @classmethod
    def round(cls, engine: Engine, agents: Sequence[Self], lessons: Sequence[Lesson]) -> np.ndarray:
        draws = [agent.draw_batch(lesson) for agent, lesson in zip(agents, lessons, strict=True)]
        sentences, noise = (np.stack(part) for part in zip(*draws, strict=True))
        return engine.step(sentences, noise)

    def draw_batch(self, lesson: Lesson) -> tuple[np.ndarray, np.ndarray]:
        """The next step's sentences (batch, context + 1) and dropout noise (blocks, batch, units)."""
        s, context = self.settings, self.context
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
        return 24 * s.blocks * s.batch_size * self.context * s.width

    def respond(self, trials: np.ndarray) -> np.ndarray:
        logits = self.engine([self.parameters]).outputs(trials[None].astype(np.int64))[0]  # (n, vocabulary)
        if self.settings.response == "best-option":
            return logits[:, self.n_stimuli :].argmax(axis=1)
        # The largest logit after adding Gumbel noise is a draw from the softmax.
        tokens = (logits + self.generator(RESPONSES).gumbel(size=logits.shape)).argmax(axis=1)
        return np.where(tokens >= self.n_stimuli, tokens - self.n_stimuli, INVALID)

    def representations(self) -> Arrays:
        """A stimulus has one token vector, wherever in the trial it stands."""
        if "token.weight" not in self.parameters.weights:
            raise self.error("has no layer called token. Override `representations` to name its vectors.")
        return {"either": self.parameters.weights["token.weight"][: self.n_stimuli].copy()}

    def autograd_engine(self, stack: Sequence[Parameters]) -> Engine:
        from stimeq_lib.agents.autograd import AutogradEngine
        from stimeq_lib.agents.transformer_module import TransformerObjective

        objective = TransformerObjective(self.settings, self.vocabulary)
        return AutogradEngine(self.architecture, objective, stack, self.seed, self.device)

    def fast_engine(self, parameters: Parameters) -> Engine:
        from stimeq_lib.agents.fast.transformer_cpu import TransformerEngine

        return TransformerEngine(self.settings, self.causal, parameters)

    def fast_weights(self) -> Arrays:
        return transformer_weights(self.generator(WEIGHTS), self.settings, self.vocabulary, self.context)


class GPT(Transformer):
    """Each token attends only to itself and the tokens before it."""

    causal = True


class BERT(Transformer):
    """The same network with no mask: each token attends to the whole trial."""

    causal = False
