"""The record encoder: a key for each feature, bound to the vector of its level."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.imported.record import ImportedRecord, KeyedLevels
from archsim.importing import class_vectors
from archsim.importing.fitted import Floats, Form, Index, Seen
from archsim.learning.model import Model
from archsim.learning.scaling import Scaler
from archsim.schema.base import validate

_NUDGE = 1e-6
"""A share of a level, which sends a value halfway between two levels to the upper one despite rounding errors."""


@dataclass(frozen=True, eq=False)
class Record(Form):
    """A record encoder whose first level is at `low` and whose last is at `high`. A value takes the nearest level."""

    keys: NDArray[np.int8]
    levels: NDArray[np.int8]
    low: float
    high: float
    tie: int | None
    """The sign of a sum of zero, or None if the query is the sum itself."""
    vectors: Floats
    """Classes x D. A class's score is its dot product with the query."""

    has_ranges = False

    @property
    def features(self) -> int:
        return len(self.keys)

    @property
    def widths(self) -> Mapping[str, range]:
        return dict.fromkeys(("model_bits", "input_bits"), range(1, 17))

    def level_of(self, x: Floats) -> NDArray[np.uint16]:
        """Return each value's level as Torchhd does: in single precision, with halves going to the even level."""
        last = len(self.levels) - 1
        places = last * (x.astype(np.float32) - self.low) / (self.high - self.low)
        return np.rint(places).clip(0, last).astype(np.uint16)

    def queries(self, x: Floats) -> NDArray[np.int16]:
        return KeyedLevels(np.arange(len(self.levels) - 1), self.levels, self.keys, self.tie)(self.level_of(x))

    def answers(self, x: Floats) -> Index:
        return class_vectors.nearest(self.queries, x, self.vectors)

    def reordered(self, order: Index) -> Self:
        return replace(self, keys=self.keys[order])

    def in_integers(self, keys: Mapping[str, Any], seen: Seen) -> tuple[ImportedRecord, Model]:
        (classes, dim), count = self.vectors.shape, len(self.levels)
        table = {**keys, "dim": dim, "levels": count, "tie": self.tie, "epochs": 0}
        algorithm = validate(ImportedRecord, table, "algorithm")
        wanted = self.level_of(seen.x)

        def wrong_levels(scaler: Scaler) -> int:
            return int(np.count_nonzero(self._level_of_cells(scaler)[scaler(seen.x)] != wanted))

        scaler = min(self._scalers(algorithm.input_bits), key=wrong_levels)
        edges = np.searchsorted(self._level_of_cells(scaler), np.arange(count - 1), side="right") - 1
        encoder = KeyedLevels(edges.astype(np.int64), self.levels, self.keys, self.tie)
        return algorithm, class_vectors.model(scaler, encoder, self.vectors, algorithm.datapath(self.features, classes))

    def _scalers(self, bits: int) -> Iterator[Scaler]:
        """Yield ways to cut the range into cells. The first cell always belongs to the first level."""
        cells, spaces = 2**bits, len(self.levels) - 1
        pitch = (self.high - self.low) / spaces

        def scaler(start: float, step: float) -> Scaler:
            return Scaler(np.full(self.features, start), np.full(self.features, step * cells), bits)

        # Cells that end where levels end are exact, except for a value that lies on such a boundary.
        if each := cells // len(self.levels):
            yield scaler(self.low - pitch * (0.5 + _NUDGE), pitch / each)
        # Integers often lie on a boundary, so here each boundary is the middle of a cell.
        if each := (cells - 1) // spaces // 2 * 2:
            yield scaler(self.low - pitch / each / 2, pitch / each)
        step = (self.high - self.low) / (cells - 1)
        yield scaler(self.low - step / 2, step)

    def _level_of_cells(self, scaler: Scaler) -> NDArray[np.uint16]:
        cells = 2**scaler.bits
        return self.level_of(scaler.low[0] + (np.arange(cells) + 0.5) * scaler.span[0] / cells)
