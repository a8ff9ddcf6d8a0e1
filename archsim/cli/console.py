"""Printing. Results go to standard output, and progress and notes go to standard error."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TextIO

import typer

from archsim.errors import InputError

SCREEN_WIDTH, SCREEN_LINES = 100, 30
"""The size of the screen that a summary aims to fit on."""
NOTE = "note: "
_BROKEN_PIPE = 141
"""The exit status that a shell gives to a program that SIGPIPE ends."""
_GAP = 2
_UNWRAPPED = 400

Columns = dict[str, list[str]]
"""The cells of a table, by column title."""


def say(text: str = "") -> None:
    if sys.stdout is None:
        raise InputError("cannot write to standard output: it is closed")
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "replace").decode(encoding), flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        raise typer.Exit(_BROKEN_PIPE) from None
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from error


def paragraph(text: str, label: str = "") -> None:
    """Print text after a label. A terminal wraps it between words. In a pipe it stays on one line, for grep."""
    say(_filled(text, label, sys.stdout))


def aside(text: str, label: str = "") -> None:
    """Print a paragraph to standard error."""
    print(_filled(text, label, sys.stderr), file=sys.stderr)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        aside(note, NOTE)


def height(text: str, label: str = "") -> int:
    """Return the number of lines that a paragraph takes on a screen of `SCREEN_WIDTH` columns."""
    return len(_wrapped(text, label, SCREEN_WIDTH))


def _filled(text: str, label: str, stream: TextIO | None) -> str:
    if not _is_terminal(stream):
        return label + text
    return "\n".join(_wrapped(text, label, shutil.get_terminal_size().columns))


def _wrapped(text: str, label: str, columns: int) -> list[str]:
    width = max(columns, 2 * len(label), 1)
    wrapper = textwrap.TextWrapper(width, label, " " * len(label), break_long_words=False, break_on_hyphens=False)
    return wrapper.wrap(text)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1) -> None:
    """Print a table whose first `left` columns are aligned left. Text is never interpreted as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    # The box itself puts one space between two columns.
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, _GAP - 1, 0, 0))
    for index, column in enumerate(columns):
        grid.add_column(column, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    width = None if _is_terminal(sys.stdout) else _UNWRAPPED
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    lines = ("".join(segment.text for segment in line) for line in console.render_lines(grid, pad=False))
    say("\n".join(line.rstrip() for line in lines))


def by_title(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns:
    return {title: [row[index] for row in rows] for index, title in enumerate(titles)}


def narrowed(columns: Columns, optional: Iterable[str]) -> Columns:
    """Return a table that fits `SCREEN_WIDTH` if it can, by dropping the `optional` columns in the order given."""
    kept = dict(columns)
    for title in optional:
        width = sum(max(map(len, [name, *cells])) + _GAP for name, cells in kept.items()) - _GAP
        if width > SCREEN_WIDTH:
            kept.pop(title, None)
    return kept


def column_table(columns: Columns, *, left: int) -> None:
    table(list(columns), zip(*columns.values(), strict=True), left=left)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
