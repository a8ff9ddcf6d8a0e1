import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import archsim
from archsim.algorithms.levels import algorithm as levels
from archsim.reporting import colours, sweep_plot
from archsim.reporting.figures import Figure
from archsim.studies import sweep as rows

DIM, RATE = "algorithm.dim", "algorithm.bit_error_rate"
QUICK = {DIM: [16, 32], "algorithm.epochs": 1}
WORDS = ["-p", "cortex-a53", "--set", "algorithm.dim=[16,32]", "--set", "algorithm.epochs=1"]


@pytest.fixture
def tables(tmp_path, monkeypatch):
    """Two small workloads, in the working folder."""
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("one.npz", "two.npz")):
        rng, y = np.random.default_rng(seed), np.arange(150) % 3
        np.savez(name, x=rng.normal(size=(3, 6))[y] + rng.normal(size=(150, 6)), y=y)
    return ["one.npz", "two.npz"]


@pytest.fixture
def sweep(tables, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda _self, stream, **_: stream.write(b"Matplotlib"))
    return lambda **given: archsim.sweep(
        **{"workloads": tables[0], "platforms": "cortex-a53", "overrides": QUICK} | given
    )


@pytest.fixture
def calls(monkeypatch):
    def count(owner, name):
        made, function = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: made.append(given) or function(*given))
        return made

    return count


def test_each_row_equals_a_lone_simulate(sweep, tables):
    found = sweep(workloads=tables, algorithms=["lookhd", "linear"], platforms=["cortex-a53", "icebreaker"], seeds=2)
    # `linear` has no dimension, so it runs once for each seed.
    assert len(found.rows) == 2 * (2 + 1) * 2 * 2
    assert "algorithm.dim applies only to lookhd" in found.notes
    for row in found.rows[::3]:
        keys = row.settings | {"algorithm.epochs": 1, "algorithm.seed": row.seed, "usage.learning": "host"}
        alone = archsim.simulate(
            workload=f"{row.workload}.npz", algorithm=row.algorithm, platform=row.platform, overrides=keys
        )
        inference = alone.phases["inference"]
        assert (row.test_accuracy, row.latency_s) == (alone.accuracy.test, inference.latency_s)
        assert (row.energy_per_query_j, row.fits) == (inference.energy_j / inference.items, inference.fits)


def test_trainings_and_encodings_are_shared(sweep, calls):
    encoded, trained = calls(levels, "fit_encoder"), calls(levels.LookHD, "fit")
    keys = {"algorithm.model_bits": [2, 8], RATE: [0, 0.1, 0.2], **QUICK}
    assert len(sweep(overrides=keys, platforms=["cortex-a53", "cortex-a72"]).rows) == 24
    assert (len(encoded), len(trained)) == (2, 4)


def test_an_interrupted_sweep_resumes_to_the_same_table(sweep, calls, tmp_path):
    def stop(_what, done, _total):
        if done == 3:
            raise KeyboardInterrupt

    whole = sweep(seeds=3, out="whole")
    with pytest.raises(KeyboardInterrupt):
        sweep(seeds=3, out="cut", progress=stop)
    next(Path("cut/.sweep").glob("*.json")).write_text("{")
    measured = calls(rows, "evaluate")
    assert sweep(seeds=3, out="cut") == whole
    assert len(measured) == 6 - 2
    assert Path("cut/sweep.csv").read_bytes() == Path("whole/sweep.csv").read_bytes()


def test_what_is_kept_is_not_used_for_other_rows_or_keys(sweep, tables):
    first = sweep(out="out")
    Path(tables[0]).write_bytes(Path(tables[1]).read_bytes())
    assert first != sweep(out="out", force=True) == sweep()
    slower = QUICK | {"platform.cores": 1}
    assert sweep(out="out", overrides=slower, force=True) == sweep(overrides=slower)


def test_two_jobs_give_what_one_does(sweep, tables):
    assert sweep(workloads=tables, jobs=2) == sweep(workloads=tables)


