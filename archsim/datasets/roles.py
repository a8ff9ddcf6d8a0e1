"""Deciding which column is the label, which are features, and which are left out."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, dates, names
from archsim.datasets.source import Index, Sheet, some
from archsim.errors import InputError, nearest
from archsim.schema.workload import Workload

_LESSER_LABEL = re.compile(r"y|outcome|diagnosis|species|activity( ?id)?|.+ label|(label|class) ?(id|name)")
_ID = re.compile(r"(.+ )?(id|uuid)|index|idx|row|row ?(number|id)|no|#|unnamed \d+")
_CAMEL_ID = re.compile(r".*[a-z](Id|ID)")
_STAMP = re.compile(r"date|date ?time|time ?stamp")
_CLOCK = re.compile(r"(time ?stamp|time|ts|epoch|sample ?(no|nr|number))( ?\(?(s|sec|ms|us|ns)\)?)?")
_ONE_HOT = re.compile(r"(label|target) .+")
_CODE = re.compile(r"[A-Z][^a-z]*\d.*")
_DECORATED = re.compile(r"[^\w\s]?\s?[+-]?\d[\d.,\s']*\D{0,12}|.* \(a point among decimal commas\)")
"""A number with a unit, a currency or thousands separators."""
_JUDGED_CELLS = 2000
_FEW = 5
_SPLIT_KEYS = ("group", "time", "period", "recording")
_GROUP_NAME = re.compile(
    r"(subj(ect)?|user|participant|patient|person|speaker|session|recording) ?(id|no|number|name)?"
)
_OUTER_COLUMNS = 32

# Reasons to drop a column.
ASKED, ID, NO_SIGNAL, CLOCK, COUNTER = "as asked", "an ID", "identifies the source", "a timestamp", "a counter"
TIMED = (CLOCK, COUNTER, "dates", "the time", "row numbers")


@dataclass(frozen=True)
class Roles:
    """The use that is made of each column of a sheet."""

    label: str | None
    one_hot: tuple[str, ...]
    """The 0/1 column of each class, if these replace a label column."""
    numbers: tuple[str, ...]
    text: tuple[str, ...]
    asked: frozenset[str]
    """The columns in `workload.keep` or `workload.text`, which are features whatever they look like."""
    kept: frozenset[str]
    """The columns in `workload.keep`."""
    dropped: dict[str, str]
    """The dropped columns, each with the reason."""
    siblings: tuple[str, ...]
    """The other columns of a one-hot set, if the label is one of the set."""
    notes: tuple[str, ...]

    @property
    def left_out(self) -> list[str]:
        """The columns in `workload.drop`."""
        return [name for name, why in self.dropped.items() if why == ASKED]

    def without(self, reasons: Mapping[str, str]) -> "Roles":
        numbers, text = (tuple(name for name in own if name not in reasons) for own in (self.numbers, self.text))
        return replace(self, numbers=numbers, text=text, dropped=self.dropped | dict(reasons))

    def outer_numbers(self) -> list[str]:
        """Return the numeric columns to search for IDs and timestamps. In a wide table, only both ends are searched."""
        numbers = [name for name in self.numbers if name not in self.asked]
        return list(dict.fromkeys([*numbers[:_OUTER_COLUMNS], *numbers[-_OUTER_COLUMNS:]]))


def column(sheet: Sheet, name: str, key: str) -> str:
    """Return the column that `workload.KEY` gives by name or number."""
    if found := sheet.find(name):
        return found
    if name.isdecimal() and 1 <= int(name) <= len(sheet.names):
        return sheet.names[int(name) - 1]
    known = [*sheet.names] * sheet.named + [*sheet.extras] * (key in _SPLIT_KEYS)
    hint = nearest(name, known, [some(known, 12)]) if known else f"its columns are numbered 1 to {len(sheet.names)}"
    raise InputError(f"workload.{key}: {sheet.where} has no column {name!r}; {hint}")


def values(sheet: Sheet, name: str, key: str) -> cells.Cells:
    """Return the cells of a column or an extra array."""
    return sheet.extras[name.lower()] if name.lower() in sheet.extras else sheet.columns[column(sheet, name, key)]


def name_of(sheet: Sheet, name: str, key: str) -> str:
    """Return the name of a column or an extra array as the sheet spells it."""
    return name.lower() if name.lower() in sheet.extras else column(sheet, name, key)


def complete(sheet: Sheet, rows: Index, name: str, key: str) -> NDArray[np.object_]:
    """Return a column as text, after checking that it has a value in each of `rows`."""
    written = cells.label_names(values(sheet, name, key))
    if len(blank := rows[written[rows] == ""]):
        raise InputError(f"{sheet.at(blank[0])} has no {key}, in column {name!r}")
    return written


def assign(sheet: Sheet, workload: Workload) -> Roles:
    dropped = {column(sheet, name, "drop"): ASKED for name in workload.drop or ()}
    for key in _SPLIT_KEYS:
        name = getattr(workload, key)
        if name and name.lower() not in sheet.extras and (name != "row" or sheet.find(name)):
            dropped[column(sheet, name, key)] = f"the {key}"
    kept, as_text = ({column(sheet, name, key) for name in getattr(workload, key) or ()} for key in ("keep", "text"))
    dropped = {name: why for name, why in dropped.items() if name not in kept or why == ASKED}
    # The label column may also serve as `workload.recording`, so that a change of label ends a recording.
    taken = [name for name, why in dropped.items() if why != "the recording" or not _is_named_label(name)]
    label, notes = _label(sheet, workload, taken)
    one_hot = _one_hot(sheet, label, dropped) if label else ()
    siblings = tuple(name for name in one_hot if name != label) if workload.label and label in one_hot else ()
    one_hot = () if workload.label else one_hot
    if one_hot:
        label, notes = None, (f"the classes are the one-hot columns {some(map(sheet.show, one_hot))}",)
    dropped |= dict.fromkeys(sheet.outputs, "another output") if len(sheet.outputs) > 1 else {}
    dropped = {name: why for name, why in dropped.items() if name != label and name not in one_hot}
    free = [name for name in sheet.names if name != label and name not in dropped and name not in one_hot]
    kinds = {name: "text" if name in as_text else _kind(sheet, name, name in kept) for name in free}
    if workload.window:
        kinds |= {n: NO_SIGNAL for n in free if n not in kept | as_text and _GROUP_NAME.fullmatch(cells.plain(n))}
    dropped |= {name: kind for name, kind in kinds.items() if kind not in ("number", "text")}
    numbers, text = (tuple(name for name in kinds if kinds[name] == kind) for kind in ("number", "text"))
    return Roles(label, one_hot, numbers, text, frozenset(kept | as_text), frozenset(kept), dropped, siblings, notes)


def _label(sheet: Sheet, workload: Workload, taken: Collection[str]) -> tuple[str | None, tuple[str, ...]]:
    if sheet.labels is not None:
        return None, ()
    if workload.label:
        name, why = column(sheet, workload.label, "label"), "as asked"
    elif outputs := [name for name in sheet.outputs if name not in taken]:
        name, why = outputs[-1], "the file's output; workload.label picks another"
    elif named := named_like_label(sheet, taken):
        name, why = named, "by its name"
    else:
        free = [name for name in sheet.names if name not in taken]
        if not free:
            raise InputError(f"{sheet.where} has no column left for the label")
        name, why = free[-1], "the last; workload.label picks another"
        if not sheet.named and has_fractions(sheet.columns[name]):
            text = [other for other in free if _kind(sheet, other, kept=False) == "text"]
            if len(text) == 1:
                name, why = text[0], "the only text column, as the last holds fractions; workload.label picks another"
    header = "" if sheet.named else "there is no header, and "
    return name, (f"{header}the label is column {sheet.show(name)} ({why})",)


def _is_named_label(name: str) -> bool:
    return cells.plain(name) in names.LABEL_NAMES or bool(_LESSER_LABEL.fullmatch(cells.plain(name)))


def _one_hot(sheet: Sheet, label: str, taken: Collection[str]) -> tuple[str, ...]:
    """Return adjacent columns with one 1 per row, if they include the label or have names such as `label_cat`."""
    if cells.plain(label) in names.LABEL_NAMES or len(sheet) <= 2 * _FEW:
        return ()
    free = [name for name in sheet.names if name not in taken or name == label]
    marked = [name for name in free if _ONE_HOT.fullmatch(cells.plain(name))]
    for columns in (free[: free.index(label) + 1], free, marked):
        total, run = np.zeros(len(sheet)), list[str]()
        for name in reversed(columns):
            if total.all() or not all(cells.number(cell) in (0, 1) for cell in sheet.columns[name].tolist()):
                break
            total, run = total + cells.each(cells.number, sheet.columns[name]), [name, *run]
        # Of two columns with unlike names, one may be a feature that happens to be the label's opposite.
        is_set = len(run) > 2 or (len(run) == 2 and len({cells.plain(name).split(" ")[0] for name in run}) == 1)
        if is_set and np.all(total == 1) and (label in run or (columns is marked and label == free[-1])):
            return tuple(run)
    return ()


def named_like_label(sheet: Sheet, taken: Collection[str] = ()) -> str | None:
    plain = {name: cells.plain(name) for name in sheet.names if sheet.named and name not in taken}
    found = [name for name in plain if plain[name] in names.LABEL_NAMES]
    if len(found) > 1:
        raise InputError(
            f"{sheet.where}: columns {some(map(repr, found))} are each named like a label; "
            "choose one with workload.label, and leave out the rest with workload.drop"
        )
    is_axis = "z" in plain.values() or ("x" in plain.values() and len(plain) > 2)
    lesser = [name for name in plain if _LESSER_LABEL.fullmatch(plain[name]) and not (plain[name] == "y" and is_axis)]
    return next(iter(found or [name for name in reversed(lesser) if not has_fractions(sheet.columns[name])]), None)


def has_fractions(column: cells.Cells) -> bool:
    return cells.is_numeric(column) and bool(np.any(np.nan_to_num(column.astype(float)) % 1))


def _kind(sheet: Sheet, name: str, kept: bool) -> str:
    """Return "number" or "text", or else the reason to drop the column."""
    if sheet.x is not None:
        return "number"
    content = sheet.columns[name]
    if not kept and (reason := bookkeeping(name if sheet.named else "", content)):
        return reason
    if is_ticked(content) and {cells.number(cell) for cell in content if cells.word(cell)} == {1}:
        return "text"
    if cells.is_numeric(content):
        return "number" if kept or not np.isnan(content).all() else "empty"
    filled = [cell for cell in cells.each(cells.text, content) if not cells.is_blank(cell)]
    if not filled:
        return "text" if kept else "empty"
    sample = filled[:: max(1, len(filled) // _JUDGED_CELLS)]
    words = [cell for cell in sample if cells.number(cell) is None]
    if words and sheet.named and (names.is_person(name) or names.is_device(name) or names.is_recording(name)):
        return "text"
    is_code = len(set(filter(_CODE.fullmatch, words))) > 2 and not any("." in cell for cell in {*sample} - {*words})
    if 2 * len(words) < len(sample):
        is_declared = name in sheet.nominal and None in map(cells.number, set(filled))
        return "text" if is_code or is_declared else "number"
    if 2 * sum(bool(cells.DATE.fullmatch(cell) or dates.TIME_OF_DAY.fullmatch(cell)) for cell in sample) > len(sample):
        return "text" if kept else "dates"
    measured = [cell for cell in sample if cells.number(cell) is not None or _DECORATED.fullmatch(cell)]
    # As numbers, bad cells are reported by row and value. As text, the whole column would be dropped.
    is_measured = 2 * len(measured) > len(sample) and len(set(measured)) > _FEW
    return "number" if is_measured and name not in sheet.nominal and not is_code else "text"


def is_ticked(content: cells.Cells) -> bool:
    """Return whether the column is like a checkbox: one value, and blanks in at least 5% of the rows."""
    if cells.is_numeric(content):
        return bool(np.isnan(content).mean() >= 0.05 and len(np.unique(content)) == 2)
    words = cells.each(cells.word, content)
    return bool(np.mean(words == "") >= 0.05 and len(set(words)) == 2)


def bookkeeping(name: str, content: cells.Cells) -> str | None:
    """Return the reason to drop a column of IDs or timestamps, which says nothing about new rows, or else None."""
    plain = cells.plain(name)
    if _STAMP.fullmatch(plain):
        return CLOCK
    steps = np.diff(content.astype(float)) if cells.is_numeric(content) and len(content) > 2 * _FEW else None
    if steps is not None and np.all(steps >= 0):
        is_timed = np.allclose(steps, steps[0], rtol=0.01, atol=0) or cells.is_unix_time(content)
        if plain == "time" or (_CLOCK.fullmatch(plain) and is_timed and steps.any()):
            return CLOCK
    is_id = (_ID.fullmatch(plain) or _CAMEL_ID.fullmatch(name)) and not has_fractions(content)
    if is_id and (plain not in ("no", "index", "row") or len(set(content.tolist())) == len(content)):
        return ID
    # R gives its row numbers the name X.
    is_swept = names.is_measurement(name) and plain != "x"
    return "row numbers" if counts_by_one(content) and not is_swept else None


def counts_by_one(content: cells.Cells) -> bool:
    return cells.is_numeric(content) and len(content) > 2 * _FEW and bool(np.all(np.diff(content.astype(float)) == 1))
