# amaranth: UnusedElaboratable=no
"""Memories, and the load bus that fills them. They are tiled explicitly, so that synthesis has no choices to make.

A design that registers its broadcasts has a register at every port of a memory, so reads and writes keep their order.
The load bus has one more. That is safe, as the first read comes two cycles after the last load at the earliest.

On an ASIC a tile is an SRAM macro, distributed RAM is an array of flip-flops, and a memory may be a table of constants.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Const, Mux
from amaranth.lib.memory import Memory

from archsim.arith import index_bits
from archsim.schema.fabric import Fabric
from archsim.targets.circuit.rtl import standard_cells
from archsim.targets.circuit.rtl.arithmetic import select, skew
from archsim.targets.circuit.rtl.broadcast import copy
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, Timed, Unit, fit, unit
from archsim.targets.circuit.rtl.control import small_style
from archsim.targets.circuit.structure.broadcast import TILES_PER_COPY
from archsim.targets.circuit.structure.pipeline import Stage
from archsim.targets.circuit.structure.ram import Ram


class Piece(NamedTuple):
    """A tile of block RAM or a bank of distributed RAM, with the signals that drive it."""

    unit: Unit
    contents: list[int]
    data: Bits
    bits: slice
    """The part of `data` that it stores."""
    ports: dict[str, Bits]


def load_bus(fabric: Fabric) -> dict[str, int]:
    """Return the bit widths of the load bus's ports. The bus also has one enable for each stage."""
    return {"load_data": fabric.block_ram.load_bits, "load_address": 32, "load_bank": 16, "load_memory": 16}


def _array(c: Circuit, depth: int, width: int, attributes: dict[str, Any]) -> tuple[Any, Any]:
    c.m.submodules.words = words = Memory(shape=width, depth=depth, init=c.contents, attrs=attributes)
    write = words.write_port()
    c.drive(Cat(write.en, write.data), Cat(c.input("write"), c.input("data", width)))
    return words, write


def _lutram(c: Circuit, depth: int, width: int) -> None:
    if c.is_asic:
        standard_cells.flip_flops(c, depth, width)
        return
    words, write = _array(c, depth, width, {"ram_style": small_style(c)})
    read = words.read_port(domain="comb")
    c.drive(write.addr, c.input("write_address", range(depth)))
    c.drive(read.addr, c.input("address0", range(depth)))
    c.output("word0", c.register(read.data), 1)


def _tile(c: Circuit, depth: int, width: int, readers: int, collides: bool) -> None:
    """Build one tile of block RAM.

    With two readers, the first shares its port and its address with the writer. Neither reader is then enabled during a
    write, so synthesis need not emulate the result of such a read.

    `collides` says that a read may meet a write to the same address, in which case it returns the old word. This can
    happen only in a memory that the datapath writes.
    """
    words, write = _array(c, depth, width, {"ram_style": "block"} | ({} if collides else {"no_rw_check": 1}))
    read_at = c.fabric.block_ram.read_cycles + c.fabric.registers_broadcasts
    c.drive(write.addr, c.input("address0" if readers == 2 else "write_address", range(depth)))
    for reader in range(readers):
        read, enable = words.read_port(), c.input(f"read{reader}")
        c.drive(read.addr, c.input(f"address{reader}", range(depth)))
        c.drive(read.en, enable & ~write.en if readers == 2 else enable)
        c.output(f"word{reader}", c.delay(read.data, read_at - 1), read_at)


def _memory(c: Circuit, ram: Ram) -> None:
    if ram.style(c.fabric) == "constant":
        standard_cells.constants(c, ram)
        return
    enables, address, word, load = _write_port(c, ram)
    bus = c.fabric.block_ram.load_bits
    if ram.style(c.fabric) == "registers":
        banks = []
        for enable, (low, width) in zip(enables, _columns(ram, bus if ram.loaded else ram.width), strict=True):
            data, bits = _data(c, ram, word, low, width)
            banks.append(c.state(width, _part(c.contents or [0], 0, 1, low, width)[0], reset=False))
            c.set(banks[-1], data[bits], enable)
        words = [Timed(Cat(banks), 0)] * ram.readers
    else:
        addresses = [c.input(f"address{reader}", ram.address_bits) for reader in range(ram.readers)]
        if ram.style(c.fabric) == "lutram":
            words = _in_luts(c, ram, enables, address, word, addresses)
        else:
            words = _in_tiles(c, ram, enables, address, word, addresses, load)
    for reader, timed in enumerate(words):
        c.output(f"word{reader}", *timed)


