"""The costs of the generated C on the emulated Cortex-M cores: their fit, and their errors."""

import json
from importlib import metadata
from pathlib import Path
from statistics import median

import numpy as np

from archsim import files
from archsim.run.config import resolve
from archsim.schema.processor import MICROCONTROLLERS
from archsim.targets.firmware import checks, tools
from archsim.targets.firmware.emulator import Machine
from archsim.targets.firmware.library import Library
from archsim.targets.processor.code import cores
from benchmarks import sections
from benchmarks.firmware import fit
from benchmarks.firmware.cases import FITTED, HELD_OUT, OWN_KINDS, dataset, own_case, sized
from benchmarks.firmware.errors import REPORT, by_kind, row

GCC = "arm-none-eabi-gcc"
_M0, _M4 = "cortex-m0plus", "cortex-m4"
"""The names of the two cores, which are also the names of platforms."""
_OWN_CASES = 24
_OWN_NAMES = {"logic": "`lookhd-logic`", "record": "Imported record encoder", "sinusoid": "Imported sinusoid encoder"}
_MLPERF_M0_CYCLES = 40.89e-3 * 64e6
"""Bosch's entry in MLPerf Tiny v1.2, on a NUCLEO-G0B1RE at 64 MHz."""
_ASSUMED = {
    _M4: "",
    _M0: """

The core is assumed to have the single-cycle multiplier. Long multiplications, divisions and counts of leading zeros
call the run-time library, which is Zig's compiler-rt, and the emulator counts all of those cycles. The model leaves out
the divisions, because the compiler turns nearly all of them into multiplications.""",
}


def _measured(library, folder):
    checks.write(library, folder)
    return checks.measure(library, folder)


def _learns(seed, library):
    return library.source.learning and seed % 4 == 1


def refit(core, folder):
    samples = []
    for seed in FITTED:
        library = sized(seed, core)
        samples.append(fit.samples(library.routines, _measured(library, folder)))
        if _learns(seed, library):
            samples.append(fit.learning_samples(library, folder))
    cycles, code_bytes = map(fit.by_function, zip(*samples, strict=True))
    tables = {"cycles": cycles, "code_bytes": code_bytes}
    if core == _M0:
        cycles["unaligned.load"] = 0.0  # Only the packed path has such loads.
        tables["own_scale"] = round(median(_own_scale(seed, folder) for seed in FITTED[:_OWN_CASES]), 2)
    fit.save(core, "Unicorn's counts and the linker's sizes", tables)


def _own_scale(seed, folder):
    """Return the ratio of a Cortex-M0+'s cycles to a Cortex-M4's for the code of an `own_case`.

    A plug-in's code is inlined into `encode`, and that of `lookhd-logic` into the entry function.
    """
    m0, m4 = (_measured(own_case(seed, core), folder).by_function for core in (_M0, _M4))
    function = "encode" if "encode" in m4 else "model_classify_scaled"
    return m0[function] / m4[function]


def _sizes(size):
    return [size.cycles, size.flash_bytes, size.ram_bytes]


def _learning_error(library, folder):
    cycles, _ = fit.learning_samples(library, folder)
    modelled = sum(cores.core(library.microcontroller).cycles[name] * count for name, count in cycles.counts.items())
    functions = {name.partition(".")[0] for name in cycles.counts}
    return modelled / sum(cycles.measured[function] for function in functions) - 1


