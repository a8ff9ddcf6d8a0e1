"""`hardware.objective` as a user meets it: in the summary, on processors, in tables and in what was saved."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import archsim
from archsim import InputError
from archsim.reporting.tables import chosen_for
from archsim.run import deployment
from archsim.run import start as starts
from archsim.run.config import resolve, to_toml
from archsim.targets.fpga import clock
from archsim.targets.search import objective

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL = {"algorithm.dim": 128, "algorithm.epochs": 1, "algorithm.features": 16, "usage.learning": "host"}
"""The keys of the samples run-v4-fpga and run-v5."""


def hardware(result):
    return result.phases["inference"].hardware


def stored_hardware(run):
    return json.loads((run / "result.json").read_text())["phases"]["inference"]["hardware"]


def structure(keys):
    return {key: value for key, value in keys.items() if key not in ("clock_mhz", "broadcast")}


def test_a_phases_own_objective_wins_and_outlasts_a_saved_design():
    config = resolve(overrides={"hardware.objective": "energy", "hardware.train.objective": "area"})
    for each in (config, config.with_chosen({"train": {"fifo_depth": 2}})):
        assert [objective.of(each, phase) for phase in ("train", "inference")] == ["area", "energy"]


def test_an_unknown_objective_is_refused_with_the_choices(cli):
    cli("simulate", "--set", "hardware.objective=power").refused("hardware.objective", "balanced", "throughput")


def test_the_summarys_options_give_the_energies_that_it_names(cli):
    small = ["--set", "algorithm.dim=500", "--set", "algorithm.epochs=1", "--set", "usage.learning=host"]
    summary = cli("simulate", *small).out
    assert "within 15% of the least energy (hardware.objective=balanced)" in summary
    offers = re.findall(r"(--set) (\S+) takes (\S+ \S+) per query", summary)
    assert [offer[1] for offer in offers] == ["hardware.inference.encoder=folded", "algorithm.fold_bits=4"]
    for *option, energy in offers:
        followed = cli("simulate", *small, *option).out
        assert f"about {energy} per query" in followed.splitlines()[0] and "For less" not in followed
    assert "For less" not in cli("simulate", *small, "--set", "hardware.encoder=direct").out
    assert "For less" not in cli("simulate", *small, "--set", "hardware.objective=area").out
    assert "cannot retrain" not in summary and "cannot retrain" in cli("simulate", *small[:4]).out


def test_the_summary_and_the_page_claim_no_more_than_was_chosen():
    pinned = archsim.simulate(overrides=SMALL | {"hardware.window": 4})
    assert chosen_for(pinned).endswith("with the keys that were set")
    assert chosen_for(pinned) in archsim.report(pinned, format="md")
    hurried = archsim.simulate(overrides=SMALL | {"hardware.clock_mhz": 600})
    assert chosen_for(hurried) == "chosen for coming nearest to fitting"
    (violation,) = hurried.violations
    assert violation.available - 5 < violation.remedy["hardware.inference.clock_mhz"] <= violation.available
    assert archsim.simulate(overrides=SMALL | violation.remedy).fits


def test_a_sweep_over_objectives_trades_size_on_an_fpga_and_memory_and_time_on_a_processor():
    names = ["balanced", "energy", "area", "throughput"]
    keys = SMALL | {"algorithm.dim": 2000, "algorithm.features": 64, "hardware.objective": names}
    found = archsim.sweep(platforms=["kc705", "gtx1080"], overrides=keys, jobs=1)
    fpga, gpu = (dict(zip(names, found.rows[start:], strict=False)) for start in (0, 4))
    assert fpga["area"].lut < fpga["balanced"].lut < fpga["energy"].lut
    assert gpu["balanced"].energy_per_query_j == gpu["energy"].energy_per_query_j < gpu["area"].energy_per_query_j
    assert gpu["area"].batch == 1 and gpu["throughput"].throughput_per_s > gpu["energy"].throughput_per_s


def test_throughput_keeps_its_clock_at_a_low_rate():
    def clock_mhz(name):
        keys = SMALL | {"usage.queries_per_s": 10, "usage.idle": "running", "hardware.objective": name}
        return archsim.simulate(platform="stm32l4r5", overrides=keys).usage.clock_mhz

    assert clock_mhz("balanced") < clock_mhz("throughput") == resolve(platform="stm32l4r5").platform.clock_mhz


@pytest.mark.parametrize(("name", "aim"), [("run-v4-fpga", "energy"), ("run-v5", "balanced")])
@pytest.mark.parametrize("without", [(), ("config.toml",)])
def test_a_saved_run_keeps_its_design_and_its_objective(tmp_path, name, aim, without):
    run = shutil.copytree(SAMPLES / name, tmp_path / "run", ignore=shutil.ignore_patterns(*without))
    assert resolve(SAMPLES / name / "config.toml").chosen.inference.given() == stored_hardware(run)
    again = archsim.simulate(run)
    assert structure(hardware(again)) == structure(stored_hardware(run)) and f"={aim}" in chosen_for(again)
    assert resolve(SAMPLES / name / "config.toml", overrides={"hardware.objective": "area"}).chosen is None


def test_a_large_saved_design_says_that_it_gains_registers_and_how_to_do_without():
    run = SAMPLES / "run-v4-fpga"
    again, direct = archsim.simulate(run), archsim.simulate(run, overrides={"hardware.broadcast": "direct"})
    assert hardware(again)["broadcast"] == "registered"
    assert any("hardware.broadcast=direct leaves them out" in note for note in again.notes)
    stored = json.loads((run / "result.json").read_text())["phases"]["inference"]
    assert (direct.phases["inference"].cycles, structure(hardware(direct))) == (
        stored["cycles"],
        structure(stored["hardware"]),
    )


def test_a_fourth_format_config_chooses_for_the_least_energy(tmp_path):
    def designed(heading, keys):
        (tmp_path / "mine.toml").write_text(heading)
        return hardware(archsim.simulate(tmp_path / "mine.toml", overrides=SMALL | keys))

    assert designed("format_version = 4", {}) == designed("", {"hardware.objective": "energy"}) != designed("", {})


def test_a_folder_of_least_energy_is_not_replaced_by_a_balanced_design(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v4-fpga", tmp_path / "run")
    (run / ".archsim").mkdir()
    (run / "manifest.json").rename(run / ".archsim" / "manifest.json")
    platform = json.loads((run / "result.json").read_text())["config"]["platform"]
    (tmp_path / "part.toml").write_text(to_toml(platform))
    with pytest.raises(InputError, match="differs in its hardware"):
        archsim.simulate(platform=tmp_path / "part.toml", overrides=SMALL, out=run)
    archsim.simulate(platform=tmp_path / "part.toml", overrides=SMALL | {"hardware.objective": "energy"}, out=run)


@pytest.mark.parametrize(("version", "aim"), [(4, ["energy"]), (5, None)])
def test_a_stored_study_resumes_with_the_objective_that_it_was_begun_with(tmp_path, version, aim):
    sample = SAMPLES / f"resumable-v{version}"
    (tmp_path / "study.toml").write_text(re.sub("format_version = .", "", (sample / "study.toml").read_text()))
    with closing(sqlite3.connect(tmp_path / "study.db")) as database:
        database.executescript((sample / "study.sql").read_text())
    options = {"workload": SAMPLES / "resumable-v1/rows.csv", "storage": f"sqlite:///{tmp_path}/study.db"}
    resumed = archsim.explore(tmp_path / "study.toml", trials=1, platform="kc705", **options)
    assert (resumed.trials, resumed.study.space.get("hardware.objective")) == (2, aim)


def test_a_design_that_a_study_chose_for_its_own_costs_says_so(tmp_path):
    keys = {"objectives": ["lut"], "constraints.max_latency_s": 1e-5, "algorithm.dim": 16}
    archsim.explore(SAMPLES / "resumable-v5/study.toml", overrides=keys, out=tmp_path)
    assert chosen_for(archsim.simulate(tmp_path)) == "chosen for a study's lut, max_latency_s"


def test_a_saved_clock_that_the_model_does_not_allow_is_lowered_unless_the_user_set_it(monkeypatch):
    run, told = SAMPLES / "run-v5", []
    monkeypatch.setattr(clock, "fmax_mhz", lambda *_, **__: 120.0)
    again = archsim.simulate(run)
    lowered = hardware(again)["clock_mhz"]
    assert again.fits and lowered <= 120 and structure(hardware(again)) == structure(stored_hardware(run))
    start = starts.of(run, starts.Changes())
    _, (case,) = deployment.prepare(start.config, None, 1, tell=told.append, saved=start.model)
    assert case.design.point == hardware(again)
    assert all(any(f"runs at {lowered:g} MHz" in note for note in notes) for notes in (again.notes, told))
    assert not archsim.simulate(run, overrides={"hardware.clock_mhz": 200}).fits
