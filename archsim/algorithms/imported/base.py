"""The base class of the families of imported models."""

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from archsim.plugin import EncoderAlgorithm, InputError


class Untrainable(EncoderAlgorithm):
    """An algorithm whose encoder and class vectors were fitted outside archsim."""

    def fit_encoder(self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], rng: np.random.Generator) -> NoReturn:
        raise InputError(
            f"archsim cannot train the family {self.family}; pass a fitted model as archsim.simulate(algorithm=...)"
        )
