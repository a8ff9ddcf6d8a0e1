"""The manual's commands work, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from archsim import cli as command_line
from archsim.run.config import resolve
from archsim.targets.cosim import tools
from benchmarks import findings

ROOT = Path(__file__).parent.parent
PAGES = [page for pattern in ("*.md", "docs/**/*.md", "reports/*.md") for page in sorted(ROOT.glob(pattern))]


def blocks(page):
    return re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page.read_text(encoding="utf-8"), re.S | re.M)


def commands(text):
    return [shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines() if line.strip()]


def check_transcript(text):
    """Run each `$` line in a shell. Its output must start with the lines that are shown below it."""
    for step in re.split(r"^\$ ", text, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        printed = subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout
        assert printed.startswith(shown.removesuffix("...\n")), command


@pytest.mark.parametrize(
    ("name", "file", "words"),
    [
        ("tutorials/table.md", "rtl/inference/archsim_inference.v", "module archsim_inference"),
        ("how-to/rtl.md", "rtl/inference/archsim_inference.v", "module archsim_inference"),
        ("tutorials/sensor.md", "firmware/motion.h", "motion_push("),
        ("tutorials/architect.md", "bars.csv", "energy_per_query_j,digits,linear"),
    ],
)
@pytest.mark.slow
def test_a_page_runs_from_top_to_bottom(name, file, words, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tools, "find", lambda _: None)
    for language, title, text in blocks(ROOT / "docs" / name):
        if title:
            Path(title).write_text(text)
        for program, *arguments in commands(text) if language == "sh" else ():
            if program == "python":
                subprocess.run([sys.executable, *arguments], check=True)
            else:
                ran = cli(*arguments)
                assert ran.status == 0, ran
        if language == "console" and shutil.which("cc") and shutil.which("make"):
            check_transcript(text)
    assert words in Path(file).read_text()


def test_every_command_shown_has_the_options_shown():
    group = typer.main.get_command(command_line._application())
    shown = [
        words[1:]
        for page in PAGES
        for language, _, text in blocks(page)
        for words in (commands(text) if language == "sh" else ())
        if words[:1] == ["archsim"]
    ]
    assert len(shown) > 15
    for name, *arguments in shown:
        group.commands[name].make_context(name, arguments)


def test_the_example_config_resolves(tmp_path):
    (text,) = (text for language, _, text in blocks(ROOT / "docs/reference/configuration.md") if language == "toml")
    (tmp_path / "example.toml").write_text(text)
    config = resolve(tmp_path / "example.toml")
    assert (config.algorithm.dim, config.hardware.inference.window, config.platform.name) == (1000, 16, "arty-a7-35")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", findings.REPORTS)
def test_a_report_opens_with_what_its_tables_say(name):
    text = (ROOT / "reports" / name).read_text(encoding="utf-8")
    assert findings.opened(name, text) == text


def test_each_headline_of_the_readme_is_in_its_report():
    rows = re.findall(r"^\| \[.*?\]\((reports/.*?)\) \|(.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)
    figures = [(report, figure) for report, answer in rows for figure in re.findall(r"\*\*(.*?)\*\*", answer)]
    assert len(figures) > 10
    assert [(report, figure) for report, figure in figures if figure not in finding(report)] == []


def finding(report):
    """Return the quoted paragraph that opens a report, as one line."""
    opening = (ROOT / report).read_text(encoding="utf-8").split("\n\n")[1]
    assert opening.startswith("> "), report
    return " ".join(line.removeprefix("> ") for line in opening.splitlines())


def test_the_text_names_each_file_that_a_reader_must_save():
    """Neither the site nor a repository's viewer shows the title of a block."""
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r'```\w+ title="([^"+]+)"', text):
            assert f"`{block[1]}`" in text[: block.start()].rstrip().rpartition("\n\n")[2], (page.name, block[1])
