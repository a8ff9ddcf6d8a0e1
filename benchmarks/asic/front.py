"""ISOLET's Pareto front of energy and area on both nodes: a small study of each algorithm on each."""

import tempfile
from pathlib import Path

from matplotlib.ticker import EngFormatter

import archsim
from archsim import files
from archsim.reporting import colours
from archsim.reporting.figures import figure, labelled, render
from archsim.schema.units import area, si
from benchmarks import sections

HEADING = "ISOLET's Pareto front of energy and area"
STUDY = Path(__file__).with_name("isolet.toml")
NODES = {"sky130": 130, "asap7": 7}
ALGORITHMS = {
    "lookhd": "`lookhd`",
    "lookhd-trained": "`lookhd-trained`, folded",
    "manihd-trained": "`manihd-trained`",
    "linear-trained": "`linear-trained`",
}
_MARKERS = "os^D"
_NEAR = 1.15
"""As for hardware.objective=balanced."""


def fronts():
    """For each platform and algorithm, the points from the smallest to the lowest in energy."""
    found = {}
    with tempfile.TemporaryDirectory() as work:
        for algorithm in ALGORITHMS:
            for platform in NODES:
                out = Path(work, f"{algorithm}-{platform}")
                study = archsim.explore(
                    STUDY, algorithm=algorithm, platform=platform, jobs=1, sampler="random", out=out
                )
                found[platform, algorithm] = sorted(study.front, key=lambda point: point.area_mm2)
                print(algorithm, platform, len(study.front), "designs", flush=True)
    return found


def balanced(points):
    return next(point for point in points if point.energy_per_query_j <= _NEAR * points[-1].energy_per_query_j)


def plot(found):
    drawing = figure(8.5, 3.8)
    for axis, (platform, node_nm) in zip(drawing.subplots(1, 2), NODES.items(), strict=True):
        for algorithm, marker in zip(ALGORITHMS, _MARKERS, strict=True):
            points = found[platform, algorithm]
            places = [point.area_mm2 for point in points], [point.energy_per_query_j for point in points]
            style = {"marker": marker, "markersize": 4, "color": colours.of_algorithm(algorithm)}
            axis.plot(*places, drawstyle="steps-post", label=ALGORITHMS[algorithm].replace("`", ""), **style)
        axis.set(xscale="log", yscale="log", xlabel="Area before layout (mm²)", title=f"{platform}, {node_nm} nm")
        axis.set_ylabel("Energy per query (estimated)")
        axis.yaxis.set_major_formatter(EngFormatter("J"))
        axis.xaxis.set_major_formatter("{x:g}")
        axis.grid(alpha=0.25)
    drawing.key(labelled(axis), len(ALGORITHMS))
    return drawing


def _row(platform, algorithm, pick, point):
    keys = ", ".join(f"{key.removeprefix('algorithm.')}={value}" for key, value in point.settings.items())
    costs = area(point.area_mm2), si(point.energy_per_query_j, "J"), si(point.latency_s, "s")
    return f"`{platform}`", ALGORITHMS[algorithm], pick, f"`{keys}`", f"{point.test_accuracy:.1%}", *costs


def section(found):
    files.write(sections.REPORTS / "asic-isolet.png", render(plot(found), "png"))
    rows = [
        _row(platform, algorithm, pick, point)
        for platform in NODES
        for algorithm in ALGORITHMS
        for pick, point in (
            ("smallest", found[platform, algorithm][0]),
            ("balanced", balanced(found[platform, algorithm])),
        )
    ]
    columns = ("Platform", "Algorithm", "Design", "Setting", "Test accuracy", "Area", "Energy per query", "Latency")
    return f"""\
The study is [benchmarks/asic/isolet.toml](../benchmarks/asic/isolet.toml), run for each algorithm on each platform.
It tries four settings with one seed each, and keeps those with a validation accuracy of at least 90%. It therefore
shows how area trades against energy, and not the best that each algorithm can do. The host trains the model, so the
tables may be constants. Queries arrive back to back, and no input link is counted.

![Energy per query against area, for four algorithms on sky130 and on ASAP7](asic-isolet.png)

`balanced` is the smallest design of a front that is within 15% of its least energy. Energies include the allowance
for wires and the clock tree.

{sections.table(columns, rows, left=4)}
"""


def beside_silicon(found):
    """The balanced designs of the algorithm that is most like the published chips."""
    picks = {platform: balanced(found[platform, "lookhd"]) for platform in NODES}
    return [
        (f"`lookhd` on `{platform}`", NODES[platform], point.test_accuracy, point.area_mm2, point.energy_per_query_j)
        for platform, point in picks.items()
    ]
