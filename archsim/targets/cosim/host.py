"""Converts a CSV file to an archsim core's input words, and the core's results to class names.

This file needs only Python's standard library, and the `manifest.json` that was exported with it:

    manifest = load()
    for row in words(manifest, "rows.csv"):
        print(answer(manifest, send_to_the_core(row)))

`python host.py rows.csv` prints each row's words in hexadecimal. Bad input raises ValueError.
A file is read as `archsim predict` reads it: columns are found by name, or by position where there are no names.
"""

from __future__ import annotations

import csv
import gzip
import io
import json
import math
import re
import statistics
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_CODE = re.compile(r"[+-]?0\d+|\d{16,}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
_MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "NAN", "null", "NULL"}
_NO_NUMBER = {*(word.lower() for word in _MISSING), "-", "--", ".", "none", "-nan"}
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.\s']\d{3})+(,\d*)?"),
}
_SWITCHES = {"false": 0.0, "true": 1.0}
_LABELS = {"label", "labels", "class", "classes", "target", "class label", "ground truth"}
_ID = re.compile(r"(.+ )?(id|uuid)|index|idx|row|row ?(number|id)|no|#|unnamed \d+|date|date ?time|time ?stamp")
_TOTALS = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_DATE = re.compile(
    r"(?:(\d{4})[-/](\d\d?)[-/](\d\d?))?[ T]?(?:(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?(?:Z|[+-]\d\d:?\d\d)?"
)
_SEPARATORS = "\t;|, "
_JUDGED_ROWS = 60
_TITLE_ROWS = 10
_PAUSE = 4
"""A gap between timestamps is a pause if it exceeds this multiple of a long normal step (the 90th percentile)."""
_SAME_RATE = 0.05

Rows = Sequence[Sequence[str]]


def load(path: str | Path | None = None) -> dict[str, Any]:
    """Load the manifest at `path`, or else the one next to this file."""
    path = Path(path or Path(__file__).with_name("manifest.json"))
    manifest: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    if manifest.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"{path} is not a manifest of version {FORMAT_VERSION}; use the host.py that came with it")
    return manifest


def words(manifest: Mapping[str, Any], csv_path: str | Path) -> list[list[int]]:
    """Return the input words for each row of a CSV file, or for each window if the model takes a recording."""
    columns = _columns(manifest, Path(csv_path))
    rows = list(zip(*(_feature(feature, columns, csv_path) for feature in manifest["features"])))  # noqa: B905
    if not (window := manifest["window"]):
        return [pack(manifest, [row]) for row in rows]
    size, starts = _span(window), list(_window_starts(window, columns, len(rows), csv_path))
    if not starts:
        raise ValueError(f"{csv_path} has no recording as long as a window, which is {size} rows")
    channels = [columns[feature["column"]] for feature in manifest["features"] if "fill" in feature]
    gaps = [sum(channel[row].lower() in _NO_NUMBER for channel in channels) for row in range(len(rows))]
    if not (kept := [start for start in starts if 2 * sum(gaps[start : start + size]) <= size * len(channels)]):
        raise ValueError(f"{csv_path}: most values are missing in every window")
    return [pack(manifest, rows[start : start + size : window.get("decimation", 1)]) for start in kept]


def pack(manifest: Mapping[str, Any], samples: Sequence[Sequence[float]]) -> list[int]:
    """Return the input words for one window, or for one row that is given as `[row]`.

    A row holds the values of `manifest["features"]`, in order.
    """
    layout = manifest["input"]
    if not layout["values"]:
        raise ValueError("this core takes encoded rows, which host.py cannot make")
    bits, lanes = layout["value_bits"], layout["values_per_word"]
    if layout["every_sample"]:
        values = [_scaled(sample[own["feature"]], own, bits) for sample in samples for own in layout["values"]]
    else:
        values = [_scaled(samples[own["sample"]][own["feature"]], own, bits) for own in layout["values"]]
    return [
        sum(value << bits * lane for lane, value in enumerate(values[first : first + lanes]))
        for first in range(0, len(values), lanes)
    ]


