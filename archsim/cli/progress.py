"""Showing how far a long command has come."""

import contextlib
import sys
from collections.abc import Callable, Iterator

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from archsim.cli import console

_INTERRUPTED = 130
_LOGGED_STEPS = 10


@contextlib.contextmanager
def shown() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on a terminal; in a log, a line for each tenth."""
    terminal = sys.stderr.isatty()
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    logged: set[tuple[str, int]] = set()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    task = bar.add_task("starting", total=None)

    def advance(what: str, done: int, total: int) -> None:
        bar.update(task, description=what, completed=done, total=total)
        if not terminal and done and (step := (what, done * _LOGGED_STEPS // total)) not in logged:
            logged.add(step)
            print(f"{done} of {total} {what}", file=sys.stderr, flush=True)

    with bar if terminal else contextlib.nullcontext():
        yield advance


@contextlib.contextmanager
def resumable() -> Iterator[Callable[[str, int, int], None]]:
    """`shown`, for a command that keeps its work as it goes."""
    try:
        with shown() as advance:
            yield advance
    except KeyboardInterrupt:
        console.warn(["interrupted; finished work is kept, and the same command resumes"])
        raise typer.Exit(_INTERRUPTED) from None
