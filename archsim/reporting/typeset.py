"""Laying out a figure for print, so that all text has one size, lies on the page and overlaps no other text.

The width is given, so whatever needs more room is wrapped, slanted or thinned, and the figure grows taller.
"""

import itertools
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedLocator
from matplotlib.transforms import Bbox

from archsim.reporting.figures import Drawing, render
from archsim.reporting.paper import Paper

_DPI = 300
_MARGIN_INCHES = 0.02
_SLANT = 35
_ROUNDS = 8
_SHORT = 3
"""A tick label of at most this many characters is not worth rotating."""


def printed(draw: Callable[[Paper], Drawing], paper: Paper, formats: Sequence[str]) -> tuple[Drawing, list[bytes]]:
    """Return the figure and its image in each format. The user's Matplotlib settings are ignored."""
    with matplotlib.style.context(["default", _style(paper)]), warnings.catch_warnings():
        warnings.filterwarnings("error", "constrained_layout not applied")
        drawing = draw(paper)
        try:
            _fit(drawing, paper)
            if any(label.axes is None for label in drawing.topmost):
                # Some labels were left out, so the figure is drawn again without the room that was made for them.
                drawing = _without_topmost(draw(paper), [label.axes is None for label in drawing.topmost])
                _fit(drawing, paper)
        except UserWarning as collapsed:
            if "constrained_layout" not in str(collapsed):
                raise
            raise paper.too_small("its labels leave no room for the data") from collapsed
        return drawing, [render(drawing, name, _DPI) for name in formats]


def _without_topmost(drawing: Drawing, unwanted: list[bool]) -> Drawing:
    for label in itertools.compress(drawing.topmost, unwanted):
        label.remove()
    drawing.topmost = [label for label in drawing.topmost if label.axes]
    drawing.spare = [labels for labels in drawing.spare if all(label.axes for label in labels)]
    return drawing


def _style(paper: Paper) -> dict[str, Any]:
    return {
        "font.size": paper.points,
        "svg.fonttype": "none",
        # With hinting, text is measured wider or narrower than it is in a PDF.
        "text.hinting": "no_hinting",
        **{f"figure.constrained_layout.{side}_pad": _MARGIN_INCHES for side in "hw"},
        **{f"{name}tick.major.{key}": value for name in "xy" for key, value in (("size", 2.5), ("pad", 2))},
        **dict.fromkeys(("xtick.major.width", "ytick.major.width", "axes.linewidth", "grid.linewidth"), 0.6),
        "axes.labelpad": 2.5,
        "axes.titlepad": 3,
        "hatch.linewidth": 0.5,
        "legend.borderpad": 0.1,
        "legend.borderaxespad": 0.1,
        "legend.columnspacing": 1.0,
        "legend.handlelength": 1.5,
        "legend.handletextpad": 0.4,
        "legend.labelspacing": 0.25,
    }


def _fit(drawing: Drawing, paper: Paper) -> None:
    FigureCanvasAgg(drawing)
    drawing.set_dpi(_DPI)
    for text in drawing.findobj(Text):
        text.set_fontsize(paper.points)
    for panel in _panels(drawing):
        panel.tick_params(labelsize=paper.points)
    room = (paper.inches - 2 * _MARGIN_INCHES) * _DPI
    for text in drawing.texts:
        _wrap(text, room)
        _grow(drawing, _box(text).height)
    if drawing.entries:
        _grow(drawing, _legend(drawing, room).get_window_extent().height)
    for _ in range(_ROUNDS):
        drawing.draw_without_rendering()
        changes = [_make_room(drawing, panel) for panel in _panels(drawing)]
        changes += map(_make_headroom, drawing.topmost)
        if not any(changes):
            break
    for panel in _panels(drawing):
        for axis in (panel.xaxis, panel.yaxis):
            # The ticks are fixed, or new ones could appear at the final size where the layout left no room for them.
            axis.set_major_locator(FixedLocator(axis.get_majorticklocs()))
    drawing.draw_without_rendering()
    drawing.set_layout_engine("none")
    for labels in drawing.spare:
        if labels and (_crowded(labels, _em(labels[0]) / 8) or any(map(_covers_a_bar, labels))):
            for label in labels:
                label.remove()
    for label in drawing.movable:
        _place(drawing, label)
    _check(drawing, paper)


