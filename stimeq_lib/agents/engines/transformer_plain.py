"""The transformer in plain PyTorch: the definition that the faster engine is tested against.

Dropout takes its noise as an argument, so that a seed drops the same units on every engine and device.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from stimeq_lib.agents.engines.autograd import AutogradEngine
from stimeq_lib.agents.network import Parameters
from stimeq_lib.agents.transformer import TransformerSettings


class Block(nn.Module):
    """Attention, then a feed-forward layer, each after a layer norm and each added to its input."""

    def __init__(self, settings: TransformerSettings, causal: bool) -> None:
        super().__init__()
        self.settings, self.causal, width = settings, causal, settings.width
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.projection = nn.Linear(width, width)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width)

    def forward(self, x: Tensor, noise: Tensor | None) -> Tensor:  # (batch, context, width)
        (batch, context, width), heads = x.shape, self.settings.heads
        sizes = [heads * context**2, context * width, context * width]
        on_weights, on_attention, on_feed_forward = (
            (None,) * 3 if noise is None else noise.split(sizes, dim=1)
        )

        mixed = self.query_key_value(self.attention_norm(x)).reshape(batch, context, 3, heads, -1)
        query, key, value = mixed.permute(2, 0, 3, 1, 4)  # each (batch, heads, context, width / heads)
        affinity = query @ key.mT / (width // heads) ** 0.5  # (batch, heads, context, context)
        if self.causal:
            later = torch.ones(context, context, dtype=torch.bool, device=x.device).triu(1)
            affinity = affinity.masked_fill(later, -torch.inf)
        attended = self.dropout(affinity.softmax(dim=-1), on_weights) @ value
        x = x + self.dropout(self.projection(attended.transpose(1, 2).reshape(x.shape)), on_attention)
        return x + self.dropout(self.contract(self.expand(self.feed_forward_norm(x)).relu()), on_feed_forward)

    def dropout(self, x: Tensor, noise: Tensor | None) -> Tensor:
        if noise is None:
            return x
        return x * (noise.reshape(x.shape) >= self.settings.drop_below) / (1 - self.settings.dropout)


class TransformerModel(nn.Module):
    def __init__(self, settings: TransformerSettings, causal: bool, vocabulary: int, context: int) -> None:
        super().__init__()
        self.token = nn.Embedding(vocabulary, settings.width)
        self.position = nn.Embedding(context, settings.width)
        self.blocks = nn.ModuleList(Block(settings, causal) for _ in range(settings.blocks))
        self.final_norm = nn.LayerNorm(settings.width)
        self.output = nn.Linear(settings.width, vocabulary)

    def forward(self, tokens: Tensor, noise: Tensor | None = None) -> Tensor:  # (batch, context)
        """In training, the logits after every token. Without noise, the logits of the response alone."""
        x = self.token(tokens) + self.position.weight  # (batch, context, width)
        for i, block in enumerate(self.blocks):
            x = block(x, None if noise is None else noise[i])
        return self.output(self.final_norm(x[:, -1] if noise is None else x))


def cross_entropy(model: Callable[..., Tensor], sentences: Tensor, noise: Tensor, scored: slice) -> Tensor:
    """The mean surprise at the next token, over the `scored` places of the sentence."""
    log_p = model(sentences[:, :-1], noise).log_softmax(dim=-1)  # (batch, context, vocabulary)
    return -log_p.gather(2, sentences[:, 1:, None])[:, scored].mean()


def autograd_engine(
    settings: TransformerSettings, causal: bool, stack: Sequence[Parameters], device: str
) -> AutogradEngine:
    weights = stack[0].weights
    with torch.device("meta"):
        model = TransformerModel(
            settings, causal, len(weights["token.weight"]), len(weights["position.weight"])
        )
    loss = partial(cross_entropy, scored=slice(-1, None) if settings.loss == "response" else slice(None))
    adamw = partial(torch.optim.AdamW, lr=settings.learning_rate)
    return AutogradEngine(model, loss, adamw, stack, device, trials_at_once=1024)
