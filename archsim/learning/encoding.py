"""Scaling and encoding the training rows. The last encoding is remembered, so that a sweep over the model shares it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.learning.first_pass import FirstPass
from archsim.learning.learner import Learner
from archsim.learning.model import Model
from archsim.learning.scaling import Scaler
from archsim.schema.limits import MAX_ARRAY_BYTES
from archsim.schema.workload import Rows

_CACHE_BYTES = 2**28


@dataclass
class _Last:
    """A cache of the last encoding and of other rows under the same encoder, so that a sweep encodes only once."""

    key: object = None
    scaler: Scaler | None = None
    encoding: FirstPass | None = None
    others: dict[Rows, NDArray[np.signedinteger]] = field(default_factory=dict)


_last = _Last()


def encode(algorithm: Learner, rows: Rows, classes: int, rng: np.random.Generator) -> tuple[Scaler, FirstPass]:
    """Return the scaler and the first pass, from the cache if possible. `rng` must follow from the algorithm's seed."""
    global _last
    key, last = (rows, classes, type(algorithm), algorithm.encoding_key()), _last
    if last.scaler and last.encoding and last.key == key:
        return last.scaler, last.encoding
    del last
    forget()
    check_size(algorithm, len(rows), rows.x.shape[1])
    scaler = algorithm.scaler(rows)
    encoding = algorithm.first_pass(scaler(rows.x), rows.y, classes, rng)
    if encoding.queries.nbytes <= _CACHE_BYTES:
        encoding.queries.flags.writeable = False
        _last = _Last(key, scaler, encoding)
    return scaler, encoding


def queries_of(model: Model, rows: Rows) -> NDArray[np.signedinteger]:
    """Return `model.queries(rows.x)`, which is cached while the model's encoder is the last one fitted."""
    last = _last
    if last.encoding is None or last.encoding.encoder is not model.encoder:
        return model.queries(rows.x)
    if rows in last.others:
        return last.others[rows]
    queries = model.queries(rows.x)
    if sum(kept.nbytes for kept in (last.encoding.queries, queries, *last.others.values())) <= _CACHE_BYTES:
        queries.flags.writeable = False
        last.others[rows] = queries
    return queries


def forget() -> None:
    global _last
    _last = _Last()


def check_size(algorithm: Learner, rows: int, features: int) -> None:
    row_bytes, feature_bytes = algorithm.encoding_bytes
    for count, size, what in ((rows, row_bytes, "rows"), (features, feature_bytes, "features")):
        if (needed := count * size * algorithm.dim) > MAX_ARRAY_BYTES:
            raise InputError(
                f"{count:,} {what} at algorithm.dim={algorithm.dim} need {needed / 2**30:.1f} GiB to encode; "
                f"the limit is {MAX_ARRAY_BYTES // 2**30} GiB, so lower algorithm.dim or use fewer {what}"
            )
