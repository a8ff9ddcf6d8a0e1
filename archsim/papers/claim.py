"""The types that make up an experiment."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from archsim.papers.bench import Bench, Change
from archsim.schema.reproduction import Value


@dataclass(frozen=True)
class Kind:
    """A unit, and the rule by which two values in it agree."""

    name: str
    template: str
    tolerance: str | None = None
    """The key of the tolerance in `published.toml`. Without a tolerance, no gap is allowed."""
    relative: bool = False
    neutral: float | None = None
    """The value that means no effect. A value's direction is the side of this one on which it lies."""
    bound: Literal["least", "most", "above"] | None = None

    def show(self, value: Value | None) -> str:
        if value is None or isinstance(value, str):
            return value or "none"
        rounded = float(f"{value:.3g}") if self.relative and value < 100 else round(value, 2 if self is COSINE else 1)
        return self.template.format(rounded + 0)


FULL_DIM = 10_000
"""The dimension from which both papers start."""

RATIO = Kind("ratio", "{:,g}x", "factor", relative=True, neutral=1)
ENERGY = Kind("energy ratio", "{:,g}x", "energy_factor", relative=True, neutral=1)
DIMENSION = Kind("dimension", "{:,.0f}", "factor", relative=True, neutral=FULL_DIM)
GROWN_DIMENSION = Kind("grown dimension", "{:,.0f}", "factor", relative=True, neutral=4000)
COUNT = Kind("count", "{:,g}", "factor", relative=True)
ACCURACY = Kind("accuracy", "{:.1f}%", "accuracy_points", bound="least")
DIFFERENCE = Kind("difference", "{:+.1f}", "difference_points", neutral=0)
LOSS = Kind("loss", "{:+.1f}", "difference_points", bound="most")
SHARE = Kind("share", "{:.0f}%", "share_points", neutral=50)
SMALL_SHARE = Kind("small share", "{:.0f}%", "share_points", neutral=50, bound="most")
EVEN_SHARE = Kind("even share", "{:.0f}%", "share_points")
COSINE = Kind("cosine", "{:.2f}", "cosine", bound="least")
GAIN = Kind("gain", "{:+.1f}", bound="above")
GROWTH = Kind("growth", "{:,g}x", relative=True, bound="above")
EXACT = Kind("exact", "{:,.0f}")

KINDS = {
    kind.name: kind
    for kind in (
        *(RATIO, ENERGY, DIMENSION, GROWN_DIMENSION, COUNT, ACCURACY, DIFFERENCE, LOSS),
        *(SHARE, SMALL_SHARE, EVEN_SHARE, COSINE, GAIN, GROWTH, EXACT),
    )
}


@dataclass(frozen=True)
class Figure:
    """A measured value, with its spread over the seeds."""

    value: Value | None
    """The value, or None if a search found nothing."""
    spread: float | None = None
    remark: str = ""
    trivial: bool = False
    """Whether the value is an accuracy no better than always answering the majority class."""
    comparable: bool = True
    """False if the value was measured on other rows than the paper's. It is then shown but not judged."""


@dataclass(frozen=True)
class Claim:
    key: str
    """The key of the claim's value in `published.toml`."""
    text: str
    kind: Kind
    measure: Callable[[Bench], Figure]
    suspects: Sequence[Change] = ()
    """The changes to try on a gap, one at a time and then in pairs."""


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: Mapping[str, Mapping[Any, float]]
    """The points of each series, by its name. Numbers on the x axis give lines, and names give bars."""
    doubling: bool = False
    """Whether the x axis is logarithmic."""


@dataclass(frozen=True)
class Experiment:
    name: str
    where: str
    title: str
    method: str
    claims: Callable[[], Iterable[Claim]]
    panels: Callable[[Bench], Iterable[Panel]] | None = None

    @property
    def paper(self) -> str:
        return "LookHD" if self.name.startswith("lookhd") else "ManiHD"
