"""The classes that a plug-in subclasses."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.plugin._encoder import stored
from archsim.plugin._encoder.code import encoder_text
from archsim.plugin._encoder.description import CEncoder, EncoderCircuit, EncoderStage, ScanCircuit, ScanStage, Work
from archsim.plugin._encoder.designs import EncoderFamily
from archsim.plugin._encoder.programs import EncoderPrograms, work_of
from archsim.plugin.algorithm import Offers
from archsim.plugin.c import Source
from archsim.plugin.hyperdimensional import Hyperdimensional
from archsim.plugin.learning import BitErrors, Encoder, FirstPass, TrainedModel, bundle
from archsim.plugin.pipelines import Fabric, Family
from archsim.plugin.values import (
    MAX_FEATURES,
    Datapath,
    Dataset,
    HostStep,
    InputError,
    Phase,
    Shape,
    Trace,
    Workload,
    binary_datapath,
    integer_datapath,
)

_MAX_QUERY_BITS = 16
_ANY_LUT_INPUTS = 6
"""An arbitrary LUT size. Any will do, as the widths of a stage's tables do not depend on the FPGA."""


class EncoderAlgorithm(Hyperdimensional):
    """A hyperdimensional classifier with an encoder of your own.

    A subclass declares its keys as pydantic fields, lists its encoder's class in `parts`, and defines `fit_encoder`. It
    may also define `query_bits`, `stored_bits`, `host_rule`, `work`, `c_encoder`, `stage` and `circuit`. This class
    derives the methods of `Algorithm` from those.
    """

    @abstractmethod
    def fit_encoder(self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], rng: np.random.Generator) -> Encoder:
        """Return the encoder for training rows that are scaled to `input_bits`. Draw random numbers only from `rng`."""

    def query_bits(self, features: int) -> int:
        """Return the bit width of a query element in two's complement, up to 16. One bit means +1 or -1."""
        return 1

    def stored_bits(self, features: int) -> Mapping[str, int]:
        """Return the bit widths of the encoder's arrays, by name. An array of width 0 has no size and no bit errors.

        An array that is not listed has the width of the `stage`'s table of that name, or else the smallest width that
        holds its values.
        """
        return {}

    def work(self, features: int) -> Work | None:
        """Return a processor's work for one row.

        By default, a product with a features x D matrix of bytes is assumed.
        """
        return None

    def c_encoder(self, encoder: Any) -> CEncoder:
        """Return the C of the encoder that `fit_encoder` made. Without this method, the algorithm has no C."""
        raise NotImplementedError

    def stage(self, features: int, lut_inputs: int) -> EncoderStage | ScanStage | None:
        """Return the encoder's stage for an FPGA whose LUTs have `lut_inputs`. FPGA cost estimates need this method."""
        return None

    def circuit(self, features: int) -> EncoderCircuit | ScanCircuit | None:
        """Return the logic of `stage`. Without this method, the algorithm has no RTL."""
        return None

    def offers(self) -> Offers:
        def gives(method: str) -> bool:
            return getattr(type(self), method) is not getattr(EncoderAlgorithm, method)

        return Offers(
            programs=True,
            c=gives("c_encoder"),
            pipelines=gives("stage"),
            rtl=gives("stage") and gives("circuit"),
            device_learning=self.host_rule() is None,
        )

    def for_channels(self, channels: int | None) -> Self:
        """Return the settings for samples with this many channels. Only a `WindowAlgorithm` depends on the number."""
        return self

    def fit(self, dataset: Dataset) -> TrainedModel:
        return Hyperdimensional.fit(self._for_shape(dataset.shape), dataset)

    def estimate(self, shape: Shape, workload: Workload) -> TrainedModel:
        return Hyperdimensional.estimate(self._for_shape(shape), shape, workload)

    def with_bit_errors(self, run: TrainedModel) -> TrainedModel:
        return Hyperdimensional.with_bit_errors(self.for_channels(run.trace.channels), run)

    def _for_shape(self, shape: Shape) -> Self:
        return self.for_channels(shape.windowing.channels if shape.windowing else None)

    def datapath(self, features: int, classes: int) -> Datapath:
        bits = self.query_bits(features)
        if not 1 <= bits <= _MAX_QUERY_BITS:
            raise InputError(f"{self.name} has {bits} query_bits; archsim takes 1 to {_MAX_QUERY_BITS}")
        if bits == 1:
            return binary_datapath(self.dim, classes, self.model_bits)
        # A sum of random terms needs about half the bits of its worst case.
        return integer_datapath(self.dim, classes, self.model_bits, bits, bits // 2)

    def first_pass(
        self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], classes: int, rng: np.random.Generator
    ) -> FirstPass:
        encoder = self.fit_encoder(inputs, labels, rng)
        queries = encoder(inputs)
        self._check(queries, *inputs.shape)
        return FirstPass(encoder, np.zeros(self.dim, np.int8), queries, bundle(queries, labels, classes))

    def _check(self, queries: NDArray[np.signedinteger], rows: int, features: int) -> None:
        """Reject queries of the wrong shape or type, or wider than `query_bits`, on which the hardware is based."""
        if queries.shape != (rows, self.dim) or queries.dtype.kind != "i":
            raise InputError(
                f"the encoder of {self.name} must give signed integers of shape {(rows, self.dim)}, "
                f"not {queries.dtype} {queries.shape}"
            )
        bits, low, high = self.query_bits(features), int(queries.min()), int(queries.max())
        if bits == 1 and (low < -1 or high > 1 or not queries.all()):
            raise InputError(f"the encoder of {self.name} must give only +1 and -1, as its query_bits is 1")
        if bits > 1 and not -(2 ** (bits - 1)) <= low <= high < 2 ** (bits - 1):
            raise InputError(f"the encoder of {self.name} gives {low} to {high}, which exceeds its {bits} query_bits")

    def corrupted_encoder(self, encoder: Any, features: int, errors: BitErrors) -> Encoder:
        return stored.corrupted(encoder, features, self.stored_bits(features), self._table_bits(features), errors)

    def encoder_size_bits(self, trace: Trace, encoder: Any) -> int:
        if encoder is not None:
            return stored.total_bits(encoder, self.stored_bits(trace.features), self._table_bits(trace.features))
        described = self.stage(trace.features, _ANY_LUT_INPUTS)
        if described is None:
            return 8 * work_of(self, trace.features).table_bytes
        bits = (described.levels - 1) * self.input_bits if described.levels else 0
        for table in (*described.term.tables.values(), *described.finish.tables.values()):
            bits += self.dim * table.entries * table.bits * (trace.features if table.per_feature else 1)
        return bits

    def _table_bits(self, features: int) -> dict[str, int]:
        tables = {}
        if described := self.stage(features, _ANY_LUT_INPUTS):
            tables = {name: table.bits for name, table in {**described.term.tables, **described.finish.tables}.items()}
            tables |= {"edges": self.input_bits} if described.levels else {}
        return tables

    def host_steps(self, shape: Shape) -> tuple[HostStep, ...]:
        """Return the host's work. The work of `fit_encoder` is unknown, so it is left out."""
        ranges = HostStep("ranges", 5 * shape.train_rows * shape.features)
        return ranges, HostStep("normalise", 5 * shape.classes * self.dim)

    def programs(self) -> EncoderPrograms:
        return EncoderPrograms(self, self.for_channels)

    def c_source(self, run: TrainedModel, point: Mapping[str, Any]) -> Source:
        assert run.trained is not None
        code = self.for_channels(run.trace.channels).c_encoder(run.trained.model.encoder)
        source = self.programs().search(run.trace, point).source((encoder_text(code),), run.trained, self.batch)
        return source if self.offers().device_learning else replace(source, learning=None)

    def pipelines(self, phase: Phase, trace: Trace, fabric: Fabric) -> Family:
        own = self.for_channels(trace.channels)
        described = own.stage(trace.features, fabric.lut_inputs)
        if described is None:
            raise InputError(
                f"{self.name} has no FPGA stage with these keys; choose a processor, as with -p cortex-a53"
            )
        return EncoderFamily(own, phase, trace, fabric, described, partial(own.circuit, trace.features))


class WindowAlgorithm(EncoderAlgorithm):
    """An `EncoderAlgorithm` whose features are the raw samples of a window, in order of time.

    Each sample has `self.channels` features, so `inputs.reshape(len(inputs), -1, self.channels)` is rows x samples x
    channels. There is no feature extraction, and no feature is left out.
    """

    channels: int = Field(1, ge=1, le=MAX_FEATURES)
    """For a table, the number of columns that make one sample. For a recording, archsim sets it."""
    statistics: Literal["raw"] = "raw"
    """Always `raw`, because the encoder takes the samples themselves."""
    features: None = None
    """Cannot be set, because the encoder takes every sample."""

    fixed_keys = frozenset({"statistics", "sample_bits", "features"})

    def for_channels(self, channels: int | None) -> Self:
        if channels is None:
            return self
        if self.channels not in (1, channels):
            raise InputError(f"algorithm.channels is {self.channels}, and the recording has {channels}; leave it out")
        return self.model_copy(update={"channels": channels})

    def _for_shape(self, shape: Shape) -> Self:
        if shape.windowing is None and shape.features % self.channels:
            raise InputError(f"algorithm.channels={self.channels} does not divide a row's {shape.features} features")
        return super()._for_shape(shape)
