"""Memories, and how they are cut into a fabric's primitives."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from archsim.arith import ceil_div, index_bits
from archsim.schema.fabric import AsicFabric, Fabric, Shape
from archsim.targets.circuit.structure.broadcast import TILES_PER_COPY

_MUX_BITS_PER_TILE = 256
"""The number of multiplexer inputs that count as one tile when a shape is chosen. Shallower shapes need more."""

MOST_CONSTANT_WORDS = 1024
"""The most words in a table of constants that is chosen automatically.

The logic of a deeper table is slow, and most of it switches at every read, so such a table is loaded instead.
"""
_NANDS_PER_CONSTANT, _NANDS_PER_READ = 0.5, 2
"""The rough area of a constant bit, and of a multiplexer's input. They only choose a memory's style."""

Style = Literal["registers", "lutram", "bram", "constant"]
"""On an ASIC, `lutram` is an array of flip-flops, `bram` is SRAM macros, and `constant` is a table that is wired in."""


@dataclass(frozen=True)
class Tiling:
    """`copies` grids of `rows` x `columns` tiles of block RAM, each tile `depth` x `width`."""

    depth: int
    width: int
    rows: int
    columns: int
    copies: int
    dual: bool
    """Whether each copy serves two readers."""

    @property
    def tiles(self) -> int:
        return self.rows * self.columns * self.copies


@dataclass(frozen=True)
class Ram:
    """A stage's requirements for one memory. The fabric determines which primitives it is built from."""

    depth: int
    width: int
    readers: int = 1
    loaded: bool = True
    """Whether the host fills it, over the load bus or as an ASIC's constants. See `on_the_bus`."""
    written: bool = False
    """Whether the datapath writes it."""
    pooled: bool = False
    """Whether it is one of many identical memories, which then share the registers of a registered load bus."""
    fixed: bool = field(default=False, repr=False)
    """Whether its contents are independent of training, so that even an ASIC that learns can make them constants."""

    @property
    def address_bits(self) -> int:
        return index_bits(self.depth)

    def style(self, fabric: Fabric) -> Style:
        if isinstance(fabric, AsicFabric):
            return _style_in_cells(self, fabric)
        return "registers" if self.depth == 1 else "lutram" if self.depth <= fabric.logic_depth else "bram"

    def on_the_bus(self, fabric: Fabric) -> bool:
        """Whether the host has to load it before a run."""
        return self.loaded and self.style(fabric) != "constant"

    def tiling(self, fabric: Fabric) -> Tiling:
        if isinstance(fabric, AsicFabric):
            return min(_macro_tilings(self, fabric), key=lambda tiling: _macros_um2(self, tiling, fabric))
        return _tile(self.depth, self.width, self.readers, fabric)

    def writes_from_its_pool(self, fabric: Fabric) -> bool:
        """Whether it is small enough to take writes directly from its pool's shared register, with no further copy."""
        return self.pooled and self.style(fabric) == "lutram" and self.banks(fabric) <= TILES_PER_COPY

    def banks(self, fabric: Fabric) -> int:
        """Return the number of slices in which the load bus writes one word."""
        return ceil_div(self.width, fabric.block_ram.load_bits) if self.loaded else 1


def _grid(depth: int, width: int, readers: int, shape: Shape, dual: bool) -> Tiling:
    copies = ceil_div(readers, 2) if dual else readers
    return Tiling(*shape, ceil_div(depth, shape[0]), ceil_div(width, shape[1]), copies, dual)


@lru_cache(maxsize=4096)
def _tile(depth: int, width: int, readers: int, fabric: Fabric) -> Tiling:
    options = [_grid(depth, width, readers, shape, False) for shape in fabric.block_ram.one_reader]
    options += [_grid(depth, width, readers, shape, readers > 1) for shape in fabric.block_ram.two_readers]
    return min(options, key=lambda tiling: tiling.tiles * _MUX_BITS_PER_TILE + tiling.rows * width * readers)


@lru_cache(maxsize=4096)
def _style_in_cells(ram: Ram, fabric: AsicFabric) -> Style:
    """Return the style that `hardware.memories` asks for if it is possible, and otherwise the smallest style."""
    bits, asked = ram.depth * ram.width, fabric.memories
    areas: dict[Style, float] = {}
    areas["registers" if ram.depth == 1 else "lutram"] = bits * _flip_flop_um2(ram.readers, fabric)
    if ram.depth > 1 and asked != "flip-flops" and (tilings := _macro_tilings(ram, fabric)):
        if asked == "sram":
            return "bram"
        areas["bram"] = min(_macros_um2(ram, tiling, fabric) for tiling in tilings)
    if ram.loaded and not ram.written and (ram.fixed or not fabric.learns):
        if asked == "constants":
            return "constant"
        if asked == "smallest" and ram.depth <= MOST_CONSTANT_WORDS:
            areas["constant"] = bits * ram.readers * _NANDS_PER_CONSTANT * fabric.library.nand2.area_um2
    return min(areas, key=areas.__getitem__)


def _flip_flop_um2(readers: int, fabric: AsicFabric) -> float:
    return fabric.library.flip_flop.area_um2 + readers * _NANDS_PER_READ * fabric.library.nand2.area_um2


def _macro_tilings(ram: Ram, fabric: AsicFabric) -> list[Tiling]:
    """Return a tiling for each usable macro. A memory that the datapath writes needs a macro with two ports."""
    return [
        _grid(ram.depth, ram.width, ram.readers, (tile.depth, tile.width), tile.dual and ram.readers > 1)
        for tile in fabric.tiles
        if tile.dual or not ram.written
    ]


def _macros_um2(ram: Ram, tiling: Tiling, fabric: AsicFabric) -> float:
    """Return the area of a tiling, with the register and the multiplexer after each row of macros."""
    behind = tiling.rows * ram.width * ram.readers * _flip_flop_um2(1, fabric)
    return tiling.tiles * fabric.tile(tiling.depth, tiling.width).area_um2 + behind
