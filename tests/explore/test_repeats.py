import math
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import archsim
from archsim.datasets.load import load
from archsim.reporting.study import figure_columns
from archsim.run.config import resolve
from archsim.studies.explore import study_file, trial_job
from archsim.studies.explore.planning import plan

SAMPLES = Path(__file__).parent.parent / "samples"
DIMS = {"algorithm.dim": [16, 32, 64], "algorithm.levels": 2, "algorithm.model_bits": 8, "seeds": 3}
FLOOR = "constraints.min_validation_accuracy"


@pytest.fixture
def scripted(monkeypatch):
    """Replaces the validation accuracy of each dimension and seed. Test rows always favour the cheapest."""
    learn, scores = trial_job._learned, {}

    def learned(algorithm, *given):
        own = {"validation": (2 * scores[algorithm.dim])[algorithm.seed], "test": 16 / algorithm.dim}
        real = learn(algorithm, *given)
        return real.model_copy(update={"accuracy": real.accuracy.model_copy(update=own)})

    monkeypatch.setattr(trial_job, "_learned", learned)
    return scores


def dims(*points):
    return [point.settings["algorithm.dim"] for point in points]


def test_a_lucky_seed_does_not_meet_a_floor(explore, scripted):
    scripted |= {16: [0.95, 0.7, 0.75], 32: [0.9, 0.84, 0.93], 64: [0.99, 0.99, 0.99]}
    found = explore(overrides=DIMS | {FLOOR: 0.85})
    assert (dims(*found.front), dims(found.cheapest), found.recommended) == ([32, 64], [32], "cheapest")
    assert found.cheapest.means["validation_accuracy"] == pytest.approx(0.89)
    (lucky,) = (design for design in found.designs if design.status == "infeasible")
    assert lucky.reason == "misses min_validation_accuracy on the mean over the seeds"
    assert found.binding == ["min_validation_accuracy"]
    assert f"6 seeds score 84.0% to 93.0%; trial {found.front[1].trial} is the cheapest design" in found.notes[-1]


def test_a_front_that_the_means_empty_says_so(explore, scripted):
    scripted |= {16: [0.9, 0.7, 0.7], 32: [0.9, 0.8, 0.8], 64: [0.5] * 3}
    found = explore(overrides=DIMS | {FLOOR: 0.85})
    assert (found.front, dims(found.shortfall.nearest)) == ([], [32])
    assert found.shortfall.message.endswith("has a mean validation_accuracy = 0.8333")


def test_the_front_and_the_recommendation_go_by_the_means(explore, scripted):
    scripted |= {16: [0.8] * 3, 32: [0.99, 0.6, 0.6], 64: [0.95] * 3}
    found = explore(overrides=DIMS)
    assert (dims(*found.front), found.recommended, dims(found.best)) == ([16, 64], "best", [64])
    assert found.noise == pytest.approx(math.sqrt(0.95 * 0.05 / (3 * 12)))  # 12 validation rows, three times
    assert any("standard error of 3.6 points" in note for note in found.notes)


@pytest.mark.parametrize(("later", "best", "contenders"), [(1.0, 64, [2]), (0.9, 32, [1, 2])])
def test_only_the_designs_that_contend_get_twice_the_seeds(explore, scripted, later, best, contenders):
    scripted |= {16: [0.5] * 3, 32: [0.895] * 6, 64: [0.9] * 3 + [later] * 3}
    found = explore(overrides=DIMS)
    assert ([len(point.validation_by_seed) for point in found.front], found.repeats) == ([3, 6, 6], "3 or 6 seeds")
    assert found.front[2].means["validation_accuracy"] == pytest.approx((0.9 + later) / 2)
    assert dims(found.best) == [best] and found.contenders == contenders
    assert ("2 designs from" in archsim.report(found, format="md")) == (len(contenders) == 2)


def test_further_seeds_can_lift_a_mean_over_the_floor(explore, scripted):
    scripted |= {16: [0.5] * 3, 32: [0.86, 0.83, 0.83, 0.9, 0.9, 0.9], 64: [0.99] * 3}
    found = explore(overrides=DIMS | {FLOOR: 0.85})
    assert (dims(found.cheapest), found.cheapest.means["validation_accuracy"]) == ([32], pytest.approx(0.87))


def test_a_new_floor_keeps_the_seeds_that_were_run_before_it(explore, scripted):
    scripted |= {16: [0.5] * 3, 32: [0.9] * 3 + [0.9, 0.9, 0.6], 64: [0.91] * 6}
    explore(overrides=DIMS)
    for _ in range(2):
        found = explore(overrides=DIMS | {FLOOR: 0.7})
        assert found.cheapest.validation_by_seed == scripted[32]
        assert any("6 seeds score 60.0% to 90.0%" in note for note in found.notes)


def test_a_study_says_when_its_trials_are_too_few(explore):
    few, every = explore(trials=3), explore()
    assert (few.enough_trials, every.enough_trials) == (False, True)
    assert [any("continue with --trials" in note for note in each.notes) for each in (few, every)] == [True, False]


def test_values_that_would_be_printed_alike_get_further_digits(explore):
    found = explore(storage=None)
    keys = {"validation_by_seed": [], "by_workload": {}}
    figures = [(1.01e-8, 0.9001), (1.04e-8, 0.9003)]
    points = [
        found.front[0].model_copy(update=keys | {"energy_per_query_j": j, "validation_accuracy": a}) for j, a in figures
    ]
    columns = figure_columns(found, points)
    assert (columns["energy per query"], columns["validation"]) == (["10.1 nJ", "10.4 nJ"], ["90.01%", "90.03%"])


