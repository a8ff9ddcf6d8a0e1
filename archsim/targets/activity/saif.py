"""A simulation's counts in the Switching Activity Interchange Format, which vendors' power tools read."""

import re
from collections.abc import Iterator

from archsim.targets.activity.netlist import Scope
from archsim.targets.activity.simulator import Simulator

_CLOCK = "clk"


def saif(simulator: Simulator, clock_mhz: float) -> str:
    """Return SAIF text for every net that is named in the RTL, under the test bench's instance `bench/dut`."""
    period_ps, scopes = round(1e6 / clock_mhz), simulator.netlist.scopes
    lines = [
        "(SAIFILE",
        '(SAIFVERSION "2.0")',
        '(DIRECTION "backward")',
        f'(DESIGN "{scopes[0].module}")',
        '(PROGRAM_NAME "archsim")',
        "(DIVIDER / )",
        "(TIMESCALE 1 ps)",
        f"(DURATION {simulator.cycles * period_ps})",
        "(INSTANCE bench",
    ]
    # Parents come before their children, so each scope closes every open scope that is at least as deep.
    depth = -1
    for scope in scopes:
        lines += [")"] * (depth + 1 - len(scope.path))
        lines += [f"(INSTANCE {_escaped(scope.path[-1]) if scope.path else 'dut'}", "(NET"]
        lines += [*_nets(simulator, scope, period_ps), ")"]
        depth = len(scope.path)
    return "\n".join(lines + [")"] * (depth + 3)) + "\n"


def _nets(simulator: Simulator, scope: Scope, period_ps: int) -> Iterator[str]:
    joined, duration = simulator.netlist.joined, simulator.cycles * period_ps
    clock = joined[simulator.netlist.ports[_CLOCK][0]]
    for name, nets in scope.names.items():
        for bit, local in enumerate(nets):
            net, label = joined[local], _escaped(f"{name}[{bit}]" if len(nets) > 1 else name)
            high, toggles = simulator.high[net] * period_ps, simulator.toggles[net]
            if net == clock:
                high, toggles = duration // 2, 2 * simulator.cycles
            if local not in scope.unseen:
                yield f"  ({label} (T0 {duration - high}) (T1 {high}) (TX 0) (TC {toggles}))"


def _escaped(name: str) -> str:
    return re.sub(r"\W", r"\\\g<0>", name)
