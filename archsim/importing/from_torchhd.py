"""Torchhd's encoders with their `Centroid`.

An encoder is the user's own code around Torchhd's embeddings. archsim therefore runs a few rows through it, and picks
the form that gives the same queries from those embeddings.
"""

import contextlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torchhd import embeddings
from torchhd.models import Centroid

from archsim.algorithms.imported.record import MAX_LEVELS
from archsim.errors import InputError
from archsim.importing.dense import Layers
from archsim.importing.fitted import Fitted, Floats, Form, Index, unsupported
from archsim.importing.projection import Signs, Sinusoid
from archsim.importing.record import Record

_PROBED_VALUES, _PROBED_ROWS = 2**17, (8, 512)
"""The number of query elements that are compared, and the limits on the number of rows."""
_BATCH_VALUES = 2**21
"""The limit on the values in one batch. A record encoder holds a vector for each feature of each row."""
_ROUNDED_SHARE = 2e-4
"""The share of a projection's signs that single precision may flip."""


@dataclass(frozen=True)
class _Chain:
    """Modules and functions, which a batch of rows passes through in turn."""

    steps: Sequence[Any]

    @property
    def modules(self) -> list[Any]:
        """The PyTorch modules of all steps. A method, such as a classifier's `encoder`, stands for its object."""
        owners = (getattr(step, "__self__", step) for step in self.steps)
        found = (module for owner in owners if isinstance(owner, torch.nn.Module) for module in owner.modules())
        return list(dict.fromkeys(found))

    def of_kind(self, *kinds: type) -> list[Any]:
        return [module for module in self.modules if isinstance(module, kinds)]

    def tensors(self) -> list[Any]:
        """Return every tensor of the modules, as the keys may be an embedding or a plain tensor."""
        holders = (own for module in self.modules for own in (module._parameters, module._buffers, vars(module)))
        return [value for own in holders for value in own.values() if isinstance(value, torch.Tensor)]

    def scores(self, x: NDArray[np.floating], like: Any, dim: int) -> Floats:
        """Return the scores of the rows `x`. `like` is a tensor with the model's device and type."""
        batch, scores = max(1, _BATCH_VALUES // (x.shape[1] * dim)), []
        if not self.of_kind(embeddings.Level, embeddings.Thermometer):
            batch = max(1, _BATCH_VALUES // dim)
        dtype = like.dtype if like.is_floating_point() else torch.get_default_dtype()
        with self._evaluating():
            for start in range(0, len(x), batch):
                values = torch.tensor(x[start : start + batch], dtype=dtype, device=like.device)
                for step in self.steps:
                    values = step(values)
                scores.append(_array(values))
        return np.concatenate(scores)

    @contextlib.contextmanager
    def _evaluating(self) -> Iterator[None]:
        """Switch off dropout and gradients, and restore the modules afterwards."""
        modes = {module: module.training for module in self.modules}
        try:
            for module in modes:
                module.training = False
            with torch.no_grad(), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # `hard_quantize` is deprecated, and says so for every batch
                yield
        finally:
            for module, mode in modes.items():
                module.training = mode


@dataclass(frozen=True, eq=False)
class _Probe:
    """Some rows, and the queries that the model made of them."""

    x: Floats
    queries: Floats
    vectors: Floats
    """Classes x D, scaled so that the largest dot product is the model's answer."""


def read(steps: Sequence[Any]) -> Fitted:
    chain, name = _Chain(steps), type(steps[0]).__name__
    found = chain.of_kind(embeddings.Projection, embeddings.Sinusoid, embeddings.Level, embeddings.Thermometer)
    if not found:
        raise unsupported(f"{name}, which has none of the embeddings Projection, Sinusoid, Level and Thermometer")
    if not chain.of_kind(Centroid):
        raise unsupported(f"{name} without a Centroid, as in algorithm=(encoder, centroid)")
    for embedding in found:
        is_projection = isinstance(embedding, embeddings.Projection | embeddings.Sinusoid)
        if form := (_projection if is_projection else _record)(chain, embedding):
            break
    else:
        raise unsupported(
            f"{name}, whose queries are not those of a supported encoder with MAP vectors, nor their signs"
        )
    dim = embedding.weight.shape[0 if is_projection else 1]

    def predict(x: NDArray[np.floating]) -> Index:
        return np.asarray(chain.scores(x, embedding.weight, dim).argmax(axis=1))

    classes = chain.scores(np.zeros((1, form.features)), embedding.weight, dim).shape[1]
    return Fitted(name if isinstance(steps[0], torch.nn.Module) else "Torchhd", form, tuple(range(classes)), predict)


def _array(tensor: Any) -> Floats:
    return np.array(tensor.detach().cpu().to(torch.float64).numpy())


def _probe_rows(dim: int) -> int:
    return int(np.clip(_PROBED_VALUES // dim, *_PROBED_ROWS))


def _probe(chain: _Chain, x: Floats, like: Any, dim: int) -> _Probe | None:
    """Run `x` through the chain. Return None unless the rows reach one `Centroid`, as queries of `dim` elements."""
    calls: list[tuple[Any, Floats, bool]] = []

    def note(centroid: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        given = dict(zip(("input", "dot"), arguments, strict=False)) | keywords
        calls.append((centroid, _array(given["input"]), bool(given.get("dot"))))

    with contextlib.ExitStack() as hooks:
        for centroid in chain.of_kind(Centroid):
            hooks.enter_context(centroid.register_forward_pre_hook(note, with_kwargs=True))
        try:
            scores = chain.scores(x, like, dim)
        except (RuntimeError, ValueError, TypeError, IndexError, AttributeError):  # such as rows of another length
            return None
    if len({centroid for centroid, _, _ in calls}) != 1 or any(own.shape[1:] != (dim,) for _, own, _ in calls):
        return None
    queries, (centroid, _, is_dot) = np.concatenate([own for _, own, _ in calls]), calls[0]
    vectors = _array(centroid.weight)
    if len(queries) != len(x) or scores.shape != (len(x), len(vectors)):
        return None
    if not np.isfinite(vectors).all() or not vectors.any():
        raise InputError("this Centroid has not been fitted: its class vectors are all zero or not finite; fit it")
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return _Probe(x, queries, vectors if is_dot else vectors / np.where(lengths > 0, lengths, 1))


def _projection(chain: _Chain, embedding: Any) -> Form | None:
    matrix = _array(embedding.weight).T
    features, dim = matrix.shape
    # Each row has its own sign and size, so that a clamp or a shift before the embedding is noticed.
    x = np.random.default_rng(0).normal(size=(_probe_rows(dim), features))
    if (probe := _probe(chain, x, embedding.weight, dim)) is None:
        return None
    signs: Signs | Sinusoid
    plain: Form
    if isinstance(embedding, embeddings.Sinusoid):
        shifts = _array(embedding.bias).ravel()
        signs, plain = (Sinusoid(matrix, probe.vectors, shifts, is_binary) for is_binary in (True, False))
        real = plain.queries(x)
    else:
        note = "without a sign, the projection and the class vectors are multiplied into one matrix, as in `linear`"
        folded = matrix @ probe.vectors.T, np.zeros(len(probe.vectors))
        signs, plain, real = Signs(matrix, probe.vectors), Layers((folded,), (note,)), x @ matrix
    if np.mean(signs.queries(x) != probe.queries) <= _ROUNDED_SHARE:
        return signs
    return plain if _is_parallel(real, probe.queries) else None


def _record(chain: _Chain, embedding: Any) -> Form | None:
    levels = _array(embedding.weight)
    (count, dim), ends = levels.shape, (float(embedding.low), float(embedding.high))
    if not _is_bipolar(levels) or ends[0] >= ends[1]:
        return None
    if not 2 <= count <= MAX_LEVELS:
        raise InputError(f"this encoder has {count:,} levels, and archsim takes 2 to {MAX_LEVELS:,}")
    others = (each for each in chain.tensors() if each is not embedding.weight and each.shape[1:] == (dim,))
    for keys in filter(_is_bipolar, map(_array, others)):
        x = np.random.default_rng(0).choice(np.linspace(*ends, count), (_probe_rows(dim), len(keys)))
        if (probe := _probe(chain, x, embedding.weight, dim)) is None:
            continue
        for tie in (-1, 0, 1, None):
            form = Record(keys.astype(np.int8), levels.astype(np.int8), *ends, tie, probe.vectors)
            if _is_parallel(form.queries(x), probe.queries, 1e-12):
                return form
    return None


def _is_bipolar(values: Floats) -> bool:
    return bool((np.abs(values) == 1).all())


def _is_parallel(ours: NDArray[Any], theirs: Floats, tolerance: float = 1e-6) -> bool:
    """Return whether each pair of rows differs only in length, which changes no answer."""
    ours = ours.astype(np.float64)
    own, other = np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=1)
    is_zero_alike = np.array_equal(own == 0, other == 0)
    return is_zero_alike and bool((np.vecdot(ours, theirs) >= (1 - tolerance) * own * other).all())
