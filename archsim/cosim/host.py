"""From a CSV file to the words that an archsim core takes, and from its results to class names.

This file needs only Python's standard library, and the `manifest.json` that was exported with it:

    manifest = load()
    for row in words(manifest, "rows.csv"):
        print(answer(manifest, send_to_the_core(row)))

`python host.py rows.csv` prints each row's words in hexadecimal. Bad input raises ValueError.
"""

from __future__ import annotations

import csv
import gzip
import json
import math
import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_CODE = re.compile(r"[+-]?0\d+|\d{16,}")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
_MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "NAN", "null", "NULL"}
_NO_NUMBER = {*(word.lower() for word in _MISSING), "-", "--", ".", "none", "-nan"}
_SWITCHES = {"false": 0.0, "true": 1.0}
_JUDGED_ROWS = 60


def load(path: str | Path | None = None) -> dict[str, Any]:
    """The manifest at `path`, or else the one beside this file."""
    path = Path(path or Path(__file__).with_name("manifest.json"))
    manifest: dict[str, Any] = json.loads(path.read_text(encoding="utf-8"))
    if manifest.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"{path} is no manifest of version {FORMAT_VERSION}; use the host.py that came with it")
    return manifest


def words(manifest: Mapping[str, Any], csv_path: str | Path) -> list[list[int]]:
    """The input words of each row of a CSV file, or of each window if the model takes a recording."""
    columns = _columns(manifest, Path(csv_path))
    rows = list(zip(*(_feature(feature, columns, csv_path) for feature in manifest["features"])))  # noqa: B905
    if not (window := manifest["window"]):
        return [pack(manifest, [row]) for row in rows]
    breaks = [_texts(columns[name]) for name in window["breaks"] if name in columns]
    starts: list[int] = []
    for _, group in groupby(range(len(rows)), lambda row: [column[row] for column in breaks]):
        recording = list(group)
        starts += range(recording[0], recording[-1] + 2 - window["samples"], window["hop"])
    if not starts:
        raise ValueError(f"{csv_path} has no recording as long as a window, which is {window['samples']} rows")
    return [pack(manifest, rows[start : start + window["samples"]]) for start in starts]


def pack(manifest: Mapping[str, Any], samples: Sequence[Sequence[float]]) -> list[int]:
    """The input words of one row, given as `[row]`, or of one window. A row holds `manifest["features"]`, in order."""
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
    """Rows of words as the bytes that the AXI wrapper takes, as from a DMA.

    Training and retraining need `user`: for each row, a value for each field of `manifest["input"]["user"]`.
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
    """The result words in the bytes that the AXI wrapper sent."""
    size = manifest["axi"]["result"]["bits"] // 8 * manifest["axi"]["result"]["beats"]
    if len(received) % size:
        raise ValueError(f"{len(received)} bytes are no whole number of results, which have {size} each")
    return [int.from_bytes(received[start : start + size], "little") for start in range(0, len(received), size)]


def writes(manifest: Mapping[str, Any], folder: str | Path) -> list[tuple[int, int]]:
    """The offset and the value of each AXI4-Lite write that fills the memories from an export's images."""
    if load(Path(folder) / "manifest.json")["axi"]["circuit"] != manifest["axi"]["circuit"]:
        raise ValueError(f"{folder} was exported for another circuit, so this core cannot take its images")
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
    """The numbers in a word, by a list of fields such as `manifest["result"]["fields"]`."""
    found = {}
    for field in layout:
        value = word >> field["low"] & (1 << field["bits"]) - 1
        found[field["name"]] = value - (value >> field["bits"] - 1 << field["bits"] if field["signed"] else 0)
    return found


def answer(manifest: Mapping[str, Any], word: int) -> str:
    """The name of the class in a result word."""
    index, names = fields(manifest["result"]["fields"], word).get("class", 0), manifest["class_names"]
    if manifest["phase"] == "train" or index >= len(names):
        raise ValueError(f"the result {word:#x} names none of the {len(names)} classes")
    return str(names[index])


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
    """NaN for a missing value, and None for text."""
    cell = cell.replace("\N{MINUS SIGN}", "-").lower()
    return math.nan if cell in _NO_NUMBER else float(cell) if _NUMBER.fullmatch(cell) else _SWITCHES.get(cell)


