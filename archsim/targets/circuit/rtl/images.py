"""The memory images that the host loads: a trained model, laid out in the design's words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.learning.frontend.window_stats import FrontEnd
from archsim.learning.memory import Memory
from archsim.targets.circuit.structure.pipeline import ByStage, Dram, Pipeline, Stage
from archsim.targets.circuit.structure.rows import Quantize
from archsim.targets.circuit.structure.search import Search, Update

Array = NDArray[Any]
Words = dict[str, list[int]]

_BLOCK_BITS = 2**24


@dataclass(frozen=True, eq=False)
class Contents:
    """A trained hyperdimensional model's integers, as they are at the start of one phase."""

    encoder: Any
    centre: Array
    memory: Memory
    margin: int
    front_end: FrontEnd | None = None
    threshold: int = 0
    """The confidence threshold of a stage that can answer "unknown"."""

    def queries(self, inputs: NDArray[np.uint16]) -> Array:
        """Return the functional model's queries, as rows x D."""
        return np.asarray(self.encoder(inputs) - self.centre)

    def scores(self, inputs: NDArray[np.uint16]) -> Array:
        """Return the functional model's scores, as rows x classes."""
        return self.memory.scores(self.queries(inputs))

    def sums(self, classes: list[NDArray[np.uint16]]) -> tuple[Array, Array]:
        """Return the sum of each class's encodings, and each class's number of rows as a column."""
        sums = [self.encoder(inputs).sum(axis=0, dtype=np.int64) for inputs in classes]
        return np.array(sums), np.array([[len(inputs)] for inputs in classes])


@dataclass(frozen=True, eq=False)
class Weights:
    """The counterpart of `Contents` for a classifier that is not hyperdimensional. Only its stages interpret it."""

    classifier: Any
    front_end: FrontEnd | None = None
    threshold: int = 0


LAYOUTS: ByStage[Callable[[Any, Contents | Weights], Words]] = ByStage("rtl")
"""For each kind of stage that has loaded memories, the function that returns their words."""


def images(pipeline: Pipeline, contents: Contents | Weights) -> dict[tuple[str, str], list[int]]:
    """Return each memory's words, by stage and name. A streamed table or matrix is under the stage `dram`."""
    found = {}
    for stage in pipeline.stages:
        layout = LAYOUTS.get(stage)
        for name, words in (layout(stage, contents) if layout else {}).items():
            found[stage.name if name in stage.memories else Dram.name, name] = words
    return found


def pack(values: Array, bits: int) -> list[int]:
    """Pack each row into one word, in two's complement and with its first value in the lowest bits."""
    values, words = values.reshape(len(values), -1), []
    block = max(1, _BLOCK_BITS // (values.shape[1] * bits))
    for start in range(0, len(values), block):
        rows = values[start : start + block].astype(np.int64)
        planes = np.stack([(rows >> bit & 1).astype(np.uint8) for bit in range(bits)], axis=-1)
        packed = np.packbits(planes.reshape(len(rows), -1), axis=1, bitorder="little")
        words += [int.from_bytes(row.tobytes(), "little") for row in packed]
    return words


def cut(values: Array, size: int, axis: int = -1) -> Array:
    """Split `axis` into pieces of `size`, padding the last with zeros."""
    axis %= values.ndim
    padding = [(0, -length % size if index == axis else 0) for index, length in enumerate(values.shape)]
    return np.pad(values, padding).reshape(*values.shape[:axis], -1, size, *values.shape[axis + 1 :])


def slices(search: Search, vectors: Array) -> Array:
    """Arrange vectors as the search reads them: active cycles x vectors x lanes."""
    pieces = cut(cut(vectors, search.encode_window), search.window)
    return pieces.reshape(len(vectors), -1, search.window)[:, : search.beats].swapaxes(0, 1)


@LAYOUTS.of(Quantize)
def _edges(stage: Quantize, contents: Contents) -> Words:
    edges = contents.encoder.edges
    return {"edges": pack(cut(edges, stage.lanes, axis=0) if stage.own_edges else edges[None], stage.input_bits)}


def threshold_words(stage: Stage, contents: Contents | Weights) -> Words:
    """Return the contents of a stage's `threshold_memory`, if it has one."""
    return {"threshold": [contents.threshold]} if "threshold" in stage.memories else {}


def _keys(search: Search, contents: Contents) -> Words:
    return {"keys": pack(slices(search, contents.memory.keys < 0), 1)} if search.path.compressed else {}


@LAYOUTS.of(Search)
def _search(stage: Search, contents: Contents) -> Words:
    model = pack(slices(stage, contents.memory.stored), stage.path.model_bits)
    margin = {"margin": [contents.margin]} if stage.retrains else {}
    return {"model": model, **_keys(stage, contents), **margin, **threshold_words(stage, contents)}


def master(search: Search, memory: Memory) -> list[int]:
    return pack(slices(search, memory.master), search.path.master_bits)


@LAYOUTS.of(Update)
def _update(stage: Update, contents: Contents) -> Words:
    return {"master": master(stage.search, contents.memory), **_keys(stage.search, contents)}
