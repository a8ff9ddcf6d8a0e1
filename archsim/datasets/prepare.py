"""From the sheets of a source to coded, labelled rows, with a note of each decision."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, coding, leaks, matching, roles
from archsim.datasets.coding import Values
from archsim.datasets.source import Index, Sheet, Source, counted, some
from archsim.datasets.split import complete, split
from archsim.errors import InputError
from archsim.schema.limits import MAX_CLASSES
from archsim.schema.workload import Coding, Dataset, Periods, Rows, Workload

_RARE_ROWS = 5
_MANY_CLASSES = 20
Names = NDArray[np.object_]


def dataset(source: Source, workload: Workload, seed: int, *, own: bool) -> Dataset:
    """`own` data is the user's, who is told more than about a built-in set."""
    sheet, apart = source
    if apart is not None and workload.test_share != Workload.model_fields["test_share"].default:
        raise InputError(f"workload.test_share would change nothing, as {workload.name} comes with its test rows")
    assigned, values, labels = _labelled(sheet, workload)
    rows, class_names, y = _classes(sheet, labels, assigned.label)
    train, validation, test = split(sheet, rows, y, workload, seed, apart is not None)
    if len(unseen := np.setdiff1d(y[rows], y[train])):
        raise InputError(f"{sheet.where}: class {class_names[unseen[0]]!r} comes too late to have training rows")
    code, learned = coding.learn(sheet, assigned, values, train)
    x = coding.apply(code, values)
    notes = [*sheet.notes, *assigned.notes, *learned, *coding.gaps(code, values), *_unlabelled(labels)]
    digested, all_y = [values], y
    if apart is None:
        tested = Rows(x[test], y[test])
    else:
        tested, other, test_notes = _test_rows(apart, code, class_names, workload)
        notes += [note for note in test_notes if note not in notes]
        digested, all_y = [values, other], np.concatenate([y, tested.y])
    training = Rows(x[train], y[train])
    if own:
        notes += _warnings(code, training, class_names, np.bincount(y[rows]))
        features = dict(zip(code.numbers, x.T, strict=False)) | {name: values.words[name] for name in code.categories}
        notes += leaks.notes({sheet.show(n): c for n, c in features.items()}, y, train, grouped=bool(workload.group))
    if own or workload.group or workload.time:
        notes.append(_how_split(workload, apart is not None))
    held = Rows(x[validation], y[validation])
    return Dataset(training, held, tested, class_names, _digest(digested, all_y), code, tuple(notes))


def periods(sheet: Sheet, workload: Workload, name: str) -> Periods:
    """Gaps are filled, and text is coded, from the file's first period, so that nothing is learned from a later one."""
    assigned, values, labels = _labelled(sheet, workload.model_copy(update={"period": name}))
    rows, class_names, y = _classes(sheet, labels, assigned.label)
    period = complete(sheet, rows, name, "period")[rows]
    code, learned = coding.learn(sheet, assigned, values, rows[period == period[0]])
    notes = (*sheet.notes, *assigned.notes, *learned, *coding.gaps(code, values), *_unlabelled(labels))
    whole = all(re.fullmatch(r"-?\d{1,18}", value) for value in set(period.tolist()))
    return Periods(coding.apply(code, values)[rows], y[rows], class_names, period.astype(int if whole else str), notes)


def recode(sheet: Sheet, code: Coding, workload: Workload, classes: Sequence[str]) -> tuple[Values, Names | None]:
    """Another file's features under a learned coding, and its labels, if it has any, spelt as `classes` are."""
    names, notes = matching.match(sheet, code, classes)
    values = replace(coding.extract(sheet, code.numbers, code.categories, names), notes=tuple(notes))
    label = names.get(code.label or "")
    if sheet.labels is None and label is None:
        if code.label is None and all(name in names and name not in code.numbers for name in classes):
            return values, coding.marked(sheet, classes, names)
        if not (label := roles.named_like_label(sheet, set(names.values()))):
            return values, None
    labels = _label_names(sheet, label, _is_verbatim(code.columns, code.label, workload))
    spelt = {name.casefold(): name for name in classes} | {name: name for name in classes}
    return values, cells.each(lambda name: spelt.get(name) or spelt.get(name.casefold(), name), labels)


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
    values, labels = recode(sheet, code, workload, class_names)
    if labels is None or not len(rows := np.flatnonzero(labels != "")):
        raise InputError(f"{sheet.where} has no labels to test against; `archsim predict` classifies such a file")
    index = {name: position for position, name in enumerate(class_names)}
    y = np.array([index.get(name, -1) for name in labels[rows]], np.intp)
    if len(unseen := rows[y < 0]):
        raise InputError(f"{sheet.at(unseen[0])}: class {labels[unseen[0]]!r} has test rows but no training rows")
    notes = [*sheet.notes, *coding.gaps(code, values, " of the test rows"), *_unlabelled(labels, "test row")]
    return Rows(coding.apply(code, values)[rows], y), values, notes


def _unlabelled(labels: Names, noun: str = "row") -> Iterator[str]:
    if count := int(np.count_nonzero(labels == "")):
        yield f"left out {counted(count, noun)} without a label (blank, ?, NA or the like)"


def _warnings(code: Coding, training: Rows, class_names: tuple[str, ...], sizes: Index) -> Iterator[str]:
    show = repr if code.named else str
    flat = np.ptp(training.x[:, : len(code.numbers)], axis=0) == 0
    if constant := [show(name) for name, is_flat in zip(code.numbers, flat, strict=True) if is_flat]:
        yield f"constant in the training rows, so costed but of no use: column {some(constant, 3)}"
    if rare := [f"{name!r} ({size})" for name, size in zip(class_names, sizes, strict=True) if size < _RARE_ROWS]:
        yield f"classes of under {_RARE_ROWS} rows are trained on, but barely tested: {some(rare)}"
    spellings: dict[str, list[str]] = {}
    for name in class_names:
        spellings.setdefault(cells.word(name), []).append(repr(name))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"these are spelt almost alike, but count as different classes: {some(alike, 3)}"


def _how_split(workload: Workload, test_given: bool) -> str:
    held = "the test rows were given separately; validation rows are" if test_given else "validation and test rows are"
    if workload.group:
        return f"{held} whole groups of {workload.group!r}"
    return f"{held} the latest by {workload.time!r}" if workload.time else f"{held} drawn at random from each class"


def _digest(parts: Sequence[Values], y: Index) -> str:
    digest = hashlib.sha256(repr([part.x.shape for part in parts]).encode())
    for array in (*(part.x for part in parts), y.astype(np.int64)):
        digest.update(np.ascontiguousarray(array).ravel().data)
    for words in (words for part in parts for words in part.words.values()):
        digest.update("\0".join(words).encode(errors="replace"))
    return digest.hexdigest()[:16]
