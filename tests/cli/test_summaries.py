"""Each default summary fits one screen, and starts with the answer."""

import itertools
import json
import math
import sys

import numpy as np
import pandas as pd
import pytest

from archsim.cli import console
from tests.reporting.cases import SMALL, settings

LINES = 30
QUICK = ["--set", "algorithm.dim=256", "--set", "algorithm.epochs=1"]


def first_line(ran):
    """Check that the summary fits, counting wrapped lines. No table may wrap."""
    lines = ran.out.splitlines()
    assert ran.status == 0, ran
    assert sum(math.ceil(len(line) / console.SCREEN_WIDTH) or 1 for line in lines) <= LINES, ran.out
    assert all(len(line) <= console.SCREEN_WIDTH for line in lines if line.startswith("─")), ran.out
    return lines[0]


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        (["-p", "kc705"], "J per query"),
        (["-p", "sky130"], "J per query"),
        (["-p", "stm32l4r5", "--set", "usage.queries_per_s=1"], "on a CR2032"),
    ],
)
def test_a_run(cli, options, answer):
    line = first_line(cli("simulate", *QUICK, *options))
    assert "% test accuracy" in line and answer in line


@pytest.fixture
def gestures(tmp_path):
    """One window per file, and timestamps without a unit, which both need a note."""
    rng = np.random.default_rng(0)
    for label, take in itertools.product(("circle", "punch", "wave"), range(12)):
        samples = rng.normal(len(label), 1, (50, 3))
        table = pd.DataFrame(samples, columns=["accX", "accY", "accZ"]).assign(timestamp=10 * np.arange(50))
        table.to_csv(tmp_path / f"{label}.{take}.csv", index=False)
    return tmp_path


def test_a_run_on_recordings_fits_with_all_its_notes(cli, gestures):
    keys = ["--set=workload.window=50", "--set=usage.learning=host"]
    ran = cli("simulate", "-w", gestures, "-a", "linear", "-p", "nrf52840", *keys)
    printed = ran.out + ran.err
    assert sum(math.ceil(len(line) / console.SCREEN_WIDTH) or 1 for line in printed.splitlines()) <= LINES, printed
    assert [printed.count(words) for words in ("'timestamp'", "assumes milliseconds", "one window")] == [1, 1, 1]
    assert "assumed sensor" in ran.out and "the sensor is assumed" in ran.err


def test_a_long_summary_loses_details_but_no_note(cli, gestures):
    keys = [*QUICK, "--set=workload.window=50"]
    ran, plain = cli("simulate", "-w", gestures, *keys), cli("simulate", *QUICK)
    notes = json.loads(cli("simulate", "-w", gestures, *keys, "--json").out)["notes"]
    assert [note for note in notes if note.removeprefix("there is ") not in ran.out + ran.err] == []
    assert ("\nHardware" in plain.out, "\nHardware" in ran.out, "\nLUT" in ran.out) == (True, False, True)


def test_a_battery_without_a_rate_is_explained_under_the_answer(cli):
    ran = cli("simulate", "-a", "linear", "-p", "nrf52840", "--set", "usage.battery=aa")
    assert "working continuously; set workload.sample_rate_hz" in ran.out.splitlines()[1]


def test_a_study(cli, tmp_path):
    keys = ["--set=workload.folds=2", "--set=algorithm.epochs=0"]
    ran = cli("explore", "sensor", "-a", "linear", "--trials", 3, *keys, "--jobs", 1, "-o", tmp_path)
    assert first_line(ran).startswith("Best (recommended): linear")


def test_a_comparison(cli):
    ran = cli("compare", *QUICK, "-a", "lookhd", "-a", "linear", "-p", "cortex-a53", "-p", "cortex-m4")
    assert first_line(ran).startswith("On digits, linear@")


def test_a_long_sweep(cli, tmp_path):
    clocks = f"platform.clock_mhz={list(range(100, 1300, 50))}"
    ran = cli("sweep", "-a", "linear", "-p", "cortex-a53", "--set", clocks, "-o", tmp_path)
    assert first_line(ran).startswith("Lowest energy") and "of the 24 settings" in ran.out


def test_a_verification(cli):
    ran = cli("verify", *settings(SMALL), "--phase", "inference", "--queries", 1, "--simulator", "amaranth")
    assert first_line(ran).startswith("The model and the RTL agree")


def test_a_terminal_wraps_a_line_under_its_label(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    console.paragraph("one two three four five", "Label ")
    assert capsys.readouterr().out == "Label one two three\n      four five\n"