def packet(manifest: Mapping[str, Any], rows: Sequence[Sequence[int]], user: Sequence[Mapping[str, int]] = ()) -> bytes:
    """Return the bytes that a DMA sends to the AXI wrapper for these rows of words.

    Training and retraining need `user`, which gives each row a value for each field of `manifest["input"]["user"]`.
    """
    layout, bus = manifest["input"], manifest["axi"]["input"]
    if layout["user"] and len(user) != len(rows):
        raise ValueError(f"each row needs its {', '.join(field['name'] for field in layout['user'])}")
    tags = [0] * len(rows)
    for field in layout["user"]:
        for row, own in enumerate(user):
            if not 0 <= own.get(field["name"], -1) < 1 << field["bits"]:
                raise ValueError(f"row {row + 1} needs a {field['name']!r} from 0 to {2 ** field['bits'] - 1}")
            tags[row] |= int(own[field["name"]]) << layout["bits"] + field["low"]
    size = bus["bits"] // 8 * bus["beats"]
    return b"".join((word | tags[index]).to_bytes(size, "little") for index, row in enumerate(rows) for word in row)


def results(manifest: Mapping[str, Any], received: bytes) -> list[int]:
    """Split the bytes that the AXI wrapper sent into result words."""
    size = manifest["axi"]["result"]["bits"] // 8 * manifest["axi"]["result"]["beats"]
    if len(received) % size:
        raise ValueError(f"{len(received)} bytes are not a whole number of results, which have {size} bytes each")
    return [int.from_bytes(received[start : start + size], "little") for start in range(0, len(received), size)]


def writes(manifest: Mapping[str, Any], folder: str | Path) -> list[tuple[int, int]]:
    """Return the offset and value of each AXI4-Lite write that loads the model exported in `folder`."""
    if load(Path(folder) / "manifest.json")["axi"]["circuit"] != manifest["axi"]["circuit"]:
        raise ValueError(f"{folder} was exported for another circuit, so this core cannot load its model")
    registers, found = manifest["axi"]["registers"], []
    for number, memory in enumerate(manifest["axi"]["memories"]):
        path = Path(folder) / memory["image"]
        image = [int(line, 16) for line in path.read_text(encoding="ascii").split()]
        if len(image) != memory["words"] or max(image) >> memory["bits"]:
            raise ValueError(f"{path} is not {memory['words']} words of {memory['bits']} bits, as this core needs")
        found.append((registers["memory"], number))
        found += [
            (registers["data"], word >> low & 2**32 - 1) for word in image for low in range(0, memory["bits"], 32)
        ]
    return found


def fields(layout: Sequence[Mapping[str, Any]], word: int) -> dict[str, int]:
    """Decode a word by a list of fields, such as `manifest["result"]["fields"]`."""
    found = {}
    for field in layout:
        value = word >> field["low"] & (1 << field["bits"]) - 1
        found[field["name"]] = value - (value >> field["bits"] - 1 << field["bits"] if field["signed"] else 0)
    return found


def answer(manifest: Mapping[str, Any], word: int) -> str | None:
    """Return the name of the class in a result word, or None if the core says that the row is unknown."""
    found = fields(manifest["result"]["fields"], word)
    index, names = found.get("class", 0), manifest["class_names"]
    if manifest["phase"] == "train" or index >= len(names):
        raise ValueError(f"the result {word:#x} names none of the {len(names)} classes")
    return None if found.get("unknown") else str(names[index])


def _scaled(value: float, own: Mapping[str, Any], bits: int) -> int:
    if own["span"] is None:
        return 0
    return int(min(max((value - own["low"]) / own["span"] * 2**bits, 0), 2**bits - 1))


