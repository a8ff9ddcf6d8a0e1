"""A synthesized design, flattened for simulation.

Each cell behaves as the model that Yosys ships for it. Yosys has none for most block RAMs and DSPs, so a module that
holds one behaves as its RTL, and its nets take their values from the RTL's nets of the same names.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from archsim.schema.fabric import FpgaFabric, Yosys
from archsim.targets.activity.gates import Gates, Module, gates, named, nets_of

RunYosys = Callable[[str, Mapping[str, str]], str]
"""A function that runs a Yosys script in a folder with the given files, and returns the `out.json` that it wrote."""

_MAP = """
read_verilog design.v
{command} -top {top}
json -o out.json
"""
_LOWER = """
read_json kinds.json
read_verilog -defer design.v
read_verilog -defer -overwrite -nowb {library}
hierarchy -top kinds
proc
flatten
opt -nosdff
memory_dff
memory_collect
wreduce t:$mem_v2
async2sync
techmap
dffunmap
opt_expr -mux_bool
techmap
opt_clean
write_json out.json
"""


@dataclass
class Scope:
    """One instance of one of the design's modules."""

    path: tuple[str, ...]
    module: str
    base: int
    """The offset that is added to the module's own net numbers."""
    names: dict[str, list[int]]
    """The nets that have a name in the RTL."""
    cells: list[str] = field(default_factory=list)
    pins: list[int] = field(default_factory=list)
    """The net on each pin of each cell."""
    operands: list[tuple[list[int], list[int]]] = field(default_factory=list)
    """The nets that each DSP multiplies."""
    enables: list[tuple[int, float]] = field(default_factory=list)
    """For each block RAM port, the enable net and the number of blocks that it enables."""
    unseen: set[int] = field(default_factory=set)
    """The nets that synthesis added around a block RAM or a DSP. The RTL has no values for them."""


@dataclass
class Netlist:
    scopes: list[Scope]
    ports: dict[str, list[int]]
    placed: list[tuple[Gates, list[int]]]
    """Each kind of cell, with the base of each of its instances."""
    joined: NDArray[np.int32]
    """Maps each net number in the fields above to the merged net that it belongs to."""


def synthesized(top: str, text: str, fabric: FpgaFabric, run: RunYosys) -> Netlist:
    design, yosys = {"design.v": text}, fabric.yosys
    modules = json.loads(run(_MAP.format(command=yosys.command, top=top), design))["modules"]
    hard = yosys.dsp.keys() | yosys.bram36.keys()
    as_rtl = {name for name, module in modules.items() if any(c["type"] in hard for c in module["cells"].values())}
    return flattened(modules, top, as_rtl, fabric, lambda script, files: run(script, design | dict(files)))


def flattened(modules: Mapping[str, Module], top: str, as_rtl: set[str], fabric: FpgaFabric, run: RunYosys) -> Netlist:
    """Flatten the design. The modules in `as_rtl` are simulated from the design.v that `run` supplies."""
    kinds: dict[tuple[Any, ...], None] = {(name,): None for name in sorted(as_rtl)}
    for name in sorted(modules.keys() - as_rtl):
        kinds |= {_kind(cell): None for cell in modules[name]["cells"].values() if cell["type"] not in modules}
    builder = _Builder(modules, as_rtl, fabric, _models(list(kinds), fabric.yosys, run))
    root = builder.scope(top, ())
    pairs = np.array(builder.pairs).T
    links = coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(builder.nets,) * 2)
    return Netlist(
        builder.scopes,
        {name: root.names[name] for name in modules[top]["ports"]},
        [(builder.models[kind], bases) for kind, bases in builder.bases.items()],
        connected_components(links, directed=False)[1],
    )


def _kind(cell: Mapping[str, Any]) -> tuple[Any, ...]:
    return cell["type"], *cell["parameters"].items()


def _models(kinds: list[tuple[Any, ...]], yosys: Yosys, run: RunYosys) -> dict[tuple[Any, ...], Gates]:
    """Return a model for each kind of cell, which Yosys specializes to the cell's parameters."""
    kept = {"attributes": {"keep": 1, "keep_hierarchy": 1}, "connections": {}}
    cells = {f"k{index}": {"type": kind, "parameters": dict(rest), **kept} for index, (kind, *rest) in enumerate(kinds)}
    asked = {"kinds.json": json.dumps({"modules": {"kinds": {"cells": cells}}})}
    lowered = json.loads(run(_LOWER.format(library=yosys.library), asked))["modules"]
    return {kind: gates(lowered[lowered["kinds"]["cells"][f"k{index}"]["type"]]) for index, kind in enumerate(kinds)}


