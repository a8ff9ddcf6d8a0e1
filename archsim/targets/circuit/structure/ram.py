"""Memories, and how they are cut into a fabric's primitives."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from archsim.arith import ceil_div, index_bits
from archsim.schema.fabric import Fabric, Shape
from archsim.targets.circuit.structure.broadcast import TILES_PER_COPY

_MUX_BITS_PER_TILE = 256
"""The exchange rate between a tile and the multiplexer inputs that a shallower shape needs."""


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
    """What a stage needs of a memory. The fabric decides what it is made of."""

    depth: int
    width: int
    readers: int = 1
    loaded: bool = True
    """Filled by the host over the load bus."""
    written: bool = False
    """Written by the datapath."""
    pooled: bool = False
    """One of many like memories of a stage. If broadcasts are registered, several share a register of the load bus."""

    @property
    def address_bits(self) -> int:
        return index_bits(self.depth)

    def style(self, fabric: Fabric) -> Literal["registers", "lutram", "bram"]:
        return "registers" if self.depth == 1 else "lutram" if self.depth <= fabric.logic_depth else "bram"

    def tiling(self, fabric: Fabric) -> Tiling:
        return _tile(self.depth, self.width, self.readers, fabric)

    def writes_from_its_pool(self, fabric: Fabric) -> bool:
        """Whether it is so small that it needs no register of its own behind the shared one."""
        return self.pooled and self.style(fabric) == "lutram" and self.banks(fabric) <= TILES_PER_COPY

    def banks(self, fabric: Fabric) -> int:
        """Slices of a word that the load bus writes one at a time."""
        return ceil_div(self.width, fabric.block_ram.load_bits) if self.loaded else 1


@lru_cache(maxsize=4096)
def _tile(depth: int, width: int, readers: int, fabric: Fabric) -> Tiling:
    def grid(shape: Shape, dual: bool) -> Tiling:
        copies = ceil_div(readers, 2) if dual else readers
        return Tiling(*shape, ceil_div(depth, shape[0]), ceil_div(width, shape[1]), copies, dual)

    options = [grid(shape, False) for shape in fabric.block_ram.one_reader]
    options += [grid(shape, readers > 1) for shape in fabric.block_ram.two_readers]
    return min(options, key=lambda tiling: tiling.tiles * _MUX_BITS_PER_TILE + tiling.rows * width * readers)
