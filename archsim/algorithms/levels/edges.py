"""Placing the edges between the levels. A value's level is the number of edges that it exceeds."""

import hashlib
from collections.abc import Hashable
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.keys import LevelKeys
from archsim.plugin.values import ceil_div

_MOST_ROUNDS = 20
_REMEMBERED = 64

_placed: dict[Hashable, NDArray[np.int64]] = {}
"""A cache of per-feature edges, keyed by all that they depend on.

Settings that differ only in D or in the model share an entry.
"""


def fit_edges(algorithm: LevelKeys, inputs: NDArray[np.uint16]) -> NDArray[np.int64]:
    """Return the edges: one ascending set for all features, or one row for each feature."""
    levels, bits = algorithm.levels, algorithm.input_bits
    if algorithm.quantizer == "linear":
        return linear_edges(levels, bits)
    place = equalized_edges if algorithm.quantizer == "equalized" else kmeans_edges
    if algorithm.own_edges:
        key = hashlib.sha256(np.ascontiguousarray(inputs).data).digest(), inputs.shape, place, levels, bits
        if (edges := _placed.get(key)) is None:
            if len(_placed) >= _REMEMBERED:
                _placed.clear()
            columns = np.ascontiguousarray(inputs.T)
            edges = _placed[key] = np.array([place(np.bincount(values), levels, bits) for values in columns])
        return edges.copy()
    counts = sum(np.bincount(rows.ravel(), minlength=2**bits) for rows in np.array_split(inputs, 64))
    return place(np.asarray(counts), levels, bits)


def linear_edges(levels: int, bits: int) -> NDArray[np.int64]:
    return np.array([ceil_div(level * 2**bits, levels) - 1 for level in range(1, levels)])


def equalized_edges(counts: NDArray[np.intp], levels: int, bits: int) -> NDArray[np.int64]:
    """Give each level an equal share of the values. `counts` is how often each value occurs.

    Tied values (an image's background) would put several edges on one value and leave levels
    empty, so each edge divides only the values that lie above the edge before it.
    """
    values = np.flatnonzero(counts)
    at_or_below = np.cumsum(counts[values])
    edges, taken, start = [], 0, 0
    for remaining in range(levels, 1, -1):
        # An edge on the largest value would separate nothing.
        candidates = at_or_below[start:-1]
        if len(candidates):
            start += int(np.abs(candidates - taken - (at_or_below[-1] - taken) / remaining).argmin()) + 1
            taken = int(at_or_below[start - 1])
        edges.append(values[start - 1] if len(candidates) else 2**bits - 1)
    return np.array(edges, np.int64)


def kmeans_edges(counts: NDArray[np.intp], levels: int, bits: int) -> NDArray[np.int64]:
    """Return edges by Lloyd's algorithm: from equal shares, each moves to halfway between its two levels' means.

    Equal shares spend levels on the noise about a feature's usual value. These edges follow the gaps in its values.
    """
    edges = equalized_edges(counts, levels, bits).tolist()
    used = [edge for edge in edges if edge < len(counts) - 1]
    below = [0, *np.cumsum(counts).tolist()]
    sums = [0, *np.cumsum(counts * np.arange(len(counts))).tolist()]

    bounds = [0, *(edge + 1 for edge in used), len(counts)]
    for _ in range(_MOST_ROUNDS):
        means = [(sums[end] - sums[start]) / (below[end] - below[start]) for start, end in pairwise(bounds)]
        moved = [0, *[int((lower + upper) / 2) + 1 for lower, upper in pairwise(means)], len(counts)]
        empties_a_level = len({below[bound] for bound in moved}) < len(moved)
        if moved == bounds or empties_a_level:
            break
        bounds = moved
    used = [bound - 1 for bound in bounds[1:-1]]
    return np.array(used + edges[len(used) :], np.int64)
