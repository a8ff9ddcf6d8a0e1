"""How much training each search needs to find a space's true front."""

import inspect
import time
from pathlib import Path

import numpy as np
import optuna
from matplotlib.ticker import PercentFormatter

from archsim import files
from archsim.reporting.figures import PALETTE, figure, render
from archsim.schema.units import si, two_digits
from archsim.studies.digests import digest, sources
from archsim.studies.explore import samplers
from archsim.studies.explore.space import Setting
from benchmarks import sections
from benchmarks.explorer import rivals
from benchmarks.explorer.rivals import SEARCHES
from benchmarks.explorer.truth import SPACE, cached, truth

WORKLOADS = ("isolet", "ucihar", "gas_drift")
SEEDS = 15
SLOW_SEEDS, SLOW_TRAININGS = 3, 200
"""The seeds and the most trainings per run for Optuna's GP sampler, which slows down as trials accumulate."""
ENOUGH = 0.99
BASELINES = ("optuna-gp", "nsga2")


def replays(known, name, cache):
    """Return a search's run for each seed. Runs stay in `cache` until the explorer, Optuna or the searches change."""
    explorer = sources({"explore": Path(samplers.__file__).parent})
    code = digest(explorer if name == "`gp`" else "", optuna.__version__, inspect.getsource(rivals), SPACE)
    is_slow = "optuna-gp" in name

    def replay(seed):
        start, tried = time.process_time(), []
        for setting in SEARCHES[name](known, seed):
            tried.append(setting)
            if known.share(tried) >= ENOUGH or (is_slow and len(tried) == SLOW_TRAININGS):
                break
        return {"tried": [setting.places for setting in tried], "cpu_s": time.process_time() - start}

    keys = {seed: digest(code, known.plan.fingerprint, name, seed) for seed in range(SLOW_SEEDS if is_slow else SEEDS)}
    runs = cached(cache / f"{known.plan.study.workload}-runs.jsonl", keys, replay).values()
    return [run | {"tried": [Setting("lookhd", tuple(places)) for places in run["tried"]]} for run in runs]


def report(cache):
    samplers.check("optuna-gp")
    truths = {workload: truth(workload, cache) for workload in WORKLOADS}
    runs = {(workload, name): replays(known, name, cache) for workload, known in truths.items() for name in SEARCHES}
    files.write(sections.REPORTS / "explorer.png", render(_plot(truths, runs), "png"))
    space = "; ".join(f"`{key.partition('.')[2]}` {', '.join(map(str, values))}" for key, values in SPACE.items())
    parts = [
        f"""This test uses a space that is small enough to train in full, so that its true Pareto front is known. It is
`lookhd` on `kc705`, with {len(truths[WORKLOADS[0]].measured)} settings:
{space}.""",
        f"""Each cell gives the training time, and in brackets the number of trainings, that a search needs to reach
{ENOUGH:.0%} of the true front's [hypervolume](#how-the-searches-are-compared). It is the median of {SEEDS} seeds.
`optuna-gp` has {SLOW_SEEDS} seeds, and is stopped after {SLOW_TRAININGS} trainings. `gp` is archsim's default
sampler.""",
        _times(truths, runs),
        "The next table divides the training time of `gp` by that of each baseline.",
        _ratios(truths, runs),
        "![Hypervolume by training time](explorer.png)",
        "\n".join(_true_front(workload, known) for workload, known in truths.items()),
    ]
    return "Finding the front", parts


def _seconds(known, run):
    return np.cumsum([known.measured[setting]["training_s"] for setting in run["tried"]])


def _median(known, runs):
    """Return the median run's training time, and whether that run was cut off, which makes it a lower bound."""
    ends = sorted((known.share(run["tried"]) < ENOUGH, _seconds(known, run)[-1]) for run in runs)
    was_cut, seconds = ends[len(ends) // 2]
    return seconds, was_cut


def _times(truths, runs):
    def cell(workload, name):
        own = runs[workload, name]
        seconds, was_cut = _median(truths[workload], own)
        return f"{'over ' * was_cut}{seconds:.1f} s ({np.median([len(run['tried']) for run in own]):.0f})"

    def choice_ms(name):
        own = [run for workload in truths for run in runs[workload, name]]
        return two_digits(1000 * sum(run["cpu_s"] for run in own) / sum(len(run["tried"]) for run in own))

    rows = [[name, *(cell(workload, name) for workload in truths), choice_ms(name)] for name in SEARCHES]
    return sections.table(["Search", *truths, "CPU time per choice, ms"], rows)


def _ratios(truths, runs):
    def cell(workload, name):
        (ours, _), (theirs, was_cut) = (_median(truths[workload], runs[workload, each]) for each in ("`gp`", name))
        return f"{'under ' * was_cut}{ours / theirs:.2f}"

    names = [name for name in SEARCHES if name.split("`")[1:2] in ([each] for each in BASELINES)]
    return sections.table(["Baseline", *truths], [[name, *(cell(each, name) for each in truths)] for name in names])


def _plot(truths, runs):
    drawing = figure(11, 4.2)
    colours = dict(zip(dict.fromkeys(name.removesuffix(", helped") for name in SEARCHES), PALETTE, strict=False))
    for (workload, known), panel in zip(truths.items(), drawing.subplots(1, len(truths), sharey=True), strict=True):
        times = np.linspace(0, 2.5 * _median(known, runs[workload, "`gp`"])[0], 100)
        for name in SEARCHES:
            plain = name.removesuffix(", helped")
            style = {"color": colours[plain], "linestyle": "-" if name == plain else ":"}
            curves = [np.interp(times, *_curve(known, run)) for run in runs[workload, name]]
            panel.plot(times, np.median(curves, axis=0), label=name.replace("`", ""), **style)
        panel.set(title=workload, xlabel="Training time (s)", ylim=(0.7, 1.005), ylabel="Share of the true hypervolume")
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        panel.grid(alpha=0.25)
        panel.label_outer()
    drawing.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return drawing


def _curve(known, run):
    shares = [known.share(run["tried"][:count]) for count in range(len(run["tried"]) + 1)]
    return [0, *_seconds(known, run)], shares


def _true_front(workload, known):
    ends = known.front[[0, -1]]
    (least, most), (worst, best) = (si(joules, "J") for joules in np.exp(ends[:, 0])), 1 - ends[:, 1]
    training_s, search_s = (sum(own[name] for own in known.measured.values()) for name in ("training_s", "search_s"))
    return (
        f"- `{workload}`: the true front has {len(known.front)} designs, from {worst:.1%} at {least} to {best:.1%} at "
        f"{most} per query.\n  All trainings take {training_s:.0f} s, and all hardware searches take {search_s:.0f} s."
    )