def _panels(drawing: Drawing) -> list[Any]:
    return [each for panel in drawing.axes for each in (panel, *panel.child_axes)]


def _box(text: Text) -> Bbox:
    """Return a text's bounding box, without the line that leads from an annotation to its point."""
    if isinstance(text, Annotation):
        text.get_window_extent()  # This brings its position up to date.
    return Text.get_window_extent(text)


def _em(text: Text) -> float:
    return float(text.get_fontsize()) * _DPI / 72


def _grow(drawing: Drawing, dots: float) -> None:
    drawing.set_figheight(drawing.get_figheight() + dots / _DPI)


def _wrap(text: Text, room: float) -> bool:
    """Wrap a text again if its lines are longer than `room`. Return whether it changed."""

    def length() -> float:
        return _box(text).height if text.get_rotation() == 90 else _box(text).width

    before = text.get_text()
    letters = max(map(len, before.split("\n")))
    while letters > 1 and length() > room:
        letters = max(1, min(letters - 1, math.ceil(1.1 * letters * room / length())))
        text.set_text(textwrap.fill(before, letters, break_long_words=False))
    return text.get_text() != before


def _legend(drawing: Drawing, room: float) -> Legend:
    """Add the legend above the panels, in as few rows as fit."""
    labels, handles = list(drawing.entries), list(drawing.entries.values())
    for columns in sorted({math.ceil(len(labels) / rows) for rows in range(1, len(labels) + 1)}, reverse=True):
        length = 2.4 if drawing.dashed else None
        legend = drawing.legend(
            handles, labels, loc="outside upper center", ncols=columns, frameon=False, handlelength=length
        )
        if columns > 1 and legend.get_window_extent().width > room:
            legend.remove()
            continue
        for text in legend.get_texts():
            _wrap(text, room - 3.2 * _em(text))
        break
    return legend


def _make_room(drawing: Drawing, panel: Axes) -> bool:
    """Keep a panel's titles within its sides, and its ticks apart. Return whether anything changed."""
    changed = _space_ticks(drawing, panel.xaxis) | _space_ticks(drawing, panel.yaxis)
    across, up = panel.bbox.width, panel.bbox.height
    beside = min(panel.bbox.x0, drawing.bbox.x1 - panel.bbox.x1, _em(panel.xaxis.label))
    for text, room in ((panel.xaxis.label, across + 2 * beside), *((title, across) for title in _titles(panel))):
        before = _box(text).height
        if _wrap(text, room):
            _grow(drawing, (_box(text).height - before) / _columns(panel))
            changed = True
    return _wrap(panel.yaxis.label, up + _em(panel.yaxis.label)) or changed


def _make_headroom(label: Annotation) -> bool:
    """Extend a panel's y range until it holds the label. Return whether that was needed."""
    panel = label.axes
    assert isinstance(panel, Axes)
    excess = _box(label).y1 - panel.bbox.y1
    if excess > 0:
        _, top = panel.transData.inverted().transform((0, panel.bbox.y1 + 1.2 * excess + 2))
        panel.set_ylim(top=top)
    return bool(excess > 0)


def _columns(panel: Axes) -> int:
    place = panel.get_subplotspec()
    return place.get_gridspec().ncols if place else 1


def _titles(panel: Axes) -> list[Text]:
    return [each for each in panel.get_children() if isinstance(each, Text) and each not in panel.texts]


def _ticks(axis: Axis) -> dict[float, Text]:
    """Return the tick labels that are drawn, by position."""
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (low if axis.get_scale() == "log" else high - low)
    axis.get_majorticklabels()  # This brings the ticks up to date.
    places = axis.get_majorticklocs()
    ticks = zip(places, axis.get_major_ticks(len(places)), strict=True)
    labels = ((place, label) for place, tick in ticks for label in (tick.label1, tick.label2))
    return {
        place: label
        for place, label in labels
        if low - abs(slack) <= place <= high + abs(slack) and label.get_visible() and label.get_text()
    }


