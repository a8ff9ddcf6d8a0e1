"""The fabric of an ASIC, which is derived from its cell library."""

from functools import lru_cache

from archsim.arith import ceil_div
from archsim.schema.fabric import AsicFabric, BlockRam, Carry, Dsp, Tile
from archsim.schema.hardware import MemoryChoice
from archsim.schema.library import Library, Macro

_LEAST_LOAD_BITS = 32
_PLAIN_ADDERS = Carry(compare_luts_per_bit=1, compare_luts=0, subtract_luts=0)
_MULTIPLIER = Dsp(a_bits=34, b_bits=34, sum_bits=128, cycles=3, holds="nothing")
"""An ASIC's multiplier, which is wide enough for every operand. Its operands, product and sum are registered."""


def fabric_of(library: Library, memories: MemoryChoice, learns: bool) -> AsicFabric:
    """Return a library's fabric. Equal fabrics are one object, which makes the search's cache lookups fast."""
    return _fabric(library.model_dump_json(), memories, learns)


@lru_cache(maxsize=256)
def _fabric(figures: str, memories: MemoryChoice, learns: bool) -> AsicFabric:
    library = Library.model_validate_json(figures)
    tiles = tuple(
        Tile(name=macro.cell, depth=macro.words, width=macro.bits, area_um2=macro.area_um2, dual=_is_dual(macro))
        for macro in library.macros
        if macro.ports[0] == "rw" and macro.pins
    )
    widest = max((tile.width for tile in tiles), default=1)
    load_bits = widest * ceil_div(_LEAST_LOAD_BITS, widest)
    tiles = _usable(tiles, load_bits)
    macros = BlockRam(
        one_reader=tuple((tile.depth, tile.width) for tile in tiles if not tile.dual),
        two_readers=tuple((tile.depth, tile.width) for tile in tiles if tile.dual),
        tiles_per_block=1,
        read_cycles=2,
        load_bits=load_bits,
    )
    return AsicFabric(
        name=library.name,
        lut_inputs=6,
        carry=_PLAIN_ADDERS,
        block_ram=macros,
        dsp=_MULTIPLIER,
        tiles=tiles,
        library=library,
        memories=memories,
        learns=learns,
    )


def _is_dual(macro: Macro) -> bool:
    return len(macro.ports) > 1 and "r" in macro.ports[1]


def _usable(tiles: tuple[Tile, ...], load_bits: int) -> tuple[Tile, ...]:
    """Keep one macro per shape that suits the load bus and addressing, preferring two ports and then a small area."""
    by_shape: dict[tuple[int, int], Tile] = {}
    for tile in sorted(tiles, key=lambda tile: (not tile.dual, tile.area_um2)):
        if load_bits % tile.width == 0 and tile.depth.bit_count() == 1:
            by_shape.setdefault((tile.depth, tile.width), tile)
    return tuple(by_shape.values())
