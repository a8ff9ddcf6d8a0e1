"""The floating-point operations with which the host learns the projection."""

from archsim.algorithms.manihd.fuse import PROBE_ROWS
from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.plugin.values import HostStep, Shape, index_bits

_EIGEN_ITERATIONS = 4
"""The number of matrix-vector products that a Lanczos solver is assumed to need for each eigenvector."""


def host_steps(algorithm: ManiHDKeys, shape: Shape) -> tuple[HostStep, ...]:
    size = algorithm.embedding_size(shape.features, shape.classes, shape.train_rows)
    sample, probe = algorithm.sample_rows(shape.train_rows), min(shape.train_rows, PROBE_ROWS)
    return (
        HostStep("ranges", 5 * shape.train_rows * shape.features),
        *encoder_steps(algorithm, shape.features, shape.classes, size, sample, probe),
        HostStep("normalise", 5 * shape.classes * algorithm.dim),
    )


def encoder_steps(
    algorithm: ManiHDKeys, features: int, classes: int, size: int, sample: int, probe: int
) -> list[HostStep]:
    """Return the steps that learn `size` directions from `sample` rows, scale them on `probe` rows and round them."""
    small = min(sample, features)
    gram = sample * features * small

    def regression(targets: int) -> int:
        return gram + small**3 // 3 + 2 * targets * (sample * features + small**2)

    # Each pair of rows needs its distance, and its share of Dijkstra's searches and of the eigenvector solver.
    pair = 2 * features + 2 * (algorithm.neighbours + index_bits(sample)) + 2 * _EIGEN_ITERATIONS * size
    learning = {
        "isomap": sample**2 * pair + regression(size),
        "pca": gram + 2 * _EIGEN_ITERATIONS * size * small**2,
        "lda": regression(classes) + 2 * sample * classes * (features + 2 * classes),
    }
    scaling = (3 + 2 * size * (algorithm.projection != "none")) * probe * features
    if algorithm.factored:
        matrices = 2 * probe * features * size + 6 * size * (features + algorithm.dim)
    else:
        matrices = (6 + 2 * size * (algorithm.projection != "none")) * features * algorithm.dim
    steps = [HostStep(name, flops) for name, flops in learning.items() if name == algorithm.projection]
    return [*steps, HostStep("scale and quantize the projection", scaling + matrices)]