def _space_ticks(drawing: Drawing, axis: Axis) -> bool:
    """Rotate names that overlap, or leave out every second number. Return whether anything changed."""
    ticks = _ticks(axis)
    labels = list(ticks.values())
    if len(labels) < 2 or not axis.axes.axison:
        return False
    em, is_across, angle = _em(labels[0]), axis is axis.axes.xaxis, labels[0].get_rotation()
    spots = axis.axes.transData.transform([(place, place) for place in ticks])[:, 0 if is_across else 1]
    step = min(abs(second - first) for first, second in itertools.pairwise(spots))
    if is_across and not angle:
        if not _crowded(labels, em / 5):
            return False
        is_named = isinstance(axis.get_major_locator(), FixedLocator)
        if is_named and max(len(label.get_text()) for label in labels) > _SHORT:
            before = max(_box(label).height for label in labels)
            for label in labels:
                if step >= 2 * em:
                    label.set(rotation=_SLANT, ha="right", va="top", rotation_mode="anchor")
                else:
                    label.set_rotation(90)
            _grow(drawing, (max(_box(label).height for label in labels) - before) / _columns(axis.axes))
            return True
    elif step * (math.sin(math.radians(angle)) if is_across else 1) >= 1.05 * em:
        return False
    # The tick at 1 is kept, because normalized values are read against it.
    first = list(ticks).index(1) % 2 if 1 in ticks and axis.get_scale() == "log" else 0
    axis.set_ticks(list(ticks)[first::2], [label.get_text() for label in labels[first::2]])
    return True


def _crowded(labels: Sequence[Text], gap: float) -> bool:
    boxes = [_box(label).padded(gap) for label in labels]
    return any(box.count_overlaps(boxes[place + 1 :]) for place, box in enumerate(boxes[:-1]))


def _covers_a_bar(label: Text) -> bool:
    assert isinstance(label.axes, Axes)
    box = _box(label).padded(-_em(label) / 20)
    return any(box.overlaps(bar.get_window_extent()) for bar in label.axes.patches)


def _place(drawing: Drawing, label: Annotation) -> None:
    """Move a label to the nearest spot in its panel that covers no text, and the fewest marks."""
    panel = label.axes
    assert isinstance(panel, Axes)
    em, earlier = _em(label), drawing.movable[: drawing.movable.index(label)]
    taken = [_box(other) for other in earlier]
    marks = [line.get_transform().transform(line.get_xydata()) for line in panel.lines]
    for error_bars in panel.findobj(LineCollection):
        marks += [np.linspace(low, high, 12) for low, high in map(panel.transData.transform, error_bars.get_segments())]

    def cost(offset: tuple[float, float]) -> float:
        label.set_position(offset)
        box = _box(label).padded(em / 3)
        inside = panel.bbox.contains(*box.p0) and panel.bbox.contains(*box.p1)
        covered = sum(box.count_contains(each) for each in marks)
        return 1e6 * (not inside or any(map(box.overlaps, taken))) + 100 * covered + math.hypot(*offset)

    label.set(ha="center", va="center")
    points, turns = float(label.get_fontsize()), [math.radians(degrees) for degrees in range(15, 360, 30)]
    offsets = [(1.5 * far * points * math.cos(t), far * points * math.sin(t)) for far in (2, 3, 4.5) for t in turns]
    label.set_position(min(offsets, key=cost))


def _texts(drawing: Drawing) -> Iterator[Text]:
    yield from drawing.texts
    for legend in drawing.legends:
        yield from legend.get_texts()
    for panel in _panels(drawing):
        yield from (*panel.texts, *_titles(panel))
        for axis in (panel.xaxis, panel.yaxis) if panel.axison else ():
            yield from (axis.label, *_ticks(axis).values())


def _check(drawing: Drawing, paper: Paper) -> None:
    """Reject a figure whose text would be cut off or overlap."""
    boxes = {text: _box(text) for text in _texts(drawing) if text.get_visible() and text.get_text()}
    page = drawing.bbox.padded(1)
    for text, box in boxes.items():
        if not (page.contains(*box.p0) and page.contains(*box.p1)):
            raise paper.too_small(f"{text.get_text()!r:.40} would be cut off")
    # The boxes of slanted labels overlap where their letters do not, and any box has some white at its edges.
    upright = {text: box.padded(-_em(text) / 8) for text, box in boxes.items() if text.get_rotation() % 90 == 0}
    for text, box in upright.items():
        if box.count_overlaps(list(upright.values())) > 1:
            raise paper.too_small(f"{text.get_text()!r:.40} would overlap other text")
