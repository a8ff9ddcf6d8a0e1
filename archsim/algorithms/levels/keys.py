"""The `algorithm` keys of baseline HDC and of LookHD."""

import math
from typing import Literal

from pydantic import Field

from archsim.plugin.gradient import GradientLearner
from archsim.plugin.values import MAX_CLASSES, Datapath, ceil_div, index_bits, integer_datapath, signed_bits

Quantizer = Literal["linear", "equalized", "kmeans"]


class LevelKeys(GradientLearner):
    fold_bits: int | None = Field(None, ge=2, le=34)
    """Inference is folded into a table of scores this wide, and accuracy is that table's."""
    levels: int
    quantizer: Quantizer
    edges: Literal["shared", "feature"] = "shared"
    level_flips: Literal["fresh", "random"] = "fresh"
    """Which dimensions a level vector flips in the one before: none twice, or any at random, as in the LookHD paper."""
    centre: bool = False

    after_encoding = GradientLearner.after_encoding | {"classes_per_vector", "class_keys", "decorrelate", "fold_bits"}

    @property
    def own_edges(self) -> bool:
        """Whether each feature has level edges of its own. Linear levels are the same for all."""
        return self.edges == "feature" and self.quantizer != "linear"

    def stored_edges(self, features: int) -> int:
        """The edges that take memory. The few that all features share are constants of the design."""
        return (self.levels - 1) * features if self.own_edges else 0

    def idle_keys(self) -> dict[str, str]:
        alike = self.edges == "feature" and not self.own_edges
        return super().idle_keys() | ({"edges": "with algorithm.quantizer=linear"} if alike else {})

    def exact_entry_bits(self, path: Datapath) -> int:
        """Of a folded table that is not rounded. Two levels differ, by 2, in at most half of the dimensions.

        Trained levels can differ in all.
        """
        differing = path.dim if self.by_gradient else ceil_div(path.dim, 2)
        return signed_bits(2 * differing * (2**path.model_bits - 1))

    def entry_bits(self, path: Datapath) -> int:
        """Of the folded table."""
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
    """Level hypervectors, rotated by the feature's index and added (LookHD paper, equation 1)."""

    family: Literal["hdc"] = "hdc"
    levels: int = Field(16, ge=2, le=64)
    quantizer: Quantizer = "linear"


class LookHDKeys(LevelKeys):
    """Chunks bound to position vectors (equation 3) and a compressed model (equation 4)."""

    family: Literal["lookhd"] = "lookhd"
    levels: int = Field(4, ge=2, le=64)
    quantizer: Quantizer = "equalized"
    chunk: int = Field(5, ge=1, le=32)
    classes_per_vector: int = Field(12, ge=1, le=MAX_CLASSES)
    class_keys: Literal["random", "learned"] = "random"
    decorrelate: bool = True

    def decorrelates(self) -> bool:
        return self.decorrelate

    def learns_keys(self) -> bool:
        return self.class_keys == "learned"

    def idle_keys(self) -> dict[str, str]:
        idle = super().idle_keys()
        if self.classes_per_vector == 1:
            idle["class_keys"] = "with algorithm.classes_per_vector=1, as only a compressed model has keys"
        if self.by_gradient:
            idle["decorrelate"] = "with algorithm.learning_rule=gradient"
        return idle
