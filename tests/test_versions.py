"""What was stored in an earlier format keeps its meaning."""

import json
from pathlib import Path

import pytest

import archsim
from archsim.algorithms.presets import AS_IN_VERSION_1
from archsim.config import resolve

SAMPLES = Path(__file__).parent / "samples"


def config(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text)
    return tmp_path / "mine.toml"


@pytest.mark.parametrize("text", ["", 'algorithm = "LookHD"', '[algorithm]\nname = "lookhd"', "[algorithm]\nseed = 0"])
def test_a_first_format_config_that_names_a_preset_gets_it_as_it_was(tmp_path, text):
    stored = json.loads((SAMPLES / "trial-v1.json").read_text())["algorithm"] | {"description": ""}
    searched = {f"algorithm.{key}": stored[key] for key in ("dim", "epochs", "levels", "chunk", "description")}

    def named(heading):
        return resolve(config(tmp_path, f"{heading}\n{text}"), overrides=searched).algorithm

    today = resolve(overrides=searched).algorithm
    assert named("format_version = 1") == type(today)(**stored) != today
    assert named("format_version = 2") == named("") == today


@pytest.mark.parametrize("name", AS_IN_VERSION_1)
def test_what_a_preset_had_is_what_a_saved_table_without_those_keys_means(name):
    fields = type(resolve(algorithm=name).algorithm).model_fields
    assert {key: fields[key].default for key in AS_IN_VERSION_1[name]} == AS_IN_VERSION_1[name]


def test_a_first_format_config_keeps_its_split_but_a_name_given_beside_it_is_of_today(tmp_path):
    path = config(tmp_path, 'format_version = 1\nworkload = "ucihar"')
    assert resolve(path).workload.subjects is None
    given = resolve(path, workload="ucihar", algorithm="lookhd")
    assert (given.workload.subjects, given.algorithm) == (("subject",), resolve().algorithm)


def test_a_first_format_config_scores_what_the_first_release_did(tmp_path):
    path = config(tmp_path, 'format_version = 1\nalgorithm = "linear"\nplatform = "cortex-a53"')
    accuracy = archsim.simulate(path).accuracy
    assert (accuracy.test, accuracy.validation) == pytest.approx((343 / 359, 138 / 143), abs=0.003)