class _Builder:
    """Gives every instance separate nets, and lists the pairs of nets that its ports connect."""

    def __init__(
        self, modules: Mapping[str, Module], as_rtl: set[str], fabric: FpgaFabric, models: dict[tuple[Any, ...], Gates]
    ) -> None:
        self._modules, self._as_rtl, self._yosys, self.models = modules, as_rtl, fabric.yosys, models
        self._whole_dsps = fabric.dsp.holds == "everything"
        self._named = {name: named(module) for name, module in modules.items()}
        self.nets = 2
        self.pairs: list[tuple[int, int]] = []
        self.scopes: list[Scope] = []
        self.bases: defaultdict[tuple[Any, ...], list[int]] = defaultdict(list)

    def _base(self, of: Gates) -> int:
        base, self.nets = self.nets, self.nets + of.nets
        self.pairs += [(0, base), (1, base + 1)]
        return base

    def _place(self, kind: tuple[Any, ...]) -> tuple[Gates, int]:
        self.bases[kind].append(base := self._base(self.models[kind]))
        return self.models[kind], base

    def _join(self, outer: list[int], inner: list[int], base: int = 0) -> None:
        self.pairs += [(one, base + other) for one, other in zip(outer, inner, strict=False)]

    def scope(self, name: str, path: tuple[str, ...]) -> Scope:
        module, base = self._modules[name], self._base(self._named[name])
        public = (wire for wire, entry in module["netnames"].items() if not entry["hide_name"])
        scope = Scope(
            path, name, base, {wire: [base + net for net in self._named[name].names[wire]] for wire in public}
        )
        self.scopes.append(scope)
        for label, cell in module["cells"].items():
            pins = {pin: [base + net for net in nets_of(bits)] for pin, bits in cell["connections"].items()}
            if cell["type"] not in self._modules:
                self._cell(scope, cell, pins)
            elif name not in self._as_rtl:
                child = self.scope(cell["type"], (*path, label))
                for pin, nets in pins.items():
                    self._join(nets, child.names[pin])
        if name in self._as_rtl:
            self._follow_rtl(scope, module)
        return scope

    def _cell(self, scope: Scope, cell: Mapping[str, Any], pins: Mapping[str, list[int]]) -> None:
        scope.cells.append(cell["type"])
        scope.pins += [net for nets in pins.values() for net in nets]
        if cell["type"] in self._yosys.dsp:
            a, b = ([net for pin in pins if re.fullmatch(rf"{side}\d*", pin) for net in pins[pin]] for side in "AB")
            scope.operands.append((a, b))
        if scope.module not in self._as_rtl:
            model, base = self._place(_kind(cell))
            for pin, nets in pins.items():
                self._join(nets, model.names[pin], base)

    def _follow_rtl(self, scope: Scope, module: Module) -> None:
        model, base = self._place((scope.module,))
        blocks = sum(self._yosys.bram36.get(kind, 0) for kind in scope.cells)
        scope.enables = [(base + net, blocks) for net in model.enables]
        # Each synthesized net is joined to only one RTL net, because synthesis may have merged registers that the RTL
        # drives separately.
        driven = {
            scope.base + net
            for cell in module["cells"].values()
            for pin, bits in cell["connections"].items()
            for net in nets_of(bits)
            if cell["port_directions"][pin] == "output"
        }
        for wire in sorted(
            scope.names.keys() & model.names.keys(), key=lambda wire: (wire not in module["ports"], wire)
        ):
            is_input = module["ports"].get(wire, {}).get("direction") == "input"
            for net, source in zip(scope.names[wire], model.names[wire], strict=False):
                if is_input or net in driven:
                    driven.discard(net)
                    self.pairs.append((net, base + source))
        scope.unseen = driven
        if scope.operands and self._whole_dsps:
            # The module describes one DSP, so any logic that Yosys failed to pack into it is not counted.
            scope.cells, scope.operands = [], [(scope.names["a"], scope.names["b"])]
            scope.pins = [net for port in module["ports"] for net in scope.names[port]]
