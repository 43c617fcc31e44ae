"""The feed-forward network's arithmetic, one tile of hidden units at a time.

A tile is a table with one column per unit, `LANES` in all, and these rows:

    0                   the hidden bias
    1 ... comparisons   the weights to each output
    the rest            the weights from each input unit in use

`tiles` has shape (tiles, 3, rows, LANES): each table is followed by Adam's two moments of it. A trial is
given as the table rows of its active input units, so the first layer is a sum of rows. The hidden activity
is never stored, because looking it up again costs less than fetching it from memory.

`output_rows` is the tuple (1 ... comparisons). Its length is part of its type, so Numba compiles once for
each number of comparisons, with the loops over slots and outputs unrolled.

Numba's cache watches only this file: touch it after editing `ffn_lanes.py` or `adam.py`.
"""

from typing import Any

import numpy as np
from numba import njit

from stimeq_lib.agents.fast.adam import AdamStep, adam_update
from stimeq_lib.agents.fast.ffn_lanes import (
    load,
    multiply_add,
    prefetch,
    registers,
    spread,
    store,
    total,
    where_positive,
)

GROUP = 4  # tiles whose weights fit the first-level cache together
BLOCK = 64  # tiles per partial sum of the outputs; fixed, so that results do not depend on the threads

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always")


@inlined
def _activity(tiles: np.ndarray, table: int, rows: np.ndarray, trial: int, slots: int, bias: Any) -> Any:
    """A tile's activity on one trial. `table` counts the rows, of all tiles, that come before its own."""
    net = bias
    for slot in range(slots):
        net = net + load(tiles, table + rows[trial, slot])
    return where_positive(net, net)


@kernel
def forward(
    tiles: np.ndarray,
    rows: np.ndarray,  # (trials, slots)
    output_rows: tuple[int, ...],
    sums: np.ndarray,  # (blocks, trials, comparisons)
    scratch: np.ndarray,  # (at least trials * comparisons, LANES), zero before and after
    first_block: int,
    last_block: int,
) -> None:
    """Fill `sums` with what each block of tiles adds to the outputs."""
    n_trials, n_outputs, n_rows = len(rows), len(output_rows), tiles.shape[2]
    stride = 3 * n_rows
    running = registers(output_rows)
    for block in range(first_block, last_block):
        for group in range(block * BLOCK, min((block + 1) * BLOCK, len(tiles)), GROUP):
            for trial in range(n_trials):
                for output in range(n_outputs):
                    running[output] = load(scratch, trial * n_outputs + output)
                for member in range(GROUP):
                    table = (group + member) * stride
                    if trial < n_rows:  # the next group arrives from memory while this one is worked on
                        prefetch(tiles, table + GROUP * stride + trial)
                    activity = _activity(tiles, table, rows, trial, n_outputs + 1, load(tiles, table))
                    for output in range(n_outputs):
                        weight = load(tiles, table + 1 + output)
                        running[output] = multiply_add(activity, weight, running[output])
                for output in range(n_outputs):
                    store(scratch, trial * n_outputs + output, running[output])
        for trial in range(n_trials):
            for output in range(n_outputs):
                sums[block, trial, output] = total(load(scratch, trial * n_outputs + output))
                store(scratch, trial * n_outputs + output, spread(0))


@kernel
def learn(
    tiles: np.ndarray,
    rows: np.ndarray,  # (trials, slots)
    output_rows: tuple[int, ...],
    errors: np.ndarray,  # (trials, comparisons): the gradient of the loss at the outputs
    step: AdamStep,
    gradient: np.ndarray,  # (at least rows, LANES), zero before and after
    first_block: int,
    last_block: int,
) -> None:
    """Backpropagate through each tile, and update it while it is still in the cache."""
    n_outputs, stride = len(output_rows), 3 * tiles.shape[2]
    flat = tiles.reshape(len(tiles), 3, -1)
    flat_gradient = gradient.reshape(-1)[: flat.shape[2]]
    weights, weight_gradients = registers(output_rows), registers(output_rows)
    for tile in range(first_block * BLOCK, min(last_block * BLOCK, len(tiles))):
        table = tile * stride
        bias, bias_gradient = load(tiles, table), spread(0)
        for output in range(n_outputs):
            weights[output], weight_gradients[output] = load(tiles, table + 1 + output), spread(0)
        for trial in range(len(rows)):
            if trial < stride:
                prefetch(tiles, table + stride + trial)
            activity = _activity(tiles, table, rows, trial, n_outputs + 1, bias)
            blame = spread(0)
            for output in range(n_outputs):
                error = spread(errors[trial, output])
                weight_gradients[output] = multiply_add(error, activity, weight_gradients[output])
                blame = multiply_add(error, weights[output], blame)
            blame = where_positive(activity, blame)
            bias_gradient = bias_gradient + blame
            for slot in range(n_outputs + 1):
                row = rows[trial, slot]
                store(gradient, row, load(gradient, row) + blame)
        store(gradient, 0, bias_gradient)
        for output in range(n_outputs):
            store(gradient, 1 + output, weight_gradients[output])
        adam_update(flat[tile, 0], flat_gradient, flat[tile, 1], flat[tile, 2], step)
        flat_gradient[:] = 0
