"""The `algorithm` keys of baseline HDC and of LookHD."""

import math
from typing import Literal

from pydantic import Field

from archsim.plugin.gradient import GradientLearner
from archsim.plugin.values import MAX_CLASSES, Datapath, ceil_div, index_bits, integer_datapath, signed_bits

Quantizer = Literal["linear", "equalized", "kmeans"]


class LevelKeys(GradientLearner):
    fold_bits: int | None = Field(None, ge=2, le=34)
    """Folds the encoder and the search into one table of class scores with this bit width.

    The reported accuracy is then that of the table. A folded model is far cheaper, but the device cannot retrain it.
    """
    levels: int
    """The number of quantization levels, q."""
    quantizer: Quantizer
    """How the edges between levels are placed."""
    edges: Literal["shared", "feature"] = "shared"
    """Whether all features share one set of level edges (`shared`), or each has its own (`feature`).

    Shared edges suit features of one kind. The key has no effect with linear levels.
    """
    level_flips: Literal["fresh", "random"] = "fresh"
    """Which dimensions a level vector flips, compared with the level below.

    `fresh` flips no dimension twice, so the first and last vectors are orthogonal. `random` flips any dimensions, as in
    the LookHD paper.
    """
    centre: bool = False
    """Whether the rounded mean encoding of the training rows is subtracted from each query."""

    after_encoding = GradientLearner.after_encoding | {"classes_per_vector", "class_keys", "decorrelate", "fold_bits"}

    @property
    def own_edges(self) -> bool:
        """Whether each feature has separate level edges. Linear levels are always the same for all features."""
        return self.edges == "feature" and self.quantizer != "linear"

    def stored_edges(self, features: int) -> int:
        """Return the number of edges that take memory. Edges that all features share are constants of the design."""
        return (self.levels - 1) * features if self.own_edges else 0

    def idle_keys(self) -> dict[str, str]:
        alike = self.edges == "feature" and not self.own_edges
        return super().idle_keys() | ({"edges": "with algorithm.quantizer=linear"} if alike else {})

    def exact_entry_bits(self, path: Datapath) -> int:
        """Return the bit width of an unrounded folded table.

        Two random level vectors differ, by 2, in at most D / 2 elements. Trained level vectors can differ in all D.
        """
        differing = path.dim if self.by_gradient else ceil_div(path.dim, 2)
        return signed_bits(2 * differing * (2**path.model_bits - 1))

    def entry_bits(self, path: Datapath) -> int:
        """Return the bit width of the folded table."""
        exact = self.exact_entry_bits(path)
        return min(self.fold_bits or exact, exact)

    def folds_exactly(self, path: Datapath) -> bool:
        return self.entry_bits(path) == self.exact_entry_bits(path)

    def folded_score_bits(self, path: Datapath, features: int) -> int:
        return path.score_bits if self.folds_exactly(path) else self.entry_bits(path) + index_bits(features) + 1

    def datapath(self, features: int, classes: int) -> Datapath:
        query_bits = signed_bits(2 * features if self.centre else features)
        typical_bits = index_bits(math.isqrt(features - 1) + 1)
        limit = self.classes_per_vector if isinstance(self, LookHDKeys) else 1
        return integer_datapath(self.dim, classes, self.model_bits, query_bits, typical_bits, limit)


class BaselineKeys(LevelKeys):
    """Baseline HDC: level vectors are rotated by the feature's index and added (LookHD paper, equation 1)."""

    family: Literal["hdc"] = "hdc"
    """Selects baseline HDC."""
    levels: int = Field(16, ge=2, le=64)
    """The number of quantization levels, q."""
    quantizer: Quantizer = "linear"
    """How the edges between levels are placed.

    `linear` gives levels of equal width, `equalized` gives each level an equal share of the training values, and
    `kmeans` centres the levels on clusters of values.
    """


class LookHDKeys(LevelKeys):
    """LookHD: chunks are bound to position vectors (equation 3), and the model is compressed (equation 4)."""

    family: Literal["lookhd"] = "lookhd"
    """Selects LookHD."""
    levels: int = Field(4, ge=2, le=64)
    """The number of quantization levels, q."""
    quantizer: Quantizer = "equalized"
    """How the edges between levels are placed.

    `linear` gives levels of equal width, `equalized` gives each level an equal share of the training values, and
    `kmeans` centres the levels on clusters of values.
    """
    chunk: int = Field(5, ge=1, le=32)
    """The number of features in a chunk, r."""
    classes_per_vector: int = Field(12, ge=1, le=MAX_CLASSES)
    """The largest number of classes that are compressed into one model vector. With 1, the model is not compressed."""
    class_keys: Literal["random", "learned"] = "random"
    """How the keys that compress the classes are made.

    `random` follows the paper. `learned` fits the keys to the class vectors on the host, which removes much of the
    cross-talk at the same cost on the device.
    """
    decorrelate: bool = True
    """Whether the direction of the mean class vector is removed from every class before compression."""

    def decorrelates(self) -> bool:
        return self.decorrelate

    def learns_keys(self) -> bool:
        return self.class_keys == "learned"

    def idle_keys(self) -> dict[str, str]:
        idle = super().idle_keys()
        if self.classes_per_vector == 1:
            idle["class_keys"] = "with algorithm.classes_per_vector=1, because only a compressed model has keys"
        if self.by_gradient:
            idle["decorrelate"] = "with algorithm.learning_rule=gradient"
        return idle
