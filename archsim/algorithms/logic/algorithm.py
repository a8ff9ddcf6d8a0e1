"""The algorithm class of `lookhd-logic`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from archsim.algorithms.logic import quantizers, tables
from archsim.algorithms.logic.code import TableCode, TablePrograms
from archsim.algorithms.logic.keys import LogicKeys
from archsim.algorithms.logic.lessons import Lessons
from archsim.algorithms.logic.teacher import Teacher
from archsim.plugin.algorithm import Algorithm, Offers
from archsim.plugin.c import Source
from archsim.plugin.gradient import check_size
from archsim.plugin.learning import (
    FLIP_ROWS,
    BitErrors,
    Scaler,
    TrainedModel,
    even_classes,
    flip_share,
    on_columns,
    tested,
)
from archsim.plugin.values import ConstantTables, Dataset, Rows, Shape, Trace, Workload, ceil_div, index_bits


@dataclass(frozen=True, eq=False)
class LogicModel:
    scaler: Scaler
    tables: ConstantTables

    @property
    def classes(self) -> int:
        return len(self.tables.bias)

    def class_scores(self, x: NDArray[np.floating]) -> NDArray[np.int64]:
        return self.tables.scores(self.scaler(x))

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        return np.asarray(self.class_scores(x).argmax(axis=1))


class LookHDLogic(LogicKeys, Algorithm):
    parts = (LogicModel, ConstantTables)

    def fit(self, dataset: Dataset) -> TrainedModel:
        shape, rows = dataset.shape, dataset.train
        columns, model = self._learn(rows, shape.classes)
        validation = float(np.mean(model.predict(dataset.validation.x[:, columns]) == dataset.validation.y))
        accuracy = tested(dataset, model.predict(dataset.test.x[:, columns]), [validation])
        some = model.scaler(rows.x[:: ceil_div(len(rows), FLIP_ROWS), columns])
        trace = self._trace(shape, len(columns), tuple(np.bincount(rows.y).tolist()), model.tables)
        trace = replace(trace, flips=flip_share(some, self.input_bits))
        size, notes = self._bytes(model.tables), self.input_notes(rows)
        run = TrainedModel(shape, trace, size, dataset, accuracy=accuracy, classifier=model, notes=notes)
        return on_columns(run, columns)

    def _learn(self, rows: Rows, classes: int) -> tuple[NDArray[np.intp], LogicModel]:
        """Return the features that the tables read, and a model that takes only those features."""
        check_size(self, self._largest_array(rows.x.shape[1], classes), "algorithm.class_chunks or algorithm.levels")
        scaler = self.scaler(rows)
        lessons = Lessons(self, scaler(rows.x), rows.y, classes, np.random.default_rng([self.seed, 5]))
        # Use one thread. Rounding depends on how threads share a product, and the same seed must give the same model.
        with threadpool_limits(1):
            lessons.teacher = Teacher(lessons, classes) if self.teaching else None
            learned = tables.learn(self, lessons, quantizers.choose(self, lessons, classes))
        columns, features = np.unique(learned.features, return_inverse=True)
        narrow = Scaler(scaler.low[columns], scaler.span[columns], scaler.bits)
        return columns.astype(np.intp), LogicModel(narrow, replace(learned, features=features.astype(np.int64)))

    def _largest_array(self, features: int, classes: int) -> int:
        offered = features * quantizers.offered(self, features, classes) * (self.levels - 1)
        pool = quantizers.kept_by_a_class(self, self.most_quantizers(classes)) * (self.levels - 1)
        by_class = max(self.class_chunks, self.batch) * max(pool, self.levels**self.chunk)
        return max(offered * max(classes, self.batch), classes * by_class)

    def estimate(self, shape: Shape, workload: Workload) -> TrainedModel:
        """Return an untrained model with random tables, whose quantizers are spread over the features.

        Trained tables are a little smaller.
        """
        check_size(
            self, self._largest_array(shape.features, shape.classes), "algorithm.class_chunks or algorithm.levels"
        )
        rng, count, size = (
            np.random.default_rng(0),
            self.most_quantizers(shape.classes),
            (shape.classes, self.class_chunks),
        )
        features = min(count, shape.features)
        assumed = ConstantTables(
            self.input_bits,
            np.zeros(shape.classes, np.int64),
            np.arange(count) % features,
            np.sort(rng.integers(2**self.input_bits - 1, size=(count, self.levels - 1))),
            rng.integers(count, size=(*size, self.chunk)),
            rng.integers(2**self.table_bits, size=(*size, self.levels**self.chunk)),
        )
        return TrainedModel(shape, self._trace(shape, features, even_classes(shape), assumed), self._bytes(assumed))

    def _trace(self, shape: Shape, features: int, class_rows: tuple[int, ...], constants: ConstantTables) -> Trace:
        updates = np.zeros((0, shape.train_rows), bool)
        return Trace(features, class_rows, updates, self.batch, shape.test_rows, constants=constants)

    def _bytes(self, own: ConstantTables) -> int:
        """Return the model's size, including the wiring from features to quantizers and from quantizers to chunks."""
        wiring = own.features.size * index_bits(int(own.features.max()) + 1) + own.chunks.size * index_bits(
            len(own.edges)
        )
        values = own.edges.size * self.input_bits + own.rows.size * self.table_bits
        return ceil_div(wiring + values + own.bias.size * own.score_range[1].bit_length(), 8)

    def corrupted(self, classifier: LogicModel, errors: BitErrors) -> LogicModel:
        own = classifier.tables
        errors.notes.append(
            "bit errors affect the edges and the tables of lookhd-logic, but not the wiring between them"
        )
        edges, rows = errors.unsigned(own.edges, self.input_bits), errors.unsigned(own.rows, self.table_bits)
        bias = errors.offsets(own.bias, own.score_range[1].bit_length() + 1)
        return replace(classifier, tables=replace(own, edges=edges, rows=rows, bias=bias))

    def constants(self, run: TrainedModel) -> ConstantTables:
        model: LogicModel = run.core
        return model.tables

    def programs(self) -> TablePrograms:
        return TablePrograms(self)

    def c_source(self, run: TrainedModel, point: Mapping[str, Any]) -> Source:
        return TableCode(self, self.constants(run)).source()

    def offers(self) -> Offers:
        return Offers(programs=True, c=True, pipelines=True, rtl=True, device_learning=False, models=("constant",))
