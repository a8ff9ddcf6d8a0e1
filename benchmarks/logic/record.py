"""The data sets, and the designs that have been measured on them, kept in benchmarks/measured/logic.json."""

import json
import os
from pathlib import Path

from archsim import files
from archsim.datasets.load import load
from archsim.run.config import resolve

PATH = Path(__file__).parent.parent / "measured" / "logic.json"
SEEDS = (0, 1, 2)
_MORE = Path(os.environ.get("ARCHSIM_DATA", ""), "more")
SETS = {
    "UCI HAR": "ucihar",
    "ISOLET": "isolet",
    "MNIST": "mnist",
    "Letter": _MORE / "letter.csv",
    "Cardiotocography": _MORE / "cardiotocography.csv",
}
BUDGETS = dict.fromkeys(SETS, (500, 1400)) | {"ISOLET": (1400, 6000), "MNIST": (800, 2100), "Letter": (1400, 6000)}
BUDGETS["Cardiotocography"] = (150, 500)
"""The LUTs within which each classifier is made as accurate as it can be, on validation rows."""


def dataset(name, seed):
    return load(resolve(workload=SETS[name]).workload, seed)


def recorded():
    return json.loads(PATH.read_text(encoding="utf-8")) if PATH.exists() else []


def find(name, classifier, budget):
    wanted = {"set": name, "classifier": classifier, "budget": budget}
    return next((each for each in recorded() if wanted.items() <= each.items()), None)


def keep(name, classifier, budget, **found):
    """Record a measured design, in place of any earlier record for the same data set, classifier and budget.

    `validation` and `test` have an accuracy for each seed, and `luts` is Yosys's count for the first seed.
    """
    entry, old = {"set": name, "classifier": classifier, "budget": budget, **found}, find(name, classifier, budget)
    print(entry, flush=True)
    entries = [each for each in recorded() if each != old] + [entry]
    entries.sort(key=lambda each: (list(SETS).index(each["set"]), each["budget"], each["classifier"]))
    files.write(PATH, "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n")
