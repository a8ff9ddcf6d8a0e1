"""Figures for print: their page, their text, their numbers, and the files that they may replace."""

import csv
import html
import itertools
import math
import re
import shutil
import subprocess
from functools import partial
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.colors import LogNorm, to_rgba

import archsim
from archsim.reporting import bar_plot, colours, comparison_plot, pareto, power_plot, sweep_plot
from archsim.reporting.paper import Paper
from archsim.reporting.typeset import printed
from archsim.schema.comparison import Comparison
from archsim.schema.study import PICKS
from archsim.schema.sweep import Sweep
from archsim.studies.explore import study_folder
from tests.reporting.cases import SAMPLES, shape

RUN, STUDY = SAMPLES / "run-v1", SAMPLES / "exploration-v3"
ODD = "=$x$ <b>"
ENERGIES = {("a", "cpu"): 2.0, ("a", "fpga"): 1.0, (ODD, "cpu"): 8.0, (ODD, "fpga"): 1.0}


def compared(**changes):
    """Energies that are easy to divide. `changes` are made to the last row."""
    sample = Comparison.model_validate_json((SAMPLES / "comparison-4.json").read_bytes())
    rows = [
        sample.rows[0].model_copy(
            update={"workload": workload, "platform": platform, "energy_per_query_j": joules, "baseline": "linear@cpu"}
        )
        for (workload, platform), joules in ENERGIES.items()
    ]
    rows[-1] = rows[-1].model_copy(update=changes)
    return sample.model_copy(update={"rows": rows, "inputs": {"cpu": "none", "fpga": "none"}})


def swept(luts):
    sample = Sweep.model_validate_json((SAMPLES / "sweep-v3" / "sweep.json").read_bytes())
    settings = [{"algorithm.dim": dim, "algorithm.levels": levels} for levels in (2, 4) for dim in (32, 64)]
    rows = [sample.rows[0].model_copy(update={"settings": s, "lut": n}) for s, n in zip(settings, luts, strict=True)]
    return sample.model_copy(update={"keys": list(settings[0]), "rows": rows})


def numbers(text):
    return list(csv.DictReader(text.splitlines()))


def ratios(comparison, platform, **options):
    rows = numbers(archsim.report(comparison, format="csv", metrics="energy_per_query_j", **options))
    return [float(row["ratio"]) if row["ratio"] else None for row in rows if row["platform"] == platform]


def test_bars_are_ratios_on_each_workload_and_then_their_geometric_mean():
    assert ratios(compared(), "fpga") == pytest.approx([1 / 2, 1 / 8, 1 / 4])
    assert ratios(compared(), "cpu", baseline="fpga") == pytest.approx([2, 8, 4])
    (panel,) = bar_plot.plot(compared(), ["energy_per_query_j"]).axes
    tops = [bar.get_y() + bar.get_height() for bar in sorted(panel.patches, key=lambda bar: bar.get_x())]
    assert tops == pytest.approx([1, 1 / 2, 1, 1 / 8, 1, 1 / 4])


@pytest.mark.parametrize("changes", [{"fits": False}, {"in_time": False}, {"energy_per_query_j": None}])
def test_a_design_that_fails_on_one_workload_has_no_mean_and_gives_none_as_a_baseline(changes):
    comparison = compared(**changes)
    assert (ratios(comparison, "fpga")[-1], ratios(comparison, "cpu")[-1]) == (None, 1)
    assert ratios(comparison, "cpu", baseline="fpga")[-1] is None
    titles, cells = comparison_plot.ratio_table(comparison)
    assert [row[titles.index("energy per query")] for row in cells[-2:]] == ["1", "n/a"]


@pytest.mark.slow
def test_one_command_goes_from_workloads_to_a_page_of_the_stated_width(cli, tmp_path):
    workloads = []
    for features in (8, 300):
        workloads += ["-w", shape(tmp_path, features).rename(tmp_path / f"of{features}.toml")]
    platforms, out = ("-p", "cortex-a53", "-p", "gtx1080", "--baseline", "gtx1080"), tmp_path / "out"
    ran = cli("compare", *workloads, "-a", "linear", *platforms, "--width", "85mm", "--font-size", 7, "-o", out)
    assert ran.status == 0 and "geomean" in ran.out

    pdf = (out / "bars.pdf").read_bytes()
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(85 / 25.4 * 72, abs=1e-6)
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    assert set(re.findall(r"font[^:;]*:[^;]*?([\d.]+)px", (out / "bars.svg").read_text("utf-8"))) == {"7"}

    alone = {
        platform: [archsim.simulate(workload=path, algorithm="linear", platform=platform) for path in workloads[1::2]]
        for platform in ("cortex-a53", "gtx1080")
    }
    cpu, gpu = ([run.phases["inference"].latency_s for run in runs] for runs in alone.values())
    expected = [cpu[0] / gpu[0], cpu[1] / gpu[1], math.sqrt(cpu[0] * cpu[1] / gpu[0] / gpu[1])]
    rows = numbers((out / "bars.csv").read_text())
    delays = [float(row["ratio"]) for row in rows if (row["metric"], row["platform"]) == ("latency_s", "cortex-a53")]
    assert delays == pytest.approx(expected)