def model(core, folder):
    errors, recorded, windows, packed, learning = {}, {}, [], [], []
    for seed in HELD_OUT:
        library = sized(seed, core)
        recorded[seed] = _sizes(_measured(library, folder))
        errors[seed] = np.divide(_sizes(library.footprint), recorded[seed]) - 1
        if library.inputs.front_end:
            windows.append(errors[seed])
        if fit.turns(library.routines).keys() & {"dot1.call", "dot2.call", "dot4.call", "add_rows.cell4"}:
            packed.append(errors[seed])
        if _learns(seed, library):
            learning.append([_learning_error(library, folder)])
    lines = ",\n".join(f'"{seed}": {json.dumps(sizes)}' for seed, sizes in recorded.items())
    files.write(Path(__file__).parents[1] / "measured" / f"{core.replace('-', '_')}.json", f"{{\n{lines}\n}}\n")
    own = {kind: [] for kind in OWN_KINDS}
    for seed in HELD_OUT[:_OWN_CASES]:
        library = own_case(seed, core)
        error = np.divide(_sizes(library.footprint), _sizes(_measured(library, folder))) - 1
        own[OWN_KINDS[seed % len(OWN_KINDS)]].append(error)
    rows = [
        *by_kind(errors),
        row("Those with feature extraction", windows),
        row("Those with weights of up to 4 bits", packed),
        [*row("Those that learn, for one update", learning), "", ""],
        *(row(_OWN_NAMES[kind], some) for kind, some in own.items()),
    ]
    table = sections.table(["Code", "Configurations", "Cycles", "Flash", "RAM"], rows)
    sections.replace(
        REPORT, f"The {MICROCONTROLLERS[core]} model", f"{_description(core, errors, recorded)}\n\n{table}"
    )


def _description(core, errors, recorded):
    cycles, flash, _ = np.array(list(recorded.values())).T
    outliers = []
    worst = sorted((abs(error[0]) for error in errors.values()), reverse=True)
    if count := sum(error > 0.25 for error in worst):
        outliers.append(
            f"The error in cycles exceeds 25% for {count} of them, and is within {worst[count]:.0%} for the rest."
        )
    if sizes := [recorded[seed][1] for seed, error in errors.items() if abs(error[1]) > 0.05]:
        outliers.append(
            f"The error in flash exceeds 5% for {len(sizes)}, of which the largest has {max(sizes):,} bytes."
        )
    listed = "\n".join(outliers)
    scaled = ""
    if core == _M0:
        factor = cores.core(core).own_scale
        scaled = f"\nThe count is multiplied by {factor}, a factor fitted on {_OWN_CASES} other configurations."
    return f"""The costs of the loops were fitted on {len(FITTED)} random configurations, and tested on {len(errors)}
others. These take {cycles.min():,} to {cycles.max():,} cycles, and {flash.min():,} to {flash.max():,} bytes of flash.
The compiler is Clang from Zig {metadata.version("ziglang")}, at `-Os`.
{listed}

The last three rows are further configurations, of algorithms that bring their own C. As for a plug-in, the model takes
the algorithm's own count of Cortex-M4 cycles for that code.{scaled}{_ASSUMED[core]}"""


def gcc(folder):
    errors, flags = {}, ("-Os", f"-mcpu={_M0}", "-mthumb", "-mfloat-abi=soft", "-ffunction-sections", "-fdata-sections")
    libgcc = tools.call([GCC, *flags, "-print-libgcc-file-name"], folder).decode().strip()
    for seed in HELD_OUT[:54]:
        library = sized(seed, _M0)
        checks.write(library, folder)
        tools.call([GCC, *tools.WARNINGS, *flags, "-c", "model.c", "-o", "gcc.o"], folder)
        machine = Machine(folder, ["gcc.o", libgcc], "model_classify_scaled", [], _M0)
        cells = library.inputs.cells(library.rows(1)[0])
        profile = machine.profile(cells.astype(f"<u{library.inputs.item_bytes}").tobytes())
        assert profile.result == library.classify(cells)[0]
        errors[seed] = np.divide(_sizes(library.footprint)[:2], [profile.cycles, machine.flash_bytes]) - 1
    version = tools.call([GCC, "-dumpversion"], folder).decode().strip()
    too_low = sum(error[0] < 0 for error in errors.values())
    text = f"""Another compiler gives other counts. Here the same model, with no new fit, is compared with code from
`{GCC}` {version} at `-Os`, linked with libgcc. The model predicts too few cycles for {too_low} of
the {len(errors)} configurations."""
    table = sections.table(["Code", "Configurations", "Cycles", "Flash"], by_kind(errors))
    sections.replace(REPORT, "The Cortex-M0+ model against GCC", f"{text}\n\n{table}")


