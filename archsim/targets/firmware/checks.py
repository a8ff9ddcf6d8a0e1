"""Compiles a library for each target, and checks it against the functional model and the cost model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.schema.processor import MICROCONTROLLERS
from archsim.schema.verification import CodeCheck
from archsim.targets.firmware import tools
from archsim.targets.firmware.library import Library
from archsim.targets.firmware.probe import SPARE_CLASSES, Runner, Tally, compare, compare_adding, with_odd_rows
from archsim.targets.setup import Setup

_TIMED_ROWS, _TIMED_CYCLES = 8, 300_000
"""Cycles hardly depend on the row, so timing stops after this many rows or this many cycles."""
_TRACED_ROWS = 256
NOT_SILICON = (
    "The cycles are counted in an emulator from Arm's published timings, not on silicon. "
    "They exclude the flash's wait states, interrupts and other users of the bus."
)


@dataclass(frozen=True)
class Measured:
    """Measurements of `NAME_classify_scaled`, linked alone for a Cortex-M. The RAM includes one row of inputs."""

    cycles: int
    flash_bytes: int
    ram_bytes: int
    stack_bytes: int
    by_function: dict[str, int]
    """The cycles of each function, for the first row."""
    function_bytes: dict[str, int]


def write(library: Library, folder: Path) -> list[str]:
    """Write the library and its probe program to `folder`, and return the names of the C files."""
    for name, text in (library.sources() | {"probe-main.c": library.text("probe.c.j2", spare=0)}).items():
        (folder / name).write_text(text, encoding="utf-8")
    return [f"{library.name}.c", "probe-main.c"]


def write_adding(library: Library, folder: Path) -> list[str]:
    """Write the probe program that adds classes, and return the names of its C files. Call `write` first."""
    room = f"#define {library.name.upper()}_SPARE_CLASSES {SPARE_CLASSES}\n"
    texts = {"spare-library.c": f'#include "{library.name}.c"\n'}
    texts["spare-main.c"] = library.text("probe.c.j2", spare=SPARE_CLASSES)
    for name, text in texts.items():
        (folder / name).write_text(room + text, encoding="utf-8")
    return list(texts)


def on_host(folder: Path, sources: Sequence[str], flags: Sequence[str] = ("-O2",)) -> Runner:
    compiler = tools.host_compiler()
    assert compiler is not None
    tools.call([*compiler, *tools.WARNINGS, *flags, *sources, "-o", "host"], folder)
    return Runner("host", partial(tools.call, [folder / "host"], folder))


def on_qemu(folder: Path, sources: Sequence[str]) -> Runner:
    qemu = tools.qemu()
    assert qemu is not None
    linking = "-lcompiler_rt", "-Wl,-e,run_probe", "-o", "neon"
    tools.call([*tools.zig(), *tools.CORTEX_A, *tools.WARNINGS, *sources, *linking], folder)
    return Runner("QEMU", partial(tools.call, [qemu, "-cpu", "cortex-a53", "neon"], folder))


def on_unicorn(folder: Path, sources: Sequence[str], core: str = "cortex-m4") -> Runner:
    from archsim.targets.firmware.emulator import Machine

    return Runner("Unicorn", Machine(folder, sources, "run_probe", core=core).exchange, single=True)


def measure(library: Library, folder: Path) -> Measured:
    from archsim.targets.firmware.emulator import Machine

    machine = Machine(folder, [f"{library.name}.c"], f"{library.name}_classify_scaled", core=library.microcontroller)
    inputs, profiles = library.inputs, []
    for row in inputs.cells(library.rows(_TIMED_ROWS)[0]).astype(f"<u{inputs.item_bytes}"):
        profiles.append(machine.profile(row.tobytes()))
        if sum(profile.cycles for profile in profiles) > _TIMED_CYCLES:
            break
    cycles, stack = round(fmean(each.cycles for each in profiles)), max(each.stack_bytes for each in profiles)
    ram = machine.ram_bytes + inputs.count * inputs.item_bytes
    return Measured(cycles, machine.flash_bytes, ram, stack, profiles[0].by_function, machine.function_bytes)


def first_wrong_element(library: Library, x: NDArray[np.floating], folder: Path) -> str | None:
    """Describe the first element of a query in which the portable C differs. Call `write` first."""
    if library.source.queries is None:
        return None
    (folder / "queries-main.c").write_text(library.text("queries.c.j2"), encoding="utf-8")
    inputs, tally = library.inputs, Tally()
    cells = inputs.cells(x[:_TRACED_ROWS])
    expected = library.source.queries(inputs.features(cells))
    given = cells.astype(f"<u{inputs.item_bytes}").tobytes()
    found = np.frombuffer(on_host(folder, ["queries-main.c"]).run(given), "<i8").reshape(expected.shape)
    tally.add("host: the query", found, expected, axis="dimension")
    return tally.first


def require(setup: Setup) -> None:
    """Raise an error if a tool for the check is missing. Call this before training, so that no time is wasted."""
    if (core := getattr(setup.platform, "core", None)) in MICROCONTROLLERS and not tools.has_extra():
        raise InputError(f"running C on an emulated {MICROCONTROLLERS[core]} needs {tools.EXTRA}")
    if tools.host_compiler() is None:
        raise InputError(f"there is no C compiler on the PATH; install one, or {tools.EXTRA}")


def check(library: Library, rows: int, folder: Path, tell: Callable[[str], None]) -> CodeCheck:
    """Check the portable C on this machine, and the platform's optimized C in its emulator."""
    core, sources, notes = library.device.core, write(library, folder), []
    targets: dict[str, Callable[[Path, Sequence[str]], Runner]] = {"this machine": on_host}
    if core in MICROCONTROLLERS:
        targets[f"an emulated {MICROCONTROLLERS[core]}"] = partial(on_unicorn, core=core)
    elif core and tools.has_extra() and tools.qemu():
        targets["NEON under QEMU"] = on_qemu
    elif core:
        notes.append(f"The NEON path was not run in QEMU, which needs qemu-aarch64 on the PATH and {tools.EXTRA}")
    x, labels = library.rows(rows)
    tally, names = Tally(), []
    for where, compiled in targets.items():
        tell(f"compiling for {where}")
        runner = compiled(folder, sources)
        compare(library, runner, *with_odd_rows(x, labels), tally)
        if library.adding:
            compare_adding(library, compiled(folder, write_adding(library, folder)), with_odd_rows(x, labels)[0], tally)
        names.append(runner.name)
    if tally.wrong:
        tally.first = first_wrong_element(library, x, folder) or tally.first
    costs = {}
    if core in MICROCONTROLLERS:
        measured, model = measure(library, folder), library.footprint
        notes.append(NOT_SILICON)
        costs = {
            "model_cycles": model.cycles,
            "emulated_cycles": measured.cycles,
            "model_flash_bytes": model.flash_bytes,
            "flash_bytes": measured.flash_bytes,
            "model_ram_bytes": model.ram_bytes,
            "ram_bytes": measured.ram_bytes,
            "stack_bytes": measured.stack_bytes,
            "cycles_by_function": measured.by_function,
        }
    found = {"values": tally.values, "value_mismatches": tally.wrong, "first_mismatch": tally.first}
    return CodeCheck.model_validate(
        {"hardware": library.hardware, "items": len(x), "targets": names, "notes": notes} | found | costs
    )
