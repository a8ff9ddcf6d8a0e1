# amaranth: UnusedElaboratable=no
"""The framework that builds modules from functions, and builds each distinct module only once.

A *unit* is a function that fills a `Circuit`, together with its hashable arguments. For Verilog, each unit becomes one
module that is instantiated wherever it is placed, because Amaranth would otherwise emit every instance again. For
Amaranth's simulator, each placement is built separately.

On an ASIC, a stage is clocked only while it is *awake*: in an active cycle, while a valid flag is in its pipeline, and
whenever a register with a reset may change. Its other registers hold data that nothing reads without a valid flag.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from amaranth.hdl import Cat, ClockSignal, Const, EnableInserter, Instance, Module, ResetSignal, Shape, Signal, Value

from archsim.schema.fabric import AsicFabric, Fabric
from archsim.schema.library import Library as Cells
from archsim.targets.circuit.structure.pipeline import ByStage

Bits = Any
"""An Amaranth value. Amaranth's operators carry no annotations."""

Images = Mapping[tuple[str, str], Sequence[int]]
"""The words of each memory, by stage and name."""


class Timed(NamedTuple):
    """A value, and the number of cycles after the stage's active cycle at which it is valid."""

    bits: Bits
    at: int


@dataclass(frozen=True)
class Unit:
    build: Callable[..., None]
    arguments: tuple[Any, ...]
    contents: tuple[int, ...] = ()
    """The initial contents of the unit's memory."""

    @property
    def kind(self) -> str:
        return self.build.__name__.lstrip("_")

    @property
    def name(self) -> str:
        digest = hashlib.sha256(repr((self.build.__module__, self.arguments)).encode())
        digest.update(" ".join(map(hex, self.contents)).encode())
        return f"{self.kind}_{digest.hexdigest()[:8]}"


def unit(build: Callable[..., None], *arguments: Any) -> Unit:
    """Return the unit that `build` makes from these arguments."""
    return Unit(build, arguments)


@dataclass
class Library:
    fabric: Fabric
    images: Images = field(default_factory=dict)
    """The initial contents of the memories. Any other memory is empty until it is loaded."""
    prefix: str | None = None
    """The prefix of every Verilog module's name. If it is None, each placement is built separately, to simulate."""
    cells: Cells | None = None
    """An ASIC's cell library, whose clock gate and macros the Verilog names."""
    circuits: dict[Unit, "Circuit"] = field(default_factory=dict)

    def module(self, which: Unit) -> str:
        return f"{self.prefix}_{which.name}"

    def fresh(self, which: Unit) -> "Circuit":
        circuit = Circuit(self, which.contents)
        which.build(circuit, *which.arguments)
        if circuit.wakers:
            circuit.awake = circuit.wire(Cat(circuit.wakers.values()).any(), "awake")
        if shared := circuit.inputs.keys() & circuit.outputs.keys():
            raise ValueError(f"{which.name} has an input and an output called {shared.pop()}")
        return circuit

    def prototype(self, which: Unit) -> "Circuit":
        if which not in self.circuits:
            self.circuits[which] = self.fresh(which)
        return self.circuits[which]


