"""The block diagram of a phase. The data flows downward, so that any number of stages fits one narrow column.

Lengths are in inches, from the figure's top left. In print they grow with the font.
"""

import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Rectangle

from archsim.reporting import blocks, colours
from archsim.reporting.blocks import Arrow, Block
from archsim.reporting.figures import COLUMN_INCHES, PALETTE, Drawing, literal, shortened, wrapped
from archsim.reporting.paper import Paper
from archsim.reporting.run_plots import STATE_COLOURS
from archsim.reporting.tables import STATES, phase_title, phases_of
from archsim.schema.base import Phase
from archsim.schema.result import Result, StageResult
from archsim.targets.circuit.structure.pipeline import Dram

_EDGE = 0.04
_ASIDE = 0.42
"""The position of the DRAM's left side, which leaves room for the arrow that passes it."""
_TITLE, _GAP, _KEY = 0.36, 0.24, 0.3
_STRIPE, _PADDING, _LINE, _BAR = 0.09, 0.07, 0.155, 0.07
_LEAST_WIDTH = 2.8
_POINTS = 8
_LETTER = 0.064
"""The width of a typical character at the font size `_POINTS`."""
_INK, _MARK = "#333333", PALETTE[5]


class _Box(NamedTuple):
    left: float
    right: float
    top: float
    lines: list[str]
    """The lines of text between the stage's name and its bar of cycles."""
    block: Block

    @property
    def bottom(self) -> float:
        cycles = _BAR + _LINE + 0.03 if self.block.stage else 0
        return self.top + 2 * _PADDING + _LINE * (1 + len(self.lines)) + cycles

    @property
    def text_left(self) -> float:
        return self.left + _STRIPE + _PADDING


def plot(result: Result, name: Phase, paper: Paper | None = None) -> Drawing:
    phase = phases_of(result)[name]
    scale = paper.points / _POINTS if paper else 1
    width = paper.inches / scale if paper else COLUMN_INCHES
    if paper and width < _LEAST_WIDTH:
        raise paper.too_small("its boxes would not hold their text")
    boxes, top, right = {}, _TITLE, width - _EDGE
    for block in blocks.blocks(result, name):
        left = _ASIDE if block.name == Dram.name else _EDGE
        boxes[block.name] = _Box(left, right, top, _lines(block, left, right), block)
        top = boxes[block.name].bottom + _GAP
    height = top - _GAP + _KEY
    drawing = Drawing((scale * width, scale * height), paper, layout=None)
    drawing.numbers = [_record(box.block, phase.cycles or 1) for box in boxes.values() if box.block.stage]
    axis = drawing.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axis.set_axis_off()
    axis.text(_EDGE, 0.2, phase_title(result, name), fontsize=10)
    for box in boxes.values():
        _draw_box(axis, box, box.block.name == phase.bottleneck)
        if box.block.stage:
            _draw_cycles(axis, box, box.block.stage, phase.cycles or 1)
    for arrow in blocks.arrows(name, phase):
        _draw_arrow(axis, arrow, boxes)
    _draw_key(axis, height - _KEY / 2)
    return drawing


def _record(block: Block, cycles: int) -> dict[str, Any]:
    assert block.stage is not None
    resources = block.stage.resources.model_dump() if block.stage.resources else {}
    shares = {f"{state}_share": getattr(block.stage, state) / cycles for state in STATES}
    return {"stage": block.name, "width": block.width, **resources, **shares}


def _lines(block: Block, left: float, right: float) -> list[str]:
    """Wrap a box's text, keeping each resource on the same line as its count."""
    letters = int((right - left - _STRIPE - 2 * _PADDING) / _LETTER)
    used = ", ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in block.resources)
    if block.name == Dram.name and used:
        used = f"controller: {used}"
    width = [] if _is_on_first_line(block, right) else wrapped(block.width, letters).splitlines()
    return width + [literal(line) for line in textwrap.wrap(used, letters, break_on_hyphens=False)]


def _is_on_first_line(block: Block, right: float) -> bool:
    """Return whether the text of the block's width fits beside its name, which is set in larger letters."""
    return (1.5 * len(block.name) + len(block.width)) * _LETTER < right - _ASIDE - _PADDING


def _draw_box(axis: Axes, box: _Box, is_bottleneck: bool) -> None:
    block, height = box.block, box.bottom - box.top
    axis.add_patch(Rectangle((box.left, box.top), _STRIPE, height, linewidth=0, **colours.of_stage(block.name)))
    outline = Rectangle((box.left, box.top), box.right - box.left, height, fill=False, label=block.name)
    outline.set(edgecolor=_INK, linewidth=0.8, linestyle="--" if block.name == Dram.name else "-")
    axis.add_patch(outline)
    if is_bottleneck:
        outline.set(edgecolor=_MARK, linewidth=2.2)
        tag = {"boxstyle": "square,pad=0.25", "facecolor": _MARK, "linewidth": 0}
        place = box.right - 0.02, box.top - 0.03
        axis.text(*place, "bottleneck", ha="right", fontsize=_POINTS, weight="bold", color="white", bbox=tag)
    baseline = box.top + _PADDING + 0.11
    axis.text(box.text_left, baseline, shortened(block.name), fontsize=9.5, weight="bold")
    if _is_on_first_line(block, box.right):
        axis.text(box.right - _PADDING, baseline, literal(block.width), ha="right", fontsize=_POINTS)
    for number, line in enumerate(box.lines, 1):
        axis.text(box.text_left, baseline + number * _LINE, line, fontsize=_POINTS, color=_INK)


def _draw_cycles(axis: Axes, box: _Box, stage: StageResult, cycles: int) -> None:
    left, top = box.text_left, box.bottom - _PADDING - _LINE - _BAR
    inches = box.right - _PADDING - left
    spent = {state: getattr(stage, state) for state in STATES}
    said = ", ".join(f"{state} {blocks.share(own, cycles)}" for state, own in spent.items() if own)
    axis.text(left, box.bottom - _PADDING - 0.015, said, fontsize=_POINTS, color=_INK)
    for state, own in spent.items():
        length = inches * own / cycles
        axis.add_patch(Rectangle((left, top), length, _BAR, facecolor=STATE_COLOURS[state], label=state))
        left += length


def _draw_arrow(axis: Axes, arrow: Arrow, boxes: Mapping[str, _Box]) -> None:
    source, target = boxes[arrow.source], boxes[arrow.target]
    if source.top > target.top:
        across, start, end = 1.75, source.top, target.bottom
    else:
        across = 0.8 if _ASIDE in (source.left, target.left) else (_EDGE + _ASIDE) / 2
        start, end = source.bottom, target.top
    ends = (across, start), (across, end)
    axis.add_patch(FancyArrowPatch(*ends, arrowstyle="-|>", mutation_scale=10, shrinkA=0, shrinkB=0, color=_INK))
    axis.text(across + 0.08, (start + end) / 2, arrow.label, va="center", fontsize=_POINTS, style="italic", color=_INK)


def _draw_key(axis: Axes, middle: float) -> None:
    left = _EDGE
    for state in STATES:
        axis.add_patch(Rectangle((left, middle - _BAR / 2), 0.16, _BAR, facecolor=STATE_COLOURS[state]))
        axis.text(left + 0.2, middle, state, va="center", fontsize=_POINTS, color=_INK)
        left += 0.38 + _LETTER * len(state)
