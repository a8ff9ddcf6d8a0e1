"""Choosing how to split the examples, based on how they are related."""

from dataclasses import fields, replace

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import clocks, copies, examples, groups, names, neighbours, roles, timing, windows
from archsim.datasets.examples import Examples
from archsim.datasets.groups import Grouping
from archsim.datasets.recordings import Recordings
from archsim.datasets.sample_split import SampleSplitter
from archsim.datasets.source import Index
from archsim.datasets.split import Level, Splitter
from archsim.errors import InputError
from archsim.schema.workload import Workload

_ENOUGH_RECORDINGS = 5
"""If a class has fewer recordings, drawing whole ones at random could leave too little of it to train on."""
_RECORDING_SHARE, _EPISODE_SHARE = 0.6, 0.4
"""The largest fraction of a class that is held out to keep a recording, or a run of one label, whole."""


def splitter(found: Examples, workload: Workload, *, test_given: bool) -> tuple[Examples, Splitter]:
    """Return the examples without the columns that name their groups, and the splitter for them."""
    if workload.is_independent:
        return found, Splitter(found.sheet.where, found.rows, found.y, workload, "class", found.y, cut=found.cut)
    if not found.recordings:
        found = found.dropping({each.column: roles.NO_SIGNAL for each in found.groupings if each.is_many})
    origins = _origins(found)
    needed = 2 if test_given else 3
    group = _group(found, workload, _originals(found, origins), needed)
    if group and not workload.group:
        fewer = found.dropping({group.column: "the group"})
        if group.column not in (workload.subjects or ()):
            fewer = fewer.guarded(f"split by {group.column!r}")
        origins = origins if fewer.values is found.values else _origins(fewer)
        found = fewer
    reach = found.window or 1
    plain = Splitter(found.sheet.where, found.rows, found.y, workload, "class", found.y, found.cut, reach, origins)
    if group and group.is_joined:
        found = found.guarded(f"spellings of one value of {group.column!r} joined")
    if group:
        plain = replace(plain, way="group", keys=group.codes, group=group)
    if workload.split == "samples" or (found.sheet.takes and found.recordings):
        return found, _of_samples(found, plain, needed)
    if group:
        return found, plain
    if found.sheet.takes and _is_whole(found.sheet.takes.file, found.rows, found.y, needed).any():
        return found, _of_samples(found, plain, needed)
    if workload.time:
        return found, replace(plain, way="time", keys=_times(found, workload.time))
    if found.recordings:
        return _of_recordings(found, found.recordings, plain)
    return _of_table(found, plain, workload)


def _origins(found: Examples) -> Index | None:
    return copies.find(found.values.features(found.roles.asked), found.y, found.window)


def _originals(found: Examples, origins: Index | None) -> Index:
    """Return the examples that do not duplicate an earlier one."""
    return found.rows if origins is None else found.rows[origins[found.rows] == found.rows]


def _group(found: Examples, workload: Workload, originals: Index, needed: int) -> Grouping | None:
    sheet = found.sheet
    if workload.group:
        roles.complete(sheet, found.rows, workload.group, "group")
        return groups.read(sheet, workload.group, "recording" if names.is_recording(workload.group) else "person")
    if workload.time:
        return None
    candidates = list(found.groupings)
    if found.recordings:
        asked = workload.recording and roles.name_of(sheet, workload.recording, "recording")
        candidates = [each for each in candidates if _holds_several_recordings(each, found.recordings, asked)]
    ignored = found.roles.left_out
    chosen = groups.choose(sheet, candidates, found.y, ignored, needed)
    if chosen or found.recordings:
        return chosen
    by_values = groups.by_values(sheet, found.roles, found.y, originals)
    return groups.choose(sheet, filter(None, [by_values]), found.y, ignored, needed) or groups.by_prefix(
        sheet, found.roles, found.y, originals
    )


