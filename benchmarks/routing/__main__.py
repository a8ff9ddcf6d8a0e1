"""Regenerates reports/routing.md: python -m benchmarks.routing [PART [NUMBER ...]]

`route` records the designs of those numbers, or all, with nextpnr. The large ones are numbered from 100.
`logic` records the small ones with Yosys on a Xilinx part, and `cycles` runs the largest in Verilator.
`fit` prints the fabrics' coefficients, and `errors` writes the tables from what is recorded.
`digits` and `watch` build the explorer's recommended designs, and need Verilator.
"""

import sys
from statistics import median

from benchmarks import sections
from benchmarks.routing import designs, fit, large, large_errors, recommended, record


def errors():
    rows, luts, clocks, exact, met = [], [], [], 0, 0
    held_out = {number: each for number, each in record.recorded().items() if number in record.HELD_OUT}
    for each in held_out.values():
        design, drawn, true = designs.built(each["drawn"])[0], each["drawn"], each["resources"]
        ours = design.on_board
        luts.append(record.modelled_luts(design, each) / true["lut"] - 1)
        clocks.append(design.fmax_mhz / each["fmax_mhz"] - 1)
        exact += (ours.dsp, ours.bram36) == (true["dsp"], true["bram36"])
        met += each["fmax_mhz"] >= design.allowed_mhz
        kind = drawn["kind"] + ", front end" * ("workload.window" in drawn["keys"])
        rows.append([drawn["board"], kind, f"{true['lut']:,}", f"{luts[-1]:+.1%}", f"{true['dsp']} ({ours.dsp})"])
        rows[-1] += [f"{true['bram36']:g} ({ours.bram36:g})", f"{each['fmax_mhz']:.0f}", f"{clocks[-1]:+.0%}"]
        rows[-1] += [
            f"{each['clock_mhz']:g}" + ", **not met**" * (each["fmax_mhz"] < each["clock_mhz"]),
            each["slowest"],
        ]
    count, timely = len(rows), sum(each["fmax_mhz"] >= each["clock_mhz"] for each in held_out.values())
    text = f"""On {count} small designs that set no coefficient:

- LUTs are within **{median(map(abs, luts)):.1%}** at the median, and {max(map(abs, luts)):.1%} at worst.
  {sum(abs(error) <= 0.1 for error in luts)} are within the target of 10%.
- DSPs and block RAM are exact for **{exact}** of them.
- The highest clock is within **{median(map(abs, clocks)):.1%}** at the median,
  and {max(map(abs, clocks)):.0%} at worst.
- All route, and **{timely}** meet their clock. {met} also reach the highest clock that the model would allow them."""
    columns = ["Board", "Design", "LUTs", "Error", "DSP (model)", "RAM (model)", "Highest MHz", "Error", "Clock"]
    table = sections.table([*columns, "Slowest path"], sorted(rows, key=lambda row: row[0]), left=2)
    sections.replace("routing.md", "Against nextpnr", f"{text}\n\n{table}")
    timed = [each for each in held_out.values() if "xilinx_logic_ns" in each]
    misses = [
        abs(fit.logic_ns(designs.built(each["drawn"] | {"board": record.XILINX})[0]) / each["xilinx_logic_ns"] - 1)
        for each in timed
    ]
    text = f"""No open tool routes a Xilinx part, so only the delay of the logic is checked, against Yosys.
On {len(timed)} of those designs, made for the Arty, the model is within
{median(misses):.0%} at the median and {max(misses):.0%} at worst.
Routing is [fitted to Vivado's reports](vivado.md) of other designs."""
    sections.replace("routing.md", "Xilinx parts", text)


def main(part=None, *numbers):
    small = (*record.FITTED, *record.HELD_OUT)
    steps = {
        "route": (record.route, (*small, *large.FITTED, *large.HELD_OUT)),
        "logic": (record.time_logic, small),
        "cycles": (record.check_cycles, (large.LARGEST,)),
    }
    for name, (step, every) in steps.items():
        if part in (None, name):
            for number in map(int, numbers) if numbers else every:
                step(number)
    if part == "fit":
        fit.fit()
    if part in (None, "errors"):
        errors()
        sections.replace("routing.md", "Large designs", large_errors.section())
    for name in ("digits", "watch"):
        if part in (None, name):
            recommended.report(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
