"""The feed-forward network in plain PyTorch: the definition that the faster engine is tested against."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from stimeq_lib.agents.engines.autograd import AutogradEngine
from stimeq_lib.agents.ffn import FFNSettings
from stimeq_lib.agents.network import Parameters


class FFNModel(nn.Module):
    def __init__(self, n_inputs: int, hidden_units: int, n_comparisons: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(n_inputs, hidden_units)
        self.output = nn.Linear(hidden_units, n_comparisons)

    def forward(self, active_units: Tensor) -> Tensor:  # (batch, slots)
        units = torch.arange(self.hidden.in_features, device=active_units.device)
        codes = (active_units[..., None] == units).any(dim=1).float()  # (batch, inputs): the one-hot codes
        return self.output(self.hidden(codes).relu())  # (batch, comparisons)


def rmse(model: Callable[..., Tensor], active_units: Tensor, targets: Tensor) -> Tensor:
    return (model(active_units) - targets).square().mean().sqrt()


def autograd_engine(settings: FFNSettings, stack: Sequence[Parameters], device: str) -> AutogradEngine:
    weights = stack[0].weights
    with torch.device("meta"):
        model = FFNModel(
            weights["hidden.weight"].shape[1], settings.hidden_units, len(weights["output.bias"])
        )
    adam = partial(torch.optim.Adam, lr=settings.learning_rate)
    return AutogradEngine(model, rmse, adam, stack, device, trials_at_once=max(settings.batch_size, 512))
