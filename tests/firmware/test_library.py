"""The generated C, compiled and run, against the functional model."""

import ctypes
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import archsim
from archsim.errors import InputError
from archsim.targets.firmware import checks, tools
from archsim.targets.processor.code.text import string
from benchmarks.firmware.cases import KINDS, case
from tests.firmware.cases import compiler, extra, loaded, qemu, tally_of

NAMES = ['say "hi"', "back\\slash??/", "*/ #error %s %n", "naïve 猫", "$(touch made)"]


@compiler
@pytest.mark.parametrize("seed", range(len(KINDS)), ids=KINDS)
def test_the_portable_path(seed, tmp_path):
    library = case(seed)
    assert tally_of(library, checks.on_host(tmp_path, checks.write(library, tmp_path), ["-O0"])).first is None


@extra
@pytest.mark.parametrize("target", [checks.on_unicorn, pytest.param(checks.on_qemu, marks=qemu)])
@pytest.mark.parametrize("seed", [0, 9, 13])
def test_the_tuned_paths(seed, target, tmp_path):
    library = case(seed)
    assert tally_of(library, target(tmp_path, checks.write(library, tmp_path))).first is None


@compiler
@pytest.mark.parametrize(
    ("right", "wrong", "what"),
    [("loser[d] - step", "loser[d] + step", "learn"), ("- excess", "- excess + 1", "the score")],
)
def test_a_fault_in_the_c_is_found(right, wrong, what, tmp_path):
    library = case(0)
    sources = checks.write(library, tmp_path)
    (tmp_path / "model.c").write_text((tmp_path / "model.c").read_text().replace(right, wrong))
    assert what in tally_of(library, checks.on_host(tmp_path, sources, ["-O0"])).first


@compiler
@pytest.mark.parametrize("seed", range(len(KINDS)), ids=KINDS)
def test_no_query_is_blamed_in_a_correct_library(seed, tmp_path):
    library = case(seed)
    checks.write(library, tmp_path)
    assert checks.first_wrong_element(library, library.rows(12)[0], tmp_path) is None


@pytest.mark.skipif(not shutil.which("arm-none-eabi-gcc"), reason="there is no arm-none-eabi-gcc")
@pytest.mark.slow
@pytest.mark.parametrize("platform", ["stm32l4r5", "cortex-m0plus"])
@pytest.mark.parametrize("seed", [2001, 2002, 2003, 2004])
@pytest.mark.parametrize("doubles", [False, True])
def test_the_readmes_totals_are_near_what_gcc_links(doubles, seed, platform, tmp_path, monkeypatch, request):
    if (doubles, seed, platform) == (True, 2002, "cortex-m0plus"):
        reason = "21% too low: with a single input range, GCC also links __aeabi_dadd, which the estimate lacks"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    if doubles:
        monkeypatch.setattr("archsim.targets.firmware.entries.input_types", lambda _: None)
    library = case(seed, platform=platform)
    assert library.entries.reals.single_will_do != doubles
    checks.write(library, tmp_path)
    readme = library.files()["README.md"]
    flags = re.search(r'CFLAGS="(.*)"', readme)[1].split()
    flags += ["-ffunction-sections", "-fdata-sections", "--specs=nano.specs", "-nostartfiles", "-Wl,--gc-sections"]
    for function, flash, _ in library.totals():
        tools.call(["arm-none-eabi-gcc", *flags, f"-Wl,-e,{function}", "model.c", "-o", "linked"], tmp_path)
        text, data = map(int, tools.call(["arm-none-eabi-size", "linked"], tmp_path).split()[6:8])
        assert flash == pytest.approx(text + data, rel=0.2, abs=250), function
        assert f"`{function}`, in all | {flash:,} |" in readme


@compiler
def test_a_compilers_error_quotes_its_line(tmp_path):
    (tmp_path / "bad.c").write_text("int fine;\n    int broken = ;\n")
    with pytest.raises(InputError, match=r"bad\.c:2.*; that line is `int broken = ;`"):
        checks.on_host(tmp_path, ["bad.c"])


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Odd names, a text column, a column of whole numbers and one of hundredths."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("data") / "table.csv"
    labels = np.arange(200) % len(NAMES)
    columns = {
        NAMES[0]: np.rint(labels * 40 + rng.normal(0, 25, 200)),
        NAMES[2]: np.round(labels % 2 + rng.normal(0, 0.4, 200), 2),
        NAMES[1]: np.where(labels + rng.normal(0, 1, 200) > 2, "up", NAMES[3]),
    }
    pd.DataFrame(columns | {"label": np.array(NAMES)[labels]}).to_csv(path, index=False)
    return path


