"""Splitting rows into training, validation and test rows by class, group, time, recording or contiguous block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import windows
from archsim.datasets.groups import RANDOM, Grouping
from archsim.datasets.source import Index
from archsim.datasets.windows import Cut
from archsim.errors import InputError
from archsim.schema.limits import MAX_FOLDS
from archsim.schema.workload import Workload


class Level(NamedTuple):
    """Runs of rows that a held-out block keeps whole if it can."""

    runs: Index
    """For every row of the table, the number of its run."""
    most: float
    """The largest fraction of a class that may be held out to keep the runs whole."""
    name: str | None = None
    """A name for the runs. Named runs are not divided between folds either, even if that leaves too few folds."""


class Parts(NamedTuple):
    train: Index
    validation: Index
    test: Index


@dataclass(frozen=True, eq=False)
class Splitter:
    """Divides `rows`, whose classes are `y[rows]`. With a `cut`, they are the first rows of windows."""

    where: str
    rows: Index
    y: Index
    workload: Workload
    way: Literal["class", "group", "time", "recording", "stretch"]
    keys: NDArray[Any]
    """For every row of the table, the group, time, recording or position by which it is split."""
    cut: Cut | None
    reach: int = 1
    """Two of `rows` share samples if they are less than this far apart."""
    origins: Index | None = None
    """For every row of the table, the first row that it duplicates. It is None if there are no duplicates."""
    group: Grouping | None = None
    levels: tuple[Level, ...] = ()
    """The runs to keep whole, from the longest to the shortest."""
    margin: int = 0
    """Rows that are less than this far from their class's held-out block resemble it, and are not trained on."""
    stratified: bool = True
    """Whether each recording counts for its commonest class."""

    def split(self, seed: int, test_given: bool) -> Parts:
        """Split the rows. With `test_given`, no test rows are held out."""
        rng, rows = np.random.default_rng(seed), self.rows
        train, test = (rows, rows[:0]) if test_given else self.hold_out(rows, self.workload.test_share, rng)
        train, validation = self.hold_out(train, self.workload.validation_share, rng)
        if not len(validation) and self.way == "class" and len(test) > 1:
            # With two rows per class, one is trained on, and the other serves for either validation or the test.
            validation, test = np.split(test, [max(1, len(test) // 3)])
        if not len(validation) or not (test_given or len(test)):
            raise self._too_few()
        return Parts(train, validation, test)

    def folds(self, seed: int) -> list[Parts]:
        """Return folds that test each row once.

        A split by time trains on earlier rows only, so its earliest block is never tested.
        """
        rng = np.random.default_rng([seed, 1])
        turns, found = self.turns(rng), list[Parts]()
        for turn in range(self.way == "time", turns.max() + 1):
            test, rest = self.rows[turns == turn], self.rows[turns < turn if self.way == "time" else turns != turn]
            train, validation = self.hold_out(self._clear_of(rest, test), self.workload.validation_share, rng)
            found.append(self._fold(train, validation, test, len(found) + 1))
        return found

    def _fold(self, train: Index, validation: Index, test: Index, number: int) -> Parts:
        validation = validation[np.isin(self.y[validation], self.y[train])]
        if not len(validation) or len(np.unique(self.y[train])) < 2:
            raise self._too_few(f"for fold {number} to train on two classes and validate")
        return Parts(train, validation, test)

    def turns(self, rng: np.random.Generator) -> Index:
        """Return the fold in which each row is tested."""
        y, keys, asked = self.y[self.rows], self.keys[self.rows], self.workload.folds
        if asked == "groups" and self.way != "group":
            raise InputError("workload.folds=groups needs workload.group, the column that names each row's group")
        units = _members(keys) if self.way in ("group", "recording") else []
        count = asked if isinstance(asked, int) else len(units)
        if count > MAX_FOLDS:
            raise InputError(
                f"{self.where} has {count:,} groups, but the limit is {MAX_FOLDS} folds; set workload.folds to a number"
            )
        turns = np.zeros(len(y), np.intp)
        if self.way == "time":
            turns = np.searchsorted(np.sort(keys), keys) * (count + 1) // len(keys)
        elif self.way == "stretch":
            for members in self._in_order(self.rows):
                turns[members] = self._stretch_turns(self.rows[members], count)
        elif self.way == "class":
            order, firsts = rng.permutation(len(y)), self.firsts(self.rows)
            order = order[firsts[order] == order]
            turns[order[np.argsort(y[order], kind="stable")]] = np.arange(len(order)) % count
            turns = turns[firsts]
        else:
            units = units if asked == "groups" else [units[index] for index in rng.permutation(len(units))]
            if self.way == "recording" and self.stratified:
                units.sort(key=lambda members: int(np.bincount(y[members]).argmax()))
            for place, members in enumerate(units):
                turns[members] = place % count
        if len(np.unique(turns)) < count + (self.way == "time"):
            raise self._too_few(f"for {count} folds")
        return turns

    def _held_out(self) -> str:
        return {
            "class": "drawn at random from each class",
            "group": f"whole groups of {self.group and self.group.column!r}",
            "time": f"the latest by {self.workload.time!r}",
            "recording": "whole recordings, drawn at random" + (" from each class" if self.stratified else ""),
            "stretch": "contiguous blocks of each class",
        }[self.way]

    def describe(self, test_given: bool) -> str:
        noun = "windows" if self.cut else "rows"
        held = f"the test {noun} were given separately; validation" if test_given else "validation and test"
        said = [f"{held} {noun} are {self._held_out()}"]
        if self.group and not self.workload.group:
            said[0] += " (the first part of each name)" if self.group.is_prefix else ""
            said[0] += f", of which there are {self.group.of_rows(self.rows).count:,}"
        if self.way == "stretch" and not self.cut:
            said[0] += ", because adjacent rows " + ("overlap" if self.reach > 1 else "are similar")
        if self.margin:
            said.append(f"the {noun} next to them are left out")
        elif self.way in ("time", "stretch") and self.reach > (self.cut.hop if self.cut else 1):
            said.append("a window that shares rows with them is left out")
        if self.origins is not None:
            copies = int(np.count_nonzero(self.origins[self.rows] != self.rows))
            said.append(f"duplicate {noun} ({copies:,}) stay on one side of the split")
        if self.way == "class" and self.cut and self.cut.hop < self.cut.window:
            said.append("they share samples with training windows, so new recordings will score lower")
        return "; ".join(said)

    def safeguards(self, seed: int, test_given: bool) -> Iterator[str]:
        """Yield the measures, from `origins` and `levels`, that changed this seed's split or its folds."""

        def parts(splitter: Splitter) -> list[list[int]]:
            splits = [splitter.split(seed, test_given), *(splitter.folds(seed) if self.workload.folds else ())]
            return [part.tolist() for split in splits for part in split]

        if self.origins is not None and parts(self) != parts(replace(self, origins=None)):
            yield "split with duplicates kept on one side"
        if self.cut and self.levels and parts(self) != parts(replace(self, levels=(), margin=0)):
            yield "recordings and runs of one class kept whole"

    def hold_out(self, rows: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
        """Hold out about `share` of `rows`. Return the remaining rows, shuffled, and the held-out rows."""
        y, keys = self.y[rows], self.keys[rows]
        if self.way == "class":
            return _by_class(rows, y, self.firsts(rows), share, rng)
        if self.way == "time":
            kept, held = _by_time(rows, keys, share, rng)
        elif self.way == "stretch":
            kept, held = self._by_stretch(rows, share, rng)
        else:
            kept, held = _by_group(rows, y, keys, share, rng, stratified=self.way == "recording" and self.stratified)
        return self._clear_of(kept, held), held

    def firsts(self, rows: Index) -> Index:
        """Return for each of `rows` the position among them of the first row that it duplicates."""
        if self.origins is None:
            return np.arange(len(rows))
        _, first, inverse = np.unique(self.origins[rows], return_index=True, return_inverse=True)
        return np.asarray(first[inverse], np.intp)

    def firsts_of_takes(self, rows: Index) -> Index | None:
        """Return for each of `rows` the position of its recording's first row, if whole recordings are drawn."""
        return None

    def _clear_of(self, kept: Index, held: Index) -> Index:
        """Return `kept` without the rows that overlap, duplicate or lie next to a held-out row."""
        clear = windows.are_clear(kept, held, self.reach)
        if self.origins is not None and len(held):
            clear &= windows.hold_no_copy(kept, held, self.cut.window if self.cut else 1, self.origins)
        if self.margin:
            # Each class gets an offset, so that no margin reaches from one class into another.
            places = self.keys + self.y * (self.keys.max() + 1 + self.margin)
            y, apart = self.y[kept], clear & windows.are_clear(places[kept], places[held], self.margin)
            # A class that would lose most of its rows to the margins keeps them.
            has_enough = np.bincount(y, apart) >= np.bincount(y, clear) / 2
            clear = np.where(has_enough[y], apart, clear)
        if not clear.any():
            raise self._too_few()
        return kept[clear]

    def _in_order(self, rows: Index) -> list[Index]:
        """Return for each class the positions of its rows among `rows`, from the earliest to the latest."""
        order = np.argsort(self.keys[rows])
        return [order[members] for members in _members(self.y[rows][order])]

    def _by_stretch(self, rows: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
        """Hold out `share` of every class as one contiguous block, at the same random position in each class."""
        place = rng.random()
        held: NDArray[np.bool_] = np.zeros(len(rows), bool)
        for members in self._in_order(rows):
            count = min(len(members) - 1, max(1, round(share * len(members))))
            whole = (_whole_runs(level.runs[rows[members]], count, max(level.most, share)) for level in self.levels)
            if spans := next(filter(None, whole), None):
                held[members[spans[int(place * len(spans))]]] = True
            else:
                first = int(place * (len(members) - count + 1))
                held[members[first : first + count]] = True
        return rng.permutation(rows[~held]), rows[held]

    def _stretch_turns(self, rows: Index, count: int) -> Index:
        """Divide one class's ordered rows into `count` blocks. A run belongs to the block that holds its middle."""
        for level in self.levels:
            edges = _edges(level.runs[rows])
            sizes = np.diff(edges)
            if sizes.max() <= len(rows) * (level.most if level.name else 1 / count):
                return np.repeat((edges[:-1] + sizes // 2) * count // len(rows), sizes)
        return np.arange(len(rows)) * count // len(rows)

    def _too_few(self, purpose: str = "to keep training, validation and test rows apart") -> InputError:
        stretches = "recordings or windows" if self.cut else "rows"
        unit = {"class": "rows per class", "time": "distinct times", "stretch": stretches}.get(self.way, f"{self.way}s")
        if self.group:
            unit += f" of {self.group.column!r}"
        unasked = (self.group and not self.workload.group) or self.origins is not None
        return InputError(f"{self.where} has too few {unit} {purpose}" + (f"; {RANDOM}" if unasked else ""))


def _by_class(rows: Index, y: Index, firsts: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Hold out `share` of every class, but never a class's last row. Duplicates follow their row in `firsts`."""
    order = rng.permutation(len(rows))
    drawn, sizes = order[firsts[order] == order], np.bincount(firsts, minlength=len(rows))
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    for label in np.unique(y[drawn]):
        members = drawn[y[drawn] == label]
        taken = np.cumsum(sizes[members])
        wanted = max(1, round(share * taken[-1]))
        held[members[: min(len(members) - 1, int(np.abs(taken - wanted).argmin()) + 1)]] = True
    shuffled = held[firsts][order]
    return rows[order[~shuffled]], rows[order[shuffled]]


def _by_group(
    rows: Index, y: Index, groups: Index, share: float, rng: np.random.Generator, *, stratified: bool
) -> tuple[Index, Index]:
    """Hold out `share` of the groups, skipping any group that holds all the remaining rows of a class.

    If `stratified`, a group counts for its commonest class, and each class gives that share of its groups.
    """
    members = _members(groups)
    strata = np.array([np.bincount(y[group]).argmax() if stratified else 0 for group in members])
    left, wanted = np.bincount(y), [max(1, round(share * count)) for count in np.bincount(strata).tolist()]
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    for group in rng.permutation(len(members)):
        taken = np.bincount(y[members[group]], minlength=len(left))
        if wanted[strata[group]] and np.all((taken < left) | (taken == 0)):
            held[members[group]], left = True, left - taken
            wanted[strata[group]] -= 1
    return rng.permutation(rows[~held]), rows[held]


def _members(keys: Index) -> list[Index]:
    """Return the positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _edges(runs: Index) -> Index:
    """Return where each run starts, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.diff(runs)) + 1, [len(runs)]])


def _whole_runs(runs: Index, count: int, most: float) -> list[slice]:
    """Return the blocks of whole runs that have about `count` rows, and at most the fraction `most` of all rows."""
    edges = _edges(runs)
    starts, wanted = edges[:-1], np.minimum(edges[:-1] + count, len(runs))
    after = np.searchsorted(edges, wanted)
    falls_short = (wanted - edges[after - 1] < edges[after] - wanted) & (edges[after - 1] > starts)
    stops = edges[after - falls_short]
    fitting = (stops - starts >= 0.6 * count) & (stops - starts <= most * len(runs))
    return list(map(slice, starts[fitting].tolist(), stops[fitting].tolist()))


def _by_time(rows: Index, times: NDArray[Any], share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Hold out the latest `share`. Rows with equal times stay together, and the earliest rows are always kept."""
    cut = np.sort(times)[-max(1, round(share * len(rows)))]
    held = (times >= cut) & (times > times.min())
    return rng.permutation(rows[~held]), rows[held]
