"""The model beside what nextpnr was recorded to find for the large designs."""

import math
from statistics import median
from typing import NamedTuple

import numpy as np

from archsim.targets.fpga import clock
from archsim.targets.fpga.costing import Design
from benchmarks import sections
from benchmarks.routing import designs, large, record


class Routed(NamedTuple):
    design: Design
    found: dict

    @property
    def clock_error(self):
        return self.design.fmax_mhz / self.found["fmax_mhz"] - 1

    def error(self, resource):
        return getattr(self.design.on_board, resource) / self.found["resources"][resource] - 1

    @property
    def met(self):
        return self.found["fmax_mhz"] >= self.found["clock_mhz"]


def routed(numbers):
    recorded = record.recorded()
    return [Routed(designs.shaped(recorded[number]["drawn"]), recorded[number]) for number in numbers]


def wire_ns(fitted):
    """By least squares, what the period gains for each further width of a small design, if both are squares."""
    widths = np.array([math.sqrt(each.design.resources.lut / clock.SMALL["lut"]) - 1 for each in fitted])
    lacking_ns = [1000 / each.found["fmax_mhz"] - 1000 / each.design.fmax_mhz for each in fitted]
    return widths @ lacking_ns / (widths @ widths)


def _row(each, role):
    found, true = each.found, each.found["resources"]
    row = [role, found["drawn"]["kind"], f"{true['lut']:,}", f"{each.error('lut'):+.1%}", f"{each.error('ff'):+.1%}"]
    row += [f"{true[key]:g} ({getattr(each.design.on_board, key):g})" for key in ("dsp", "bram36")]
    row += [f"{found['fmax_mhz']:.0f}", f"{each.clock_error:+.0%}"]
    if role == "Test":
        return [*row, f"{found['clock_mhz']:g}" + ("" if each.met else ", **not met**"), found["placements"]]
    return [*row, "", ""]


def section():
    tests, fitted = routed(large.HELD_OUT), routed(large.FITTED)
    clocks, luts = [abs(each.clock_error) for each in tests], [abs(each.error("lut")) for each in tests]
    sizes = [each.found["resources"]["lut"] for each in tests]
    rows = [_row(each, "Test") for each in sorted(tests, key=lambda each: each.found["resources"]["lut"])]
    rows += [_row(each, "Fit") for each in sorted(fitted, key=lambda each: each.found["resources"]["lut"])]
    columns = ["Role", "Design", "LUTs", "Error", "FF error", "DSP (model)", "RAM (model)", "Highest MHz", "Error"]
    rtl = record.recorded()[large.LARGEST]["rtl"]
    return f"""On {len(tests)} designs of {min(sizes):,} to {max(sizes):,} LUTs that set no coefficient,
the highest clock is within **{median(clocks):.1%}** at the median, and **{max(clocks):.0%}** at worst.
Their LUTs are within **{max(luts):.1%}** at worst.
**{sum(each.met for each in tests)}** meet the clock that `build` gave them.
A term for size, fitted to the {len(fitted)} others, adds {wire_ns(fitted):.2f} ns for each width of a small design.

{sections.table([*columns, "Clock", "Placements"], rows, left=2)}

In Verilator, the largest takes {rtl["rtl_cycles"]:,} cycles, and the model {rtl["model_cycles"]:,}. Of its
{rtl["transfers"]:,} transfers, {rtl["cycle_mismatches"]} are mistimed, and of its {rtl["values"]:,} results and scores,
{rtl["value_mismatches"]} are wrong."""
