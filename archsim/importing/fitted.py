"""A fitted model in a form that is independent of its library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.learning.outcome import Classifier
from archsim.plugin.algorithm import Algorithm

Floats = NDArray[np.float64]
Index = NDArray[np.intp]

SUPPORTED = (
    "archsim imports scikit-learn's linear classifiers and MLPClassifier with ReLU, its own LookHDClassifier and "
    "ManiHDClassifier, and a Torchhd Projection, Sinusoid or record encoder with its Centroid; each alone or after a "
    "StandardScaler, MinMaxScaler, MaxAbsScaler or RobustScaler"
)


def unsupported(what: str) -> InputError:
    return InputError(f"cannot import {what}; {SUPPORTED}")


def is_from(thing: object, package: str) -> bool:
    """Return whether the class of `thing`, or a base class, comes from `package`, which is then already imported."""
    return any(kind.__module__.partition(".")[0] == package for kind in type(thing).__mro__)


@dataclass(frozen=True, eq=False)
class Seen:
    """Training rows, as the model takes them, with the range that each feature's integers are to cover."""

    x: Floats
    low: Floats
    high: Floats
    intervals: NDArray[np.int64]
    """For a feature with evenly spaced values, such as a count, the number of intervals in its range. Otherwise 0."""
    are_limits: bool
    """Whether a scaler clips the rows, so that no range may be wider."""


class Form(ABC):
    """A model's arithmetic, on rows that have passed its scalers."""

    has_ranges = True
    """Whether archsim chooses the range of each input."""
    notes: tuple[str, ...] = ()
    threshold: int | None = None
    """The confidence below which the original answers "unknown", if it does."""

    @property
    @abstractmethod
    def features(self) -> int: ...

    @property
    @abstractmethod
    def widths(self) -> Mapping[str, range]:
        """The `algorithm` keys that are free to be chosen, each with its values."""

    @abstractmethod
    def answers(self, x: Floats) -> Index:
        """Return each row's class, without rounding any weight."""

    @abstractmethod
    def reordered(self, order: Index) -> Self | None:
        """Return the form for rows whose feature `i` is this form's `order[i]`, or None if the order is fixed."""

    @abstractmethod
    def in_integers(self, keys: Mapping[str, Any], seen: Seen) -> tuple[Algorithm, Classifier]:
        """Return the algorithm and its integer classifier, a dataclass with a `scaler`.

        `keys` has a name and every width.
        """


@dataclass(frozen=True, eq=False)
class Scaling:
    """What one of the scalers before a model does: each feature is multiplied, shifted, and perhaps clipped."""

    gain: Floats
    """The factor of each feature, which is always positive."""
    offset: Floats
    ends: tuple[float, float] = (-np.inf, np.inf)

    def __call__(self, x: NDArray[np.floating]) -> Floats:
        return np.asarray(np.clip(x * self.gain + self.offset, *self.ends))


@dataclass(frozen=True, eq=False)
class Fitted:
    name: str
    form: Form
    classes: tuple[Any, ...]
    """The label of each of the form's answers."""
    predict: Callable[[NDArray[np.floating]], Index]
    """A function that gives the library's own answers, as indices into `classes`, for rows in the user's units."""
    scalings: tuple[Scaling, ...] = ()
    columns: tuple[str, ...] | None = None
    """The names of its features, if it was fitted on named columns."""
