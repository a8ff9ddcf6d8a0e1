"""Running a case in Verilator."""

import functools
import shutil
import tempfile
from pathlib import Path

from archsim.targets.circuit.rtl.top import transfers
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.cosim import tools
from archsim.targets.cosim.bench import bench_files
from archsim.targets.cosim.case import Case, Log

FLAGS = (
    "--cc",
    "--exe",
    "--main",
    "--hierarchical",
    "--timing",
    "--timescale",
    "1ns/1ps",
    "--top-module",
    "bench",
    "-Wno-fatal",
)

_WORTH_OPTIMISING = 150_000
"""The number of cycles below which compiling without optimization finishes sooner."""


def run(case: Case, design: Verilog, vcd: Path | None = None) -> Log:
    with tools.scratch() as folder:
        build(case, design, folder, trace=vcd is not None)
        log = execute(case, folder, "+vcd" if vcd else "")
        if vcd:
            shutil.move(folder / "waves.vcd", vcd)
        return log


def build(case: Case, design: Verilog, folder: Path, *, trace: bool = False) -> None:
    contents = bench_files(case, design, case.design.cycles)
    for name, text in contents.items():
        (folder / name).write_text(text, encoding="utf-8")
    tracing = ("--trace", "--trace-depth", "3") if trace else ()
    tools.call([tools.require("verilator"), *FLAGS, *tracing, f"{design.top}.v", "bench.sv"], folder)

    runtime, built = Path(_runtime(trace).name), folder / "obj_dir"
    for path in runtime.iterdir():
        shutil.copy(path, built)
    level = "-O1" if case.design.cycles + contents["load.hex"].count("\n") > _WORTH_OPTIMISING else "-O0"
    target = ("Vbench_hier.mk", "hier_build") if (built / "Vbench_hier.mk").exists() else ("Vbench.mk",)
    tools.call(["make", "-s", f"-j{tools.cores()}", "-f", *target, f"OPT_FAST={level}", "OPT_GLOBAL=-O0"], built)
    for path in built.glob("verilated*.o"):
        shutil.copy(path, runtime)


@functools.cache
def _runtime(_trace: bool) -> tempfile.TemporaryDirectory[str]:
    """Return a folder that caches Verilator's runtime, which takes longer to compile than a small design."""
    return tools.temporary()


def execute(case: Case, folder: Path, *arguments: str) -> Log:
    tools.call([folder / "obj_dir" / "Vbench", "+log", *arguments], folder)
    return read_log(case, folder)


def read_log(case: Case, folder: Path) -> Log:
    """Read the log that the test bench wrote in `folder` when it ran with `+log`."""
    log = Log({event: [] for event in transfers(case.pipeline)}, {name: [] for name in case.vectors.expected})
    with (folder / "log.txt").open(encoding="ascii") as lines:
        for name, cycle, word in map(str.split, lines):
            if name == "monitor":
                log.monitor(int(cycle), int(word, 16))
            else:
                log.values[name].append((int(cycle), int(word, 16)))
    return log
