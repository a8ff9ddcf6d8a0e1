"""What synthesis saves where copies of a block have equal inputs, or constant ones. Each saving is a negative `Cells`.

A column of a table of constants with n words is one of 2**n functions of its address. So in a shallow table many
columns are equal, and so are the blocks that they drive. The values are taken to be random.
"""

import math
from functools import lru_cache

from archsim.targets.asic.gates import Gates
from archsim.targets.asic.mapper import GateMapper, distinct
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import Cells

_remembered = lru_cache(maxsize=4096)

_ZERO_BITS = 0.25
"""The share of the bits of a product with a constant that are always 0, or copies of its sign."""
_ODD_ROW = 0.75
"""The share of one row of a multiplier that is saved if the row's bit of the weight is always 1."""
_HALF_ADDER = 1 / 3
"""The area of an adder's bit that has one constant operand, as a share of a whole bit."""
_CARRY = 1 / 3
"""The area of an adder's bit of which only the carry is used, as a share of a whole bit."""


class MergingMapper(GateMapper):
    def is_wired(self, ram: Ram) -> bool:
        return ram.depth == 1 and self._is_constant(ram)

    def _is_constant(self, ram: Ram) -> bool:
        return ram.style(self.fabric) == "constant"

    def _kinds(self, ram: Ram, bits: int, copies: int) -> float:
        """Return how many of the copies differ, if each reads `bits` bits of the memory."""
        return distinct(copies, (ram.depth * bits) ** self.factors.area.variety) if self._is_constant(ram) else copies

    def _varying(self, ram: Ram) -> float:
        """Return the share of a memory's output bits that are not the same in all of its words."""
        return 1 - 0.5 ** (ram.depth - 1) if self._is_constant(ram) else 1

    def merged(self, ram: Ram, bits: int, copies: int, block: Cells, groups: int = 1) -> Cells:
        return (Gates() + block).scaled(groups * (self._kinds(ram, bits, copies) - copies))

    @_remembered
    def merged_trees(
        self, ram: Ram, bits: int, copies: int, terms: int, term_bits: int, limit: int, signs: bool, zeroes: bool
    ) -> Cells:
        saved = Gates()
        if not self._is_constant(ram):
            return saved
        while terms > 1:
            (pairs, odd), wider = divmod(terms, 2), min(term_bits + 1, limit)
            # A term whose bits of the table are all 0 needs no adder, and two such terms no register either.
            present = -math.expm1(-math.log(2) * ram.depth * bits) if zeroes else 1
            bits, kinds = 2 * bits, self._kinds(ram, 2 * bits, copies)
            adder, signing = Gates() + self.adder(term_bits + signs), self.xors((term_bits + 1) * signs)
            saved += adder.scaled(pairs * (kinds * present**2 - copies))
            saved += signing.scaled(pairs * (kinds * (ram.depth > 1) - copies))
            saved += Gates(ff=wider).scaled(pairs * (kinds * (1 - (1 - present) ** 2) - copies))
            sign_bits = pairs * copies * signs
            saved += Gates(ff=1).scaled(self._kinds(ram, 1, sign_bits) - sign_bits)
            terms, term_bits = pairs + odd, wider
        return saved

    def merged_products(
        self, ram: Ram, weight_bits: int, input_bits: int, lanes: int, outputs: int, each: Cells, odd: bool = False
    ) -> Cells:
        kinds = self._kinds(ram, weight_bits, outputs)
        weights = round(lanes * kinds * weight_bits)
        operands = lanes * ((kinds - 1) * input_bits + kinds * odd) + weights - self._kinds(ram, 1, weights)
        saved = self.merged(ram, weight_bits, outputs, each, lanes) + Gates(ff=1).scaled(-operands)
        if odd and self._is_constant(ram) and not self.is_wired(ram):
            saved += self.array_of_adders(1, input_bits).scaled(-_ODD_ROW * lanes * kinds)
        if self.is_wired(ram):
            # Half of a constant's bits are 0, and the first that is not needs no adder.
            rows = weight_bits + odd
            gone = self.array_of_adders(rows, input_bits).scaled(1 - max(0, rows / 2 - 0.75) / rows)
            saved += gone.scaled(-lanes * kinds)
            saved += Gates(ff=2 * (rows + input_bits)).scaled(-lanes * kinds * _ZERO_BITS)
        return saved

    @_remembered
    def merged_accumulator(self, bits: int, signs: bool = False) -> Cells:
        adder = Gates() + self.adder(bits + signs)
        return adder.scaled(_HALF_ADDER * signs - 1) + self.nands(-bits) + self.xors(-bits * signs)

    @_remembered
    def merged_bias(self, ram: Ram, bits: int, kept_bits: int) -> Cells:
        varying, kept = self._varying(ram), min(1, kept_bits / bits)
        left = (varying + (1 - varying) * _HALF_ADDER) * (kept + (1 - kept) * _CARRY)
        return (Gates() + self.adder(bits)).scaled(left - 1)

    @_remembered
    def merged_weights(self, ram: Ram, weight_bits: int, copies: int, terms: int) -> Cells:
        # Only the first adders that `merged_trees` leaves can shrink.
        bits, kinds = weight_bits + 1, self._kinds(ram, 2 * weight_bits, copies)
        # A sum of two odd weights is even, so no register of the tree holds a lowest bit.
        saved = Gates(ff=1).scaled(kinds * (1 - terms))
        # A bit of the first adders is a whole adder only if it varies in both weights.
        first = Gates() + self.adder(bits + 1) + self.xors((bits + 1) * (ram.depth > 1))
        return saved + first.scaled(terms // 2 * kinds * (self._varying(ram) ** 2 - 1))
