"""Finding Vivado's reports in a folder, and reading their figures."""

import shutil

import pytest

from archsim.errors import InputError
from archsim.schema.result import Resources
from archsim.targets.vivado import folder
from archsim.targets.vivado.header import Part
from tests.vivado.texts import flat, hierarchical, power, report, timing, whole, write

USED = Resources(lut=4321, lutram=70, ff=5432, dsp=12, bram36=3.5)


@pytest.fixture
def read(tmp_path):
    return lambda files, *wanted: folder.read(write(tmp_path, files), *wanted)


def figures(found):
    return {kind: each.figures for kind, each in found.reports.items()}


@pytest.mark.parametrize("text", [flat(), flat(unit="CLB"), hierarchical(), hierarchical().replace("DSP ", "DSP48 ")])
def test_each_layout_of_utilization_gives_the_same_figures(read, text):
    assert figures(read({"any name": text})) == {"utilization": USED}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "  \n").encode("utf-8-sig"),
        lambda text: text.replace("Copyright", "Résumé").encode("cp1252"),
    ],
)
def test_reports_appended_in_one_file_are_read_however_it_was_saved(read, saved):
    found = figures(read({"all.txt": saved("".join(whole().values()))}))
    assert (found["utilization"], found["timing"].clocks[0].fmax_mhz, found["power"].total_w) == (USED, 250, 1.234)


def test_the_main_clock_has_the_most_endpoints_and_any_failure_counts(read):
    clocks = [("pin", 10, None, 5000), ("debug", 33, -2, 40), ("core", 4, 1.5, 700)]
    found = figures(read({"t": timing(clocks, "Timing constraints are not met.")}))["timing"]
    assert ([clock.name for clock in found.clocks], found.met) == (["core", "debug"], False)
    assert (found.clocks[0].mhz, found.clocks[0].fmax_mhz) == (250, 400)


def test_a_design_without_a_clock_neither_meets_nor_misses_timing(read):
    found = figures(read({"t": timing(())}))["timing"]
    assert (found.clocks, found.met) == ((), None)


def test_a_project_gives_the_latest_stage_of_its_top_design(read):
    found = read(
        {
            "p.runs/synth_1/z.rpt": flat(9000, state="Synthesized", top="system"),
            "p.runs/synth_1/t.rpt": timing([("clk", 5, 3, 9)], net="unplaced", state=None, top="system"),
            "p.runs/impl_1/a.rpt": flat(state="Fully Placed", top="system", device="xc7k325t"),
            "p.runs/impl_1/piece.rpt": flat(80, command="report_utilization -cells u", top="system"),
            "p.runs/impl_1/t.rpt": timing(state=None, top="system"),
            "p.runs/impl_1/p.rpt": power("99.500 (Junction temp exceeded!)", top="system"),
            "p.runs/impl_1/drc.rpt": report("report_drc", "Report DRC", "", top="system"),
            "p.runs/impl_1/design.dcp": bytes(range(256)),
            "p.runs/fifo_synth_1/a.rpt": flat(100, state="Synthesized", top="fifo"),
            ".Xil/a.rpt": flat(200, top="system"),
        }
    )
    stages = {kind: each.header.stage for kind, each in found.reports.items()}
    assert stages == {"utilization": "placed", "timing": "routed", "power": "routed"}
    own = figures(found)
    assert (own["utilization"], own["timing"].clocks[0].slack_ns, own["power"].total_w) == (USED, 1, 99.5)
    assert found.notes == ["Vivado's reports of other designs are left out: fifo on xc7k325tffg900-2."]


@pytest.mark.parametrize("other", [{"top": "other"}, {"device": "xc7k325tffg900-1"}, {"device": "xc7a35tcsg324-2"}])
def test_reports_of_two_designs_are_never_mixed(read, other):
    with pytest.raises(InputError, match="several designs"):
        read({"u": flat(top="mine"), "p": power(**{"top": "mine"} | other)})


def test_the_runs_own_module_and_then_its_part_choose_a_design(read):
    files = {"a": flat(100, top="x"), "b": flat(200, top="x", device="xc7a35tcsg324-1")}
    assert figures(read(files, "xc7a35tcsg324-1"))["utilization"].lut == 200
    files = {"c": flat(300, top="m_train", state="Synthesized"), "d": flat(400, top="m_inference_axi")}
    assert [figures(read(files, "", phase))["utilization"].lut for phase in ("train", "inference")] == [300, 400]


def test_two_runs_of_one_design_are_refused_unless_they_agree(read):
    assert figures(read({"impl_1/u": flat(), "impl_1/h": hierarchical()})) == {"utilization": USED}
    with pytest.raises(InputError, match=r"several runs \(impl_1/h, impl_2/u\)"):
        read({"impl_2/u": flat(4000)})


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (power(date="Tue Apr  1 10:00:00 2025"), "2025-03-03 to 2025-04-01"),
        (flat(99, state="Synthesized", date="Mon Mar  3 11:00:00 2025"), "out of date"),
    ],
)
def test_dates_that_suggest_several_runs_are_noted(read, other, words):
    (note,) = read({"u": flat(), "other": other}).notes
    assert words in note


@pytest.mark.parametrize(
    "text",
    [flat().partition("| DSPs")[0] + "| DSPs |  1", hierarchical()[:-500], timing()[:-300], power()[:-85]],
)
def test_a_report_that_is_cut_short_is_refused(read, text):
    with pytest.raises(InputError, match=r"half\.rpt .* cut short"):
        read({"half.rpt": text})


def test_a_folder_of_too_many_files_is_refused(read, monkeypatch):
    monkeypatch.setattr(folder, "MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="over 2 files"):
        read(whole())


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("xczu7ev-ffvc1156-2-e", "xczu7evffvc1156-2", True),
        ("XC7A35TICSG324-1L", "xc7a35ti-csg324-1L", True),
        ("xck26-sfvc784-2LV-c", "xck26", True),
        ("xc7z020clg400-1", "xc7z020clg484-1", False),
        ("xczu7ev-ffvc1156-2-e", "xczu7ev-ffvc1156-1", False),
    ],
)
def test_a_part_is_known_in_each_spelling(one, other, agree):
    assert Part(one).agrees(Part(other)) == Part(other).agrees(Part(one)) == agree


@pytest.mark.parametrize(
    ("name", "used", "period_ns", "slack_ns", "watts"),
    [
        ("kanele-ad", (29981, 0, 17643, 0, 0), 4, -0.394, 2.327),
        ("kanele-rl", (2828, 0, 1136, 0, 0), 1, -0.132, 0.817),
        ("neuraedge", (21570, 24, 8375, 0, 32), 10, 0.248, 0.549),
        ("cnn-z7", (5678, 60, 7749, 3, 4.5), 10, 0.122, 1.716),
    ],
)
def test_published_reports(data, tmp_path, name, used, period_ns, slack_ns, watts):
    for path in data("vivado").glob(f"{name}*"):
        shutil.copy(path, tmp_path)
    found = figures(folder.read(tmp_path))
    (clock,) = found["timing"].clocks
    assert tuple(found["utilization"].model_dump().values()) == used
    assert (clock.period_ns, clock.slack_ns, found["power"].total_w) == (period_ns, slack_ns, watts)