def strings(library, symbol, count):
    return [each.decode() for each in (ctypes.c_char_p * count).in_dll(library, symbol)]


@compiler
def test_the_library_answers_a_users_file_as_predict_does(table, cli, tmp_path):
    ran = cli("build", "-w", table, "-a", "linear", "-p", "nrf52840", "--name", "mine", "-o", tmp_path / "c", "--json")
    assert {"mine.c", "mine.h", "mine_selftest.c", "Makefile", "README.md"} <= set(json.loads(ran.out)["files"])
    assert re.search(r"of flash and .* of RAM with mine_classify, or .* with mine_classify_fixed", ran.err)
    library = loaded(tmp_path / "c", "mine")
    features = strings(library, "mine_feature_names", ctypes.c_int.in_dll(library, "mine_feature_count").value)
    classes = strings(library, "mine_class_names", len(NAMES))
    assert features == [NAMES[0], NAMES[2], f"{NAMES[1]}={NAMES[3]}", f"{NAMES[1]}=up"]
    assert sorted(classes) == sorted(NAMES)
    assert list((ctypes.c_int8 * 4).in_dll(library, "mine_decimals")) == [0, 2, 0, 0]

    rows = pd.read_csv(table).drop(columns="label")
    rows.iloc[::7, 0], rows.iloc[1::7, 1], rows.iloc[2::7, 0] = np.nan, 1e6, -1e6
    rows.to_csv(tmp_path / "new.csv", index=False)
    archsim.simulate(workload=table, algorithm="linear", platform="nrf52840", out=tmp_path / "run")
    cli("predict", tmp_path / "run", tmp_path / "new.csv", "-o", tmp_path / "answers.csv")
    expected = pd.read_csv(tmp_path / "answers.csv").prediction.tolist()
    x = np.column_stack([rows.iloc[:, 0], rows.iloc[:, 1], rows.iloc[:, 2] != "up", rows.iloc[:, 2] == "up"])
    fixed = np.where(np.isnan(x), -(2**31), np.rint(x * [1, 100, 1, 1]))
    for call, given in ((library.mine_classify, x.astype("f4")), (library.mine_classify_fixed, fixed.astype("i4"))):
        assert [classes[call(row.tobytes())] for row in given] == expected
    assert len(set(expected)) == len(NAMES)


@compiler
@pytest.mark.skipif(shutil.which("make") is None, reason="there is no make")
def test_the_selftest_passes_and_can_fail(table, tmp_path):
    archsim.build(workload=table, algorithm="hdc", platform="cortex-a53", overrides={"algorithm.dim": 64}, out=tmp_path)

    def make():
        return subprocess.run(["make", "CFLAGS=-O0 -Werror"], cwd=tmp_path, capture_output=True, text=True)

    assert "PASS" in make().stdout
    source = tmp_path / "archsim.c"
    source.write_text(source.read_text().replace("loser[d] - step", "loser[d] + step"))
    (tmp_path / "archsim_selftest").unlink()
    assert "FAIL" in (done := make()).stdout and done.returncode


def test_a_string_holds_only_plain_characters():
    assert string('a"\\\n??/é') == r'"a\042\134\012\077\077/\303\251"'


@extra
def test_verify_on_a_cortex_m4(cli):
    keys = ("--set", "algorithm.epochs=0", "--set", "algorithm.hidden=32")
    outcome = json.loads(cli("verify", "-a", "mlp", "-p", "stm32l4r5", *keys, "--json").out)
    check = outcome["phases"]["inference"]
    assert (outcome["ok"], check["value_mismatches"], check["targets"]) == (True, 0, ["host", "Unicorn"])
    assert check["emulated_cycles"] < 3 * (64 * 32 + 32 * 10)
    assert check["model_cycles"] == pytest.approx(check["emulated_cycles"], rel=0.1)
    assert check["model_flash_bytes"] == pytest.approx(check["flash_bytes"], rel=0.05)
    assert check["model_ram_bytes"] == check["ram_bytes"]
    # Without wait states, `simulate` takes just those cycles.
    quick = {
        "algorithm.epochs": 0,
        "algorithm.hidden": 32,
        "platform.memory.bandwidth_gb_s": 1e9,
        "usage.input": "none",
    }
    phase = archsim.simulate(algorithm="mlp", platform="stm32l4r5", overrides=quick).phases["inference"]
    assert phase.latency_s * 120e6 == pytest.approx(check["model_cycles"], abs=1)
    assert (phase.flash_bytes, phase.ram_bytes) == (check["model_flash_bytes"], check["model_ram_bytes"])


