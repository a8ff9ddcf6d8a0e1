"""Describes pieces of generated C and their costs.

A *stretch* is a section of code, such as a loop body, whose cycles and size were fitted for each core. Its name is the
name of its C function, a dot, and the name of the section.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from archsim.learning.memory import Memory

LONG_PRODUCT, LEADING_ZEROS = HELPERS = "__aeabi_lmul.call", "__clzsi2.call"
"""Stretches in the compiler's run-time library. They cost nothing on a core that has an instruction for the job."""


@dataclass(frozen=True)
class Routine:
    """The work of one routine on one row. It follows from shapes alone, so it needs no trained model."""

    name: str
    """The name of the kernel under which a result lists the routine."""
    turns: Mapping[str, float]
    """How often each stretch of code runs."""
    pieces: Mapping[str, float] = field(default_factory=dict)
    """The number of copies of each stretch that the routine adds to the library."""
    shared: frozenset[str] = frozenset()
    """Stretches that the library holds once, however many routines call them."""
    table_bytes: int = 0
    ram_bytes: int = 0
    read_bytes: float = 0
    """The number of bytes that the routine reads from the tables."""
    own_cycles: float = 0
    """The Cortex-M4 cycles of code outside the named stretches, such as a plug-in's. Other cores scale this number."""
    own_code_bytes: int = 0


@dataclass(frozen=True, eq=False)
class Learning:
    """The C and the starting state of `NAME_learn`. `queries` is the functional model's encoder."""

    declarations: str
    """The arrays of a `NAME_learner`."""
    text: str
    """C source that defines `publish` and `update`."""
    memory: Memory
    queries: Callable[[NDArray[np.uint16]], NDArray[np.signedinteger]]
    margin: int
    shift: int
    batch: int
    flash_bytes: int
    ram_bytes: int


@dataclass(frozen=True, eq=False)
class Source:
    """A trained classifier in C.

    Its parts end with `static void score(const feature_t *features)`, which fills the array `scores`. The library that
    contains them declares `feature_t` and `score_t`.
    """

    parts: tuple[str, ...]
    score_bits: int
    scores: Callable[[NDArray[np.uint16]], NDArray[np.int64]]
    """Returns the functional model's scores for rows of scaled features. The C must give the same scores."""
    learning: Learning | None = None
    queries: Callable[[NDArray[np.uint16]], NDArray[np.signedinteger]] | None = None
    """If the C leaves a query of `DIM` elements in the array `query`, this returns the functional model's queries."""


def rounded_up(count: int, step: int) -> int:
    return -(-count // step) * step


def sum_bytes(bits: int) -> int:
    """Return the size of a sum of `bits` bits, which is never narrower than a register."""
    return 4 if bits <= 32 else 8
