"""A pipeline behind standard AXI ports."""

from collections.abc import Iterable

from amaranth.hdl import Cat, Const, Mux, ResetSignal, Signal

from archsim.arith import index_bits
from archsim.schema.library import Library as Cells
from archsim.targets.circuit.rtl import axi_lite, axi_read, axi_stream
from archsim.targets.circuit.rtl.axi_ports import Wrapper
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, Images, Library, Unit, unit
from archsim.targets.circuit.rtl.control import channel
from archsim.targets.circuit.rtl.top import top
from archsim.targets.circuit.rtl.verilog import Verilog, of_unit
from archsim.targets.circuit.structure.pipeline import READS_IN_FLIGHT, Channel, Dram

_LITE_INPUTS = ("awvalid", "awaddr", "wvalid", "wdata", "wstrb", "bready", "arvalid", "araddr", "rready")
_LITE_OUTPUTS = ("awready", "wready", "bvalid", "bresp", "arready", "rvalid", "rdata", "rresp")
_HELD_ROWS = 4
"""The number of rows that the stages can hold, apart from those in their pipeline registers."""


def verilog(wrapper: Wrapper, images: Images, prefix: str, cells: Cells | None = None) -> Verilog:
    """Return the module `PREFIX_PHASE_axi`. On an FPGA its memories are preloaded. An ASIC needs its `cells`."""
    pipeline = wrapper.pipeline
    library = Library(pipeline.fabric, images, f"{prefix}_{pipeline.phase}_axi", cells)
    return of_unit(unit(wrapped, wrapper), "", library, axi=True)


class _Part:
    """A unit whose outputs can be used before its inputs are known."""

    def __init__(self, c: Circuit, label: str, which: Unit) -> None:
        self._c, self._label, self._unit = c, label, which
        self._prototype = c.library.prototype(which)
        self.nets = {name: Signal(len(port.bits), name=name) for name, port in self._prototype.outputs.items()}

    def __getitem__(self, name: str) -> Bits:
        return self.nets.get(name, Const(0, 1))

    def inputs(self, prefix: str, names: Iterable[str]) -> dict[str, Bits]:
        """Declare this part's inputs `names` as inputs of the wrapper, with `prefix` before each, and return them."""
        return {name: self._c.input(prefix + name, len(self._prototype.inputs[name])) for name in names}

    def outputs(self, prefix: str, names: Iterable[str]) -> None:
        for name in names:
            self._c.output(prefix + name, _quiet(self[name]) if name.endswith(("valid", "ready")) else self[name])

    def place(self, **inputs: Bits) -> None:
        for name, port in self._c.place(self._unit, label=self._label, **inputs).items():
            self._c.drive(self.nets[name], port.bits)


def _quiet(handshake: Bits) -> Bits:
    """Mask a handshake signal, so that nothing is transferred in any cycle of a reset."""
    return handshake & ~ResetSignal()


def wrapped(c: Circuit, wrapper: Wrapper) -> None:
    rows = 1 << index_bits(_HELD_ROWS + READS_IN_FLIGHT // wrapper.row_words)
    core = _Part(c, "core", unit(top, wrapper.pipeline))
    receiver = _Part(c, "receiver", unit(axi_stream.receiver, wrapper))
    ends = _Part(c, "ends", unit(channel, Channel("ends", "", rows, 1)))
    sender = _Part(c, "sender", unit(axi_stream.sender, wrapper))
    registers = _Part(c, "registers", unit(axi_lite.registers, wrapper))

    receiver.place(
        **receiver.inputs("s_axis_", ("tvalid", "tdata", "tlast")),
        taken=core["s_axis_tready"],
        ends_credit=ends["credit"],
        paused=registers["paused"],
    )
    receiver.outputs("s_axis_", ["tready"])
    ends.place(
        claim=receiver["ends_send"], send=receiver["ends_send"], word=receiver["ends_word"], free=sender["ends_free"]
    )
    sender.place(
        **sender.inputs("m_axis_", ["tready"]),
        valid=core["m_axis_tvalid"],
        data=core["m_axis_tdata"],
        ends_data=ends["data"],
    )
    core.outputs("", ["m_axis_tvalid"])
    sender.outputs("m_axis_", ("tdata", "tlast"))
    c.output("m_axis_tkeep", Const(1).replicate(wrapper.output.bits // 8))

    dram, error = _dram(c, wrapper, core, registers["base_page"])
    registers.place(
        **registers.inputs("s_axi_", _LITE_INPUTS),
        idle=_idle(c, receiver["pending"] | ends["valid"], wrapper.drain) & ~c.input("s_axis_tvalid"),
        raised=Cat(receiver["short"], error),
    )
    registers.outputs("s_axi_", _LITE_OUTPUTS)
    core.place(
        s_axis_tvalid=receiver["valid"],
        s_axis_tdata=receiver["data"],
        s_axis_tuser=receiver["tag"],
        m_axis_tready=sender["taken"],
        **{name: bits for name, bits in registers.nets.items() if name.startswith("load_")},
        **dram,
    )
    core.outputs("", [name for name, bits in core.nets.items() if name.startswith("commit_") and len(bits)])


def _idle(c: Circuit, working: Bits, drain: int) -> Bits:
    left = c.state(range(drain + 1))
    c.set(left, Mux(working, drain, left - left.any()))
    return ~working & ~left.any()


def _dram(c: Circuit, wrapper: Wrapper, core: _Part, base_page: Bits) -> tuple[dict[str, Bits], Bits]:
    """Connect the DRAM port, and return the core's inputs from it and its error flag."""
    if (bus := wrapper.dram) is None:
        return {}, Const(0, 1)
    reader = _Part(c, "reader", unit(axi_read.reader, wrapper.pipeline[Dram], bus))
    reader.place(
        **reader.inputs("m_axi_", ("arready", "rvalid", "rdata", "rresp")),
        asks=core["dram_arvalid"],
        word=core["dram_araddr"],
        base_page=base_page,
    )
    # These two ports are declared but unused, because the reader counts beats instead.
    c.input("m_axi_rid")
    c.input("m_axi_rlast")
    reader.outputs("m_axi_", [name for name in reader.nets if name.startswith(("ar", "rready"))])
    answers = {"dram_arready": reader["taken"], "dram_rvalid": reader["answers"], "dram_rdata": reader["answer"]}
    return answers, reader["error"]
