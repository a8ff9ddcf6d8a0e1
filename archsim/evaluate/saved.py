"""A trained model as one file: integer arrays and a JSON description, with nothing to unpickle."""

import dataclasses
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import arrays, streams
from archsim.dense.network import Network
from archsim.errors import InputError
from archsim.hdc.datapath import Datapath
from archsim.hdc.fold import Folded, FoldedModel
from archsim.hdc.levels import LevelEncoder
from archsim.hdc.memory import Memory
from archsim.hdc.model import Model
from archsim.hdc.projection import ProjectionEncoder
from archsim.hdc.scaling import Scaler
from archsim.schema.base import check_version
from archsim.schema.trace import Layer
from archsim.schema.workload import Coding

MODEL_VERSION = 1
READING_KEYS = ("separator", "decimal", "header")
"""The `workload` keys that say how a file is spelt, which may differ from one file to the next."""

_BLOCK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class DenseModel:
    scaler: Scaler
    network: Network

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        return self.network.predict(self.scaler(x))


Classifier = Model | FoldedModel | DenseModel

_PARTS = {
    part.__name__: part
    for part in (
        *(Model, Scaler, LevelEncoder, ProjectionEncoder, Layer, Memory, Datapath),
        *(FoldedModel, Folded, DenseModel, Network),
    )
}
"""All that a file can ask to have built. Renaming one of these, or a field of one, needs a new format version."""


@dataclass(frozen=True, eq=False)
class Saved:
    classifier: Classifier
    class_names: tuple[str, ...]
    coding: Coding
    reading: dict[str, Any]
    """The `workload` keys with which a new file is read as the training file was."""

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        """In blocks, as a row's encoding is far larger than the row."""
        starts = range(0, len(x), _BLOCK_ROWS)
        return np.concatenate([self.classifier.predict(x[start : start + _BLOCK_ROWS]) for start in starts])


def to_bytes(saved: Saved) -> bytes:
    members: dict[str, Any] = {}
    description = {
        "format_version": MODEL_VERSION,
        "class_names": saved.class_names,
        "coding": saved.coding.model_dump(),
        "reading": saved.reading,
        "classifier": _describe(saved.classifier, "classifier", members),
    }
    content = io.BytesIO()
    np.savez_compressed(content, description=np.frombuffer(json.dumps(description).encode(), np.uint8), **members)
    return content.getvalue()


def load(path: Path) -> Saved:
    with (
        streams.reading(path, "a saved model", LookupError, TypeError, AttributeError, ArithmeticError),
        zipfile.ZipFile(path) as archive,
    ):
        description = json.loads(_array(archive, "description").tobytes())
        check_version(description, MODEL_VERSION, str(path))
        saved = Saved(
            _build(description["classifier"], archive),
            tuple(map(str, description["class_names"])),
            Coding.model_validate(description["coding"]),
            dict(description["reading"]),
        )
        # Parts that do not fit together fail here, and not on the user's rows.
        saved.predict(np.zeros((1, saved.coding.features)))
        if _classes(saved.classifier) != len(saved.class_names):
            raise InputError(f"{path} is damaged: its classes and their names differ in number")
    return saved


def _classes(classifier: Classifier) -> int:
    if isinstance(classifier, DenseModel):
        return len(classifier.network.biases[-1])
    return len(classifier.folded.bias) if isinstance(classifier, FoldedModel) else classifier.memory.datapath.classes


def _describe(value: Any, name: str, members: dict[str, Any]) -> Any:
    """`value` as JSON, with its arrays moved to `members`."""
    if isinstance(value, np.ndarray):
        members[name] = value
        return {"array": name}
    if isinstance(value, tuple):
        return [_describe(item, f"{name}.{index}", members) for index, item in enumerate(value)]
    if dataclasses.is_dataclass(value):
        keys = [field.name for field in dataclasses.fields(value)]
        described = {key: _describe(getattr(value, key), f"{name}.{key}", members) for key in keys}
        return {"part": type(value).__name__, "fields": described}
    return value.item() if isinstance(value, np.generic) else value


def _build(described: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(described, list):
        return tuple(_build(item, archive) for item in described)
    if not isinstance(described, dict):
        return described
    if "array" in described:
        return _array(archive, described["array"])
    return _PARTS[described["part"]](**{key: _build(item, archive) for key, item in described["fields"].items()})


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as stream:
        return arrays.checked_array(stream, f"{archive.filename} ({name})", is_data=False)