def _network(features, hidden, classes, bits):
    """Return a dense network's library for each core."""
    keys = {"algorithm": {"epochs": 0, "model_bits": bits} | ({"hidden": hidden} if hidden else {})}
    configs = [resolve(algorithm="mlp" if hidden else "linear", platform=core, overrides=keys) for core in (_M4, _M0)]
    run = configs[0].algorithm.train(dataset(np.random.default_rng(0), features, classes))
    return [Library("model", config, run, {}) for config in configs]


def dense(folder):
    shapes = [(640, [128] * 4 + [8] + [128] * 4, 640, 8), (617, [128], 26, 8), (617, [128], 26, 4), (617, [], 26, 8)]
    rows, counts = [], []
    for features, hidden, classes, bits in [*shapes, (64, [128], 10, 8), (64, [], 10, 8), (30, [], 7, 8)]:
        libraries = _network(features, hidden, classes, bits)
        m4, m0 = (_measured(library, folder).cycles for library in libraries)
        macs = sum(layer.inputs * layer.outputs for layer in libraries[0].run.trace.layers)
        shape = "-".join(map(str, (features, *hidden, classes)))
        rows.append([shape, bits, f"{macs:,}", f"{m4:,}", f"{m4 / macs:.2f}", f"{m0:,}", f"{m0 / macs:.2f}"])
        counts.append((macs, m0))
    macs, m0 = counts[0]
    text = f"""The table gives the emulator's cycles for a whole call, from the inputs to the best class. A MAC is one
multiply-add.

The first network is the dense model of MLPerf Tiny. On a Cortex-M4, the best published entries take 1.8 to 2.4 cycles
per MAC. Those include the flash's wait states, which the emulator leaves out.
[archsim's estimate for the same chip](deployment.md#against-mlperf-tiny) adds about 0.4 cycles per MAC for them.

On a Cortex-M0+, Bosch's entry in v1.2 takes {_MLPERF_M0_CYCLES / macs:.2f} cycles per MAC on a NUCLEO-G0B1RE. The
count for archsim's C differs from it by {m0 / _MLPERF_M0_CYCLES - 1:+.0%}. This is only a rough check, because the
entry is different code and includes wait states."""
    columns = ["Layers", "Weight bits", "MACs", "M4: cycles", "M4: per MAC", "M0+: cycles", "M0+: per MAC"]
    sections.replace(REPORT, "Dense layers", f"{text}\n\n{sections.table(columns, rows)}")


SCALED_FEATURES = 64


def scaling_cycles(folder):
    """Yield each core with its cycles to scale one value from `float` and from `int32_t`."""
    for library in _network(SCALED_FEATURES, [], 10, 8):
        rest, cells = _measured(library, folder).cycles, []
        for form in (library.entries.reals, library.entries.integers):
            machine = Machine(folder, ["model.c"], f"model_classify{form.suffix}", core=library.microcontroller)
            cycles = machine.profile(form.given(library.rows(1)[0]).tobytes()).cycles
            cells.append(round((cycles - rest) / SCALED_FEATURES))
        yield library.microcontroller, *cells


def scaling(folder):
    features = SCALED_FEATURES
    rows = [[MICROCONTROLLERS[core], *cells] for core, *cells in scaling_cycles(folder)]
    text = f"""The cycles above start from inputs that are already scaled to the model's integers. The table gives the
extra cycles per value when the library does the scaling, measured on one random row of {features} features. With a
recording, the library scales every channel of every sample."""
    sections.replace(REPORT, "Scaling", f"{text}\n\n{sections.table(['Core', 'From `float`', 'From `int32_t`'], rows)}")