def test_names_stay_text_and_a_users_own_settings_have_no_say(tmp_path):
    with matplotlib.rc_context({"font.size": 20, "xtick.labelsize": 3, "svg.fonttype": "path"}):
        svg = ElementTree.fromstring(archsim.report(compared(), width="3in", out=tmp_path / "bars.svg"))
    texts = [element for element in svg.iter() if element.tag.endswith("}text")]
    assert svg.get("width") == "216pt" and ODD in [text.text for text in texts]
    assert all(" 8px" in text.get("style") for text in texts)
    assert {row["workload"] for row in numbers((tmp_path / "bars.csv").read_text())} == {"a", "'" + ODD, "geomean"}


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
@pytest.mark.parametrize(("source", "figure"), [(STUDY, "front"), (RUN, "utilization"), (swept([1, 2, 3, 4]), None)])
@pytest.mark.slow
def test_another_reader_finds_every_word_on_the_page_and_apart(source, figure, tmp_path):
    with matplotlib.rc_context({"savefig.bbox": "tight"}):
        archsim.report(source, figure=figure, width="3in", font_size=9, out=tmp_path / "figure.pdf")
    found = html.unescape(subprocess.check_output(["pdftotext", "-bbox", tmp_path / "figure.pdf", "-"], text=True))
    width, height = map(float, re.search(r'<page width="(.*?)" height="(.*?)"', found).groups())
    words = [list(map(float, box)) for box in re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"', found)]
    # A word's box has its font's whole height, of which some is white.
    boxes = [(left + 1.5, top + 1.5, right - 1.5, bottom - 1.5) for left, top, right, bottom in words]
    assert width == 216 and len(boxes) > 20 and "Pareto" not in found
    assert all(left > 0 and top > 0 and right < width and bottom < height for left, top, right, bottom in boxes)
    for one, other in itertools.combinations(boxes, 2):
        assert one[2] < other[0] or other[2] < one[0] or one[3] < other[1] or other[3] < one[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--width 3.33", "with in, mm, cm or pt"),
        ("--width 0in", "from 1in to 20in"),
        ("--width -3in", "width cannot be"),
        ("--font-size nan", "from 4 to 24 points"),
        ("--font-size 80", "from 4 to 24 points"),
        ("--width 1in --font-size 24 --figure learning", "a larger --width"),
        ("--width 3in --format md", "apply to the formats png"),
        ("--metric luts", "did you mean lut?"),
        ("--metric lut", "applies to a comparison's bars or to a sweep"),
        ("--baseline kc705", "applies to a comparison"),
    ],
)
def test_a_bad_request_writes_nothing(cli, tmp_path, arguments, words):
    cli("report", RUN, *arguments.split(), "-o", tmp_path / "out" / "figure.pdf").refused(words)
    assert not (tmp_path / "out").exists()


def test_a_users_csv_is_kept_and_then_no_image_is_written(cli, tmp_path):
    (tmp_path / "figure.csv").write_text("mine")
    arguments = "report", RUN, "--figure", "learning", "-o", tmp_path / "figure.svg"
    cli(*arguments, "--width", "3in").refused("figure.csv, which archsim did not write")
    assert not (tmp_path / "figure.svg").exists()
    assert cli(*arguments).status == 0 and (tmp_path / "figure.csv").read_text() == "mine"


@pytest.mark.parametrize(("luts", "is_logarithmic"), [([10, 100, 1000, 50], True), ([0, 100, 1000, 50], False)])
def test_a_heat_map_shows_any_metric(luts, is_logarithmic):
    drawing = sweep_plot.plot(swept(luts), ["lut"])
    (image,) = drawing.axes[0].images
    assert image.get_array().tolist() == [luts[:2], luts[2:]]
    assert isinstance(image.norm, LogNorm) == is_logarithmic
    assert [row["value"] for row in drawing.numbers] == luts
    with pytest.raises(archsim.InputError, match="no row has a value for dsp"):
        archsim.report(swept(luts), format="svg", metrics="dsp")


def test_a_front_lies_at_its_means_and_speaks_of_energy_only_as_an_objective():
    study = study_folder.load(STUDY)
    front = [point.model_copy(update={"means": {"validation_accuracy": 0.125}}) for point in study.front]
    drawing = pareto.front(study.model_copy(update={"front": front}))
    marks = [line for line in drawing.axes[0].lines if line.get_label().startswith(front[0].algorithm)]
    assert {accuracy for line in marks for accuracy in line.get_ydata()} == {0.125}
    assert {row["validation_accuracy"] for row in drawing.numbers[: len(front)]} == {0.125}
    goal = study.study.model_copy(update={"objectives": ["latency_s", "validation_accuracy"]})
    assert "Energy" in drawing.get_suptitle()
    assert "Energy" not in pareto.front(study.model_copy(update={"study": goal})).get_suptitle()


