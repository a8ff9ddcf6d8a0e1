"""archsim's designs and emlearn's, on the same integer features and in the same emulator."""

import copy
import os
import sys
import warnings
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from archsim.datasets.load import load
from archsim.learning.frontend.preparation import Recipe, prepared
from archsim.learning.frontend.selection import ranking
from archsim.run.config import resolve
from archsim.run.deployment import library
from archsim.targets.firmware import checks
from archsim.targets.firmware.emulator import Machine
from archsim.targets.firmware.library import Library

WINDOWS = {"watch": 100, "emg": 50, "digits": None, "isolet": None}
PLATFORM = "stm32l4r5"
_FLASH_BYTES, _NODE_BYTES = 2**21, 8
_SHARES, _HIDDEN, _TREES, _LEAVES = (1, 2, 4), (16, 32, 128), (3, 6, 12, 25, 50), (16, 64, 256, None)
_STUBS = {
    "math.h": '#define INFINITY __builtin_inff()\n#define NAN __builtin_nanf("")\n'
    "#define expf(x) (x)\n#define logf(x) (x)\n#define fabsf __builtin_fabsf\n#define tanhf(x) (x)\n",
    "stdio.h": "",
    "stdlib.h": "#define NULL ((void *)0)\n",
}
"""Stub headers in place of a C library. No network here calls these functions, so they add nothing to its costs."""


@dataclass(frozen=True)
class Design:
    family: str
    settings: str
    validation: float
    test: float
    cycles: int
    flash_bytes: int
    ram_bytes: int
    """The RAM, including the stack and a row of inputs."""


def config_of(name, algorithm, **keys):
    if (window := WINDOWS[name]) is None:
        return resolve(workload=name, algorithm=algorithm, platform=PLATFORM, overrides={"algorithm": keys})
    path = Path(os.environ["ARCHSIM_DATA"]) / "sensors" / f"{name}.csv.gz"
    workload = {"window": window, "recording": "recording", "group": "subject"}
    overrides = {"workload": workload, "algorithm": keys}
    return resolve(workload=path, algorithm=algorithm, platform=PLATFORM, overrides=overrides)


def features_of(name):
    """Return the data set with 8-bit features, from archsim's feature extraction or, for a table, from its scaler."""
    config = config_of(name, "linear")
    dataset = prepared(Recipe.of(config.algorithm), load(config.workload, 0))[1]
    scaler = config.algorithm.scaler(dataset.train)
    parts = {key: getattr(dataset, key) for key in ("train", "validation", "test")}
    scaled = {key: replace(rows, x=scaler(rows.x).astype(np.float32), scaled=True) for key, rows in parts.items()}
    return replace(dataset, **scaled, coding=None)


def front_end_cycles(name, folder):
    made = library(config_of(name, "linear"), "model")
    checks.write(made, folder)
    spent = checks.measure(made, folder).by_function
    return sum(cycles for function, cycles in spent.items() if function == "measure" or function.endswith("_of"))


def undominated(entries, *costs):
    """Return the entries on the Pareto front of any of `costs`. An entry's first item is its validation accuracy."""
    kept = {}
    for cost in costs:
        best = -1
        for entry in sorted(entries, key=lambda entry: (cost(entry), -entry[0])):
            if entry[0] > best:
                best, kept[id(entry)] = entry[0], entry
    return list(kept.values())


