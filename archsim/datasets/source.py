"""Rows as a file holds them, before any column is given a role."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from archsim.datasets.cells import Cells, plain
from archsim.errors import InputError
from archsim.schema.limits import MAX_ARRAY_BYTES, MAX_FEATURES, MAX_ROWS

Index = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Takes:
    """The origin of each row of a folder. A take is one recording: a file, or one of several within a file."""

    folder: str
    files: tuple[str, ...]
    """The files' paths, relative to the folder."""
    file: Index
    """For each row, its index into `files`."""
    take: Index
    """For each row, the number of its take."""
    row: Index
    """For each row, its position in its file."""

    def of_rows(self, rows: Index) -> "Takes":
        return replace(self, file=self.file[rows], take=self.take[rows], row=self.row[rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class Sheet:
    """The raw columns of a file or folder, with what its format declares about them."""

    where: str
    names: tuple[str, ...]
    cells: Sequence[Cells] | NDArray[np.floating]
    """The columns. They are one array if the format declares them all to be features."""
    named: bool = False
    """Whether the file has a header. Without one, `names` are the columns' numbers."""
    labels: Cells | None = None
    """The labels, if the format or a second file stores them separately from the columns."""
    outputs: tuple[str, ...] = ()
    """The columns that the file declares to be labels."""
    nominal: frozenset[str] = frozenset()
    """The columns that the file declares to be categories."""
    sparse: bool = False
    """Whether a column that the file never mentions is all zeros."""
    extras: Mapping[str, Cells] = field(default_factory=dict)
    """Extra arrays with a value for each row, such as its subject. They are never features."""
    lines: NDArray[np.int64] | None = None
    """Each row's line in a text file."""
    order: Index | None = None
    """Each row's position in the file, if they have been sorted."""
    takes: Takes | None = None
    units: Mapping[str, float] = field(default_factory=dict)
    """The unit in seconds of each timestamp column whose unit the format defines."""
    assumes_ms: str | None = None
    """A timestamp column that is assumed to count milliseconds, although nothing says so."""
    heeds: tuple[str, ...] = ()
    """The `workload` keys that the reader took into account."""
    notes: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> Mapping[str, Cells]:
        return dict(zip(self.names, self.cells, strict=True))

    @property
    def x(self) -> NDArray[np.floating] | None:
        return self.cells.T if isinstance(self.cells, np.ndarray) else None

    def __len__(self) -> int:
        return len(self.cells[0])

    def at(self, row: int, column: str | None = None) -> str:
        """Return the file, line and optionally the column of a row, for a message."""
        place = str(Path(self.takes.folder, self.place(row))) if self.takes else f"{self.where}, {self.place(row)}"
        return place if column is None else f"{place}, column {self.show(column)}"

    def place(self, row: int) -> str:
        if takes := self.takes:
            within = f"row {takes.row[row] + 1}" if self.lines is None else f"line {self.lines[row]}"
            return f"{takes.files[takes.file[row]]}, {within}"
        if self.lines is not None:
            return f"line {self.lines[row]}"
        return f"row {(row if self.order is None else self.order[row]) + 1}"

    def reordered(self, order: Index) -> Self:
        return replace(
            self,
            cells=self.cells[:, order] if isinstance(self.cells, np.ndarray) else [each[order] for each in self.cells],
            labels=None if self.labels is None else self.labels[order],
            extras={name: content[order] for name, content in self.extras.items()},
            lines=None if self.lines is None else self.lines[order],
            order=order,
            takes=self.takes and self.takes.of_rows(order),
        )

    def show(self, name: str) -> str:
        return repr(name) if self.named else name

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def find(self, name: str) -> str | None:
        """Return the column with this name, matched exactly or else ignoring letter case and spacing."""
        return name if name in self.columns else self._by_plain_name.get(plain(name))

    @cached_property
    def _by_plain_name(self) -> dict[str, str]:
        counts = Counter(map(plain, self.names))
        return {plain(name): name for name in self.names if counts[plain(name)] == 1}


class Source(NamedTuple):
    """The training rows of a workload, and its test rows if they are given separately."""

    train: Sheet
    test: Sheet | None = None
    """The test rows, or None if archsim must split them off."""


def check_size(where: str, rows: int, features: int) -> None:
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (features, MAX_FEATURES, "features")):
        if not 1 <= count <= limit:
            raise InputError(f"{where} has {count:,} {what}; archsim supports 1 to {limit:,}")
    if rows * features * 8 > MAX_ARRAY_BYTES:
        raise InputError(f"{where} holds {rows * features:,} values; the limit is {MAX_ARRAY_BYTES // 8:,}")


def numbered(count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Make column names unique. A blank or repeated name gains its column's number."""
    taken: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        name = name or f"unnamed {number}"
        while name in taken:
            name = f"{name} ({number})"
        taken[name] = None
    return tuple(taken)


def matrix(where: str, x: NDArray[Any], labels: NDArray[Any] | None = None) -> Sheet:
    """Return a sheet for an array with samples along its first axis. Images and windows are flattened."""
    if x.ndim < 2 or x.dtype.kind not in "biuf":
        raise InputError(f"{where}: features must be numbers, with one row per sample, not {x.dtype} {x.shape}")
    check_size(where, len(x), x[:1].size)
    x = x.reshape(len(x), -1).astype(np.result_type(x.dtype, np.float32), copy=False)
    sheet = Sheet(where=where, names=numbered(x.shape[1]), cells=x.T)
    return sheet if labels is None else with_labels(sheet, labels)


def with_labels(sheet: Sheet, labels: NDArray[Any]) -> Sheet:
    """Attach a label for each row, given as a vector or one-hot."""
    rows = len(sheet)
    if labels.dtype.kind not in "biufSUO":
        raise InputError(f"{sheet.where}: labels must be whole numbers or text, not {labels.dtype}")
    if labels.shape in ((rows,), (rows, 1), (1, rows)):
        return replace(sheet, labels=labels.ravel())
    if labels.ndim == 2 and len(labels) == rows and labels.dtype.kind in "biuf":
        ones = np.count_nonzero(labels, axis=1)
        if np.all(ones == 1) and np.all(labels.max(axis=1) == 1):
            return replace(sheet, labels=labels.argmax(axis=1)).noting("one-hot labels are numbered from 0")
    raise InputError(f"{sheet.where}: {rows:,} rows need one label each, but the labels have shape {labels.shape}")


def some(names: Iterable[str], shown: int = 6) -> str:
    """Join the first few names into one line, and count the rest."""
    listed = list(names)
    return ", ".join(listed[:shown]) + (f" and {len(listed) - shown:,} more" if len(listed) > shown else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
