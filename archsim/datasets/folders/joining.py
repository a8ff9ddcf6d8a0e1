"""Checking that the sheets of a folder's files agree, and concatenating them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from archsim.datasets import cells, names, timing
from archsim.datasets.folders import edge_impulse
from archsim.datasets.source import Sheet, Takes, counted, some
from archsim.errors import InputError
from archsim.schema.workload import Sampling, Workload

_FEWEST_STEPS = 20
"""Timestamps with jitter need this many steps to give a sample rate."""
_FEWEST_BLOCKS, _SHORTEST_BLOCK = 3, 16
_LONGEST_STEP_MS = 1000
"""With longer steps, a column named just `timestamp` could also count microseconds."""


def agreeing(sheets: Mapping[str, Sheet], workload: Workload) -> dict[str, Sheet]:
    """Give every sheet the most common columns in their usual order, and check that all have one sample rate."""
    sheets = _without_odd_remarks(sheets)
    layouts = Counter(sheet.names for sheet in sheets.values())
    usual = min(sheets.values(), key=lambda sheet: (not sheet.named, -layouts[sheet.names], sheet.names))
    dropped = {cells.plain(name) for name in workload.drop or ()}
    # A column that is dropped need not be in every file.
    spare = {cells.plain(name): name for layout in layouts for name in layout if cells.plain(name) in dropped}
    columns = (*usual.names, *(name for name in spare.values() if usual.named and not usual.find(name)))
    alike = {name: _with_columns(sheet, usual, columns, dropped) for name, sheet in sheets.items()}
    clock = next((name for name in columns if names.is_time(name)), None)
    if workload.window and clock and cells.plain(clock) not in dropped:
        _refuse_mixed_rates(list(alike.values()), clock)
    return alike


def _without_odd_remarks(sheets: Mapping[str, Sheet]) -> Mapping[str, Sheet]:
    """Drop the text columns that only some files have, because they are not channels."""
    layouts = {sheet.names for sheet in sheets.values() if sheet.named}
    if len(layouts) < 2:
        return sheets
    shared = set.intersection(*(set(map(names.words, layout)) for layout in layouts))

    def without(sheet: Sheet) -> Sheet:
        odd = [name for name in sheet.names if sheet.named and names.words(name) not in shared]
        odd = [name for name in odd if cells.as_numbers(sheet.columns[name]) is None]
        kept = tuple(name for name in sheet.names if name not in odd)
        if not odd or not kept:
            return sheet
        note = f"column {some(map(repr, odd))} is text that other files lack, and is left out"
        return replace(sheet, names=kept, cells=[sheet.columns[name] for name in kept]).noting(note)

    return {name: without(sheet) for name, sheet in sheets.items()}


def _with_columns(sheet: Sheet, usual: Sheet, columns: tuple[str, ...], dropped: set[str]) -> Sheet:
    if sheet.names == columns:
        return sheet
    if not sheet.named and len(sheet.names) == len(columns):
        return replace(sheet, names=columns, named=True).noting(
            "there is no header, so the header of the other files is used"
        )
    by_words = {names.words(name): name for name in sheet.names}
    own = [sheet.find(name) or by_words.get(names.words(name)) for name in columns]
    lacking = [name for name, found in zip(columns, own, strict=True) if not found and cells.plain(name) not in dropped]
    more = [name for name in sheet.names if name not in own and cells.plain(name) not in dropped]
    if not sheet.named or lacking or more:
        raise _other_channels(sheet, usual, lacking, more)
    content = [sheet.columns[name] if name else np.full(len(sheet), np.nan) for name in own]
    return replace(sheet, names=columns, cells=content)


def _other_channels(sheet: Sheet, usual: Sheet, lacking: list[str], more: list[str]) -> InputError:
    remedy = "move one of them out of the folder"
    if not sheet.named:
        return InputError(
            f"{sheet.where} has {counted(len(sheet.names), 'column')}, but {usual.where} has {len(usual.names)}; "
            + remedy
        )
    own, theirs = (some(map(repr, columns), 3) for columns in (more, lacking))
    if more and lacking:
        return InputError(f"{sheet.where} has column {own}, where {usual.where} has {theirs}; {remedy}")
    has, lacks = (sheet, usual) if more else (usual, sheet)
    return InputError(
        f"{has.where} has column {own or theirs}, but {lacks.where} does not; name it in workload.drop, or {remedy}"
    )


def _step(times: cells.Cells) -> tuple[float, bool] | None:
    """Return the time between samples and whether it is constant, or None if the timestamps pause, restart or stall."""
    if not cells.is_numeric(times) or len(times) < 2:
        return None
    steps = np.diff(times.astype(np.float64))
    mean, least, most = float(steps.mean()), steps.min(), steps.max()
    is_exact = bool(most - least <= mean / 100)
    is_told = is_exact or (len(steps) >= _FEWEST_STEPS and least >= 0 and most <= 4 * mean)
    return (mean, is_exact) if mean > 0 and is_told else None


def _refuse_mixed_rates(sheets: Sequence[Sheet], clock: str) -> None:
    timed = [(*found, sheet) for sheet in sheets if (found := _step(sheet.cells[sheet.names.index(clock)]))]
    if not timed:
        return
    usual_step, usual_is_exact, usual = sorted(timed, key=lambda each: each[0])[(len(timed) - 1) // 2]
    for step, is_exact, sheet in timed:
        allowed = timing.SAME_RATE if is_exact and usual_is_exact else timing.SAME_RATE_IN_ONE_FILE
        if abs(math.log(step / usual_step)) > math.log(1 + allowed):
            unit = usual.units.get(clock) or sheet.units.get(clock) or names.seconds_per_unit(clock)
            this, other = (
                Sampling(clock=clock, step=float(f"{own:.4g}"), rate_hz=unit and float(f"{1 / own / unit:.4g}"))
                for own in (step, usual_step)
            )
            raise InputError(
                f"{sheet.where} is sampled {timing.describe(this)}, but {usual.where} {timing.describe(other)}; "
                f"resample it, move it out of the folder, or set workload.drop={clock} to ignore the timestamps"
            )


def joined(where: str, folder: Path, sheets: Mapping[str, Sheet], workload: Workload) -> Sheet:
    """Concatenate sheets that agree. Either all of them have labels, or none has."""
    parts = list(sheets.values())
    first, lengths = parts[0], [len(part) for part in parts]
    file = np.repeat(np.arange(len(parts)), lengths)
    row = np.concatenate([np.arange(length) for length in lengths])
    has_lines = all(part.lines is not None for part in parts)
    sheet = Sheet(
        where=where,
        names=first.names,
        named=first.named,
        cells=[np.concatenate(column) for column in zip(*(part.cells for part in parts), strict=True)],
        labels=None if first.labels is None else np.concatenate([p.labels for p in parts if p.labels is not None]),
        extras={name: np.concatenate([part.extras[name] for part in parts]) for name in first.extras},
        lines=np.concatenate([part.lines for part in parts if part.lines is not None]) if has_lines else None,
        takes=Takes(str(folder), tuple(sheets), file, file, row),
        units={name: unit for part in parts for name, unit in part.units.items()},
        heeds=tuple(dict.fromkeys(key for part in parts for key in part.heeds)),
        notes=tuple(_notes(sheets)),
    )
    return _with_blocks_as_takes(_with_unit(sheet, workload)) if workload.window else sheet


def _notes(sheets: Mapping[str, Sheet]) -> Iterator[str]:
    """Yield the most common of the files' notes."""
    files: dict[str, list[str]] = {}
    for name, sheet in sheets.items():
        for note in sheet.notes:
            files.setdefault(note, []).append(name)
    for note in sorted(files, key=lambda note: -len(files[note]))[:4]:
        yield f"in {some(files[note], 1)}, {note}"


