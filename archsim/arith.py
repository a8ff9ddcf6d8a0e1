"""Integer arithmetic for sizes and widths."""

from collections.abc import Iterable


def ceil_div(count: int, size: int) -> int:
    """How many pieces of `size` hold `count` things."""
    return -(-count // size)


def index_bits(count: int) -> int:
    """Bits that tell `count` things apart; also the depth of a binary tree over them."""
    return (count - 1).bit_length()


def signed_bits(magnitude: int) -> int:
    """Bits of two's complement that hold every value from `-magnitude` to `magnitude`."""
    return magnitude.bit_length() + 1


def known_sum(values: Iterable[float | None]) -> float | None:
    """None stands for unknown, and one unknown term makes the sum unknown."""
    terms = list(values)
    return None if None in terms else sum(term for term in terms if term is not None)
