"""The error that archsim raises for bad input, and helpers that word its messages."""

import difflib
from collections.abc import Iterable

_CLOSE = 0.75
"""The least similarity for a suggestion. A word of four letters with two adjacent letters swapped just reaches it."""


class InputError(ValueError):
    """The error for a key, a value or a file that archsim cannot use.

    It is a `ValueError`, and its message is one line that names the cause.
    """


class UnknownKey(InputError):
    """A key that this table does not have. The table of another algorithm or platform may have it."""


def describe_memory(error: MemoryError) -> str:
    asked = f" ({error})" if str(error) else ""
    return f"out of memory{asked}; use a smaller algorithm.dim, or fewer rows"


def nearest(word: str, known: Iterable[str], otherwise: Iterable[str] = ()) -> str:
    """Return the end of an error message: a suggestion if a known word is similar, or else a list of choices."""
    choices = sorted(known)
    best = max(choices, key=lambda choice: _likeness(word, choice), default=None)
    if best is not None and _likeness(word, best)[0] >= _CLOSE:
        return f"did you mean {best}?"
    return "choose from " + ", ".join(list(otherwise) or choices)


def _likeness(word: str, choice: str) -> tuple[float, float]:
    """Return the similarity of the least similar pair of dotted parts, and the similarity of the whole words.

    Comparing part by part keeps two keys from counting as similar only because they are in the same table.
    """

    def ratio(ours: str, theirs: str) -> float:
        cut_short = min(len(ours), len(theirs)) >= 3 and (ours.startswith(theirs) or theirs.startswith(ours))
        return max(difflib.SequenceMatcher(None, ours, theirs).ratio(), _CLOSE if cut_short else 0)

    word, choice = word.lower(), choice.lower()
    whole = difflib.SequenceMatcher(None, word, choice).ratio()
    if word.count(".") != choice.count("."):
        return whole if whole > 0.9 else 0, whole
    return min(map(ratio, word.split("."), choice.split("."))), whole
