"""From the sheets of a source to coded, labelled rows, with a note of each decision."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, coding, leaks, matching, roles, windows
from archsim.datasets.coding import Values
from archsim.datasets.source import Index, Sheet, Source, counted, some
from archsim.datasets.split import Parts, Splitter, complete, splitter
from archsim.errors import InputError
from archsim.schema.limits import MAX_CLASSES
from archsim.schema.workload import Coding, Dataset, Fold, Periods, Rows, Windowing, Workload

_RARE_ROWS = 5
_MANY_CLASSES = 20
Names = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class Table:
    """A source whose rows are labelled, and cut into any windows. It has learned nothing, so any split can use it."""

    source: Source
    own: bool
    """The data is the user's, who is told more than about a built-in set."""
    roles: roles.Roles
    values: Values
    class_names: tuple[str, ...]
    splitter: Splitter
    notes: tuple[str, ...]

    def split(self, seed: int) -> Dataset:
        (sheet, apart), values, names = self.source, self.values, self.class_names
        workload, y = self.splitter.workload, self.splitter.y
        parts = self.splitter.split(seed, apart is not None)
        if len(unseen := np.setdiff1d(y[self.splitter.rows], y[parts.train])):
            why = "comes too late" if workload.time else "has too few windows, clear of those held out,"
            raise InputError(f"{sheet.where}: class {names[unseen[0]]!r} {why} to have training rows")
        code, learned, x = self._learn(parts.train)
        train, validation, test = self._rows(x, code, parts)
        notes = [*sheet.notes, *self.roles.notes, *learned, *coding.gaps(code, values), *self.notes]
        digested, all_y = [values], y
        if apart is not None:
            test, other, test_notes = _test_rows(apart, code, names, workload)
            notes += [note for note in test_notes if note not in notes]
            digested, all_y = [values, other], np.concatenate([y, test.y])
        if self.own:
            notes += _warnings(code, x[self._samples(parts.train)], names, np.bincount(y[self.splitter.rows]))
            notes += self._leaks(code, x, parts.train)
        if self.own or self.splitter.way != "class":
            notes.append(self.splitter.describe(apart is not None))
        if workload.folds:
            notes.append(
                f"accuracy pools {len(self.splitter.folds(seed))} folds of the {'training rows' if apart else 'data'}, "
                "each divided in that way and learned afresh; the costs and the saved model come from one split"
            )
        fingerprint, folds = _digest(digested, all_y), partial(self._folds, seed) if workload.folds else None
        return Dataset(
            train, validation, test, names, fingerprint, code, tuple(notes), _windowing(code), folds, self._at_random
        )

    def _folds(self, seed: int) -> Iterator[Fold]:
        """Each is coded from its own training rows, when it is asked for. Test rows that came apart are in none."""
        fingerprint = _digest([self.values], self.splitter.y)
        for parts in self.splitter.folds(seed):
            code, _, x = self._learn(parts.train)
            *known, test = self._rows(x, code, parts)
            classes = np.unique(known[0].y)
            train, validation = (Rows(rows.x, np.searchsorted(classes, rows.y)) for rows in known)
            names = tuple(self.class_names[label] for label in classes)
            yield Fold(
                Dataset(
                    train, validation, validation, names, fingerprint, code, (), _windowing(code), None, self._at_random
                ),
                classes,
                test,
            )

    @property
    def _at_random(self) -> bool:
        return self.splitter.way == "class"

    def _samples(self, rows: Index) -> Index:
        return windows.covered(rows, self.splitter.cut.window) if self.splitter.cut else rows

    def _learn(self, train: Index) -> tuple[Coding, list[str], NDArray[np.floating]]:
        """The coding, the notes on it, and the whole table under it."""
        sheet, workload = self.source.train, self.splitter.workload
        code, notes = coding.learn(sheet, self.roles, self.values, self._samples(train))
        if cut := self.splitter.cut:
            windows.check_size(sheet.where, len(cut.starts), cut.window, code.features)
            code = code.model_copy(update={"window": cut.window, "hop": cut.hop, "breaks": _breaks(sheet, workload)})
        return code, notes, coding.apply(code, self.values)

    def _rows(self, x: NDArray[np.floating], code: Coding, parts: Parts) -> tuple[Rows, Rows, Rows]:
        train, validation, test = (Rows(_take(x, part, code), self.splitter.y[part]) for part in parts)
        if group := self.splitter.workload.group:
            test = replace(test, groups=cells.label_names(roles.values(self.source.train, group, "group")[parts.test]))
        return train, validation, test

    def _leaks(self, code: Coding, x: NDArray[np.floating], train: Index) -> Iterator[str]:
        sheet, y, workload = self.source.train, self.splitter.y, self.splitter.workload
        columns = dict(zip(code.numbers, x.T, strict=False)) | {n: self.values.words[n] for n in code.categories}
        shown = {sheet.show(name): column for name, column in columns.items()}
        yield from leaks.notes(shown, y, train, grouped=bool(workload.group))
        if self.splitter.way == "class":
            yield from leaks.series(x[:, : len(code.numbers)], y)
        named = [sheet.show(name) for name, why in self.roles.dropped.items() if why == roles.NO_SIGNAL]
        yield from leaks.unheeded(named, workload)


