"""Readers for delimited text and Excel workbooks."""

import contextlib
import csv
import itertools
import math
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from archsim.datasets import cells, layout, streams
from archsim.datasets.layout import Line
from archsim.datasets.source import Sheet, check_size, distinct, numbered
from archsim.errors import InputError
from archsim.schema.workload import Workload

_HEAD_CHARACTERS = 2**19
_HEAD_LINES = 20
_HEAD_ROWS = 500
_SHEET_ROWS = 2**20
_FAR_ROWS, _FAR_COLUMNS = 10_000, 200
_BLOCK_CELLS = 2**16
_TOTALS = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,\s']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.\s']\d{3})+(,\d*)?"),
}


def read_text(path: Path, workload: Workload, known: Collection[str] = ()) -> Sheet:
    """Read delimited text. It uses the csv module, because pandas would pad a truncated line with missing values."""
    with streams.reading(path, "a table", csv.Error), streams.text(path) as lines:
        count = streams.measure(path)
        head = lines.readlines(_HEAD_CHARACTERS) + list(itertools.islice(lines, _HEAD_LINES))
        if head and ("\0\0" in head[0] or head[0][1:4:2] == "\0\0"):
            raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
        check_size(str(path), 1, max([1, *(line.count(mark) for mark in ",;\t|" for line in head[:_HEAD_LINES])]))
        rest: Iterable[str] = lines
        if workload.separator != ";" and layout.ends_in_semicolons(head):
            head, rest = list(map(layout.without_last_semicolons, head)), map(layout.without_last_semicolons, lines)
        bare = [re.sub(r"^# +(?=\w)", "", line) for line in head]  # numpy.savetxt starts its header with "# "
        mark = layout.separator(bare, workload)
        rows = layout.fields(itertools.chain(head, rest), mark)
        sheet = _table(str(path), list(layout.fields(bare, mark)), rows, count, mark, workload, known)
    return replace(sheet, heeds=("separator", "decimal", "header"))


