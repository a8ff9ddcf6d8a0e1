"""The start of the name of every generated module or C symbol."""

import re

from archsim.errors import InputError

PREFIX = "archsim"

_LONGEST_PREFIX = 40


def check_prefix(name: object) -> None:
    """A prefix must serve in Verilog, in C, in Tcl and in a file's name."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) and len(name) <= _LONGEST_PREFIX):
        raise InputError(
            f"the name {name!r:.60} is no identifier: use up to {_LONGEST_PREFIX} ASCII letters and digits, "
            "a letter first, with single underscores between them"
        )
