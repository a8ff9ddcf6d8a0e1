"""Everything that a design needs to be simulated and synthesized without archsim."""

import numpy as np

from archsim.cosim.bench import bench_files, hex_lines, render
from archsim.cosim.case import Case
from archsim.hdc.scaling import Scaler
from archsim.hdl.verilog import verilog

FILES = (
    *("archsim_*.v", "bench.sv", "README.md", "constraints.xdc", "vivado.tcl", "scaling.csv"),
    *(f"{name}.hex" for name in ("load", "input", "input_waits", "output_waits", "expected_*", "dram", "images/*")),
)
"""All that `package` may name."""


def package(case: Case, scaler: Scaler) -> dict[str, str]:
    """The files, by their paths within a folder."""
    design, pipeline, module = case.design, case.pipeline, verilog(case.pipeline)
    memories = [
        (stage.name, index, name, ram)
        for stage in pipeline.stages
        for index, (name, ram) in enumerate(stage.memories.items())
        if ram.loaded
    ]
    values = {
        "top": module.top,
        "phase": pipeline.phase,
        "part": design.platform.part,
        "period_ns": f"{1000 / design.ports.clock_mhz:.3f}",
        "hardware": design.point,
        "items": design.trace.items(pipeline.phase),
        "cycles": design.cycles,
        "inputs": module.inputs,
        "outputs": module.outputs,
        "memories": memories,
        "load_bits": pipeline.fabric.block_ram.load_bits,
        "streams": bool(case.dram_words),
    }
    ranges = "".join(f"{low!r},{span!r}\n" for low, span in np.column_stack([scaler.low, scaler.span]).tolist())
    return {
        **bench_files(case, module, design.cycles),
        **{name: render(name, **values) for name in ("README.md", "constraints.xdc", "vivado.tcl")},
        **{f"images/{stage}_{name}.hex": hex_lines(case.images[stage, name]) for stage, _, name, _ in memories},
        "scaling.csv": "low,span\n" + ranges,
    }
