import hashlib
import re
import shutil

import numpy as np
import pytest

from archsim import catalog
from archsim.run import functional
from archsim.run.config import override, resolve
from archsim.studies import digests
from archsim.studies.digests import TRAINING_REVISION

MODELS = {
    2: {
        "hdc": "bd3fa7c6f574",
        "linear": [51.6],
        "linear-trained": [1.5],
        "lookhd": "73e673a6f70b",
        "lookhd-logic": [28.39, 1.6],
        "lookhd-trained": [5415],  # 5477 with AVX2, and 5353 with AVX-512
        "manihd-trained": [98],
        "mlp-trained": [1.9, 1.1],
        "lookhd-paper": "893f482f3f4f",
        "lookhd-parallel": "893f482f3f4f",
        "manihd": "92aee5a12b01",
        "manihd-paper": "7847d2080dad",
        "mlp": [28.2, 30.6],
    },
}
"""What each revision learns with today's presets. Change a line only when its preset's keys change."""


def awkward():
    """Overlapping classes of unequal size, with outliers, on which plain retraining falls."""
    rng = np.random.default_rng(8)
    y = rng.choice(4, 600, p=[0.5, 0.25, 0.15, 0.1])
    x = (0.6 * rng.normal(size=(4, 7))[y] + rng.normal(size=(600, 7))).round(3)
    x[::97, 0] = 1e4
    return x, y


def learned(preset, **keys):
    """A digest for a model that is learned in integers, and else the sizes of its weights, which rounding may move."""
    config = resolve(workload=awkward(), algorithm=preset, overrides={"algorithm": keys})
    if "dim" in type(config.algorithm).model_fields:
        config = override(config, {"algorithm.dim": 257})
    if preset == "lookhd-logic":
        config = override(config, {"algorithm.epochs": 3, "algorithm.epoch_rows": 0})
        tables = functional.run(config.workload, config.algorithm).core.tables
        return [round(float(values.mean()), 2) for values in (tables.edges, tables.rows)]
    if config.algorithm.by_gradient:
        # A long descent would carry a machine's rounding far.
        config = override(config, {"algorithm.epochs": 3, "algorithm.epoch_rows": 0})
    if config.algorithm.family == "manihd":
        # A fitted manifold would depend on the machine's LAPACK.
        config = override(config, {"algorithm.projection": "none"})
    model = functional.run(config.workload, config.algorithm)
    if model.trained is None:
        return [round(float(np.abs(weights).mean()), 1) for weights in model.core.network.weights]
    master = model.trained.model.memory.master
    if config.algorithm.by_gradient:
        return [round(float(np.abs(model.trained.model.memory.scores(model.core.queries(awkward()[0]))).mean()))]
    return hashlib.sha256(repr(master.tolist()).encode()).hexdigest()[:12]


@pytest.mark.parametrize("preset", sorted(set(catalog.entries("algorithm")) - {"auto"}))
def test_a_change_to_training_raises_the_revision(preset):
    expected = MODELS[TRAINING_REVISION][preset]
    assert learned(preset) == (expected if isinstance(expected, str) else pytest.approx(expected, rel=0.02))


def test_random_keys_and_equalized_levels_give_the_model_that_stored_studies_hold():
    assert learned("lookhd", class_keys="random", quantizer="equalized") == "1954431b6cd4"


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    root, skipped = tmp_path_factory.mktemp("sources"), shutil.ignore_patterns("__pycache__")
    return {name: shutil.copytree(at, root / name, ignore=skipped) for name, at in digests.source_folders().items()}


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("archsim/arith.py", True),
        ("archsim/schema/platform.py", True),
        ("archsim/studies/explore/trial_job.py", True),
        ("archsim/a_new_package/cli/table.csv", True),
        ("platforms/fabrics/7series.toml", True),
        ("archsim/cli/study_summary.py", False),
        ("archsim/schema/__pycache__/platform.pyc", False),
        ("archsim/schema/.platform.py.swp", False),
    ],
)
def test_the_key_of_stored_costs_follows_every_source_that_can_change_one(copied, name, counts):
    before, path = digests.sources(copied), copied["archsim"].parent / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write("# edited\n")
    assert (digests.sources(copied) != before) is counts


def test_the_key_is_the_same_wherever_and_however_the_sources_are_installed(tmp_path):
    folders = digests.source_folders()
    wheel = {"archsim": shutil.copytree(folders.pop("archsim"), tmp_path / "archsim")}
    wheel |= {name: shutil.copytree(at, tmp_path / "archsim/data" / name) for name, at in folders.items()}
    arith = tmp_path / "archsim/arith.py"
    arith.write_bytes(arith.read_bytes().replace(b"\n", b"\r\n"))
    assert digests.sources(wheel) == digests.costing_code()


def package(path):
    if path.as_posix() == "run/deployment.py":
        return "run/deployment"
    return "/".join(path.parts[: 2 if path.parts[0] == "targets" else 1])


def test_no_code_that_makes_a_cost_uses_a_package_that_the_key_leaves_out():
    # run/deployment.py makes RTL of a design that has been costed.
    left_out = (*digests.CANNOT_CHANGE_A_COST, "run/deployment")
    root, names = digests.source_folders()["archsim"], "|".join(left_out).replace("/", "(?:.| import .*)")
    uses = re.compile(rf"^\s*(from|import) archsim(\.| import .*\b)({names})\b", re.M)
    # These import them to offer the public names, and to format the papers' report.
    above = {*left_out, "__init__.py", "__main__.py", "papers", "plugin"}
    users = {package(path.relative_to(root)) for path in root.rglob("*.py") if uses.search(path.read_text("utf-8"))}
    assert "api" in users
    assert users <= above