def test_a_dask_cluster_gives_the_same(sweep, tables):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0", "processes": False}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        remote = sweep(workloads=tables, scheduler=cluster.scheduler_address)
    assert remote == sweep(workloads=tables)


def test_a_workload_key_is_swept_but_a_list_of_columns_is_one_value(sweep):
    rng = np.random.default_rng(0)
    pd.DataFrame({"a": rng.random(90), "b": rng.random(90), "c": rng.random(90), "label": np.arange(90) % 2}).to_csv(
        "t.csv", index=False
    )
    sizes = [
        [
            row.model_bytes
            for row in sweep(workloads="t.csv", algorithms="linear", overrides={"workload.drop": drop}).rows
        ]
        for drop in (["a", "b"], [["a"], ["a", "b"]])
    ]
    assert sizes[1][0] > sizes[1][1] == sizes[0][0] and len(sizes[0]) == 1


def test_a_run_that_cannot_be_made_is_a_row_that_says_why(sweep, monkeypatch):
    monkeypatch.setattr("archsim.learning.encoding.MAX_ARRAY_BYTES", 108 * 2 * 20)
    found = sweep(out="out")
    assert [(row.test_accuracy is None, "the limit" in (row.error or "")) for row in found.rows] == [(0, 0), (1, 1)]
    assert found.notes[-1].startswith("lookhd@cortex-a53 with algorithm.dim=32: no results")


def test_the_command_prints_what_it_saves(cli, tables):
    ran = cli("sweep", "-w", tables[0], *WORDS, "--seeds", 2, "--json", "-o", "out")
    printed, table = json.loads(ran.out), pd.read_csv("out/sweep.csv")
    assert printed == json.loads(Path("out/sweep.json").read_text())
    places = [(row["settings"][DIM], row["seed"], row["energy_per_query_j"]) for row in printed["rows"]]
    assert np.allclose(
        places, list(zip([16, 16, 32, 32], [0, 1, 0, 1], table.energy_per_query_j, strict=True)), 1e-9, 0
    )
    assert Path("out/sweep.png").read_bytes().startswith(b"\x89PNG") and "4 of 4 runs" in ran.err
    scores = (table[name][:2] for name in ("validation_accuracy", "test_accuracy"))
    shown = " ".join(f"{each.mean():.1%} ± {100 * each.std():.1f}" for each in scores)
    assert shown in " ".join(cli("sweep", "-w", tables[0], *WORDS, "--seeds", 2, "-o", "out").out.split())
    assert r"\label{tab:sweep-of-algorithm-dim:figures}" in archsim.report("out", format="tex")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--seeds", 0], "at least 1"),
        (["--seeds", 10**9], "the limit is 10,000"),
        (["--jobs", 0], "1 to 256"),
        (["--set", "algorithm.dim=[]"], "0 values"),
        (["--set", "algorithm.dim=[16,-1]"], "cannot be -1"),
        (["--set", "algorithm.dims=[16,32]"], "did you mean algorithm.dim"),
        (["--set", "algorithm.seed=[1,2]"], "--seeds"),
        (["--set", "hardware.encoder=['direct','tabel']"], "tabel"),
        (["-w", "none.csv"], "none.csv"),
    ],
)
def test_bad_requests_are_refused_before_any_training(cli, tables, calls, words, said):
    trained = calls(levels.LookHD, "fit")
    cli("sweep", "-w", tables[0], *words).refused(said)
    assert (trained, Path("out").exists()) == ([], False)


def test_one_key_gives_lines_with_the_spread_of_the_seeds(sweep):
    found = sweep(algorithms=["lookhd", "linear"], seeds=2)
    table, panel = found.to_frame(), sweep_plot.plot(found).axes[0]
    scores = table.groupby(DIM).test_accuracy
    line, level = panel.lines[0], panel.lines[-1]
    assert line.get_xydata() == pytest.approx(scores.mean().reset_index().to_numpy())
    bars = [np.ptp(bar.get_segments()[0][:, 1]) / 2 for bar in panel.collections]
    assert bars == pytest.approx(scores.std().tolist())
    assert level.get_ydata()[0] == pytest.approx(table[table.algorithm == "linear"].test_accuracy.mean())
    assert [each.get_color() for each in (line, level)] == list(map(colours.of_algorithm, ("lookhd", "linear")))


