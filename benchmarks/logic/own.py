"""`lookhd-logic` within each budget."""

from archsim.run import functional
from archsim.run.config import parse_settings, resolve
from archsim.targets.circuit.rtl.verilog import verilog
from archsim.targets.cosim import synth
from archsim.targets.search.fpga.selection import select
from benchmarks.logic import record

NAME = "lookhd-logic"
KEYS = {
    ("UCI HAR", 500): "class_chunks=13 quantizers=120 epochs=150",
    ("UCI HAR", 1400): "class_chunks=39 quantizers=410 teaching=0.3",
    ("ISOLET", 1400): "class_chunks=9 quantizers=280",
    ("ISOLET", 6000): "class_chunks=44 quantizers=1150",
    ("MNIST", 800): "class_chunks=14 quantizers=140 noise=0.3",
    ("MNIST", 2100): "class_chunks=40 quantizers=430 noise=0.3",
    ("Letter", 1400): "class_chunks=10 quantizers=80 epochs=150",
    ("Letter", 6000): "class_chunks=52 quantizers=170",
    ("Cardiotocography", 150): "class_chunks=7 quantizers=28",
    ("Cardiotocography", 500): "class_chunks=30 quantizers=90",
}
"""The keys for each data set and budget, chosen by estimated LUTs and validation accuracy in a few tries each."""
_EVERY_CYCLE = {"usage.input": "none", "platform.stream_gb_s": 1000, "hardware.objective": "throughput"}


def trained(name, keys, seed):
    """Return the trained model, and its design that answers a query in every cycle."""
    overrides = _EVERY_CYCLE | {"algorithm": parse_settings(keys.split()) | {"seed": seed}}
    config = resolve(workload=record.SETS[name], algorithm=NAME, overrides=overrides)
    run = functional.run(config.workload, config.algorithm)
    return run, select(config, "inference", run.trace)


def measure(name, budget):
    runs, designs = zip(*(trained(name, KEYS[name, budget], seed) for seed in record.SEEDS), strict=True)
    counted = synth.synthesize(designs[0].pipeline, verilog(designs[0].pipeline))
    record.keep(
        name,
        NAME,
        budget,
        keys=KEYS[name, budget],
        validation=[run.accuracy.validation for run in runs],
        test=[run.accuracy.test for run in runs],
        luts=counted.stages["logic"].lut,
        whole_luts=counted.total.lut,
        model_luts=[design.resources.lut for design in designs],
        cycles=round(designs[0].latency_s * designs[0].ports.clock_mhz * 1e6),
    )
