"""Timing and power of a mapped netlist, by OpenSTA: https://github.com/parallaxsw/OpenSTA.

The clock is ideal, and the only wires are those of the library's default wire-load model, if it has one.
"""

import os
import re
from collections import Counter, defaultdict

from archsim.targets.cosim import tools
from archsim.targets.cosim.mapping.flow import liberty_files, owners
from archsim.targets.cosim.mapping.scripts import scripts, tcl_word

_HOW_TO_GET_IT = (
    "OpenSTA was not found; build it from https://github.com/parallaxsw/OpenSTA, "
    "and put `sta` on the PATH or its path in ARCHSIM_STA"
)
_SCRIPT = """
encoding system iso8859-1
foreach path {%(paths)s} { read_liberty $path }
read_verilog netlist.v
link_design %(top)s
read_sdc constraints.sdc
set_clock_transition %(slew_ns)s [get_clocks clk]
# OpenSTA cuts a pin's activity down to what its slew allows, and takes the real slew even for an ideal clock.
foreach leaf [sta::network_leaf_instances] {
  foreach pin [get_pins -of_objects $leaf] {
    if {[get_property $pin is_clock]} { set_assigned_transition %(slew_ns)s $pin }
  }
}

read_vcd -scope bench/dut -end_time [expr {%(begin)s + %(span)s}] pins.vcd
report_activity_annotation
set scene [sta::cmd_scene]
set out [open instances.txt w]
set leaves [sta::network_leaf_instances]
foreach leaf $leaves {
  set cell [$leaf liberty_cell]
  set edges 0
  if {[$cell name] eq "%(flip_flop)s"} { set edges [lindex [get_property [$leaf find_pin %(clock)s] activity] 0] }
  puts $out "[get_full_name $leaf] [$cell name] [get_property $cell area] $edges [sta::instance_power $leaf $scene]"
}
close $out
puts "total [lindex [sta::design_power $scene] 3]"

# A path from a macro's falling edge has half a period, so the least period is found by steps.
set period %(period_ns)s
for {set step 0} {$step < 12} {incr step} {
  set slack [worst_slack -max]
  if {abs($slack) < 0.001 * $period} break
  set period [expr {$period - $slack}]
  create_clock -name clk -period $period [get_ports clk]
  set_clock_transition %(slew_ns)s [get_clocks clk]
}
puts "period $period"
report_checks -path_delay max -digits 4 -fields fanout -group_path_count 1 -sort_by_slack > path.txt
"""


def program():
    return os.environ.get("ARCHSIM_STA") or tools.find("sta")


def missing():
    return None if program() else _HOW_TO_GET_IT


def measure(case, design, folder):
    """`folder` holds netlist.v and pins.vcd. Energies are of the whole run, and leave out leakage."""
    platform, cycles = case.design.platform, case.design.cycles
    library, period_ps = platform.library, 2 * round(1e3 * float(f"{500 / case.design.ports.clock_mhz:.3f}"))
    with (folder / "pins.vcd").open() as lines:
        begin = next(int(line[1:]) for line in lines if line.startswith("#"))
    values = {
        "paths": " ".join(map(tcl_word, liberty_files(platform))),
        "top": design.top,
        "begin": begin,
        "span": cycles * period_ps,
        "period_ns": period_ps / 1000,
        "slew_ns": library.slew_ns,
        "flip_flop": library.flip_flop.cells[0],
        "clock": next(name for name, pin in library.flip_flop.pins.items() if pin.role == "clock"),
    }
    (folder / "constraints.sdc").write_text(scripts(design, platform, 1e6 / period_ps)["constraints.sdc"])
    (folder / "measure.tcl").write_text(_SCRIPT % values)
    said = tools.call([program(), "-no_init", "-no_splash", "-exit", "measure.tcl"], folder, "sta")
    if fault := re.search(r"^(Error|unannotated +[1-9]).*", said, re.M):
        raise tools.ToolError(f"sta failed: {fault[0]}", said)
    stages = _stages(case, (folder / "instances.txt").read_text(), cycles * period_ps * 1e-12)
    return {
        "period_ns": float(re.search(r"^period (\S+)", said, re.M)[1]),
        "path": _path((folder / "path.txt").read_text(), library),
        "total": _sum(stages.values()),
        "stages": {name: dict(own) for name, own in stages.items()},
    }


def _kind(cell, library):
    kinds = {library.flip_flop.cells[0]: "sequential", library.clock_gate.cells[0]: "clock_gate"}
    return (kinds | {macro.cell: "macro" for macro in library.macros}).get(cell, "combinational")


def _stages(case, instances, seconds):
    """A clock gate's energy includes that of charging the clock pins behind it."""
    owner, stages = owners(case.pipeline), defaultdict(Counter)
    for line in instances.splitlines():
        name, cell, area, edges, internal, switching, leakage, _ = line.split()
        own = stages[owner.get(re.split("/|_gate__", name)[0], "top")]
        kind = _kind(cell, case.cells)
        own.update({f"{kind}_cells": 1, f"{kind}_um2": float(area), "leakage_w": float(leakage)})
        own.update({f"{kind}_j": (float(internal) + float(switching)) * seconds})
        own.update({"flip_flop_ticks": float(edges) * seconds / 2})
    return stages


def _sum(stages):
    total = Counter()
    for own in stages:
        total.update(own)
    return dict(total)


def _path(report, library):
    """The slowest path: the parts that it passes, and its cells."""
    worst = min(report.split("Startpoint: ")[1:], key=lambda path: float(re.search(r"(\S+) +slack", path)[1]))
    steps = re.findall(r" [v^] (\S+)/\S+ \((\w+)\)", worst.split("data arrival time")[0])
    cells = [cell for _, cell in dict(steps).items()]
    return {
        "parts": list(dict.fromkeys(re.split("/|__", name)[0] for name, _ in steps if not re.match(r"_\d", name))),
        "from": _kind(cells[0], library),
        "to": _kind(cells[-1], library),
        "cells": " ".join(re.sub(r".*__|_ASAP7.*", "", cell) for cell in cells),
    }
