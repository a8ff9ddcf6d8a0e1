"""The figure class, colours, axis scales and rendering that all plots share."""

import io
import math
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from archsim.reporting.paper import Paper
from archsim.reporting.text import one_line
from archsim.schema.metrics import AREA, LIFE
from archsim.schema.tabular import Records
from archsim.schema.units import time_unit

IMAGE_FORMATS = ("png", "svg", "pdf")

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999", "#000000")
"""Okabe and Ito's colours, which stay distinct under colour blindness."""

MARKERS = "os^Dv<>ph"
DASHES: tuple[Any, ...] = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
HATCHES = ("", "/////", ".....", "\\" * 5, "xxxxx", "-----", "|||||")

COLUMN_INCHES = 3.5
"""The width of a figure that fits a phone's screen or a paper's column. A page holds three side by side."""

_DPI = 130
_NAME_LENGTH = 24
_SMALL_MM2 = 0.01
"""An axis of smaller areas is in µm²."""
_MISSING_GLYPH = "Glyph .* missing from|Matplotlib currently does not support"


class Drawing(Figure):
    """A figure that knows the numbers that it shows, and whether it is for a screen or for print.

    It is made without pyplot, so that nothing opens a window or keeps global state.
    """

    def __init__(self, inches: tuple[float, float], paper: Paper | None, layout: Any = "constrained") -> None:
        super().__init__(figsize=inches, layout=layout)
        self.paper = paper
        self.numbers: Records = []
        """A row for each bar, point or cell, for the CSV."""
        # The attributes below are for `typeset`, which lays out a figure for print.
        self.entries: Mapping[str, Artist] = {}
        self.dashed = False
        self.spare: list[Sequence[Text]] = []
        """Groups of labels. A group is left out if its labels run into each other, or into a bar."""
        self.movable: list[Annotation] = []
        self.topmost: list[Annotation] = []
        """Labels above bars, for which a panel's range is raised."""

    def heading(self, text: str, **options: Any) -> None:
        """Set the title. A printed figure has none, because its caption takes that role."""
        if not self.paper:
            self.suptitle(text, **options)

    def remark(self, text: str, letters: int, **options: Any) -> None:
        """Add text under the panels, such as the conditions of an estimate. On a screen it wraps at `letters`."""
        if self.paper:
            self.supxlabel(literal(text), x=0.02 / self.paper.inches, ha="left")
        else:
            self.supxlabel(wrapped(text, letters), **{"fontsize": 9} | options)

    def key(
        self, entries: Mapping[str, Artist], columns: int, above: bool = False, dashed: bool = False, **options: Any
    ) -> None:
        """Add the legend, with long handles if `dashed`. The other arguments apply only on a screen."""
        self.entries, self.dashed = entries, dashed
        if entries and not self.paper:
            options.setdefault("loc", "outside upper center" if above else "outside lower center")
            self.legend(
                entries.values(), entries, ncols=columns, handlelength=3 if dashed else None, frameon=False, **options
            )


def figure(width: float, height: float, paper: Paper | None = None, lines: float = 15) -> Drawing:
    """Create a figure of `width` by `height` inches, or for print one that is `lines` of text high."""
    return Drawing((paper.inches, lines * paper.line_inches) if paper else (width, height), paper)


def subplots(drawing: Drawing, count: int, columns: int, **options: Any) -> list[Axes]:
    """Create `count` panels, and return them row by row."""
    panels = list(drawing.subplots(math.ceil(count / columns), columns, squeeze=False, **options).ravel())
    for unused in panels[count:]:
        unused.remove()
    return panels[:count]


def labelled(panel: Axes) -> dict[str, Artist]:
    """Return the panel's legend entries, by label."""
    handles, labels = panel.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def is_wide(least: float, most: float) -> bool:
    """Return whether a scale should be logarithmic, as its values span more than a factor of 5."""
    return 0 < 5 * least < most


