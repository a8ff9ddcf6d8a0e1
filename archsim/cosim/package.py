"""Everything that a design needs to be simulated and synthesized without archsim."""

from archsim.algorithms.outcome import Functional
from archsim.cosim.bench import bench_files, hex_lines, render
from archsim.cosim.case import Case
from archsim.hdc.scaling import Scaler
from archsim.hdl.verilog import verilog

FILES = (
    *("archsim_*.v", "bench.sv", "README.md", "constraints.xdc", "vivado.tcl", "scaling.csv"),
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
    }


def _scaling(run: Functional) -> str:
    """A line for each value that the device takes. Where it may not take all, each line names its column."""
    assert run.trained is not None
    scaler, preparation = run.trained.model.scaler, run.preparation
    if preparation is None:
        return "low,span\n" + "".join(f"{low!r},{span!r}\n" for low, span in _ranges(scaler))
    if front_end := preparation.front_end:
        columns = list(front_end.front.channels)
        ranges = [_ranges(front_end.scaler)[channel] for channel in columns]
    else:
        assert preparation.columns is not None
        columns, ranges = preparation.columns.tolist(), _ranges(scaler)
    lines = (f"{low!r},{span!r},{column}\n" for (low, span), column in zip(ranges, columns, strict=True))
    return "low,span,column\n" + "".join(lines)


def _ranges(scaler: Scaler) -> list[tuple[float, float]]:
    return list(zip(scaler.low.tolist(), scaler.span.tolist(), strict=True))
