"""Converting a fitted model to an integer model on a workload's rows, and measuring how well the two agree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.datasets.source import some
from archsim.errors import InputError
from archsim.importing import matching, ranges, widths
from archsim.importing.assembly import assembled
from archsim.importing.fitted import Fitted, Floats, Form, Index, Seen, unsupported
from archsim.learning.frontend.preparation import Preparation
from archsim.learning.outcome import TrainedModel, relabelled
from archsim.learning.scaling import Scaler
from archsim.plugin.algorithm import Algorithm
from archsim.schema.workload import Dataset, Workload

LOW_AGREEMENT = 0.99

_FREE_KEYS = ("bit_error_rate", "protect_offsets", "seed", "unknown_share")
_CHECKED_ROWS, _CHECKED_SHARE = 100, 0.9
"""The rows to check, and the agreement that shows a correct reading. Single precision and ties may change a few."""


@dataclass(frozen=True, eq=False)
class _Inputs:
    """Prepares a workload's rows for a `Form`: the model's columns, in the workload's order, through its scalers."""

    fitted: Fitted
    places: Index
    """The position of each of the model's features in a row."""

    @property
    def order(self) -> Index:
        return np.argsort(self.places)

    def __call__(self, x: NDArray[np.floating]) -> Floats:
        scaled = x[:, self.places].astype(np.float64)
        for scaling in self.fitted.scalings:
            scaled = scaling(scaled)
        return np.ascontiguousarray(scaled[:, self.order])

    def absorbed(self, scaler: Scaler) -> Scaler:
        """Return `scaler` with the model's scalers folded in.

        They only move each input's range, so they cost nothing.
        """
        low, span = scaler.low, scaler.span
        for scaling in reversed(self.fitted.scalings):
            gain, offset = scaling.gain[self.order], scaling.offset[self.order]
            low, span = (low - offset) / gain, span / gain
        return Scaler(low, span, scaler.bits)


def check_keys(fitted: Fitted, given: Mapping[str, Any]) -> None:
    """Reject any of the user's `algorithm` keys, `given`, that an imported model cannot take."""
    allowed = [*fitted.form.widths, *(["outliers"] if fitted.form.has_ranges else []), *_FREE_KEYS]
    for key, value in given.items():
        if key not in allowed:
            raise InputError(
                f"algorithm.{key} cannot be set for this {fitted.name}, which is not trained again; "
                f"it takes {', '.join(allowed)}"
            )
        values = fitted.form.widths.get(key)
        if values and not (isinstance(value, int | np.integer) and value in values):
            raise InputError(f"algorithm.{key} cannot be {value!r:.60}: it should be {values[0]} to {values[-1]}")
    if "protect_offsets" in given and not given.get("bit_error_rate"):
        raise InputError("algorithm.protect_offsets would change nothing without algorithm.bit_error_rate")


def converted(
    fitted: Fitted, dataset: Dataset, workload: Workload, given: Mapping[str, Any]
) -> tuple[Algorithm, TrainedModel]:
    """Return the algorithm and the integer model of a fitted model. No label and no test row changes the model."""
    places, notes = matching.columns(fitted, dataset)
    inputs = _Inputs(fitted, places)
    form = _in_order(fitted, inputs)
    rows = dataset.validation, dataset.train
    taken = [np.linspace(0, len(own) - 1, min(len(own), widths.TRIAL_ROWS)).astype(int) for own in rows]
    x = np.concatenate([own.x[some] for own, some in zip(rows, taken, strict=True)])[: widths.TRIAL_ROWS]
    y = np.concatenate([own.y[some] for own, some in zip(rows, taken, strict=True)])[: widths.TRIAL_ROWS]
    answers = form.answers(inputs(x))
    _check_reading(fitted, x[:, places], answers)
    names, class_notes = matching.classes(fitted, dataset, answers, y)
    dataset = relabelled(dataset, names)

    keys, preparation = {"name": fitted.name, "description": "Fitted elsewhere, and imported", **given}, None
    if dataset.windowing:
        keys["statistics"] = "raw"
    if len(places) < dataset.shape.features:
        keys["features"], preparation = len(places), Preparation(None, np.sort(places))
    chosen, seen = _chosen(form, keys, inputs, dataset.train.x, x)
    algorithm, core = form.in_integers(keys | chosen, seen)
    core = replace(core, scaler=inputs.absorbed(core.scaler))  # type: ignore[type-var, attr-defined]
    model = assembled(algorithm, core, preparation, dataset, workload)
    threshold = None if "unknown_share" in given else fitted.form.threshold
    model = algorithm.with_bit_errors(algorithm.with_threshold(model, threshold))

    assert model.classifier is not None and model.accuracy is not None
    original = fitted.predict(dataset.test.x[:, places])
    agreement = float(np.mean(widths.answers(model.classifier, dataset.test.x) == original))
    scores = {"agreement": agreement, "original_test": float(np.mean(original == dataset.test.y))}
    notes += [*class_notes, *form.notes, *_notes(fitted.name, dataset, chosen)]
    if agreement < LOW_AGREEMENT:
        cause = _cause(form, given, seen, inputs(dataset.test.x))
        notes.append(f"the integer model answers only {agreement:.1%} of the test rows as {fitted.name} does{cause}")
    return algorithm, replace(model, accuracy=model.accuracy.model_copy(update=scores), notes=(*notes, *model.notes))


