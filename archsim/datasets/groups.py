"""Finding the column that names each row's group, such as a person. A group stays on one side of every split."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, names, roles
from archsim.datasets.source import Index, Sheet, counted
from archsim.errors import InputError
from archsim.schema.limits import MAX_CATEGORIES
from archsim.schema.workload import Workload

Kind = Literal["person", "device", "id", "recording"]

RANDOM = "to treat the rows as independent, set workload.split=random"
_FEW = 5
"""A column with fewer values may be a category, whatever its name."""
_MANY = 10
_LONGEST_PREFIX = 6
_SERIAL = re.compile(r"(\D{1,20}?)[ _-]?\d+")
_HEXADECIMAL = re.compile(r"(?=.*\d)[0-9a-f][0-9a-f:-]{7,}")
_PADDING = re.compile(r"(?<=[^\W\d_])[ _-]+0*(?=\d)|(?<![\d.])0+(?=\d)")
_SEPARATOR = re.compile(r"[ _./-]+")
_FLAGS = {"0", "1", "yes", "no", "y", "n", "true", "false"}


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column or an extra array whose values repeat, and so divide the rows into groups."""

    column: str
    kind: Kind
    names: NDArray[np.object_]
    """Each row's group, or "" for none."""
    codes: Index
    """Each row's group as a number. A row without a group has a number of its own."""
    is_joined: bool
    """Whether some group is spelt in several ways."""
    is_prefix: bool = False
    """Whether the groups are only the first parts of the column's values."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))

    @property
    def runs(self) -> int:
        """The number of runs of consecutive rows that have the same value."""
        return int(np.count_nonzero(np.diff(self.codes))) + 1

    @property
    def is_many(self) -> bool:
        """Whether the column has too many values to be a category."""
        return self.count >= _FEW

    def of_rows(self, rows: Index) -> "Grouping":
        return replace(self, names=self.names[rows], codes=self.codes[rows])


def spelt_alike(content: cells.Cells) -> tuple[NDArray[np.object_], Index]:
    """Return the sorted distinct values as text, and each cell's index among them.

    `S1`, `s1` and `S-01` are one value, with the spelling that comes first.
    """
    distinct, codes = cells.factorized(content)
    spellings: dict[str, str] = {}
    written = [
        spellings.setdefault(_PADDING.sub("", cells.word(name)), name) for name in cells.label_names(distinct).tolist()
    ]
    ordered, places = cells.coded(np.array([name for name in written if name], object))
    merged = np.full(len(written), len(ordered))
    merged[[bool(name) for name in written]] = places
    return np.array([*ordered, ""], object), merged[codes]


def read(sheet: Sheet, name: str, kind: Kind) -> Grouping:
    content = roles.values(sheet, name, "group")
    values, codes = spelt_alike(content)
    blank = codes == len(values) - 1
    is_joined = len(values) < len(set(cells.label_names(cells.factorized(content)[0]).tolist()) | {""})
    own = np.where(blank, len(values) + np.arange(len(codes)), codes)
    return Grouping(roles.name_of(sheet, name, "group"), kind, values[codes], own, is_joined)


def by_name(sheet: Sheet, assigned: roles.Roles, workload: Workload) -> Iterator[Grouping]:
    """Yield the columns that are named like a person, a device, an ID or a recording, and whose values agree."""
    subjects = {cells.plain(name) for name in workload.subjects or ()}
    taken = {assigned.label, *assigned.one_hot, *assigned.kept}
    for name in (*sheet.extras, *(sheet.names if sheet.named else ())):
        kind = "person" if cells.plain(name) in subjects else _kind(name)
        if kind is None or name in taken or roles.has_fractions(roles.values(sheet, name, "group")):
            continue
        found = read(sheet, name, kind)
        values = {cells.word(value) for value in set(found.names.tolist())} - {""}
        if not values or found.count == len(sheet):
            continue
        if kind == "id" and found.count > 0.98 * len(sheet):
            continue  # these are row IDs, of which a few repeat by mistake
        if names.is_id(name) or name in sheet.extras or (names.is_numbered(name) and not names.is_owner(name)):
            yield found
        elif names.is_owner(name) or kind == "recording":
            in_runs = found.runs <= len(sheet) / 4 or bool(workload.window and kind == "recording")
            is_like_id = in_runs or _is_text(sheet, name) or names.is_numbered(name)
            if (in_runs and kind == "recording") or (len(values) >= _MANY and is_like_id):
                yield found
        elif not values <= _FLAGS or names.words(name) in ("subject", "participant"):
            yield found


def _kind(name: str) -> Kind | None:
    if names.is_person(name):
        return "person"
    if names.is_device(name):
        return "device"
    if names.is_recording(name):
        return "recording"
    return "id" if names.is_id(name) or names.is_owner(name) else None


def _is_text(sheet: Sheet, name: str) -> bool:
    return not cells.is_numeric(sheet.columns[name])


def choose(sheet: Sheet, found: Iterable[Grouping], y: Index, ignored: Collection[str], needed: int) -> Grouping | None:
    """Return the grouping to split by, if any.

    `y` is each row's class, or -1. A split needs at least `needed` groups. The user has dropped the columns in
    `ignored`, so they never cause an error.
    """
    rows = np.flatnonzero(y >= 0)
    usable = []
    for whole in found:
        each = whole.of_rows(rows)
        if each.count == 1 or (each.kind in ("id", "recording") and _is_within(y[rows], each.codes)):
            continue
        matters = each.kind in ("person", "device") or _impurity(each.codes, y[rows]) < 0.5
        doubt = _doubt(sheet, each, y[rows], needed)
        if doubt and matters and each.column not in ignored:
            raise InputError(f"{sheet.where}: column {each.column!r} {doubt}")
        if not doubt and (matters or each.is_many):
            usable.append((whole, each, matters))
    if not usable:
        return None
    candidates = [(whole, each) for whole, each, matters in usable if matters]
    if not candidates:
        return min((whole for whole, *_ in usable), key=lambda whole: whole.count)
    best, own = min(candidates, key=lambda pair: (pair[1].kind not in ("person", "device"), pair[1].count))
    for other, each in candidates:
        is_settled = _is_within(each.codes, own.codes) or other.column in ignored
        # A coarser column is no conflict: a hospital contains whole patients, and the patients must be unseen.
        if not is_settled and not (each.kind in ("id", "recording") and _is_compatible(each, own)):
            raise InputError(
                f"{sheet.where}: columns {best.column!r} and {other.column!r} both group the rows, "
                "but in conflicting ways; "
                f"to choose one, set workload.group={best.column} or workload.group={other.column}"
            )
    return best


def names_a_source(found: Grouping, y: Index) -> bool:
    """Return whether the groups are people or devices, or something else that predicts the class."""
    if found.kind == "id":
        return _impurity(found.codes[y >= 0], y[y >= 0]) < 0.5
    return found.kind != "recording"


def _is_compatible(other: Grouping, chosen: Grouping) -> bool:
    """Return whether `other` contains the chosen groups whole, or numbers the recordings within each of them."""
    return other.kind == "recording" or _is_within(chosen.codes, other.codes)


def _doubt(sheet: Sheet, found: Grouping, y: Index, needed: int) -> str | None:
    """Return the reason why the rows cannot be split by this column without asking the user, if there is one."""
    column, values = found.column, counted(found.count, "value")
    otherwise = f"to test on groups seen in training, set workload.drop={column}, or {RANDOM}"
    if found.count < needed:
        return f"has {values}, too few for separate training, validation and test groups; {otherwise}"
    if _is_within(y, found.codes):
        return f"has one value for each class, so no group can be held out; {otherwise}"
    if found.kind in ("person", "device") and not found.names.all():
        line = int(np.argmin(found.names != ""))
        return f"is blank in labelled row {line + 1}; fill it in, or {RANDOM}"
    is_bare = column in sheet.columns and not names.is_numbered(column)
    are_words = found.count < _MANY and not any(re.search(r"\d", name) for name in set(found.names.tolist()))
    if found.kind == "device":
        may_be_category = is_bare and (are_words or found.count < _FEW)
    elif found.kind == "person":
        may_be_category = names.words(column) == "subject" and are_words and _impurity(found.codes, y) < 0.5
    else:
        is_unnamed = _kind(column) is None and _is_text(sheet, column)
        may_be_category = is_unnamed and found.count <= 2 * _MANY and found.runs > found.count
    if may_be_category:
        return (
            f"has {values}, and may be a category; if it is one, set workload.keep={column}, and to test on "
            f"unseen groups, set workload.group={column}; or {RANDOM}"
        )
    return None


def _is_within(fine: Index, coarse: Index) -> bool:
    """Return whether rows that share a value of `fine` always share a value of `coarse`."""
    last = np.zeros(fine.max() + 1, np.intp)
    last[fine] = coarse
    return bool(np.array_equal(last[fine], coarse))


def _impurity(codes: Index, y: Index) -> float:
    """Return how mixed the classes are within the groups, from 0 for pure groups to about 1 for chance.

    It counts the rows outside their group's most common class, relative to the same count with shuffled classes.
    """

    def strays(classes: Index) -> int:
        pairs, counts = np.unique(codes * (y.max() + 1) + classes, return_counts=True)
        commonest = np.zeros(codes.max() + 1, np.intp)
        np.maximum.at(commonest, pairs // (y.max() + 1), counts)
        return len(y) - int(commonest.sum())

    by_chance = strays(np.random.default_rng(0).permutation(y))
    return strays(y) / by_chance if by_chance >= _MANY else 1.0


def by_values(sheet: Sheet, assigned: roles.Roles, y: Index, rows: Index) -> Grouping | None:
    """Find a column of any name that holds serial numbers such as P049, or that numbers runs of rows.

    `rows` must be labelled and free of duplicates.
    """
    found = []
    for name in (name for name in assigned.text if name not in assigned.asked):
        if len(set(sheet.columns[name].tolist())) < _MANY:
            continue
        each = read(sheet, name, "id")
        values = {cells.word(value) for value in set(each.names.tolist())} - {""}
        if len(values) < _MANY or each.count == len(sheet) or _is_within(y[rows], each.codes[rows]):
            continue
        follows = _impurity(each.codes[rows], y[rows]) < 0.6
        is_serial = _are_serials(values) and (each.runs == each.count or follows)
        if is_serial or (len(values) > MAX_CATEGORIES and follows):
            found.append(each)
    for name in _searched(assigned):
        content = sheet.columns[name]
        if cells.is_numeric(content) and _numbers_runs(content):
            each = read(sheet, name, "id")
            if _impurity(each.codes[rows], y[rows]) < 0.1 and not _is_within(y[rows], each.codes[rows]):
                found += [] if sheet.named and names.is_measurement(name) else [each]
    return min(found, key=lambda each: each.count, default=None)


def by_prefix(sheet: Sheet, assigned: roles.Roles, y: Index, rows: Index) -> Grouping | None:
    """Find a column of row names, such as P012-V3, whose prefixes repeat and predict the class."""
    ids = [name for name, why in assigned.dropped.items() if why in (roles.ID, roles.ASKED)]
    for name in (name for name in (*ids, *assigned.text) if name not in assigned.asked and _is_text(sheet, name)):
        distinct, codes = cells.factorized(sheet.columns[name])
        if len(distinct) <= MAX_CATEGORIES:
            continue
        parts = [_SEPARATOR.split(cells.word(cell), maxsplit=_LONGEST_PREFIX) for cell in distinct.tolist()]
        for length in range(1, min(map(len, parts))):
            starts = np.array(["-".join(own[:length]) for own in parts], object)
            values, places = cells.coded(starts)
            found = Grouping(name, "id", starts[codes], places[codes], is_joined=False, is_prefix=True)
            if (
                len(values) >= _MANY
                and any(map(str.isdigit, values[0]))
                and _impurity(found.codes[rows], y[rows]) < 0.6
            ):
                return None if _is_within(y[rows], found.codes[rows]) else found
    return None


def _are_serials(values: Collection[str]) -> bool:
    stems = {match[1] if (match := _SERIAL.fullmatch(value)) else None for value in values}
    return (len(stems) == 1 and None not in stems) or all(map(_HEXADECIMAL.fullmatch, values))


def _numbers_runs(content: cells.Cells) -> bool:
    """Return whether the column counts up by one from each run of rows to the next."""
    steps = np.diff(content.astype(np.float64))
    return bool(_MANY - 1 <= np.count_nonzero(steps) <= len(content) / 3 and np.all((steps == 0) | (steps == 1)))


def _searched(assigned: roles.Roles) -> list[str]:
    return assigned.outer_numbers() if len(assigned.numbers) + len(assigned.text) > 1 else []


def refuse_hidden(sheet: Sheet, assigned: roles.Roles, y: Index, rows: Index) -> None:
    """Reject an unordered feature with many values that each have one class. It could be a group or a category."""
    text = [name for name in assigned.text if name not in assigned.asked]
    for name in (*text, *_searched(assigned)):
        content = sheet.columns[name][rows]
        if cells.is_numeric(content) and len(np.unique(content)) > 0.6 * len(rows):
            continue
        codes = np.unique(content, return_inverse=True)[1] if cells.is_numeric(content) else spelt_alike(content)[1]
        sizes = np.bincount(codes)
        repeated = np.count_nonzero(sizes > 1)
        if repeated < max(_MANY, 3 * len(np.unique(y[rows]))) or sizes[sizes > 1].sum() < 0.8 * len(rows):
            continue
        # One very common value, such as the zero of a sensor at rest, would outweigh all others.
        if sizes.max() > len(rows) / 5:
            continue
        if _impurity(codes, y[rows]) < 0.1 and (name in text or _is_scattered(codes, y[rows])):
            raise InputError(
                f"{sheet.where}: each of the {len(sizes):,} values of column {sheet.show(name)} occurs with only one "
                "class, "
                f"so the column may identify a person or duplicate rows; to test on unseen values, "
                f"set workload.group={name}, or {RANDOM}"
            )


def _is_scattered(codes: Index, y: Index) -> bool:
    """Return whether the class changes between successive values about as often as chance, unlike on a scale."""
    classes = np.zeros(codes.max() + 1, np.intp)
    classes[codes] = y
    chance = 1 - np.sum((np.bincount(classes) / len(classes)) ** 2)
    changes = np.count_nonzero(np.diff(classes)) - (len(np.unique(classes)) - 1)
    return bool(changes >= max(3, 0.4 * chance * len(classes)))
