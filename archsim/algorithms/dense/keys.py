"""The `algorithm` keys of the baselines `mlp` and `linear`."""

from typing import Literal

from pydantic import Field

from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.limits import MAX_DIM


class DenseKeys(AlgorithmKeys):
    """Fully connected layers, trained in floating point by gradient descent and run in integers."""

    input_bits: int = Field(8, ge=1, le=16)
    """Width of the features and of the hidden activations."""
    model_bits: int = Field(8, ge=2, le=16)
    scaling: Literal["feature", "global", "standard"] = "feature"
    epochs: int = Field(10, ge=0, le=200)
    """Passes after the first, as for the hyperdimensional classifiers."""
    batch: int = Field(32, ge=1, le=MAX_DIM)
    learning_rate: float = Field(0.02, gt=0, le=1)
    decay_epochs: int = Field(0, ge=0, le=200)

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return ()
