"""The page of commands, from the Typer application."""

import inspect
import re
from collections import Counter
from typing import Any, NamedTuple

import typer

from archsim.cli import _application
from manual.page import Page, listed

_SHARED_BY = 3
"""An option that this many commands have, with the same help, is described only once."""
_CODE = re.compile(
    r"""
    `[^`]*`                                 # already marked as code
    | '[^' ]*=[^' ]*'                       # a quoted setting
    | (?<![\w-])--?[a-z][a-z-]*             # an option
    | [A-Za-z]\w*([._@/]\w+)+(=[\w.]*\w)?   # a key, a setting or a file name
    """,
    re.VERBOSE,
)


class _Option(NamedTuple):
    """An option or an argument."""

    name: str
    spelling: str
    facts: str
    help: str


def page() -> Page:
    group: Any = typer.main.get_command(_application())
    options = {name: list(map(_option, command.params)) for name, command in sorted(group.commands.items())}
    uses = Counter(option for own in options.values() for option in own)
    commonest: dict[str, _Option] = {}
    for option, count in uses.most_common():
        if count >= _SHARED_BY and option.name.startswith("-"):
            commonest.setdefault(option.name, option)
    shared = [option for option in uses if option in commonest.values()]

    page = Page("Commands")
    page.paragraph(
        "This page lists every command and option. `archsim COMMAND --help` prints the same text. "
        "[Keys](keys.md) lists what `--set` can change."
    )
    page.code("sh", "archsim simulate -w digits -a lookhd -p kc705 --set algorithm.dim=1000 -o run")
    page.paragraph("`archsim --version` prints the version. Every command ends with one of these exit statuses:")
    page.table(
        ["Status", "Meaning"],
        [
            ["0", "The command finished. A design that does not fit is a result too."],
            ["1", "A check failed."],
            ["2", "The input was bad, or a tool, memory, disk space or standard output was missing."],
            ["130", "The command was interrupted."],
            ["141", "The reader of a pipe, such as `head`, closed it before the output ended."],
        ],
    )
    page.heading(2, "Shared options")
    _entries(page, shared, "the shared option")
    for name, own in options.items():
        page.heading(2, name)
        page.code("text", " ".join(["archsim", name, *_usage(group.commands[name])]))
        for paragraph in page.required(inspect.cleandoc(group.commands[name].help or ""), name).split("\n\n"):
            page.paragraph(_with_code_spans(paragraph))
        _entries(page, [option for option in own if option not in shared], name)
        if names := [f"`{option.name}`" for option in own if option in shared]:
            page.paragraph(
                f"It takes the [shared option{'s' if len(names) > 1 else ''}](#shared-options) {listed(names)}."
            )
    return page


def _entries(page: Page, options: list[_Option], owner: str) -> None:
    for option in sorted(options, key=lambda option: option.name.startswith("-")):
        text = page.required(option.help, f"{owner} {option.name}").replace(" Repeat it for several.", "")
        page.entry(option.spelling, _with_code_spans(option.facts), _with_code_spans(text))


def _with_code_spans(text: str) -> str:
    """Mark the options, keys and file names in a help text. Sphinx would turn a bare `--` into a dash."""
    return _CODE.sub(lambda found: f"`{found[0].strip('`')}`", text)


def _usage(command: Any) -> list[str]:
    arguments = [each.metavar for each in command.params if not _is_option(each)]
    required = [f"{each.opts[0]} {each.metavar}" for each in command.params if _is_option(each) and each.required]
    return [*arguments, *required, "[OPTIONS]"]


def _is_option(parameter: Any) -> bool:
    return bool(parameter.opts[0].startswith("-"))


def _option(parameter: Any) -> _Option:
    text, default = re.fullmatch(r"(.*?)(?: \[default: (.*)\])?", parameter.help or "", re.S).groups()
    if default is None and parameter.default is not None and parameter.default is not False:
        # Path's own text depends on the operating system.
        default = str(parameter.default).replace("\\", "/")
    facts = ["required"] if parameter.required else []
    facts += ["repeatable"] if parameter.multiple else []
    facts += [f"default: {default}"] if default else []
    if not _is_option(parameter):
        name = parameter.metavar.strip("[]")
        return _Option(name, name, "; ".join(facts), text)
    spelling = ", ".join(parameter.opts) + ("" if parameter.is_flag else f" {parameter.metavar}")
    return _Option(parameter.opts[0], spelling, "; ".join(facts), text)
