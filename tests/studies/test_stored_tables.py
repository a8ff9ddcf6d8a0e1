"""Comparisons, sweeps and studies of every format version open with all that they hold."""

import json
import shutil
from pathlib import Path

import pytest

import archsim
from archsim.migrations import tables
from archsim.schema.comparison import COMPARISON_VERSION
from archsim.schema.study import EXPLORATION_VERSION
from archsim.schema.sweep import SWEEP_VERSION

SAMPLES = Path(__file__).parent.parent / "samples"
FORMATS = {
    "comparison.json": ("comparison-{}.json", tables.COMPARISON, COMPARISON_VERSION),
    "sweep.json": ("sweep-v{}/sweep.json", tables.SWEEP, SWEEP_VERSION),
    "study.json": ("exploration-v{}/study.json", tables.EXPLORATION, EXPLORATION_VERSION),
}
STORED = [(name, version) for name, (*_, newest) in FORMATS.items() for version in range(1, newest + 1)]


def lost(stored, opened, place=""):
    """The places at which `opened` lacks what `stored` holds."""
    if isinstance(stored, dict):
        return [each for key in stored for each in lost(stored[key], opened.get(key, "absent"), f"{place}.{key}")]
    if isinstance(stored, list) and len(stored) == len(opened):
        return [each for pair in zip(stored, opened, strict=True) for each in lost(*pair, place)]
    return [] if stored == opened else [place]


@pytest.mark.parametrize(("name", "version"), STORED)
def test_a_sample_opens_whole(name, version, tmp_path):
    sample, migrations, newest = FORMATS[name]
    stored = json.loads(shutil.copy(SAMPLES / sample.format(version), tmp_path / name).read_text("utf-8"))
    assert (stored.pop("format_version"), len(migrations) + 1) == (version, newest)
    opened = json.loads(archsim.report(tmp_path, format="json"))
    # A study's report leaves its designs to the CSV, and makes its paths absolute.
    rows = stored.pop("designs", None) or stored["rows"]
    assert [place for place in lost(stored, opened) if not place.endswith(".config_file")] == []
    assert len(archsim.report(tmp_path, format="csv").splitlines()) == 1 + len(rows)
    assert "Does not fit" not in archsim.report(tmp_path, format="tex")


def test_an_earlier_comparison_has_the_names_that_sweeps_use(tmp_path):
    shutil.copy(SAMPLES / "comparison-2.json", tmp_path / "comparison.json")
    (row,) = json.loads(archsim.report(tmp_path, format="json"))["rows"]
    assert (row["test_accuracy"], row["test_rows"], row["batch"]) == (344 / 359, 359, 1)
    assert [row["energy_per_query_low_j"], row["energy_per_query_high_j"]] == row["energy_per_query_range_j"]


def test_an_earlier_sweep_gains_the_energy_delay_product():
    for row in json.loads(archsim.report(SAMPLES / "sweep-v2", format="json"))["rows"]:
        assert row["energy_delay_js"] == row["energy_per_query_j"] * row["latency_s"]


@pytest.mark.parametrize("name", ["comparison.json", "sweep.json"])
def test_an_unknown_stored_metric_is_rejected(name, cli, tmp_path):
    sample, _, newest = FORMATS[name]
    stored = json.loads((SAMPLES / sample.format(newest)).read_text("utf-8"))
    (tmp_path / name).write_text(json.dumps(stored | {"metrics": ["luts"]}))
    cli("report", tmp_path).refused("did you mean lut?")
