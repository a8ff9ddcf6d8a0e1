"""The host's step after the first pass: normalize, decorrelate, compress and round (LookHD paper, section IV)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.learning.datapath import Datapath
from archsim.learning.memory import Memory

_DITHER = 3.0
"""The largest offset of `steadied`, in standard deviations of the differences between the classes."""


@dataclass(frozen=True, eq=False)
class Compressed:
    memory: Memory
    classes: NDArray[np.float64]
    """The real-valued class vectors before rounding. `compress` scales them to unit length."""
    class_length: float
    """The length of a unit class vector, in the master copy's units."""
    saturations: int


def compress(sums: NDArray[np.int64], keys: NDArray[np.int8], path: Datapath, decorrelate: bool) -> Compressed:
    classes = _unit(sums.astype(np.float64))
    if decorrelate:
        average = _unit(classes.mean(axis=0))
        classes = _unit(classes - np.outer((classes * average).sum(axis=1), average))
    return master_copy(classes, keys, path)


def steadied(start: Compressed, queries: NDArray[np.signedinteger], rng: np.random.Generator) -> Compressed:
    """Return `start` with its classes' mean replaced by random offsets, which change no answer before rounding.

    Dimensions in which the queries mostly agree get nearly the same updates. If they also start at similar values, they
    cross a narrow model's rounding threshold together, and a class's score for every row jumps by more than its lead.
    The offsets make them cross one by one. In a compressed model they would only be cross-talk, and are left out.
    """
    path, classes = start.memory.datapath, start.classes - start.classes.mean(axis=0)
    if not path.compressed:
        real = queries.astype(np.float32)
        squares = np.einsum("ij,ij->j", real, real, dtype=np.float64) / len(real)
        agreement = np.abs(queries.mean(axis=0)) / np.sqrt(np.where(squares > 0, squares, 1))
        classes += _DITHER * np.sqrt(np.mean(classes**2)) * agreement * rng.uniform(-1, 1, path.dim)
    return master_copy(classes, start.memory.keys, path)


def master_copy(classes: NDArray[np.float64], keys: NDArray[np.int8], path: Datapath) -> Compressed:
    """Round real class vectors to the integers of the master copy, all at one scale."""
    vectors = _superpose(classes, keys)
    # Full scale is 4 to 6 standard deviations. That leaves room for retraining, without wasting a narrow model's few
    # values.
    limit = 2 ** (path.master_bits - 1)
    deviation = float(np.sqrt(np.mean(vectors**2))) or 1.0
    length = limit / (min(6, max(4, path.model_bits)) * deviation)
    exact = np.rint(vectors * length)
    master = np.clip(exact, -limit, limit - 1)
    return Compressed(Memory(path, master.astype(np.int32), keys), classes, length, int((master != exact).sum()))


def rounded(values: NDArray[np.float64], step: float, limit: int) -> NDArray[np.int64]:
    """Return `values` as whole numbers of steps, clipped to -limit to limit."""
    return np.asarray(np.clip(np.rint(values / step), -limit, limit), np.int64)


def noise_to_signal(classes: NDArray[np.float64], keys: NDArray[np.int8], queries: NDArray[np.signedinteger]) -> float:
    """Return the cross-talk in all scores over the best uncompressed score, both RMS over `queries` (equation 5)."""
    keyed = (_superpose(classes, keys)[:, None, :] * keys).reshape(-1, classes.shape[1])[: len(classes)]
    real = queries.astype(np.float64)
    signal, noise = (real @ classes.T).max(axis=1), real @ (keyed - classes).T
    return float(np.sqrt(np.mean(noise**2) / (np.mean(signal**2) or 1.0)))


def _superpose(classes: NDArray[np.float64], keys: NDArray[np.int8]) -> NDArray[np.float64]:
    """Bind each class to its key, and add the classes of each vector (equation 4)."""
    bound = classes * keys[np.arange(len(classes)) % len(keys)]
    return np.add.reduceat(bound, np.arange(0, len(classes), len(keys)))


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths = np.sqrt((vectors**2).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.where(lengths > 1e-9, lengths, np.inf))
