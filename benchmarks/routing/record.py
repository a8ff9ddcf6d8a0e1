"""Routing the random designs, and keeping what the tools found in benchmarks/measured/routed.json."""

import json
import re
import sys
from pathlib import Path

from archsim import files
from archsim.targets.bitstream import flow, package
from archsim.targets.bitstream.sources import Sources
from archsim.targets.circuit.rtl.verilog import verilog
from archsim.targets.cosim import checks, synth, tools
from archsim.targets.cosim.case import case
from benchmarks.routing import designs, large

PATH = Path(__file__).parent.parent / "measured" / "routed.json"
FITTED, HELD_OUT = range(16), range(16, 40)
"""The numbers of the designs that set the Lattice fabrics' coefficients, and of those that test them."""
XILINX = "arty-a7-35"


def recorded():
    return (
        {int(number): each for number, each in json.loads(PATH.read_text(encoding="utf-8")).items()}
        if PATH.exists()
        else {}
    )


def _keep(number, found):
    merged = recorded()
    merged[number] = merged.get(number, {}) | found
    lines = (f'"{key}": {json.dumps(merged[key])}' for key in sorted(merged))
    files.write(PATH, "{\n" + ",\n".join(lines) + "\n}\n")


def slowest_stage(nets):
    """Return the stage in which the critical path ends."""
    named = [match[1] for net in nets if (match := re.match(r"uart\.serial\.(?:core\.)?([a-z_0-9]+)\.", net))]
    return named[-1] if named else "uart"


def modelled_luts(design, entry):
    """Return the model's LUTs for the pipeline, plus those recorded for the UART with which it was routed."""
    return design.resources.lut + entry["uart_luts"]


def route(number):
    """Route a design and record the result. A large fitted design is placed once, as its clock may be far too high."""
    drawn = recorded().get(number, {}).get("drawn") or (large if number >= min(large.FITTED) else designs).draw(number)
    tries, started = 1 if number in large.FITTED else flow.TRIES, []
    own = case(*designs.built(drawn), rows=1)
    sources = Sources.of(own, "archsim")
    with tools.scratch() as folder:
        package.synthesized(sources, folder, lambda _: None)
        routed = flow.route(
            sources.family, own.pipeline.fabric, sources.board, sources.clock.mhz, folder, started.append, tries
        )
    found = {"resources": dict(routed.resources), "clock_mhz": sources.clock.mhz, "fmax_mhz": round(routed.fmax_mhz, 1)}
    found["placements"] = len(started)
    found["uart_luts"] = own.design.on_board.lut - own.design.resources.lut
    _keep(number, {"drawn": drawn, **found, "slowest": slowest_stage(routed.slowest_path)})
    print(number, drawn["kind"], drawn["board"], found, file=sys.stderr, flush=True)


def check_cycles(number):
    """Run a recorded design in Verilator, with gaps at its input and stalls at its output, and record the outcome."""
    found = checks.check(case(*designs.built(recorded()[number]["drawn"]), rows=8, stalls=0.1), "verilator")
    keys = "model_cycles", "rtl_cycles", "transfers", "cycle_mismatches", "values", "value_mismatches"
    _keep(number, {"rtl": {key: getattr(found, key) for key in keys}})


def time_logic(number):
    """Record the delay of the logic alone, which Yosys gives for a recorded design on a Xilinx part."""
    design, _ = designs.built(recorded()[number]["drawn"] | {"board": XILINX})
    delay_s = synth.synthesize(design.pipeline, verilog(design.pipeline)).logic_delay_s
    _keep(number, {"xilinx_logic_ns": round(1e9 * delay_s, 2)})