def test_without_the_extra_verify_says_what_to_install(monkeypatch):
    monkeypatch.setattr(tools, "has_extra", lambda: False)
    with pytest.raises(InputError, match=r"archsim\[mcu\]"):
        archsim.verify(platform="cortex-m4")


@compiler
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("verify", "-p", "cortex-a53", "--synth"), "--synth is for RTL"),
        (("verify", "-p", "cortex-a53", "--phase", "train"), "the only phase is inference"),
        (("verify", "-p", "cortex-a53", "--queries", "0"), "number of queries"),
        (("build", "-p", "cortex-m4", "-w", "pamap2", "-o", "c"), "C is written for a trained model"),
        (("build", "-p", "cortex-m4", "--name", "a b", "-o", "c"), "a b"),
        (
            (
                "build",
                "-p",
                "cortex-m4",
                "-a",
                "lookhd-paper",
                "--set",
                "algorithm.epochs=0",
                "--set",
                "algorithm.chunk=6",
                "-o",
                "c",
            ),
            "bytes of flash",
        ),
    ],
)
def test_refusals(arguments, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ran = cli(*arguments)
    assert (ran.status, message in ran.err, list(tmp_path.iterdir())) == (2, True, [])


@compiler
@pytest.mark.parametrize("hop", [10, 600])
def test_the_readmes_example_answers_single_gestures_as_predict_does(hop, tmp_path):
    """Each recording holds one gesture, and the gestures come after pauses that are no multiple of the hop."""
    rng, gestures = np.random.default_rng(0), {}
    (tmp_path / "data").mkdir()
    for number in range(12):
        for name, slope in (("up", 1), ("down", -1)):
            samples = gestures[f"{name}_{number}.csv"] = (slope * np.arange(20) + rng.normal(size=20)).round(2)
            pd.DataFrame({"x": samples}).to_csv(tmp_path / "data" / f"{name}_{number}.csv", index=False)
    keys = {"workload.window": 20, "workload.hop": hop, "usage.learning": "host"}
    run = archsim.simulate(workload=tmp_path / "data", algorithm="linear", platform="cortex-m4", overrides=keys)
    archsim.build(run, out=tmp_path / "c")
    example = (tmp_path / "c/README.md").read_text().split("```c\n")[1].split("```")[0]
    with (tmp_path / "c/archsim.c").open("a") as source:
        source.write(example)
    on_sample = loaded(tmp_path / "c", "archsim").on_sample
    on_sample.restype = ctypes.c_char_p
    expected = archsim.predict(run, tmp_path / "data").to_frame()
    for file, prediction in zip(expected.file, expected.prediction, strict=True):
        stream = [(0, False)] * 7 + [(value, index == 0) for index, value in enumerate(gestures[file])]
        answers = [on_sample(np.float32(value).tobytes(), moving) for value, moving in stream]
        assert answers == [None] * 26 + [prediction.encode()]
    assert set(expected.prediction) == {"up", "down"}


def test_the_header_gives_the_sample_rate(tmp_path):
    labels = np.arange(1200) // 100 % 2
    noise = np.random.default_rng(0).normal(size=1200)
    pd.DataFrame({"x": noise * (1 + 3 * labels), "label": labels}).to_csv(tmp_path / "d.csv", index=False)
    keys = {"workload.window": 10, "workload.sample_rate_hz": 12.5, "algorithm.dim": 32}
    archsim.build(
        workload=tmp_path / "d.csv", algorithm="hdc", platform="cortex-m4", overrides=keys, out=tmp_path / "c"
    )
    assert "#define ARCHSIM_SAMPLE_RATE_HZ 12.5 " in (tmp_path / "c/archsim.h").read_text()
    assert "the rate of the training recording: 12.5 Hz." in (tmp_path / "c/README.md").read_text()
