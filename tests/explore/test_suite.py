"""One study over several workloads, against a study of each."""

import csv
import itertools
import math

import numpy as np
import pytest

import archsim
from archsim import InputError
from archsim.reporting.formats import STUDY_FILES

FLOOR = "constraints.min_validation_accuracy"


@pytest.fixture
def both(study):
    rng, y = np.random.default_rng(1), np.arange(240) % 3
    np.savez(study.with_name("Wide One.npz"), x=rng.normal(size=(3, 20))[y] + 2 * rng.normal(size=(240, 20)), y=y)
    return {"blobs": study.with_name("blobs.npz"), "Wide One": study.with_name("Wide One.npz")}


def by_setting(found):
    return {tuple(design.settings.values()): design for design in found.designs}


def test_costs_are_geometric_means_and_accuracy_is_the_mean(explore, both, trained):
    first, second = (by_setting(explore(workload=path)) for path in both.values())
    trained.clear()
    found = explore(workload=list(both.values()))
    assert (found.workload, len(found.designs), trained) == ("blobs, Wide One", 12, [])
    for setting, design in by_setting(found).items():
        a, b = first[setting], second[setting]
        assert design.energy_per_query_j == pytest.approx(math.sqrt(a.energy_per_query_j * b.energy_per_query_j))
        assert design.validation_accuracy == pytest.approx((a.validation_accuracy + b.validation_accuracy) / 2)
    low, high = found.best.energy_per_query_range_j
    assert low < found.best.energy_per_query_j < high
    assert explore(workload=list(both.values())) == found


def test_a_floor_holds_on_each_workload_or_on_the_one_that_it_names(explore, both):
    designs = explore(workload=list(both.values())).designs
    scores = [{name: own.validation_accuracy for name, own in each.by_workload.items()} for each in designs]
    floor = float(np.median([own["Wide One"] for own in scores]))
    for key, names in ((FLOOR, both), (f"{FLOOR}.wide one", ["Wide One"])):
        found = explore(workload=list(both.values()), overrides={key: floor})
        meets = [all(own[name] >= floor for name in names) for own in scores]
        assert [design.status != "infeasible" for design in found.designs] == meets
        assert (found.recommended, 0 < sum(meets) < len(meets)) == ("cheapest", True)
    with pytest.raises(InputError, match="did you mean blobs"):
        explore(workload=list(both.values()), overrides={f"{FLOOR}.blob": 0.5})


def test_a_narrow_workload_keeps_all_of_its_features(explore, both):
    keys = {"algorithm.dim": 16, "algorithm.levels": 2, "algorithm.model_bits": 8, "algorithm.features": [4, 10, "all"]}
    found = explore(workload=list(both.values()), overrides=keys)
    sizes = {
        d.settings["algorithm.features"]: [own.model_bytes for own in d.by_workload.values()] for d in found.designs
    }
    assert sizes[4][0] < sizes[10][0] == sizes[20][0] and sizes[4][1] < sizes[10][1] < sizes[20][1]


def test_the_hardware_of_the_workloads_is_combined_into_one_front(both, tmp_path):
    (tmp_path / "area.toml").write_text(
        'objectives = ["lut", "latency_s"]\nseeds = 1\n[space]\nalgorithm.dim = 8\nalgorithm.epochs = 0\n'
        'hardware.encoder = "direct"\nhardware.accumulators = "lut"\nhardware.fifo_depth = 8\nusage.learning = "host"'
    )
    fronts = [archsim.explore(tmp_path / "area.toml", workload=path).front for path in both.values()]
    pairs = np.sqrt([(a.lut * b.lut, a.latency_s * b.latency_s) for a, b in itertools.product(*fronts)])
    found = archsim.explore(tmp_path / "area.toml", workload=list(both.values())).front
    points = np.array([(point.lut, point.latency_s) for point in found])
    assert len(points) > 3 and all((points <= 1.005 * pair).all(axis=1).any() for pair in pairs)


def test_each_workload_gets_a_config_that_gives_its_figures(cli, study, both, tmp_path, storage, monkeypatch):
    for name in ("hypervolume.png", "importance.png"):
        monkeypatch.delitem(STUDY_FILES, name)
    out, workloads = tmp_path / "out", [word for path in both.values() for word in ("-w", path)]
    ran = cli("explore", study, *workloads, "--trials", 2, "--set", "seeds=2", "-o", out, "--storage", "kept:")
    assert (ran.status, "on Wide One" in ran.out, str(out / "best-wide_one.toml") in ran.out) == (0, True, True)
    for row in (row for row in csv.DictReader((out / "trials.csv").open()) if row["status"] == "front"):
        inference = archsim.simulate(row["config_file.Wide One"]).phases["inference"]
        assert inference.energy_j / inference.items == float(row["energy_per_query_j.Wide One"])
    assert "geometric mean" in cli("report", out, "--format", "md").out
    cli("rtl", out, "-o", tmp_path / "rtl").refused("a design for each of its workloads", "best-blobs.toml")


def test_a_design_of_one_workload_can_be_used_and_the_whole_cannot(explore, both):
    best = explore(workload=list(both.values()), trials=1).best
    own = best.by_workload["blobs"]
    assert archsim.simulate(own).accuracy.test == own.test_accuracy
    with pytest.raises(InputError, match=r"by_workload\['blobs'\]"):
        archsim.simulate(best)


def test_two_workloads_of_one_name_are_refused(explore, both):
    with pytest.raises(InputError, match="two of the study's workloads are named blobs"):
        explore(workload=[both["blobs"]] * 2)
