import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from archsim.algorithms.manihd import fuse, manifold
from archsim.algorithms.manihd.algorithm import ManiHD
from archsim.algorithms.manihd.encoder import ProjectionEncoder
from archsim.errors import InputError
from archsim.schema.trace import Layer

WIDTHS = st.sampled_from([1, 2, 3, 8, 16, 32])


def naive_sums(matrix, bias, row):
    columns = matrix.T.tolist()
    return [
        sum(x * (2 * v + 1) for x, v in zip(row, c, strict=True)) + b
        for c, b in zip(columns, bias.tolist(), strict=True)
    ]


def naive_query(encoder, row):
    *early, (last, matrix, bias) = zip(encoder.layers, encoder.matrices, encoder.biases, strict=True)
    for layer, thin, offset in early:
        sums = naive_sums(thin, offset, row)
        assert all(-(2 ** (layer.sum_bits - 1)) <= total < 2 ** (layer.sum_bits - 1) for total in sums)
        row = [max(0, min(2**layer.output_bits - 1, total // 2**layer.shift)) for total in sums]
    return [1 if total % 2**last.sum_bits < 2**last.shift else -1 for total in naive_sums(matrix, bias, row)]


def fitted(inputs, labels, classes, **keys):
    algorithm = ManiHD(name="", **keys)
    return fuse.build(algorithm, fuse.learn(algorithm, inputs, labels, classes, np.random.default_rng(0)), inputs)


@given(
    features=st.sampled_from([1, 2, 13, 301]),
    input_bits=st.sampled_from([1, 8, 16]),
    bits=WIDTHS,
    sum_bits=st.integers(2, 64),
    seed=st.integers(0, 99),
)
@example(features=301, input_bits=16, bits=32, sum_bits=2, seed=0)
@example(features=301, input_bits=16, bits=32, sum_bits=64, seed=0)
@example(features=301, input_bits=16, bits=3, sum_bits=2, seed=0)
def test_any_matrix_wraps_as_python_integers_do(features, input_bits, bits, sum_bits, seed):
    rng = np.random.default_rng(seed)
    matrix = rng.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (features, 17))
    matrix[:, 0] = 2 ** (bits - 1) - 1
    bias = rng.integers(-(2 ** (sum_bits - 1)), 2 ** (sum_bits - 1), 17)
    encoder = ProjectionEncoder((Layer(features, 17, input_bits, bits, sum_bits, sum_bits - 1, 1),), (matrix,), (bias,))
    inputs = rng.integers(0, 2**input_bits, (8, features), np.uint16)
    assert encoder(inputs).tolist() == [naive_query(encoder, row) for row in inputs.tolist()]


@given(
    features=st.sampled_from([1, 2, 5, 23]),
    classes=st.integers(2, 7),
    projection=st.sampled_from(["none", "isomap", "pca", "lda"]),
    bits=WIDTHS,
    input_bits=st.sampled_from([1, 8, 16]),
    embedding_bits=st.sampled_from([0, 0, 1, 4, 16]),
)
def test_a_learned_encoder_keeps_to_its_widths(features, classes, projection, bits, input_bits, embedding_bits):
    inputs = np.random.default_rng(1).integers(0, 2**input_bits, (14, features), np.uint16)
    keys = {"projection": projection, "projection_bits": bits, "input_bits": input_bits, "dim": 19}
    keys |= {"factored": True, "embedding_bits": embedding_bits} if embedding_bits else {}
    encoder = fitted(inputs, np.arange(14) % classes, classes, **keys)
    assert len(encoder.layers) == 1 + bool(embedding_bits)
    for layer, matrix, bias in zip(encoder.layers, encoder.matrices, encoder.biases, strict=True):
        assert matrix.shape == (layer.inputs, layer.outputs)
        assert layer.shift < layer.sum_bits <= 64
        for values, width in ((matrix, bits), (bias, layer.sum_bits)):
            assert -(2 ** (width - 1)) <= int(values.min()) <= int(values.max()) < 2 ** (width - 1)
    positive = encoder.matrices[0].T >= 0
    worst = (np.concatenate([positive, ~positive])[::5] * (2**input_bits - 1)).astype(np.uint16)
    rows = np.concatenate([inputs[:4], worst])
    assert encoder(rows).tolist() == [naive_query(encoder, row) for row in rows.tolist()]


@pytest.mark.parametrize(("bits", "bandwidth", "factored"), [(32, 1.0, False), (8, 0.4, False), (8, 1.0, True)])
def test_similarity_follows_the_kernel_of_the_bandwidth(bits, bandwidth, factored):
    """A square wave's Fourier series gives sign(cos) the kernel 8/pi^2 sum over odd k of exp(-k^2 s^2/2)/k^2."""
    inputs = np.random.default_rng(0).integers(0, 256, (200, 6), np.uint16)
    keys = {"projection_bits": bits, "bandwidth": bandwidth, "factored": factored}
    queries = fitted(inputs, np.arange(200) % 2, 2, dim=8000, projection="pca", **keys)(inputs[:12]).astype(float)
    squared = bandwidth**2 * ((inputs[1:12] - inputs[0].astype(float)) ** 2).sum(axis=1) / inputs.var(axis=0).sum()
    expected = 8 / math.pi**2 * sum(np.exp(-(k**2) * squared / 2) / k**2 for k in range(1, 99, 2))
    assert queries[1:] @ queries[0] / 8000 == pytest.approx(expected, abs=0.04)


def learned(projection, inputs, labels, size, **keys):
    return manifold.directions(ManiHD(name="", projection=projection, **keys), inputs, labels, size)


@pytest.mark.parametrize("rows", [9, 90])
def test_pca_finds_the_singular_vectors(rows):
    inputs = np.random.default_rng(0).integers(0, 256, (rows, 20), np.uint16)
    expected = np.linalg.svd(inputs - inputs.mean(axis=0))[2][:3]
    assert np.abs(expected @ learned("pca", inputs, np.zeros(rows, int), 3)) == pytest.approx(np.eye(3), abs=1e-8)


def test_lda_without_shrinkage_is_scikit_learns(blobs):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    rows, _ = blobs(8, 4, rows=203, spread=1)
    inputs = np.rint(rows.x * 1000 + 30000).astype(np.uint16)
    ours = inputs @ learned("lda", inputs, rows.y, 3, ridge=1e-6)
    theirs = LinearDiscriminantAnalysis().fit_transform(inputs, rows.y)
    assert np.abs(np.corrcoef(ours.T, theirs.T)[:3, 3:]).diagonal() == pytest.approx(1, abs=1e-6)
    assert np.ptp(ours.std(axis=0) / theirs.std(axis=0) / (ours.std() / theirs.std())) < 1e-3


def test_isomap_unrolls_a_curve_that_pca_cuts_across():
    along = np.linspace(0, 1, 60)
    # The third feature grows along the loop, but varies too little for PCA to notice.
    loop = np.stack([3000 * np.cos(12 * along), 3000 * np.sin(12 * along), 6000 * along], axis=1)
    inputs = np.rint(loop + 10000).astype(np.uint16)
    isomap, pca = (
        inputs @ learned(name, inputs, along, 1, neighbours=2, ridge=1e-6)[:, 0] for name in ("isomap", "pca")
    )
    assert abs(np.corrcoef(isomap, along)[0, 1]) > 0.999 > 0.9 > abs(np.corrcoef(pca, along)[0, 1])


@pytest.mark.filterwarnings("error")
def test_isomap_joins_a_disconnected_graph():
    inputs = np.array([[0, 0], [0, 1], [0, 2], [200, 0], [200, 1], [200, 2]], np.uint16)
    across, along = learned("isomap", inputs, np.zeros(6, int), 2, neighbours=2)[:, 0]
    assert across > 0.5 > abs(along)


def test_too_large_a_sample_for_isomap_is_refused():
    inputs = np.arange(manifold.MAX_ISOMAP_ROWS + 1, dtype=np.uint16)[:, None]
    with pytest.raises(InputError, match=r"lower algorithm\.sample_share"):
        learned("isomap", inputs, np.zeros(len(inputs), int), 1)