def in_print(plot, *arguments):
    return printed(partial(plot, *arguments), Paper.column(), [])[0]


def conditions(drawing):
    return " ".join(drawing.get_supxlabel().split())


@pytest.mark.parametrize("plot", [partial(bar_plot.plot, metrics=()), comparison_plot.plot, power_plot.plot])
def test_a_comparisons_figure_names_the_input_links_only_if_they_differ(plot):
    unequal = compared().model_copy(update={"inputs": {"cpu": "none", "fpga": "ethernet", "asic": "none"}})
    assert "Input: none on cpu and asic, ethernet on fpga." in conditions(plot(unequal, paper=Paper.column()))
    assert "Input" not in conditions(plot(compared(), paper=Paper.column()))


@pytest.mark.parametrize("plot", [pareto.front, pareto.hypervolume, pareto.importance])
def test_a_studys_figure_names_unequal_input_links_even_without_energy(plot):
    study = study_folder.load(STUDY)
    goal = study.study.model_copy(update={"objectives": ["latency_s", "validation_accuracy"]})
    study = study.model_copy(update={"study": goal, "inputs": {"fpga": "ethernet", "asic": "none"}})
    assert "ethernet on fpga, none on asic" in conditions(plot(study, Paper.column()))


def test_a_sweeps_figure_names_unequal_input_links_even_without_energy():
    sweep = swept([1, 2, 3, 4])
    links = itertools.cycle([{"platform": "a", "input": "uart"}, {"platform": "b", "input": "none"}])
    sweep = sweep.model_copy(update={"rows": [row.model_copy(update=next(links)) for row in sweep.rows]})
    assert "Input: uart on a, none on b." in conditions(sweep_plot.plot(sweep, ["latency_s"], Paper.column()))


def test_the_bars_of_one_workload_are_grouped_by_platform_and_coloured_by_algorithm():
    designs, sample = list(itertools.product(("hdc", "mlp"), ("cpu", "fpga"))), compared()
    rows = [
        sample.rows[0].model_copy(
            update={"algorithm": algorithm, "platform": platform, "energy_per_query_j": joules, "baseline": "hdc@cpu"}
        )
        for joules, (algorithm, platform) in enumerate(designs, 1)
    ]
    drawing = in_print(bar_plot.plot, sample.model_copy(update={"rows": rows}), ["energy_per_query_j"])
    (panel,), (legend,) = drawing.axes, drawing.legends
    bars = sorted(panel.patches, key=lambda bar: bar.get_x())
    assert [label.get_text() for label in panel.get_xticklabels()] == ["cpu", "fpga"]
    assert [(round(bar.get_center()[0]), bar.get_height()) for bar in bars] == [(0, 1), (0, 3), (1, 2), (1, 4)]
    assert [text.get_text() for text in legend.get_texts()] == ["hdc", "mlp"]
    assert [bar.get_facecolor() for bar in bars] == [to_rgba(colours.of_algorithm(name)) for name in ("hdc", "mlp")] * 2
    assert bars[0].get_hatch() != bars[1].get_hatch()
    assert panel.get_ylabel().split() == ["Normalized", "energy"] and "Estimates for a," in conditions(drawing)
    assert [(row["algorithm"], row["platform"]) for row in drawing.numbers] == designs


@pytest.mark.parametrize(("mm2", "unit", "tick"), [(0.0008, "µm²", "800"), (0.8, "mm²", "0.8")])
def test_a_printed_front_of_area_has_plain_ticks_a_short_legend_and_its_conditions(mm2, unit, tick):
    study = study_folder.load(STUDY)
    changes = {
        field: [design.model_copy(update={"area_mm2": mm2}) for design in getattr(study, field)]
        for field in ("front", "designs")
    }
    changes |= dict.fromkeys(PICKS, changes["front"][0])
    goal = study.study.model_copy(update={"objectives": ["area_mm2", "validation_accuracy"]})
    drawing = in_print(pareto.front, study.model_copy(update={"study": goal, **changes}))
    (panel,), (legend,) = drawing.axes, drawing.legends
    assert panel.get_xlabel() == f"Area ({unit})" and tick in [label.get_text() for label in panel.get_xticklabels()]
    assert legend.get_window_extent().height / drawing.dpi < 2.5 * Paper.column().line_inches
    said = study.front[0].platform, study.conditions(), "Area is before layout.", "Error bars: "
    assert all(words in conditions(drawing) for words in said)
    assert {row["area_mm2"] for row in drawing.numbers} == {mm2}


def test_a_sweep_of_area_has_its_unit_in_the_axis_label():
    sweep = swept([1, 2, 3, 4])
    rows = [row.model_copy(update={"area_mm2": 0.002}) for row in sweep.rows[:2]]
    drawing = sweep_plot.plot(sweep.model_copy(update={"keys": sweep.keys[:1], "rows": rows}), ["area_mm2"])
    assert drawing.axes[0].get_ylabel() == "Area (µm²)"
