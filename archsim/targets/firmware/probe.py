"""Compares every value that a compiled library computes with the value from the functional model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.learning.confidence import Answers
from archsim.targets.firmware.entries import allowed_changes
from archsim.targets.firmware.forms import Form
from archsim.targets.firmware.library import Library

SPARE_CLASSES = 3
_BLOCK_ROWS, _ADDED_ROWS = 256, 48


@dataclass(frozen=True)
class Runner:
    """A compiled probe program, which calls every function of a library."""

    name: str
    run: Callable[[bytes], bytes]
    single: bool = False
    """Whether the target's hardware lacks double precision."""
    doubles: bool = True
    """Whether its `double` has 64 bits, if only in software."""


@dataclass
class Tally:
    values: int = 0
    wrong: int = 0
    first: str | None = None

    def add(
        self, what: str, got: NDArray[Any], expected: NDArray[Any], tolerance: int = 0, axis: str = "column"
    ) -> None:
        wrong = np.argwhere(np.abs(got.astype(np.int64) - expected) > tolerance)
        self.values, self.wrong = self.values + got.size, self.wrong + len(wrong)
        if len(wrong) and self.first is None:
            at = tuple(wrong[0].tolist())
            place = f"row {at[0]}, {axis} {at[1]}" if len(at) == 2 else f"index {', '.join(map(str, at))}"
            self.first = f"{what} ({place}) is {got[at]} in the C, but {expected[at]} in the Python model"