def _feature(feature: Mapping[str, Any], columns: Mapping[str, list[str]], where: str | Path) -> list[float]:
    cells = columns[feature["column"]]
    if "category" in feature:
        spelt = (unicodedata.normalize("NFKC", text).casefold().removesuffix(".") for text in _texts(cells))
        return [float(text == feature["category"]) for text in spelt]
    numbers = []
    for row, cell in enumerate(cells, 1):
        if (number := _number(cell)) is None:
            raise ValueError(f"{where}, row {row}, column {feature['column']!r}: {cell[:60]!r} is not a number")
        numbers.append(feature["fill"] if math.isnan(number) else number)
    return numbers


def _number(cell: str) -> float | None:
    """Parse a cell. Return NaN for a missing value, and None for text."""
    cell = cell.replace("\N{MINUS SIGN}", "-").lower()
    if cell in _NO_NUMBER:
        return math.nan
    digits = cell.removesuffix("%").rstrip()
    return float(digits) if _NUMBER.fullmatch(digits) else _SWITCHES.get(cell)


def _texts(cells: Sequence[str]) -> list[str]:
    """Return a column as text, with "" for missing values. In a mostly numeric column, 3.0 becomes "3"."""
    filled = [cell for cell in cells[:_JUDGED_ROWS] if cell.lower() not in _NO_NUMBER]
    is_numeric = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)
    if is_numeric and not any(map(_CODE.fullmatch, cells)):
        numbers = {cell: float(cell) for cell in set(cells) if _NUMBER.fullmatch(cell)}
        spelt = {cell: str(int(number) if number.is_integer() else number) for cell, number in numbers.items()}
        cells = [spelt.get(cell, cell) for cell in cells]
    return ["" if cell in _MISSING else cell for cell in cells]


