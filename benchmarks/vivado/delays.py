"""The routed period of a Xilinx path from its logic, fitted to published timing reports."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from scipy.optimize import least_squares

from archsim.targets.circuit.structure.fabrics import fabrics

RECORD = Path(__file__).parent.parent / "measured" / "vivado_paths.csv"
FAMILIES = ("7series", "ultrascale-plus")
TIGHT = (-0.5, 0.1)
"""The least and the most slack of a design that was tight on timing, as shares of its period."""
OWN_LUT_LEVELS = 3
"""The assumed LUTs on archsim's slowest paths: one before a carry chain, one after it, and a multiplexer."""
TYPICAL_PATH = {"flip_flop_ns": 1, "lut_ns": OWN_LUT_LEVELS, "carry_in_ns": 1, "carry_ns": 1, "carry_out_ns": 1}
"""The cells of the path by which the speeds of parts are compared."""

FORMS = {
    "a factor times the logic delay": lambda path: [path.logic_ns],
    "plus a constant": lambda path: [path.logic_ns, path.speed],
    "plus LUT levels": lambda path: [path.logic_ns, path.speed, path.speed * path.lut_levels],
    "plus size": lambda path: [path.logic_ns, path.speed, path.speed * path.lut_levels, path.speed * path.side],
}
"""The terms of each formula for the period. Each formula includes the terms of the previous one."""
CHOSEN = "plus LUT levels"


@dataclass(frozen=True)
class RoutedPath:
    repo: str
    logic_ns: float
    lut_levels: int
    speed: float
    """The share of an Artix-7's cell delays that its part takes."""
    luts: int | None = None
    period_ns: float = math.nan
    """The shortest period at which the path meets timing, including the setup time and the clock's skew and jitter."""

    @property
    def side(self):
        """The length across the design, relative to a design of 10,000 LUTs. It is 1 if the size is unknown."""
        return math.sqrt(self.luts / 10_000) if self.luts else 1.0


def recorded(family=None):
    with RECORD.open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if family is None or re.match(fabrics()[family].parts, row["part"])]


def speed_class(family, part):
    """Return the pattern of the fabric's `speeds` that the part matches, or None."""
    return next((pattern for pattern in fabrics()[family].timing.speeds if re.match(pattern, part)), None)


def cell_delays(family, pattern):
    rows = [row for row in recorded(family) if speed_class(family, row["part"]) == pattern]
    found = {cell: [float(row[cell]) for row in rows if row[cell]] for cell in TYPICAL_PATH}
    return {cell: median(delays) for cell, delays in found.items() if delays}


def measured_speed(family, pattern):
    own, artix = cell_delays(family, pattern), cell_delays("7series", None)
    return sum(TYPICAL_PATH[cell] * own[cell] for cell in own) / sum(TYPICAL_PATH[cell] * artix[cell] for cell in own)


def paths(family):
    """Return the tight paths, except those that are little more than a wire, which the router does not optimize."""
    speeds = fabrics()[family].timing.speeds
    return [
        RoutedPath(
            row["repo"],
            float(row["logic_ns"]),
            int(row["lut_levels"]),
            speeds.get(speed_class(family, row["part"]), 1.0),
            int(row["luts"]) if row["luts"] else None,
            float(row["period_ns"]) - float(row["slack_ns"]),
        )
        for row in recorded(family)
        if TIGHT[0] <= float(row["slack_ns"]) / float(row["period_ns"]) <= TIGHT[1]
        and (int(row["levels"]) >= 2 or row["start"].startswith(("RAMB", "DSP")))
    ]


@dataclass(frozen=True)
class Fit:
    form: str
    weights: np.ndarray

    def period_ns(self, path):
        return float(self.weights @ FORMS[self.form](path))

    def clock_share(self, path):
        """Return the routed clock as a share of the predicted clock."""
        return self.period_ns(path) / path.period_ns

    def spread(self, paths):
        """Return the clock shares between which nine in ten of `paths` lie, rounded outwards."""
        low, high = np.quantile([self.clock_share(path) for path in paths], [0.05, 0.95])
        return math.floor(20 * low) / 20, math.ceil(20 * high) / 20

    def routing_factor(self, family):
        """Return the ratio of the period to the logic delay, for the slowest kind of path in archsim's designs."""
        logic_ns = fabrics()[family].timing.ram_ns
        return self.period_ns(RoutedPath("", logic_ns, OWN_LUT_LEVELS, 1.0)) / logic_ns


def fit(paths, form=CHOSEN):
    """Fit non-negative weights by least squares of the error's logarithm."""
    terms = np.array([np.divide(FORMS[form](path), path.period_ns) for path in paths])
    return Fit(form, least_squares(lambda w: np.log(terms @ w), np.ones(terms.shape[1]), bounds=(0, np.inf)).x)


def held_out(paths):
    """Return each path together with the paths of all the other repositories."""
    return [(path, [other for other in paths if other.repo != path.repo]) for path in paths]