def ours(name, dataset, folder):
    """Yield archsim's designs. All are trained, and those on a Pareto front by the cost model are compiled."""
    settings = [("linear", {"model_bits": bits}) for bits in (4, 8)]
    settings += [("mlp", {"hidden": hidden, "model_bits": bits}) for hidden, bits in product(_HIDDEN, (4, 8))]
    settings += [("lookhd", {"levels": levels, "fold_bits": bits}) for levels, bits in product((4, 8), (4, 8))]
    settings += [("manihd", {"dim": 512, "projection": "lda", "factored": True, "projection_bits": 4, "model_bits": 4})]
    trained = []
    for share, (algorithm, keys) in product(_SHARES, settings):
        keys = keys | ({"features": dataset.shape.features // share} if share > 1 else {})
        config = config_of(name, algorithm, **keys)
        made = Library(
            "model", config, config.algorithm.train(dataset), {"encoder": "folded"} if "fold_bits" in keys else {}
        )
        trained.append((made.run.accuracy.validation, made, algorithm, keys))
    for family, presets in {"archsim dense": ("linear", "mlp"), "archsim HDC": ("lookhd", "manihd")}.items():
        own = [entry for entry in trained if entry[2] in presets]
        costs = (lambda entry: entry[1].footprint.cycles), (lambda entry: entry[1].footprint.flash_bytes)
        for validation, made, algorithm, keys in undominated(own, *costs):
            checks.write(made, folder)
            found = checks.measure(made, folder)
            text = " ".join([algorithm, *(f"{key}={value}" for key, value in keys.items())])
            sizes = found.flash_bytes, found.ram_bytes + found.stack_bytes
            yield Design(family, text, validation, made.run.accuracy.test, found.cycles, *sizes)


def _linked(code, kind, count, folder, level):
    import emlearn

    for header, text in _STUBS.items():
        (folder / header).write_text(text)
    entry = f"int entry(const {kind} *row) {{ return rival_predict(row, {count}); }}"
    (folder / "rival.c").write_text(f"{code}\n{entry}\n")
    # Fusing is switched off, because a separate multiply and add are one cycle faster than a fused multiply-add.
    return Machine(folder, ["rival.c"], "entry", [level, "-w", "-ffp-contract=off", "-I.", f"-I{emlearn.includedir}"])


def _costs(machine, rows, timed):
    profiles = [machine.profile(row.tobytes()) for row in rows[:: max(1, len(rows) // timed)][:timed]]
    ram = machine.ram_bytes + max(each.stack_bytes for each in profiles) + rows[0].nbytes
    return round(fmean(each.cycles for each in profiles)), machine.flash_bytes, ram


def _grown(dataset):
    """Yield each forest with its validation accuracy for each kind of vote, its size, and the nodes a row visits."""
    x, y, held_out = dataset.train.x, dataset.train.y, dataset.validation
    kinds = {
        "tree": DecisionTreeClassifier(random_state=0),
        "random forest": RandomForestClassifier(max(_TREES), random_state=0),
        "extra trees": ExtraTreesClassifier(max(_TREES), max_features=0.3, random_state=0),
    }
    for (kind, model), leaves in product(kinds.items(), _LEAVES):
        whole = copy.deepcopy(model).set_params(max_leaf_nodes=leaves).fit(x, y)
        trees = getattr(whole, "estimators_", [whole])
        for tree in trees:
            # emlearn truncates a threshold and tests with <, which would send a value that equals the truncated
            # threshold down the wrong branch.
            tree.tree_.threshold[:] = np.floor(tree.tree_.threshold) + 1
        shares = np.array([tree.predict_proba(held_out.x + 0.5) for tree in trees])
        votes = np.eye(shares.shape[2])[shares.argmax(axis=2)]
        visits = [tree.decision_path(held_out.x + 0.5).sum() / len(held_out) - 1 for tree in trees]
        for count in _TREES if len(trees) > 1 else (1,):
            forest, nodes = copy.copy(whole), sum(tree.tree_.node_count // 2 for tree in trees[:count])
            if count > 1:
                forest.estimators_ = trees[:count]
            for bits, marks in ((0, votes), (8, shares))[: 1 + (count > 1 and leaves is not None)]:
                accuracy = np.mean(marks[:count].sum(axis=0).argmax(axis=1) == held_out.y)
                tallied = bool(bits) * shares.shape[2]
                text = f"{kind} trees={count} leaves={leaves or 'any'}" + " soft votes" * bool(bits)
                yield (
                    accuracy,
                    nodes * (_NODE_BYTES + tallied),
                    sum(visits[:count]) + count * tallied,
                    forest,
                    bits,
                    text,
                )


def forests(dataset, folder):
    """Yield the forests on a Pareto front by node count, compiled as code and as a table, and scored by emulation."""
    import emlearn

    count, grown = dataset.shape.features, [entry for entry in _grown(dataset) if entry[1] < _FLASH_BYTES]
    for _, _, _, forest, bits, text in undominated(grown, lambda entry: entry[1], lambda entry: entry[2]):
        for method, kind, dtype in (("inline", "uint8_t", "u1"), ("loadable", "int16_t", "<i2"))[: 1 + (count <= 127)]:
            try:
                code = emlearn.convert(forest, method=method, dtype=kind, leaf_bits=bits).save(
                    "rival", include_proba=False
                )
            except ValueError as error:
                print(f"emlearn refuses {text}, {method}: {error}", file=sys.stderr)
                continue
            machine = _linked(code, kind, count, folder, "-Os")
            accuracies = [
                float(np.mean(machine.results([row.tobytes() for row in rows.x.astype(dtype)]) == rows.y))
                for rows in (dataset.validation, dataset.test)
            ]
            yield Design(
                "emlearn forest", f"{text} {method}", *accuracies, *_costs(machine, dataset.test.x.astype(dtype), 16)
            )


def networks(dataset, folder):
    """Yield emlearn's networks. They use float, because its fixed-point layers are unfinished."""
    from emlearn.net import c_generate_net_inline

    order, trained = ranking(dataset.train.x, dataset.train.y), []
    for share, hidden in product(_SHARES, ((), *((size,) for size in _HIDDEN))):
        kept = np.sort(order[: len(order) // share])
        scaler = StandardScaler().fit(dataset.train.x[:, kept])
        x, held_out, test = (
            scaler.transform(rows.x[:, kept]) for rows in (dataset.train, dataset.validation, dataset.test)
        )
        passes = max(25, 200_000 // len(x))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            tried = [
                MLPClassifier(hidden, alpha=alpha, learning_rate_init=0.004, max_iter=passes, random_state=0).fit(
                    x, dataset.train.y
                )
                for alpha in (0.001, 0.1)
            ]
        model = max(tried, key=lambda model: model.score(held_out, dataset.validation.y))
        text = f"network hidden={hidden[0] if hidden else 'none'} features={len(kept)}"
        trained.append((model.score(held_out, dataset.validation.y), model, test.astype("<f4"), text))
    for validation, model, test, text in undominated(trained, lambda entry: sum(w.size for w in entry[1].coefs_)):
        activations = [*["relu"] * (len(model.coefs_) - 1), "identity"]
        # emlearn's generator fails on the name of an activation, so it is given the number that the name stands for.
        with mock.patch("emlearn.net.c_activation_function", ["identity", "relu"].index):
            code = c_generate_net_inline(activations, model.coefs_, model.intercepts_, "rival")
        for level in ("-Os", "-O3"):
            machine = _linked(code, "float", test.shape[1], folder, level)
            assert machine.results([row.tobytes() for row in test[:8]]) == model.predict(test[:8]).tolist()
            accuracy = model.score(test, dataset.test.y)
            yield Design("emlearn network", f"{text} {level}", validation, accuracy, *_costs(machine, test, 1))


def designs(name, folder):
    # Importing emlearn makes NumPy raise an error on underflow, which occurs in training. `errstate` undoes that.
    with np.errstate():
        import_module("emlearn")
    dataset = features_of(name)
    for found in (forests(dataset, folder), networks(dataset, folder), ours(name, dataset, folder)):
        for design in found:
            print(name, design, file=sys.stderr, flush=True)
            yield design