def scale_by_span(panel: Axes, direction: str, values: Sequence[float]) -> None:
    axis = panel.xaxis if direction == "x" else panel.yaxis
    if values and is_wide(min(values), max(values)):
        (panel.set_xscale if direction == "x" else panel.set_yscale)("log")
        is_short = max(values) < 100 * min(values)
        # With the default locator, a small panel may get no ticks between the powers of ten, and so none at all.
        axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=9) if is_short else LogLocator())
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def scale_metric(panel: Axes, direction: str, unit: str, values: Sequence[float]) -> None:
    """Set up an axis that already holds `values`, which have a metric's `unit`.

    The unit of an area is appended to the axis label, so set the label first.
    """
    axis = panel.xaxis if direction == "x" else panel.yaxis
    scale_by_span(panel, direction, [] if unit == "%" else values)
    axis.set_major_formatter(PercentFormatter(1) if unit == "%" else EngFormatter(unit.removeprefix("queries")))
    if unit == AREA:
        # An SI prefix would be squared along with the unit, so an area gets a fixed unit.
        name, factor = ("µm²", 1e6) if values and max(values) < _SMALL_MM2 else (AREA, 1)
        axis.set_major_formatter(FuncFormatter(lambda mm2, _: f"{mm2 * factor:,g}"))
        axis.set_label_text(f"{axis.get_label_text()} ({name})")
    elif unit == LIFE and not values:
        axis.set_ticks([])
        panel.text(0.5, 0.5, "no battery life", ha="center", va="center", transform=panel.transAxes)
    elif unit == LIFE:
        # Ticks fall on round numbers of days or years, and not of seconds.
        name, span = time_unit(max(values))
        low, high = (end / span for end in axis.get_view_interval())
        ticks = [tick for tick in axis.get_major_locator().tick_values(low, high) if max(low, 0) <= tick <= high]
        axis.set_ticks([tick * span for tick in ticks], [f"{tick:,g} {name}" for tick in ticks])


def unequal_inputs(inputs: Mapping[str, str]) -> list[str]:
    """Return a sentence that names each platform's input link, or no sentence if all the platforms have the same link.

    A link can cost more than the classifier, so a figure that omits unequal links can mislead.
    """
    links = {link: [platform for platform in inputs if inputs[platform] == link] for link in inputs.values()}
    named = ", ".join(f"{link} on {' and '.join(platforms)}" for link, platforms in links.items())
    return [f"Input: {named}."] if len(links) > 1 else []


def literal(text: str) -> str:
    """Escape a user's text, which Matplotlib would otherwise read as mathematics between dollar signs."""
    return one_line(text).replace("$", r"\$")


def shortened(name: str) -> str:
    """Escape a name, and cut out its middle if it is long."""
    return literal(name if len(name) <= _NAME_LENGTH else f"{name[:14]}…{name[-9:]}")


def wrapped(text: str, width: int) -> str:
    """Escape a text, and wrap it into lines of at most `width` characters."""
    return "\n".join(map(literal, textwrap.wrap(text, width)))


def lay_out(drawing: Figure) -> None:
    """Give the panels their final positions. Missing glyphs are reported when the figure is rendered, not here."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH)
        drawing.draw_without_rendering()


def render(drawing: Figure, image_format: str, dpi: int = _DPI) -> bytes:
    """Return the figure as an image file. The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    drawing.set_dpi(dpi)
    # Publishers reject the Type 3 fonts that Matplotlib puts in a PDF by default.
    with matplotlib.rc_context({"svg.hashsalt": "archsim", "pdf.fonttype": 42}):
        # `savefig` gives the same bytes as a canvas does, but draws the figure twice.
        if image_format == "png":
            FigureCanvasAgg(drawing).print_png(buffer)  # type: ignore[no-untyped-call]
        elif image_format == "svg":
            FigureCanvasSVG(drawing).print_svg(buffer, metadata={"Date": None})  # type: ignore[no-untyped-call]
        else:
            drawing.savefig(buffer, format=image_format, dpi=dpi, metadata={"CreationDate": None})
    return buffer.getvalue()


def for_browser(drawing: Figure) -> bytes:
    """Return an SVG whose text the browser typesets, because a browser has fonts for names in any script."""
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", _MISSING_GLYPH)
        return render(drawing, "svg")
