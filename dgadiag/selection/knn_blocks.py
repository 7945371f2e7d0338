"""Nearest rows by a compiled search that skips distant blocks of rows.

Numba renews its cache when this file changes, so all that it compiles is kept here.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe import numbers

LANES = 32  # Rows in a block, and blocks in a group: as many as are measured at once.
CACHE_LINE = 64

# Numba's annotations of intrinsics count an argument that it passes itself.
intrinsic: Any = numba.extending.intrinsic
trailing_zeros: Any = numbers.trailing_zeros


class BlockSearch:
    """Called as `PairSearch` is, with the same answers."""

    def __init__(self, grid: np.ndarray, stops: np.ndarray, others: np.ndarray, k: int) -> None:
        order = put_similar_together(grid)
        self._grid, self._order, self._stops, self._others = grid[order], order, stops, others
        self._blocks = pack(self._grid)
        self._lows = pack(np.nanmin(self._blocks, axis=2))
        self._highs = pack(np.nanmax(self._blocks, axis=2))
        # Any k rows would do as guesses. Those nearest on all columns are near on most masks.
        places = order.argsort()
        self._guesses = places[(stops[:, None] + np.arange(k)) % len(grid)]
        nearest = self(np.ones(grid.shape[1], dtype=bool))
        self._guesses = places[(stops[:, None] + nearest.T.copy()) % len(grid)]

    def __call__(self, mask: np.ndarray) -> np.ndarray:
        packed = self._blocks, self._lows, self._highs
        rows = self._grid, self._order, self._stops, self._others, self._guesses
        return search(np.flatnonzero(mask), *packed, *rows)


def put_similar_together(X: np.ndarray) -> np.ndarray:
    """An order of the rows, from halving them along their principal component down to blocks."""
    if len(X) <= LANES:
        return np.arange(len(X))
    centred = X - X.mean(axis=0)
    order = (centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]).argsort()
    halves = np.split(order, [-(-len(X) // (2 * LANES)) * LANES])
    return np.concatenate([half[put_similar_together(X[half])] for half in halves])


def pack(X: np.ndarray) -> np.ndarray:
    """`X` as (block, column, lane) in float32. Spare lanes are NaN, which is near nothing."""
    filled = np.pad(X, [(0, -len(X) % LANES), (0, 0)], constant_values=np.nan)
    # Loads that straddle two cache lines take twice as long.
    memory = np.empty(4 * filled.size + CACHE_LINE, dtype=np.uint8)
    aligned = memory[-memory.ctypes.data % CACHE_LINE :][: 4 * filled.size].view(np.float32)
    packed = aligned.reshape(-1, X.shape[1], LANES)
    packed.transpose(0, 2, 1)[:] = filled.reshape(-1, LANES, X.shape[1])
    return packed


@intrinsic
def find_within(
    _: Any, reach: Any, point: Any, columns: Any, block: Any, lows: Any, highs: Any
) -> tuple[Any, Callable]:
    """A bit for each of a block's boxes whose squared distance from `point` is within `reach`.

    Without `highs` the boxes are points. Written as vectors, which Numba does not find by itself.
    """
    vector, are_boxes = ir.VectorType(ir.FloatType(), LANES), highs != numba.none

    def generate(context: Any, code: ir.IRBuilder, signature: Any, values: list) -> ir.Value:
        reach, point, columns, block, lows, highs = (
            context.make_array(kind)(context, code, value) if hasattr(kind, "ndim") else value
            for kind, value in zip(signature.args, values, strict=True)
        )

        def load(array: Any, index: ir.Value) -> ir.Value:
            return code.load(code.gep(array.data, [index]))

        def load_lanes(array: Any, column: ir.Value) -> ir.Value:
            index = code.add(code.mul(block, code.extract_value(array.shape, 1)), column)
            return code.load(
                code.gep(code.bitcast(array.data, vector.as_pointer()), [index]), align=4
            )

        def repeat(value: ir.Value) -> ir.Value:
            first = code.insert_element(vector(None), value, cgutils.int32_t(0))
            return code.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))

        first = load_lanes(lows, cgutils.intp_t(0))  # Keeps spare lanes NaN under an empty mask.
        total = cgutils.alloca_once_value(code, code.fsub(first, first))
        with cgutils.for_range(code, columns.nitems) as loop:
            value, column = repeat(load(point, loop.index)), load(columns, loop.index)
            closest = low = load_lanes(lows, column)
            if are_boxes:
                high = load_lanes(highs, column)
                closest = code.select(code.fcmp_ordered(">", value, low), value, low)
                closest = code.select(code.fcmp_ordered("<", closest, high), closest, high)
            gap = code.fsub(value, closest)
            square = code.fmul(gap, gap, flags=["contract"])
            code.store(code.fadd(code.load(total), square, flags=["contract"]), total)
        within = code.fcmp_ordered("<=", code.load(total), repeat(reach))
        return code.zext(code.bitcast(within, ir.IntType(LANES)), ir.IntType(64))

    return numba.int64(numba.float32, point, columns, numba.intp, lows, highs), generate


def compile_once(function: Callable) -> Callable:
    """Compiles `function`, and keeps the result on disk where there is a place to write it."""
    integers, packed = numba.intp[::1], numba.float32[:, :, ::1]
    rows = numba.float64[:, ::1], integers, integers, integers, numba.intp[:, ::1]
    signature = (integers, packed, packed, packed, *rows)
    try:
        return numba.njit(signature, cache=True)(function)
    except Exception:  # The cache has no place, or is damaged in one of many ways.
        with suppress(RuntimeError, OSError):
            numba.njit(cache=True)(function).recompile()  # Empties it, for the next process.
        return numba.njit(signature)(function)


@numba.njit(forceinline=True)
def measure(grid: np.ndarray, columns: np.ndarray, row: int, other: int) -> float:
    total = 0.0
    for column in columns:
        total += (grid[row, np.uintp(column)] - grid[other, np.uintp(column)]) ** 2
    return total


@numba.njit(forceinline=True)
def widen(limit: float, columns: int) -> float:
    """The most that a squared distance of `limit` can measure in float32, so that none is missed.

    Rounding moves a gap g by 2 at most, and (g + 2)² ≤ 1.005 g² + 804. The rest covers the sum.
    """
    return 1.01 * limit + 1000 * columns


@numba.njit(forceinline=True)
def insert(distances: np.ndarray, ranks: np.ndarray, distance: float, rank: int) -> None:
    """Puts a row among the nearest so far, if it belongs there, and drops the furthest."""
    for slot in range(len(ranks)):
        if (distance < distances[slot]) | (distance == distances[slot]) & (rank < ranks[slot]):
            distances[slot], distance = distance, distances[slot]
            ranks[slot], rank = rank, ranks[slot]


@compile_once
def search(
    columns: np.ndarray,
    blocks: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    grid: np.ndarray,
    order: np.ndarray,
    stops: np.ndarray,
    others: np.ndarray,
    guesses: np.ndarray,
) -> np.ndarray:
    """float32 only rules rows out. Those that remain are ranked by their exact distances."""
    (scored, k), rows = guesses.shape, len(grid)
    nearest = np.empty((k, scored), dtype=np.intp)
    point = np.empty(len(columns), dtype=np.float32)
    distances, ranks = np.empty(k), np.empty(k, dtype=np.intp)
    for row in range(rows):
        query = order[row]
        if query >= scored:
            continue
        for index, column in enumerate(columns):
            point[index] = grid[row, np.uintp(column)]
        limit = 0.0
        for slot in range(k):
            limit = max(limit, measure(grid, columns, row, guesses[query, slot]))
        stop, end = stops[query], others[query]
        for slot in range(k):
            distances[slot], ranks[slot] = limit, end
        reach = widen(limit, len(columns))
        for step in range(len(lows)):
            group = (row // LANES**2 + step) % len(lows)  # The row's own comes first.
            boxes = find_within(reach, point, columns, group, lows, highs)
            while boxes:
                block = group * LANES + trailing_zeros(boxes)
                boxes &= boxes - 1
                lanes = find_within(reach, point, columns, block, blocks, None)
                while lanes:
                    other = block * LANES + trailing_zeros(lanes)
                    lanes &= lanes - 1
                    rank = order[other] - stop
                    rank += rows if rank < 0 else 0
                    if rank < end:
                        insert(distances, ranks, measure(grid, columns, row, other), rank)
                        reach = widen(distances[k - 1], len(columns))
                        if distances[k - 1] == 0:  # Now only an earlier row can win.
                            end = ranks[k - 1]
        for slot in range(k):
            nearest[slot, query] = ranks[slot]
    return nearest
