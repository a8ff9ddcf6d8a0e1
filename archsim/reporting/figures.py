"""What all figures share."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from archsim.reporting.document import one_line

IMAGE_FORMATS = ("png", "svg", "pdf")

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#999999", "#000000")
"""Okabe and Ito's colours, which stay distinct under colour blindness."""

MARKERS = "os^Dv<>ph"
DASHES: tuple[Any, ...] = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))

COLUMN_INCHES = 3.5
"""The width of a figure that fits a phone's screen or a paper's column. A page holds three side by side."""

_DPI = 130
_NAME_LENGTH = 24


def figure(width: float, height: float) -> Figure:
    """Made without pyplot, so that nothing opens a window or keeps global state."""
    return Figure(figsize=(width, height), layout="constrained")


def scale_by_span(panel: Axes, direction: str, values: Sequence[float]) -> None:
    """An axis is logarithmic if its values span more than a factor of 5."""
    axis = panel.xaxis if direction == "x" else panel.yaxis
    if values and 0 < 5 * min(values) < max(values):
        (panel.set_xscale if direction == "x" else panel.set_yscale)("log")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(values) < 100 * min(values) else (1,)))
        axis.set_minor_formatter(NullFormatter())
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def literal(text: str) -> str:
    """A user's text, which Matplotlib would otherwise read as mathematics between dollar signs."""
    return one_line(text).replace("$", r"\$")


def shortened(name: str) -> str:
    """`literal`, without the middle of a long name."""
    return literal(name if len(name) <= _NAME_LENGTH else f"{name[:14]}…{name[-9:]}")


def wrapped(text: str, width: int) -> str:
    """`literal`, in lines of at most `width` characters."""
    return "\n".join(map(literal, textwrap.wrap(text, width)))


def render(drawing: Figure, image_format: str) -> bytes:
    """The same figure gives the same bytes."""
    buffer = io.BytesIO()
    drawing.set_dpi(_DPI)
    # Publishers refuse the Type 3 fonts that Matplotlib puts in a PDF by default.
    with matplotlib.rc_context({"svg.hashsalt": "archsim", "pdf.fonttype": 42}):
        # `savefig` gives the same bytes as a canvas does, but draws the figure twice.
        if image_format == "png":
            FigureCanvasAgg(drawing).print_png(buffer)  # type: ignore[no-untyped-call]
        elif image_format == "svg":
            FigureCanvasSVG(drawing).print_svg(buffer, metadata={"Date": None})  # type: ignore[no-untyped-call]
        else:
            drawing.savefig(buffer, format=image_format, dpi=_DPI, metadata={"CreationDate": None})
    return buffer.getvalue()


def for_browser(drawing: Figure) -> bytes:
    """An SVG whose text the browser sets, as it has fonts for names in any script."""
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        return render(drawing, "svg")
