"""The `algorithm` keys of a classifier that can be trained by the gradient rule."""

import math
from typing import ClassVar, Literal

from pydantic import Field

from archsim.arith import ceil_div
from archsim.learning.scaling import InputKeys

_FEW_FEATURES, _MANY_FEATURES = 32, 512


class GradientKeys(InputKeys):
    """A subclass gives `epochs`, `batch` and `learning_rate` their defaults."""

    learning_rule: Literal["paper", "gradient"] = "paper"
    """The classifier's own rule, which a device can run, or gradient training on the host."""
    epochs: int
    batch: int
    learning_rate: float
    epoch_rows: int = Field(0, ge=0, le=100_000)
    """The fewest rows in each epoch after the first pass. A small set is gone through several times to make them up."""
    dropout: float | None = Field(None, ge=0, le=0.9)
    """The share of a training row's features that the gradient rule hides. None follows the number of features."""

    most_dropout: ClassVar[float] = 0.3
    """That of many features, if `dropout` is left out."""
    smoothing: ClassVar[float] = 0.05
    """The share of each label that is spread over all classes. It keeps the scores from growing without end."""

    @property
    def by_gradient(self) -> bool:
        return self.learning_rule == "gradient"

    def idle_keys(self) -> dict[str, str]:
        idle = {} if self.by_gradient else {"dropout": "without algorithm.learning_rule=gradient"}
        return super().idle_keys() | idle

    def passes_per_epoch(self, rows: int) -> int:
        """A short last batch counts as a whole one, as it is a whole step."""
        return max(1, ceil_div(self.epoch_rows, self.batch * ceil_div(rows, self.batch)))

    def dropout_share(self, features: int) -> float:
        """Among many features, others say what a hidden one would have said. Among few, each is needed."""
        return self.most_dropout * _plenty(features) if self.dropout is None else self.dropout

    def highest_rate(self, features: int) -> float:
        """A step moves a sum further the more features it has, so few features get up to twice the rate."""
        return self.learning_rate * (2 - _plenty(features))


def _plenty(features: int) -> float:
    """0 for few features and 1 for many, along a logarithmic scale."""
    share = math.log(features / _FEW_FEATURES) / math.log(_MANY_FEATURES / _FEW_FEATURES)
    return min(max(share, 0.0), 1.0)
