"""Loops that Numba compiles on first use, and keeps in its cache."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    try:
        return cast(F, njit(cache=True)(function))
    except RuntimeError:  # Numba found no folder that it may write its cache in
        return cast(F, njit(function))
