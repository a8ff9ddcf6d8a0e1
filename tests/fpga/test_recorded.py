"""The model's resources against Yosys's recorded counts. `python -m benchmarks.validation stages` records them."""

import pytest

from benchmarks.validation.stages import DESIGNS, kind, modelled, recorded


def is_registered(design):
    return design["config"]["hardware"][design["phase"]].get("broadcast") == "registered"


RECORDED = recorded()
REGISTERED = [design for design in RECORDED if is_registered(design)]
DIRECT = [design for design in RECORDED if not is_registered(design)]

# By how many LUTs a stage may differ: a share of Yosys's count, and some for control. Each is just above today's error.
LUTS = {
    **dict.fromkeys(("input", "output", "gather", "regather", "fold", "bundle", "update"), (0.01, 3)),
    **dict.fromkeys(("project", "reduce", "search"), (0.025, 4)),
    "quantize": (0.06, 2),
    "encode": (0.03, 12),
    "dram": (0, 1),
    "fetch": (0.07, 10),
    "count": (0.05, 7),
    "weigh": (0.05, 9),
    "measure": (0.06, 2),
    "rescale": (0.05, 5),
    "layer": (0.05, 3),
    "decide": (0.01, 2),
}
# In the other stages, flip-flops are exact.
FLIP_FLOPS = dict.fromkeys(("encode", "project", "reduce", "search", "update"), (0.01, 4))
TOLERANCES = {"lut": LUTS, "ff": FLIP_FLOPS}


def known_excess(design, stage):
    """What the model is known to count beyond Yosys, as reports/validation.md explains."""
    if design["config"]["hardware"][design["phase"]]["fifo_depth"] == 70:
        queues = {"input": 48, "search": 16, "output": 4}
        return dict.fromkeys(("lut", "lutram"), queues.get(stage, 0))
    if stage == "project" and design["config"]["algorithm"]["projection_bits"] == 4:
        return {"lut": 9 * 32, "ff": 9 * 4}  # for each of its 9 lanes
    if stage == "layer1" and design["config"]["hardware"]["inference"]["feature_lanes"] == 5:
        return {"ff": 12}  # one for each tree of five terms
    if stage == "fold" and design["config"]["algorithm"]["dim"] == 16:
        return {"ff": 3}  # one for each class
    if stage == "fold" and design["config"]["workload"]["classes"] == 2:
        return {} if design["config"]["algorithm"].get("features") == 1 else {"ff": 2}
    return {}


@pytest.mark.parametrize("design", DIRECT, ids=lambda d: f"{d['config']['algorithm']['name']}-{d['phase']}-")
def test_every_stage_is_near_yosys(design):
    stages, misses = modelled(design), []
    assert stages.keys() <= design["yosys"].keys()
    for stage, counts in design["yosys"].items():
        for key, theirs in counts.items():
            # The model has no resources for a stage that only joins wires.
            ours = stages[stage][key] if stage in stages else 0
            share, slack = TOLERANCES.get(key, {}).get(kind(stage), (0, 0))
            if abs(ours - known_excess(design, stage).get(key, 0) - theirs) > share * theirs + slack:
                misses.append(f"{stage} has {ours} {key}, and Yosys {theirs}")
    assert misses == []


# The stages whose flip-flops differ from Yosys's by more than the known excess, by their design's place in the record.
INEXACT = {1: "encode", 12: "update", 14: "search", 16: "search", 17: "reduce", 18: "search", 21: "search"}


@pytest.mark.parametrize("place", range(len(DIRECT)))
def test_flip_flops_are_exact_in_all_but_a_few_stages(place):
    design = DIRECT[place]
    ours = {stage: counts["ff"] for stage, counts in modelled(design).items() if stage != INEXACT.get(place)}
    assert ours == {stage: design["yosys"][stage]["ff"] + known_excess(design, stage).get("ff", 0) for stage in ours}


@pytest.mark.parametrize("design", REGISTERED, ids=lambda d: d["config"]["algorithm"]["name"])
def test_every_stage_with_registered_broadcasts_is_near_yosys(design):
    for stage, ours in modelled(design).items():
        theirs = design["yosys"][stage]
        assert ours["lut"] == pytest.approx(theirs["lut"], rel=0.07, abs=6), stage
        assert ours["ff"] == pytest.approx(theirs["ff"], rel=0.01), stage
        assert [ours[key] - theirs[key] for key in ("lutram", "dsp", "bram36")] == [0, 0, 0], stage


def test_every_design_and_stage_is_recorded():
    assert [(d["config"]["algorithm"]["name"], d["phase"]) for d in RECORDED] == [design[:2] for design in DESIGNS]
    assert {kind(stage) for design in RECORDED for stage in design["yosys"]} == {*LUTS}