def test_every_constraint_that_binds_is_named_and_no_other(explore, scripted):
    scripted |= {16: [0.5] * 3, 32: [0.8] * 3, 64: [0.9] * 3}
    sizes = [design.model_bytes for design in sorted(explore(overrides=DIMS).designs, key=lambda d: d.model_bytes)]
    limits = {"constraints.max_model_bytes": sizes[1], "constraints.max_latency_s": 1}
    both = ["max_model_bytes", "min_validation_accuracy"]
    assert explore(overrides=DIMS | limits | {FLOOR: 0.7}).binding == both
    assert explore(overrides=DIMS | limits | {FLOOR: 0.4}).binding == both[:1]
    empty = explore(overrides=DIMS | limits | {FLOOR: 0.85})
    assert (empty.binding, [key in empty.shortfall.message for key in (*both, "latency")]) == (
        both,
        [True, True, False],
    )


def test_balanced_accuracy_steers_and_is_what_a_run_gives(explore, tmp_path):
    rng = np.random.default_rng(0)
    y = (np.arange(600) % 10 == 0) * 1
    np.savez(tmp_path / "rare.npz", x=rng.normal(size=(600, 6)) + 0.6 * y[:, None], y=y)
    goal = {"objectives": ["energy_per_query_j", "balanced_accuracy"], "constraints.min_balanced_accuracy": 0.5}
    keys = {"seeds": 2, "algorithm.retraining": "plain"}
    found = explore(workload=tmp_path / "rare.npz", overrides=DIMS | goal | keys, out=tmp_path / "out")
    balanced = [point.balanced_accuracy for point in found.front]
    assert balanced == sorted(set(balanced)) and min(p.means["balanced_accuracy"] for p in found.front) >= 0.5
    run = archsim.simulate(found.best.config_file).accuracy
    assert run.balanced_validation == found.best.balanced_accuracy != run.validation
    assert "mean over 2 seeds, with the standard deviation" in archsim.report(found, format="md")


def test_a_study_of_raw_recordings_is_judged_over_its_folds(explore, trained):
    take = np.repeat(np.arange(8), 40)
    signal = np.random.default_rng(0).normal(size=320) + take % 2
    frame = pd.DataFrame({"who": take // 2, "take": take, "signal": signal, "label": take % 2})
    cut = {"window": 8, "recording": "take", "group": "who", "folds": "groups"}
    keys = DIMS | {"algorithm.dim": 32} | {f"workload.{key}": value for key, value in cut.items()}
    found = explore(workload=frame, overrides=keys)
    assert (found.repeats, len(trained)) == ("4 folds", 4 + 1)
    assert found.best.validation_accuracy == pytest.approx(np.mean(found.best.validation_by_seed))


def test_folds_reach_a_worker_that_has_no_file(study):
    config = resolve(workload=study.with_name("blobs.npz"), overrides={"workload.folds": 3})
    sent = pickle.dumps(load(config.workload, 0))
    study.with_name("blobs.npz").unlink()
    assert sum(len(fold.test) for fold in pickle.loads(sent).folds()) == 160


def test_the_keys_on_features_are_fitted_to_the_data():
    def planned(name, overrides=None):
        study = study_file.read(name, {}, overrides or {})
        return plan(study, study.space, typed=overrides or ())

    quick, fine = planned("quick"), planned("lookhd")
    assert (quick.space.size(), quick.notes) == (2 * (6 + 5 * 2) * 3 * 4 * 3, [])
    assert fine.space.axes["lookhd"]["algorithm.features"] == [16, 32, 64]
    first = next(fine.space.settings())
    kept = [fine.algorithm(type(first)("lookhd", (place, *first.places[1:]))).features for place in range(3)]
    assert kept == [16, 32, None]
    assert "algorithm.statistics" in planned("quick", {"workload.window": 4}).space.axes["lookhd"]
    with pytest.raises(archsim.InputError, match=r"without workload\.window"):
        planned("quick", {"algorithm.statistics": "basic"})


def test_a_study_begun_in_the_first_format_goes_on_with_its_presets(trained, tmp_path):
    sample = shutil.copytree(SAMPLES / "resumable-v1", tmp_path / "sample")
    study = sample / "study.toml"
    study.write_text(study.read_text().replace("format_version = 1", "format_version = 2"))
    with closing(sqlite3.connect(tmp_path / "study.db")) as database:
        database.executescript((sample / "study.sql").read_text())
    for _ in range(2):
        resumed = archsim.explore(study, trials=3, storage=f"sqlite:///{tmp_path}/study.db")
        assert [(each.dim, each.edges) for each in trained] == [(64, "shared"), (16, "shared"), (32, "shared")]
        assert any("presets and defaults of an earlier archsim" in note for note in resumed.notes)
    balanced = {"constraints.min_balanced_accuracy": 0.1}
    assert archsim.explore(study, overrides=balanced, storage=f"sqlite:///{tmp_path}/study.db").cheapest.means
    assert sorted(each.dim for each in trained) == [16, 32, 64]
    archsim.explore(study, trials=1)
    assert trained[-1].edges == "feature"
