"""The sections of the report on the Xilinx fabrics' routing delay and speeds."""

from statistics import median

from archsim.targets.circuit.structure.fabrics import fabrics
from benchmarks.sections import table
from benchmarks.vivado import delays

_NAMES = {"7series": "7 series", "ultrascale-plus": "UltraScale+"}
_LARGE_LUTS = 40_000


def _error(shares):
    """Of the predicted clock, at the median and at worst."""
    errors = [abs(1 / share - 1) for share in shares]
    return f"{median(errors):.0%}", f"{max(errors):.0%}"


def coverage():
    rows = []
    for family, name in _NAMES.items():
        paths = delays.paths(family)
        luts, logic = [path.luts for path in paths if path.luts], [path.logic_ns for path in paths]
        counts = len(delays.recorded(family)), len(paths), len({path.repo for path in paths})
        rows.append([name, *counts, f"{min(luts):,} to {max(luts):,}", f"{min(logic):.1f} to {max(logic):.1f}"])
    return table(["Family", "Tight reports", "Used", "Their repositories", "LUTs", "Logic, ns"], rows)


def forms():
    rows = []
    for family, name in _NAMES.items():
        paths = delays.paths(family)
        rows.append([name, "twice the logic, with no fit", *_error([2 * p.logic_ns / p.period_ns for p in paths])])
        for form in delays.FORMS:
            shares = [delays.fit(others, form).clock_share(path) for path, others in delays.held_out(paths)]
            rows.append([name, f"**{form}**" if form == delays.CHOSEN else form, *_error(shares)])
    return table(["Family", "Period", "Median error", "Worst error"], rows, left=2)


def values():
    rows = []
    for family, name in _NAMES.items():
        paths = delays.paths(family)
        whole, repos = delays.fit(paths), sorted({path.repo for path in paths}, key=str.lower)
        halves = [delays.fit([path for path in paths if path.repo in repos[first::2]]) for first in (0, 1)]
        rows.append(
            [
                name,
                "{:.2f} x logic + speed x ({:.2f} + {:.2f} x LUT levels)".format(*whole.weights),
                f"{whole.routing_factor(family):.2f}",
                " and ".join(f"{half.routing_factor(family):.2f}" for half in halves),
                "{} to {}".format(*whole.spread(paths)),
            ]
        )
    return table(["Family", "Period, ns", "`routing_factor`", "From either half", "`spread`"], rows, left=2)


def ranges():
    rows = []
    for family, name in _NAMES.items():
        inside, large = [], []
        for path, others in delays.held_out(delays.paths(family)):
            fitted = delays.fit(others)
            low, high = fitted.spread(others)
            inside.append(low <= fitted.clock_share(path) <= high)
            if (path.luts or 0) > _LARGE_LUTS:
                large.append(fitted.clock_share(path))
        shares = f"{len(large)}, at {min(large):.2f} to {max(large):.2f}, median {median(large):.2f}"
        rows.append([name, f"{sum(inside)} of {len(inside)}", shares])
    return table(["Family", "In the range", f"Above {_LARGE_LUTS:,} LUTs: routed over predicted clock"], rows)


def speeds():
    rows = []
    for family in _NAMES:
        for pattern in dict.fromkeys([None, *fabrics()[family].timing.speeds]):
            parts = [row["part"] for row in delays.recorded(family)]
            if parts := [part for part in parts if delays.speed_class(family, part) == pattern]:
                cells = delays.cell_delays(family, pattern)
                shown = [f"{cells[cell]:.3f}" if cell in cells else "" for cell in delays.TYPICAL_PATH]
                commonest = max(sorted(parts), key=parts.count)
                rows.append([commonest, len(parts), *shown, f"{delays.measured_speed(family, pattern):.2f}"])
    return table(["Parts like", "Reports", "Flip-flop", "LUT", "Carry in", "Carry", "Carry out", "Speed"], rows)
