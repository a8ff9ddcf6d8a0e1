"""The file of a trained model. It holds integer arrays and a JSON description, and nothing that is unpickled."""

import contextlib
import dataclasses
import hashlib
import io
import json
import operator
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from archsim.algorithms import registry
from archsim.datasets import arrays, streams
from archsim.errors import InputError
from archsim.learning import confidence
from archsim.learning.datapath import Datapath
from archsim.learning.frontend.preparation import Preparation
from archsim.learning.frontend.window_stats import FrontEnd
from archsim.learning.memory import Memory
from archsim.learning.model import Model
from archsim.learning.outcome import Classifier, Origin, PreparedModel, TrainedModel
from archsim.learning.retrain import Schedule
from archsim.learning.scaling import Scaler
from archsim.learning.train import Trained
from archsim.migrations import runs as migrations
from archsim.migrations.chain import upgraded
from archsim.run.settings import Config
from archsim.schema.input_type import InputType
from archsim.schema.result import Accuracy, Training
from archsim.schema.trace import Front, HostStep, Layer, Statistic, Trace
from archsim.schema.workload import PATH_KEYS, Coding, Shape, Windowing

MODEL_VERSION = len(migrations.MODEL) + 1
READING_KEYS = ("separator", "decimal", "header")
"""The `workload` keys that describe a file's format. They may differ from one file to the next."""

_BLOCK_ROWS = 8192
_TABLES: dict[str, type[BaseModel]] = {table.__name__: table for table in (Accuracy, Training, Coding)}
_SHARED_PARTS = (
    *(Model, Scaler, Layer, Memory, Datapath, PreparedModel, Preparation, FrontEnd, Front, Statistic),
    *(TrainedModel, Origin, Shape, Windowing, Trace, HostStep, Trained, Schedule, InputType),
)
"""The only classes that loading may build, beside the algorithm's `parts`. Renaming one needs a new format version."""


@dataclass(frozen=True, eq=False)
class Saved:
    """Everything that is needed to classify a new file."""

    classifier: Classifier
    class_names: tuple[str, ...]
    coding: Coding
    reading: dict[str, Any]
    """The `workload` keys that read a new file in the same way as the training file."""
    family: str
    threshold: int | None = None
    """The model's `Trace.threshold`."""

    def answers(self, x: NDArray[np.floating]) -> tuple[list[str | None], list[int] | None]:
        """Return each row's class name, or None if it is unknown. Also return the confidences, if there are any."""
        if not confidence.has_confidence(self.classifier):
            return [self.class_names[label] for label in self.predict(x).tolist()], None
        found = confidence.answers(self.classifier, x)
        given = found.given(self.threshold).tolist()
        names = [None if label == confidence.UNKNOWN else self.class_names[label] for label in given]
        return names, found.confidence.tolist()

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        """Return each row's class. Rows are classified in blocks, because an encoding is far larger than its row."""
        starts = range(0, len(x), _BLOCK_ROWS)
        return np.concatenate([self.classifier.predict(x[start : start + _BLOCK_ROWS]) for start in starts])


@dataclass(frozen=True, eq=False)
class Record:
    """Everything that is needed to estimate and build the model. It holds none of the user's rows."""

    model: TrainedModel
    tables: dict[str, dict[str, Any]]
    """The `workload` and `algorithm` tables that it was trained with, without the data's paths."""


def for_predicting(model: TrainedModel, config: Config) -> Saved | None:
    """Return the part of a model that `predict` needs, or None if there were no rows to train on."""
    if model.classifier is None or (coding := model.origin.coding) is None:
        return None
    workload = config.workload
    reading = workload.model_dump(include={*READING_KEYS, "text"}, exclude_none=True)
    if workload.label and coding.label is None:
        reading["label"] = workload.label  # the name of an array, or of one of a publisher's labels
    names, family = model.origin.class_names, config.algorithm.family
    return Saved(model.classifier, names, coding, reading, family, model.trace.threshold)


def to_bytes(model: TrainedModel, config: Config) -> bytes | None:
    """Return the contents of `model.npz`, or None if there were no rows to train on."""
    if (saved := for_predicting(model, config)) is None:
        return None
    family, tables = saved.family, config.tables(model.origin.file_fingerprint)
    writer = _Writer(_parts(family))
    description = {
        "format_version": MODEL_VERSION,
        "class_names": model.origin.class_names,
        "coding": saved.coding.model_dump(),
        "reading": saved.reading,
        "family": family,
        "threshold": saved.threshold,
        "classifier": writer.describe(model.classifier, "classifier"),
        "record": {
            "model": writer.describe(_without_rows(model), "model"),
            "workload": {key: value for key, value in tables["workload"].items() if key not in PATH_KEYS},
            "algorithm": tables["algorithm"],
        },
    }
    content, text = io.BytesIO(), np.frombuffer(json.dumps(description).encode(), np.uint8)
    np.savez_compressed(content, description=text, **writer.members)
    return content.getvalue()


