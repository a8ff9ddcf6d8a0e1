"""The `algorithm` keys of ManiHD."""

from typing import Literal

from pydantic import Field, field_validator

from archsim.plugin.gradient import GradientLearner
from archsim.plugin.values import MAX_FEATURES, MIN_SAMPLE_ROWS, Datapath, binary_datapath

UNSUPERVISED = ("isomap", "pca")
"""The projections that unlabelled rows can update."""

_SAMPLE_SHARES = {"none": 0.0, "isomap": 0.01, "pca": 1.0, "lda": 1.0}
_RESIDUALS = {"none": 1.0, "isomap": 0.5, "pca": 0.0, "lda": 0.0}


class ManiHDKeys(GradientLearner):
    """sign(cos(B.F)) of features that pass through a learned projection (ManiHD paper, section III)."""

    family: Literal["manihd"] = "manihd"
    projection: Literal["none", "isomap", "pca", "lda"] = "isomap"
    projection_bits: int = Field(3, ge=1, le=32)
    factored: bool = False
    embedding_bits: int = Field(8, ge=1, le=16)
    components: int = Field(64, ge=1, le=MAX_FEATURES)
    sample_share: float | None = Field(None, gt=0, le=1)
    residual: float | None = Field(None, ge=0, le=1)
    neighbours: int = Field(5, ge=1, le=1000)
    ridge: float = Field(0.1, ge=1e-6, le=1000)
    bandwidth: float = Field(1.0, ge=0.01, le=100)

    encoding_bytes = (1, 32)
    """A query takes a byte an element, but the matrix is held at eight bytes, several times over."""

    @field_validator("projection_bits")
    @classmethod
    def _narrow_or_reference(cls, bits: int) -> int:
        if 16 < bits < 32:
            raise ValueError("it should be 1 to 16, or 32")
        return bits

    def datapath(self, features: int, classes: int) -> Datapath:
        return binary_datapath(self.dim, classes, self.model_bits)

    def idle_keys(self) -> dict[str, str]:
        idle = {
            "none": ("sample_share", "residual", "neighbours", "ridge", *["components"] * (not self.factored)),
            "pca": ("neighbours", "ridge"),
            "lda": ("neighbours",),
        }
        keys = dict.fromkeys(idle.get(self.projection, ()), f"with algorithm.projection={self.projection}")
        if not self.factored:
            keys["embedding_bits"] = "without algorithm.factored=true"
        return super().idle_keys() | keys

    @property
    def residual_share(self) -> float:
        """The part of the phase's variance that bypasses the projection."""
        return _RESIDUALS[self.projection] if self.residual is None or self.projection == "none" else self.residual

    def sample_rows(self, rows: int) -> int:
        """How many of `rows` the projection is learned from."""
        share = self.sample_share or _SAMPLE_SHARES[self.projection]
        return min(rows, max(MIN_SAMPLE_ROWS, round(share * rows)))

    def embedding_size(self, features: int, classes: int, rows: int) -> int:
        """`components`, or as many as the projection can find."""
        found = {"none": features, "lda": classes - 1}.get(self.projection, self.sample_rows(rows) - 1)
        return max(1, min(self.components, features, found))
