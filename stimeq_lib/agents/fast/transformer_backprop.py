"""The transformer's loss and gradients on a CPU, with the backward pass written out.

The layers mirror `transformer_module.py`. Each owns the buffers that its backward pass needs, laid out as
`transformer_kernels.py` describes, so a step is a fixed series of BLAS products and kernels.
"""

import math
from dataclasses import dataclass

import numpy as np

from stimeq_lib.agents.engine import Arrays
from stimeq_lib.agents.fast import transformer_kernels as kernels
from stimeq_lib.agents.transformer_settings import TransformerSettings

CACHE_LINE = 64  # bytes


def buffer(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector load straddles two."""
    size = math.prod(shape)
    padded = np.zeros(size + CACHE_LINE // 4, np.float32)
    start = -padded.ctypes.data % CACHE_LINE // 4
    return padded[start : start + size].reshape(shape)


class Workspace:
    """The buffers that all layers share. Reusing them keeps them in cache."""

    def __init__(self, width: int, context: int, batch: int) -> None:
        self.context, self.batch, self.tokens = context, batch, context * batch
        self.x, self.d_x = buffer(width, self.tokens), buffer(width, self.tokens)  # the residual stream
        self.branch, self.d_input = buffer(width, self.tokens), buffer(width, self.tokens)
        self.d_wide = buffer(4 * width, self.tokens)

    def by_position(self, x: np.ndarray) -> np.ndarray:
        return x.reshape(-1, self.context, self.batch)


@dataclass(frozen=True)
class Scope:
    """The weights and gradients whose names begin with `prefix`."""

    weights: Arrays
    gradients: Arrays
    prefix: str = ""

    def within(self, name: str) -> "Scope":
        return Scope(self.weights, self.gradients, f"{self.prefix}{name}.")

    def __getitem__(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[self.prefix + name], self.gradients[self.prefix + name]


class Linear:
    """A matrix product. Any bias is left to the kernel that follows."""

    def __init__(self, scope: Scope) -> None:
        self.weight, self.d_weight = scope["weight"]

    def forward(self, x: np.ndarray, y: np.ndarray) -> None:
        self.x = x
        np.matmul(self.weight, x, out=y)

    def backward(self, d_y: np.ndarray, d_x: np.ndarray) -> None:
        np.matmul(d_y, self.x.T, out=self.d_weight)
        np.matmul(self.weight.T, d_y, out=d_x)


class Norm:
    """Reads the residual stream through a layer norm."""

    def __init__(self, scope: Scope, space: Workspace) -> None:
        self.space = space
        (self.gain, self.d_gain), (self.bias, self.d_bias) = scope["weight"], scope["bias"]
        self.z, self.y, self.inverse_sd = buffer(*space.x.shape), buffer(*space.x.shape), buffer(space.tokens)

    def forward(self) -> np.ndarray:
        kernels.normalize(self.space.x, self.gain, self.bias, self.z, self.inverse_sd, self.y)
        return self.y

    def backward(self, d_y: np.ndarray) -> None:
        kernels.normalize_backward(
            d_y, self.gain, self.z, self.inverse_sd, self.d_gain, self.d_bias, self.space.d_x
        )


class Merge:
    """Adds to the residual stream through a linear layer and dropout."""

    def __init__(self, scope: Scope, space: Workspace, keep: np.ndarray) -> None:
        self.linear, (self.bias, self.d_bias) = Linear(scope), scope["bias"]
        self.space, self.keep = space, keep.reshape(space.context, -1, space.batch)
        self.x, self.d_x, self.branch = map(space.by_position, (space.x, space.d_x, space.branch))

    def forward(self, inputs: np.ndarray) -> None:
        self.linear.forward(inputs, self.space.branch)
        kernels.add_branch(self.branch, self.bias, self.keep, self.x)

    def backward(self, d_inputs: np.ndarray) -> None:
        kernels.add_branch_backward(self.d_x, self.keep, self.branch, self.d_bias)
        self.linear.backward(self.space.branch, d_inputs)


class BlockBuffers:
    def __init__(self, scope: Scope, space: Workspace, settings: TransformerSettings, causal: bool) -> None:
        self.space, self.settings, self.causal = space, settings, causal
        width, heads, context, batch = settings.width, settings.heads, space.context, space.batch
        self.by_head = (heads, width // heads, context, batch)

        self.keep = buffer(heads * context**2 + 2 * context * width, batch)
        on_weights, on_attention, on_feed_forward = np.split(
            self.keep, [heads * context**2, heads * context**2 + context * width]
        )
        self.keep_weights = on_weights.reshape(heads, context, context, batch)

        self.attention_norm = Norm(scope.within("attention_norm"), space)
        self.query_key_value = Linear(scope.within("query_key_value"))
        self.projection = Merge(scope.within("projection"), space, on_attention)
        self.feed_forward_norm = Norm(scope.within("feed_forward_norm"), space)
        self.expand = Linear(scope.within("expand"))
        self.expand_bias, self.d_expand_bias = scope["expand.bias"]
        self.contract = Merge(scope.within("contract"), space, on_feed_forward)

        self.mixed, self.attended = buffer(3 * width, space.tokens), buffer(width, space.tokens)
        self.attention_weights = buffer(heads, context, context, batch)
        self.hidden = buffer(4 * width, space.tokens)

    def forward(self, noise: np.ndarray) -> None:  # (batch, units)
        if noise.shape != self.keep.shape[::-1]:
            raise ValueError(f"expected noise of shape {self.keep.shape[::-1]}, not {noise.shape}")
        kept = np.float32(1 / (1 - self.settings.dropout))
        kernels.dropout_factors(noise, self.settings.drop_below, kept, self.keep)

        self.query_key_value.forward(self.attention_norm.forward(), self.mixed)
        query, key, value = self.mixed.reshape(3, *self.by_head)
        attended = self.attended.reshape(self.by_head)
        kernels.attend(query, key, value, self.causal, self.keep_weights, self.attention_weights, attended)
        self.projection.forward(self.attended)

        self.expand.forward(self.feed_forward_norm.forward(), self.hidden)
        kernels.rectify(self.hidden, self.expand_bias)
        self.contract.forward(self.hidden)

    def backward(self) -> None:
        d_input, d_hidden = self.space.d_input, self.space.d_wide
        self.contract.backward(d_hidden)
        kernels.rectify_backward(self.hidden, d_hidden, self.d_expand_bias)
        self.expand.backward(d_hidden, d_input)
        self.feed_forward_norm.backward(d_input)

        d_mixed = self.space.d_wide[: len(self.mixed)]
        self.projection.backward(d_input)
        kernels.attend_backward(
            d_input.reshape(self.by_head),
            self.mixed.reshape(3, *self.by_head),
            self.causal,
            self.keep_weights,
            self.attention_weights,
            d_mixed.reshape(3, *self.by_head),
        )
        self.query_key_value.backward(d_mixed, d_input)
        self.attention_norm.backward(d_input)


class Backprop:
    """Reads `weights` and overwrites `gradients`, for batches of the size in `settings`."""

    def __init__(
        self, settings: TransformerSettings, causal: bool, weights: Arrays, gradients: Arrays
    ) -> None:
        scope = Scope(weights, gradients)
        self.token, self.d_token = scope["token.weight"]
        self.position, self.d_position = scope["position.weight"]
        self.space = space = Workspace(settings.width, len(self.position), settings.batch_size)
        self.blocks = [
            BlockBuffers(scope.within(f"blocks.{i}"), space, settings, causal) for i in range(settings.blocks)
        ]
        self.final_norm = Norm(scope.within("final_norm"), space)
        self.output = Linear(scope.within("output"))
        self.output_bias, self.d_output_bias = scope["output.bias"]
        self.logits, self.d_logits = (buffer(len(self.token), space.tokens) for _ in range(2))
        self.unscored = space.tokens - space.batch if settings.loss == "response" else 0

    def __call__(self, sentences: np.ndarray, noise: np.ndarray) -> float:
        """The loss on `sentences` (batch, context + 1), given dropout `noise` (blocks, batch, units)."""
        space = self.space
        words = np.ascontiguousarray(sentences.T).reshape(space.context + 1, space.batch)
        tokens, targets = words[:-1], words[1:].ravel()

        kernels.embed(tokens, self.token, self.position, space.by_position(space.x))
        for block, block_noise in zip(self.blocks, noise, strict=True):
            block.forward(block_noise)
        self.output.forward(self.final_norm.forward(), self.logits)
        self.logits += self.output_bias[:, None]
        loss = kernels.cross_entropy(self.logits, targets, self.unscored, self.d_logits, self.d_output_bias)

        space.d_x.fill(0)
        self.output.backward(self.d_logits, space.d_input)
        self.final_norm.backward(space.d_input)
        for block in reversed(self.blocks):
            block.backward()
        kernels.embed_backward(tokens, space.by_position(space.d_x), self.d_token, self.d_position)
        return loss
