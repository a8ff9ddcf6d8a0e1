"""A pipeline's cycles as a plot, and as a trace in the Chrome trace-event format that Perfetto opens."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator, StrMethodFormatter

from archsim.reporting.figures import PALETTE, Drawing, figure, shortened
from archsim.reporting.paper import Paper
from archsim.reporting.run_plots import STATE_COLOURS
from archsim.reporting.tables import STATES
from archsim.schema.result import PhaseResult
from archsim.targets.fpga.timeline import Span, Timeline

TRACE_VERSION = 1

_QUERY_COLOURS = ("#003F63", PALETTE[2], "#E5A9CA")
"""The colours of successive queries. They also differ in lightness."""
_OPENING_CYCLES = 20_000
_DRAWN_SPANS = 400
"""A row with more spans is rasterized, because they are too fine to see and would make an SVG very large."""


def opening(phase: PhaseResult) -> range:
    """Return enough of the first cycles to show the pipeline filling and a few rows overlapping."""
    cycles = phase.cycles or 0
    latency = round(cycles * phase.latency_s / phase.time_s)
    return range(min(latency + max(latency // 2, 3 * cycles // phase.items), _OPENING_CYCLES))


def plot(timeline: Timeline, paper: Paper | None = None) -> Drawing:
    drawing = figure(10.6, 1.7 + 0.3 * len(timeline.stages), paper, 4.5 + 1.4 * len(timeline.stages))
    drawing.numbers = [
        {"stage": stage, "state": span.state, "query": span.query, "from_cycle": span.start, "to_cycle": span.stop}
        for stage, spans in timeline.stages.items()
        for span in spans
    ]
    axis = drawing.subplots()
    for row, spans in enumerate(timeline.stages.values()):
        for busy, height in ((False, 0.3), (True, 0.8)):
            own = [span for span in spans if (span.state == "busy") == busy]
            places = [(span.start, span.stop - span.start) for span in own]
            bars = axis.broken_barh(places, (row - height / 2, height), facecolors=list(map(_colour, own)))
            dense = len(own) > _DRAWN_SPANS
            # An outline keeps a lone cycle visible among thousands.
            bars.set(snap=False, rasterized=dense, edgecolor="face", linewidth=0.4 * (busy and not dense))
    axis.set_yticks(range(len(timeline.stages)), [shortened(name) for name in timeline.stages])
    axis.set_ylim(len(timeline.stages) - 0.4, -0.6)
    axis.set_xlim(timeline.cycles.start, timeline.cycles.stop)
    axis.set_xlabel(f"Cycle of {timeline.phase}, at {timeline.clock_mhz:g} MHz")
    axis.xaxis.set(major_locator=MaxNLocator(8, integer=True), major_formatter=StrMethodFormatter("{x:,.0f}"))
    hertz = timeline.clock_mhz * 1e6
    top = axis.secondary_xaxis("top", functions=(lambda n: np.asarray(n) / hertz, lambda s: np.asarray(s) * hertz))
    top.xaxis.set_major_formatter(EngFormatter("s"))
    keys = _keys(timeline)
    drawing.key({name: Patch(color=colour) for name, colour in keys.items()}, len(keys), fontsize=9)
    return drawing


def _colour(span: Span) -> str:
    return STATE_COLOURS[span.state] if span.query is None else _QUERY_COLOURS[span.query % len(_QUERY_COLOURS)]


def _keys(timeline: Timeline) -> dict[str, str]:
    spans = [span for spans in timeline.stages.values() for span in spans]
    queries, turn = sorted({span.query for span in spans if span.query is not None}), len(_QUERY_COLOURS)
    keys = {}
    for query in queries[:turn]:
        later = f", {query + turn}, …" if query + turn in queries else ""
        keys[f"busy with query {query}{later}"] = _QUERY_COLOURS[query % turn]
    states = {span.state for span in spans if span.query is None}
    return keys | {state: STATE_COLOURS[state] for state in STATES if state in states}


def trace(timeline: Timeline, title: str) -> str:
    about = {"format_version": TRACE_VERSION, "run": title, "phase": timeline.phase, "clock_mhz": timeline.clock_mhz}
    about["cycles"] = [timeline.cycles.start, timeline.cycles.stop]
    document = {"displayTimeUnit": "ns", "otherData": about, "traceEvents": list(_events(timeline, title))}
    return json.dumps(document, separators=(",", ":")) + "\n"


def _events(timeline: Timeline, title: str) -> Iterator[dict[str, Any]]:
    def nanoseconds(cycle: int) -> int:
        # Perfetto keeps whole nanoseconds. Rounding both ends alike keeps neighbours from overlapping.
        return round(cycle * 1000 / timeline.clock_mhz)

    yield {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": f"{title}: {timeline.phase}"}}
    # Threads are numbered from 2, because a thread with its process's number is shown as the main thread.
    for thread, (stage, spans) in enumerate(timeline.stages.items(), 2):
        track = {"pid": 1, "tid": thread}
        yield {"ph": "M", **track, "name": "thread_name", "args": {"name": stage}}
        yield {"ph": "M", **track, "name": "thread_sort_index", "args": {"sort_index": thread}}
        for span in spans:
            start, stop = nanoseconds(span.start), nanoseconds(span.stop)
            name = span.state if span.query is None else f"query {span.query}"
            times = {"ts": start / 1000, "dur": (stop - start) / 1000}
            cycles = {"cycle": span.start, "cycles": span.stop - span.start}
            yield {"ph": "X", **track, "name": name, "cat": span.state, **times, "args": cycles}