def _with_unit(sheet: Sheet, workload: Workload) -> Sheet:
    """Assume that `timestamp` counts milliseconds, as in Edge Impulse's CSV files and in Arduino's `millis()`."""
    clock = sheet.find(edge_impulse.CLOCK)
    if not clock or sheet.units or workload.sample_rate_hz:
        return sheet
    if (times := cells.as_numbers(sheet.columns[clock])) is None:
        return sheet
    steps = np.diff(times)
    forward = steps[steps > 0]
    if not len(forward) or cells.is_unix_time(times) or not 1 <= np.median(forward) <= _LONGEST_STEP_MS:
        return sheet
    return replace(sheet, assumes_ms=clock)


def _with_blocks_as_takes(sheet: Sheet) -> Sheet:
    """Divide files at empty lines or lines of dashes, which Arduino capture sketches print after each gesture."""
    takes = sheet.takes
    if takes is None or sheet.lines is None:
        return sheet
    follows_gap = np.diff(sheet.lines, prepend=sheet.lines[0]) > 1
    take = np.cumsum(follows_gap | timing.changes([takes.file], len(sheet)), dtype=np.intp)
    files_of_takes = takes.file[np.flatnonzero(np.diff(take, prepend=-1))]
    are_divided = np.bincount(files_of_takes) >= _FEWEST_BLOCKS
    if are_divided.mean() < 0.5 or np.median(np.bincount(take)) < _SHORTEST_BLOCK:
        return sheet
    note = f"empty lines, or lines of dashes, divide the files into {counted(len(files_of_takes), 'recording')}"
    return replace(sheet, takes=replace(takes, take=take)).noting(note)
