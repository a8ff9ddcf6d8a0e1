"""One pass through a stream. Every row is classified before anything is learned from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.learning.adapt import Adapter
from archsim.learning.model import Model
from archsim.plugin.hyperdimensional import Adaptive
from archsim.schema.drift import DriftSettings
from archsim.schema.limits import MIN_SAMPLE_ROWS
from archsim.schema.workload import Rows
from archsim.studies.drift.periods import Stream

_BLOCK_ROWS = 4096


@dataclass(frozen=True, eq=False)
class Update:
    period: str
    sampled: int
    """The number of rows from which an encoder was learned, or 0 if none was learned."""
    kept_ranges: bool
    kept_manifold: bool
    retraining: NDArray[np.bool_] | None
    """Whether each labelled row changed the model, as epochs x rows."""
    fell: bool = False
    """Whether the first attempt at that retraining made the model worse on the labelled rows."""


@dataclass(frozen=True, eq=False)
class Pass:
    answers: NDArray[np.intp]
    updates: list[Update]


def learns_manifold(adapter: Adapter, settings: DriftSettings) -> bool:
    assert isinstance(adapter.algorithm, Adaptive)
    return settings.adapt != "ranges" and adapter.algorithm.unlabelled_limit() is None


def serve(
    adapter: Adapter,
    stream: Stream,
    settings: DriftSettings,
    sampled: NDArray[np.intp],
    labelled: NDArray[np.intp],
    rng: np.random.Generator,
) -> Pass:
    """Classify the stream, and update the encoder and the model along the way.

    The encoder learns from the `sampled` rows without their labels, and the model from the `labelled` rows.
    """
    (x, y), model = (stream.rows.x, stream.rows.y), adapter.trained.model
    answers, answered, updates = np.empty(len(y), np.intp), 0, []

    def answer(until: int) -> int:
        for start in range(answered, until, _BLOCK_ROWS):
            rows = slice(start, min(until, start + _BLOCK_ROWS))
            answers[rows] = model.predict(x[rows])
        return until

    for period, window in _windows(stream, settings):
        # The old encoder and model serve while the new ones are learned.
        answered = answer(window.stop + settings.delay_rows)
        recent, known = (_buffer(index, window, settings.buffer_rows) for index in (sampled, labelled))
        learned, kept, retraining, fell = len(recent) >= MIN_SAMPLE_ROWS, [False, False], None, False
        if learned:
            model, *kept = _adapted(adapter, model, x[recent], settings)
        if len(known):
            model, retraining, fell = adapter.retrained(model, Rows(x[known], y[known]), rng)
        if learned or len(known):
            updates.append(Update(period, len(recent) * learned, kept[0], kept[1], retraining, fell))
    answer(len(y))
    return Pass(answers, updates)


def _windows(stream: Stream, settings: DriftSettings) -> Iterator[tuple[str, range]]:
    """Yield equal parts of each period, except those whose update would come too late to be used."""
    for period, span in stream.periods.items():
        for part in range(settings.updates):
            window = span[len(span) * part // settings.updates : len(span) * (part + 1) // settings.updates]
            if window and window.stop + settings.delay_rows < len(stream.rows):
                yield period, window


def _buffer(index: NDArray[np.intp], window: range, size: int) -> NDArray[np.intp]:
    """Return the newest rows of `index` at the window's end, or none if the window added no row."""
    before, after = np.searchsorted(index, [window.start, window.stop])
    return index[max(0, after - size) : after] if after > before else index[:0]


def _adapted(
    adapter: Adapter, model: Model, x: NDArray[np.floating], settings: DriftSettings
) -> tuple[Model, bool, bool]:
    """Return the model with the new ranges and manifold that pass their checks, and whether each passed."""
    model, ranges, manifold = replace(adapter.trained.model, memory=model.memory), False, False
    if settings.adapt != "manifold":
        new = adapter.with_ranges(model, x)
        if ranges := not settings.check or adapter.ranges_pass(new, model, x):
            model = new
    if learns_manifold(adapter, settings):
        new = adapter.with_manifold(model, x)
        if manifold := not settings.check or adapter.manifold_passes(new):
            model = new
    return model, ranges, manifold
