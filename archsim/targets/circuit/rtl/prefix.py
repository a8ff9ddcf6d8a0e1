"""The prefix of the name of every generated module or C symbol."""

import re

from archsim.errors import InputError

PREFIX = "archsim"

_LONGEST_PREFIX = 40


def check_prefix(name: object) -> None:
    """Reject a prefix that is not valid in all of Verilog, C, Tcl and file names."""
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name) and len(name) <= _LONGEST_PREFIX):
        raise InputError(
            f"the name {name!r:.60} is not a valid identifier; start with a letter, "
            f"and use up to {_LONGEST_PREFIX} ASCII letters, digits and single underscores between them"
        )
