"""Learning a deployed classifier's projection again, from recent rows (ManiHD paper, section IV-A)."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.manihd import fuse, manifold
from archsim.algorithms.manihd.encoder import ProjectionEncoder
from archsim.algorithms.manihd.host import encoder_steps
from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.algorithms.manihd.manifold import Matrix
from archsim.plugin.learning import Adapter, Model
from archsim.plugin.values import Layer


@dataclass(frozen=True, eq=False)
class ManifoldAdapter(Adapter):
    algorithm: ManiHDKeys

    @property
    def _encoder(self) -> ProjectionEncoder:
        encoder = self.trained.model.encoder
        assert isinstance(encoder, ProjectionEncoder)
        return encoder

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._encoder.layers

    def with_manifold(self, model: Model, x: NDArray[np.floating]) -> Model:
        old, inputs = self.trained.learned, model.scaler(x)
        found = manifold.directions(self.algorithm, inputs, np.zeros(len(x), np.intp), old.directions.shape[1])
        new = replace(old, directions=aligned(found, old.directions, inputs - inputs.mean(axis=0)))
        return replace(model, encoder=fuse.build(self.algorithm, new, inputs, like=self._encoder))

    def manifold_flops(self, rows: int) -> int:
        features, size = map(int, self.trained.learned.directions.shape)
        learning = sum(step.flops for step in encoder_steps(self.algorithm, features, 0, size, rows, rows))
        # The alignment computes both embeddings, their product, its singular vectors, and the rotation.
        return learning + 4 * rows * features * size + 2 * rows * size**2 + 22 * size**3 + 2 * features * size**2

    def sampled_rows(self, rows: int) -> int:
        return 0 if self.algorithm.projection == "none" else self.algorithm.sample_rows(rows)


def aligned(new: Matrix, old: Matrix, centred: Matrix) -> Matrix:
    """Return `new`, rotated and scaled to embed the rows as nearly like `old` as possible (Procrustes analysis)."""
    ours, theirs = centred @ new, centred @ old
    if not (ours.any() and theirs.any()):
        return old
    left, values, right = np.linalg.svd(ours.T @ theirs)
    # Beyond the rank, the rotation is arbitrary and would depend on the linear algebra library.
    shared = values > 1e-9 * values[0]
    return np.asarray(new @ left[:, shared] @ right[shared] * (np.linalg.norm(theirs) / np.linalg.norm(ours)))