def with_odd_rows(x: NDArray[np.floating], labels: NDArray[np.intp]) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
    """Return the rows, followed by variants of the first row with missing, infinite and out-of-range values."""
    odd = np.array([np.nan, np.inf, -np.inf, 3e38, -3e38, 0], np.float32)
    places = np.arange(x.shape[1])
    made = [np.where(places % 2, x[0], odd[(places // 2 + turn) % len(odd)]) for turn in (0, 3)]
    made += [np.full(x.shape[1], value) for value in odd[:3]]
    return np.vstack([x, *made], dtype=x.dtype), np.append(labels, np.arange(len(made)) % (labels.max() + 1))


def compare(library: Library, runner: Runner, x: NDArray[np.floating], labels: NDArray[np.intp], tally: Tally) -> None:
    """Run the rows through the probe, and add the comparisons to `tally`.

    `x` has the full precision of the user's file. The streams and the learner restart for each block of rows.
    """
    for first in range(0, len(x), _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        for what, *values in _values(library, runner, x[block], labels[block]):
            tally.add(f"{runner.name}: {what}", *values)
    # So far the C was compared with each form's own rounding. That rounding must also preserve the model's answers,
    # but this is promised only for the user's rows.
    if library.run.dataset is None:
        return
    expected = library.classify(library.inputs.cells(x))
    for form in _offered(library, runner):
        answers = library.classify(form.cells(x, single=runner.single))
        if np.sum(answers != expected) > allowed_changes(len(x)):
            tally.add(f"{runner.name}: the answer to {form.type}", answers, expected)


def _offered(library: Library, runner: Runner) -> list[Form]:
    reals = library.entries.reals
    return [form for form in library.entries.forms if form is not reals or runner.doubles or reals.single_will_do]


def _values(library: Library, runner: Runner, x: NDArray[np.floating], labels: NDArray[np.intp]) -> Iterator[Any]:
    inputs, learning, classes = library.inputs, library.source.learning, library.run.shape.classes
    cells, forms = inputs.cells(x), _offered(library, runner)
    fields = [cells.astype(f"<u{inputs.item_bytes}"), labels.astype("<i4")[:, None]]
    fields += [form.given(x) for form in library.entries.forms]
    taken = _exchanged(runner, fields)
    form_width = inputs.count + 1 + (inputs.window if inputs.windowing else 0)
    ends = np.cumsum([3 + classes, bool(learning), *[form_width] * len(forms)])
    by_row, rest = np.split(taken, [len(x) * ends[-1]])
    answered, winners, *by_form = np.split(by_row.reshape(len(x), -1), ends[:-1], axis=1)

    yield from _answer_values(library, "the", answered, library.scores(cells))
    for form, own in zip(forms, by_form, strict=True):
        yield from _form_values(library, form, x, own, runner.single)
    if learning:
        expected, memory, last = library.learned(cells, labels)
        yield "the winner in learning", winners[:, 0], expected
        yield "the learned model", rest[: memory.master.size], memory.master.ravel()
        yield from _answer_values(library, "the learned model's", rest[None, memory.master.size :], last[None])


def _answer_values(library: Library, whose: str, taken: NDArray[np.int64], scores: NDArray[np.int64]) -> Iterator[Any]:
    """Yield the comparisons for `taken`, whose rows hold the answer, the scores, the best class and the confidence."""
    expected = Answers.of(scores)
    yield f"{whose} score", taken[:, 1:-2], scores
    yield f"{whose} best class", taken[:, -2], expected.best
    yield f"{whose} confidence", taken[:, -1], expected.confidence
    yield f"{whose} class", taken[:, 0], expected.given(library.threshold)


def compare_adding(library: Library, runner: Runner, x: NDArray[np.floating], tally: Tally) -> None:
    """Check the probe that has `SPARE_CLASSES`.

    The rows go in turn to a trained class, which must reject them, and to each spare class except the first, which
    stays empty.
    """
    cells, classes = library.inputs.cells(x[:_ADDED_ROWS]), library.run.shape.classes
    turns = np.arange(len(cells)) % SPARE_CLASSES
    labels = np.where(turns, classes + turns, 0)
    fields = cells.astype(f"<u{library.inputs.item_bytes}"), labels.astype("<i4")[:, None]
    taken = _exchanged(runner, fields).reshape(len(cells), -1)
    learners, plain = np.split(taken[:, :-1], 2, axis=1)
    spares = range(classes, classes + SPARE_CLASSES)
    scores = [
        library.with_added(cells[row, None], [cells[:row][labels[:row] == label] for label in spares])
        for row in range(len(cells))
    ]
    for what, *values in (
        *_answer_values(library, "with added classes, the", learners, np.vstack(scores)),
        *_answer_values(
            library, "beside spare classes, the", plain, library.with_added(cells, [cells[:0]] * len(spares))
        ),
        ("the count of examples", taken[:, -1], np.where(turns, np.arange(len(cells)) // SPARE_CLASSES + 1, -1)),
    ):
        tally.add(f"{runner.name}: {what}", *values)


def _exchanged(runner: Runner, fields: Sequence[NDArray[Any]]) -> NDArray[np.int64]:
    """Send the fields to the probe, and return its output. Each field has one line per row."""
    given = np.hstack([np.ascontiguousarray(field).view(np.uint8) for field in fields])
    return np.frombuffer(runner.run(len(given).to_bytes(4, "little") + given.tobytes()), "<i8")


def _form_values(
    library: Library, form: Form, x: NDArray[np.floating], taken: NDArray[np.int64], single: bool
) -> Iterator[Any]:
    inputs = library.inputs
    scaled, answers, pushed = taken[:, : inputs.count], taken[:, inputs.count], taken[:, inputs.count + 1 :]
    yield f"the input scaled from {form.type}", scaled, inputs.cells(x), form.slack
    rounded = form.cells(x, single=single)
    yield f"the rounding of {form.type}", scaled, rounded
    yield f"the class of {form.type}", answers, library.classify(rounded)
    if inputs.windowing:
        # The rows in turn are one recording, whose windows mostly straddle two of them.
        samples, window = x.reshape(-1, len(inputs.channels)), inputs.window
        ends = np.arange(window, len(samples) + 1, inputs.windowing.hop)
        windows = samples[ends[:, None] + np.arange(-window, 0)].reshape(len(ends), -1)
        expected = np.full(len(samples), -1)
        expected[ends - 1] = library.classify(form.cells(windows, single=single))
        yield f"the answer to a sample of {form.type}", pushed.ravel(), expected