def _placed(c: Circuit, pieces: Sequence[Piece], reads_only: bool = False) -> list[dict[str, Timed]]:
    """Place the pieces, and return the words that each one reads.

    With registered broadcasts, each group of pieces shares one registered copy of every input signal. With
    `reads_only`, only the read address is copied.
    """
    wait, words = int(c.fabric.registers_broadcasts), []
    for first in range(0, len(pieces), TILES_PER_COPY):
        group = pieces[first : first + TILES_PER_COPY]
        signals = {id(bits): bits for piece in group for bits in (piece.data, *piece.ports.values())}
        copied = {id(piece.ports["address0"]) for piece in group} if reads_only else signals
        later = {key: copy(c, bits) if wait and key in copied else bits for key, bits in signals.items()}
        for piece in group:
            ports = {name: later[id(bits)] for name, bits in piece.ports.items()}
            own = c.place(piece.unit, contents=piece.contents, data=later[id(piece.data)][piece.bits], **ports)
            words.append({name: Timed(word.bits, word.at + wait) for name, word in own.items()})
    return words


def _data(c: Circuit, ram: Ram, word: Bits, low: int, width: int) -> tuple[Bits, slice]:
    """Return a piece's write data and its slice of it. If only the load bus writes, all pieces read that bus."""
    if ram.written:
        return word[low : low + width], slice(None)
    low %= c.fabric.block_ram.load_bits
    return word, slice(low, low + width)


def _load_widths(c: Circuit, ram: Ram) -> dict[str, int]:
    """Return the bit widths of the load bus's fields that this memory reads."""
    data = min(c.fabric.block_ram.load_bits, ram.width)
    return {"load_bank": index_bits(ram.banks(c.fabric)), "load_address": ram.address_bits, "load_data": data}


def _write_port(c: Circuit, ram: Ram) -> tuple[list[Bits], Bits, Bits, Bits]:
    """Return the bank enables, address and data from the datapath or the load bus, and a flag for loading."""
    if ram.written:
        write, address, word = c.input("write"), c.input("write_address", ram.address_bits), c.input("data", ram.width)
        c.wake(write)
        if not ram.loaded:
            return [write], address, word, Const(0, 1)
    banks = ram.banks(c.fabric)
    fields = [c.input(name, width) for name, width in _load_widths(c, ram).items()]
    load = c.input("load")
    c.wake(load)
    if c.fabric.registers_broadcasts:
        load, fields = copy(c, load), fields if ram.pooled else [copy(c, bits) for bits in fields]
    bank, load_address, load_data = fields
    loads = [load & (bank == index) for index in range(banks)]
    if not ram.written:
        return [c.wire(enable) for enable in loads], load_address, load_data, load
    enables, load_word = [c.wire(enable | write) for enable in loads], load_data.replicate(banks)[: ram.width]
    return enables, c.wire(Mux(load, load_address, address)), c.wire(Mux(load, load_word, word)), load


def _columns(ram: Ram, width: int) -> list[tuple[int, int]]:
    """Return the lowest bit and the width of each column into which a word is cut."""
    return [(low, min(width, ram.width - low)) for low in range(0, ram.width, width)]


def _part(words: Sequence[int], first: int, depth: int, low: int, width: int) -> list[int]:
    return [word >> low & (1 << width) - 1 for word in words[first : first + depth]]


def _in_luts(
    c: Circuit, ram: Ram, enables: list[Bits], address: Bits, word: Bits, addresses: list[Bits]
) -> list[Timed]:
    columns, words = _columns(ram, c.fabric.block_ram.load_bits if ram.loaded else ram.width), []
    for read_address in addresses:
        pieces = [
            Piece(
                unit(_lutram, ram.depth, width),
                _part(c.contents, 0, ram.depth, low, width),
                *_data(c, ram, word, low, width),
                {"write": enable, "write_address": address, "address0": read_address},
            )
            for (low, width), enable in zip(columns, enables, strict=True)
        ]
        banks = [bank["word0"] for bank in _placed(c, pieces, ram.writes_from_its_pool(c.fabric))]
        words.append(Timed(Cat(bank.bits for bank in banks), banks[0].at))
    return words


