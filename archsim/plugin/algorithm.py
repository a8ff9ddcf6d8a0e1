"""The contract between an algorithm and the rest of archsim."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from archsim.errors import InputError
from archsim.learning import confidence
from archsim.learning.bit_errors import BitErrors
from archsim.learning.frontend.preparation import Recipe, prepared
from archsim.learning.outcome import Classifier, PreparedModel, TrainedModel, tested
from archsim.schema.algorithm import AlgorithmKeys, Offers
from archsim.schema.base import Phase
from archsim.schema.constants import Constants
from archsim.schema.fabric import Fabric
from archsim.schema.trace import Trace
from archsim.schema.unknown import Unknown
from archsim.schema.workload import Dataset, Shape, Workload
from archsim.targets.circuit.structure.family import Family
from archsim.targets.processor.routine import Source
from archsim.targets.processor.work import Programs
from archsim.targets.search.fpga import selection

__all__ = ["Algorithm", "Offers"]


class Algorithm(AlgorithmKeys):
    """The base class of an algorithm. Its fields are its `algorithm` keys, and its methods are its capabilities.

    Every algorithm must train. It may also have programs for processors, C, pipelines for FPGAs, and RTL, which it
    declares in `offers`. A command that needs a missing capability says so.
    """

    parts: ClassVar[tuple[type, ...]] = ()
    """The dataclasses that a trained model is made of. Loading a saved model builds no other classes."""
    fixed_keys: ClassVar[frozenset[str]] = frozenset()
    """Inherited keys that can have no other value than their default. Studies and comparisons leave them alone."""

    @abstractmethod
    def fit(self, dataset: Dataset) -> TrainedModel:
        """Train on the training rows, and score the validation and test rows. Each row is a vector of features."""

    @abstractmethod
    def estimate(self, shape: Shape, workload: Workload) -> TrainedModel:
        """Return the model that `fit` would return, as far as the shape of the rows determines it."""

    @abstractmethod
    def corrupted(self, classifier: Any, errors: BitErrors) -> Classifier:
        """Return the classifier that `fit` gave, with `errors` in everything that its model and encoder store."""

    def train(self, dataset: Dataset) -> TrainedModel:
        """Run `fit` after the feature extraction and selection that all algorithms share."""
        return self.with_bit_errors(self.with_threshold(self._train(dataset)))

    def with_threshold(self, run: TrainedModel, threshold: int | None = None) -> TrainedModel:
        """Add the answer "unknown" if `unknown_share` is set. Validation rows set `threshold` unless it is given."""
        if self.unknown_share is None:
            return run
        assert run.dataset is not None
        if run.classifier is None or not confidence.has_confidence(run.classifier):
            raise InputError(f"algorithm.unknown_share needs a confidence, and {self.name} has no `class_scores`")
        if threshold is not None:
            return _with_unknown_rows(replace(run, trace=replace(run.trace, threshold=threshold)))
        rows, notes = run.dataset.validation, run.notes
        threshold = confidence.threshold_for(confidence.answers(run.classifier, rows.x).confidence, self.unknown_share)
        if self.unknown_share and not confidence.allowed_rows(self.unknown_share, len(rows)):
            notes += (
                f"algorithm.unknown_share is less than one of the {len(rows):,} validation rows, so expect about "
                f"{1 / (len(rows) + 1):.1%} of new rows to be called unknown; raise workload.validation_share",
            )
        return _with_unknown_rows(replace(run, trace=replace(run.trace, threshold=threshold), notes=notes))

    def without_bit_errors(self) -> Self:
        """Return these settings without bit errors. They train the same model."""
        return self.model_copy(update={"bit_error_rate": 0.0, "protect_offsets": True})

    def with_bit_errors(self, run: TrainedModel) -> TrainedModel:
        """Apply this algorithm's bit errors to a run of `without_bit_errors`."""
        if not self.bit_error_rate:
            return run
        assert run.dataset is not None and run.accuracy is not None
        dataset, errors = run.dataset, BitErrors(self)
        # A flipped exponent in a plug-in's floating-point array can overflow.
        with np.errstate(all="ignore"):
            classifier = self.corrupted(run.core, errors)
            if run.preparation:
                classifier = PreparedModel(run.preparation, classifier)
            validation = float(np.mean(classifier.predict(dataset.validation.x) == dataset.validation.y))
            accuracy = tested(dataset, classifier.predict(dataset.test.x), run.accuracy.validation_by_epoch)
        accuracy = accuracy.model_copy(update={"validation": validation})
        run = replace(run, classifier=classifier, accuracy=accuracy, notes=(*run.notes, *errors.notes))
        return run if run.trace.threshold is None else _with_unknown_rows(run)

    def _train(self, dataset: Dataset) -> TrainedModel:
        preparation, features = prepared(Recipe.of(self), dataset)
        run = self.fit(features)
        if preparation is None:
            return run
        if run.preparation:
            preparation = preparation.followed_by(run.preparation)
        return replace(
            run,
            shape=dataset.shape,
            trace=replace(run.trace, front=preparation.front),
            dataset=dataset,
            classifier=PreparedModel(preparation, run.core),
            preparation=preparation,
        )

    def assume(self, shape: Shape, workload: Workload) -> TrainedModel:
        """Run `estimate` after the feature extraction and selection that all algorithms share."""
        features, front = Recipe.of(self).assumed(shape)
        run = self.estimate(features, workload)
        threshold = None if self.unknown_share is None else 0
        trace = replace(run.trace, front=front, windowing=shape.windowing, threshold=threshold)
        return replace(run, shape=shape, trace=trace)

    def encoding_key(self) -> str:
        """Return a key that is equal for settings that can share the costly first part of training."""
        return self.without_bit_errors().model_dump_json()

    def uncompressed(self) -> Self | None:
        """Return the same settings without compression, or None if the model is not compressed."""
        return None

    def offers(self) -> Offers:
        """Return which of the optional methods below the algorithm defines. By default it only trains."""
        return Offers()

    def programs(self) -> Programs:
        """Return the ways in which a CPU or a GPU can run the algorithm."""
        raise self._lacking("programs")

    def c_source(self, run: TrainedModel, point: Mapping[str, Any]) -> Source:
        """Return the trained classifier in C, for one variant of `programs`, which must then define `routines`."""
        raise self._lacking("c_source")

    def pipelines(self, phase: Phase, trace: Trace, fabric: Fabric) -> Family:
        """Return the FPGA pipelines that can run one phase."""
        raise self._lacking("pipelines")

    def constants(self, run: TrainedModel) -> Constants:
        """Return the classifier as tables or a matrix with the same scores, which archsim compiles into logic."""
        raise self._lacking("constants")

    def fpga_backend(self) -> selection.Backend:
        """Return the back end that chooses a design. By default it chooses among `pipelines`."""
        return selection.PIPELINED

    def _lacking(self, method: str) -> InputError:
        """Return the error for a missing method. archsim checks `offers` first, so this is a bug in the algorithm."""
        return InputError(f"the algorithm {self.name} lacks `{method}`; define it, or change its `offers`")


def _with_unknown_rows(run: TrainedModel) -> TrainedModel:
    threshold = run.trace.threshold
    assert run.dataset is not None and run.accuracy is not None and threshold is not None
    validation, test = (
        confidence.counted(confidence.answers(run.classifier, rows.x).given(threshold), rows.y)
        for rows in (run.dataset.validation, run.dataset.test)
    )
    unknown = Unknown(threshold=threshold, validation=validation, test=test)
    return replace(run, accuracy=run.accuracy.model_copy(update={"unknown": unknown}))
