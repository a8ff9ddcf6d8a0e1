"""Training a hyperdimensional classifier's encoder together with its class vectors."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from archsim.learning.gradient.descent import Trainable, descend
from archsim.learning.gradient.keys import GradientKeys
from archsim.learning.learner import Learner
from archsim.learning.model import Model
from archsim.learning.train import Trained, train
from archsim.schema.workload import Rows

Begin = Callable[[Model, NDArray[np.uint16], np.random.Generator], Trainable[Model]]
"""A function that builds a `Trainable` from the first pass's model, the scaled training rows and a generator."""


class GradientLearner(Learner, GradientKeys):
    """Keys of a hyperdimensional classifier that has both learning rules."""

    after_encoding = Learner.after_encoding | {"learning_rule", "epoch_rows", "dropout"}

    def idle_keys(self) -> dict[str, str]:
        if self.by_gradient:
            own = dict.fromkeys(("margin", "decay_epochs", "patience"), "with algorithm.learning_rule=gradient")
        else:
            own = {"epoch_rows": "without algorithm.learning_rule=gradient"}
        return super().idle_keys() | own


def train_tables(
    algorithm: GradientLearner, begin: Begin, rows: Rows, validation: Rows | None, classes: int
) -> Trained:
    """Train an encoder and its class vectors by the gradient rule.

    The outcome has no updates, as no device takes part.
    """
    first = train(algorithm.model_copy(update={"epochs": 0, "patience": 0}), rows, None, classes)
    trainable = partial(begin, first.model, first.model.scaler(rows.x))
    model, curve, notes = descend(algorithm, trainable, rows, validation, algorithm.retraining)
    return replace(first, model=model, validation_by_epoch=curve, saturations=0, noise_to_signal=None, notes=notes)
