"""The Pareto front of the hardware designs for one setting of an algorithm."""

import math
from collections.abc import Callable

import numpy as np

from archsim.schema.goal import Score
from archsim.schema.hardware import Objective
from archsim.schema.result import PhaseResult
from archsim.targets.circuit.structure.family import Point
from archsim.targets.duty import Costed
from archsim.targets.fpga.costing import Design
from archsim.targets.search.fpga.choose import LUT_SHARE, choose
from archsim.targets.search.fpga.figures import size
from archsim.targets.search.fpga.space import Space
from archsim.targets.search.objective import Aim, Figures, pursue

_RESOLUTION = 0.05
"""A design is dropped if a design that is kept comes within this fraction of it in every cost."""
_ROUNDS = 12


def _hoped(design: Design) -> Costed:
    """Return an optimistic estimate of the costs of inference, without simulation."""
    busiest, cycles = max(design.tally[stage.name] for stage in design.pipeline.stages), design.rough_cycles
    queries, spent = design.trace.queries, design.tallied(cycles)
    latency = sum(model.latency for model in design.models.values()) + busiest // queries - 1
    load = design.load(cycles, latency / (design.ports.clock_mhz * 1e6), spent.by_kind_j)
    result = PhaseResult(
        hardware=dict(design.point),
        fits=design.fits,
        items=queries,
        time_s=load.interval_s * queries,
        latency_s=load.latency_s,
        throughput_per_s=1 / load.interval_s,
        energy_j=spent.total_j,
        energy_range_j=(spent.total_j, spent.total_j),
        energy_breakdown_j=spent.by_kind_j,
        resources=design.resources,
    )
    return Costed(result, [], [], load)


def overflow(space: Space) -> Design | None:
    """Return None if any design fits, and otherwise the design that comes nearest. Small designs are tried first."""
    if space.pins.get("window") != "widest":
        # Try the structures in turn, because a matrix that is too large for the chip fits with no number of lanes.
        turns = [(turn, each, lanes) for each in space.variants for turn, lanes in enumerate(space.sizes(each)[::-1])]
        points = (space.balanced(each, lanes) for _, each, lanes in sorted(turns, key=lambda entry: entry[0]))
        if any(design and design.fits for design in map(space.design, points)):
            return None
    nearest = choose(space, "energy")
    return None if nearest.fits else nearest


def front(space: Space, score: Callable[[Costed], Score]) -> list[Design]:
    """Return the Pareto front under `score`, or the nearest design if none meets the constraints."""
    return _search(space, lambda _, costed: score(costed), choose(space, "energy"))


def best(space: Space, score: Callable[[Costed], Score], objective: Objective, free: Design) -> Design:
    """Return the best design for `objective` among those that meet the constraints of `score`.

    The losses of `score` must be those of energy. `free` is the objective's design without the constraints.
    """
    if objective != "energy" and score(free.costed())[0] == 0:
        return free

    def measure(design: Design, costed: Costed) -> Figures:
        load = costed.load
        return Figures(sum(load.energy_j.values()) + design.waiting_j(load.interval_s), load.interval_s, size(design))

    def find(aim: Aim, leader: Design | None) -> Design:
        def scored(design: Design, costed: Costed) -> Score:
            (miss, losses), own = score(costed), measure(design, costed)
            if aim.enough is None:
                return miss, losses if aim.follows_energy else [math.log(aim.leading(own))]
            return miss + max(0, math.log(aim.leading(own) / aim.enough)), [math.log(own.size)]

        if leader and score(leader.costed())[0] > 0:
            return leader
        return _search(space, scored, leader or free)[0]

    return pursue(objective, find, lambda design: measure(design, design.costed()))


def _search(space: Space, score: Callable[[Design, Costed], Score], seed: Design) -> list[Design]:
    """Run a Pareto local search from `seed` and a coarse grid.

    A design is simulated only after an optimistic estimate has put it on the Pareto front.
    """
    if space.pins.get("window") == "widest":
        return [seed]
    scores, simulated = {seed: score(seed, seed.costed())}, {seed}
    points = [point for variant in space.variants for point in space.grid(variant)]
    expanded: set[Design] = set()
    for _ in range(_ROUNDS):
        fresh = dict.fromkeys(design for design in map(space.design, points) if design and design not in scores)
        scores |= {design: score(design, _hoped(design)) for design in fresh if _routable(design)}
        while unsure := [design for design in _undominated(scores) if design not in simulated]:
            scores |= {design: score(design, design.costed()) for design in unsure}
            simulated.update(unsure)
        kept = _undominated(scores)
        points = [point for design in kept if design not in expanded for point in _neighbours(space, design.point)]
        expanded.update(kept)
        if not points:
            break
    return kept


def _routable(design: Design) -> bool:
    return design.fits and design.lut_share <= LUT_SHARE


def _neighbours(space: Space, point: Point) -> list[Point]:
    variant = max((v for v in space.variants if v.items() <= point.items()), key=len)
    near = list(space.neighbours(variant, point))
    if "fifo_depth" not in space.pins and point["fifo_depth"] > 1:
        near.append({**point, "fifo_depth": point["fifo_depth"] // 2})
    return near


def _undominated(scores: dict[Design, Score]) -> list[Design]:
    """Return the best design in each cost, and the non-dominated designs between them at `_RESOLUTION`."""
    least = min(miss for miss, _ in scores.values())
    designs = sorted((design for design in scores if scores[design][0] == least), key=lambda d: tuple(scores[d][1]))
    if least > 0:
        return designs[:1]
    costs = np.array([scores[design][1] for design in designs])
    kept = list(dict.fromkeys(costs.argmin(axis=0).tolist()))
    for index, cost in enumerate(costs):
        if (
            not (costs[kept] <= cost + _RESOLUTION).all(axis=1).any()
            and not ((costs <= cost).all(axis=1) & (costs < cost).any(axis=1)).any()
        ):
            kept.append(index)
    return [designs[index] for index in sorted(kept)]
