"""Finding duplicate rows or windows, and telling them from rows that are equal by chance.

A table of three switches has only eight distinct rows, and new rows will repeat them too. Rows of many precise
measurements repeat only if they were copied. To tell the two cases apart, each row is cut in two, and the repeats are
compared with the number that independent halves would give.
"""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells
from archsim.datasets.coding import Values
from archsim.datasets.source import Index

Hashes = NDArray[np.uint64]

_ODD = 0x9E3779B97F4A7C15
"""An odd number, so that it has an inverse modulo 2**64."""
_BLOCK_VALUES = 2**18
_FEW_ROWS = 16
"""A table with no more distinct rows than this lists the states of a system, so its repeats are not duplicates."""
_OFTEN = 10
_BEYOND_CHANCE = 3
"""Repeats count as duplicates if they are this many times as frequent as chance would make them."""


def find(values: Values, y: Index, window: int | None) -> Index | None:
    """Return for each row the index of the first row that it duplicates, or its own index.

    The result is None if there are no duplicates. `y` is each row's class, or -1. With `window`, the rows are samples
    and `y` holds each window's class at its first row. A sample is then a duplicate if a whole window around it is.
    """
    if window:
        return _among_windows(_hashes(values), np.flatnonzero(y >= 0), y, window)
    # A few columns are enough to show that all rows differ.
    some_columns = Values(values.x[:, :: max(1, values.x.shape[1] // 48)], {})
    if len(np.unique(_hashes(some_columns))) == len(y):
        return None
    return _among_rows(values, _hashes(values), np.flatnonzero(y >= 0), y)


def _hashes(values: Values, columns: slice = slice(None)) -> Hashes:
    """Return a hash of each row. `columns` counts the numeric columns first, and then the text columns."""
    x = values.x
    picked = range(x.shape[1] + len(values.words))[columns]
    weights = _mixed(np.arange(1, x.shape[1] + len(values.words) + 1, dtype=np.uint64)) | np.uint64(1)
    numbers = slice(min(picked.start, x.shape[1]), min(picked.stop, x.shape[1]))
    found = np.zeros(len(x), np.uint64)
    step = max(1, _BLOCK_VALUES // max(1, x.shape[1]))
    for first in range(0, len(x), step):
        block = x[first : first + step, numbers].astype(np.float64) + 0.0  # adding 0.0 turns -0.0 into 0.0
        block[np.isnan(block)] = np.nan
        found[first : first + step] = (_mixed(block.view(np.uint64)) * weights[numbers]).sum(axis=1)
    for index, words in enumerate(values.words.values(), x.shape[1]):
        if index in picked:
            found += _mixed(cells.each(_checksum, words).astype(np.uint64)) * weights[index]
    return found


def _checksum(word: str) -> int:
    return zlib.crc32(word.encode(errors="replace"))


def _mixed(bits: Hashes) -> Hashes:
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(_ODD)
    return np.asarray(bits ^ (bits >> np.uint64(29)), np.uint64)


def _of_windows(rows: Hashes, window: int, first: int = 0) -> Hashes:
    """Return for each row a hash of the rows at offsets `first` to `window`, or 0 if they run past the end."""

    def powers(base: int) -> Hashes:
        return np.cumprod(np.full(len(rows), base, np.uint64), dtype=np.uint64)

    sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(_mixed(rows) * powers(_ODD))])
    count = len(rows) - window + 1
    found = np.zeros(len(rows), np.uint64)
    found[:count] = (sums[window:] - sums[first : first + count]) * powers(pow(_ODD, -1, 2**64))[:count]
    return found


def _firsts(keys: Hashes) -> Index:
    """Return for each key the position of the first equal key."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[inverse], np.intp)


def _among_rows(values: Values, whole: Hashes, rows: Index, y: Index) -> Index | None:
    def halves() -> list[tuple[Hashes, Hashes]]:
        step = max(1, len(whole) // 2000)
        columns = [*values.x[::step].T, *(cells.coded(words[::step])[1] for words in values.words.values())]
        # Try the cuts near the point that leaves equal information in both halves.
        carried = np.cumsum([-np.log(_chance_alike(column)) for column in columns])
        middle = int(np.abs(carried - carried[-1] / 2).argmin()) + 1
        cuts = [cut for cut in (middle - 1, middle, middle + 1) if 0 < cut < len(columns)]
        cuts = [cut for cut in cuts if cut == middle or 0.3 <= carried[cut - 1] / max(carried[-1], 1e-9) <= 0.7]
        lefts = [_hashes(values, slice(cut)) for cut in cuts]
        return [(left[rows], (whole - left)[rows]) for left in lefts]

    copied = rows[_copied(whole[rows], y[rows], halves)]
    if not len(copied):
        return None
    origins = np.arange(len(whole))
    origins[copied] = copied[_firsts(whole[copied])]
    return origins


def _among_windows(samples: Hashes, starts: Index, y: Index, window: int) -> Index | None:
    """Find duplicate samples. A duplicated recording need not be cut into windows at the same rows as its original."""
    everywhere = _of_windows(samples, window)
    origins = _firsts(everywhere)
    # A signal that stands still, or swings without noise, repeats within a window's length.
    order = np.argsort(everywhere, kind="stable")
    near = (np.diff(order) < window) & (everywhere[order][1:] == everywhere[order][:-1])
    steady = np.isin(everywhere, everywhere[order][1:][near])
    moved = starts[(origins[starts] != starts) & ~steady[starts]]
    if not len(moved):
        return None
    places = np.union1d(starts[~steady[starts]], origins[moved])

    def halves() -> list[tuple[Hashes, Hashes]]:
        return [(_of_windows(samples, window // 2)[places], _of_windows(samples, window, window // 2)[places])]

    classes = y.copy()
    classes[origins[moved]] = y[moved]
    copied = places[_copied(everywhere[places], classes[places], halves)]
    if not len(copied):
        return None
    # Map every sample of a duplicated window to its original, wherever the window starts.
    positions = np.arange(len(samples))
    is_copy = (origins != positions) & ~steady & (positions <= len(samples) - window)
    latest = np.maximum.accumulate(np.where(is_copy, positions, -window))
    since = positions - latest
    found = np.where(since < window, origins[np.maximum(latest, 0)] + since, positions)
    while np.any(found[found] != found):
        found = found[found]
    return found


def _copied(keys: Hashes, y: Index, halves: Callable[[], Sequence[tuple[Hashes, Hashes]]]) -> NDArray[np.bool_]:
    """Mark the rows that are duplicates or have duplicates. `halves` gives a few ways to cut every row in two."""
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    none = np.zeros(len(keys), bool)
    few_states = len(counts) <= _OFTEN * len(np.unique(y)) and counts.mean() >= _OFTEN
    if len(counts) == len(keys) or few_states or (len(counts) <= _FEW_ROWS and counts.mean() >= 2):
        return none
    # A row that is far more common than all others is a state, such as a sensor at rest, and not a duplicate.
    commonest, second = np.sort(counts)[:-3:-1]
    judged = counts[inverse] < commonest if commonest >= max(_OFTEN, 4 * second) else ~none
    parts = [(left[judged], right[judged]) for left, right in halves()]
    for classes in (np.zeros(judged.sum(), np.intp), y[judged]):
        members = [np.flatnonzero(classes == label) for label in np.unique(classes)]
        seen = sum(_equal_pairs(keys[judged][own]) for own in members)
        for left, right in parts:
            by_chance = sum(_equal_pairs(left[own]) * _chance_alike(right[own]) for own in members)
            if seen <= _BEYOND_CHANCE * by_chance and (seen or len(members) == 1):
                return none
    return judged & (counts[inverse] > 1) if parts else none


def _equal_pairs(keys: NDArray[np.generic]) -> float:
    counts = np.unique(keys, return_counts=True)[1].astype(np.float64)
    return float(np.sum(counts * (counts - 1)) / 2)


def _chance_alike(keys: NDArray[np.generic]) -> float:
    """Return the probability that two rows have the same key. At least one pair is counted, so it is never 0."""
    return max(1.0, _equal_pairs(keys)) / max(1.0, len(keys) * (len(keys) - 1) / 2)
