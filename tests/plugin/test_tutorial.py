"""The pages on plug-ins, followed to the letter. A block whose title starts with + is added to the file."""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from archsim.targets.firmware.tools import host_compiler
from tests.test_docs import ROOT, blocks, commands

MODULES = ("algorithm", "hyperdimensional", "values", "learning", "programs", "c", "pipelines", "costs", "rtl")


def followed(page, folder):
    """Return what each command prints. Each has its own process, as the module changes between them."""
    # The tutorial's own commands already check its RTL, which is the slow part of the contract's tests.
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_ADDOPTS": "-k 'not rtl' -p no:cacheprovider"}
    printed = []
    for language, title, text in blocks(ROOT / "docs" / page):
        if title:
            with (folder / title.lstrip("+")).open("a") as file:
                file.write("\n" + text)
        for words in commands(text) if language == "sh" else ():
            if words[0] == "pip":
                if "-e" in words:
                    install(tomllib.loads((folder / "pyproject.toml").read_text())["project"], folder)
                continue
            compiles = "verify" in words and "cortex-a53" in words
            if compiles and host_compiler() is None:
                continue
            # An empty PATH hides Verilator and Yosys, which are slow on so small a design.
            path = {} if compiles else {"PATH": ""}
            command = [sys.executable, "-m", *words]
            ran = subprocess.run(
                command, cwd=folder, env=environment | path, capture_output=True, text=True, check=False
            )
            assert ran.returncode == 0, ran.stdout + ran.stderr
            printed.append(ran.stdout + ran.stderr)
    return printed


@pytest.mark.slow
def test_each_step_runs(tmp_path):
    printed = followed("tutorials/encoder.md", tmp_path)
    assert ["without `work`" in text for text in printed[:3]] == [True, True, False]
    assert "91.4%" in printed[0] and "91.4%" in (ROOT / "docs/tutorials/encoder.md").read_text(encoding="utf-8")
    fpga, rtl, tests = printed[-3:]
    assert "has no circuit" in fpga and "agree in every value and cycle" in rtl and "passed" in tests
    if shutil.which("cc") and shutil.which("make"):
        subprocess.run(["make", "-s", "-C", tmp_path / "firmware", "CFLAGS=-Werror"], check=True)


def test_an_encoder_for_recordings_can_be_written(tmp_path):
    (printed,) = followed("how-to/scan-encoder.md", tmp_path)
    assert "agree in every value and cycle" in printed


def test_a_classifier_can_be_written_against_the_whole_contract(tmp_path):
    followed("reference/plugins.md", tmp_path)
    result = json.loads((tmp_path / "run/result.json").read_text())
    assert (result["accuracy"]["test"] > 0.8, result["model_bytes"]) == (True, 10 * 64)


@pytest.mark.parametrize("module", MODULES)
def test_each_published_name_is_described_and_needed(module):
    """A name that none of archsim's own algorithms uses, nor the page's example, has no place in the contract."""
    page = (ROOT / "docs/reference/plugins.md").read_text()
    section = page.partition(f"## `archsim.plugin.{module}`")[2].partition("\n## ")[0]
    imported = set()
    for path in (
        *(ROOT / "archsim/algorithms").rglob("*.py"),
        *(ROOT / "archsim/plugin").rglob("*.py"),
        ROOT / "docs/reference/plugins.md",
    ):
        for names in re.findall(rf"from archsim.plugin.{module} import (\([^)]*\)|.*)", path.read_text()):
            imported.update(re.findall(r"\w+", names))
    published = importlib.import_module(f"archsim.plugin.{module}").__all__
    assert [name for name in published if not re.search(rf"`@?{name}\b", section) or name not in imported] == []


def install(project, site):
    """Write the metadata that `pip install -e .` would."""
    folder = site / "mine-0.1.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    for group, points in project["entry-points"].items():
        lines = (f"{name} = {value}\n" for name, value in points.items())
        (folder / "entry_points.txt").write_text(f"[{group}]\n" + "".join(lines))
