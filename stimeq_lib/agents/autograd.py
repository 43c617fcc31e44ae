"""Train a stack of plain PyTorch modules as one, on any device."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call, vmap

from stimeq_lib.agents.engine import Arrays, Parameters, UnstackableError
from stimeq_lib.errors import StimeqError

TRIALS_AT_ONCE = 512

Architecture = Callable[[], nn.Module]
Forward = Callable[..., Tensor]
"""One network of a stack, as a function. It is given `noise` only if its module takes that."""


class Objective(Protocol):
    """What a kind of network is asked, how its answer is judged, and how it is then changed."""

    def outputs(self, forward: Forward, inputs: Tensor, /) -> Tensor: ...

    def loss(self, forward: Forward, inputs: Tensor, extra: Tensor, /) -> Tensor: ...

    def optimizer(self, weights: Iterable[Tensor]) -> torch.optim.Optimizer:
        """Adam or AdamW, whose moments are what a checkpoint keeps."""


class AutogradEngine:
    """Each weight gains a leading axis with one entry per network.

    The networks' losses are summed, so each gets only its own gradient, and Adam works element by element,
    so each gets its own update. The module only supplies the forward pass.
    """

    def __init__(
        self,
        architecture: Architecture,
        objective: Objective,
        stack: Sequence[Parameters],
        seed: int,
        device: str,
    ) -> None:
        self.objective, self.stack, self.seed, self.device = objective, stack, seed, device
        with _seeded(seed):
            self.module = architecture().to(device)
        self.takes = inspect.signature(self.module.forward).parameters
        self.updates = self.stored_at = stack[0].updates
        self.weights = self._stacked([p.weights for p in stack])
        learned = (name for name, weight in self.module.named_parameters() if weight.requires_grad)
        self.learned = {name: self.weights[name].requires_grad_() for name in learned}
        self.optimizer = objective.optimizer(self.learned.values())

    def step(self, inputs: np.ndarray, extra: np.ndarray) -> np.ndarray:
        if not self.optimizer.state:
            self._load_moments()
        self.module.train()
        losses = self._each(self.objective.loss, self._tensor(inputs), self._tensor(extra))
        self.optimizer.zero_grad()
        losses.sum().backward()
        self.optimizer.step()
        self.updates += 1
        return losses.detach().cpu().numpy()

    @torch.no_grad()
    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        self.module.eval()
        parts = self._tensor(inputs).split(TRIALS_AT_ONCE, dim=1)
        return torch.cat([self._each(self.objective.outputs, part) for part in parts], dim=1).cpu().numpy()

    def store(self) -> None:
        if self.stored_at == self.updates:
            return
        for i, parameters in enumerate(self.stack):
            for name, weight in self.weights.items():
                parameters.weights[name][...] = weight[i].detach().cpu().numpy()
            for name, weight in self.learned.items():
                parameters.mean[name][...] = self.optimizer.state[weight]["exp_avg"][i].cpu().numpy()
                parameters.square[name][...] = self.optimizer.state[weight]["exp_avg_sq"][i].cpu().numpy()
            parameters.updates = self.updates
        self.stored_at = self.updates

    def _each(self, function: Callable[..., Tensor], *batch: Tensor) -> Tensor:
        """`function` for every network. One alone needs no `vmap`, so it may use dropout or an LSTM."""

        def of_one(weights: dict[str, Tensor], *own: Tensor) -> Tensor:
            return function(partial(self._forward, weights), *own)

        if len(self.stack) == 1:
            weights = {name: weight[0] for name, weight in self.weights.items()}
            with _seeded(self.seed + 1 + self.updates, self.device):
                return of_one(weights, *(part[0] for part in batch))[None]
        try:
            return vmap(of_one)(self.weights, *batch)
        except RuntimeError as error:
            raise UnstackableError from error

    def _forward(self, weights: dict[str, Tensor], inputs: Tensor, **offered: Tensor) -> Tensor:
        taken = {name: value for name, value in offered.items() if name in self.takes}
        return functional_call(self.module, weights, (inputs,), taken)

    def _load_moments(self) -> None:
        mean = self._stacked([p.mean for p in self.stack])
        square = self._stacked([p.square for p in self.stack])
        for name, weight in self.learned.items():
            step = torch.tensor(float(self.updates))
            self.optimizer.state[weight] = {"step": step, "exp_avg": mean[name], "exp_avg_sq": square[name]}

    def _stacked(self, networks: Sequence[Arrays]) -> dict[str, Tensor]:
        return {name: self._tensor(np.stack([arrays[name] for arrays in networks])) for name in networks[0]}

    def _tensor(self, array: np.ndarray) -> Tensor:
        if array.dtype == np.uint16:  # PyTorch cannot compare this type
            array = array.astype(np.int32)
        return torch.from_numpy(array).to(self.device)


def starting_weights(architecture: Architecture, seed: int) -> Arrays:
    """The module's own, drawn from this seed."""
    with _seeded(seed):
        module = architecture()
    if not isinstance(module, nn.Module) or not any(weight.requires_grad for weight in module.parameters()):
        raise StimeqError("`architecture` must return a torch.nn.Module that has weights to learn.")
    return {name: values.detach().numpy() for name, values in _numbers(module).items()}


def loaded(architecture: Architecture, seed: int, weights: Arrays) -> nn.Module:
    with _seeded(seed), torch.no_grad():
        module = architecture()
        for name, values in _numbers(module).items():
            values.copy_(torch.from_numpy(weights[name]))
    return module.eval()


def shaped(outputs: Tensor, *shape: int) -> Tensor:
    """Outputs of another shape might broadcast, and be trained on nonsense."""
    if (found := tuple(getattr(outputs, "shape", ()))) != shape:
        raise StimeqError(
            f"the module must return one tensor of shape {shape}, not {found}. Mend its last layer."
        )
    return outputs


def _numbers(module: nn.Module) -> dict[str, Tensor]:
    """Its weights, and buffers such as a batch norm's running means."""
    named = (*module.named_parameters(), *module.named_buffers())
    return {name: values for name, values in named if values.is_floating_point()}


@contextmanager
def _seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Seed PyTorch's global generators for this block alone."""
    with torch.random.fork_rng([torch.cuda.current_device()] if device == "cuda" else []):
        torch.manual_seed(seed)
        yield