def read_workbook(path: Path, workload: Workload, known: Collection[str] = ()) -> Sheet:
    """Read a workbook. Cells are streamed as text, so that it gives the same sheet as its CSV export."""
    import openpyxl

    def written(cell: object) -> str:
        return cells.text(cell).replace(".", workload.decimal or ".") if isinstance(cell, float) else cells.text(cell)

    with (
        streams.reading(path, "a workbook", LookupError, TypeError, SyntaxError),
        warnings.catch_warnings(action="ignore"),  # openpyxl warns about styles and charts
        streams.opened(path) as stream,
    ):
        streams.check_bytes(path, sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
        book, found = openpyxl.load_workbook(stream, read_only=True, data_only=True), []
        for tab in (tab for tab in book.worksheets if tab.sheet_state == "visible"):
            count = tab.max_row or 1
            tab.reset_dimensions()  # some programs declare too few rows
            rows = itertools.islice(enumerate(tab.values, 1), _SHEET_ROWS + 1)
            filled = _filled(f"{path}, sheet {tab.title!r}", rows, written)
            head = list(itertools.islice(filled, _HEAD_ROWS))
            found.append(([i for _, row in head for i, cell in enumerate(row) if cell], tab.title, count, head, filled))
        used, title, count, head, rest = max(found, key=lambda tab: len(tab[0]))
        left, right = min(used, default=0), max(used, default=0) + 1
        padded = (
            (number, row[left:] + [""] * (right - max(left, len(row)))) for number, row in itertools.chain(head, rest)
        )
        head = [(number, row[: right - left]) for number, row in itertools.islice(padded, len(head))]
        sheet = _table(str(path), head, itertools.chain(head, padded), count, "\t", workload, known)
    chosen = [f"read {title!r}, the fullest of the workbook's {len(found)} sheets"] * (len(found) > 1)
    return replace(sheet, heeds=("decimal", "header")).noting(*chosen)


def _filled(
    where: str, rows: Iterable[tuple[int, Sequence[object]]], written: Callable[[object], str]
) -> Iterator[Line]:
    """Yield the rows that are not empty. A stray cell far from the others is rejected, as the table would be huge."""
    from openpyxl.utils import get_column_letter

    bottom, right = 0, 0
    for number, row in rows:
        if number > _SHEET_ROWS:
            raise InputError(f"{where} has a cell below row {_SHEET_ROWS:,}, which is the last of a worksheet")
        texts = list(map(written, row[: right + _FAR_COLUMNS] if bottom else row))
        beyond = [place for place, cell in enumerate(row[len(texts) :], len(texts)) if cell is not None]
        used = [place for place, text in enumerate(texts) if text]
        is_far = bool(beyond) and not (used and beyond[0] - used[-1] < _FAR_COLUMNS)
        if is_far or (used and bottom and number - bottom > _FAR_ROWS and len(used) == 1):
            cell = f"{get_column_letter((beyond or used)[0] + 1)}{number}"
            raise InputError(f"{where}: cell {cell} lies far outside the table; delete it")
        if used:
            texts += map(written, row[len(texts) :]) if beyond else ()
            bottom, right = number, max(right, (beyond or used)[-1])
            yield number, texts


def _table(
    where: str,
    head: list[Line],
    rows: Iterable[Line],
    count: int,
    mark: str,
    workload: Workload,
    known: Collection[str],
) -> Sheet:
    """Build a sheet without titles, totals and empty columns. `head` is the start of `rows`, about `count` in all."""
    head = [(number, [field.strip() for field in row]) for number, row in head]
    start, header, data = layout.find_data(where, head, workload.header, [*known, *filter(None, [workload.label])])
    check_size(where, max(1, count - start), max(1, len(data) - 1))
    skipped = [str(line[0]) for line in head[:start] if header is None or line[0] != head[start - 1][0]]
    above = "line {} above the table is skipped" if len(skipped) == 1 else "lines {} above the table are skipped"
    notes = [above.format(", ".join(skipped))] * bool(skipped)
    decimal = workload.decimal or ("." if mark == "," else layout.decimal(where, data))
    notes += ["commas are read as decimal marks"] * (decimal == "," and not workload.decimal)
    numeric = [layout.mostly_numbers(column) and not any(map(cells.CODE.fullmatch, column)) for column in data]
    whole = _whole(where, rows, head[start][0], header, len(data), mark)
    lines, found = columns(where, whole, numeric, decimal, grouped=workload.decimal is not None)
    first = cells.text(found[0][-1])
    if _TOTALS.fullmatch(first) and len(lines) > 1 and not np.any(found[0][:-1] == found[0][-1]):
        notes.append(f"line {lines[-1]} ({first}) is a summary row, and is skipped")
        lines, found = lines[:-1], [numbers_if_all(column[:-1]) for column in found]
    while len(found) > 1 and not (header and header[len(found) - 1]) and _is_empty(found[-1]):
        found.pop()
    names = distinct(map(cells.text, header[: len(found)])) if header else numbered(len(found))
    return Sheet(where=where, names=names, named=bool(header), cells=found, lines=lines, notes=tuple(notes))


def numbers_if_all(column: cells.Cells) -> cells.Cells:
    return column if any(isinstance(cell, str) for cell in column) else column.astype(np.float64)


def _is_empty(column: cells.Cells) -> bool:
    return all(isinstance(cell, str) and not cell.strip() for cell in column)


def _whole(
    where: str, rows: Iterable[Line], first: int, header: list[str] | None, width: int, mark: str
) -> Iterator[Line]:
    """Yield the rows from line `first` onwards, skipping a header that was repeated by joining files."""
    previous = 0
    for number, row in rows:
        # A quoted field may span lines, but not lines that are rows themselves.
        if number > previous + 1:
            inside = (line for field in row for line in field.splitlines()[1:])
            if any(line.count(mark) == width - 1 for line in inside):
                raise InputError(f"{where}: a quotation mark after line {previous} is not closed on its line")
        previous = number
        if number < first or row == header:
            continue
        if len(row) < width or any(map(str.strip, row[width:])):
            raise InputError(
                f"{where}, line {number}: {len(row)} fields, but the other rows have {width}; "
                f"it starts {mark.join(row)[:30]!r}"
            )
        yield number, row[:width]


def columns(
    where: str, rows: Iterator[Line], numeric: Sequence[bool], decimal: str = ".", *, grouped: bool = False
) -> tuple[cells.Cells, list[cells.Cells]]:
    """Return the rows' line numbers and their columns. Thousands separators are accepted only if `grouped`."""

    def parse(cell: str) -> float | str:
        written = cell = cell.strip()
        if cell.endswith("%") and isinstance(number := parse(cell[:-1]), float) and decimal in cell:
            return cell if decimal == "." else f"{number}%"
        if grouped and _GROUPED[decimal].fullmatch(cell):
            written = re.sub(rf"[^\d{decimal}+-]", "", cell)
        if decimal == "," and "." in written and cells.NUMBER.fullmatch(written):
            return f"{cell} (a point among decimal commas)"
        written = written.replace(decimal, ".")
        return math.nan if cell in cells.MISSING else float(written) if cells.NUMBER.fullmatch(written) else cell

    def convert(column: cells.Cells, is_numeric: bool) -> cells.Cells:
        if not is_numeric:
            return cells.each(lambda cell: parse(cell) if "," in cell else cell, column)
        if decimal == ".":
            with contextlib.suppress(ValueError):
                return column.astype(np.float64)
        return numbers_if_all(cells.each(parse, column))

    numbers: list[int] = []
    blocks = []  # converted block by block, because a number takes eight times as much memory when it is text
    while block := list(itertools.islice(rows, max(100, _BLOCK_CELLS // len(numeric)))):
        numbers += (number for number, _ in block)
        check_size(where, len(numbers), max(1, len(numeric) - 1))
        blocks.append(list(map(convert, np.array([row for _, row in block], object).T, numeric)))
    return np.array(numbers, np.int64), [np.concatenate(parts) for parts in zip(*blocks, strict=True)]
