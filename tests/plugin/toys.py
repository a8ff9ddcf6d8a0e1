"""Plug-ins that offer less than everything, or that have a fault."""

from dataclasses import dataclass, replace

import numpy as np

from archsim.plugin import EncoderAlgorithm, EncoderStage, Step, Table


@dataclass(frozen=True, eq=False)
class Projection:
    """Centred features times weights of -2 to 1, shifted down and moved by an offset."""

    weights: np.ndarray
    offsets: np.ndarray

    def __call__(self, inputs):
        return (((inputs.astype(np.int64) - 128) @ self.weights >> 4) + self.offsets).astype(np.int16)


class Bare(EncoderAlgorithm):
    """A random projection."""

    parts = (Projection,)

    def fit_encoder(self, inputs, labels, rng):
        return Projection(rng.integers(-2, 2, (inputs.shape[1], self.dim)), rng.integers(0, 8, self.dim))

    def query_bits(self, features):
        return (features * 16 + 8).bit_length() + 1


class Staged(Bare):
    def stage(self, features, lut_inputs):
        return EncoderStage(
            term=Step(cycles=2, lut=12, ff=20, tables={"weights": Table(bits=2, per_feature=True)}),
            term_bits=10,
            signed=True,
            finish=Step(cycles=0, lut=3, tables={"offsets": Table(bits=3)}),
        )


class Logic:
    def contents(self, encoder):
        return {"weights": encoder.weights[:, None], "offsets": encoder.offsets[None]}

    def term(self, feature, tables, register):
        centred, weight = register((feature ^ 128).as_signed(), tables["weights"][0].as_signed())
        return register(centred * weight)

    def finish(self, total, tables, register):
        return (total >> 4) + tables["offsets"][0]


class Signed(Staged):
    def circuit(self, features):
        return Logic()


class Hasty(Signed):
    """Claims a cycle less than its circuit takes."""

    def stage(self, features, lut_inputs):
        honest = super().stage(features, lut_inputs)
        return replace(honest, term=replace(honest.term, cycles=1))


class Loud(Bare):
    def query_bits(self, features):
        return 3


class Unlisted(Bare):
    parts = ()
