"""A whole pipeline: its stages and channels, joined wherever their ports have the same name."""

from amaranth.hdl import Cat, Signal

from archsim.targets.circuit.rtl import bundle, control, front_end, logic, rows, search, update  # noqa: F401 (these enter the shared stages' circuits)
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Circuit, Timed, unit
from archsim.targets.circuit.structure.pipeline import Pipeline

PROBES = ("scores", "commit")
"""Values that leave the top level for inspection, each as NAME_valid and NAME_data."""

_PORTS = ("s_axis_", "m_axis_", "dram_", *(f"{probe}_" for probe in PROBES))


def transfers(pipeline: Pipeline) -> list[tuple[str, str]]:
    """Return the meaning of each bit of the `monitor` port, as a FIFO and its `send` or `free` event."""
    return [(channel.name, event) for channel in pipeline.channels for event in ("send", "free")[channel.guard :]]


def top(c: Circuit, pipeline: Pipeline) -> None:
    parts = [(stage.name, "", unit(CIRCUITS[stage], stage)) for stage in pipeline.stages]
    parts += [(f"{spec.name}_channel", f"{spec.name}_", unit(control.channel, spec)) for spec in pipeline.channels]
    prototypes = [(prefix, c.library.prototype(which)) for _, prefix, which in parts]
    c.nets = nets = {
        prefix + name: Signal(len(port.bits), name=prefix + name)
        for prefix, circuit in prototypes
        for name, port in circuit.outputs.items()
    }
    for name in [name for name in nets if name.startswith(_PORTS)]:
        c.outputs[name] = Timed(nets[name], 0)
    for (label, prefix, which), (_, circuit) in zip(parts, prototypes, strict=True):
        inputs = {
            name: nets[prefix + name] if prefix + name in nets else c.input(prefix + name, len(port))
            for name, port in circuit.inputs.items()
        }
        for name, port in c.place(which, label=label, own_clock=True, **inputs).items():
            c.drive(nets[prefix + name], port.bits)
    c.output("monitor", Cat(nets[f"{channel}_{event}"] for channel, event in transfers(pipeline)))
