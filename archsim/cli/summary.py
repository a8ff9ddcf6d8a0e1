"""The one-screen summary of a run. The report has everything that it leaves out."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from archsim.cli import console
from archsim.datasets.folders.reading import UNWINDOWED
from archsim.reporting import power_parts, run_tables
from archsim.reporting.tables import chosen_for, hardware_keys, is_circuit, on_fpga, phases_of, resource_names, title
from archsim.reporting.text import sentence
from archsim.run import cheaper
from archsim.schema.result import PhaseResult, Result
from archsim.schema.units import duration, si
from archsim.targets.search.designs import ONLY_INFERENCE
from archsim.targets.search.remedies import as_options
from archsim.targets.search.use import NEVER_IDLE

_ONLY_IN_THE_REPORT = {
    *("latency", "throughput", "highest clock", "clock range", "energy range", "energy per row"),
    *("area range", "flip-flops"),
}
"""The rows that the summary leaves out of its table of phases. It gives the first six for inference, above it."""
_OPTIONAL = ("rows", "rounded", "Features", "time", "Hardware", "Inference", "bottleneck", "Limit", "Model")
"""The lines that are dropped, in this order, while the summary and its notes are too long. A note is never dropped."""
_UNDER_THE_ANSWER = (ONLY_INFERENCE, UNWINDOWED, NEVER_IDLE)
"""The notes that change what the answer means."""
_BOUND = "bottleneck limited by"
_LARGEST_PARTS = 4
_LABEL_WIDTH = 10
_BULLET = "  - "


def show(result: Result, folder: Path | None) -> None:
    """Print the summary and the notes. `folder` is where the run was saved."""
    top = [f"{title(result)}: {', '.join(_answer(result))}", *run_tables.misfits(result)]
    top += [f"{sentence(note)}." for note in _UNDER_THE_ANSWER if note in result.notes]
    others = [note for note in result.notes if note not in _UNDER_THE_ANSWER]
    reading = [note for note in others if note in result.data.notes]
    facts, rows = run_tables.facts(result) | _inference(result), _phases(result)
    notes = [note for note in others if note not in reading and not _is_said(note, result)]
    if len(phases_of(result)) == 1:
        facts, rows = facts | _as_facts(rows), {}
    advice = dict(_cheaper(result)) | {"details": _details(folder)}

    def height() -> int:
        paragraphs = [(text, "") for text in (*top, *advice.values())]
        paragraphs += [(text, name.ljust(_LABEL_WIDTH)) for name, text in facts.items()]
        paragraphs += [(note, _BULLET) for note in reading] + [(note, console.NOTE) for note in notes]
        table = len(rows) + 3 if rows else 0  # a header, a rule and a blank line
        heading = 2 if reading else 0
        return sum(console.height(*each) for each in paragraphs) + table + heading + 2

    for name in _OPTIONAL:
        if height() > console.SCREEN_LINES:
            for lines in (facts, rows, advice):
                lines.pop(name, None)
    if "bottleneck" not in rows:
        rows.pop(_BOUND, None)

    for text in top:
        console.paragraph(text)
    console.say()
    for name, text in facts.items():
        console.paragraph(text, name.ljust(_LABEL_WIDTH))
    console.say()
    if rows:
        console.table(["totals", *phases_of(result)], ([name, *cells] for name, cells in rows.items()))
        console.say()
    for text in advice.values():
        console.paragraph(text)
    if reading:
        console.say("\nHow the data was read:")
    for note in reading:
        console.paragraph(note, _BULLET)
    console.warn(notes)


def _is_said(note: str, result: Result) -> bool:
    """Return whether a note only repeats why there is no battery life, which the line on power says."""
    shortfall = result.usage and result.usage.battery_shortfall
    return bool(shortfall and note.endswith(shortfall))


def _details(folder: Path | None) -> str:
    if folder is None:
        return "For the details, save the run with `-o DIR`, then run `archsim report DIR -o report.html`."
    return f"For the details, run `archsim report {shlex.quote(str(folder))} -o report.html`."


def _answer(result: Result) -> Iterator[str]:
    if result.accuracy:
        yield f"{result.accuracy.test:.1%} test accuracy"
    if result.usage and result.usage.parts:
        yield f"about {si(result.usage.average_power_w, 'W')} for the whole device"
    elif query := result.phases.get("inference"):
        yield f"about {si(query.energy_j / query.items, 'J')} per query"
    if usage := result.usage:
        if usage.failing:
            yield f"but it {usage.failing}"
        elif usage.battery_life_s:
            yield f"{duration(usage.battery_life_s)} on {usage.battery}"


def _inference(result: Result) -> dict[str, str]:
    """Return the lines that describe the design of inference, by their labels."""
    query, usage, lines = result.phases.get("inference"), result.usage, {}
    if query is None or usage is None:
        return {"Hardware": chosen_for(result)}
    if usage.power_breakdown_w:
        largest = power_parts.shares(usage)[:_LARGEST_PARTS]
        assumed = {"sensor": "assumed sensor"} if usage.parts and usage.parts.sensor_is_assumed else {}
        lines["Drawn by"] = ", ".join(
            f"{assumed.get(each.part, each.part)} {si(each.watts, 'W')} ({each.share})" for each in largest
        )
    low, high = (si(joules / query.items, "J") for joules in query.energy_range_j)
    lines["Energy"] = f"{low} to {high} per query, {result.conditions()}"
    if usage.idle:
        lines["Energy"] += "; this includes the idle time"
    speed = f"{si(query.latency_s, 's')} latency, up to {si(usage.max_queries_per_s, 'queries/s')}"
    lines["Speed"] = f"{speed} at {usage.clock_mhz:g} MHz"
    if query.fmax_mhz:
        lines["Speed"] += f"; the highest clock is about {query.fmax_mhz:.0f} MHz"
    lines["Hardware"] = chosen_for(result)
    keys = (f"{key}={run_tables.setting(value)}" for key, value in hardware_keys(result, query).items())
    lines["Inference"] = " ".join(keys)
    return lines


def _phases(result: Result) -> dict[str, list[str]]:
    """Return the rows of the table of phases, by their labels."""
    costs, phases = run_tables.costs(result), list(phases_of(result).values())
    left_out = set(_ONLY_IN_THE_REPORT)
    if result.fits:
        left_out.add("fits")
    if on_fpga(result):
        left_out.add(resource_names(result).get("lutram", ""))
    rows = {name: list(cells) for name, *cells in costs.rows if name not in left_out}
    if any(phase.host for phase in phases):
        rows["extra host energy"] = [_host_energy(phase) for phase in phases]
    if not is_circuit(result):
        rows[_BOUND] = [_bound(phase) for phase in phases]
    return rows


def _as_facts(rows: dict[str, list[str]]) -> dict[str, str]:
    """Return the table of a single phase as labelled lines, without the totals that only serve to compare phases."""
    cells, facts = {name.strip(): cell for name, (cell,) in rows.items() if cell}, {}
    if "cycles" in cells:
        facts["Cycles"] = f"{cells['cycles']} for {cells['rows']} rows"
    if "bottleneck" in cells:
        bound = f", limited by {cells[_BOUND]}" if _BOUND in cells else ""
        facts["Limit"] = f"the bottleneck is {cells['bottleneck']}{bound}"
    others = {"rows", "cycles", "time", "energy", "bottleneck", _BOUND, "fits"}
    if "flash" in cells:
        others.add("memory")
    if used := [f"{name} {cell}" for name, cell in cells.items() if name not in others]:
        facts["Uses"] = ", ".join(used) + (", without input scaling" if "flash" in cells else "")
    return facts


def _host_energy(phase: PhaseResult) -> str:
    if phase.host is None:
        return ""
    return "unknown" if phase.host.energy_j is None else si(phase.host.energy_j, "J")


def _bound(phase: PhaseResult) -> str:
    return next((kernel.bound for kernel in phase.kernels or () if kernel.name == phase.bottleneck), "")


def _cheaper(result: Result) -> Iterator[tuple[str, str]]:
    found = cheaper.of(result)
    if found is None or any(note.startswith(as_options(found.exact.settings)) for note in result.notes):
        return
    loses_retraining = found.is_folded and result.phases.get("retrain") is not None
    drawback = ", but the device cannot retrain a folded table" if loses_retraining else ""
    yield "exact", f"For less energy: {_offer(found.exact)} with the same answers{drawback}."
    if found.rounded:
        yield "rounded", f"For less still: {_offer(found.rounded)}, but may lose accuracy."


def _offer(pointer: cheaper.Pointer) -> str:
    return f"{as_options(pointer.settings)} takes {si(pointer.query_j, 'J')} per query"