def _in_order(fitted: Fitted, inputs: _Inputs) -> Form:
    if np.array_equal(inputs.order, np.arange(len(inputs.order))):
        return fitted.form
    if form := fitted.form.reordered(inputs.order):
        return form
    raise InputError(
        f"{fitted.name} needs its columns in the order in which it was fitted: {some(map(repr, fitted.columns or ()))}"
    )


def _check_reading(fitted: Fitted, x: NDArray[np.floating], answers: Index) -> None:
    """Reject a model whose answers do not follow from its weights, such as a subclass that does more."""
    every = slice(None, None, max(1, len(x) // _CHECKED_ROWS))
    if np.mean(fitted.predict(x[every]) == answers[every]) < _CHECKED_SHARE:
        raise unsupported(f"this {fitted.name}, whose answers do not follow from its weights alone")


def _chosen(
    form: Form, keys: Mapping[str, Any], inputs: _Inputs, rows: NDArray[np.floating], tried: NDArray[np.floating]
) -> tuple[dict[str, Any], Seen]:
    """Return values for the keys that the user did not set, and the input ranges that go with them.

    Clipping an outlier may change its row's answer, and keeping it takes bits from all the others, so both are tried.
    """
    free = {key: values for key, values in form.widths.items() if key not in keys}
    training, limits = inputs(rows), inputs(np.full((2, rows.shape[1]), [[-np.inf], [np.inf]]))
    ways = [keys.get("outliers", "keep")]
    if form.has_ranges and "outliers" not in keys and ranges.has_outliers(training):
        ways.append("clip")
    if not free and len(ways) == 1:
        return {}, ranges.seen(training, limits, clip=ways == ["clip"])
    trial, found = widths.Trial.of(form, inputs(tried), keys.get("seed", 0)), []
    for way in ways:
        seen = ranges.seen(training, limits, clip=way == "clip")

        def agreement(own: widths.Widths, seen: Seen = seen) -> float:
            return trial.agreement(form.in_integers({**keys, **own}, seen)[1])

        own, reached = widths.narrowest(free, agreement)
        found.append((reached, -sum(own.values()), own | ({"outliers": way} if len(ways) > 1 else {}), seen))
    return max(found, key=lambda each: each[:2])[2:]


def _notes(name: str, dataset: Dataset, chosen: Mapping[str, Any]) -> Iterator[str]:
    if chosen:
        listed = ", ".join(f"algorithm.{key}={value}" for key, value in chosen.items())
        yield f"archsim chose {listed}, so that the integer model answers training and validation rows as {name} does"
    if not dataset.has_own_test:
        yield (
            f"archsim drew the test rows from the workload, so the accuracy is too high if {name} was fitted on any "
            "of them; workload=(x_train, y_train, x_test, y_test) keeps them apart"
        )


def _cause(form: Form, given: Mapping[str, Any], seen: Seen, test: Floats) -> str:
    """Return the likely cause of a low agreement, as the end of a sentence."""
    if given.get("bit_error_rate"):
        return ", partly because of its bit errors"
    if narrow := [key for key, values in form.widths.items() if given.get(key, values[-1]) < values[-1]]:
        return f"; raise algorithm.{narrow[0]}, or leave it out"
    room = (seen.high - seen.low) / 10
    outside = np.mean(((test < seen.low - room) | (test > seen.high + room)).any(axis=1))
    if form.has_ranges and outside > 1 - LOW_AGREEMENT:
        return f"; {outside:.0%} of them lie well outside the training rows' ranges, at which inputs saturate"
    return "; set wider " + " or ".join(f"algorithm.{key}" for key in form.widths) if form.widths else ""