class Circuit:
    def __init__(self, library: Library, contents: Sequence[int] = ()) -> None:
        self.library = library
        self.fabric = library.fabric
        self.contents = contents
        """The initial contents of the circuit's memory."""
        self.m: Any = Module()
        self.inputs: dict[str, Bits] = {}
        self.outputs: dict[str, Timed] = {}
        self.nets: dict[str, Bits] = {}
        """Named signals inside the circuit, which Amaranth's simulator can read."""
        self.placed: dict[str, Unit] = {}
        self.is_asic = isinstance(self.fabric, AsicFabric)
        self.wakers: dict[int, Bits] = {}
        self.awake: Bits = None
        """A signal that is set while the circuit needs its clock. None if the circuit never requests the clock."""
        self.start_cycles = 0
        """The number of cycles after a reset in which this circuit, or a unit inside it, cannot be active."""
        self.macros: set[str] = set()
        self.gated: list[str] = []
        self._counts: Counter[str] = Counter()
        self._delays: dict[int, list[Bits]] = {}

    def input(self, name: str, shape: Any = 1) -> Bits:
        """Declare an input port and return it. A port of zero width is omitted, and reads as 0."""
        if not Shape.cast(shape).width:
            return Const(0, 0)
        return self.inputs.setdefault(name, Signal(shape, name=name))

    def output(self, name: str, value: Bits, at: int = 0) -> None:
        self.outputs[name] = Timed(self.wire(value, name), at)

    def wire(self, value: Bits, name: str = "w") -> Bits:
        signal = Signal(Value.cast(value).shape(), name=name)
        self.drive(signal, value)
        return signal

    def drive(self, signal: Bits, value: Bits) -> None:
        self.m.d.comb += signal.eq(value)

    def state(self, shape: Any, init: int = 0, *, reset: bool = True) -> Bits:
        return Signal(shape, init=init, reset_less=not reset, name="r")

    def set(self, register: Bits, value: Bits, enable: Bits = None) -> None:
        with self.when(enable):
            self.m.d.sync += register.eq(value)
        if isinstance(register, Signal) and not register.reset_less:
            for reason in (register, value) if enable is None else (enable,):
                self.wake(reason)

    def wake(self, flag: Bits, cycles: int = 0) -> None:
        """On an ASIC, let the stage's clock run while `flag` is set, and for `cycles` more."""
        if self.is_asic:
            self.wakers[id(flag)] = flag
            self.flag(Value.cast(flag), cycles)

    def gated_clock(self, enable: Bits, label: str) -> Bits:
        """Return a Verilog clock that has an edge at the end of each cycle in which `enable` is set."""
        clock = Signal(name=f"{label}_clk")
        self.gated.append(label)
        ports = {"i_clk": ClockSignal(), "i_enable": enable, "o_gated": clock}
        self.m.submodules[f"{label}_gate"] = Instance(f"{self.library.prefix}_clock_gate", **ports)
        return clock

    @contextmanager
    def when(self, condition: Bits) -> Iterator[None]:
        if condition is None:
            yield
        else:
            with self.m.If(condition):
                yield

    def register(self, value: Bits, shape: Any = None, enable: Bits = None, *, reset: bool = False) -> Bits:
        """Register a value. Only control signals need `reset`, because data is ignored until it is valid."""
        value = Value.cast(value)
        signal = self.state(value.shape() if shape is None else shape, reset=reset)
        self.set(signal, value, enable)
        return signal

    def delay(self, value: Bits, cycles: int, *, reset: bool = False) -> Bits:
        """Delay a value. All delays of one value share a chain of registers, and constants need none."""
        if cycles < 0:
            raise ValueError(f"a value is wanted {-cycles} cycles before it exists")
        if isinstance(value, Const) or not len(value):
            return value
        chain = self._delays.setdefault(id(value), [value])
        while len(chain) <= cycles:
            chain.append(self.register(chain[-1], reset=reset))
        return chain[cycles]

    def at(self, value: Timed, cycle: int) -> Bits:
        return self.delay(value.bits, cycle - value.at)

    def flag(self, value: Bits, cycles: int) -> Bits:
        """Delay a valid flag, in registers that are reset."""
        return self.delay(value, cycles, reset=True)

    def times(self, which: Unit) -> dict[str, int]:
        return {name: port.at for name, port in self.library.prototype(which).outputs.items()}

    def place(
        self,
        which: Unit,
        *,
        label: str | None = None,
        contents: Sequence[int] = (),
        own_clock: bool = False,
        **inputs: Bits,
    ) -> dict[str, Timed]:
        """Instantiate a unit and return its outputs. Any of `inputs` for which it has no port is left unconnected.

        `label` names its scope in a waveform. Without one, the units of a kind are numbered, as `lane_0` and `lane_1`.
        With `own_clock`, an ASIC gives the unit a separate clock gate.
        """
        if label is None or label in self.placed:
            kind = label or which.kind
            label = f"{kind}_{self._counts[kind]}"
            self._counts[kind] += 1
        self.placed[label] = which = replace(which, contents=tuple(contents))
        simulated = self.library.prefix is None
        child = self.library.fresh(which) if simulated else self.library.prototype(which)
        self.start_cycles = max(self.start_cycles, child.start_cycles)
        awake = child.awake if simulated or child.awake is None else Signal(name=f"{label}_awake")
        gated = own_clock and awake is not None
        if awake is not None:
            self.wake(awake)
        if simulated:
            self.m.submodules[label] = EnableInserter(awake)(child.m) if gated else child.m
            for name, port in child.inputs.items():
                self.drive(port, inputs[name])
            return child.outputs
        outputs = {name: Timed(Signal.like(port.bits, name=name), port.at) for name, port in child.outputs.items()}
        self.m.submodules[label] = Instance(
            self.library.module(which),
            ("i", "clk", self.gated_clock(awake | ResetSignal(), label) if gated else ClockSignal()),
            ("i", "rst", ResetSignal()),
            *(("i", name, fit(inputs[name], len(port))) for name, port in child.inputs.items()),
            *(("o", name, port.bits) for name, port in outputs.items() if len(port.bits)),
            *([] if awake is None else [("o", "awake", awake)]),
        )
        return outputs


def fit(value: Bits, width: int) -> Bits:
    """Truncate or extend a value to `width` bits, keeping its sign."""
    value = Value.cast(value)
    if len(value) >= width:
        return value if len(value) == width else value[:width]
    spare = width - len(value)
    return Cat(value, value[-1].replicate(spare) if value.shape().signed else Const(0, spare))


def split(value: Bits, width: int) -> list[Bits]:
    """Split a value into pieces of `width` bits, the lowest first."""
    return [value[start : start + width] for start in range(0, len(value), width)]


CIRCUITS: ByStage[Callable[[Circuit, Any], None]] = ByStage("rtl")
"""For each kind of stage, the function that builds it."""
