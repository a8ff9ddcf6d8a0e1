"""What a plug-in gets for what it gives, and what it is told about the rest."""

import ast
import importlib
import json
import re
from pathlib import Path

import numpy as np
import pytest

import archsim
from archsim import plugin
from archsim.algorithms import registry
from archsim.plugin.testing import AlgorithmContract
from tests.plugin import toys

ROOT = Path(__file__).parents[2]
SMALL = ["--set", "algorithm.dim=32", "--set", "algorithm.epochs=1"]


@pytest.fixture
def small(tmp_path):
    return ["-w", AlgorithmContract.write_rows(tmp_path), *SMALL]


def test_an_encoder_alone_is_trained_costed_compared_and_explored(cli, small, tmp_path):
    result = json.loads(cli("simulate", *small, "-a", "Bare", "-p", "cortex-a53", "--json").out)
    assert result["training"]["updates"] > 0
    assert any("assumed to multiply" in note for note in result["notes"])
    rows = json.loads(cli("compare", *small, "-a", "bare", "-a", "hdc", "-p", "gtx1080", "--json").out)["rows"]
    assert rows[0]["size_bytes"] == 5 * 32 + (13 * 2 + 3) * 32 // 8  # weights of 2 bits, and offsets of 3
    study = archsim.explore(workload=small[1], algorithm="bare", platform="cortex-a53", trials=2)
    assert {point.algorithm for point in study.front} == {"bare"}
    swept = archsim.sweep(workloads=small[1], algorithms="bare", platforms="cortex-a53")
    assert all(any("assumed to multiply" in note for note in found.notes) for found in (study, swept))


def test_each_command_says_what_a_plugin_lacks(cli, small):
    cli("simulate", *small, "-a", "bare").refused("bare has no FPGA stage", "-p cortex-a53")
    assert "staged has no circuit" in cli("simulate", *small, "-a", "staged").err
    cli("verify", *small, "-a", "staged").refused("no RTL for staged")
    cli("drift", "-a", "record").refused("no trainable encoder")


@pytest.mark.parametrize("phase", ["train", "inference"])
def test_a_processors_work_is_that_which_the_plugin_states(small, phase):
    """27 operations a dimension. Tuned code does the first pass, and the plug-in's C, at 6 cycles each, inference."""

    def encoding_cycles(dim):
        keys = {"algorithm.dim": dim, "hardware.batch": 1}
        result = archsim.simulate(workload=small[1], algorithm="record", platform="cortex-m4", overrides=keys)
        costs, device = result.phases[phase], result.config["platform"]
        return costs.kernels[0].time_s / costs.items * device["clock_mhz"] * 1e6, device["lanes"]["add8"]

    (short, lanes), (long, _) = encoding_cycles(1000), encoding_cycles(2000)
    least, factor = (27_000 / lanes, 5) if phase == "train" else (6 * 27_000, 2)
    assert least < long - short < factor * least


def test_a_faulty_plugin_is_named_and_harms_no_other(cli, small, tmp_path):
    cli("simulate", "-a", "gone").refused("cannot load the algorithm gone", "no_such_module")
    cli("simulate", "-a", "unfinished").refused("lacks fit_encoder")
    cli("simulate", *small, "-a", "loud", "-p", "cortex-a53").refused("exceeds its 3 query_bits")
    cli("simulate", *small, "-a", "unlisted", "-p", "cortex-a53", "-o", tmp_path / "run").refused("Projection", "parts")
    cli("simulate", "-a", "recrod").refused("did you mean record?")
    assert registry.load("linear").__name__ == "Linear"
    listed = json.loads(cli("list", "--json").out)["algorithms"]
    assert (listed["bare"], "cannot load" in listed["gone"]) == ("A random projection", True)


def test_a_table_that_is_too_narrow_for_its_values_is_refused(small, tmp_path, monkeypatch):
    contents = toys.Logic.contents
    monkeypatch.setattr(toys.Logic, "contents", lambda *given: contents(*given) | {"offsets": np.full((1, 32), 8)})
    with pytest.raises(archsim.InputError, match="offsets holds 8 to 8, which does not fit its 3 bits"):
        keys = {"algorithm.dim": 32, "hardware.window": 4}
        archsim.rtl(workload=small[1], algorithm="signed", overrides=keys, phases=["inference"], out=tmp_path / "rtl")


def test_a_plugins_keys_can_be_shown_edited_and_passed_back(cli, small, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("show", "record").out.replace("levels = 16", "levels = 3"))
    ran = cli("simulate", *small, "-a", tmp_path / "mine.toml", "-p", "cortex-a53", "--json")
    assert json.loads(ran.out)["config"]["algorithm"]["levels"] == 3


def test_a_saved_run_is_reported_without_its_plugin_and_predicts_only_with_it(cli, small, tmp_path, monkeypatch):
    cli("simulate", *small, "-a", "record", "-o", tmp_path / "run")
    others = {name: points for name, points in registry._entry_points().items() if name != "record"}
    registry.load.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(registry, "_entry_points", lambda: others)
        assert "record on rows" in cli("report", tmp_path / "run", "--format", "md").out
        cli("predict", tmp_path / "run", small[1]).refused("'record' is not installed")


def test_stored_trials_are_not_used_once_a_plugins_source_has_changed(tmp_path, monkeypatch):
    from archsim.studies import digests

    (source := tmp_path / "edited_toy.py").write_text("from tests.plugin.toys import Bare\nclass Toy(Bare): ...\n")
    monkeypatch.syspath_prepend(tmp_path)
    settings = importlib.import_module("edited_toy").Toy(name="toy", family="toy")
    before = digests.digest(settings)
    source.write_text(source.read_text() + "# edited\n")
    digests._plugin_code.cache_clear()
    assert digests.digest(settings) != before


def test_the_examples_import_only_public_names():
    public = {"archsim.plugin": set(plugin.__all__), "archsim.plugin.testing": {"AlgorithmContract"}}
    text = "".join(path.read_text() for path in (ROOT / "examples").rglob("*.py"))
    imports = re.findall(r"(?:from|import) (archsim\b[\w.]*)(?: import (.*))?", text)
    assert len(imports) >= 3
    assert all(set(names.split(", ")) <= public[module] for module, names in imports if module != "archsim")


def test_only_the_papers_the_estimators_and_the_importers_name_an_algorithm():
    """In names and in strings. A docstring may cite a paper."""
    papers = ("papers/", "schema/reproduction.py", "cli/commands/reproduce.py")
    allowed, naming = ("algorithms/", "importing/", "migrations/", *papers, "api/estimators.py", "__init__.py"), []
    pattern = re.compile(r"(?i:lookhd|manihd|\bmlp\b)|^(hdc|linear|Dense|Baseline|Linear)$")
    for path in (ROOT / "archsim").rglob("*.py"):
        if not path.relative_to(ROOT / "archsim").as_posix().startswith(allowed):
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
            words = (getattr(node, key, "") for node in nodes if id(node) not in docstrings for key in ("id", "value"))
            naming += [(path.name, word) for word in words if isinstance(word, str) and pattern.search(word)]
    assert not naming, naming
