"""The arrays of a plug-in's encoder: their widths, and bit errors in them."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.plugin.learning import BitErrors, Encoder
from archsim.plugin.values import InputError, nearest

Array = NDArray[Any]


def total_bits(encoder: Encoder, declared: Mapping[str, int], tables: Mapping[str, int]) -> int:
    """Return the number of bits that the encoder stores."""
    widths = _widths(encoder, declared, tables)
    return sum(values.size * widths[name] for name, values in _arrays(encoder).items())


def _arrays(encoder: Encoder) -> dict[str, Array]:
    """Return every array of numbers in the encoder, by name."""
    found: dict[str, Array] = {}
    _mapped(encoder, found.setdefault)
    return found


def _widths(encoder: Encoder, declared: Mapping[str, int], tables: Mapping[str, int]) -> dict[str, int]:
    """Return each array's bit width: the `declared` one, else that in `tables` if it fits, else the smallest."""
    found = {}
    for name, values in _arrays(encoder).items():
        found[name] = declared[name] if name in declared else max(_least_bits(values), tables.get(name, 0))
    return found


def corrupted(
    encoder: Encoder, features: int, declared: Mapping[str, int], tables: Mapping[str, int], errors: BitErrors
) -> Encoder:
    widths = _widths(encoder, declared, tables)

    def flipped(name: str, values: Array) -> Array:
        least, bits = _least_bits(values), widths[name]
        if not bits:
            return values
        if not least <= bits <= 64 or (bits != least and not _is_whole(values)):
            needed = f"{least} to 64" if _is_whole(values) else least
            raise InputError(f"stored_bits gives {name} {bits} bits; its values take {needed}, or 0 for no errors")
        wrong = _flipped(values.ravel(), bits, errors).reshape(values.shape)
        return _usable(values, wrong, name, partial(_runs, encoder, features, name))

    changed: Encoder = _mapped(encoder, flipped)
    if unknown := sorted(declared.keys() - widths.keys()):
        raise InputError(
            f"stored_bits names {unknown[0]!r}, which is not an array of the encoder; {nearest(unknown[0], widths)}"
        )
    if widths:
        listed = ", ".join(f"{name} {bits}" for name, bits in widths.items())
        errors.notes.append(f"bit errors affect the encoder's arrays at these bit widths: {listed}")
    return changed


def _mapped(value: Any, change: Callable[[str, Array], Array], name: str = "") -> Any:
    """Return `value` with `change` applied to each array. Nested arrays have dotted names, like `layers.0.weights`."""

    def part(key: object, own: Any) -> Any:
        return _mapped(own, change, f"{name}.{key}".removeprefix("."))

    if isinstance(value, np.ndarray):
        return change(name, value) if value.size and value.dtype.kind in "biufc" else value
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{own.name: part(own.name, getattr(value, own.name)) for own in fields(value) if own.init}
        )
    if isinstance(value, dict):
        return {key: part(key, own) for key, own in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([part(index, own) for index, own in enumerate(value)])
    return value


def _is_whole(values: Array) -> bool:
    """Return whether all values are integers. An encoder may keep them in floating point for speed."""
    return values.dtype.kind != "c" and bool((np.abs(values) < 2.0**53).all() and (values % 1 == 0).all())


def _is_bipolar(values: Array) -> bool:
    return values.dtype.kind in "if" and bool((np.abs(values) == 1).all())


def _least_bits(values: Array) -> int:
    if not _is_whole(values):
        return 8 * values.real.itemsize
    low, high = int(values.min()), int(values.max())
    if _is_bipolar(values):
        return 1
    return max(~low, high, 0).bit_length() + 1 if low < 0 else max(1, high.bit_length())


def _flipped(values: Array, bits: int, errors: BitErrors) -> Array:
    """Return the one-dimensional `values` with bit errors. They are in two's complement if any is negative."""
    if not _is_whole(values):
        return errors.signed(values.view(f"i{bits // 8}"), bits).view(values.dtype)
    if bits == 1 and _is_bipolar(values):
        return errors.bipolar(values)
    wrong = (errors.signed if values.min() < 0 else errors.unsigned)(values.astype(np.int64), bits)
    return wrong.astype(values.dtype) if (wrong.astype(values.dtype) == wrong).all() else wrong


def _usable(values: Array, wrong: Array, name: str, runs: Callable[[Array], bool]) -> Array:
    """Return the corrupted array `wrong`, adjusted so that the encoder `runs` with it."""
    if _is_whole(values) and not all(runs(np.full_like(wrong, extreme)) for extreme in (wrong.min(), wrong.max())):
        # The array holds indices, and the bit errors have moved some beyond their table's end, so they wrap around.
        low, high = int(values.min()), int(values.max())
        wrong = ((wrong.astype(np.int64) - low) % (high - low + 1) + low).astype(values.dtype)
    ascending = values.ndim and (values[..., 1:] >= values[..., :-1]).all()
    if ascending and (name == "edges" or not runs(wrong)):
        # The array holds thresholds. A binary search needs them sorted, and sorting changes no value's level.
        wrong = np.sort(wrong)
    if not runs(wrong):
        raise InputError(f"the encoder fails with bit errors in its {name}; to protect it, give it 0 stored_bits")
    return wrong


def _runs(encoder: Encoder, features: int, name: str, other: Array) -> bool:
    """Return whether a row can be encoded with `other` in place of the array `name`."""
    try:
        _mapped(encoder, lambda own, values: other if own == name else values)(np.zeros((1, features), np.uint16))
    except Exception:
        return False
    return True
