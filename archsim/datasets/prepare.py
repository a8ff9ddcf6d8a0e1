"""Turning a source's sheets into coded, labelled rows, with a note on each decision."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, coding, examples, given_test, leaks, relations, roles, windows
from archsim.datasets.coding import Values
from archsim.datasets.examples import Examples
from archsim.datasets.source import Index, Sheet, Source, some
from archsim.datasets.split import Parts, Splitter
from archsim.errors import InputError
from archsim.schema.workload import Coding, Dataset, Fold, Periods, Rows, Workload

_RARE_ROWS = 5


@dataclass(frozen=True, eq=False)
class Table:
    """A source whose rows are labelled and cut into any windows.

    Nothing is learned yet, so every split can share it.
    """

    examples: Examples
    apart: Sheet | None
    """The test rows, if they are given separately."""
    own: bool
    """Whether the data is the user's own. Such data gets more notes than a named data set."""
    splitter: Splitter

    def split(self, seed: int) -> Dataset:
        found, splitter, workload = self.examples, self.splitter, self.splitter.workload
        parts = self._parts(seed)
        code, learned, x = self._learn(parts.train)
        train, validation, test = self._rows(x, parts)
        notes = [*found.sheet.notes, *found.roles.notes, *learned, *coding.gaps(code, found.values), *found.notes]
        digested, all_y = [found.values], found.y
        if self.apart is not None:
            given = given_test.read(self.apart, code, found.class_names, splitter)
            if unrelated := given_test.without_related(found, splitter, given):
                return replace(self, examples=unrelated[0], splitter=unrelated[1]).split(seed)
            test = given.rows
            notes += [note for note in given.notes if note not in notes]
            digested, all_y = [found.values, given.values], np.concatenate([found.y, test.y])
        if self.own:
            notes += _warnings(code, x[self._samples(parts.train)], found.class_names, np.bincount(found.y[found.rows]))
            notes += self._leaks(code, x, parts.train)
        if self.own or splitter.way != "class" or splitter.origins is not None:
            notes.append(splitter.describe(self.apart is not None))
        if workload.folds:
            pooled = "data" if self.apart is None else "training rows"
            notes.append(
                f"accuracy pools {len(splitter.folds(seed))} folds of the {pooled}, "
                "each split in the same way and trained separately; the costs and the saved model come from one split"
            )
        return replace(
            self._dataset(train, validation, test, code, parts, _digest(digested, all_y)),
            notes=tuple(notes),
            folds=partial(self._folds, seed) if workload.folds else None,
            safeguards=(*found.safeguards, *splitter.safeguards(seed, self.apart is not None)),
            has_own_test=self.apart is not None,
        )

    def _parts(self, seed: int) -> Parts:
        splitter, y = self.splitter, self.examples.y
        parts = splitter.split(seed, self.apart is not None)
        if len(unseen := np.setdiff1d(y[self.examples.rows], y[parts.train])):
            noun = "windows" if splitter.cut else "rows"
            why = (
                "first appears too late" if splitter.workload.time else f"has too few {noun} outside the held-out part"
            )
            name = self.examples.class_names[unseen[0]]
            raise InputError(f"{splitter.where}: class {name!r} {why} to have training rows")
        return parts

    def _folds(self, seed: int) -> Iterator[Fold]:
        """Yield the folds, each coded from its own training rows.

        Test rows that were given separately are in no fold.
        """
        fingerprint = _digest([self.examples.values], self.examples.y)
        for parts in self.splitter.folds(seed):
            code, _, x = self._learn(parts.train)
            *known, test = self._rows(x, parts)
            classes = np.unique(known[0].y)
            train, validation = (Rows(rows.x, np.searchsorted(classes, rows.y)) for rows in known)
            names = tuple(self.examples.class_names[label] for label in classes)
            dataset = self._dataset(train, validation, validation, code, parts, fingerprint)
            yield Fold(replace(dataset, class_names=names), classes, test)

    def _dataset(self, train: Rows, validation: Rows, test: Rows, code: Coding, parts: Parts, digest: str) -> Dataset:
        return Dataset(
            train,
            validation,
            test,
            self.examples.class_names,
            digest,
            code,
            windowing=code.windowing,
            at_random=self.splitter.way == "class",
            copies=None if self.splitter.origins is None else self.splitter.firsts(parts.train),
            takes=self.splitter.firsts_of_takes(parts.train),
        )

    def _samples(self, rows: Index) -> Index:
        return windows.covered(rows, self.splitter.cut.window) if self.splitter.cut else rows

    def _learn(self, train: Index) -> tuple[Coding, list[str], NDArray[np.floating]]:
        """Learn a coding from `train`. Return it with its notes and the whole table's features."""
        found = self.examples
        timing = found.recordings and found.recordings.timing
        clock = timing.clock.column if timing else None
        code, notes = coding.learn(found.sheet, found.roles, found.values, self._samples(train), clock)
        if divided := found.recordings:
            cut = divided.cut
            windows.check_size(found.sheet.where, len(cut.starts), cut.samples, code.features)
            keys = {
                "window": cut.samples,
                "hop": cut.hop // cut.decimation,
                "breaks": found.breaks,
                "sampling": divided.sampling.slowed(cut.decimation),
                "decimation": cut.decimation,
            }
            code = code.model_copy(update=keys)
        return code, notes, coding.apply(code, found.values)

    def _rows(self, x: NDArray[np.floating], parts: Parts) -> tuple[Rows, Rows, Rows]:
        cut = self.examples.cut

        def taken(rows: Index) -> Rows:
            return Rows(cut.gather(x, rows) if cut else x[rows], self.examples.y[rows])

        train, validation, test = map(taken, parts)
        if group := self.splitter.group:
            test = replace(test, groups=group.names[parts.test])
        return train, validation, test

    def _leaks(self, code: Coding, x: NDArray[np.floating], train: Index) -> Iterator[str]:
        found = self.examples
        columns = dict(zip(code.numbers, x.T, strict=False)) | {n: found.values.words[n] for n in code.categories}
        # Duplicates are left out, because each would agree with its original in every column.
        train = train[np.unique(self.splitter.firsts(train))]
        return leaks.notes({found.sheet.show(name): column for name, column in columns.items()}, found.y, train)


