"""The page of Python functions and classes, from their signatures and docstrings."""

import inspect
import json
import re
import textwrap
from collections.abc import Callable
from typing import Any

import archsim
from manual import results
from manual.page import Page, anchor

_CLASSES = {
    "LookHDClassifier": ("fit", "predict", "decision_function", "confidence"),
    "ManiHDClassifier": (),
    "FrontSampler": (),
}
"""The public classes that users create, each with the methods that are described under it."""
_CODE_WIDTH = 72


def page() -> Page:
    page = Page("Python API")
    page.paragraph(
        "This page lists the public functions and classes of the package `archsim`. "
        "[Use archsim from Python](../how-to/python.md) has examples. The names in `archsim.plugin` are described in "
        "the [plug-in reference](plugins.md), and `archsim.Result` under [result fields](results.md#run). "
        "All other names are internal."
    )
    page.heading(2, "Functions")
    page.paragraph(
        "Each function does the work of the [command](commands.md) of the same name. "
        "It neither prints nor writes files unless you ask it to."
    )
    for name in archsim.__all__:
        if inspect.isfunction(function := getattr(archsim, name)):
            _function(page, name, function)
    page.heading(2, "Classes")
    for name, methods in _CLASSES.items():
        kind = getattr(archsim, name)
        _introduce(page, name, kind)
        for method in methods:
            member = getattr(kind, method)
            call = f"{method}({', '.join(list(inspect.signature(member).parameters)[1:])})"
            page.entry(call, "", page.required(inspect.getdoc(member), f"archsim.{name}.{method}"))
    page.heading(3, "InputError")
    page.markdown(page.required(inspect.getdoc(archsim.InputError), "archsim.InputError"))
    return page


def _function(page: Page, name: str, function: Callable[..., Any]) -> None:
    _introduce(page, name, function)
    signature = inspect.signature(function)
    for parameter in signature.parameters:
        page.required(parameter if f"`{parameter}`" in (function.__doc__ or "") else "", f"archsim.{name}({parameter})")
    for section in results.SECTIONS:
        if section.kind is signature.return_annotation:
            page.paragraph(f"The return type is [`{section.kind.__name__}`](results.md{anchor(section.title)}).")


def _introduce(page: Page, name: str, member: Callable[..., Any]) -> None:
    page.heading(3, name)
    page.code("python", _signature(f"archsim.{name}", member))
    page.markdown(_with_fences(page.required(inspect.getdoc(member), f"archsim.{name}")))


def _signature(name: str, member: Callable[..., Any]) -> str:
    """Return a call's signature without the type annotations, whose text differs between versions of Python."""
    parts = []
    for parameter in inspect.signature(member).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if parameter.default is parameter.empty:
            parts.append(parameter.name)
        else:
            default = json.dumps(parameter.default) if isinstance(parameter.default, str) else repr(parameter.default)
            parts.append(f"{parameter.name}={default}")
    arguments = ", ".join(parts)
    if len(line := f"{name}({arguments})") <= _CODE_WIDTH:
        return line
    return f"{name}(\n{textwrap.fill(arguments, _CODE_WIDTH, initial_indent='    ', subsequent_indent='    ')},\n)"


def _with_fences(docstring: str) -> str:
    """Turn each indented example into a fenced code block."""
    return re.sub(
        r"(?<=\n\n)(?:    .*(?:\n(?=    )|$))+",
        lambda example: f"```python\n{textwrap.dedent(example[0])}\n```",
        docstring,
        flags=re.M,
    )
