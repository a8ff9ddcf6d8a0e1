import csv
import json
import re

import pytest

import archsim
from archsim.reporting import comparison_plot as export

SMALL = {"algorithm.dim": 64, "algorithm.epochs": 1}


def compare(algorithms=("lookhd", "linear"), platforms=("cortex-a53", "gtx1080"), overrides=SMALL, **keys):
    return archsim.compare(algorithms=algorithms, platforms=platforms, overrides=overrides, **keys)


def test_rows_are_what_simulate_says_at_one_batch_and_boundary():
    comparison = compare(batch=8)
    assert [row.label for row in comparison.rows] == [
        "lookhd@cortex-a53",
        "lookhd@gtx1080",
        "linear@cortex-a53",
        "linear@gtx1080",
    ]
    result = archsim.simulate(platform="gtx1080", overrides=SMALL | {"hardware.inference.batch": 8})
    row, (train, retrain, inference) = comparison.rows[1], result.phases.values()
    assert (row.accuracy, row.latency_s) == (result.accuracy.test, inference.latency_s)
    assert row.energy_delay_js == pytest.approx(
        inference.energy_j / inference.items * inference.latency_s, rel=1e-9, abs=0
    )
    assert row.training_energy_j == train.energy_j + retrain.energy_j
    # One class vector with 10 keys, 4 level vectors, 13 position vectors, a centre of 9 bits, and the edges.
    assert row.size_bytes == result.model_bytes == 64 * (8 + 10 + 4 + 13 + 9) // 8 + 64 * 3
    assert (comparison.batch, comparison.energy_boundary) == (8, "chip")
    assert "algorithm.dim applies only to lookhd" in comparison.notes
    assert any("or a host" in note for note in comparison.notes)


def test_an_fpgas_latency_is_that_of_the_whole_batch():
    pins = {"algorithm.epochs": 0, "hardware.feature_lanes": 8, "hardware.component_lanes": 5}
    pins |= {"hardware.objective": "energy"}
    one, nine = (compare("linear", "kc705", pins, batch=batch).rows[0] for batch in (1, 9))
    assert (nine.latency_s - one.latency_s) * 200e6 == pytest.approx(8 * (8 * 2))


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [(None, [0, 0, 0, 0]), ("Linear@GTX1080", [3, 3, 3, 3]), ("linear", [2, 3, 2, 3]), ("gtx1080", [1, 1, 3, 3])],
)
def test_ratios_refer_to_the_baseline(baseline, expected):
    rows = compare(baseline=baseline).rows
    for row, index in zip(rows, expected, strict=True):
        assert row.baseline == rows[index].label
        assert row.ratios == {
            key: getattr(row, key) / getattr(rows[index], key) for key in export.COLUMNS.keys() - {"battery_life_s"}
        }


def test_each_key_goes_to_the_rows_that_have_it():
    plain = compare(batch=1).rows
    changed = compare(batch=1, overrides=SMALL | {"hardware.encoder": "folded", "platform.link.latency_us": 50}).rows
    assert changed[0].latency_s < plain[0].latency_s
    assert changed[2].latency_s == plain[2].latency_s
    assert changed[3].latency_s == pytest.approx(plain[3].latency_s + 90e-6)
    assert compare(overrides=SMALL | {"hardware.batch": 4}).batch == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--set", "hardware.window=8"), ("no row", "hardware.window")),
        (("--set", "algorithm.hiden=8"), ("no row", "did you mean algorithm.hidden?")),
        (("--set", "platform.budget.dsp=8"), ("no row", "platform.budget")),
        (("--set", "algorithm.hidden=0"), ("algorithm.hidden cannot be 0",)),
        (("--set", "hardware.encoder=magic"), ("hardware.encoder cannot be",)),
        (("--set", "algorithm.name=hdc"), ("--algorithm",)),
        (("--set", "dim=3"), ("unknown key dim",)),
        (("--baseline", "gtx108"), ("did you mean gtx1080?",)),
        (("--batch", 0), ("batch cannot be 0",)),
        (("--batch", 2, "--set", "hardware.batch=4"), ("both 2 and hardware.batch=4",)),
        (("--width", "wide"), ("width cannot be",)),
        (("--metric", "energy_delay"), ("did you mean energy_delay_js?",)),
        (("-p", "nowhere"), ("unknown platform",)),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, arguments, words):
    cli("compare", "-a", "mlp", "-a", "lookhd", "-p", "gtx1080", "-o", tmp_path / "out", *arguments).refused(*words)
    assert not (tmp_path / "out").exists()


