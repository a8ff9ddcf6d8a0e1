"""Everything that a design needs to be simulated and synthesized without archsim."""

from archsim.algorithms.outcome import Functional
from archsim.cosim import manifest
from archsim.cosim.bench import bench_files, hex_lines, render
from archsim.cosim.case import Case
from archsim.hdl.verilog import PREFIX, verilog

FILES = (
    *("archsim_*.v", "bench.sv", "README.md", "constraints.xdc", "vivado.tcl", "scaling.csv", *manifest.FILES),
    *(f"{name}.hex" for name in ("load", "input", "input_waits", "output_waits", "expected_*", "dram", "images/*")),
)
"""All that `package` may name."""


def package(case: Case, run: Functional) -> dict[str, str]:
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
    return {
        **bench_files(case, module, design.cycles),
        **{name: render(name, **values) for name in ("README.md", "constraints.xdc", "vivado.tcl")},
        **{f"images/{stage}_{name}.hex": hex_lines(case.images[stage, name]) for stage, _, name, _ in memories},
        "scaling.csv": _scaling(run),
        **manifest.host_files(manifest.manifest(case, run, PREFIX)),
    }


def _scaling(run: Functional) -> str:
    """A line for each value that the device takes. Where it may not take all, each line names its column."""
    named = run.preparation is not None
    lines = (f"{low!r},{span!r}" + f",{column}" * named for column, low, span in manifest.input_values(run))
    return "".join(f"{line}\n" for line in ("low,span" + ",column" * named, *lines))
