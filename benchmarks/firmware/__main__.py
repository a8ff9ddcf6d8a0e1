"""Checks the generated C, and writes reports/firmware.md: python -m benchmarks.firmware [PART ...]

The parts are `values`, `model` (the Cortex-M4's), `m0`, `gcc`, `neon`, `host`, `dense`, `scaling` and `emlearn`. It
exits with 1 if a value is wrong. `fit`, `fit-m0` and `fit-neon` run only when named. They rewrite the costs in
archsim/targets/processor/code/, and are needed after any change to the generated C; `model`, `m0` and `neon` must
follow them.
"""

import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from archsim.targets.firmware import checks, probe
from archsim.targets.processor.code import cores
from benchmarks import sections
from benchmarks.firmware import avr, cortex_a, cortex_m, fit, fronts, host
from benchmarks.firmware.cases import CHECKED, FITTED, HELD_OUT, case, sized
from benchmarks.firmware.errors import REPORT, by_kind
from benchmarks.validation.processors.machine import processor_name

_ENOUGH = 16
_SANITIZED = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def refit_neon(folder):
    """Refit the NEON costs. Each configuration takes a second, so those with only common loops are skipped."""
    samples, met = defaultdict(list), Counter()
    for seed in FITTED:
        library = sized(seed)
        turns = fit.without_helpers(library.routines)
        if all(met[name] >= _ENOUGH for name in turns):
            continue
        met.update(turns.keys())
        for core, spent in cortex_a.cycles(library, folder).items():
            samples[core].append(fit.Sample(turns, fit.grouped(spent)))
    for core, own in samples.items():
        cycles = fit.by_function(own) | {"unaligned.load": 0.0}  # llvm-mca assumes that every load is aligned.
        fit.save(core, "llvm-mca's cycles for the instructions executed", {"cycles": cycles})


def values(folder):
    targets = {
        "Portable, with sanitizers": lambda folder, sources: checks.on_host(folder, sources, _SANITIZED),
        "Portable, with `-Ofast`": lambda folder, sources: checks.on_host(folder, sources, ["-Ofast"]),
        "Cortex-M4, in Unicorn": checks.on_unicorn,
        "Cortex-M0+, in Unicorn": partial(checks.on_unicorn, core="cortex-m0plus"),
        "NEON, in QEMU": checks.on_qemu,
        "AVR, in simavr": avr.on_avr,
    }
    tallies, counts, windows, learners = defaultdict(probe.Tally), Counter(), 0, 0
    for seed in CHECKED:
        library = case(seed, large=seed % 8 == 0)
        sources, rows = checks.write(library, folder), probe.with_odd_rows(*library.rows(12))
        windows, learners = windows + bool(library.inputs.windowing), learners + bool(library.source.learning)
        for name, compiled in targets.items():
            if compiled is avr.on_avr and not avr.holds(library, len(rows[0])):
                continue
            counts[name] += 1
            probe.compare(library, compiled(folder, sources), *rows, tallies[name])
            if tallies[name].first:
                sys.exit(f"seed {seed}: {tallies[name].first}")
    table = [[name, counts[name], f"{tally.values:,}", tally.wrong] for name, tally in tallies.items()]
    text = f"""The library's outputs are compared with archsim's own on random configurations, which cover every
algorithm, encoder and bit width. Of these, {windows} extract features from a window of samples, and {learners} learn on
the device. Each runs on 17 random rows, of which 5 hold NaN, infinities and values far out of range.

A value is a score, a class, a scaled input, or an element of a learned model. An input that is scaled from a float or
an integer must equal what `build` predicted for that type, and must be close to the model's own input.

The compiler's flags are `-std=c99 -Wall -Wextra -Werror -pedantic`, and the sanitizers check for bad addresses and
undefined behaviour. The emulated Cortex-M0+ faults on an unaligned access, as a real one does. The AVR is an
ATmega1284P, and runs only the configurations that fit well within its memory."""
    sections.replace(
        REPORT, "Values", f"{text}\n\n{sections.table(['Path', 'Configurations', 'Values', 'Wrong'], table)}"
    )


def neon(folder):
    errors = {}
    for seed in HELD_OUT[:90]:
        library = case(seed, large=True)
        errors[seed] = [
            sum(map(cores.core(core).cycles_of, library.routines)) / spent.total() - 1
            for core, spent in cortex_a.cycles(library, folder).items()
        ]
    text = """No Cortex-A has been timed. The costs of the loops were fitted to the cycles that llvm-mca gives for the
instructions that the NEON code executes. The table shows only how well the model follows llvm-mca on held-out
configurations. LLVM's model of a core is coarse, and for the Cortex-A72 it uses that of the Cortex-A57."""
    table = sections.table(["Code", "Configurations", *(f"`{core}`" for core in cortex_a.CORES)], by_kind(errors))
    sections.replace(REPORT, "The Cortex-A model", f"{text}\n\n{table}")


def on_host(_folder):
    def timed(seeds):
        libraries = {seed: case(seed, large=True) for seed in seeds}
        return {seed: (fit.without_helpers(each.routines), host.nanoseconds(each)) for seed, each in libraries.items()}

    known, others = timed(FITTED[:180]), timed(HELD_OUT[:72])
    costs = fit.fitted(*zip(*known.values(), strict=True))
    errors = {
        seed: [sum(costs.get(name, 0) * count for name, count in turns.items()) / nanoseconds - 1]
        for seed, (turns, nanoseconds) in others.items()
    }
    within = sum(abs(error) <= 0.25 for (error,) in errors.values())
    text = f"""The same loop counts can also predict the time of the portable C on a host. The processor here is
{processor_name()}, and the compiler is `cc {" ".join(host.FLAGS)}`. The costs were fitted on {len(known)}
configurations, and tested on {len(others)} others, with one row per call. Each time is the lowest CPU time of five
runs. The error is within 25% for {within} of the configurations."""
    table = sections.table(["Code", "Configurations", "Time"], by_kind(errors))
    sections.replace(REPORT, "Time on the host", f"{text}\n\n{table}")


PARTS = {
    "values": values,
    "model": partial(cortex_m.model, "cortex-m4"),
    "m0": partial(cortex_m.model, "cortex-m0plus"),
    "gcc": cortex_m.gcc,
    "neon": neon,
    "host": on_host,
    "dense": cortex_m.dense,
    "scaling": cortex_m.scaling,
    "emlearn": fronts.report,
}
FITS = {
    "fit": partial(cortex_m.refit, "cortex-m4"),
    "fit-m0": partial(cortex_m.refit, "cortex-m0plus"),
    "fit-neon": refit_neon,
}

if __name__ == "__main__":
    asked = sys.argv[1:] or list(PARTS)
    if unknown := set(asked) - {*PARTS, *FITS}:
        sys.exit(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS | FITS)}")
    if {"neon", "fit-neon"} & set(asked) and not cortex_a.analyser():
        sys.exit("the parts neon and fit-neon need llvm-mca on the PATH")
    if "values" in asked and not avr.installed():
        sys.exit("the part values needs avr-gcc and simavr on the PATH")
    if "gcc" in asked and not shutil.which(cortex_m.GCC):
        sys.exit(f"the part gcc needs {cortex_m.GCC} on the PATH")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        for part in asked:
            (PARTS | FITS)[part](Path(scratch))
