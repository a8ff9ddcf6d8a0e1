"""The datapath's widths. They follow from worst-case ranges, so no sum can overflow."""

from dataclasses import dataclass

from archsim.arith import ceil_div, index_bits

STEP_BITS = 3
"""The bit width of an update's shift. An update is the query shifted left by 0 to 7 places."""

_MASTER_HEADROOM_BITS = 12
"""The master copy's bits above a typical query element, so that the smallest step is a few thousandths of a class."""


@dataclass(frozen=True)
class Datapath:
    dim: int
    classes: int
    per_vector: int
    """The number of classes that share one model vector. Class `j` is in vector `j // per_vector`."""
    query_bits: int
    """The bit width of a query element. With one bit, every element is +1 or -1."""
    model_bits: int
    master_bits: int
    """The bit width of the master copy, which retraining updates. The model is its top `model_bits`."""
    step_bits: int = STEP_BITS

    @property
    def vectors(self) -> int:
        return ceil_div(self.classes, self.per_vector)

    @property
    def compressed(self) -> bool:
        return self.per_vector > 1

    @property
    def product_bits(self) -> int:
        """The bit width of a query element times a weight, which has one bit more than the model stores."""
        return self.query_bits + self.model_bits

    @property
    def score_bits(self) -> int:
        """The bit width of a score, with one bit to spare for subtracting the margin."""
        return self.product_bits + index_bits(self.dim) + 1

    @property
    def class_bytes(self) -> int:
        """The size of the class vectors, and of their keys if they are compressed."""
        keys = self.per_vector if self.compressed else 0
        return ceil_div(self.dim * (self.vectors * self.model_bits + keys), 8)


def binary_datapath(dim: int, classes: int, model_bits: int) -> Datapath:
    """Return the datapath for queries whose elements are +1 or -1."""
    master_bits = max(model_bits, _MASTER_HEADROOM_BITS)
    return Datapath(dim, classes, 1, 1, model_bits, master_bits, STEP_BITS + (master_bits > _MASTER_HEADROOM_BITS))


def integer_datapath(
    dim: int, classes: int, model_bits: int, query_bits: int, typical_bits: int, classes_per_vector: int = 1
) -> Datapath:
    """Return the datapath for queries whose elements fit `query_bits`, and mostly have about `typical_bits`."""
    # Use as few vectors as the limit allows, and fill them evenly: 26 classes with a limit of 12 become 9, 9 and 8.
    per_vector = ceil_div(classes, ceil_div(classes, classes_per_vector))
    return Datapath(
        dim, classes, per_vector, query_bits, model_bits, max(model_bits, typical_bits + _MASTER_HEADROOM_BITS)
    )
