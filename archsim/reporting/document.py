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
    """With the units, the energy boundary and any misfit, as a table is copied out alone."""
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1
    """The first so many columns are text, and the rest are numbers."""
    folded: bool = False
    """Whether it repeats a figure in numbers, so that a page shows it on a click."""

    @property
    def is_prose(self) -> bool:
        return self.left == len(self.columns)

    @classmethod
    def of(cls, caption: str, columns: Mapping[str, Sequence[str]], left: int = 1, folded: bool = False) -> "Table":
        """From its columns, without those that are empty."""
        kept = {name: cells for name, cells in columns.items() if any(cells)}
        return cls(caption, list(kept), list(zip(*kept.values(), strict=True)), left, folded)


class Tip(NamedTuple):
    """What a page shows while the pointer is on a place of a figure."""

    across: float
    down: float
    """As shares of the figure's width and height."""
    title: str
    facts: Mapping[str, str]


class Draw(Protocol):
    def __call__(self, paper: "Paper | None" = None) -> "Drawing":
        """For a screen, unless the size on `paper` is given."""


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    draw: Draw
    tips: Callable[["Figure"], Iterable[Tip]] = lambda _: ()
    beside: bool = False
    """Whether it is one of several narrow ones, which a page puts side by side where there is room."""


Part = Table | Picture | str | list[str]
"""Text is a paragraph, and a list has bullets."""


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
