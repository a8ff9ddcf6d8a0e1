"""How far the recommended design moves with the sampler's seed, today and in an earlier release."""

import json
import os
import tempfile
from pathlib import Path

from archsim.schema.units import si
from archsim.studies.digests import costing_code, digest
from benchmarks import sections
from benchmarks.explorer.truth import cached
from benchmarks.releases.checkout import ROOT, checked_out, python

RELEASE = "8913f45"
WORKLOADS = ("digits", "isolet", "more/letter.csv", "more/cardiotocography.csv", "more/vowel.arff", "ucihar")
WORKLOADS += ("more/soybean.arff", "gas_drift")
SEEDS = range(5)
TARGET = 1.3


def report(cache):
    with checked_out(RELEASE) as release:
        sides = {"Today": (ROOT, costing_code()), RELEASE: (release, RELEASE)}
        rows = [_row(workload, side, *own, cache) for workload in WORKLOADS for side, own in sides.items()]
    columns = ["Data", "Code", "Recommended energy, by seed", "Highest over lowest", "Its test accuracy"]
    columns += ["Points below the most accurate", "Beaten points", "Runs that ask for more trials"]
    lead = (
        f"Each run is `archsim explore -w DATA --seed N`, for N from 0 to {SEEDS[-1]}. The target is a ratio below "
        f"{TARGET}. Accuracies are the means that the front's table prints. A point is beaten if another of its table "
        "has no more energy and a higher validation accuracy."
    )
    return "A steady answer", [lead, sections.table(columns, rows, left=3)]


def _row(workload, side, source, code, cache):
    keys = {seed: digest(code, workload, seed) for seed in SEEDS}
    runs = list(cached(cache / "steadiness.jsonl", keys, lambda seed: _explored(source, workload, seed)).values())
    joules, tests, below = ([run[name] for run in runs] for name in ("energy_j", "test", "below"))
    ratio = max(joules) / min(joules)
    return [
        f"`{Path(workload).stem}`",
        side,
        ", ".join(si(each, "J") for each in joules),
        f"**{ratio:.2f}**" if source == ROOT else f"{ratio:.2f}",
        f"{min(tests):.1%} to {max(tests):.1%}",
        f"{100 * min(below):.1f} to {100 * max(below):.1f}",
        sum(run["beaten"] for run in runs),
        sum(run["too_few"] for run in runs) if source == ROOT else "",
    ]


def _explored(source, workload, seed):
    data = Path(os.environ["ARCHSIM_DATA"], workload) if "/" in workload else workload
    with tempfile.TemporaryDirectory() as folder:
        words = ["-m", "archsim", "explore", "-w", data, "--seed", seed, "--jobs", 2, "--json"]
        found = json.loads(python(source, words, folder))

    def mean(point, name="validation_by_seed"):
        return sum(point[name]) / len(point[name])

    points, own = [(point["energy_per_query_j"], mean(point)) for point in found["front"]], found[found["recommended"]]
    return {
        "energy_j": own["energy_per_query_j"],
        "test": mean(own, "test_by_seed"),
        "below": max(accuracy for _, accuracy in points) - mean(own),
        "beaten": sum(any(e <= energy and a > accuracy for e, a in points) for energy, accuracy in points),
        "too_few": found.get("enough_trials") is False,
    }
