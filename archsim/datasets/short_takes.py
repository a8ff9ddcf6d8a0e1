"""Recordings that are shorter than a window. One of over half a window is padded, and any other is left out."""

from dataclasses import dataclass

import numpy as np

from archsim.datasets.source import Index, Takes, counted, some
from archsim.datasets.timing import Mask
from archsim.errors import InputError


@dataclass(frozen=True, eq=False)
class Lengthened:
    rows: Index
    """The table's rows, with the rows that pad a recording repeated after it."""
    is_added: Mask
    """For each of `rows`, whether it is padding."""
    firsts: Index
    """Each recording's first row in the table."""
    lengths: Index
    """Each recording's number of rows in the table."""
    notes: tuple[str, ...]


def lengthen(takes: Takes, changed: Mask, window: int) -> Lengthened:
    """Pad each short recording with its mirror image.

    `changed` marks the first row of each part without pauses, and a recording's longest part counts. Mirroring keeps
    the signal's range and roughness. Zeros or a held value would let a classifier learn each recording's length, which
    a device that sees a stream never knows.
    """
    firsts, lengths, longest = _longest(takes, changed)
    short = longest[lengths[longest] < window]
    filled, lost = short[2 * lengths[short] > window], short[2 * lengths[short] <= window]
    sizes = lengths.copy()
    sizes[filled] = window
    offsets = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    own = np.repeat(lengths, sizes)
    rows = np.repeat(firsts, sizes) + np.where(offsets < own, offsets, 2 * (own - 1) - offsets)
    notes = []
    if len(filled):
        notes.append(
            f"padded {counted(len(filled), 'recording')} to the length of a window by mirroring: "
            + _named(takes, firsts[filled])
        )
    if len(lost):
        notes.append(
            f"left out {counted(len(lost), 'recording')} of half a window or less: {_named(takes, firsts[lost])}"
        )
    return Lengthened(rows, offsets >= own, firsts[longest], lengths[longest], tuple(notes))


def refuse_mostly_short(where: str, found: Lengthened, y: Index, class_names: tuple[str, ...], window: int) -> None:
    """Reject training data if most recordings are shorter than a window, or if most of a class's would be left out.

    `y` is the class of each of `found.rows`.
    """
    lengths, classes = found.lengths, y[~found.is_added][found.firsts]
    if (usual := _median(lengths)) < window:
        raise InputError(
            f"{where}: most recordings are shorter than a window of {window:,} rows; "
            f"set workload.window to {usual:,} or less"
        )
    for label in np.unique(classes[classes >= 0]):
        if 2 * (usual := _median(lengths[classes == label])) <= window:
            raise InputError(
                f"{where}: most recordings of class {class_names[label]!r} have {counted(usual, 'row')} or fewer, "
                f"which is at most half a window; set workload.window to {2 * usual - 1:,} or less"
            )


def _median(lengths: Index) -> int:
    return int(np.quantile(lengths, 0.5, method="higher"))


def _longest(takes: Takes, changed: Mask) -> tuple[Index, Index, Index]:
    """Return the first row and length of each part without pauses, and the index of each recording's longest part."""
    firsts = np.concatenate([[0], np.flatnonzero(changed[1:]) + 1])
    lengths = np.diff(firsts, append=len(changed))
    order = np.argsort(-lengths, kind="stable")
    return firsts, lengths, order[np.unique(takes.take[firsts][order], return_index=True)[1]]


def _named(takes: Takes, rows: Index) -> str:
    return some(dict.fromkeys(takes.files[file] for file in takes.file[rows]), 3)