def table(source: Source, workload: Workload, *, own: bool) -> Table:
    sheet, apart = source
    if apart is not None and workload.test_share != Workload.model_fields["test_share"].default:
        raise InputError(f"workload.test_share would change nothing, as {workload.name} comes with its test rows")
    cut, notes = None, list[str]()
    if workload.subjects and not (workload.group or workload.time):
        workload = workload.model_copy(update={"group": _subjects(source, workload.subjects)})
        notes += ["the data names too few subjects to validate on unseen ones"] * (not workload.group)
    assigned, values, labels = _labelled(sheet, workload)
    rows, class_names, y = _classes(sheet, labels, assigned.label)
    if workload.window:
        if workload.recording:
            complete(sheet, rows, workload.recording, "recording")
        breaks = [roles.values(sheet, name, "recording") for name in _breaks(sheet, workload)]
        cut = windows.cut(sheet, breaks, workload.window, workload.hop or workload.window // 2, len(assigned.numbers))
        in_rows, labels = class_names, np.full(len(sheet), "", object)
        labels[cut.starts] = np.array([*class_names, ""], object)[cut.labels(y)]
        if len(kept := set(labels[cut.starts].tolist()) - {""}) < 2:
            raise InputError(f"{sheet.where}: under 2 classes are the commonest in any window; lower workload.window")
        rows, class_names, y = _classes(sheet, labels, assigned.label)
        notes += [*cut.notes(), *_unlabelled(labels[cut.starts], "window")]
        if lost := [repr(name) for name in in_rows if name not in kept]:
            notes.append(f"left out class {some(lost)}, which is the commonest in no window")
    else:
        notes += _unlabelled(labels)
    return Table(source, own, assigned, values, class_names, splitter(sheet, rows, y, workload, cut), tuple(notes))


def _subjects(source: Source, names: Sequence[str]) -> str | None:
    """The first of `names` that tells enough people apart to give one to each set of rows."""
    sheet, needed = source.train, 2 + (source.test is None)
    found = (name for name in names if name.lower() in sheet.extras or sheet.find(name))
    return next((n for n in found if len(set(roles.values(sheet, n, "subjects").tolist())) >= needed), None)


def periods(sheet: Sheet, workload: Workload, name: str) -> Periods:
    """Gaps are filled, and text is coded, from the file's first period, so that nothing is learned from a later one."""
    assigned, values, labels = _labelled(sheet, workload.model_copy(update={"period": name}))
    rows, class_names, y = _classes(sheet, labels, assigned.label)
    period = complete(sheet, rows, name, "period")[rows]
    code, learned = coding.learn(sheet, assigned, values, rows[period == period[0]])
    notes = (*sheet.notes, *assigned.notes, *learned, *coding.gaps(code, values), *_unlabelled(labels))
    whole = all(re.fullmatch(r"-?\d{1,18}", value) for value in set(period.tolist()))
    return Periods(coding.apply(code, values)[rows], y[rows], class_names, period.astype(int if whole else str), notes)


@dataclass(frozen=True, eq=False)
class Recoded:
    """Another file under a learned coding. It has a row for each of the file's, or for each window."""

    x: NDArray[np.floating]
    labels: Names | None
    """Spelt as the classes are, with "" for none."""
    first_rows: Index
    values: Values
    notes: list[str]


def recode(
    sheet: Sheet,
    code: Coding,
    workload: Workload,
    classes: Sequence[str],
    where: str = "",
    recording: str | None = None,
) -> Recoded:
    """`where` follows "values" in the notes. `recording` is a column of this file that replaces `code.breaks`."""
    names, notes = matching.match(sheet, code, classes)
    values = coding.extract(sheet, code.numbers, code.categories, names)
    labels = _own_labels(sheet, code, workload, classes, names)
    x, notes = coding.apply(code, values), [*sheet.notes, *notes, *coding.gaps(code, values, where)]
    if code.window is None or code.hop is None:
        return Recoded(x, labels, np.arange(len(x)), values, notes)
    found = {name: _column(sheet, name, names) for name in code.breaks}
    if recording:
        found = {recording: roles.values(sheet, recording, "recording")}
    breaks = [column for column in found.values() if column is not None]
    cut = windows.cut(sheet, breaks, code.window, code.hop, code.features)
    if absent := [repr(name) for name, column in found.items() if column is None]:
        notes.append(f"{sheet.where} has no column {some(absent)}, so a window may span two recordings")
    if labels is not None:
        known, codes = cells.coded(labels[labels != ""])
        y = np.full(len(labels), -1, np.intp)
        y[labels != ""] = codes
        labels = np.array([*known, ""], object)[cut.labels(y)]
    return Recoded(_take(x, cut.starts, code), labels, cut.starts, values, [*notes, *cut.notes()])


def _own_labels(
    sheet: Sheet, code: Coding, workload: Workload, classes: Sequence[str], names: Mapping[str, str]
) -> Names | None:
    label = names.get(code.label or "")
    if sheet.labels is None and label is None:
        if code.label is None and all(name in names and name not in code.numbers for name in classes):
            return coding.marked(sheet, classes, names)
        if not (label := roles.named_like_label(sheet, set(names.values()))):
            return None
    labels = _label_names(sheet, label, _is_verbatim(code.columns, code.label, workload))
    spelt = {name.casefold(): name for name in classes} | {name: name for name in classes}
    return cells.each(lambda name: spelt.get(name) or spelt.get(name.casefold(), name), labels)


def _breaks(sheet: Sheet, workload: Workload) -> tuple[str, ...]:
    """The columns, or further arrays, whose changes no window may cross."""
    given = {key: name for key in ("group", "recording") if (name := getattr(workload, key))}
    return tuple(dict.fromkeys(roles.name_of(sheet, name, key) for key, name in given.items()))


def _column(sheet: Sheet, name: str, names: Mapping[str, str]) -> cells.Cells | None:
    """A later file's column or array for the training file's `name`."""
    own = names.get(name) or (sheet.find(name) if sheet.named else None)
    return sheet.columns[own] if own else sheet.extras.get(name.lower())


def _windowing(code: Coding) -> Windowing | None:
    return Windowing(code.features, code.window, code.hop) if code.window and code.hop else None


def _take(x: NDArray[np.floating], rows: Index, code: Coding) -> NDArray[np.floating]:
    return x[rows] if code.window is None else windows.gather(x, rows, code.window)


def _labelled(sheet: Sheet, workload: Workload) -> tuple[roles.Roles, Values, Names]:
    assigned = roles.assign(sheet, workload)
    verbatim = _is_verbatim(sheet.names, assigned.label, workload)
    labels = (
        coding.marked(sheet, assigned.one_hot) if assigned.one_hot else _label_names(sheet, assigned.label, verbatim)
    )
    switches = {name.lower(): name for name in sorted(set(labels.tolist())) if name.lower() in ("true", "false")}
    if switches and not verbatim:
        labels = cells.each(lambda name: switches.get(name.lower(), name), labels)
    fractions = {name for name in set(labels.tolist()) if cells.NUMBER.fullmatch(name) and float(name) % 1 != 0}
    if fractions and not (verbatim or assigned.one_hot or assigned.label in sheet.nominal):
        row = next(row for row, name in enumerate(labels) if name in fractions)
        hint = "; choose the label column with workload.label" if assigned.label else ""
        raise InputError(f"{sheet.at(row, assigned.label)}: the label is {labels[row]}, which is no class{hint}")
    return assigned, coding.extract(sheet, assigned.numbers, assigned.text), labels


def _is_verbatim(columns: Sequence[str], label: str | None, workload: Workload) -> bool:
    """Naming the label column in `workload.text` makes classes even of NA and 0.5."""
    spellings = {cells.plain(label), str(columns.index(label) + 1)} if label else set()
    return any(cells.plain(name) in spellings for name in workload.text or ())


def _label_names(sheet: Sheet, label: str | None, verbatim: bool) -> Names:
    return cells.label_names(sheet.columns[label or ""] if sheet.labels is None else sheet.labels, verbatim)


def _classes(sheet: Sheet, labels: Names, label: str | None) -> tuple[Index, tuple[str, ...], Index]:
    """The rows that have a label, the classes, and every row's class or else -1."""
    rows = np.flatnonzero(labels != "")
    names, codes = cells.coded(labels[rows])
    found = f"{sheet.where} has {counted(len(names), 'distinct label')} in {counted(len(labels), 'row')}"
    hint = f"; the label is column {sheet.show(label)}, and workload.label picks another" if label else ""
    if not 2 <= len(names) <= MAX_CLASSES:
        raise InputError(f"{found}, but archsim takes 2 to {MAX_CLASSES:,}{hint}")
    if len(names) > max(_MANY_CLASSES, len(rows) / 2):
        raise InputError(f"{found}, too many to be classes{hint}")
    y = np.full(len(labels), -1, np.intp)
    y[rows] = codes
    return rows, names, y


def _test_rows(
    sheet: Sheet, code: Coding, class_names: tuple[str, ...], workload: Workload
) -> tuple[Rows, Values, list[str]]:
    other = recode(sheet, code, workload, class_names, " of the test rows")
    if (labels := other.labels) is None or not len(rows := np.flatnonzero(labels != "")):
        raise InputError(f"{sheet.where} has no labels to test against; `archsim predict` classifies such a file")
    index = {name: position for position, name in enumerate(class_names)}
    y = np.array([index.get(name, -1) for name in labels[rows]], np.intp)
    if len(unseen := rows[y < 0]):
        place = sheet.at(other.first_rows[unseen[0]])
        raise InputError(f"{place}: class {labels[unseen[0]]!r} has test rows but no training rows")
    notes = [*other.notes, *_unlabelled(labels, "test window" if code.window else "test row")]
    group = _column(sheet, workload.group, {}) if workload.group else None
    groups = None if group is None else cells.label_names(group[other.first_rows[rows]])
    return Rows(other.x[rows], y, groups=groups), other.values, notes


def _unlabelled(labels: Names, noun: str = "row") -> Iterator[str]:
    if count := int(np.count_nonzero(labels == "")):
        yield f"left out {counted(count, noun)} without a label (blank, ?, NA or the like)"


def _warnings(
    code: Coding, training: NDArray[np.floating], class_names: tuple[str, ...], sizes: Index
) -> Iterator[str]:
    show = repr if code.named else str
    flat = np.ptp(training[:, : len(code.numbers)], axis=0) == 0
    if constant := [show(name) for name, is_flat in zip(code.numbers, flat, strict=True) if is_flat]:
        yield f"constant in the training rows, so costed but of no use: column {some(constant, 3)}"
    if rare := [f"{name!r} ({size})" for name, size in zip(class_names, sizes, strict=True) if size < _RARE_ROWS]:
        yield f"classes of under {_RARE_ROWS} rows are trained on, but barely tested: {some(rare)}"
    spellings: dict[str, list[str]] = {}
    for name in class_names:
        spellings.setdefault(cells.word(name), []).append(repr(name))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"these are spelt almost alike, but count as different classes: {some(alike, 3)}"


def _digest(parts: Sequence[Values], y: Index) -> str:
    digest = hashlib.sha256(repr([part.x.shape for part in parts]).encode())
    for array in (*(part.x for part in parts), y.astype(np.int64)):
        digest.update(np.ascontiguousarray(array).ravel().data)
    for words in (words for part in parts for words in part.words.values()):
        digest.update("\0".join(words).encode(errors="replace"))
    return digest.hexdigest()[:16]
