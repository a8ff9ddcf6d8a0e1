"""Every value that a compiled library gives for some rows, beside what the functional model gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.firmware.library import Library

_BLOCK_ROWS = 256


@dataclass(frozen=True)
class Runner:
    """A compiled probe."""

    name: str
    run: Callable[[bytes], bytes]
    single: bool = False
    """Whether the target lacks double precision."""


@dataclass
class Tally:
    values: int = 0
    wrong: int = 0
    first: str | None = None

    def add(self, what: str, got: NDArray[Any], expected: NDArray[Any], tolerance: int = 0) -> None:
        wrong = np.argwhere(np.abs(got.astype(np.int64) - expected) > tolerance)
        self.values, self.wrong = self.values + got.size, self.wrong + len(wrong)
        if len(wrong) and self.first is None:
            at = tuple(wrong[0].tolist())
            self.first = f"{what} at {list(at)} is {got[at]}, and the model gives {expected[at]}"


def with_odd_rows(x: NDArray[np.float32], labels: NDArray[np.intp]) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
    """The rows, then copies of the first with values that are missing, infinite and far out of range."""
    odd = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 0], np.float32)
    places = np.arange(x.shape[1])
    made = [np.where(places % 2, x[0], odd[(places // 2 + turn) % len(odd)]) for turn in (0, 3)]
    made += [np.full(x.shape[1], value) for value in odd[:3]]
    return np.vstack([x, *made], dtype=np.float32), np.append(labels, np.arange(len(made)) % (labels.max() + 1))


def compare(library: Library, runner: Runner, x: NDArray[np.float32], labels: NDArray[np.intp], tally: Tally) -> None:
    """The streams and the learner start afresh for each block of rows."""
    for first in range(0, len(x), _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        for what, *values in _values(library, runner, x[block], labels[block]):
            tally.add(f"{runner.name}: {what}", *values)


def _values(library: Library, runner: Runner, x: NDArray[np.float32], labels: NDArray[np.intp]) -> Iterator[Any]:
    inputs, learning, classes = library.inputs, library.source.learning, library.run.shape.classes
    cells, fixed = inputs.cells(x), inputs.fixed(x)
    fields = x.astype("<f4"), fixed.astype("<i4"), cells.astype(f"<u{inputs.item_bytes}"), labels.astype("<i4")[:, None]
    given = np.hstack([np.ascontiguousarray(field).view(np.uint8) for field in fields])
    taken = np.frombuffer(runner.run(len(x).to_bytes(4, "little") + given.tobytes()), "<i8")
    pushes = inputs.window * bool(inputs.windowing)
    widths = np.cumsum([1, classes, *[inputs.count, 1, pushes] * 2, bool(learning)])
    by_row, rest = np.split(taken, [len(x) * widths[-1]])
    answers, scores, *ways, winners = np.split(by_row.reshape(len(x), -1), widths[:-1], axis=1)

    def best(cells: NDArray[Any]) -> NDArray[np.intp]:
        return np.asarray(library.scores(cells.astype(np.uint16)).argmax(axis=1))

    yield "the score", scores, library.scores(cells)
    yield "the class", answers[:, 0], best(cells)
    single = runner.single and inputs.single_will_do
    yield "the input scaled from a float", ways[0], cells, int(single)
    yield "the input scaled from an integer", ways[3], inputs.cells(inputs.from_fixed(fixed)), 1
    yield "the class of floats", ways[1][:, 0], best(ways[0])
    yield "the class of integers", ways[4][:, 0], best(ways[3])
    if inputs.windowing:
        # The rows in turn are one recording, whose windows mostly straddle two of them.
        samples, window = x.reshape(-1, len(inputs.channels)), inputs.window
        ends = np.arange(window, len(samples) + 1, inputs.windowing.hop)
        expected = np.full(len(samples), -1)
        windows = samples[ends[:, None] + np.arange(-window, 0)].reshape(len(ends), -1)
        expected[ends - 1] = best(inputs.cells(windows, single=single))
        yield "the answer to a sample", ways[2].ravel(), expected
        yield "whether a sample of integers ends a window", ways[5].ravel() >= 0, expected >= 0
        whole = ends[ends % window == 0]
        yield "the answer to a window of integers", ways[5].ravel()[whole - 1], ways[4][whole // window - 1, 0]
    if learning:
        expected, memory, last = library.learned(cells, labels)
        yield "the winner in learning", winners[:, 0], expected
        yield "the learned model", rest[:-classes], memory.master.ravel()
        yield "the learned model's score", rest[-classes:], last
