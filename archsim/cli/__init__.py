"""The `archsim` command. The modules here import no heavy library until a command runs, so `--help` is fast."""

import contextlib
import gc
import importlib
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from archsim.cli import commands
from archsim.errors import InputError, describe_memory

_YOUNG_OBJECTS = 1_000_000
_TAKES_SEVERAL = {"workload": "compare", "algorithm": "compare", "platform": "compare"}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Reject a repeated option that takes one value. Typer would silently keep only the last value."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                several = f"; {_TAKES_SEVERAL[option.name]} takes several" if option.name in _TAKES_SEVERAL else ""
                raise InputError(f"{option.opts[0]} is given {times} times, and {self.name} takes one{several}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        from archsim.cli import progress

        with progress.of_long_trainings():
            return super().invoke(ctx)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        from archsim.cli import console

        console.say(f"archsim {version('archsim')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Declare the options that come before a command."""


def _application() -> typer.Typer:
    application = typer.Typer(
        help="Simulate hyperdimensional classifiers on FPGAs, ASICs and processors, and explore their design space.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        application.command(module.name, cls=_Command)(command)
    return application


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. The status is 0 on success, 1 if a check failed, and 2 for bad input or a lack of
    resources.
    """
    try:
        status = _application()(arguments, prog_name="archsim", standalone_mode=False)
    except InputError as error:
        status = _fail(str(error))
    except typer.TyperException as error:
        status = _fail(error.format_message())
    except MemoryError as error:
        status = _fail(describe_memory(error))
    except OSError as error:
        status = _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    _drop_unwritable_output()
    sys.exit(status or 0)


def run() -> None:
    """Run `main` as a whole process. Most objects live until the end, so the garbage collector is kept from scanning
    them.
    """
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        main()
    finally:
        gc.freeze()


def _fail(message: str) -> int:
    with contextlib.suppress(OSError):
        print(message if message.startswith("Usage:") else "archsim: " + " ".join(message.split()), file=sys.stderr)
    return 2


def _drop_unwritable_output() -> None:
    """Discard output that cannot be flushed. Python would otherwise retry at exit and print a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
