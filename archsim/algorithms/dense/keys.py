"""The `algorithm` keys of the baselines `mlp` and `linear`."""

from pydantic import Field

from archsim.plugin.gradient import GradientKeys
from archsim.plugin.learning import Retraining
from archsim.plugin.values import MAX_DIM

_WIDE = 512
"""From this many features on, the rate is as given. A step moves the scores in proportion to their number."""


class DenseKeys(GradientKeys):
    """Fully connected layers that are run in integers.

    The rule `paper` trains them in floating point and rounds once, and `gradient` rounds at every step.
    Hidden activations have `input_bits`, like the features.
    """

    model_bits: int = Field(8, ge=2, le=16)
    epochs: int = Field(10, ge=0, le=200)
    """Passes after the first, as for the hyperdimensional classifiers."""
    retraining: Retraining = "guarded"
    """Here the steady rule is a more careful rounding of the same descent."""
    standardize: bool = False
    """Whether descent sees each feature divided by its own deviation, and not all by one."""
    penalty: float = Field(0.0, ge=0, le=1000)
    """The weight of half the squared weights beside the summed loss of all rows."""
    batch: int = Field(32, ge=1, le=MAX_DIM)
    learning_rate: float = Field(0.02, gt=0, le=1)
    rate_boost: float = Field(1.0, ge=1, le=100)
    """The most by which the rate is multiplied on a set with few features."""
    decay_epochs: int = Field(0, ge=0, le=200)

    # More of either costs these models a point on UCI HAR's validation rows, and gains nothing on ISOLET's.
    most_dropout = 0.1
    smoothing = 0.005

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return ()

    def first_rate(self, features: int) -> float:
        return self.learning_rate * min(self.rate_boost, max(1.0, _WIDE / features))

    def idle_keys(self) -> dict[str, str]:
        own = ("standardize", "penalty", "rate_boost", "decay_epochs") if self.by_gradient else ()
        return super().idle_keys() | dict.fromkeys(own, "with algorithm.learning_rule=gradient")
