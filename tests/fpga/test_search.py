"""The shortcuts by which hardware is chosen quickly, each against the long way round."""

import pytest

from archsim.run import config, functional
from archsim.schema.base import PHASES
from archsim.targets.circuit.timing import engine, forward
from archsim.targets.circuit.timing.program import CREDIT, Step, block
from archsim.targets.search.fpga import choose
from archsim.targets.search.fpga.selection import space

SETTINGS = {
    "lookhd": ("lookhd", {"algorithm.chunk": 3}),
    "folded": ("lookhd", {"algorithm.fold_bits": 4}),
    "fused": ("manihd", {}),
    "factored": ("manihd", {"algorithm.factored": True, "algorithm.projection": "lda"}),
}


@pytest.fixture(params=[(name, phase) for name in SETTINGS for phase in PHASES], ids="-".join)
def designs(request, tmp_path):
    """A space whose largest designs overflow the part, with slow streams and a short last batch."""
    (algorithm, keys), phase = SETTINGS[request.param[0]], request.param[1]
    path = tmp_path / "shape.toml"
    path.write_text("features = 23\nclasses = 3\ntrain_rows = 70\ntest_rows = 90\n")
    keys = keys | {"algorithm.dim": 131, "algorithm.epochs": 2, "platform.stream_gb_s": 0.9}
    keys |= {"platform.budget.lut": 6000, "platform.budget.dsp": 20}
    resolved = config.resolve(workload=path, algorithm=algorithm, overrides=keys)
    return space(resolved, phase, functional.assumed(resolved.workload, resolved.algorithm).trace)


def test_the_tally_and_the_least_energy_agree_with_the_program(designs):
    points = [point for variant in designs.variants for point in list(designs.grid(variant))[::11]]
    for design in filter(None, map(designs.design, points)):
        counted = {name: count for name, count in design.activity.items() if not name.endswith(CREDIT)}
        counted["commits"] = design.activity["batch" + CREDIT]
        assert +design.tally == {name: count for name, count in counted.items() if count}, design.point
        variant = max((each for each in designs.variants if each.items() <= design.point.items()), key=len)
        assert designs.least_j(design.point) + designs.streamed_j(variant) < design.tallied(design.rough_cycles).total_j


def test_skipping_slow_and_oversized_designs_changes_no_choice(designs, monkeypatch):
    quick = choose.choose(designs, "energy")
    monkeypatch.setattr(choose._Ranking, "_routable", lambda _, variant: list(designs.grid(variant)))
    assert choose.choose(designs, "energy") is quick


def test_what_is_remembered_of_one_program_does_not_leak_into_a_slower_one():
    for cycles in (1, 5, 1):
        steps = Step("a", 1, ("x" + CREDIT,), (("x", 1),)), Step("b", cycles, ("x",), (("x" + CREDIT, 1),))
        program = block(*steps, repeat=40)
        fast, slow = (engine.State.empty(program, {"x": 2}) for _ in range(2))
        forward.run(program, fast)
        engine.run(program, slow)
        assert (fast.clocks, +fast.blocked) == (slow.clocks, +slow.blocked)
