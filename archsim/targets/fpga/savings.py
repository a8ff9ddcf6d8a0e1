"""The methods through which a stage's model says where constants let synthesis remove logic."""

from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import NO_CELLS, Cells


class Savings:
    """An FPGA loads its memories, so nothing is saved. An ASIC's mapper overrides these methods."""

    def is_wired(self, ram: Ram) -> bool:
        """Return whether a memory is one constant word, which an ASIC merges into the logic that reads it."""
        return False

    def merged(self, ram: Ram, bits: int, copies: int, block: Cells, groups: int = 1) -> Cells:
        """Return what an ASIC saves on `copies` of a block that differ only in `bits` constant bits of `ram`.

        There are `groups` such sets of copies. Add the result to the cells of all the copies.
        """
        return NO_CELLS

    def merged_trees(
        self, ram: Ram, bits: int, copies: int, terms: int, term_bits: int, limit: int, signs: bool, zeroes: bool
    ) -> Cells:
        """Return what an ASIC saves on copies of a `tree` that has `bits` constant bits for each term.

        With `zeroes`, a term is 0 if its constant bits are 0.
        """
        return NO_CELLS

    def merged_products(
        self, ram: Ram, weight_bits: int, input_bits: int, lanes: int, outputs: int, each: Cells, odd: bool = False
    ) -> Cells:
        """Return what an ASIC saves on a `multiplier` or `mac` with a constant weight for each lane and output.

        With `odd`, a stored weight w stands for 2w + 1.
        """
        return NO_CELLS

    def merged_accumulator(self, bits: int, signs: bool = False) -> Cells:
        """Return what an ASIC saves on an `accumulator` whose every term starts a new sum."""
        return NO_CELLS

    def merged_bias(self, ram: Ram, bits: int, kept_bits: int) -> Cells:
        """Return what an ASIC saves on an adder of a word of `ram`, of whose sum only the top `kept_bits` are used."""
        return NO_CELLS

    def merged_weights(self, ram: Ram, weight_bits: int, copies: int, terms: int) -> Cells:
        """Return what an ASIC saves beyond `merged_trees`, if the signed terms are the odd weights in `ram`."""
        return NO_CELLS
