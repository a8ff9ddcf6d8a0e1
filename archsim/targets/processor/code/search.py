"""The search of a hyperdimensional model, and its retraining on the device."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div
from archsim.learning.datapath import Datapath
from archsim.learning.train import Trained
from archsim.targets.processor.code.matrix import Matrix
from archsim.targets.processor.code.text import integer, render
from archsim.targets.processor.routine import LONG_PRODUCT, Learning, Routine, Source, rounded_up, sum_bytes
from archsim.targets.processor.work import word_bytes

_STATE_BYTES = 20
"""The size of a learner's model ID, shift, batch size and two counts."""


@dataclass(frozen=True)
class Search:
    """The C of the search.

    The encoder must define `static int32_t encode(const feature_t *)`, which fills `query` and returns the sum of its
    elements.
    """

    path: Datapath
    working_bits: int = 2
    """The bit width of a query's element while the encoder is computing it."""
    room: int = 0
    """The number of elements that the encoder writes, if that exceeds the dimension."""

    @property
    def score_bits(self) -> int:
        """The bit width of a score. It excludes the datapath's spare bit, as the margin is subtracted in 64 bits."""
        return self.path.score_bits - (self.path.query_bits > 1)

    @property
    def score_bytes(self) -> int:
        return sum_bytes(self.score_bits)

    @cached_property
    def matrix(self) -> Matrix:
        """The weight matrix of a model that is not compressed."""
        path = self.path
        return Matrix(path.dim, path.classes, self.working_bits, path.model_bits, self.score_bits, odd=True)

    @property
    def query_bytes(self) -> int:
        return max(2, word_bytes(self.working_bits)) if self.path.compressed else self.matrix.input_bytes

    @property
    def query_length(self) -> int:
        return max(self.room, self.matrix.columns)

    @property
    def passes(self) -> int:
        """The number of passes over each vector of a compressed model.

        A pass computes as many sums as fit in registers.
        """
        return ceil_div(self.path.per_vector, 24 // self.score_bytes)

    @property
    def places(self) -> int:
        return ceil_div(self.path.per_vector, self.passes)

    @property
    def cell_bytes(self) -> int:
        return word_bytes(self.path.model_bits) if self.path.compressed else self.matrix.cell_bytes

    @property
    def cell(self) -> str:
        return integer(self.cell_bytes) if self.path.compressed else self.matrix.cell

    @property
    def cells(self) -> int:
        return self.path.vectors * self.path.dim if self.path.compressed else self.matrix.cells

    @property
    def master_bytes(self) -> int:
        return max(2, word_bytes(self.path.master_bits))

    @property
    def learner_bytes(self) -> int:
        master = self.path.vectors * self.path.dim * self.master_bytes
        return rounded_up(master, 4) + rounded_up(self.cells * self.cell_bytes, 4) + _STATE_BYTES

    def routine(self) -> Routine:
        path, model = self.path, self.cells * self.cell_bytes
        ram = self.query_length * self.query_bytes + path.classes * self.score_bytes
        if not path.compressed:
            kind, matrix = "search.class" + "_wide" * self.matrix.wide, self.matrix
            turns = matrix.turns + Counter({"search.call": 1, kind: path.classes})
            pieces, shared = {kind: 1} | matrix.loops("search"), frozenset([f"{matrix.function}.call"])
            return Routine("search", turns, pieces, shared, model, ram, matrix.read_bytes)
        wide, calls = "_wide" * (self.score_bytes > 4), path.vectors * self.passes
        step, place, steps = f"keyed_sums.step{wide}", f"keyed_sums.place{wide}", calls * path.dim
        turns = Counter({"search.call": 1, "search.keyed_class": path.classes, "keyed_sums.call": calls})
        return Routine(
            "search",
            turns + Counter({step: steps, place: steps * self.places, LONG_PRODUCT: steps * self.places * bool(wide)}),
            {f"search.keyed{wide}": 1, "search.passes": self.passes > 1, "search.vectors": path.vectors > 1}
            | {"search.places": path.classes > 2, step: 1, place: self.places},
            table_bytes=model + self.passes * path.dim,
            ram_bytes=ram,
            read_bytes=steps * (self.cell_bytes + 1),
        )

    def learning(self) -> tuple[Routine, Routine]:
        """Return the routines of retraining. A learner links the master copy instead of the model in flash."""
        kind, elements = "_keyed" * self.path.compressed, self.path.vectors * self.path.dim
        tables = elements * self.master_bytes - self.cells * self.cell_bytes
        update, publish = f"update.step{kind}", f"publish.step{kind}"
        planes = {"publish.planes_step": elements} if self.matrix.planes > 1 and not self.path.compressed else {}
        return (
            Routine("update", {update: self.path.dim}, {update: 1}, table_bytes=tables),
            Routine("update", {publish: elements} | planes, {publish: 1}, ram_bytes=self.learner_bytes),
        )

    def source(self, encoder: tuple[str, ...], trained: Trained, batch: int) -> Source:
        """Return the C of the whole classifier, given the parts of its encoder."""
        model, path = trained.model, self.path
        memory = model.memory

        def queries(features: NDArray[np.uint16]) -> NDArray[np.signedinteger]:
            return np.asarray(model.encoder(features) - model.centre)

        # Retraining continues with the step at which it stopped.
        shift = trained.schedule.shifts[-1] if trained.schedule.shifts else 0
        arrays = (
            f"{integer(self.master_bytes)} master[{path.vectors * path.dim}];\n"
            f"union {{ {self.cell} cells[{self.cells}]; uint32_t aligned; }} model;"
        )
        sizes = memory.master.size * self.master_bytes, self.learner_bytes
        values, margin = {"code": self, "path": path, "m": self.matrix}, trained.schedule.margin
        text = render(__package__, "learn.c.j2", **values, margin=margin, trained=memory.master)
        learning = Learning(arrays, text, memory, queries, margin, shift, batch, *sizes)
        cells = memory.stored if path.compressed else self.matrix.cells_of(memory.stored.T)
        parts = (
            render(__package__, "query.c.j2", **values),
            *encoder,
            *([] if path.compressed else [self.matrix.text()]),
            render(__package__, "search.c.j2", **values, cells=cells, keys=self._key_bits(memory.keys)),
        )
        return Source(parts, self.score_bits, lambda features: memory.scores(queries(features)), learning, queries)

    def _key_bits(self, keys: NDArray[np.int8]) -> NDArray[np.int64]:
        """Return an array of shape (passes, dimension), in which each bit says whether one place's key is -1."""
        negative = np.zeros((self.passes * self.places, self.path.dim), np.int64)
        negative[: len(keys)] = keys < 0
        return np.asarray((negative.reshape(self.passes, self.places, -1) << np.arange(self.places)[:, None]).sum(1))
