"""Reading a folder's training and test rows, with a note on where the labels come from."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from archsim.datasets import cells, roles
from archsim.datasets.folders import edge_impulse, files, joining, listing, naming
from archsim.datasets.folders.edge_impulse import Info
from archsim.datasets.folders.listing import Listing
from archsim.datasets.source import Sheet, Source, counted, some
from archsim.errors import InputError
from archsim.schema.limits import MAX_CLASSES
from archsim.schema.workload import Workload

UNWINDOWED = "each row is classified alone; if the rows are the samples of recordings, set workload.window"

_FEWEST_PEOPLE = 3


@dataclass(frozen=True)
class Known:
    """What the training data tells the reader of a later folder."""

    columns: Collection[str]
    """The training data's column names. It is empty if that data has no header."""
    label: str | None
    """The label column of the training data, if it has one."""
    classes: Collection[str]
    from_takes: bool


@dataclass(frozen=True)
class _Take:
    name: str
    parts: naming.Parts
    is_test: bool
    info: Info | None
    """The recording's labels, once they are known."""
    subject: str | None = None


def of_training(folder: Path, found: Listing, workload: Workload) -> Source:
    takes, notes = _takes(folder, found, workload)
    train, test = ([take for take in takes if take.is_test == side] for side in (False, True))
    if not train:
        train, test = test, []
    source = "workload.pattern" if "{label}" in (workload.pattern or "") else edge_impulse.INFO
    is_told = any(take.info and take.info.classes for take in train)
    in_column = bool(workload.label) or (not is_told and _has_label_column(folder, train[0], workload))
    if in_column:
        train, test = ([replace(take, info=None) for take in side] for side in (train, test))
    elif is_told:
        train = _named_like(train, _classes(train))
    else:
        named = naming.of_training(folder, [take.parts for take in train], found.others)
        train, source = _labelled([replace(take, info=None) for take in train], named.labels), named.source
    labelling = ""
    if not in_column:
        if len(classes := _classes(train)) > MAX_CLASSES:
            raise InputError(f"{folder} has {len(classes):,} classes by {source}, and the limit is {MAX_CLASSES:,}")
        train = [take for take in train if take.info]
        test = _of_known_classes(_named_like(test, classes), classes, notes)
        sizes = some((f"{count:,} of {name!r}" for name, count in classes.items()), 12)
        labelling = f", labelled by {source}: {sizes}"
    if not test:
        train = _with_subjects(train)
    sheets = _read(folder, [*train, *test], workload, ())
    notes += _passed_over(found, sheets)
    own, tested = ({take.name: sheets[take.name] for take in side if take.name in sheets} for side in (train, test))
    if not own:
        raise InputError(f"the training files of {folder} hold no samples")
    if not workload.window and max(map(len, own.values())) > 1:
        notes.append(UNWINDOWED)
    sheet = joining.joined(str(folder), folder, own, workload)
    sheet = replace(sheet, notes=(f"read {counted(len(sheets), 'file')}{labelling}", *notes, *sheet.notes))
    if not tested:
        return Source(sheet)
    sheet = sheet.noting(f"the folder sets {counted(len(tested), 'file')} apart for the test")
    return Source(sheet, joining.joined(f"the test part of {folder}", folder, tested, workload))


def of_later(path: Path, found: Listing, workload: Workload, known: Known) -> Sheet:
    """Read recordings to test or classify, which need no labels. `path` is their folder, or a single recording."""
    folder = path if path.is_dir() else path.parent
    takes, _ = _takes(folder, found, workload)
    notes = []
    if (tested := [take for take in takes if take.is_test]) and len(tested) < len(takes):
        notes.append(f"{folder.name} has training and test files, and only the test files are used")
        unused = {take.name for take in takes if not take.is_test}
        takes, found = tested, replace(found, takes=[name for name in found.takes if name not in unused])
    takes = _named_like(takes, known.classes)
    if any(take.info and take.info.classes for take in takes):
        takes = [replace(take, info=take.info or Info(take.is_test, "")) for take in takes]
    else:
        takes = [replace(take, info=None) for take in takes]
    sheets = _read(folder, takes, workload, known.columns)
    if not sheets:
        raise InputError(f"{path} holds no samples")
    sheet = joining.joined(str(path), folder, sheets, workload)
    if known.label and sheet.find(known.label):
        sheet = replace(sheet, labels=None)
    return sheet.noting(*notes, *_passed_over(found, sheets))


