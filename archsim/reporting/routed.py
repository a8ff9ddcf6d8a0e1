"""The results of nextpnr or Vivado beside the model's estimates, for every format."""

from typing import Any, NamedTuple

from archsim.reporting.tables import phases_of, resource_names
from archsim.schema.result import Result, Routing

CLOCK, POWER = "highest clock, MHz", "power on the chip, W"


class Pair(NamedTuple):
    name: str
    found: float | None
    model: float | None
    device: float | None = None


def pairs(result: Result, routed: Routing) -> list[Pair]:
    budget = result.config["platform"]["budget"]
    rows = [Pair(CLOCK, routed.fmax_mhz, routed.model_fmax_mhz)]
    for key, name in resource_names(result).items():
        rows.append(Pair(name, getattr(routed.resources, key, None), getattr(routed.model_resources, key), budget[key]))
    return [*rows, Pair(POWER, routed.power_w, routed.model_power_w)] if routed.vivado else rows


def cells(result: Result, routed: Routing, thousands: str = ",") -> list[list[str]]:
    """Return the pairs as text, under a row of headings."""

    def text(name: str, value: float | None) -> str:
        if value is None:
            return ""
        if name in (CLOCK, POWER):
            return f"{value:.1f}" if name == CLOCK else f"{value:.3f}"
        return f"{value:{thousands}.1f}".removesuffix(".0")

    rows = [[name, *(text(name, value) for value in values)] for name, *values in pairs(result, routed)]
    # The model's range is for the design alone. nextpnr routes it with its UART, so the range is shown only for Vivado.
    if routed.vivado and (ends := phases_of(result)[routed.phase].fmax_range_mhz):
        rows.insert(1, ["clock range, MHz", "", "{:.0f} to {:.0f}".format(*ends), ""])
    return [["", "Vivado" if routed.vivado else "routed", "model", "device"], *rows]


def origin(routed: Routing) -> str:
    """Say which tool produced the results, for which design, and at which stage."""
    source = routed.vivado
    if source is None:
        return "Placed and routed by nextpnr, with the UART."
    stages = ", ".join(f"{kind} ({report.stage})" for kind, report in source.reports.items())
    said = f"Vivado's reports of {source.top} on {source.part}, beside the model's {routed.phase}: {stages}."
    if source.differs:
        said += f" The {' and the '.join(source.differs)} {'are' if source.differs[1:] else 'is'} NOT THE RUN'S."
    return said


def caption(routed: Routing) -> str:
    sentences = [origin(routed)]
    if routed.timing_met is not None:
        verdict = "meets" if routed.timing_met else "DOES NOT MEET"
        if routed.vivado is None:
            sentences.append(f"The design {verdict} its clock of {routed.clock_mhz:g} MHz.")
        else:
            clock = f", with a clock of {routed.clock_mhz:.4g} MHz" if routed.clock_mhz else ""
            sentences.append(f"The design {verdict} its timing constraints{clock}.")
    if routed.power_w is not None:
        sentences.append("Both powers are estimates.")
    return " ".join(sentences)


def record(routed: Routing) -> dict[str, Any]:
    """Return the routed results as a row of the run's CSV file."""
    row: dict[str, Any] = {"phase": routed.phase, "stage": "Vivado" if routed.vivado else "routed, with the UART"}
    row |= (routed.resources.model_dump() if routed.resources else {}) | {"fmax_mhz": routed.fmax_mhz}
    if routed.vivado:
        row |= routed.model_dump(include={"model_fmax_mhz", "clock_mhz", "timing_met", "power_w", "model_power_w"})
        row["notes"] = " ".join([origin(routed), *routed.vivado.notes])
    return row
