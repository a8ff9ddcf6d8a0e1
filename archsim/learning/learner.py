"""The interface of a hyperdimensional classifier that training uses."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.learning.datapath import Datapath
from archsim.learning.falls import Retraining
from archsim.learning.first_pass import FirstPass
from archsim.learning.model import Model
from archsim.learning.scaling import InputKeys
from archsim.schema.limits import MAX_DIM
from archsim.schema.workload import Rows

Rule = Callable[[NDArray[np.signedinteger], NDArray[np.intp], int, np.random.Generator], Iterable[NDArray[Any]]]
"""A learning rule that runs on the host: `rule(queries, labels, classes, rng)`.

It yields the class vectors, classes x D and at any scale, after its first pass and then after each epoch. A class's
score is its vector's dot product with the query.
"""


class Learner(InputKeys):
    """Keys of every classifier that bundles hypervectors and retrains them."""

    dim: int = Field(2000, ge=1, le=MAX_DIM)
    """The dimension D, which is the length of a hypervector."""
    model_bits: int = Field(8, ge=1, le=16)
    """The bit width of an element of a class vector. With binary queries, as in ManiHD, 1 gives a Hamming search."""
    epochs: int = Field(10, ge=0, le=200)
    """The number of retraining passes over the training rows after the first pass.

    The last epoch's model is kept, unless retraining made the model worse.
    """
    patience: int = Field(0, ge=0, le=200)
    """Retraining stops after this many epochs without a better validation accuracy. With 0, all the epochs run."""
    retraining: Retraining = "guarded"
    """What archsim does when retraining makes the model worse.

    `plain` keeps the last epoch and only reports the fall. `steady` trains with a decaying step and dithered class
    vectors. `guarded` trains as `plain` does, and again as `steady` does if the accuracy falls.
    """
    batch: int = Field(32, ge=1, le=MAX_DIM)
    """The number of rows after which updates become visible to the search.

    With the gradient rule it is the number of rows in a step.
    """
    margin: float = Field(0.0, ge=0, le=2)
    """The cosine by which the true class must win. If it wins by less, the row causes an update."""
    learning_rate: float = Field(0.03, gt=0, le=1)
    """The length of an update divided by that of a class vector, rounded to a power of two.

    With the gradient rule it is the peak step, as a share of a weight's full scale, and it rises to twice this value as
    the features fall from 512 to 32.
    """
    decay_epochs: int = Field(0, ge=0, le=200)
    """The number of epochs after which the step halves, repeatedly. With 0, the step is constant."""

    after_encoding: ClassVar[frozenset[str]] = frozenset(
        {"name", "description", "model_bits", "bit_error_rate", "protect_offsets", "unknown_share"}
        | {"epochs", "patience", "retraining", "batch", "margin", "learning_rate", "decay_epochs"}
    )
    """The keys that cannot change an encoding. Any other key is assumed to change it."""
    encoding_bytes: ClassVar[tuple[int, int]] = (2, 2)
    """The bytes per dimension that encoding needs for each row, and for each feature."""

    @abstractmethod
    def datapath(self, features: int, classes: int) -> Datapath:
        """Return the bit widths of the query and of the model."""

    @abstractmethod
    def first_pass(
        self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], classes: int, rng: np.random.Generator
    ) -> FirstPass:
        """Fit an encoder to the scaled training rows, encode them, and add them up by class."""

    def host_rule(self) -> Rule | None:
        """Return a learning rule that runs on the host, or None for the papers' rule, which a device can run."""
        return None

    def decorrelates(self) -> bool:
        """Return whether the component that all classes share is removed from each before retraining."""
        return False

    def learns_keys(self) -> bool:
        """Return whether the keys of a compressed model are learned. Otherwise they are random."""
        return False

    def deployed_accuracy(self, model: Model, rows: Rows) -> float | None:
        """Return the accuracy of the classifier that is deployed in place of `model`, or None if there is none."""
        return None

    def encoding_key(self) -> str:
        """Return a key that is equal for settings that give the same encodings."""
        return self.model_dump_json(exclude=set(self.after_encoding))
