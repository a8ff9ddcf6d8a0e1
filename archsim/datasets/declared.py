"""Text whose @ lines declare its columns: Weka's ARFF, KEEL's dialect of it, and the `.ts` of time series archives."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from archsim.datasets import cells, streams, tables
from archsim.datasets.source import Sheet, Takes, check_size, distinct, matrix
from archsim.errors import InputError

Lines = Iterator[tuple[int, str]]

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_WORD = re.compile(_QUOTED + r"|%.*|[{}]|[^\s,{}]+")
_PHRASE = re.compile(_QUOTED + r"""|%.*|[{}]|[^\s,{}]+(?: +[^\s,{}%][^\s,{}]*)*""")
"""A value that may contain spaces. Weka quotes such values, but other programs do not."""
_ATTRIBUTE = re.compile(rf"@attribute\s*({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]*)(.*)", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S"}


class Attribute(NamedTuple):
    name: str
    kind: str
    """The declared type in lower case, or "{" for a nominal attribute."""
    values: list[str]
    """The values of a nominal attribute, or the pattern of a date."""
    inner: list["Attribute"]
    """The attributes nested in a relational attribute."""


def read_arff(path: Path, *, keel: bool) -> Sheet:
    with streams.reading(path, "KEEL" if keel else "ARFF"), streams.text(path) as stream:
        header, lines, count = _sections(path, stream)
        attributes = _attributes(iter(header))
        rows = ((number, *_row(number, line, attributes)) for number, line in lines)
        _, leaves, _ = first = next(rows)
        check_size(str(path), count, max(1, len(leaves) - 1))

        def checked() -> Iterator[tuple[int, list[str]]]:
            for number, _, row in itertools.chain([first], rows):
                if len(row) != len(leaves):
                    raise _unequal(number, len(row), len(leaves))
                yield number, ["?" if cell in ("<null>", "unlabeled") else cell for cell in row] if keel else row

        numbers, columns = tables.columns(str(path), checked(), [leaf.kind in _NUMERIC for leaf in leaves])
        for index, (leaf, column) in enumerate(zip(leaves, columns, strict=True)):
            if leaf.kind == "date" and leaf.values not in ([], ["yyyy"]):
                columns[index] = _dates(column, leaf.values[0])
            # KEEL's own files often stray from their declarations.
            elif leaf.kind == "{" and not keel and (stray := set(column.tolist()) - {"?", *leaf.values}):
                row = next(row for row, cell in enumerate(column) if cell in stray)
                raise ValueError(f"line {numbers[row]}: {column[row]!r} is not declared for {leaf.name!r}")
    names = distinct(cells.text(leaf.name) for leaf in leaves)
    outputs = [name for _, line in header if line.lower().startswith("@output") for name in _values(line, _WORD)[1:]]
    return Sheet(
        where=str(path),
        names=names,
        named=True,
        cells=columns,
        lines=numbers,
        outputs=tuple(name for name in outputs if name in names),
        nominal=frozenset(name for name, leaf in zip(names, leaves, strict=True) if leaf.kind == "{"),
        heeds=("separator", "decimal", "header") * keel,
    )


def read_series(path: Path, *, as_takes: bool) -> Sheet:
    """Read a `.ts` file. Each line holds one series per channel and then the class, separated by colons.

    With `as_takes`, each line is a recording. Otherwise it is one row, with the channels concatenated.
    """
    with streams.reading(path, "a .ts file"), streams.text(path) as stream:
        header, lines, count = _sections(path, stream)
        flags = {" ".join(line.lower().split()[:2]) for _, line in header}
        if "@targetlabel true" in flags:
            raise InputError(f"{path} is for regression: it has a number to predict, and no classes")
        rows, labels, numbers, first = [], [], [], None
        for number, line in lines:
            # Of each pair (time,value), keep only the value.
            channels = re.sub(r"\([^()]*,([^(),]*)\)", r"\1", line).split(":")
            labels += [channels.pop()] if "@classlabel true" in flags else []
            lengths = [channel.count(",") + 1 for channel in channels]
            first = first or lengths
            _check_series(path, number, lengths, first, count, as_takes=as_takes)
            try:
                values = np.array(",".join(channels).replace("?", "nan").split(","), np.float64)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from error
            rows.append(values.reshape(len(lengths), -1).T if as_takes else values)
            numbers.append(number)
    classes = np.array(labels, object) if labels else None
    if as_takes:
        return _takes(path, rows, classes, numbers)
    return matrix(str(path), np.array(rows), classes)


def _check_series(path: Path, number: int, lengths: list[int], first: list[int], count: int, *, as_takes: bool) -> None:
    """Check the `lengths` of a line's channels against `first`, the lengths in the first of `count` lines."""
    found, expected = ("+".join(map(str, each)) for each in (lengths, first))
    is_take = len(lengths) == len(first) and len(set(lengths)) == 1
    if not as_takes:
        check_size(str(path), count, sum(lengths))
        if lengths != first:
            remedy = "set workload.window to read each as a recording" if is_take else "pad or resample them"
            raise _unequal(number, found, expected, remedy)
    elif len(lengths) != len(first):
        raise ValueError(f"line {number} has {len(lengths)} channels, not {len(first)}")
    elif not is_take:
        raise ValueError(f"the channels of line {number} differ in length: {found}; resample them")
    else:
        # Project only a quarter of the size, because the first recording may be longer than most.
        check_size(str(path), max(1, count * first[0] // 4), len(lengths))


def _takes(path: Path, series: list[cells.Cells], labels: cells.Cells | None, lines: list[int]) -> Sheet:
    """Make each series a recording, named after its line. Missing values at its end are padding, and are removed."""
    series = [each[: np.flatnonzero(~np.isnan(each).all(axis=1)).max(initial=0) + 1] for each in series]
    lengths = [len(each) for each in series]
    take = np.repeat(np.arange(len(series)), lengths)
    names = tuple(f"{path.name}:{line}" for line in lines)
    takes = Takes(str(path.parent), names, take, take, np.concatenate([np.arange(length) for length in lengths]))
    return replace(matrix(str(path), np.concatenate(series), None if labels is None else labels[take]), takes=takes)


def _sections(path: Path, stream: IO[str]) -> tuple[list[tuple[int, str]], Lines, int]:
    """Return the declarations, the data lines, and an upper bound on the number of data lines."""
    count = streams.measure(path)
    header: list[tuple[int, str]] = []
    lines = ((number, line.strip()) for number, line in enumerate(stream, 1) if line.strip())
    for number, line in lines:
        if line.lower().startswith("@data"):
            data = (line for line in lines if not line[1].startswith("%"))
            if first := next(data, None):
                return header, itertools.chain([first], data), max(1, count - len(header) - 1)
        header.append((number, line))
    raise ValueError("it has no rows below a line @data")


def _unequal(number: int, found: object, first: object, remedy: str = "pad or resample them") -> ValueError:
    return ValueError(f"its rows differ in length: line {number} has {found} values, not {first}; {remedy}")


def _attributes(header: Lines) -> list[Attribute]:
    found = []
    for number, line in header:
        if line.lower().startswith("@end"):
            break
        if match := _ATTRIBUTE.match(line):
            name, kind, rest = _unquoted(match[1]), match[2].lower(), match[3]
            if kind not in (*_NUMERIC, "{", "string", "date", "relational"):
                raise ValueError(
                    f"line {number}: the type of {name!r} is {kind!r}, which is not a number, text or date"
                )
            while kind == "{" and "}" not in rest and (more := next(header, None)):
                rest += "\t" + more[1]
            values = _values(rest, _WORD) + _values(rest, _PHRASE)
            found.append(Attribute(name, kind, values, _attributes(header) if kind == "relational" else []))
    return found


def _row(number: int, line: str, attributes: list[Attribute]) -> tuple[list[Attribute], list[str]]:
    """Return a line's attributes and values. The rows of a relational attribute are concatenated."""
    if line.startswith("{"):
        row = [a.values[0] if a.kind == "{" else "0" if a.kind in _NUMERIC else "?" for a in attributes]
        words = _values(line, _WORD)
        if "}" not in words or words.index("}") % 2 == 0:
            raise ValueError(f"line {number} is not a sparse row such as {{0 1.5, 3 yes}}")
        for index, value in zip(words[1 : words.index("}") : 2], words[2::2], strict=False):
            if not index.isdecimal() or int(index) >= len(row):
                raise ValueError(f"line {number}: there is no attribute {index}")
            row[int(index)] = value
    else:
        # A weight in braces at the end of the line is dropped.
        readings = (_values(re.sub(r"\{[\d.eE+\s-]+\}\s*$", "", line), token) for token in (_PHRASE, _WORD))
        if not (row := next((row for row in readings if len(row) == len(attributes)), [])):
            raise ValueError(f"line {number} has {len(_values(line, _PHRASE))} values for {len(attributes)} attributes")
    if not any(attribute.inner for attribute in attributes):
        return attributes, row
    parts = []
    for a, value in zip(attributes, row, strict=True):
        parts += [_row(number, inner, a.inner) for inner in value.splitlines()] if a.inner else [([a], [value])]
    return [leaf for leaves, _ in parts for leaf in leaves], [value for _, values in parts for value in values]


def _values(line: str, token: re.Pattern[str]) -> list[str]:
    return [_unquoted(value) if value[0] in "'\"" else value for value in token.findall(line) if value[0] != "%"]


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])


def _dates(column: cells.Cells, pattern: str) -> cells.Cells:
    """Convert dates from a Java pattern to ISO 8601. Dates in an unsupported pattern are left unchanged."""
    import pandas as pd

    form = re.sub("|".join(_DATE_FIELDS), lambda field: _DATE_FIELDS[field[0]], pattern).replace("'", "")
    dates = pd.to_datetime(pd.Series(column), format=form, errors="coerce")
    return np.where(dates.isna(), column, dates.dt.strftime("%Y-%m-%d %H:%M:%S"))