def test_two_keys_give_heat_maps(sweep):
    found = sweep(overrides={"algorithm.levels": [8, 2, 4], **QUICK})
    figures = "validation_accuracy", "test_accuracy", "energy_per_query_j"
    for panel, name in zip(sweep_plot.plot(found).axes, figures, strict=False):
        expected = found.to_frame().pivot(index=DIM, columns="algorithm.levels", values=name)
        assert panel.images[0].get_array().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"overrides": {DIM: 16}},
        {"overrides": {DIM: 16, "algorithm.quantizer": ["linear", "equalized"]}},
        {"overrides": QUICK | {"algorithm.levels": [2, 4], "usage.queries_per_s": [1, 10]}},
        {"workloads": "face", "overrides": QUICK | {"algorithm.levels": [2, 4]}},
    ],
    ids=["no key", "words", "three keys", "no rows"],
)
def test_any_grid_can_be_drawn(tables, options, monkeypatch):
    monkeypatch.delenv("ARCHSIM_DATA", raising=False)
    found = archsim.sweep(**{"workloads": tables[0], "platforms": "cortex-a53"} | options)
    assert archsim.report(found, format="svg").startswith(b"<?xml")


def test_a_sweep_passes_on_the_notes_of_its_runs_and_gives_one_for_many_that_are_alike(tables):
    rates = [1e9, 2e9, 3e9, 4e9]
    place = {"algorithms": "linear", "platforms": "cortex-a53"}
    found = archsim.sweep(workloads=tables[0], **place, overrides={"usage.queries_per_s": rates})
    for row, rate in zip(found.rows, rates, strict=True):
        assert any(f"cannot keep up at {rate:,.0f} " in note for note in row.notes)
    (behind,) = (note for note in found.notes if "cannot keep up at" in note)
    assert "one of 4 such notes" in behind
    one = archsim.sweep(workloads=tables[0], **place, overrides={"usage.queries_per_s": [1, 10**9]})
    assert any(note.startswith(f"linear@cortex-a53 with usage.queries_per_s={10**9}: ") for note in one.notes)
    assert "a design that cannot keep up is estimated as working continuously" in found.notes


def test_a_small_run_loads_neither_scikit_learn_nor_numba():
    code = "import archsim, sys; archsim.simulate(platform='cortex-a53'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and not {"sklearn", "numba", "pandas"} & set(loaded)


def test_an_empty_section_sets_nothing(tables):
    (row,) = archsim.sweep(workloads=tables[0], overrides={"hardware": {}, "algorithm": {"dim": 16}}).rows
    assert row.test_accuracy == archsim.simulate(workload=tables[0], overrides={"algorithm.dim": 16}).accuracy.test


def test_a_sweep_is_drawn_for_print_and_its_report_remembers_the_metrics(cli, tables):
    keys = ["-w", tables[0], "-a", "linear", "--set", "algorithm.model_bits=[4,8]", "--metric", "lut"]
    assert cli("sweep", *keys, "--width", "2in", "-o", "out").status == 0
    assert 'width="144pt"' in Path("out/figure.svg").read_text()
    drawn = pd.read_csv("out/figure.csv")
    assert (set(drawn.metric), drawn.value.tolist()) == ({"lut"}, pd.read_csv("out/sweep.csv").lut.tolist())
    assert archsim.report("out", figure="sweep", format="csv") == Path("out/figure.csv").read_bytes().decode()
    assert "latency_s" in archsim.report("out", format="csv", metrics="latency_s")


def test_a_sweep_is_saved_even_if_its_figure_does_not_fit(cli, tables):
    keys = ["-w", tables[0], "-a", "linear", "--set", "algorithm.model_bits=[4,8]"]
    ran = cli("sweep", *keys, "--width", "1in", "--font-size", "24", "-o", "out")
    assert (ran.status, "the sweep is saved" in ran.err, len(pd.read_csv("out/sweep.csv"))) == (2, True, 2)