def _holds_several_recordings(each: Grouping, divided: Recordings, asked: str | None) -> bool:
    """Return whether a group spans several recordings. An ID with one value per recording only names them."""
    if each.kind in ("person", "device"):
        return True
    is_session = each.count >= _ENOUGH_RECORDINGS and each.runs == each.count
    return each.column != asked and each.count <= divided.named.sum() / 2 and (each.kind == "id" or is_session)


def _times(found: Examples, name: str) -> NDArray[np.float64]:
    times, rows = clocks.for_splitting(found.sheet, found.rows, name), found.rows
    if found.recordings:
        falls = (np.diff(times[rows]) < 0) & (np.diff(np.cumsum(found.recordings.named)[rows]) == 0)
        if falls.any():
            raise InputError(
                f"{found.sheet.at(rows[1:][falls][0])}: the time goes backwards within a recording; "
                "sort the rows, or name the column that tells recordings apart in workload.recording"
            )
    return times


def _of_recordings(found: Examples, divided: Recordings, plain: Splitter) -> tuple[Examples, Splitter]:
    rows, y, cut = found.rows, found.y, divided.cut
    takes = _takes(divided)
    classes_in_takes = np.unique(np.stack([y[rows], takes[rows]]), axis=1)[0]
    fewest = np.bincount(classes_in_takes).min()
    if fewest >= _ENOUGH_RECORDINGS:
        return found, replace(plain, way="recording", keys=takes)
    if fewest >= 3 and len(classes_in_takes) > 1.5 * len(np.unique(takes[rows])):
        found = found.guarded("split by recording")
        return found, replace(plain, way="recording", keys=takes, stratified=False)
    levels = [Level(takes, _RECORDING_SHARE, "recordings")]
    if margin := _window_margin(found, cut):
        levels.append(Level(_episodes(rows, y, takes), _EPISODE_SHARE))
    levels.append(Level(cut.recordings, _EPISODE_SHARE))
    return found, replace(plain, way="stretch", keys=np.arange(len(y)), levels=tuple(levels), margin=margin)


def _takes(divided: Recordings) -> Index:
    """Number each row's recording. A pause does not end one here, and nor does a counter that wraps around."""
    restarts = divided.timing.restarts if divided.timing and not divided.timing.clock.is_counter else False
    return np.cumsum(divided.named | restarts, dtype=np.intp)


