"""Telling which library a model is from. A library is imported only if the model is made of its classes."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.importing.fitted import Fitted, Index, is_from, unsupported


def read(model: Any) -> Fitted:
    """Read a fitted model, or a tuple or list of the steps that rows pass through, such as an encoder and centroids."""
    if isinstance(model, Fitted):
        return model
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class; the algorithm must be a name, a path or a fitted model")
    steps = [step for part in (model if isinstance(model, tuple | list) else [model]) for step in _steps(part)]
    count = next((place for place, step in enumerate(steps) if not is_from(step, "sklearn")), len(steps))
    scalers, rest = steps[:count], steps[count:]
    if any(is_from(getattr(step, "__self__", step), "torch") for step in rest):
        # If Torchhd has not been imported, the model cannot contain its embeddings.
        if "torchhd" not in sys.modules:
            raise unsupported(f"{type(rest[0]).__name__}, which is not made of Torchhd's modules")
        from archsim.importing import from_torchhd

        return _after(scalers, from_torchhd.read(rest))
    if rest or not steps:
        raise unsupported(f"an algorithm of type {type(rest[0] if rest and scalers else model).__name__}")
    from archsim.importing import from_sklearn

    return _after(steps[:-1], from_sklearn.read(steps[-1]))


def _steps(part: Any) -> list[Any]:
    if not is_from(part, "sklearn"):
        return [part]
    from archsim.importing import from_sklearn

    return list(from_sklearn.steps(part))


def _after(scalers: Sequence[Any], fitted: Fitted) -> Fitted:
    if not scalers:
        return fitted
    from archsim.importing import from_sklearn

    scalings = tuple(map(from_sklearn.scaling, scalers))
    for scaler, scaling in zip(scalers, scalings, strict=True):
        if len(scaling.gain) != fitted.form.features:
            counts = f"{len(scaling.gain):,} features, and its {fitted.name} takes {fitted.form.features:,}"
            raise InputError(f"this {type(scaler).__name__} gives {counts}")

    def predict(x: NDArray[np.floating]) -> Index:
        for scaler in scalers:
            x = from_sklearn.called(scaler.transform, x)
        return fitted.predict(x)

    return replace(fitted, predict=predict, scalings=scalings, columns=from_sklearn.columns(scalers[0]))
