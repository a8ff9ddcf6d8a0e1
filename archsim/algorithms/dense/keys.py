"""The `algorithm` keys of the baselines `mlp` and `linear`."""

from pydantic import Field

from archsim.plugin.gradient import GradientKeys
from archsim.plugin.learning import Retraining
from archsim.plugin.values import MAX_DIM

_WIDE = 512
"""The number of features from which the rate is not boosted.

A step changes the scores in proportion to the number of features.
"""


class DenseKeys(GradientKeys):
    """Fully connected layers that are run in integers.

    The rule `paper` trains them in floating point and rounds once, and `gradient` rounds at every step.
    Hidden activations have `input_bits`, like the features.
    """

    model_bits: int = Field(8, ge=2, le=16)
    """The bit width of a weight. Weights are signed, and each layer has one scale."""
    epochs: int = Field(10, ge=0, le=200)
    """The number of passes over the training rows after the first pass."""
    retraining: Retraining = "guarded"
    """What archsim does when training makes the model worse.

    `plain` keeps the last epoch and only reports the fall. `steady` rounds the weights more carefully: it clips the
    largest, and moves the mean rounding error into the biases. `guarded` trains as `plain` does, and again as `steady`
    does if the accuracy falls.
    """
    standardize: bool = False
    """Whether training divides each feature by its own standard deviation, and not all features by a common one.

    The division is folded into the weights, so inference costs the same.
    """
    penalty: float = Field(0.0, ge=0, le=1000)
    """The L2 penalty on the weights. It equals 1 / C in scikit-learn's `LogisticRegression`."""
    batch: int = Field(32, ge=1, le=MAX_DIM)
    """The number of rows in each step of gradient descent."""
    learning_rate: float = Field(0.02, gt=0, le=1)
    """The step size of gradient descent.

    With the gradient rule it is the peak step, as a share of a weight's full scale, and it rises to twice this value as
    the features fall from 512 to 32.
    """
    rate_boost: float = Field(1.0, ge=1, le=100)
    """The largest factor by which the learning rate rises on a data set with few features.

    With n features, n below 512, the rate is multiplied by 512 / n or by this value, whichever is less.
    """
    decay_epochs: int = Field(0, ge=0, le=200)
    """The number of epochs after which the learning rate halves, repeatedly. With 0, the rate is constant."""

    # More dropout or smoothing lowers these models' accuracy by a point on UCI HAR's validation rows, and gains nothing
    # on ISOLET's.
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
