"""Small designs that between them take each branch of the wrapper, and how one is exported and simulated."""

import json
import os
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import archsim
from archsim.run.config import parse_settings
from benchmarks.keys import LEAST_ENERGY

_DIRECT = "encoder=direct chunk_lanes=2 encode_window=4"
_DRAM = "encoder=table table_memory=dram chunk_lanes=1 .chunk=2 .levels=2"
_SEARCH = "window=4 accumulators=lut"
_COUNTING = "chunk_lanes=2 encode_window=4 .chunk=2"
_PROJECT = "feature_lanes=2 encode_window=4 matrix_memory=bram multipliers=lut"
_LAYERS = "feature_lanes=2 component_lanes=3"

DESIGNS = {
    "direct encoder": ("lookhd", "inference", "kc705", 9, f"{_DIRECT} {_SEARCH} input_lanes=3"),
    "folded, a row a cycle": ("lookhd", "inference", "kc705", 4, "encoder=folded chunk_lanes=4 input_lanes=4"),
    "560-bit input": ("lookhd", "inference", "kc705", 35, f"{_DIRECT} {_SEARCH} input_lanes=35 .input_bits=16"),
    "table in DRAM": ("lookhd", "inference", "kc705", 7, f"{_DRAM} encode_window=4 {_SEARCH} input_lanes=1"),
    "1,152-bit words in DRAM": (
        *("manihd", "inference", "kc705", 9),
        f"feature_lanes=9 encode_window=4 matrix_memory=dram multipliers=dsp .projection_bits=32 {_SEARCH}",
    ),
    "front end": ("lookhd", "inference", "kc705", 2, f"{_DIRECT} {_SEARCH} input_lanes=2 samples=8"),
    "on an iCE40": ("lookhd", "inference", "icebreaker", 9, "encoder=folded chunk_lanes=1 input_lanes=1"),
    "on an ECP5": ("manihd", "inference", "ulx3s-25f", 9, f"{_PROJECT} {_SEARCH}"),
    "linear": ("linear", "inference", "kc705", 9, f"{_LAYERS} multipliers=lut matrix_memory=bram"),
    "mlp from DRAM": ("mlp", "inference", "kc705", 9, f"{_LAYERS} multipliers=dsp matrix_memory=dram .hidden=6"),
    "retraining": ("hdc", "retrain", "kc705", 7, f"{_DIRECT} {_SEARCH} input_lanes=1"),
    "retraining from DRAM": (
        *("lookhd", "retrain", "kc705", 4),
        f"{_DRAM} encode_window=2 window=2 accumulators=dsp input_lanes=1 .dim=4",
    ),
    "kept encodings": ("manihd", "retrain", "kc705", 7, f"encodings=keep encode_window=4 {_SEARCH}"),
    "retraining with a front end": (
        "lookhd",
        "retrain",
        "ulx3s-25f",
        2,
        f"{_DIRECT} {_SEARCH} input_lanes=2 samples=8",
    ),
    "bundling": ("manihd", "train", "kc705", 7, _PROJECT),
    "bundling from DRAM": ("lookhd", "train", "kc705", 7, f"trainer=bundle {_DRAM} encode_window=4 input_lanes=2"),
    "wide sums": ("hdc", "train", "kc705", 4, "chunk_lanes=1 encode_window=72 input_lanes=1 .dim=73 .levels=2"),
    "counters": ("lookhd", "train", "kc705", 7, f"trainer=counters {_COUNTING} input_lanes=2"),
    "sparse counters": ("lookhd", "train", "kc705", 7, f"trainer=sparse-counters {_COUNTING} input_lanes=2 .levels=2"),
    "counters in block RAM": (
        *("lookhd", "train", "icebreaker", 5),
        "trainer=sparse-counters chunk_lanes=1 encode_window=2 input_lanes=1 .chunk=2 .dim=4",
    ),
}
"""Each design's algorithm, phase, platform, number of features and keys. An `algorithm` key starts with a dot."""

ROWS = 8
RECORDED = Path(__file__).parent.parent / "measured" / "axi.json"


def _table(features, seed, run_length, rows=60):
    """Return a table of three classes, whose rows come in runs of one class."""
    rng, y = np.random.default_rng(seed), np.arange(rows * run_length) // (run_length * (1 + (run_length > 1) * 9)) % 3
    frame = pd.DataFrame(rng.normal(size=(3, features))[y] + rng.normal(size=(len(y), features))).add_prefix("f")
    return frame.assign(label=np.array(["sit", "walk", "run"])[y])


def export(design, folder, seed):
    """Export a design and return its folder. For inference, `new.csv` and `predict`'s answers to it go beside it."""
    algorithm, phase, platform, features, keys = DESIGNS[design]
    small = "" if algorithm in ("linear", "mlp") else ".dim=12 .batch=3"
    given = parse_settings(f"{small} .epochs=2 fifo_depth=2 {keys}".split())
    samples = given.pop("samples", None)
    overrides = {"algorithm" + k if k[0] == "." else f"hardware.{phase}.{k}": value for k, value in given.items()}
    overrides |= {"workload.window": samples, "workload.hop": samples} if samples else {}
    folder.mkdir(parents=True)
    _table(features, seed, samples or 1).to_csv(folder / "rows.csv", index=False)
    options = {
        "workload": folder / "rows.csv",
        "algorithm": algorithm,
        "platform": platform,
        "overrides": LEAST_ENERGY | overrides,
    }
    if phase == "inference":
        _table(features, seed + 2, samples or 1, 12).to_csv(folder / "new.csv", index=False)
        archsim.simulate(**options, out=folder / "run")
        (folder / "answers.json").write_text(
            json.dumps(archsim.predict(folder / "run", folder / "new.csv").predictions)
        )
    return archsim.rtl(**options, phases=[phase], queries=ROWS, name="mine", out=folder)[phase]


def check(design, folder, resets, seed=0):
    """Return each test's verdict, and totals of what was compared. The simulator logs to `folder`/sim/log.txt."""
    from cocotb_tools.runner import get_runner

    def described(exported):
        return json.loads((exported / "manifest.json").read_text())

    # Some widths follow from the training rows, so not every other table gives the same circuit.
    exports = (export(design, folder / str(index), index) for index in range(10))
    manifest, runner, built = described(own := next(exports)), get_runner("icarus"), folder / "sim"
    other = next(each for each in exports if described(each)["axi"]["circuit"] == manifest["axi"]["circuit"])
    module = manifest["axi"]["module"]
    runner.build(sources=[own / f"{module}.v"], hdl_toplevel=module, build_dir=built, timescale=("1ns", "1ps"))
    environment = {"AXI_EXPORTS": f"{own}{os.pathsep}{other}", "AXI_RESETS": str(resets)}
    results = built / "results.xml"
    runner.test(
        f"{__package__}.ports",
        module,
        seed=seed,
        extra_env=environment,
        results_xml=str(results),
        log_file=built / "log.txt",
    )
    totals = Counter()
    for line in (built / "figures.jsonl").read_text().splitlines() if (built / "figures.jsonl").exists() else ():
        totals.update(json.loads(line))
    cases = ElementTree.parse(results).iter("testcase")
    return {
        "passed": {
            case.get("name"): all(each.tag not in ("failure", "error", "skipped") for each in case) for case in cases
        },
        "buses": {name: manifest["axi"][name] for name in ("input", "result", "dram")},
        "model_cycles": int(re.search(r"predicted (\d+) cycles", (own / "README.md").read_text())[1]),
        **totals,
    }