def table(source: Source, workload: Workload, *, own: bool) -> Table:
    sheet, apart = source
    if apart is not None and workload.test_share != Workload.model_fields["test_share"].default:
        raise InputError(f"workload.test_share would change nothing, as {workload.name} comes with its test rows")
    found = examples.of_rows(sheet, workload)
    if workload.window:
        found = examples.of_windows(found, workload, workload.window)
    found, splitter = relations.splitter(found, workload, test_given=apart is not None)
    return Table(found, apart, own, splitter)


def periods(sheet: Sheet, workload: Workload, name: str) -> Periods:
    """Load rows with their periods. The coding is learned from the first period, so that later ones cannot leak."""
    found = examples.of_rows(sheet, workload.model_copy(update={"period": name}))
    rows, values = found.rows, found.values
    period = roles.complete(sheet, rows, name, "period")[rows]
    code, learned = coding.learn(sheet, found.roles, values, rows[period == period[0]])
    notes = (*sheet.notes, *found.roles.notes, *learned, *coding.gaps(code, values), *found.notes)
    whole = all(re.fullmatch(r"-?\d{1,18}", value) for value in set(period.tolist()))
    x = coding.apply(code, values)[rows]
    return Periods(x, found.y[rows], found.class_names, period.astype(int if whole else str), notes)


def _warnings(
    code: Coding, training: NDArray[np.floating], class_names: tuple[str, ...], sizes: Index
) -> Iterator[str]:
    show = repr if code.named else str
    flat = np.ptp(training[:, : len(code.numbers)], axis=0) == 0
    if constant := [show(name) for name, is_flat in zip(code.numbers, flat, strict=True) if is_flat]:
        yield f"column {some(constant, 3)} is constant in the training rows, so it adds cost but no information"
    if rare := [f"{name!r} ({size})" for name, size in zip(class_names, sizes, strict=True) if size < _RARE_ROWS]:
        yield f"classes of under {_RARE_ROWS} rows are trained on, but barely tested: {some(rare)}"
    spellings: dict[str, list[str]] = {}
    for name in class_names:
        spellings.setdefault(cells.word(name), []).append(repr(name))
    if alike := [" and ".join(names) for names in spellings.values() if len(names) > 1]:
        yield f"these labels are spelt almost alike, but count as different classes: {some(alike, 3)}"


def _digest(parts: Sequence[Values], y: Index) -> str:
    digest = hashlib.sha256(repr([part.x.shape for part in parts]).encode())
    for array in (*(part.x for part in parts), y.astype(np.int64)):
        digest.update(np.ascontiguousarray(array).ravel().data)
    for words in (words for part in parts for words in part.words.values()):
        digest.update("\0".join(words).encode(errors="replace"))
    return digest.hexdigest()[:16]
