"""The width and the font size at which a figure is to be printed."""

import re
from dataclasses import dataclass

from archsim.errors import InputError

COLUMN, FONT_POINTS = "3.33in", 8
"""The defaults, which suit a column of an ACM or IEEE paper."""

_PER_INCH = {"in": 1, "mm": 25.4, "cm": 2.54, "pt": 72.27}
"""The number of each unit in an inch. A point is TeX's point, because users copy widths from LaTeX."""
_INCHES, _POINTS = (1, 20), (4, 24)
_LINE, _LETTER = 1.2, 0.6
"""The height of a line and the width of a typical letter, in font sizes."""
_LETTERS_A_PANEL = 34


@dataclass(frozen=True)
class Paper:
    inches: float
    points: float

    @classmethod
    def of(cls, width: object, font_size: object) -> "Paper | None":
        """Parse a user's width and font size. Return None if neither was given."""
        if width is None and font_size is None:
            return None
        return cls(
            _inches(COLUMN if width is None else width), _points(FONT_POINTS if font_size is None else font_size)
        )

    @classmethod
    def column(cls) -> "Paper":
        return cls(_inches(COLUMN), FONT_POINTS)

    @property
    def line_inches(self) -> float:
        return _LINE * self.points / 72

    @property
    def letters(self) -> int:
        """The approximate number of characters that fit across the page."""
        return int(72 * self.inches / (_LETTER * self.points))

    def columns(self, panels: int) -> int:
        """Return how many of the panels fit side by side."""
        return max(1, min(panels, self.letters // _LETTERS_A_PANEL))

    def too_small(self, reason: str) -> InputError:
        return InputError(
            f"this figure does not fit a width of {self.inches:.3g}in at {self.points:g} points, as {reason}; "
            "give a larger --width or a smaller --font-size"
        )


def _inches(width: object) -> float:
    found = re.fullmatch(r"(\d+\.?\d*|\.\d+) ?(in|mm|cm|pt)", str(width).strip().lower())
    if not found:
        raise InputError(f"the width cannot be {width!r:.40}: give a number with in, mm, cm or pt, such as {COLUMN}")
    inches = float(found[1]) / _PER_INCH[found[2]]
    if not _INCHES[0] <= inches <= _INCHES[1]:
        raise InputError(f"the width cannot be {width!r:.40}: it should be from {_INCHES[0]}in to {_INCHES[1]}in")
    return inches


def _points(size: object) -> float:
    found = re.fullmatch(r"(\d+\.?\d*) ?(pt)?", str(size).strip().lower())
    if not found or not _POINTS[0] <= float(found[1]) <= _POINTS[1]:
        raise InputError(f"the font size cannot be {size!r:.40}: it should be from {_POINTS[0]} to {_POINTS[1]} points")
    return float(found[1])
