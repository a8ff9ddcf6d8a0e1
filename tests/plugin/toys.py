"""Plug-ins that offer less than everything, or that have a fault."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import repeat

import numpy as np

from archsim.plugin import CEncoder, EncoderAlgorithm, EncoderStage, ScanStage, Step, Table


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


class _OffByOne(Logic):
    def contents(self, encoder):
        return super().contents(_with_a_wrong_offset(encoder))


def _with_a_wrong_offset(encoder):
    return replace(encoder, offsets=encoder.offsets ^ (np.arange(len(encoder.offsets)) == 5))


class Miscopied(Signed):
    """Its circuit and its C have the lowest bit of dimension 5's offset flipped."""

    def circuit(self, features):
        return _OffByOne()

    def c_encoder(self, encoder):
        return Taught.c_encoder(self, _with_a_wrong_offset(encoder))


class Loud(Bare):
    def query_bits(self, features):
        return 3


class Unlisted(Bare):
    parts = ()


class Taught(Bare):
    """Learns by least squares, unless it has a fault. Its C has wide queries and signed tables."""

    fault: str = ""

    def host_rule(self):
        return self._least_squares

    def _least_squares(self, queries, labels, classes, rng):
        vectors = np.linalg.lstsq(queries.astype(float), np.eye(classes)[labels])[0].T
        if self.fault != "silent":
            yield vectors
            yield from repeat({"falls": -vectors, "shape": vectors.T, "nan": vectors * np.nan}.get(self.fault, vectors))

    def c_encoder(self, encoder):
        text = """
            static void encode_row(const feature_t *features)
            {
                for (uint32_t d = 0; d < DIM; d++) {
                    int32_t sum = 0;
                    for (uint32_t f = 0; f < FEATURES; f++) sum += (features[f] - 128) * READ(encoder_w[f * DIM + d]);
                    query[d] = (sum >> 4) + READ(encoder_offsets[d]);
                }
            }
        """
        return CEncoder(text=text, tables={"w": encoder.weights, "offsets": encoder.offsets})


@dataclass(frozen=True, eq=False)
class Maxima:
    """The largest of the features that a dimension's mask, or the mask of the dimension below, lets through."""

    masks: np.ndarray
    offsets: np.ndarray

    def __call__(self, inputs):
        highest = (inputs[:, :, None] * self.masks).max(axis=1)
        return (np.maximum(highest, np.roll(highest, 1, axis=1)) - self.offsets).astype(np.int16)


class MaximaLogic:
    def contents(self, encoder):
        return {"masks": encoder.masks[:, None], "offsets": encoder.offsets[None]}

    def term(self, features, tables, register):
        return register(reduce(_larger, (value * mask for value, mask in zip(features, tables["masks"], strict=True))))

    def update(self, state, terms, index):
        return reduce(_larger, terms, state)

    def finish(self, state, tables, register):
        return register(state - tables["offsets"][0])


def _larger(a, b):
    from amaranth.hdl import Mux

    return Mux(a > b, a, b)


class Highest(EncoderAlgorithm):
    """A scan with a table for each feature, and one in its finish."""

    parts = (Maxima,)

    def fit_encoder(self, inputs, labels, rng):
        return Maxima(rng.integers(0, 4, (inputs.shape[1], self.dim)) // 3, rng.integers(0, 256, self.dim))

    def query_bits(self, features):
        return 9

    def stage(self, features, lut_inputs):
        return ScanStage(
            stride=3,
            term=Step(cycles=1, lut=40, ff=8, tables={"masks": Table(per_feature=True)}),
            term_bits=8,
            reach=1,
            state_bits=8,
            update_lut=30,
            finish=Step(cycles=1, lut=9, ff=9, tables={"offsets": Table(bits=8)}),
        )

    def circuit(self, features):
        return MaximaLogic()
