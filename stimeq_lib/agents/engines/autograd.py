"""Train a stack of plain PyTorch models as one, on any device."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap

from stimeq_lib.agents.network import Arrays, Parameters

Loss = Callable[[Callable[..., Tensor], Tensor, Tensor], Tensor]
"""The loss of one model, given as a function, on one batch."""


class AutogradEngine:
    """Each weight gains a leading axis with one entry per network.

    The networks' losses are summed, so each gets only its own gradient, and Adam works element by element,
    so each gets its own update. `model` only supplies the forward pass and may live on the meta device.
    """

    def __init__(
        self,
        model: nn.Module,
        loss: Loss,
        optimizer: Callable[..., torch.optim.Optimizer],
        stack: Sequence[Parameters],
        device: str,
        trials_at_once: int,
    ) -> None:
        self.model, self.loss, self.stack, self.device = model, loss, stack, device
        self.trials_at_once = trials_at_once
        self.updates = stack[0].updates
        self.stored_at = self.updates
        self.weights = {
            name: w.requires_grad_() for name, w in self._stacked([p.weights for p in stack]).items()
        }
        self.optimizer = optimizer(self.weights.values())

    def step(self, inputs: np.ndarray, extra: np.ndarray) -> np.ndarray:
        if not self.optimizer.state:
            self._load_moments()
        losses = vmap(lambda weights, *batch: self.loss(partial(self._call, weights), *batch))(
            self.weights, self._tensor(inputs), self._tensor(extra)
        )
        self.optimizer.zero_grad()
        losses.sum().backward()
        self.optimizer.step()
        self.updates += 1
        return losses.detach().cpu().numpy()

    @torch.no_grad()
    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        parts = self._tensor(inputs).split(self.trials_at_once, dim=1)
        return torch.cat([vmap(self._call)(self.weights, part) for part in parts], dim=1).cpu().numpy()

    def store(self) -> None:
        if self.stored_at == self.updates:
            return
        for i, parameters in enumerate(self.stack):
            for name, weight in self.weights.items():
                moments = self.optimizer.state[weight]
                parameters.weights[name][...] = weight[i].detach().cpu().numpy()
                parameters.mean[name][...] = moments["exp_avg"][i].cpu().numpy()
                parameters.square[name][...] = moments["exp_avg_sq"][i].cpu().numpy()
            parameters.updates = self.updates
        self.stored_at = self.updates

    def _load_moments(self) -> None:
        mean, square = (
            self._stacked([p.mean for p in self.stack]),
            self._stacked([p.square for p in self.stack]),
        )
        for name, weight in self.weights.items():
            step = torch.tensor(float(self.updates))
            self.optimizer.state[weight] = {"step": step, "exp_avg": mean[name], "exp_avg_sq": square[name]}

    def _call(self, weights: dict[str, Tensor], *inputs: Tensor) -> Tensor:
        return functional_call(self.model, weights, inputs, strict=True)

    def _stacked(self, networks: Sequence[Arrays]) -> dict[str, Tensor]:
        return {name: self._tensor(np.stack([arrays[name] for arrays in networks])) for name in networks[0]}

    def _tensor(self, array: np.ndarray) -> Tensor:
        if array.dtype == np.uint16:  # PyTorch cannot compare this type
            array = array.astype(np.int32)
        return torch.from_numpy(array).to(self.device)
