"""Turning columns into features. The coding is learned from the training rows and applied to every later file."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells
from archsim.datasets.roles import ASKED, Roles, is_ticked
from archsim.datasets.source import Index, Sheet, check_size, counted, some
from archsim.errors import InputError
from archsim.schema.limits import MAX_CATEGORIES
from archsim.schema.workload import Coding

_THOUSANDS = re.compile(r"[+-]?\d{1,3}([,\s']\d{3}\b|\.\d{3}[,.]|\.\d{3} \(a point)")


@dataclass(frozen=True, eq=False)
class Values:
    """A file's feature columns, under the training file's names, before missing values are filled."""

    x: NDArray[np.floating]
    words: dict[str, NDArray[np.object_]]

    def of_rows(self, rows: Index) -> "Values":
        return Values(self.x[rows], {name: words[rows] for name, words in self.words.items()})

    def features(self, asked: Collection[str]) -> "Values":
        """Return the values without text columns that have too many categories, except those in `asked`."""
        most = min(MAX_CATEGORIES, len(self.x) // 2) + 1
        kept = (name for name, words in self.words.items() if name in asked or len(set(words.tolist())) <= most)
        return Values(self.x, {name: self.words[name] for name in kept})


def extract(
    sheet: Sheet, numbers: Collection[str], text: Collection[str] = (), names: Mapping[str, str] | None = None
) -> Values:
    """Extract numeric and text columns. `names` maps each column to its name in the sheet, if that differs."""
    names = {name: name for name in sheet.names} if names is None else names
    if sheet.x is not None and tuple(map(names.get, numbers)) == sheet.names:
        x = sheet.x
    else:
        x = np.zeros((len(sheet), len(numbers)), np.float64 if sheet.x is None else sheet.x.dtype)
        for index, name in enumerate(numbers):
            if name in names:
                x[:, index] = _numbers(sheet, names[name])
    # Past float32's range, a column's spread and squares would overflow.
    if x.size and max(np.fmax.reduce(x, axis=None), -np.fmin.reduce(x, axis=None)) > np.finfo(np.float32).max:
        row, index = np.argwhere(np.abs(x) > np.finfo(np.float32).max)[0]
        place = sheet.at(row, names[list(numbers)[index]])
        raise InputError(f"{place} is {x[row, index]}; replace it, or leave it blank to have it filled")
    return Values(x, {name: cells.each(cells.word, sheet.columns[names[name]]) for name in text})


def marked(sheet: Sheet, classes: Collection[str], names: Mapping[str, str] | None = None) -> NDArray[np.object_]:
    """Return for each row the one column among `classes` that holds 1, or "" if there is not exactly one."""
    marks = extract(sheet, classes, (), names).x == 1
    return np.where(marks.sum(axis=1) == 1, np.array(classes, object)[marks.argmax(axis=1)], "")


def _numbers(sheet: Sheet, name: str) -> cells.Cells:
    content = sheet.columns[name]
    if cells.is_numeric(content):
        return content
    numbers = cells.each(cells.number, content)
    if None in numbers.tolist():
        numbers = _with_percentages(sheet, name, numbers)
    if bad := [row for row, number in enumerate(numbers) if number is None]:
        cell = cells.text(content[bad[0]])
        hint = "name the column in workload.text or workload.drop"
        if _THOUSANDS.match(cell):
            hint = "set workload.decimal to . or , to allow thousands separators"
        elif bad[0] == 0 and not sheet.named:
            hint = "set workload.header=true if this line is the header"
        raise InputError(f"{sheet.at(bad[0], name)}: {cell[:60]!r} is not a number; correct it, or {hint}")
    return numbers


def _with_percentages(sheet: Sheet, name: str, numbers: cells.Cells) -> cells.Cells:
    """Parse percentages. A plain 0.05 beside 5% is rejected, because it could mean 5% or 0.05%."""
    percentages = cells.each(cells.percentage, sheet.columns[name])
    has_sign = np.array([each is not None for each in percentages.tolist()])
    plain = (row for row, number in enumerate(numbers) if number is not None and abs(number) > 0)
    if has_sign.any() and (row := next(plain, None)) is not None:
        raise InputError(
            f"{sheet.at(row, name)}: {cells.text(numbers[row])} has no percent sign, but "
            f"{cells.text(sheet.columns[name][has_sign.argmax()])!r} has; use the same notation in the whole column"
        )
    return np.where(has_sign, percentages, numbers)


def in_percent(sheet: Sheet, name: str) -> bool:
    """Return whether a column that `extract` has read as numbers is written with percent signs."""
    content = sheet.columns[name]
    return not cells.is_numeric(content) and any(
        cells.text(cell).endswith("%") for cell in set(content[:1000].tolist())
    )


def check_percentages(sheet: Sheet, coding: Coding, values: Values, names: Mapping[str, str]) -> None:
    """Reject a later file that seems to hold fractions where the training data had percentages, or the reverse."""
    for (name, usual), column in zip(coding.numbers.items(), values.x.T, strict=True):
        was = name in coding.percentages
        if name not in names or was == in_percent(sheet, names[name]) or np.isnan(column).all():
            continue
        found = float(np.nanmedian(column))
        if abs(found * (100 if was else 0.01) - usual) < abs(found - usual):
            unit = "not in percent" if was else "in percent"
            raise InputError(
                f"{sheet.where}: column {sheet.show(names[name])} is {unit}, unlike the training "
                f"data, and its values lie near {found:g}, not {usual:g}; write it as the training data does"
            )


def learn(
    sheet: Sheet, roles: Roles, values: Values, rows: Index, clock: str | None = None
) -> tuple[Coding, list[str]]:
    """Learn medians and categories from `rows`. Return the coding, and notes for the user.

    `clock` is the column that times a recording. It has a note of its own, so it is not listed as dropped.
    """
    dropped, categories = dict(roles.dropped), {}
    for name, words in values.words.items():
        seen = tuple(sorted(set(words[rows].tolist()) - {""}))
        if (
            name in roles.asked
            or is_ticked(words[rows])
            or 2 <= len(seen) <= min(MAX_CATEGORIES, max(2, len(rows) // 2))
        ):
            categories[name] = seen
        else:
            dropped[name] = f"text with {counted(len(seen), 'distinct value')}"
    fills = dict(zip(roles.numbers, _medians(values.x[rows]).tolist(), strict=True))
    coding = Coding(
        columns=sheet.names,
        named=sheet.named,
        label=roles.label,
        numbers=fills,
        categories=categories,
        percentages=tuple(name for name in roles.numbers if in_percent(sheet, name)),
        from_takes=sheet.takes is not None,
    )
    if not coding.features:
        why = f"; dropped {_reasons(sheet, dropped)}" if dropped else ""
        raise InputError(f"{sheet.where} has no feature columns{why}")
    check_size(sheet.where, len(sheet), coding.features)
    notes = []
    if listed := {name: why for name, why in dropped.items() if name != clock}:
        hint = "" if set(listed.values()) == {ASKED} else "; to use a column as a feature, name it in workload.keep"
        notes.append(f"dropped {counted(len(listed), 'column')}: {_reasons(sheet, listed)}{hint}")
    if categories:
        sizes = some(f"{sheet.show(name)} ({len(seen)})" for name, seen in categories.items())
        notes.append(f"text columns become one 0/1 feature per value: {sizes}")
    return coding, notes


def _reasons(sheet: Sheet, dropped: Mapping[str, str]) -> str:
    return some((f"{sheet.show(name)} ({why})" for name, why in dropped.items()), 20)


def _medians(x: NDArray[np.floating]) -> NDArray[np.floating]:
    """Return each column's lower median, which is one of its values, or 0 for an empty column."""
    ordered = x.T.copy()
    ordered.sort(axis=1)  # NaN sorts last
    present = np.count_nonzero(~np.isnan(ordered), axis=1)
    return np.asarray(np.nan_to_num(ordered[np.arange(len(ordered)), np.maximum(present - 1, 0) // 2]))


def apply(coding: Coding, values: Values) -> NDArray[np.floating]:
    x = values.x
    if (gaps := np.isnan(x)).any():
        x = np.where(gaps, np.array(list(coding.numbers.values()), x.dtype), x)
    flags = [values.words[name][:, None] == np.array(seen, object) for name, seen in coding.categories.items()]
    return np.hstack([x, *flags], dtype=x.dtype) if flags else x


def gaps(coding: Coding, values: Values, where: str = "") -> Iterator[str]:
    """Yield notes on the missing and unseen values that `apply` replaces in these rows."""

    def of(names: Collection[str]) -> str:
        noun = "column" if len(names) == 1 else "columns"
        return f"{noun} {some(map(repr if coding.named else str, names), 3)}"

    if (missing := np.isnan(values.x).sum(axis=0)).any():
        names = [name for name, count in zip(coding.numbers, missing, strict=True) if count]
        yield f"{counted(int(missing.sum()), 'missing value')}{where} filled with the training median, in {of(names)}"
    unseen = {}
    for name, seen in coding.categories.items():
        known = {*seen, ""} if len(seen) == 1 else set(seen)  # a column with one value and blanks
        if unknown := [word for word in values.words[name] if word not in known]:
            unseen[name] = unknown
    if words := [word for own in unseen.values() for word in own]:
        examples = some((repr(word) if word else "blank" for word in dict.fromkeys(words)), 3)
        yield (
            f"{counted(len(words), 'value')}{where} of {of(unseen)} not seen in training, "
            f"and coded as all zeros: {examples}"
        )
