"""Every command on an ASIC."""

import csv
import json
import re

import pytest

import archsim
from archsim.run.config import resolve
from archsim.schema.result import AsicResources

SMALL = {"algorithm.dim": 32, "algorithm.epochs": 1, "algorithm.features": 8}
HOSTED = SMALL | {"usage.learning": "host"}
OF_AN_FPGA = re.compile(r"\b(luts?|bram\w*|dsps?|vivado|fpgas?|bitstream)\b", re.IGNORECASE)


def inference(keys, platform="asap7", algorithm="lookhd"):
    return archsim.simulate(algorithm=algorithm, platform=platform, overrides=keys).phases["inference"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("asic") / "run"
    return folder, archsim.simulate(platform="sky130", overrides=SMALL, out=folder)


def test_the_stages_add_up_to_the_design(saved):
    for phase in saved[1].phases.values():
        assert isinstance(phase.resources, AsicResources)
        for key, total in phase.resources:
            assert sum(getattr(stage.resources, key) for stage in phase.stages) == pytest.approx(total)
        assert sum(stage.leakage_w for stage in phase.stages) == pytest.approx(phase.leakage_w)
        assert phase.energy_breakdown_j["leakage"] == pytest.approx(phase.leakage_w * phase.time_s)
        assert phase.area_range_mm2[0] < phase.resources.area_mm2 < phase.area_range_mm2[1]


def test_the_allowance_is_kept_apart_from_the_cells():
    keys = HOSTED | {"hardware.memories": "sram", "hardware.objective": "area"}
    keys |= {f"platform.allowance.{key}": 0 for key in ("area", "wires", "clock_tree", "delay")}
    bare = inference(keys)
    pins = {f"hardware.{key}": value for key, value in bare.hardware.items() if key != "clock_mhz"}
    shares = {"area": 1, "wires": 2, "clock_tree": 3, "delay": 1}
    wired = inference(keys | pins | {f"platform.allowance.{key}": share for key, share in shares.items()})
    assert (wired.resources, wired.fmax_mhz) == (bare.resources, bare.fmax_mhz)
    assert bare.layout_mm2 == pytest.approx(bare.resources.area_mm2)
    assert wired.layout_mm2 == pytest.approx(2 * bare.resources.area_mm2 - bare.resources.sram_mm2)
    assert wired.hardware["clock_mhz"] == pytest.approx(bare.fmax_mhz / 2, abs=5)
    ours, theirs = wired.energy_breakdown_j, bare.energy_breakdown_j
    assert [ours[kind] for kind in ("logic", "clock", "sram", "wires", "clock_tree")] == pytest.approx(
        [theirs["logic"], theirs["clock"], theirs["sram"], 2 * theirs["logic"], 3 * theirs["clock"]], rel=1e-9, abs=0
    )


def test_a_device_that_learns_can_load_all_that_training_changes():
    def wired(phase):
        return {f"{each.stage}.{each.name}" for each in phase.memories if each.style == "constants"}

    drawn = {"encode.levels", "encode.positions", "encode.bias"}
    assert wired(inference(SMALL | {"hardware.encoder": "direct"})) == drawn
    assert wired(inference(HOSTED | {"hardware.encoder": "direct"})) == drawn | {
        "quantize.edges",
        "search.model",
        "search.keys",
    }
    assert wired(inference(HOSTED | {"hardware.memories": "loadable"})) == set()


@pytest.mark.parametrize("format", ["rpt", "md", "tex", "csv"])
def test_a_report_has_an_asics_rows_and_none_of_an_fpgas(saved, format):
    text = archsim.report(saved[0], format=format)
    assert OF_AN_FPGA.findall(text) == []
    assert "leakage" in text.lower()


def test_the_reports_give_the_results_area(saved):
    folder, result = saved
    area_mm2 = result.phases["inference"].resources.area_mm2
    assert re.search(rf"\| Total +\| +{area_mm2:.6f} \|", archsim.report(folder, format="rpt", phase="inference"))
    *_, total = csv.DictReader(archsim.report(folder, format="csv").splitlines())
    assert float(total["area_mm2"]) == area_mm2
    assert f"{area_mm2:.3g} mm²" in archsim.report(folder, format="md")
    assert archsim.report(folder, format="svg").startswith(b"<?xml")
    assert json.loads(archsim.report(folder, format="trace", cycles=(0, 20)))["traceEvents"]


def test_a_saved_run_gives_the_same_design(saved, cli):
    ran = cli("simulate", saved[0])
    assert "constants" in archsim.report(saved[0], format="md")
    assert ran.status == 0 and "area with allowance" in ran.out and not OF_AN_FPGA.search(ran.out + ran.err)
    assert archsim.simulate(saved[0]).phases == saved[1].phases


def test_build_points_to_rtl(cli, tmp_path):
    cli("build", "-p", "asap7", "-o", tmp_path / "chip").refused("asap7", "archsim rtl")


def test_a_key_takes_the_word_that_an_asics_report_shows():
    keys = {"hardware.accumulators": "mac", "hardware.table_memory": "on-chip", "hardware.trainer": "adder-counters"}
    assert list(resolve(overrides=keys).hardware.given().values()) == ["bram", "dsp", "lut-counters"]


def test_each_objective_is_best_in_its_own_figure():
    found = {name: inference(HOSTED | {"hardware.objective": name}) for name in ("area", "energy", "throughput")}
    assert min(found, key=lambda name: found[name].resources.area_mm2) == "area"
    # The search takes steps through the sizes, so it can end slightly above the minimum.
    assert found["energy"].energy_j <= 1.02 * min(phase.energy_j for phase in found.values())
    assert found["throughput"].time_s <= 1.01 * min(phase.time_s for phase in found.values())


def test_a_design_that_is_larger_than_the_die_says_so():
    result = archsim.simulate(platform="asap7", overrides=HOSTED | {"platform.budget.area_mm2": 1e-6})
    assert not result.fits and result.violations[0].resource == "area_mm2"
    assert "platform.budget.area_mm2" in result.violations[0].message


@pytest.mark.parametrize(("memories", "idle"), [("sram", "stopped"), ("constants", "off")])
def test_a_rare_query_costs_the_leakage_unless_nothing_needs_keeping(memories, idle):
    keys = HOSTED | {"hardware.memories": memories, "usage.queries_per_s": 0.01}
    result = archsim.simulate(platform="asap7", overrides=keys)
    waiting_w = result.phases["inference"].leakage_w if idle == "stopped" else 1e-8
    assert (result.usage.idle, result.usage.parts.converter) == (idle, "buck")
    assert result.usage.chip_power_w == pytest.approx(waiting_w, rel=0.02)


def test_compare_and_sweep_set_the_area_beside_other_platforms():
    compared = archsim.compare(platforms=["asap7", "kc705", "cortex-m4"], overrides=HOSTED)
    assert [(row.area_mm2 is not None, row.lut is not None) for row in compared.rows] == [
        (True, False),
        (False, True),
        (False, False),
    ]
    assert compared.rows[0].area_mm2 == inference(HOSTED).resources.area_mm2
    assert re.search(r"LUTs \| +area \|", archsim.report(compared, format="md"))


def test_a_study_takes_area_as_an_objective_and_as_a_budget(tmp_path):
    smallest, frugal = (inference(HOSTED | {"hardware.objective": name}).resources for name in ("area", "energy"))
    limit = (smallest.area_mm2 * frugal.area_mm2) ** 0.5
    keys = HOSTED | {"objectives": ["energy_per_query_j", "area_mm2"], "seeds": 1, "constraints.max_area_mm2": limit}
    study = tmp_path / "small.toml"
    study.write_text('name = "small"\nalgorithms = ["lookhd"]\nplatforms = ["asap7"]\n')
    found = archsim.explore(study, overrides=keys, trials=1, jobs=1, sampler="random", out=tmp_path / "out")
    areas, joules = zip(*sorted((point.area_mm2, point.energy_per_query_j) for point in found.front), strict=True)
    assert len(areas) > 2 and areas[-1] <= limit < frugal.area_mm2
    assert list(joules) == sorted(joules, reverse=True)
    assert OF_AN_FPGA.findall(archsim.report(found, format="md")) == []


def test_an_unknown_answer_adds_to_the_last_stage_alone():
    pins = HOSTED | {f"hardware.{key}": value for key, value in inference(HOSTED).hardware.items()}
    del pins["hardware.clock_mhz"]
    plain, doubting = (inference(keys).stages for keys in (pins, pins | {"algorithm.unknown_share": 0.05}))
    grown = [ours.name for ours, theirs in zip(doubting, plain, strict=True) if ours.resources != theirs.resources]
    assert grown == ["search", "output"] and doubting[-2].resources.area_mm2 > plain[-2].resources.area_mm2


def test_a_model_as_logic_has_no_memory_and_needs_a_new_chip():
    keys = {"algorithm.features": 8, "algorithm.dim": 16, "algorithm.epochs": 1, "hardware.model": "constant"}
    result = archsim.simulate(platform="sky130", overrides=keys | {"algorithm.fold_bits": 2})
    assert result.phases["inference"].memories == [] and any("needs a new chip" in note for note in result.notes)


def test_a_design_for_a_low_rate_leaks_less():
    keys = HOSTED | {"hardware.memories": "flip-flops", "hardware.objective": "energy"}
    busy, rare = inference(keys), inference(keys | {"usage.queries_per_s": 1})
    assert rare.leakage_w < 0.7 * busy.leakage_w


def test_beside_an_asic_no_platform_pays_for_its_input_unless_asked():
    def compared(platforms, **overrides):
        keys = {"algorithm.features": 8, "algorithm.epochs": 1, "usage.learning": "host"} | overrides
        comparison = archsim.compare(algorithms=["linear"], platforms=platforms, overrides=keys)
        return comparison.rows[0].energy_per_query_j, set(comparison.inputs.values()), " ".join(comparison.notes)

    mixed = ["arty-a7-35", "sky130"]
    default_j, links, notes = compared(mixed)
    bare_j, _, bare_notes = compared(mixed, **{"usage.input": "none"})
    assert (default_j, links) == (bare_j, {"none"})
    assert "no default link on sky130" in notes and "input link" not in bare_notes
    linked_j, links, notes = compared(["arty-a7-35", "cortex-m4"])
    assert linked_j > bare_j and links == {"ethernet", "spi"}
    assert "the input links differ (ethernet on arty-a7-35, spi on cortex-m4)" in notes


def test_a_study_with_an_asic_counts_no_input_link_unless_asked():
    def explored(**overrides):
        keys = {"algorithm.features": 8, "algorithm.epochs": 1, "usage.learning": "host", "seeds": 1} | overrides
        return archsim.explore(algorithm="linear", platform=["arty-a7-35", "sky130"], overrides=keys, trials=1)

    default = explored()
    assert set(default.inputs.values()) == {"none"}
    assert any("no default link on sky130" in note for note in default.notes)
    assert set(explored(**{"usage.input": "uart"}).inputs.values()) == {"uart"}