def test_the_command_saves_a_table_a_plot_and_runs_that_reproduce(cli, tmp_path):
    device = tmp_path / "mine.toml"
    device.write_text(cli("show", "cortex-m4").out.replace('"cortex-m4"', '"=$m4$/.."', 1).replace("196608", "1000"))
    arguments = ("compare", "-a", "linear", "-a", "LINEAR", "-p", "gtx1080", "-p", device, "--batch", 9999)
    ran = cli(*arguments, "-o", tmp_path)
    assert all(word in ran.out for word in ("chip boundary", "Does not fit", "Ratios to linear@gtx1080"))
    assert "not 9999" in ran.err
    saved = json.loads((tmp_path / "comparison.json").read_text())
    assert json.loads(cli(*arguments, "--json").out) == saved
    records = list(csv.DictReader((tmp_path / "comparison.csv").read_text().splitlines()))
    assert [(r["platform"], r["fits"], r["energy_boundary"]) for r in records] == [
        ("gtx1080", "True", "chip"),
        ("'=$m4$/..", "False", "chip"),
    ]
    assert (tmp_path / "comparison.png").read_bytes().startswith(b"\x89PNG")
    for folder, row in zip(sorted((tmp_path / "runs").iterdir()), saved["rows"], strict=True):
        assert archsim.simulate(folder / "config.toml").phases["inference"].latency_s == row["latency_s"]


def test_an_edited_copy_with_the_same_name_keeps_its_own_row(cli, tmp_path):
    copy = tmp_path / "slow.toml"
    copy.write_text(cli("show", "cortex-a53").out.replace("clock_mhz = 1200", "clock_mhz = 600"))
    first, second = compare("linear", ("cortex-a53", copy), {"usage.input": "none"}).rows
    assert (first.platform, second.platform) == ("cortex-a53", str(copy))
    assert second.ratios["latency_s"] > 1.5


def test_without_data_accuracy_is_unknown(tmp_path):
    shape = tmp_path / "shape.toml"
    shape.write_text("features = 9\nclasses = 3\ntrain_rows = 50\ntest_rows = 1\n")
    comparison = compare(workload=shape, batch=5)
    assert (comparison.batch, comparison.majority, comparison.rows[1].ratios["accuracy"]) == (1, None, None)
    assert export.figure_cells(comparison.rows[0], comparison)[0] == "unknown"
    assert export.plot(comparison).axes[0].get_title("left") == "accuracy: unknown without data"


def test_an_fpgas_row_shows_its_luts():
    comparison = compare("linear", ("kc705", "cortex-a53"), {"algorithm.epochs": 0, "usage.learning": "host"})
    titles, cells = export.figure_table(comparison)
    assert [row[titles.index("LUTs")] for row in cells] == [f"{comparison.rows[0].lut:,}", ""]


def test_a_batch_that_was_chosen_is_shown(cli):
    batch = archsim.simulate(algorithm="linear", platform="gtx1080").phases["inference"].hardware["batch"]
    assert batch > 1
    for command in ("compare", "sweep"):
        lines = cli(command, "-a", "linear", "-p", "gtx1080").out.splitlines()
        rule = next(index for index, line in enumerate(lines) if line.startswith("─"))
        titles, cells = (re.split(r"  +", lines[rule + offset].strip()) for offset in (-1, 1))
        assert cells[titles.index("batch")] == str(batch)
        assert export.BATCH_LEGEND in " ".join(lines)


def test_a_missing_input_link_is_noted_once(cli):
    ran = cli("compare", "-a", "linear", "-p", "sky130", "-p", "asap7", "-p", "cortex-a53")
    assert sum("input link" in note for note in ran.err.splitlines()) == 1


def test_a_report_remembers_the_metrics_of_the_bars(cli, tmp_path):
    cli("compare", "-a", "linear", "-p", "cortex-a53", "-p", "cortex-m4", "--metric", "power_w", "-o", tmp_path)
    numbers = cli("report", tmp_path, "--figure", "bars", "--format", "csv").out
    assert "power_w" in numbers and "latency_s" not in numbers
