# amaranth: UnusedElaboratable=no
"""Measurements of the generated RTL, which the direct tests compare with the models. They need only Amaranth."""

import re
from collections import Counter

from amaranth.back import rtlil
from amaranth.sim import Simulator

from archsim.schema.fabric import Fabric
from archsim.targets.circuit.rtl import top  # noqa: F401 (this enters the shared stages' circuits)
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Library, unit
from archsim.targets.circuit.structure.broadcast import registered
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.stages import model_of

XILINX, ICE40, ECP5 = (fabrics()[name] for name in ("7series", "ice40", "ecp5"))
REGISTERED = registered(XILINX)
"""The 7 series in a design that registers its broadcasts."""

_REGISTER = re.compile(r"cell \$dff .*\n(?: +parameter .*\n)*? +parameter \\WIDTH (\d+)")
_ARRAY = re.compile(r'ram_style "logic"\n(?: +attribute .*\n)* +memory width (\d+) size (\d+)')
_DSPS = ("multiplier", "mac", "bare")


def fabric_id(value):
    """Name a fabric in a test's id, and leave any other parameter to pytest."""
    if not isinstance(value, Fabric):
        return None
    return "registered" if value.registers_broadcasts else value.name


def built(which, fabric):
    """Count a unit's flip-flops and DSPs as the RTL declares them, before synthesis removes any.

    A memory in logic is made of flip-flops. The registers inside a DSP are not.
    """
    library, counted = Library(fabric, prefix="counted"), {}

    def count(part):
        if part.kind in _DSPS:
            return Counter(dsp=1)
        if part not in counted:
            circuit = library.prototype(part)
            ports = [*circuit.inputs.values(), *(port.bits for port in circuit.outputs.values())]
            text = rtlil.convert(circuit.m, ports=ports, emit_src=False)
            in_arrays = sum(int(width) * int(depth) for width, depth in _ARRAY.findall(text))
            own = Counter(ff=sum(map(int, _REGISTER.findall(text))) + in_arrays)
            counted[part] = sum(map(count, circuit.placed.values()), own)
        return counted[part]

    return count(which)


def circuit_of(stage):
    return unit(CIRCUITS[stage], stage)


def modelled(stage, fabric):
    """Return the sum of the cells in a stage's model."""
    return sum(model_of(stage, mapper(fabric)).parts.values(), Cells())


def simulated_latency(stage, fabric):
    """Return the cycles from the last active cycle of a stage's first row until the next stage can read its word."""
    circuit, active, sent = Library(fabric).fresh(circuit_of(stage)), [], []

    async def feed(context):
        context.set(circuit.inputs[f"{stage.sends}_credit"], 1)
        for cycle in range(100):
            context.set(circuit.inputs[f"{stage.takes}_valid"], len(active) < stage.beats)
            if context.get(circuit.outputs[f"{stage.takes}_free"].bits):
                active.append(cycle)
            if context.get(circuit.outputs[f"{stage.sends}_send"].bits):
                sent.append(cycle)
                return
            await context.tick()

    simulator = Simulator(circuit.m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(feed)
    simulator.run()
    # A FIFO shows a word in the cycle after it is sent.
    return sent[0] + 1 - active[-1]