def _plain(name: str) -> str:
    return re.sub(r"[\s_.:]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def _span(window: Mapping[str, Any]) -> int:
    """Return the number of file rows that a window covers. The core takes one row in every `decimation`."""
    return int((window["samples"] - 1) * window.get("decimation", 1) + 1)


def _window_starts(
    window: Mapping[str, Any], columns: Mapping[str, list[str]], rows: int, where: str | Path
) -> Iterator[int]:
    """Yield each window's first row. No window crosses a change in `breaks`, or a pause or restart in time."""
    firsts = {0}
    for name in (name for name in window["breaks"] if name in columns):
        owners = [text.casefold() for text in _texts(columns[name])]
        firsts |= {row for row in range(1, rows) if owners[row] != owners[row - 1]}
    sampling, decimation = dict(window.get("sampling") or {}), window.get("decimation", 1)
    if sampling.get("step"):
        sampling["step"] /= decimation
    if sampling.get("clock") in columns:
        firsts |= _clock_breaks(sampling, columns[sampling["clock"]], firsts, where)
    ends = [*sorted(firsts), rows]
    for recording in range(len(firsts)):
        yield from range(ends[recording], ends[recording + 1] + 1 - _span(window), window["hop"] * decimation)


def _clock_breaks(sampling: Mapping[str, Any], cells: Sequence[str], firsts: set[int], where: str | Path) -> set[int]:
    """Return the rows that follow a pause or a restart. Reject unordered rows and a different sample rate."""
    clock = f"{where}, column {sampling['clock']!r}"
    times = _times(cells, clock)
    steps = {row: times[row] - times[row - 1] for row in range(1, len(times)) if row not in firsts}
    forward, back = sorted(step for step in steps.values() if step > 0), [row for row in steps if steps[row] < 0]
    if not (forward or back):
        return set()
    usual, long = (forward[int(share * (len(forward) - 1))] if forward else 0 for share in (0.5, 0.9))
    longest = _PAUSE * (long if long < 1000 * usual else usual)
    if 3 * len(back) > len(forward) or any(steps[row] >= -longest for row in back):
        raise ValueError(f"{clock}: the rows are out of time order; sort them")
    if trained := sampling["step"]:
        step = _usual_step([step for step in steps.values() if 0 <= step <= longest])
        # The two files may use different units, such as s and ms, so ratios that are powers of 1000 are ignored.
        apart = math.remainder(math.log(step / trained), math.log(1000))
        if abs(apart) > math.log(1 + _SAME_RATE):
            raise ValueError(
                f"{clock}: the samples are {step:.4g} apart, but the training data's were {trained:.4g}; "
                "resample the file, or train a model at its rate"
            )
    return {row for row, step in steps.items() if not 0 <= step <= longest}


def _usual_step(steps: Sequence[float]) -> float:
    """Return the mean step, in which jitter cancels. If the steps are regular, ignore gaps from lost samples."""
    usual = statistics.median(steps)
    even = [step for step in steps if abs(step - usual) <= usual / 2]
    return statistics.fmean(even if usual > 0 and len(even) >= 0.8 * len(steps) else steps)


def _times(cells: Sequence[str], where: str) -> list[float]:
    """Parse timestamps. Dates become seconds, and a row without a timestamp takes that of the previous row."""
    times: list[float] = []
    for cell in cells:
        time = _number(cell)
        times.append(_seconds(cell, where) if time is None else time)
    latest = next((time for time in times if not math.isnan(time)), 0.0)
    for row, time in enumerate(times):
        times[row] = latest = latest if math.isnan(time) else time
    return times


def _seconds(cell: str, where: str) -> float:
    if not (parts := _DATE.fullmatch(cell)):
        raise ValueError(f"{where}: {cell[:60]!r} is not a timestamp; write a number, or 2024-01-31 12:00:00")
    year, month, day = (int(part or 1) for part in parts.groups()[:3])
    hours, minutes, seconds = (float(part or 0) for part in parts.groups()[3:])
    days = date(year, month, day) - date(1970, 1, 1) if parts[1] else timedelta()
    return days.total_seconds() + 3600 * hours + 60 * minutes + seconds


def _columns(manifest: Mapping[str, Any], path: Path) -> dict[str, list[str]]:
    """Return the file's columns under the training file's names.

    They are matched by name if both files have a header, and otherwise by position.
    """
    used = {feature["column"] for feature in manifest["features"]}
    needed = [name for name in manifest["columns"] if name in used]
    header, rows = _table(manifest, needed, path)
    if header and manifest["named"]:
        places = _by_name(manifest["columns"], header)
        if absent := [name for name in needed if name not in places]:
            raise ValueError(f"{path} lacks the training data's column {absent[0]!r}")
    else:
        places = _by_position(manifest, needed, header, rows, path)
    return {name: [row[index] for row in rows] for name, index in places.items()}


def _by_name(known: Sequence[str], header: Sequence[str]) -> dict[str, int]:
    """Match columns by their exact names, or else ignoring letter case and spacing if that is unambiguous."""
    exact: dict[str, int] = {}
    for index, name in enumerate(header):
        name = name or f"unnamed {index + 1}"
        exact[f"{name} ({index + 1})" if name in exact else name] = index
    counts = Counter(map(_plain, exact))
    alike = {_plain(name): index for name, index in exact.items() if counts[_plain(name)] == 1}
    found = {name: exact.get(name, alike.get(_plain(name))) for name in known}
    return {name: index for name, index in found.items() if index is not None}


def _by_position(
    manifest: Mapping[str, Any], needed: Sequence[str], header: Sequence[str] | None, rows: Rows, path: Path
) -> dict[str, int]:
    """Match columns by position. The file may have all columns or only the features, and a label or ids."""
    label, every = manifest["label"], list(range(len(rows[0])))
    unlabelled = [name for name in manifest["columns"] if name != label]
    before = set(manifest["columns"][: manifest["columns"].index(label)] if label else unlabelled)
    titles = [_plain(name) for name in header or ()]
    labels = [index for index, title in enumerate(titles) if title in _LABELS]
    ids = {index for index, title in enumerate(titles) if not title or _ID.fullmatch(title)}
    counted = [_number(row[0]) for row in rows]
    if len(rows) > 2 and counted in (list(range(len(rows))), list(range(1, len(rows) + 1))):
        ids.add(0)
    options: list[dict[str, int]] = []
    for here in (every, [index for index in every if index not in ids]):
        for layout in (unlabelled, needed):
            features = here
            if len(here) == len(layout) + 1:
                place = labels[0] if labels else here[len(before.intersection(layout))]
                if labels or _may_be_labels([row[place] for row in rows], manifest["class_names"]):
                    features = [index for index in here if index != place]
            if len(features) == len(layout) and not set(labels).intersection(features):
                options.append(dict(zip(layout, features)))  # noqa: B905
    if not options:
        raise ValueError(
            f"{path} has {len(every)} columns, but the model takes {len(unlabelled)} and perhaps its classes"
        )
    return min(options, key=lambda places: sum(places[name] in ids for name in needed))


def _may_be_labels(cells: Sequence[str], classes: Sequence[str]) -> bool:
    """Return whether a column could be the labels, rather than a numeric feature in the labels' position."""
    seen = set(_texts(cells)) - {""}
    if not all(map(_NUMBER.fullmatch, seen)):
        return True
    is_few = len(seen) <= len(classes) and all(float(cell).is_integer() for cell in seen)
    return is_few or 2 * len(seen.intersection(classes)) >= len(seen)


def _table(manifest: Mapping[str, Any], needed: Sequence[str], path: Path) -> tuple[list[str] | None, Rows]:
    """Return the header, or None, and the data rows. Titles, totals and empty trailing columns are left out."""
    rows = _rows(path, manifest.get("decimal"))
    width = _usual_width(rows[:_JUDGED_ROWS])
    body = [row for row in rows[len(rows) // 2 :] if len(row) == width][:_JUDGED_ROWS]
    numeric = [index for index in range(width) if 2 * sum(_looks_numeric(row[index]) for row in body) > len(body)]
    start, header = 0, None
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        if _is_header(row, manifest, needed, numeric):
            # A title fills fewer fields than a header.
            start = index + 1
            if 2 * sum(map(bool, row)) > width or len(row) == width == 2:
                header = row
                break
        elif len(row) == width and sum(map(bool, row)) >= min(2, width):
            break
    rows = [row for row in rows[start:] if row != header]
    if not rows:
        raise ValueError(f"{path} has no rows below its header")
    if len(rows) > 1 and _TOTALS.fullmatch(rows[-1][0]) and all(row[0] != rows[-1][0] for row in rows[:-1]):
        rows.pop()
    if odd := next((row for row in rows if len(row) < width or any(row[width:])), None):
        raise ValueError(f"{path}: the line that starts {odd[0][:30]!r} has {len(odd)} fields, not {width}")
    while width > 1 and not any(row[width - 1] for row in rows) and not any((header or [])[width - 1 :]):
        if header is None and width <= len(manifest["columns"]) - bool(manifest["label"]):
            break  # the column is a feature that is missing in every row
        width -= 1
    if header is not None:
        row_names = {row[0] for row in rows if row[0].isdecimal() or not _looks_numeric(row[0])}
        if len(header) == width - 1 and len(row_names) == len(rows):
            header = ["", *header]  # R leaves the row names out of its header
        if len(header) < width or any(header[width:]):
            raise ValueError(f"{path}: the header has {len(header)} names, but the rows have {width} fields")
        header = header[:width]
    return header, [row[:width] for row in rows]


def _usual_width(rows: Rows) -> int:
    """Return the most common number of fields in a row. On a tie the later rows decide, since titles come first."""
    return Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]


def _looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.removesuffix("%").rstrip().replace(",", ".")) is not None


def _is_header(row: Sequence[str], manifest: Mapping[str, Any], needed: Sequence[str], numeric: Sequence[int]) -> bool:
    """Return whether a row has the training file's names, or mostly words above numeric columns."""
    values = [*manifest["class_names"], *(feature.get("category", "") for feature in manifest["features"])]
    names = {_plain(cell) for cell in row if _number(cell) is None} - set(map(_plain, values))
    known = {_plain(name) for name in manifest["columns"] if _number(name) is None}
    if names & {*_LABELS, *map(_plain, filter(None, [manifest["label"]]))}:
        return True
    if manifest["named"]:
        # Columns may be named by numbers, such as wavelengths.
        if len(needed) >= 3 and set(needed) <= set(row):
            return True
        if known and 2 * len(names & known) >= min(len(known), len(row)):
            return True
    above = [row[index] for index in numeric if index < len(row) and row[index].lower() not in _NO_NUMBER]
    return 2 * sum(_number(cell) is None for cell in above) > len(above)


def _rows(path: Path, decimal: str | None) -> list[list[str]]:
    """Read the rows, turning decimal commas into points. `decimal` is the training file's `workload.decimal`."""
    data = path.read_bytes()
    try:
        text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig")
        # NumPy starts a header with "# "
        lines = [re.sub(r"^# +(?=\w)", "", line) for line in io.StringIO(text, newline="")]
        mark = max(_SEPARATORS, key=lambda mark: _merit(lines[:_JUDGED_ROWS], mark))
        if mark != ";" and all(line.rstrip().endswith(";") for line in lines[1:_JUDGED_ROWS] if line.strip()):
            lines = [re.sub(r";(?=\s*$)", "", line) for line in lines]
        rows = _fields(lines, mark)
    except (UnicodeError, EOFError, csv.Error, zlib.error) as error:
        raise ValueError(f"{path} is not a CSV file in UTF-8: {error}") from None
    if not rows:
        raise ValueError(f"{path} is empty")
    cells = {cell for row in rows for cell in row}
    commas = [cell for cell in cells if "," in cell and _looks_numeric(cell)]
    if not decimal and (mark == "," or all(map(_THOUSANDS.fullmatch, commas))):
        return rows
    spelt = {cell: _with_a_point(cell, decimal or ",", grouped=bool(decimal)) for cell in cells}
    return [[spelt[cell] for cell in row] for row in rows]


def _with_a_point(cell: str, decimal: str, grouped: bool) -> str:
    """Rewrite a number with a decimal point. Thousands separators are removed only if `grouped` is set."""
    if grouped and _GROUPED[decimal].fullmatch(cell):
        cell = re.sub(rf"[^\d{decimal}+-]", "", cell)
    if decimal == "." or not _looks_numeric(cell):
        return cell
    return f"{cell} (a point among decimal commas)" if "." in cell else cell.replace(",", ".")


def _fields(lines: Sequence[str], mark: str) -> list[list[str]]:
    """Split the lines into fields at `mark`, and return the rows that are not blank."""
    spaced = [line.strip().replace("\t", " ") for line in lines] if mark == " " else lines
    table = csv.reader(spaced, delimiter=mark, skipinitialspace=True)
    rows = ([unicodedata.normalize("NFC", cell).strip() for cell in row] for row in table)
    return [row for row in rows if any(row)]


def _merit(lines: Sequence[str], mark: str) -> tuple[bool, int, int]:
    """Score a separator. The best one splits most lines into equally many fields, and yields the most numbers."""
    try:
        rows = _fields(lines, mark)
    except csv.Error:  # with this separator, a long line exceeds the size limit of a field
        rows = []
    if not rows or (width := _usual_width(rows)) < 2:
        return False, 0, 0
    alike = [row for row in rows if len(row) == width]
    return 2 * len(alike) >= len(rows), sum(_looks_numeric(cell) for row in alike for cell in row), len(alike)


if __name__ == "__main__":
    try:
        if len(sys.argv) != 2:
            raise ValueError("usage: python host.py ROWS.csv")
        for each in words(load(), sys.argv[1]):
            print(*(f"{word:x}" for word in each))
    except (ValueError, OSError) as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
