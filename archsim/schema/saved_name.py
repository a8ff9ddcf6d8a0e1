"""The name of a saved file."""

from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator


def _inside(name: str) -> str:
    """Reject a name that leads out of its folder, because a saved folder may come from someone else."""
    path = PureWindowsPath(name)  # this splits at both kinds of slash
    if path.anchor or ".." in path.parts or not path.parts:
        raise ValueError("a saved file must lie inside its folder")
    return name


Name = Annotated[str, AfterValidator(_inside)]
"""A file's path relative to its folder, with forward slashes."""
