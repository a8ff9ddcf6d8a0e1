"""Reading scikit-learn's classifiers and scalers."""

import warnings
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from archsim.algorithms.dense.network import Affine
from archsim.errors import InputError
from archsim.importing import from_archsim
from archsim.importing.dense import Layers
from archsim.importing.fitted import Fitted, Form, Index, Scaling, is_from, unsupported


def steps(estimator: Any) -> Iterator[Any]:
    """Yield the steps that rows pass through, unwrapping any pipelines and searches."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            if step is not None and step != "passthrough":
                yield from steps(step)
    elif isinstance(estimator, FrozenEstimator):
        yield from steps(estimator.estimator)
    elif hasattr(estimator, "best_estimator_"):
        yield from steps(estimator.best_estimator_)
    elif hasattr(estimator, "best_params_"):
        raise InputError(f"this {type(estimator).__name__} kept no model; fit it with refit=True")
    else:
        yield estimator


def read(estimator: Any) -> Fitted:
    name = type(estimator).__name__
    if not is_classifier(estimator):
        raise unsupported(f"{name}, which is not a classifier")
    _check_fitted(estimator)
    form = from_archsim.form(estimator) or _layers(estimator)
    classes = estimator.classes_.tolist()
    places = {label: place for place, label in enumerate(classes)}

    def predict(x: NDArray[np.floating]) -> Index:
        if form.threshold:  # The estimator's `predict` hides the best class of a row that it calls unknown.
            return form.answers(x.astype(np.float64))
        return np.array([places[label] for label in called(estimator.predict, x).tolist()], np.intp)

    return Fitted(name, form, tuple(classes), predict, columns=columns(estimator))


def columns(estimator: Any) -> tuple[str, ...] | None:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def called(method: Any, x: NDArray[np.floating]) -> NDArray[Any]:
    """Call `method` on a copy of `x`, as a scaler may work in place. The columns are already matched by name."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        return np.asarray(method(x.copy()))


def scaling(scaler: Any) -> Scaling:
    if type(scaler) not in (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler):
        raise unsupported(f"a pipeline with {type(scaler).__name__}")
    _check_fitted(scaler)
    clips, ones = getattr(scaler, "clip", False), np.ones(scaler.n_features_in_)
    if isinstance(scaler, MinMaxScaler):
        gain, offset, ends = ones * scaler.scale_, ones * scaler.min_, scaler.feature_range
    else:
        gain, offset, ends = ones if scaler.scale_ is None else ones / scaler.scale_, 0 * ones, (-1, 1)
        if isinstance(scaler, StandardScaler) and scaler.with_mean:
            offset = -scaler.mean_ * gain
        if isinstance(scaler, RobustScaler) and scaler.with_centering:
            offset = -scaler.center_ * gain
    return Scaling(gain, offset, ends) if clips else Scaling(gain, offset)


def _check_fitted(estimator: Any) -> None:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"this {type(estimator).__name__} has not been fitted; call its fit first") from None


def _layers(estimator: Any) -> Form:
    name = type(estimator).__name__
    binarizer = getattr(estimator, "_label_binarizer", None)
    if getattr(binarizer, "y_type_", "").startswith("multilabel"):
        raise unsupported(f"this {name}, which gives a row several labels")
    if isinstance(estimator, MLPClassifier):
        affines = _network(estimator)
    elif hasattr(estimator, "coef_") and hasattr(estimator, "intercept_") and not _votes_in_pairs(estimator):
        weights = estimator.coef_.toarray() if is_from(estimator.coef_, "scipy") else estimator.coef_
        weights = np.atleast_2d(np.asarray(weights, np.float64)).T
        affines = [(weights, np.zeros(weights.shape[1]) + estimator.intercept_)]
    else:
        raise unsupported(name)
    weights, biases = affines[-1]
    if len(biases) == 1:  # with two classes, the only output is the second's lead over the first
        affines[-1] = np.hstack([-weights, weights]), np.hstack([-biases, biases])
    if not all(np.isfinite(part).all() for affine in affines for part in affine):
        raise InputError(f"this {name} has weights that are not finite; fit it again")
    return Layers(tuple(affines))


def _votes_in_pairs(estimator: Any) -> bool:
    """Return whether the estimator votes between pairs of classes, as SVC does even with a linear kernel."""
    return hasattr(estimator, "support_vectors_") and len(estimator.classes_) > 2


def _network(network: MLPClassifier) -> list[Affine]:
    pairs = zip(network.coefs_, network.intercepts_, strict=True)
    affines = [(np.array(weights, np.float64), np.array(biases, np.float64)) for weights, biases in pairs]
    if network.activation == "identity":
        return [_product(affines)]
    if network.activation != "relu" and len(affines) > 1:
        raise unsupported(f"an MLPClassifier with activation={network.activation!r}")
    return affines


def _product(affines: Sequence[Affine]) -> Affine:
    return reduce(lambda first, second: (first[0] @ second[0], first[1] @ second[0] + second[1]), affines)
