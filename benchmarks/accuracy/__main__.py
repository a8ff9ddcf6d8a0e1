"""Regenerate the tables of reports/accuracy.md: python -m benchmarks.accuracy [presets] [bits]"""

import statistics
import sys

from archsim.run import functional
from archsim.run.config import resolve
from archsim.run.configuration import evaluate
from archsim.schema.units import si
from benchmarks import sections
from benchmarks.keys import LEAST_ENERGY

SEEDS = (0, 1, 2)
WORKLOADS = {"isolet": "ISOLET", "ucihar": "UCI HAR"}
SMALL_LDA = {"projection": "lda", "dim": 256}
SETTINGS = (
    ("hdc", {}),
    ("lookhd-paper", {}),
    ("lookhd-paper", {"classes_per_vector": 1}),
    ("lookhd", {}),
    ("lookhd", {"classes_per_vector": 1}),
    ("manihd-paper", {}),
    ("manihd", {}),
    ("manihd", {"model_bits": 16}),
    ("manihd", {"model_bits": 1}),
    ("manihd", {"projection": "none"}),
    ("manihd", {"dim": 256}),
    ("manihd", {"projection": "none", "dim": 256}),
    ("manihd", SMALL_LDA),
    ("manihd", SMALL_LDA | {"factored": True}),
)

BITS = (32, 16, 8, 4, 3, 2, 1)
REFERENCE_DIMS = {"isomap": 1024, "lda": 256}
DIM_FACTORS = (0.125, 0.25, 0.375, 0.5, 0.75, 1, 1.5, 2, 4, 8)
TOLERANCE = 0.005
ENCODING_STAGES = {"gather", "reduce", "regather", "project", "fetch", "dram"}
"""The stages that encode a query. They include the DRAM, because inference reads only the matrix from it."""


def configured(workload, algorithm, keys, seed=0):
    overrides = {f"algorithm.{key}": value for key, value in (keys | {"seed": seed}).items()}
    return resolve(workload=workload, algorithm=algorithm, overrides=LEAST_ENERGY | overrides)


def accuracy(*arguments):
    config = configured(*arguments)
    found = functional.run(config.workload, config.algorithm).accuracy
    if found is None:
        sys.exit(f"no rows of {config.workload.name} were found; set ARCHSIM_DATA")
    return found


def presets():
    # The settings vary fastest, so that the rows are read and split once for each seed.
    found = {
        (workload, seed): [accuracy(workload, *setting, seed) for setting in SETTINGS]
        for workload in WORKLOADS
        for seed in SEEDS
    }
    rows = []
    for place, (algorithm, keys) in enumerate(SETTINGS):
        row = [f"`{algorithm}`", ", ".join(f"`{key}={str(value).lower()}`" for key, value in keys.items())]
        for workload in WORKLOADS:
            runs = [found[workload, seed][place] for seed in SEEDS]
            row.append(f"{100 * statistics.mean(run.validation for run in runs):.1f}")
            each = ", ".join(f"{100 * run.test:.1f}" for run in runs)
            row.append(f"**{100 * statistics.mean(run.test for run in runs):.1f}** ({each})")
        rows.append(row)
    columns = [f"{name} {part}" for name in WORKLOADS.values() for part in ("validation", "test")]
    sections.replace("accuracy.md", "Presets", sections.table(["Preset", "Keys", *columns], rows, left=2))


def mean_accuracy(keys):
    runs = [accuracy("ucihar", "manihd", keys, seed) for seed in SEEDS]
    return statistics.mean(run.validation for run in runs), statistics.mean(run.test for run in runs)


def energy_cells(keys):
    inference = evaluate(configured("ucihar", "manihd", keys), ("inference",)).phases["inference"]
    encoding = sum(stage.energy_j for stage in inference.stages if stage.name in ENCODING_STAGES)
    others = sum(stage.energy_j for stage in inference.stages) - encoding
    shares = (f"{part / inference.energy_j:.0%}" for part in (encoding, others, inference.energy_j - encoding - others))
    where = f"{inference.hardware['multipliers']}, {inference.hardware['matrix_memory']}"
    return [
        si(inference.energy_j / inference.items, "J") + ("" if inference.fits else " (does not fit)"),
        *shares,
        where,
    ]


def width_row(keys, reference_dim, wanted):
    """Return the row of one bit width, with the smallest D tried that reaches the `wanted` validation accuracy."""
    at_reference = mean_accuracy(keys | {"dim": reference_dim})
    cells = [keys["projection_bits"], *(f"{100 * value:.1f}" for value in at_reference)]
    for dim in (round(reference_dim * factor) for factor in DIM_FACTORS):
        validation, test = at_reference if dim == reference_dim else mean_accuracy(keys | {"dim": dim})
        if validation >= wanted:
            return [*cells, dim, f"{100 * test:.1f}", *energy_cells(keys | {"dim": dim})]
    return [*cells, f"over {dim}", *[""] * 6]


def bits():
    for projection, dim in REFERENCE_DIMS.items():
        wanted = mean_accuracy({"projection": projection, "projection_bits": 32, "dim": dim})[0] - TOLERANCE
        rows = [width_row({"projection": projection, "projection_bits": width}, dim, wanted) for width in BITS]
        columns = ["Bits", f"Validation at D={dim}", f"Test at D={dim}", "D needed", "Test at that D"]
        columns += ["Energy per query", "Encoding", "Other stages", "Always-on power", "Multipliers, matrix"]
        sections.replace("accuracy.md", f"Projection bits with {projection}", sections.table(columns, rows, left=0))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("presets", "bits"):
        {"presets": presets, "bits": bits}[name]()