def _takes(folder: Path, found: Listing, workload: Workload) -> tuple[list[_Take], list[str]]:
    """Return the recordings with any labels from `workload.pattern` or `info.labels`, and notes for the user."""
    infos = edge_impulse.read_infos(folder, found)
    sides, paths = naming.sides([naming.parts_of(name) for name in found.takes])
    if set(sides) == {"train"}:
        sides = ["test" if name in infos and infos[name].is_test else "train" for name in found.takes]
    tested = "test" if "test" in sides else "validation"
    notes = []
    if "validation" in sides:
        role = (
            "join the training files, from which validation is drawn" if tested == "test" else "are used for the test"
        )
        notes.append(f"the files that are set apart for validation {role}")
    takes = [
        _Take(name, parts, side == tested, infos.get(name))
        for name, parts, side in zip(found.takes, paths, sides, strict=True)
    ]
    if not workload.pattern:
        return takes, notes
    fitting = [
        replace(
            take,
            info=Info(take.is_test, fields["label"]) if "label" in fields else take.info,
            subject=fields.get("subject"),
        )
        for take, fields in zip(takes, naming.by_pattern(workload.pattern, paths), strict=True)
        if fields is not None
    ]
    if not fitting:
        raise InputError(f"workload.pattern={workload.pattern!r} matches no file in {folder}, such as {found.takes[0]}")
    return fitting, notes


def _has_label_column(folder: Path, take: _Take, workload: Workload) -> bool:
    sheet = files.read(folder / take.name, workload)
    if sheet is None:
        return False
    dropped = [own for name in workload.drop or () if (own := sheet.find(name))]
    return roles.named_like_label(sheet, dropped) is not None


def _classes(takes: Sequence[_Take]) -> Counter[str]:
    """Count the files of each class."""
    return Counter(sorted(label for take in takes if take.info for label in take.info.classes))


def _labelled(takes: Sequence[_Take], labels: Sequence[str | None]) -> list[_Take]:
    return [
        take if take.info or not label else replace(take, info=Info(take.is_test, cells.text(label)))
        for take, label in zip(takes, labels, strict=True)
    ]


def _named_like(takes: Sequence[_Take], classes: Collection[str]) -> list[_Take]:
    """Label the unlabelled recordings from their paths, if the paths name known classes."""
    if all(take.info for take in takes):
        return list(takes)
    named = naming.of_later([take.parts for take in takes], classes)
    return _labelled(takes, named.labels) if named else list(takes)


def _of_known_classes(test: Sequence[_Take], classes: Collection[str], notes: list[str]) -> list[_Take]:
    """Keep the test recordings of known classes. Test folders often also hold unlabelled recordings or anomalies."""
    known = set(map(cells.word, classes))
    kept = {
        take.name: take
        for take in test
        if take.info and take.info.classes and set(map(cells.word, take.info.classes)) <= known
    }
    if len(kept) < len(test):
        notes.append(f"skipped {counted(len(test) - len(kept), 'test file')} whose class has no training files")
    return list(kept.values())


def _with_subjects(takes: Sequence[_Take]) -> list[_Take]:
    """Add each recording's person, if the paths name enough people and the class does not determine the person."""
    people = naming.subjects([take.parts for take in takes])
    if people is None or takes[0].subject or len(set(people)) < _FEWEST_PEOPLE:
        return list(takes)
    labels = [take.info and take.info.label for take in takes]
    if len(set(zip(people, labels, strict=True))) == len(set(labels)):
        return list(takes)
    return [replace(take, subject=person) for take, person in zip(takes, people, strict=True)]


def _read(folder: Path, takes: Sequence[_Take], workload: Workload, known: Collection[str]) -> dict[str, Sheet]:
    sheets = files.read_all(folder, [take.name for take in takes], workload, known)
    sheets = joining.agreeing(sheets, workload) if sheets else sheets
    for take in (take for take in takes if take.name in sheets):
        rows = len(sheets[take.name])
        extras = {"subject": np.full(rows, take.subject, object)} if take.subject else {}
        sheets[take.name] = replace(
            sheets[take.name], labels=take.info.of_rows(rows) if take.info else None, extras=extras
        )
    return sheets


def _passed_over(found: Listing, sheets: Mapping[str, Sheet]) -> list[str]:
    """Return a note on the skipped files. Those that could be recordings come first, as they matter most."""
    others = [name for name in found.others if name.rpartition("/")[2] != edge_impulse.INFO]
    others.sort(key=lambda name: listing.suffix(Path(name)) not in (*listing.TEXT, *listing.EDGE_IMPULSE))
    unused = [*(name for name in found.takes if name not in sheets), *others]
    return [f"skipped {counted(len(unused), 'file')}: {some(unused, 8)}"] if unused else []
