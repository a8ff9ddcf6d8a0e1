"""A report's content, whatever its format. All text here is plain; each format escapes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from archsim.reporting.figures import Drawing
    from archsim.reporting.paper import Paper


@dataclass(frozen=True)
class Table:
    caption: str
    """The caption. It names the units, the energy boundary and any design that does not fit.

    A table may be copied out of its report, so it must stand alone.
    """
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1
    """The number of leading text columns. The other columns hold numbers."""
    folded: bool = False
    """Whether the HTML page collapses the table, because a figure already shows its numbers."""

    @property
    def is_prose(self) -> bool:
        return self.left == len(self.columns)

    @classmethod
    def of(cls, caption: str, columns: Mapping[str, Sequence[str]], left: int = 1, folded: bool = False) -> "Table":
        """Build a table from its columns, leaving out the empty ones."""
        kept = {name: cells for name, cells in columns.items() if any(cells)}
        return cls(caption, list(kept), list(zip(*kept.values(), strict=True)), left, folded)


class Tip(NamedTuple):
    """A tooltip that the HTML page shows over a point of a figure."""

    across: float
    down: float
    """Both coordinates are fractions of the figure's size, measured from its top left corner."""
    title: str
    facts: Mapping[str, str]


class Draw(Protocol):
    def __call__(self, paper: "Paper | None" = None) -> "Drawing":
        """Draw the figure for a screen, or for print if `paper` is given."""


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    draw: Draw
    tips: Callable[["Figure"], Iterable[Tip]] = lambda _: ()
    beside: bool = False
    """Whether the figure is narrow enough for the HTML page to put several side by side."""


Part = Table | Picture | str | list[str]
"""A string is a paragraph, and a list of strings is a bulleted list."""


@dataclass(frozen=True)
class Document:
    title: str
    facts: Mapping[str, str]
    warnings: Sequence[str]
    sections: Mapping[str, Sequence[Part]]
    cover: str
    """The picture that is exported when none is named."""

    def parts(self) -> Iterator[Part]:
        for parts in self.sections.values():
            yield from parts

    @property
    def pictures(self) -> dict[str, Picture]:
        return {part.name: part for part in self.parts() if isinstance(part, Picture)}
