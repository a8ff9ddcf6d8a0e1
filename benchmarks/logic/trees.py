"""TreeLUT (Khataei and Bazargan, 2025): boosted trees with narrow leaves, as logic."""

import copy
import itertools
import re
import tempfile
from functools import cache, partial
from pathlib import Path

from treelut import TreeLUTClassifier
from xgboost import XGBClassifier

from benchmarks.logic import baselines, record

NAME = "TreeLUT"
_FORESTS = {"input_bits": (3, 6), "depth": (2, 3, 4, 6), "rate": (0.4, 0.7)}
_ROUNDS = (3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 60)
_SHALLOW, _FEW_CLASSES = 3, 6
"""The lower learning rate needs many rounds, which fit a budget only with shallow trees and few classes."""
_LEAF_BITS = (2, 3, 4)


@cache
def _forest(name, seed, input_bits, depth, rate, rounds):
    dataset, scaler = baselines.scaled(name, seed, input_bits)
    options = {"max_depth": depth, "learning_rate": rate, "n_estimators": rounds, "max_bin": 2**input_bits}
    # TreeLUT ignores a forest's initial scores, so all classes start from the same score.
    forest = XGBClassifier(objective="multi:softmax", base_score=0.5, n_jobs=1, random_state=seed, **options)
    return forest.fit(scaler(dataset.train.x), dataset.train.y), scaler


def _candidate(forest, scaler, keys):
    first = copy.copy(forest)
    first.n_estimators, first._Booster = keys["rounds"], forest.get_booster()[: keys["rounds"]]
    model = TreeLUTClassifier(first, keys["input_bits"], keys["leaf_bits"], pipeline=[1, 1, 0])
    model.convert()
    size = len(model._extract_unique_features()) + 12 * forest.n_classes_
    for tree in model._treelut_model:
        bits = max(node.get("value", 0) for node in tree.values()).bit_length()
        size += bits * (1 + max(1, len(tree) / 12))
    return baselines.Candidate(keys, size, lambda x: model.predict(scaler(x)), partial(_luts, model))


def _luts(model):
    """Count the LUTs of its best form for Yosys: flattened, with a register after each adder to get carry chains."""
    with tempfile.TemporaryDirectory() as folder:
        model._dir_path = str(Path(folder, "TreeLUT"))
        model.verilog()
        texts = {path.stem: path.read_text(encoding="utf-8") for path in Path(folder).rglob("*.v")}
    for stem in (stem for stem in texts if stem.endswith("_adder")):
        clocked = texts[stem].replace("always @(*)", "always @(posedge clk)").replace("_adder(", "_adder(input clk, ")
        texts[stem] = re.sub(r"(stage\w+|o_reg) = ", r"\1 <= ", clocked)
    texts["TreeLUT"] = texts["TreeLUT"].replace("_adder_inst(", "_adder_inst(.clk(clk), ")
    scores = baselines.yosys_luts("\n".join(texts.values()), "TreeLUT", "proc; flatten;")
    return scores + baselines.argmax_luts(model._n_classes, model._sum_bit_length)


def measure(name):
    classes = len(record.dataset(name, 0).class_names)

    def rounds(depth):
        """Return the numbers of rounds that could fit, given that a tree needs at least a LUT per few nodes."""
        most = max(record.BUDGETS[name]) / classes / max(3, 2**depth / 8)
        most = most if depth <= _SHALLOW else min(most, 40)
        return [count for count in _ROUNDS if count <= max(most, _ROUNDS[0])]

    def fitted(keys, seed):
        forest = _forest(name, seed, *(keys[key] for key in _FORESTS), rounds(keys["depth"])[-1])
        return _candidate(*forest, keys)

    forests = (dict(zip(_FORESTS, values, strict=True)) for values in itertools.product(*_FORESTS.values()))
    settings = (
        own | {"rounds": count, "leaf_bits": bits}
        for own in forests
        if own["rate"] == max(_FORESTS["rate"]) or (own["depth"] <= _SHALLOW and classes <= _FEW_CLASSES)
        for count, bits in itertools.product(rounds(own["depth"]), _LEAF_BITS)
    )
    baselines.measure(name, NAME, [fitted(keys, 0) for keys in settings], fitted)
