import json
import re
import tomllib

import pytest

import archsim
from archsim import catalog
from tests.reporting.cases import SAMPLES, SMALL, settings, shape

QUICK = settings(SMALL)


def test_json_is_all_that_is_printed_and_is_what_is_saved(cli, tmp_path):
    ran = cli("simulate", *QUICK, "--json", "-o", tmp_path / "a")
    document = json.loads(ran.out)
    assert ran.status == 0
    assert document == json.loads((tmp_path / "a/result.json").read_text("utf-8"))
    names = [document["config"][section]["name"] for section in ("workload", "algorithm", "platform")]
    assert (names, document["format_version"], document["energy_boundary"]) == (
        ["digits", "lookhd", "kc705"],
        5,
        "chip",
    )

    cli("simulate", tmp_path / "a/config.toml", "-o", tmp_path / "b")
    for name in ("result.json", "config.toml", "model.npz"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_the_summary_has_the_results_figures(cli):
    result, text = archsim.simulate(overrides=SMALL), cli("simulate", *QUICK).out
    rows = {cells[0]: cells[1:] for cells in (re.split(r"  +", line) for line in text.splitlines())}
    assert rows["cycles"] == [f"{phase.cycles:,}" for phase in result.phases.values()]
    assert rows["bottleneck"] == [phase.bottleneck for phase in result.phases.values()]
    luts = result.phases["inference"].resources.lut
    assert rows["LUT"][-1] == f"{luts:,} ({luts / 203_800:.0%})"
    assert re.search(r"^Inference .*\bwindow=8\b", text, re.M)
    assert f"{result.accuracy.test:.1%} test accuracy" in text.splitlines()[0]
    assert rows["Accuracy"][0].startswith(f"{result.accuracy.test:.1%} test")
    assert "at the chip boundary" in text


def test_a_design_that_does_not_fit_is_a_result(cli, tmp_path):
    ran = cli("simulate", "-w", shape(tmp_path), *QUICK, "--set", "platform.budget.dsp=1")
    assert ran.status == 0
    assert "Does not fit: inference needs" in ran.out
    assert "Accuracy  unknown" in ran.out
    assert ran.err.startswith("note: no rows of shape")


def test_a_library_call_neither_prints_nor_writes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert archsim.report(archsim.simulate(overrides=SMALL), format="md").startswith("# lookhd on digits")
    assert (list(tmp_path.iterdir()), capsys.readouterr()) == ([], ("", ""))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-a", "lookhdd"], "did you mean lookhd?"),
        (["-p", "kc750"], "did you mean kc705?"),
        (["--set", "algorithm.dimm=5"], "did you mean algorithm.dim?"),
        (["--set", "algorithm.dim"], "KEY=VALUE"),
        (["--trials", "3"], "--trials"),
        (["missing.toml"], "missing.toml"),
        (["-o", SAMPLES / "run-v1/result.json"], "cannot create the folder"),
    ],
)
def test_bad_input(cli, arguments, words):
    cli("simulate", *arguments).refused(words)


def test_a_config_of_the_first_format_still_runs_the_design_that_it_pins():
    stored = json.loads((SAMPLES / "run-v1/result.json").read_text("utf-8"))
    result = archsim.simulate(SAMPLES / "run-v1/config.toml")
    for name, keys in stored["config"]["hardware"].items():
        told = any(note.startswith(f"{name}: the saved design now registers") for note in result.notes)
        assert result.phases[name].hardware == keys | ({"broadcast": "registered"} if told else {})
    assert result.config["algorithm"].items() >= stored["config"]["algorithm"].items()
    assert result.accuracy.test == pytest.approx(stored["accuracy"]["test"], abs=0.03)


def test_list_names_what_the_interface_promises(cli):
    listed, text = json.loads(cli("list", "--json").out), cli("list").out
    assert {"digits", "isolet", "ucihar", "pamap2", "face", "extrasensory", "mnist"} <= set(listed["workloads"])
    assert {"hdc", "lookhd", "manihd", "lookhd-paper", "manihd-paper", "mlp", "linear"} <= set(listed["algorithms"])
    assert {"kc705", "cortex-a53", "gtx1080"} <= set(listed["platforms"])
    assert "quick" in listed["studies"]
    for name, description in (entry for entries in listed.values() for entry in entries.items()):
        assert description
        assert re.search(rf"^{name} +{re.escape(description[:20])}", text, re.MULTILINE)


@pytest.mark.parametrize(("kind", "name"), [("workload", "digits"), ("algorithm", "lookhd"), ("platform", "kc705")])
def test_what_show_prints_can_be_passed_back(cli, tmp_path, kind, name):
    text = cli("show", name.upper()).out
    assert tomllib.loads(text) == json.loads(cli("show", name, "--json").out)
    (tmp_path / f"{name}.toml").write_text(text, "utf-8")
    assert archsim.simulate(**{kind: tmp_path / f"{name}.toml"}, overrides=SMALL) == archsim.simulate(overrides=SMALL)


def test_show_tells_a_study_from_the_algorithm_of_its_name(cli):
    assert "lookhd" in catalog.entries("study")
    assert "family" in tomllib.loads(cli("show", "lookhd").out)
    assert "space" in tomllib.loads(cli("show", "study/lookhd").out)
    cli("show", "kc750").refused("did you mean kc705?")


def test_the_summary_of_a_folder_leads_with_a_missing_window_or_with_the_devices_power(cli, tmp_path):
    for number in range(12):
        rows = "".join(f"{(number % 2 * 2 - 1) * step + number / 100}\n" for step in range(10))
        (tmp_path / f"{('down', 'up')[number % 2]}_{number}.csv").write_text("x\n" + rows)
    command = "simulate", "-w", tmp_path, "-a", "linear", "-p", "nrf52840", "--set", "usage.learning=host"
    assert cli(*command).out.splitlines()[1].endswith("set workload.window.")
    windowed = cli(*command, "--set", "workload.window=10", "--set", "workload.sample_rate_hz=50").out
    assert "W for the whole device" in windowed.splitlines()[0] and "includes the idle time" in windowed
    assert "set workload.window" not in windowed