def _window_margin(found: Examples, cut: windows.Cut) -> int:
    """Return how many rows beside a held-out block start no training window. It is 0 unless windows are similar."""
    apart = found.rows[:: -(-cut.window // cut.hop)]
    if neighbours.windows_are_related(_summaries(found, apart, cut.window), found.y[apart]):
        return cut.window + _margin(len(found.rows)) * cut.hop
    return 0


def _of_samples(found: Examples, plain: Splitter, needed: int) -> SampleSplitter:
    """Split the samples independently of the windows. A class needs `needed` recordings to hold out whole ones."""
    divided, files = found.recordings, found.sheet.takes
    y = found.y if found.sample_y is None else found.sample_y
    rows = np.flatnonzero((y >= 0) & (divided.is_measured if divided else True))
    own = {field.name: getattr(plain, field.name) for field in fields(plain)}
    of_samples = replace(plain, rows=rows, y=y, cut=None, reach=1, origins=None)
    if plain.group:
        return SampleSplitter(**own, dividers=(of_samples,))
    if name := plain.workload.time:
        _times(found, name)
        times = clocks.for_splitting(found.sheet, rows, name)
        if files:
            _, first, inverse = np.unique(files.take[rows], return_index=True, return_inverse=True)
            times[rows] = times[rows[first[inverse]]]  # each row gets the start time of its recording
        own["way"] = "time"
        return SampleSplitter(**own, dividers=(replace(of_samples, way="time", keys=times),))

    takes = _takes(divided) if divided else np.zeros(len(y), np.intp)
    if files:
        # A file is divided into the recordings within it only if its class has few files.
        takes = np.where(_is_whole(files.file, rows, y, needed), 0, takes)
        takes = np.cumsum(timing.changes([files.file, takes], len(y)), dtype=np.intp)
    is_whole = _is_whole(takes, rows, y, needed)
    whole, rest = rows[is_whole[rows]], rows[~is_whole[rows]]
    dividers, ways = [], []
    if len(whole):
        is_by_class = len(_pairs(takes, whole, y)[0]) <= 1.5 * len(np.unique(takes[whole]))
        dividers.append(replace(of_samples, rows=whole, way="recording", keys=takes, stratified=is_by_class))
        ways.append("whole recordings, drawn at random" + " from each class" * is_by_class)
    if not len(rest):
        own |= {"way": "recording", "keys": takes}
        return SampleSplitter(**own, dividers=tuple(dividers), how=ways[0])
    levels = [Level(takes, _RECORDING_SHARE, "recordings"), Level(_episodes(rows, y, takes), _EPISODE_SHARE)]
    levels += [Level(divided.cut.recordings, _EPISODE_SHARE)] if divided else []
    places = np.arange(len(y))
    dividers.append(replace(of_samples, rows=rest, way="stretch", keys=places, levels=tuple(levels)))
    ways.append(f"contiguous blocks of each class that has fewer than {needed} recordings")
    margin = _window_margin(found, divided.cut) if divided else _margin(len(rows))
    # The keys are spaced so that no margin reaches from one recording into the next.
    own |= {"way": "stretch", "keys": places + takes * margin, "margin": margin}
    return SampleSplitter(**own, dividers=tuple(dividers), how=", and ".join(ways))


def _pairs(takes: Index, rows: Index, y: Index) -> tuple[Index, Index]:
    """Return the distinct pairs of recording and class among `rows`, as two arrays."""
    classes = int(y.max()) + 1
    return np.divmod(np.unique(takes[rows] * classes + y[rows]), classes)


def _is_whole(takes: Index, rows: Index, y: Index, needed: int) -> timing.Mask:
    """Mark the rows of each recording whose classes all occur in at least `needed` recordings."""
    owners, classes = _pairs(takes, rows, y)
    return ~np.isin(takes, owners[np.bincount(classes)[classes] < needed])


def _margin(examples: int) -> int:
    """Return how many examples to leave out on each side of a block, which may end within one patient's rows."""
    return min(max(examples // 80, 4), 100)


def _summaries(found: Examples, starts: Index, window: int) -> NDArray[np.floating]:
    """Return each channel's mean, standard deviation and mean absolute difference in each window."""
    x = np.nan_to_num(found.values.x[:, :16])
    samples = windows.gather(x, starts, window).reshape(len(starts), window, x.shape[1])
    return np.hstack([samples.mean(axis=1), samples.std(axis=1), np.abs(np.diff(samples, axis=1)).mean(axis=1)])


def _episodes(rows: Index, y: Index, *more: Index) -> Index:
    """Number the runs of one class among `rows`, taken in the given order."""
    found = np.zeros(len(y), np.intp)
    found[rows] = np.cumsum(timing.changes([column[rows] for column in (y, *more)], len(rows)))
    return found


def _of_table(found: Examples, plain: Splitter, workload: Workload) -> tuple[Examples, Splitter]:
    x, y, originals = found.values.x, found.y, _originals(found, plain.origins)
    places, reach = np.arange(len(y)), neighbours.overlap(found.values.x)
    related = reach > 1 or neighbours.are_related(x, y, originals)
    if not related and (clock := examples.clock_of(found, workload)):
        places = np.argsort(np.argsort(clock.times, kind="stable"))
        related = neighbours.are_related(x, y, originals[np.argsort(places[originals])])
    if not related:
        groups.refuse_hidden(found.sheet, found.roles, y, originals)
        return found, plain
    level = Level(_episodes(found.rows[np.argsort(places[found.rows])], y), _EPISODE_SHARE)
    stretches = replace(
        plain, way="stretch", keys=places, reach=reach, levels=(level,), margin=_margin(len(found.rows))
    )
    return found.guarded("split into blocks of adjacent rows"), stretches
