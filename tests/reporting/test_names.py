"""Users' names stay text in every export. Those of the pages are checked in a browser, in test_page.py."""

import csv
import html
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import archsim
from archsim.reporting import figures, markup, run_plots
from archsim.reporting.document import Document, Table
from archsim.reporting.text import one_line
from tests.reporting.cases import NAMES, SAMPLES, WORKLOAD

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


def read_as_markdown(text):
    """Each run of text, and the kinds of block that hold them."""
    tokens = MARKDOWN.parse(text)
    lines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for line in lines for child in line} <= {"text"}
    return ["".join(child.content for child in line) for line in lines], [token.type for token in tokens]


@given(st.text(st.sampled_from("\\`*_[]()<>|&~$#!-+.=:;1a \n"), min_size=1, max_size=12).filter(str.strip))
@example("1. a")
@example("---")
@example("&amp; _a_ a_b")
def test_any_text_comes_back_from_markdown(text):
    def written(text):
        sections = {text: [text, [text], Table(text, [text], [[text]])]}
        return read_as_markdown(markup.markdown(Document(text, {}, [], sections, "")))

    assert written(text) == ([one_line(text)] * 7, written("plain")[1])


def test_markdown(saved, comparison):
    lines, _ = read_as_markdown(archsim.report(saved, format="md"))
    assert lines[0] == f"lookhd on {WORKLOAD}, kc705"
    assert set(NAMES) <= set(lines)
    assert any(all(name in line for name in NAMES[:3]) for line in lines)
    assert read_as_markdown(archsim.report(comparison))[0][0] == f"Comparison on {WORKLOAD}"


def test_latex_by_hand():
    assert markup.escape_latex("50%_a <b> & $\\input{x}\n--") == (
        r"50\%\_a \textless{}b\textgreater{} \& \$\textbackslash{}input\{x\} -{}-"
    )


def test_a_long_table_is_cut_into_floats_that_fit_a_page():
    table = Table("Rows.", ["n", "m"], [[f"row{n}", "0"] for n in range(100)])
    text = markup.latex(Document("Title", {}, [], {"": [table]}, ""))
    assert (text.count(r"\begin{table}"), text.count("continued"), text.count("    row")) == (3, 2, 100)


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_latex_compiles_within_the_margins_and_prints_the_names(saved, comparison, tmp_path):
    if not subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True, check=False).stdout:
        pytest.skip("LaTeX's booktabs is not installed")
    tables = [archsim.report(source, format="tex") for source in (saved, comparison, SAMPLES / "exploration-v1")]
    paper = [r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}", *tables, r"\end{document}"]
    (tmp_path / "paper.tex").write_text("\n".join(paper), "utf-8")
    log = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, input=b"", capture_output=True)
    assert (log.returncode, b"Overfull" in log.stdout, b"too large" in log.stdout) == (0, False, False), log.stdout
    printed = subprocess.check_output(["pdftotext", tmp_path / "paper.pdf", "-"], encoding="utf-8")
    # LaTeX's default font draws an underscore as a rule, which reads back as a space.
    assert all(name in printed.replace("_", " ") for name in ("<script>", "=1+1", "50% a", r"[$x$] \&|*{#"))


def test_csv_json_rpt_and_trace(saved, comparison):
    assert {row["workload"] for row in csv.DictReader(archsim.report(comparison, format="csv").splitlines())} == {
        "'" + WORKLOAD
    }
    assert sorted(json.loads(archsim.report(saved, format="json"))["data"]["class_names"]) == sorted(NAMES)
    assert f"lookhd on {WORKLOAD}, inference" in archsim.report(saved, format="rpt")
    assert WORKLOAD in json.loads(archsim.report(saved, cycles=(0, 1)))["traceEvents"][0]["args"]["name"]


def test_figures(recwarn):
    names = [*NAMES, "two\nlines\x07", "猫", "$\\frac$"]
    drawing = run_plots.confusion(names, [[1] * len(names)] * len(names))
    elements = list(ElementTree.fromstring(figures.for_browser(drawing)).iter())
    assert {*NAMES, "two lines", "猫", "$\\frac$"} <= {element.text for element in elements}
    assert not [element for element in elements if element.tag.endswith("script")]
    assert not recwarn.list


def test_notebooks(result, comparison):
    for shown in (result._repr_html_(), comparison._repr_html_()):
        assert "<script>" not in shown
        assert html.escape(WORKLOAD) in shown
