from pathlib import Path

import pytest

from archsim import catalog
from archsim.studies.explore import study_file
from archsim.studies.explore.planning import plan

SAMPLES = Path(__file__).parent.parent / "samples"


def planned(name, overrides=None, **given):
    study = study_file.read(str(name), given, overrides or {})
    return plan(study, study.space)


@pytest.mark.parametrize("name", catalog.entries("study"))
def test_every_built_in_study_uses_all_its_keys_and_has_room_for_its_trials(name):
    made = planned(name)
    assert [note for note in made.notes if "folds" not in note] == []
    assert made.space.size() > 2 * made.study.trials


@pytest.mark.parametrize("name", catalog.entries("study"))
def test_every_built_in_study_counts_energy_at_the_chip(name):
    assert planned(name).base.simulation.energy_boundary == "chip"


def test_a_study_of_the_first_format_still_reads():
    made = planned(SAMPLES / "study-v1.toml")
    assert made.space.axes == {
        "lookhd": {
            "algorithm.dim": [250, 500, 1000],
            "algorithm.chunk": [2, 4, 6],
            "algorithm.margin": [0, 0.1, 0.2, 0.3],
        },
        "mlp": {"algorithm.hidden": [16, 64]},
    }
    targets = {name: [(t.config.platform.name, t.values) for t in each] for name, each in made.targets.items()}
    assert targets["mlp"] == [("kc705", {}), ("cortex-a53", {})]
    assert targets["lookhd"][:2] == [("kc705", {"hardware.accumulators": kind}) for kind in ("lut", "dsp")]
    assert made.base.simulation.energy_boundary == "board"
    assert made.study.constraints == {"min_validation_accuracy": 0.9, "max_chip_share": 0.5}


@pytest.mark.parametrize(("heading", "boundary"), [("format_version = 2", "board"), ("", "chip")])
def test_several_kinds_of_platform_keep_the_boundary_of_their_file(heading, boundary, tmp_path):
    (tmp_path / "mine.toml").write_text(heading)

    def of(overrides=None, platforms=("kc705", "cortex-a53")):
        return planned(tmp_path / "mine.toml", overrides, platforms=list(platforms)).base.simulation.energy_boundary

    assert (of(), of(platforms=["kc705", "icebreaker"])) == (boundary, "chip")
    assert of({"simulation.energy_boundary": "chip"}) == "chip"


def test_a_preset_is_changed_for_its_own_algorithm_alone(tmp_path):
    (tmp_path / "mine.toml").write_text("[presets.hdc]\nalgorithm.dim = 77")
    targets = planned(tmp_path / "mine.toml", algorithms=["hdc", "lookhd"]).targets
    assert [targets[name][0].config.algorithm.dim == 77 for name in ("hdc", "lookhd")] == [True, False]


def test_the_command_line_fixes_a_searched_key_and_values_are_tidied():
    axes = planned("quick", {"algorithm.dim": 64, "algorithm.levels": [8, 2, 8.0, "4"]}).space.axes["lookhd"]
    assert "algorithm.dim" not in axes
    assert axes["algorithm.levels"] == [2, 4, 8]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["quik"], ["did you mean quick"]),
        (["--trials", 0], ["trials", "0"]),
        (["--jobs", 0], ["jobs", "0"]),
        (["--seed", -1], ["seed", "-1"]),
        (["--set", "algorithm.dimm=[1,2]"], ["did you mean algorithm.dim"]),
        (["--set", "dim=[1,2]"], ["algorithm.dim"]),
        (["--set", "algorithm.dim=[]"], ["0 values"]),
        (["--set", "algorithm.dim=[100,-1]"], ["algorithm.dim cannot be -1"]),
        (["--set", "algorithm.dim={min=1,max=1000000000000}"], ["larger step"]),
        (["--set", "algorithm.dim={min=9,max=1}"], ["above max"]),
        (["--set", "algorithm.dim={min=1,max=inf,step=1}"], ["algorithm.dim.max"]),
        (["--set", "algorithm.margin={min=0.1,max=0.5}"], ["step or a factor"]),
        (["--set", "hardware.window={min=1,max=2000}"], ["2,000 combinations"]),
        (["--set", "hardware.windw=4"], ["did you mean hardware.window"]),
        (["--set", "workload.test_share=[0.1,0.2]"], ["workload.test_share"]),
        (["--set", "simulation.energy_boundary=['chip','board']"], ["one value"]),
        (["--set", "objectives=['accuracy','lut']"], ["did you mean validation_accuracy"]),
        (["--set", "objectives=['validation_accuracy']"], ["at least one cost"]),
        (["--set", "constraints.min_accuracy=0.9"], ["did you mean min_validation_accuracy"]),
        (["--set", "constraints.min_validation_accuracy=90"], ["fraction"]),
        (["-p", "cortex-a53", "--set", "objectives=['lut']"], ["not an FPGA"]),
        (["-p", "cortex-a53", "--set", "hardware.window=[4,8]"], ["does not apply"]),
        (["-a", "hdc", "--set", "algorithm.chunk=[4,8]"], ["algorithm.chunk"]),
        (["-w", "pamap2"], ["no rows of pamap2"]),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, arguments, words):
    cli("explore", *arguments, "-o", tmp_path / "out").refused(*words)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format_version = 99", ["format_version 99"]),
        ("trails = 3", ["did you mean trials"]),
        ("[algorithm]\ndim = [1, 2]", ["under [space]"]),
        ("[space]\nalgorithm.projection = ['pca', 'lda']", ["algorithm.projection"]),
        ("[space]\ndim = [1, 2]", ["did you mean algorithm.dim"]),
        ("space = 3", ["must be a table"]),
        ("[presets.lokhd]", ["did you mean lookhd"]),
        ("format_version = 2\nplatforms = ['kc75', 'gtx1080']", ["did you mean kc705"]),
    ],
)
def test_a_bad_study_file_is_refused(cli, tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text)
    cli("explore", tmp_path / "bad.toml", "-o", tmp_path / "out").refused(*words)
