"""docs/plugins.md, followed to the letter. A block whose title starts with + is added to the file."""

import subprocess
import sys
import tomllib
from pathlib import Path

from tests.test_docs import ROOT, blocks, commands


def test_each_step_runs(tmp_path, monkeypatch):
    """Each command has a process of its own, as the module changes between them."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PATH", "")  # without Verilator, which is slower on so small a design
    printed = []
    for language, title, text in blocks(ROOT / "docs/plugins.md"):
        if title:
            with Path(title.lstrip("+")).open("a") as file:
                file.write("\n" + text)
        if title == "pyproject.toml":
            install(tomllib.loads(text)["project"])
        for words in commands(text) if language == "sh" else ():
            ran = subprocess.run([sys.executable, "-m", *words], capture_output=True, text=True, check=False)
            assert ran.returncode == 0, ran.stderr
            printed.append(ran.stdout + ran.stderr)
    assert ["without `work`" in text for text in printed] == [True, True, False, False]
    assert "LUT" in printed[2]


def install(project):
    """What pip leaves of it."""
    (folder := Path("mine-0.1.dist-info")).mkdir()
    (folder / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    for group, points in project["entry-points"].items():
        lines = (f"{name} = {value}\n" for name, value in points.items())
        (folder / "entry_points.txt").write_text(f"[{group}]\n" + "".join(lines))