def _texts(cells: Sequence[str]) -> list[str]:
    """A column as text, with "" where it is missing. Where it is mostly numbers, 3.0 is "3"."""
    filled = [cell for cell in cells[:_JUDGED_ROWS] if cell.lower() not in _NO_NUMBER]
    is_numeric = 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)
    if is_numeric and not any(map(_CODE.fullmatch, cells)):
        numbers = {cell: float(cell) for cell in set(cells) if _NUMBER.fullmatch(cell)}
        spelt = {cell: str(int(number) if number.is_integer() else number) for cell, number in numbers.items()}
        cells = [spelt.get(cell, cell) for cell in cells]
    return ["" if cell in _MISSING else cell for cell in cells]


def _plain(name: str) -> str:
    return re.sub(r"[\s_.:]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def _columns(manifest: Mapping[str, Any], path: Path) -> dict[str, list[str]]:
    """The file's columns, under the training file's names: by name if both have a header, or else by position."""
    rows, known = _rows(path), manifest["columns"]
    used = {feature["column"] for feature in manifest["features"]}
    needed = [name for name in known if name in used]
    if manifest["named"] and {_plain(name) for name in needed if _number(name) is None} & set(map(_plain, rows[0])):
        header = rows[0]
        rows = [row for row in rows if row != header]
        by_name = {_plain(name): index for index, name in enumerate(header)}
        places = {name: header.index(name) if name in header else by_name.get(_plain(name)) for name in known}
        if absent := [name for name in needed if places[name] is None]:
            raise ValueError(f"{path} lacks the training data's column {absent[0]!r}")
    else:
        unlabelled = [name for name in known if name != manifest["label"]]
        options = (known, unlabelled, needed, [*unlabelled, None])
        if not (layout := next((names for names in options if len(names) == len(rows[0])), None)):
            raise ValueError(f"{path} has {len(rows[0])} columns, but the model takes {len(unlabelled)} and a label")
        places = {name: index for index, name in enumerate(layout)}
        numbers = [places[feature["column"]] for feature in manifest["features"] if "fill" in feature]
        texts = sum(_number(rows[0][index or 0]) is None for index in numbers)
        rows = rows[1:] if 2 * texts > len(numbers) or rows[0] == layout else rows
    if not rows:
        raise ValueError(f"{path} has no rows below its header")
    return {name: [row[index] for row in rows] for name, index in places.items() if index is not None}


def _rows(path: Path) -> list[list[str]]:
    """With decimal commas made points."""
    data = path.read_bytes()
    try:
        lines = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig").splitlines(True)
        first = next((line for line in lines if line.strip()), "")
        mark = next((mark for mark in "\t;|," if len(next(csv.reader([first], delimiter=mark))) > 1), ",")
        table = csv.reader(lines, delimiter=mark, skipinitialspace=True)
        rows = [
            row for row in ([unicodedata.normalize("NFC", cell).strip() for cell in row] for row in table) if any(row)
        ]
    except (UnicodeError, EOFError, csv.Error) as error:
        raise ValueError(f"{path} is no CSV file in UTF-8: {error}") from None
    if not rows:
        raise ValueError(f"{path} is empty")
    if odd := next((row for row in rows if len(row) != len(rows[0])), None):
        raise ValueError(f"{path}: the line that starts {odd[0][:30]!r} has {len(odd)} fields, not {len(rows[0])}")
    commas = {cell for row in rows for cell in row if "," in cell and _NUMBER.fullmatch(cell.replace(",", "."))}
    if mark == "," or all(map(_THOUSANDS.fullmatch, commas)):
        return rows
    return [[cell.replace(",", ".") if cell in commas else cell for cell in row] for row in rows]


if __name__ == "__main__":
    try:
        if len(sys.argv) != 2:
            raise ValueError("usage: python host.py ROWS.csv")
        for each in words(load(), sys.argv[1]):
            print(*(f"{word:x}" for word in each))
    except (ValueError, OSError) as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
