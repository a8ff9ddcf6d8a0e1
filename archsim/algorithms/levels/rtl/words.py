"""The contents of the stages' memories, and the outputs that the stages must produce."""

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels import counters
from archsim.algorithms.levels.fold import fold
from archsim.algorithms.levels.stages import Encode, Fold, Lookup, Weigh
from archsim.plugin.rtl import LAYOUTS, SCORES, SUMS, Array, ClassSums, Contents, Words, cut, pack, threshold_words


def _negative(lookup: Lookup, contents: Contents) -> Array:
    """Return a mask of the position vectors' elements that are -1, as groups x lanes x D."""
    return cut(contents.encoder.positions < 0, lookup.lanes, axis=0)


def _table_rows(lookup: Lookup, contents: Contents, patterns: Array) -> Array:
    """Return the table's rows for `patterns`. Codes above the last level never occur."""
    codes = patterns[:, None] >> lookup.level_bits * np.arange(lookup.chunk) & 2**lookup.level_bits - 1
    return np.asarray(
        (contents.encoder.chunk_vectors(np.minimum(codes, lookup.levels - 1)) + lookup.chunk) // 2, np.uint8
    )


def _table(lookup: Lookup, contents: Contents) -> list[int]:
    blocks = np.array_split(np.arange(2**lookup.pattern_bits), max(1, 2**lookup.pattern_bits // 1024))
    rows = np.concatenate([_table_rows(lookup, contents, patterns) for patterns in blocks])
    return pack(cut(rows, lookup.window).swapaxes(0, 1).reshape(-1, lookup.window), lookup.element_bits)


def bias(lookup: Lookup, contents: Contents, from_table: bool) -> Array:
    """Return the bias that turns twice the hardware's count into the query.

    The bias is the same for every row, so it is computed from a row at level 0.
    """
    encoder = contents.encoder
    query = encoder.encode_levels(np.zeros((1, lookup.features), np.uint8))[0].astype(np.int64) - contents.centre
    if not lookup.bound:
        count = sum(
            np.roll(encoder.levels[0] > 0, place).astype(np.int64) for place in range(lookup.groups * lookup.lanes)
        )
        return np.asarray(query - 2 * count)
    ones = _table_rows(lookup, contents, np.zeros(1, np.int64))[0].astype(np.int64)
    inverted = (2**lookup.element_bits - 1 if from_table else lookup.chunk) - ones
    return np.asarray(query - 2 * np.where(_negative(lookup, contents), inverted, ones).sum(axis=(0, 1)))


@LAYOUTS.of(Encode)
def _encode(stage: Encode, contents: Contents) -> Words:
    lookup = stage.lookup
    words = {"bias": pack(cut(bias(lookup, contents, stage.source != "direct"), lookup.window), stage.query_bits)}
    if lookup.bound:
        signs = cut(_negative(lookup, contents), lookup.window).transpose(2, 0, 3, 1)
        words["positions"] = pack(signs.reshape(lookup.windows * lookup.groups, -1), 1)
    if stage.source != "direct":
        return words | {"table": _table(lookup, contents)}
    starts = np.arange(stage.memories["levels"].depth) * stage.rotation_step
    if not lookup.bound:
        starts -= (lookup.groups - 1) * lookup.lanes
    dims = (starts[:, None] + np.arange(-stage.reach, lookup.window)) % lookup.dim
    return words | {"levels": pack((contents.encoder.levels.T > 0)[dims], 1)}


@LAYOUTS.of(Weigh)
def _weigh(stage: Weigh, contents: Contents) -> Words:
    lookup = stage.count.lookup
    signs = cut(_negative(lookup, contents), lookup.window).transpose(1, 2, 0, 3)
    lanes = cut(signs, stage.positions.depth // lookup.windows, axis=2).reshape(lookup.lanes, -1, lookup.window)
    return {"table": _table(lookup, contents)} | {f"positions{lane}": pack(bits, 1) for lane, bits in enumerate(lanes)}


@LAYOUTS.of(Fold)
def _fold(stage: Fold, contents: Contents) -> Words:
    features, bits = stage.row_bits // stage.level_bits, stage.entry_bits if stage.narrowed else None
    folded = fold(contents.encoder, contents.centre, contents.memory, features, bits)
    table = cut(cut(folded.table, 2**stage.level_bits, axis=1)[:, 0], stage.lanes, axis=0)
    lanes = {
        f"scores{lane}": pack(table[:, lane].reshape(-1, stage.classes), stage.entry_bits)
        for lane in range(stage.lanes)
    }
    return lanes | {"bias": pack(folded.bias[None], stage.score_bits)} | threshold_words(stage, contents)


@SCORES.of(Fold)
def _folded_scores(stage: Fold, contents: Contents, inputs: NDArray[np.uint16]) -> tuple[Array, int]:
    """Return the expected scores. A table that is not narrowed must give exactly the scores of the search."""
    encoder = contents.encoder
    if not stage.narrowed:
        return contents.scores(inputs), stage.score_bits
    folded = fold(encoder, contents.centre, contents.memory, inputs.shape[1], stage.entry_bits)
    return folded.scores(encoder.quantize(inputs)), stage.score_bits


@SUMS.of(Weigh)
def _weighed_sums(stage: Weigh, contents: Contents, classes: list[NDArray[np.uint16]]) -> ClassSums:
    lookup, (sums, rows) = stage.count.lookup, contents.sums(classes)
    occupancy = np.array([counters.occupancy(contents.encoder.quantize(inputs), lookup.chunk) for inputs in classes])
    return ClassSums((sums - rows * bias(lookup, contents, True)) // 2, lookup.window, stage.sum_bits, occupancy)
