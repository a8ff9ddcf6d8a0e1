"""Files of named arrays: NumPy's `.npz` and `.npy`, and MATLAB's `.mat`."""

import math
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from archsim.datasets import cells, streams
from archsim.datasets.names import is_bookkeeping
from archsim.datasets.source import Sheet, Source, check_size, distinct, matrix, some, with_labels
from archsim.errors import InputError, nearest
from archsim.schema.limits import MAX_ARRAY_BYTES
from archsim.schema.workload import Workload

Shapes = Mapping[str, tuple[int, ...]]
Fetch = Callable[[str], NDArray[Any]]

_FEATURES = ("x", "fea", "features", "data", "images")
_LABELS = ("y", "gnd", "labels", "label", "target", "targets", "class")


def read_npz(path: Path, workload: Workload) -> Source:
    with streams.reading(path, "a NumPy .npz file"), zipfile.ZipFile(path) as archive:
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}

        def shape(name: str) -> tuple[int, ...]:
            with archive.open(members[name]) as stream:
                return _header(stream)[0]

        def fetch(name: str) -> NDArray[Any]:
            with archive.open(members[name]) as stream:
                return checked_array(stream, f"{path} ({name})")

        return from_arrays(str(path), {name: shape(name) for name in members}, fetch, workload)


def read_npy(path: Path) -> NDArray[Any]:
    with streams.reading(path, "a NumPy .npy file"), path.open("rb") as stream:
        return checked_array(stream, str(path))


def read_mat(path: Path, workload: Workload) -> Source:
    from scipy import io, sparse

    def fetch(name: str) -> NDArray[Any]:
        _check_shape(f"{path} ({name})", shapes[name])
        array = io.loadmat(path, variable_names=[name])[name]
        if array.dtype.hasobject and array.dtype.names is None:  # a MATLAB cell array, which may hold text labels
            return np.array([cells.text(np.ravel(cell).tolist()[0]) if np.size(cell) else "" for cell in array.flat])
        return np.asarray(array.toarray() if sparse.issparse(array) else array)

    with streams.reading(path, "a MATLAB file", io.matlab.MatReadError, TypeError, IndexError):
        if io.matlab.matfile_version(path)[0] == 2:
            raise InputError(f"{path} is a MATLAB 7.3 file; save it again with save(..., '-v7')")
        shapes = {name: shape for name, shape, _ in io.whosmat(path)}
        return from_arrays(str(path), shapes, fetch, workload)


def from_arrays(where: str, shapes: Shapes, fetch: Fetch, workload: Workload) -> Source:
    """Find the features and labels by their names, or by their shapes if only one choice fits."""
    if len({name.lower() for name in shapes}) < len(shapes):
        raise InputError(f"{where} has arrays whose names differ only in letter case; rename one")
    parts: dict[str, dict[str, str]] = {"train": {}, "test": {}, "": {}}
    for name in shapes:
        part = next(part for part in parts if name.lower().startswith(part) or name.lower().endswith(part))
        parts[part][name.lower().replace(part, "", 1).strip("_")] = name
    divided = any(name in parts["train"] for name in _FEATURES)
    tested = any(name in parts["test"] for name in (*_FEATURES, *_LABELS))
    sheets = [
        _sheet(where, parts[part], shapes, fetch, workload) for part in ["train" if divided else "", *["test"] * tested]
    ]
    if (key := parts[""].get("feature_names")) and shapes[key] == (len(sheets[0].names),):
        names = distinct(cells.each(cells.text, fetch(key)))
        sheets = [replace(s, names=names, named=True) if len(s.names) == len(names) else s for s in sheets]
    return Source(*sheets)


def _sheet(where: str, names: Mapping[str, str], shapes: Shapes, fetch: Fetch, workload: Workload) -> Sheet:
    vectors = {short: name for short, name in names.items() if math.prod(shapes[name]) == max(shapes[name], default=0)}
    grids = [name for short, name in names.items() if short not in vectors and shapes[name]]
    x = next((names[short] for short in _FEATURES if short in names), grids[0] if len(grids) == 1 else None)
    if x is None:
        raise InputError(
            f"{where} needs the arrays x and y, or x_train, y_train, x_test and y_test; it has {some(shapes) or 'none'}"
        )
    fitting = {short: name for short, name in vectors.items() if name != x and max(shapes[name]) in shapes[x]}
    y = next((names[short] for short in _LABELS if short in names), None)
    if workload.label and not (y := names.get(workload.label.lower())) and len(names) > 1:
        raise InputError(f"workload.label: {where} has no array {workload.label!r}; {nearest(workload.label, names)}")
    notes = []
    if y is None and len(fitting) == 1 and len(names) == 2:
        (y,) = fitting.values()
        notes.append(f"the features are array {x!r}, and the labels {y!r}")
    elif y is None and len(names) > 1 and fitting and not workload.labels_path:
        raise InputError(f"{where} has no array y; name the labels with workload.label, from {some(fitting)}")
    features, labels = fetch(x), None if y is None else fetch(y)
    if labels is not None and features.ndim == 2 and len(features) not in labels.shape[:2]:  # noqa: SIM102
        if features.shape[1] == labels.size:
            features = features.T
            notes.append(f"array {x!r} has a sample in each column, and is transposed")
    sheet = matrix(f"{where} ({x})", features)
    rows = len(sheet)
    asked = {
        name.lower()
        for name in (
            workload.group,
            workload.time,
            workload.period,
            workload.recording,
            "period",
            *(workload.subjects or ()),
        )
        if name
    }
    # Other arrays are listed, for messages, but never unpacked.
    extras = {
        short: fetch(name).ravel() if short in asked or is_bookkeeping(short) else np.broadcast_to(np.nan, rows)
        for short, name in fitting.items()
        if name != y and max(shapes[name]) == rows
    }
    sheet = replace(sheet, extras=extras, notes=tuple(notes), heeds=("label",))
    return sheet if labels is None else with_labels(sheet, labels)


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    return shape, dtype


def _check_shape(where: str, shape: tuple[int, ...]) -> None:
    if shape[:1] == (1,) and len(shape) == 2:  # a row vector may hold one label per row
        shape = shape[1:]
    check_size(where, math.prod(shape[:1]), math.prod(shape[1:]))


def checked_array(stream: IO[bytes], where: str, *, is_data: bool = True) -> NDArray[Any]:
    """Read a `.npy` array after checking its header, so that an oversized array is never unpacked."""
    shape, dtype = _header(stream)
    if dtype.hasobject:
        raise InputError(f"{where} holds Python objects, which are never unpickled; save numbers or text")
    if is_data:
        _check_shape(where, shape)
    if math.prod(shape) * dtype.itemsize > MAX_ARRAY_BYTES:
        raise InputError(f"{where} is larger than the limit of {MAX_ARRAY_BYTES // 2**30} GiB")
    stream.seek(0)
    return npy.read_array(stream, allow_pickle=False)
