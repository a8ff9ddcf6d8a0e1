"""Reading a later file, of test rows or of rows to classify, as the training file was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, clocks, coding, labels, matching, names, recordings, roles, timing, windows
from archsim.datasets.coding import Values
from archsim.datasets.labels import Names
from archsim.datasets.source import Index, Sheet, counted, some
from archsim.errors import InputError
from archsim.schema.workload import Coding, Sampling, Workload


@dataclass(frozen=True, eq=False)
class Recoded:
    """A later file under a learned coding. It has one row per row of the file, or one per window."""

    x: NDArray[np.floating]
    labels: Names | None
    """Each row's label, spelt as the model's classes are, or "" if it has none."""
    first_rows: Index
    """Where each row is in the file, or where each window starts."""
    last_rows: Index
    values: Values
    """The values of all the file's rows. Samples are in time order."""
    starts: Index
    """The position among `values` of each of `first_rows`."""
    notes: list[str]


def recode(
    sheet: Sheet,
    code: Coding,
    workload: Workload,
    classes: Sequence[str],
    where: str = "",
    recording: str | None = None,
) -> Recoded:
    """Apply `code` to a later file.

    `where` follows the word "values" in the notes. `recording` is a column of this file that replaces `code.breaks`.
    """
    own_names, matched = matching.match(sheet, code, classes)
    values = coding.extract(sheet, code.numbers, code.categories, own_names)
    coding.check_percentages(sheet, code, values, own_names)
    rows = np.arange(len(sheet))
    notes = [*sheet.notes, *matched, *coding.gaps(code, values, where)]
    own_labels = _own_labels(sheet, code, workload, classes, own_names)
    if code.window is None or code.hop is None:
        return Recoded(coding.apply(code, values), own_labels, rows, rows, values, rows, notes)

    breaks = {name: column(sheet, name, own_names) for name in code.breaks}
    if recording:
        breaks = {recording: roles.values(sheet, recording, "recording")}
    if absent := [repr(name) for name, content in breaks.items() if content is None]:
        notes.append(f"{sheet.where} has no column {some(absent)}, so a window may span two recordings")
    present = [content for content in breaks.values() if content is not None]
    clock = _clock(sheet, code, workload, own_names)
    window, hop = code.window, code.hop

    def divide(decimation: int) -> recordings.Recordings:
        rate_hz = workload.sample_rate_hz
        return recordings.divide(sheet, present, clock, window * decimation, hop * decimation, rate_hz, decimation)

    decimation = workload.decimation or code.decimation
    if decimation > 1 and not workload.decimation and _is_from_the_device(divide(1).sampling, code.sampling):
        decimation = 1
    found = divide(decimation)
    notes += [*timing.check_rate(sheet, found.sampling, code.sampling.slowed(1 / decimation)), *found.notes()]
    if found.order is not None:
        rows, values = found.order, values.of_rows(found.order)
    cut = _without_filled_in(sheet, values, found.cut, notes)
    windows.check_size(sheet.where, len(cut.starts), cut.samples, code.features)
    if own_labels is not None:
        own_labels = _of_windows(own_labels[rows], cut)
    x = cut.gather(coding.apply(code, values), cut.starts)
    measured = np.maximum.accumulate(np.where(found.is_measured, np.arange(len(rows)), 0))
    last_rows = rows[measured[cut.starts + cut.window - 1]]
    return Recoded(x, own_labels, rows[cut.starts], last_rows, values, cut.starts, notes)


def _is_from_the_device(found: Sampling, device: Sampling) -> bool:
    """Return whether a file is known to be at the device's lower sample rate already."""
    return all(each.rate_hz or each.step for each in (found, device)) and timing.agree(found, device)


def column(sheet: Sheet, name: str, own_names: Mapping[str, str]) -> cells.Cells | None:
    """Return the later file's column or array that corresponds to the training file's `name`."""
    own = own_names.get(name) or (sheet.find(name) if sheet.named else None)
    return sheet.columns[own] if own else sheet.extras.get(name.lower())


def _clock(sheet: Sheet, code: Coding, workload: Workload, own_names: Mapping[str, str]) -> clocks.Clock | None:
    """Return the training file's timestamp column, or else any timestamp column that the model does not use."""
    ignored = {sheet.find(name) for name in workload.drop or ()}
    if (own := own_names.get(code.sampling.clock or "")) is not None and own not in ignored:
        return clocks.read(sheet, own)
    if code.sampling.rate_hz and code.sampling.clock is None:
        # The user gave the rate, so no column of the training file holds usable timestamps.
        ignored |= {sheet.find(name) for name in code.columns}
    used = {own_names.get(name) for name in (*code.numbers, *code.categories, code.label or "")}
    spare = [name for name in sheet.names if sheet.named and name not in used | ignored]
    timed = [name for name in (*spare, *sheet.extras) if names.mentions_time(name) or name == code.sampling.clock]
    return clocks.finest(sheet, [name for name in timed if clocks.runs_in_time(sheet, name)])


def _without_filled_in(sheet: Sheet, values: Values, cut: windows.Cut, notes: list[str]) -> windows.Cut:
    filled = recordings.filled_in(values.x, cut)
    if filled.all():
        raise InputError(f"{sheet.where}: most values are missing in every window")
    if filled.any():
        notes.append(f"left out {counted(int(filled.sum()), 'window')} in which most values are missing")
    return replace(cut, starts=cut.starts[~filled])


def _of_windows(of_rows: Names, cut: windows.Cut) -> Names:
    known, codes = cells.coded(of_rows[of_rows != ""])
    y = np.full(len(of_rows), -1, np.intp)
    y[of_rows != ""] = codes
    return np.array([*known, ""], object)[cut.labels(y)]


def _own_labels(
    sheet: Sheet, code: Coding, workload: Workload, classes: Sequence[str], own_names: Mapping[str, str]
) -> Names | None:
    label = own_names.get(code.label or "")
    if sheet.labels is None and label is None:
        if code.label is None and all(name in own_names and name not in code.numbers for name in classes):
            return coding.marked(sheet, classes, own_names)
        if not (label := roles.named_like_label(sheet, set(own_names.values()))):
            return None
    found = labels.written(sheet, label, labels.is_verbatim(code.columns, code.label, workload))
    spelt = {cells.word(name): name for name in classes} | {name: name for name in classes}
    return cells.each(lambda name: spelt.get(name) or spelt.get(cells.word(name), name), found)
