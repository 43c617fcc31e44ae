"""Notice that a learner's numbers have overflowed. Its responses would only look like guessing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from stimeq_lib.agents.agent import Agent

DIVERGED = "diverged"
"""Why such a run stopped."""
MAX_DEPTH = 5


@contextmanager
def watched(agents: Sequence[Agent]) -> Iterator[list[bool]]:
    """Train these agents in this block. The list then says whether each has diverged.

    One has if training left more NaN among its numbers than it found, or more infinities after an overflow.
    Other NaN and infinities are a model's own way of marking a link that does not exist.
    """
    before, overflows, diverged = [_not_finite(agent) for agent in agents], set(), list[bool]()
    with np.errstate(over="call", invalid="ignore", call=lambda kind, _: overflows.add(kind)):
        yield diverged
        for agent, earlier in zip(agents, before, strict=True):
            nans, infinities = _not_finite(agent) > earlier
            diverged.append(agent.has_diverged(bool(nans or (infinities and overflows))))


def _not_finite(agent: Agent) -> np.ndarray:
    """How many NaN and infinities an agent holds."""
    counts = [(np.isnan(part).sum(), np.isinf(part).sum()) for part in _numbers(vars(agent), MAX_DEPTH)]
    return np.sum([(0, 0), *counts], axis=0)


def _numbers(held: Any, depth: int) -> Iterator[Any]:
    """The floats and arrays of them in an attribute, which may be a container, a tensor or a torch module."""
    if isinstance(held, float | np.floating | np.ndarray):
        if np.asarray(held).dtype.kind == "f":
            yield held
    elif hasattr(held, "is_floating_point"):
        yield held.detach().float().to_dense().cpu().numpy()
    elif depth and hasattr(held, "state_dict"):
        yield from _numbers(held.state_dict(), depth - 1)
    elif depth and (isinstance(held, Mapping | list | tuple) or is_dataclass(held)):
        parts = getattr(held, "__dict__", {}) if is_dataclass(held) else held
        for part in parts.values() if isinstance(parts, Mapping) else parts:
            yield from _numbers(part, depth - 1)