def digest(classifier: Classifier, family: str) -> str:
    """Return a digest that is equal for classifiers with the same values."""
    writer = _Writer(_parts(family), shares_arrays=False)
    found = hashlib.sha256(json.dumps(writer.describe(classifier, "classifier")).encode())
    for array in writer.members.values():
        found.update(repr(array.shape).encode() + array.astype("<f8" if array.dtype.kind == "f" else "<i8").tobytes())
    return found.hexdigest()[:16]


def _without_rows(model: TrainedModel) -> TrainedModel:
    """Return the model without its rows, and without the classifier, which is saved separately.

    A learned manifold is dropped too, because it may consist of rows.
    """
    from archsim.targets.firmware import entries  # imported here because `predict` does not need it

    return dataclasses.replace(
        model,
        dataset=None,
        classifier=None,
        trained=model.trained and dataclasses.replace(model.trained, learned=None),
        saved_origin=model.origin,
        input_types=model.input_types or entries.input_types(model),
    )


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
    """Yield the description in the current format, and the archive. Any inconsistency is reported as a damaged file."""
    with (
        streams.reading(path, "a saved model", LookupError, TypeError, AttributeError, ArithmeticError),
        zipfile.ZipFile(path) as archive,
    ):
        yield upgraded(json.loads(_array(archive, "description").tobytes()), migrations.MODEL, str(path)), archive


def load(path: Path) -> Saved:
    with _opened(path) as (description, archive):
        saved = Saved(
            _build(description["classifier"], archive, _parts(description["family"])),
            tuple(map(str, description["class_names"])),
            Coding.model_validate(description["coding"]),
            dict(description["reading"]),
            description["family"],
            None if description["threshold"] is None else operator.index(description["threshold"]),
        )
        # Parts that do not fit together fail here, and not on the user's rows.
        saved.predict(np.zeros((1, saved.coding.features * (saved.coding.window or 1))))
        if saved.classifier.classes != len(saved.class_names):
            raise InputError(f"{path} is damaged: its classes and their names differ in number")
    return saved


def load_record(path: Path) -> Record | None:
    """Return the record of the training, or None if the file holds only a classifier."""
    with _opened(path) as (description, archive):
        if (record := description["record"]) is None:
            return None
        saved = load(path)
        model = _build(record["model"], archive, _parts(saved.family))
        tables = {section: dict(record[section]) for section in ("workload", "algorithm")}
        return Record(dataclasses.replace(model, classifier=saved.classifier), tables)


def _parts(family: str) -> dict[str, type]:
    return {part.__name__: part for part in (*registry.load(family).parts, *_SHARED_PARTS)}


@dataclass
class _Writer:
    parts: Mapping[str, type]
    shares_arrays: bool = True
    """Whether an array that several parts hold is written once."""
    members: dict[str, Any] = dataclasses.field(default_factory=dict)

    def describe(self, value: Any, name: str) -> Any:
        """Return `value` as JSON, and move its arrays to `members`."""
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            if self.shares_arrays:
                name = next((known for known, array in self.members.items() if array is value), name)
            self.members[name] = value
            return {"array": name}
        if isinstance(value, tuple | list):
            return [self.describe(item, f"{name}.{index}") for index, item in enumerate(value)]
        if isinstance(value, int | float | str | np.generic | None):
            return value.item() if isinstance(value, np.generic) else value
        kind = type(value).__name__
        if _TABLES.get(kind) is type(value):
            return {"table": kind, "keys": value.model_dump(mode="json")}
        if self.parts.get(kind) is not type(value) or not dataclasses.is_dataclass(value):
            raise InputError(
                f"cannot save the model's {name}, of type {kind}: a model holds numbers, text, arrays, tuples, "
                "and the dataclasses in its algorithm's `parts`"
            )
        keys = [field.name for field in dataclasses.fields(value) if field.metadata.get("saved", True)]
        return {"part": kind, "fields": {key: self.describe(getattr(value, key), f"{name}.{key}") for key in keys}}


def _build(described: Any, archive: zipfile.ZipFile, parts: Mapping[str, type]) -> Any:
    if isinstance(described, list):
        return tuple(_build(item, archive, parts) for item in described)
    if not isinstance(described, dict):
        return described
    if "array" in described:
        return _array(archive, described["array"])
    if "table" in described:
        return _TABLES[described["table"]].model_validate(described["keys"])
    return parts[described["part"]](**{key: _build(item, archive, parts) for key, item in described["fields"].items()})


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as stream:
        return arrays.checked_array(stream, f"{archive.filename} ({name})", is_data=False)