def _in_tiles(
    c: Circuit, ram: Ram, enables: list[Bits], address: Bits, word: Bits, addresses: list[Bits], load: Bits
) -> list[Timed]:
    tiling, bus = ram.tiling(c.fabric), c.fabric.block_ram.load_bits
    inner = index_bits(tiling.depth)
    writes = [[c.wire(enable & (address[inner:] == row)) for enable in enables] for row in range(tiling.rows)]
    words, share = [], 1 + tiling.dual
    for readers in (addresses[first : first + share] for first in range(0, ram.readers, share)):
        ports = {f"address{port}": read_address[:inner] for port, read_address in enumerate(readers)}
        if len(readers) == 2:
            ports["address0"] = c.wire(Mux(load, address[:inner], readers[0][:inner]))
        else:
            ports["write_address"] = address[:inner]
        pieces = []
        for row in range(tiling.rows):
            reads = {
                f"read{port}": c.wire(c.input("read") & (bits[inner:] == row)) for port, bits in enumerate(readers)
            }
            pieces += [
                Piece(
                    unit(standard_cells.macro, tiling.depth, tiling.width, width, len(readers))
                    if c.is_asic and c.library.prefix
                    else unit(_tile, tiling.depth, width, len(readers), ram.written),
                    _part(c.contents, row * tiling.depth, tiling.depth, low, width),
                    *_data(c, ram, word, low, width),
                    {"write": writes[row][low // bus if ram.loaded else 0], **ports, **reads},
                )
                for low, width in _columns(ram, tiling.width)
            ]
        tiles = _placed(c, pieces)
        rows = [tiles[first : first + tiling.columns] for first in range(0, len(tiles), tiling.columns)]
        for port, read_address in enumerate(readers):
            arrival = tiles[0][f"word{port}"].at
            options = [Cat(tile[f"word{port}"].bits for tile in row) for row in rows]
            chosen = select(c, options, skew(c, c.delay(read_address[inner:], arrival)))
            words.append(Timed(chosen.bits, arrival + chosen.at))
    return words


def read_cycles(c: Circuit, ram: Ram) -> int:
    """Return the cycles from an address to its word, as measured on the circuit that is built."""
    return c.times(unit(_memory, ram))["word0"]


def place_ram(
    c: Circuit,
    ram: Ram,
    addresses: Sequence[Bits],
    contents: Sequence[int] = (),
    label: str | None = None,
    **ports: Bits,
) -> list[Bits]:
    """Place a memory, and return the word for each of `addresses`."""
    reads = {f"address{reader}": address for reader, address in enumerate(addresses)}
    words = c.place(unit(_memory, ram), label=label, contents=contents, **reads, **ports)
    return [word.bits for word in words.values()]


class Memories:
    """A stage's memories. The load bus selects each one by its index in the stage."""

    def __init__(self, c: Circuit, stage: Stage, fire: Bits = None) -> None:
        self._c, self._stage, self._fire = c, stage, fire
        self._rams = stage.memories
        self._pooled = 0
        self._pool: dict[str, Bits] = {}

    def cycles(self, name: str) -> int:
        return read_cycles(self._c, self._rams[name])

    def constant(self, name: str) -> Bits:
        return self.read(name, [], 0)[0]

    def word(self, name: str, address: Bits, at: int, **write: Bits) -> Bits:
        """Return the word at `address`, which arrives `at` cycles after the active cycle."""
        return self.read(name, [self._c.delay(address, self.asked_at(name, at))], at, **write)[0]

    def asked_at(self, name: str, at: int) -> int:
        return at - self.cycles(name)

    def read(self, name: str, addresses: Sequence[Bits], at: int, **ports: Bits) -> list[Bits]:
        """Return the words that arrive `at` cycles after the active cycle. `addresses` are timed for `asked_at`."""
        c, ram = self._c, self._rams[name]
        if ram.style(c.fabric) == "bram":
            ports["read"] = c.flag(self._fire, self.asked_at(name, at))
        if ram.on_the_bus(c.fabric):
            ports |= {field: c.input(field, width) for field, width in load_bus(c.fabric).items()}
            chosen = fit(ports["load_memory"], index_bits(len(self._rams))) == list(self._rams).index(name)
            ports["load"] = c.input(f"load_{self._stage.name}") & chosen
            if ram.pooled and c.fabric.registers_broadcasts:
                ports |= self._pooled_bus(ram, ports)
        contents = c.library.images.get((self._stage.name, name), ())
        if c.is_asic and c.library.prefix and ram.style(c.fabric) != "constant":
            contents = ()  # On an ASIC, only a table of constants has contents at power-up.
        return place_ram(c, ram, addresses, contents, f"{name}_memory", **ports)

    def _pooled_bus(self, ram: Ram, bus: dict[str, Bits]) -> dict[str, Bits]:
        """Return the load bus one cycle later, from a register that this memory shares with its neighbours."""
        if self._pooled % TILES_PER_COPY == 0:
            self._pool = {name: copy(self._c, bus[name][:bits]) for name, bits in _load_widths(self._c, ram).items()}
        self._pooled += 1
        return self._pool
