"""The expected output of a pipeline's last stage, according to the functional model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.targets.circuit.rtl.images import Array, Contents, Weights
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.pipeline import ByStage
from archsim.targets.circuit.structure.search import Search


class ClassSums(NamedTuple):
    values: Array
    """The sums, as classes x D, in the form in which the stage sends them."""
    window: int
    bits: int
    occupancy: NDArray[np.int64] | None = None
    """The same as `Trace.occupancy`, for these rows."""


SCORES: ByStage[Callable[[Any, Contents | Weights, NDArray[np.uint16]], tuple[Array, int]]] = ByStage("rtl")
"""For a stage that ends inference, a function that returns the scores of scaled rows and their bit width."""

SUMS: ByStage[Callable[[Any, Contents, list[NDArray[np.uint16]]], ClassSums]] = ByStage("rtl")
"""For a stage that ends the first pass, a function that returns each class's sum from its scaled rows."""


@SCORES.of(Search)
def _searched(stage: Search, contents: Contents, inputs: NDArray[np.uint16]) -> tuple[Array, int]:
    return contents.scores(inputs), stage.path.score_bits


@SUMS.of(Bundle)
def _bundled(stage: Bundle, contents: Contents, classes: list[NDArray[np.uint16]]) -> ClassSums:
    """Return the class sums. For one-bit elements, the stage counts those that are -1."""
    sums, rows = contents.sums(classes)
    return ClassSums((rows - sums) // 2 if stage.query_bits == 1 else sums, stage.window, stage.sum_bits)
