"""The outcome of training and testing a classifier, independent of any device."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from archsim.learning.frontend.preparation import Preparation
from archsim.learning.scaling import Scaler
from archsim.learning.train import Trained
from archsim.schema.base import PHASES, Phase
from archsim.schema.input_type import InputType
from archsim.schema.result import Accuracy, Training
from archsim.schema.trace import Trace
from archsim.schema.workload import Coding, Dataset, Rows, Shape

_CONFUSION_CLASSES = 100
"""The most classes for which a confusion matrix is reported. A larger one is unreadable and dwarfs the result."""
_MAJORITY_MARGIN = 0.02


class Classifier(Protocol):
    """A trained model. It is a frozen dataclass, and so is each of its parts."""

    @property
    def classes(self) -> int: ...

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        """Return the class index of each row. The rows are in the user's units."""


@dataclass(frozen=True, eq=False)
class PreparedModel:
    preparation: Preparation
    classifier: Classifier

    @property
    def classes(self) -> int:
        return self.classifier.classes

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        return self.classifier.predict(self.preparation(x))


@dataclass(frozen=True)
class Origin:
    """A description of the data that a model was trained on. It holds no rows."""

    class_names: tuple[str, ...]
    coding: Coding | None
    fingerprint: str | None
    """This field and the next two are copied from the `Dataset`."""
    file_fingerprint: str | None
    notes: tuple[str, ...]
    used: tuple[str, ...] | None = None
    """The features that the classifier takes, if it has a preparation."""
    has_folds: bool = False

    @classmethod
    def of(cls, dataset: Dataset, preparation: Preparation | None) -> "Origin":
        used = tuple(preparation.names(dataset)) if preparation else None
        digests = dataset.fingerprint, dataset.file_fingerprint
        return cls(dataset.class_names, dataset.coding, *digests, dataset.notes, used, dataset.folds is not None)


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """Everything from which cost estimates, RTL and C are made. All of it but `dataset` is saved.

    Without the workload's rows there is only a shape, and a trace assumed from it.
    """

    shape: Shape
    trace: Trace
    model_bytes: int
    dataset: Dataset | None = None
    trained: Trained | None = None
    accuracy: Accuracy | None = None
    training: Training | None = None
    classifier: Classifier | None = None
    """The classifier that `accuracy` describes."""
    notes: tuple[str, ...] = ()
    """Notes for the user about this training."""
    preparation: Preparation | None = None
    """The step that converts the data set's rows to the inputs of `trained`, if there is one."""
    reported_accuracy: Accuracy | None = None
    """`accuracy`, with the values that need further predictions or trainings, such as folds."""
    advice: tuple[str, ...] = ()
    """How the algorithm was chosen, or how it compares with the baseline."""
    saved_origin: Origin | None = None
    input_types: tuple[InputType, ...] | None = None
    """The input types of the model's C. They are chosen from the rows, so they are saved with the model."""
    has_record: bool = True
    """Whether the record of its training is known. If not, only its inference can be estimated and built."""

    @property
    def phases(self) -> tuple[Phase, ...]:
        """The phases that can be estimated and built."""
        return PHASES if self.has_record else ("inference",)

    @cached_property
    def origin(self) -> Origin:
        """A description of the model's training data. Only a model with a classifier has an origin."""
        if self.saved_origin:
            return self.saved_origin
        assert self.dataset is not None
        return Origin.of(self.dataset, self.preparation)

    @property
    def core(self) -> Any:
        """The classifier without its `preparation`."""
        return self.classifier.classifier if isinstance(self.classifier, PreparedModel) else self.classifier

    @property
    def scaler(self) -> Scaler:
        """The scaler from prepared rows to the integers that a device takes. Every algorithm with RTL has one."""
        scaler: Scaler = self.core.scaler
        return scaler


def on_columns(run: TrainedModel, columns: NDArray[np.intp]) -> TrainedModel:
    """Return `run` for a classifier that takes only these columns, so that a device is sent no others."""
    assert run.classifier is not None
    if len(columns) == run.shape.features:
        return run
    choice = Preparation(None, columns)
    return replace(run, classifier=PreparedModel(choice, run.classifier), preparation=choice)


def relabelled(dataset: Dataset, class_names: tuple[str, ...]) -> Dataset:
    """Return the data set with labels that index `class_names`, which may have another order and more classes."""
    if class_names == dataset.class_names:
        return dataset
    labels = np.array([class_names.index(name) for name in dataset.class_names], np.intp)

    def own(rows: Rows) -> Rows:
        return replace(rows, y=labels[rows.y])

    train, validation, test = map(own, (dataset.train, dataset.validation, dataset.test))
    return replace(dataset, train=train, validation=validation, test=test, class_names=class_names)


def tested(dataset: Dataset, answers: NDArray[np.intp], validation_by_epoch: list[float]) -> Accuracy:
    """Return the accuracy of `answers` on the test rows."""
    return Accuracy(
        **of_answers(dataset.test.y, answers, dataset.class_names),
        validation=validation_by_epoch[-1],
        majority=majority(dataset),
        validation_by_epoch=validation_by_epoch,
    )


def of_answers(truth: NDArray[np.intp], answers: NDArray[np.intp], class_names: tuple[str, ...]) -> dict[str, Any]:
    """Return the fields of an `Accuracy` that follow from the answers on the test rows."""
    classes, confusion = len(class_names), None
    if classes <= _CONFUSION_CLASSES:
        confusion = np.bincount(truth * classes + answers, minlength=classes**2).reshape(classes, classes).tolist()
    return {
        "test": float(np.mean(answers == truth)),
        "balanced": balanced(truth, answers),
        "recall_by_class": {class_names[label]: recall for label, recall in _recalls(truth, answers).items()},
        "confusion": confusion,
    }


def balanced(truth: NDArray[np.intp], answers: NDArray[np.intp]) -> float:
    """Return the mean recall of the classes that have rows."""
    return fmean(_recalls(truth, answers).values())


def _recalls(truth: NDArray[np.intp], answers: NDArray[np.intp]) -> dict[int, float]:
    rows, right = np.bincount(truth), np.bincount(truth, answers == truth)
    return {label: float(right[label] / rows[label]) for label in np.flatnonzero(rows).tolist()}


def majority(dataset: Dataset) -> float:
    return float(np.mean(dataset.test.y == np.bincount(dataset.train.y).argmax()))


def near_majority(accuracy: Accuracy | None) -> Iterator[str]:
    if accuracy and accuracy.test < accuracy.majority + _MAJORITY_MARGIN:
        yield (
            f"test accuracy of {accuracy.test:.1%} is not clearly better than the "
            f"{accuracy.majority:.1%} of always answering the majority class"
        )


def even_classes(shape: Shape) -> tuple[int, ...]:
    share, more = divmod(shape.train_rows, shape.classes)
    return tuple(share + (label < more) for label in range(shape.classes))
