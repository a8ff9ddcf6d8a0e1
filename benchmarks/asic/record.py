"""Maps designs with Yosys, simulates their gates and records OpenSTA's results:  python -m benchmarks.asic.record

It needs Yosys, Icarus Verilog, OpenSTA, and the Liberty files under ARCHSIM_DATA. The arguments name the sets to
record, by default all. Each design is saved as soon as it is finished, and designs that are already saved are skipped.
"""

import json
import sys
from pathlib import Path

from archsim import files
from archsim.targets.cosim import tools
from archsim.targets.cosim.agreement import compare
from archsim.targets.cosim.mapping.flow import mapped
from benchmarks.asic import chosen, gate_designs, gate_simulation, opensta

MEASURED = Path(__file__).parent.parent / "measured"
SETS = {
    "fit": (gate_designs.drawn, gate_designs.FIT),
    "fit-chosen": (chosen.drawn, chosen.FIT),
    "held-out": (gate_designs.drawn, gate_designs.HELD_OUT),
    "held-out-chosen": (chosen.drawn, chosen.HELD_OUT),
    "large": (chosen.default, chosen.LARGE),
}
"""For each set, the function that describes the design of a seed, and the seeds."""

_METHOD = """\
`python -m benchmarks.asic.record` measures the designs. They have {cells} cells, and are trained on `digits` or,
if they extract features, on a synthetic recording.

- **Area** is the sum of the cells and macros that Yosys 0.69 maps with the script that `archsim rtl` writes.
- **The clock** is the shortest period at which OpenSTA 3.1 finds no negative slack. Clocks are ideal, and paths to
  clock gates are included.
- **Energy** is OpenSTA's, from the waveform of every pin of every cell. Icarus Verilog simulates the gates on {rows}
  rows at full speed, from the first row to the last result. A design is recorded only if every word and cycle agrees
  with the model.

The gates are simulated without delays, so glitches are not counted. There is no clock tree. The only wires are those
of sky130's wire-load model, and ASAP7 has none. The macros' values come from their Liberty files, which are models and
not measurements.

Recording needs Yosys, Icarus Verilog, the Liberty files under `ARCHSIM_DATA`, and
[OpenSTA](https://github.com/parallaxsw/OpenSTA), either as `sta` on the PATH or named by `ARCHSIM_STA`. The benchmark
does not install these tools. OpenSTA must be built as its README describes, because conda-forge has no package of it
and Debian's is too old. If a tool is missing, the benchmark names it and leaves the recorded values unchanged. The
largest design takes half an hour and about 10 GB of memory."""


def path_of(name):
    return MEASURED / f"asic_{name.replace('-', '_')}.jsonl"


def recorded(name):
    """The designs of a set. `gate_designs.case_of` rebuilds each, without any tool."""
    return list(map(json.loads, path_of(name).read_text().splitlines())) if path_of(name).exists() else []


def measured(described):
    case = gate_designs.case_of(described)
    design = case.verilog()
    cells = mapped(case.pipeline, design, case.design.platform)
    with tools.scratch() as folder:
        check = compare(
            case, gate_simulation.run(case, design, gate_simulation.plain(cells.netlist), folder, pins=True)
        )
        if not check.ok:
            raise AssertionError(f"the gates of design {described['seed']} differ: {check.first_mismatch}")
        figures = opensta.measure(case, design, folder)
    point = {key: value for key, value in case.design.point.items() if key != "clock_mhz"}
    return {
        **described,
        "point": point,
        "rows": check.items,
        "cycles": check.rtl_cycles,
        "words_checked": check.values,
        "memories": {
            f"{stage.name}.{name}": ram.style(case.pipeline.fabric)
            for stage in case.pipeline.stages
            for name, ram in stage.memories.items()
        },
        "yosys": cells.total.model_dump(),
        "yosys_stages": {name: own.model_dump() for name, own in cells.stages.items()},
        **figures,
    }


def _line(entry):
    rounded = json.loads(json.dumps(entry), parse_float=lambda text: float(f"{float(text):.5g}"))
    return json.dumps(rounded, separators=(",", ":")) + "\n"


def method():
    """How the recorded figures were made, for the report."""
    sets = {name: recorded(name) for name in SETS}
    cells = [
        sum(count for key, count in entry["total"].items() if key.endswith("_cells"))
        for entries in sets.values()
        for entry in entries
    ]
    rows = [entry["rows"] for entries in sets.values() for entry in entries]
    return _METHOD.format(
        cells=f"{min(cells):,} to {max(cells):,}",
        rows=f"{min(rows)} to {max(rows)}",
    )


def main(names):
    if reason := gate_simulation.missing() or opensta.missing():
        print(f"skipped: {reason}")
        return
    for name in names or SETS:
        describe, seeds = SETS[name]
        for seed in seeds:
            if seed in {entry["seed"] for entry in recorded(name)}:
                continue
            entry = measured(describe(seed))
            entries = sorted([*recorded(name), entry], key=lambda each: each["seed"])
            files.write(path_of(name), "".join(map(_line, entries)))
            print(name, seed, entry["algorithm"], entry["platform"], flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
