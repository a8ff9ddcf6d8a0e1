"""The fast model's rates from one set of recorded designs, and its errors on another."""

import pandas as pd

from archsim.schema.switching import Switching, total
from archsim.targets.fpga import inventory, switching
from archsim.targets.fpga.energy import dynamic_j
from benchmarks.activity import recorded
from benchmarks.activity.designs import drawn


def compared(seeds):
    """Return each design's ratio of modelled to counted dynamic energy, and the rates that would make it 1.

    The clock network is left out, because its energy is the same on both sides.
    """
    rows, counts = [], recorded.load()
    for seed in seeds:
        design, counted = recorded.design(counts[seed]), Switching(**counts[seed]["total"])
        rates = design.platform.energy
        ours, theirs = (dynamic_j(side, rates) for side in (total(design.switching.values()), counted))
        parts = [(design.activity[name], cells) for _, name, cells in inventory.parts(design.pipeline)]
        shifting = sum(beats * cells.shifting for beats, cells in parts)
        luts = sum(beats * (cells.lut + cells.lutram) for beats, cells in parts)
        others = luts + sum(beats * cells.ff for beats, cells in parts) - shifting
        rows.append(
            {key: drawn(seed)[key] for key in ("workload", "algorithm", "phase")}
            | {
                "fabric": design.pipeline.fabric.name,
                "lut": design.resources.lut,
                "flips": design.trace.flips,
                "unseen_share": counts[seed]["unseen_share"],
                "ratio": sum(ours.values()) / sum(theirs.values()),
                "logic_ratio": ours["logic"] / theirs["logic"],
                "logic_share": theirs["logic"] / sum(theirs.values()),
                "per_cell": (counted.toggles - switching.SHIFTING_PINS * design.trace.flips * shifting) / others,
                "per_lut": counted.toggles / luts,
            }
        )
    return pd.DataFrame(rows, index=seeds)


def rates(fitted):
    """Return the median rates of the designs, under the names that they have in `switching`."""
    return {
        "TOGGLES_PER_CELL": fitted.per_cell.median(),
        "TYPICAL_TOGGLES": fitted.per_lut[~fitted.fabric.isin(["ice40", "ecp5"])].median(),
        "ASSUMED_FLIPS": fitted.flips.median(),
    }
