"""The one error that users are expected to see."""

import difflib
from collections.abc import Iterable

_CLOSE = 0.75
"""The likeness of two words of four letters, two of which are exchanged."""


class InputError(ValueError):
    """A key, value or file that archsim cannot use. The message is one line that names the cause."""


class UnknownKey(InputError):
    """A key that this table lacks. Another algorithm's or platform's may have it."""


def describe_memory(error: MemoryError) -> str:
    asked = f" ({error})" if str(error) else ""
    return f"out of memory{asked}; use a smaller algorithm.dim, or fewer rows"


def nearest(word: str, known: Iterable[str], otherwise: Iterable[str] = ()) -> str:
    """Return the end of an error message: a known word that is really close, or else a list to choose from."""
    choices = sorted(known)
    best = max(choices, key=lambda choice: _likeness(word, choice), default=None)
    if best is not None and _likeness(word, best)[0] >= _CLOSE:
        return f"did you mean {best}?"
    return "choose from " + ", ".join(list(otherwise) or choices)


def _likeness(word: str, choice: str) -> tuple[float, float]:
    """Of the least alike of the parts between dots, and of the whole. A shared table alone makes no likeness."""

    def ratio(ours: str, theirs: str) -> float:
        cut_short = min(len(ours), len(theirs)) >= 3 and (ours.startswith(theirs) or theirs.startswith(ours))
        return max(difflib.SequenceMatcher(None, ours, theirs).ratio(), _CLOSE if cut_short else 0)

    word, choice = word.lower(), choice.lower()
    whole = difflib.SequenceMatcher(None, word, choice).ratio()
    if word.count(".") != choice.count("."):
        return whole if whole > 0.9 else 0, whole
    return min(map(ratio, word.split("."), choice.split("."))), whole
