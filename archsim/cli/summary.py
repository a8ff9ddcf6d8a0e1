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
from archsim.targets.search.remedies import as_options

_ONLY_IN_THE_REPORT = {
    *("latency", "throughput", "highest clock", "clock range", "energy range", "energy per row"),
    *("area range", "flip-flops"),
}
"""The rows that the summary leaves out of its table of phases. It gives the first six for inference, above it."""
_TOTALS = {"rows", "time", "energy"}
"""The totals over all rows. They only serve to compare one phase with another."""
_LARGEST_PARTS = 4


def show(result: Result, folder: Path | None) -> None:
    """Print the summary. `folder` is where the run was saved."""
    console.paragraph(f"{title(result)}: {', '.join(_answer(result))}")
    for line in run_tables.misfits(result):
        console.paragraph(line)
    if UNWINDOWED in result.data.notes:
        console.paragraph(f"{sentence(UNWINDOWED)}.")
    console.say()
    for name, text in (run_tables.facts(result) | _inference(result)).items():
        console.paragraph(text, f"{name:<10}")
    console.say()
    _phases(result)
    console.say()
    for line in _cheaper(result):
        console.paragraph(line)
    if folder is None:
        console.paragraph("For the details, save the run with `-o DIR`, then run `archsim report DIR -o report.html`.")
    else:
        console.paragraph(f"For the details, run `archsim report {shlex.quote(str(folder))} -o report.html`.")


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
        lines["Drawn by"] = ", ".join(f"{each.part} {si(each.watts, 'W')} ({each.share})" for each in largest)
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


def _phases(result: Result) -> None:
    costs, phases = run_tables.costs(result), list(phases_of(result).values())
    left_out = set(_ONLY_IN_THE_REPORT)
    if result.fits:
        left_out.add("fits")
    if len(phases) == 1:
        left_out |= _TOTALS
    if on_fpga(result):
        left_out.add(resource_names(result).get("lutram", ""))
    rows = [row for row in costs.rows if row[0] not in left_out]
    if any(phase.host for phase in phases):
        rows.append(["extra host energy", *map(_host_energy, phases)])
    if not is_circuit(result):
        rows.append(["bottleneck limited by", *map(_bound, phases)])
    console.table(["totals", *costs.columns[1:]], rows)


def _host_energy(phase: PhaseResult) -> str:
    if phase.host is None:
        return ""
    return "unknown" if phase.host.energy_j is None else si(phase.host.energy_j, "J")


def _bound(phase: PhaseResult) -> str:
    return next((kernel.bound for kernel in phase.kernels or () if kernel.name == phase.bottleneck), "")


def _cheaper(result: Result) -> Iterator[str]:
    found = cheaper.of(result)
    if found is None or any(note.startswith(as_options(found.exact.settings)) for note in result.notes):
        return
    loses_retraining = found.is_folded and result.phases.get("retrain") is not None
    drawback = ", but the device cannot retrain a folded table" if loses_retraining else ""
    yield f"For less energy: {_offer(found.exact)} with the same answers{drawback}."
    if found.rounded:
        yield f"For less still: {_offer(found.rounded)}, but may lose accuracy."


def _offer(pointer: cheaper.Pointer) -> str:
    return f"{as_options(pointer.settings)} takes {si(pointer.query_j, 'J')} per query"
