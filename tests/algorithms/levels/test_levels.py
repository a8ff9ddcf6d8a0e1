import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from archsim.algorithms.levels import counters
from archsim.algorithms.levels.algorithm import Baseline, LookHD
from archsim.algorithms.levels.edges import equalized_edges, linear_edges
from archsim.algorithms.levels.encoder import fit_encoder
from archsim.learning.scaling import fit_scaler
from archsim.learning.vectors import level_vectors

SHAPES = {
    "features": st.integers(1, 47),
    "dim": st.sampled_from([1, 2, 7, 16, 31, 53]),
    "levels": st.integers(2, 17),
    "chunk": st.integers(1, 13),
    "seed": st.integers(0, 99),
}


def fitted(algorithm, features, seed, rows=5):
    rng = np.random.default_rng(seed)
    inputs = rng.integers(0, 256, (rows, features), np.uint16)
    return fit_encoder(algorithm, inputs, rng), inputs


def naive_encoding(encoder, row):
    edges, levels, positions = encoder.edges.tolist(), encoder.levels.tolist(), encoder.positions.tolist()
    total = [0] * len(levels[0])
    for feature, value in enumerate(row):
        vector = levels[sum(value > edge for edge in edges)]
        for _ in range(feature % encoder.chunk):
            vector = vector[-1:] + vector[:-1]
        total = [t + v * p for t, v, p in zip(total, vector, positions[feature // encoder.chunk], strict=True)]
    return total


@given(**SHAPES)
@example(features=47, dim=53, levels=17, chunk=3, seed=0)
@example(features=13, dim=7, levels=2, chunk=13, seed=0)
def test_the_encoders_agree_with_a_naive_reference(features, dim, levels, chunk, seed):
    keys = {"name": "", "dim": dim, "levels": levels}
    for algorithm in (LookHD(chunk=chunk, **keys), Baseline(**keys)):
        encoder, inputs = fitted(algorithm, features, seed)
        assert encoder(inputs).tolist() == [naive_encoding(encoder, row) for row in inputs.tolist()]


@pytest.mark.parametrize("family", [LookHD, Baseline])
def test_blocks_of_rows_and_dimensions_join_up(family, monkeypatch):
    encoder, inputs = fitted(family(name="", dim=131, levels=8), 41, 0, rows=150)
    whole = encoder(inputs)
    monkeypatch.setattr("archsim.algorithms.levels.encoder._BLOCK_VALUES", 1)
    assert np.array_equal(encoder(inputs), whole)


@given(**SHAPES)
def test_counter_training_equals_the_summed_encodings(features, dim, levels, chunk, seed):
    encoder, inputs = fitted(LookHD(name="", dim=dim, levels=levels, chunk=chunk), features, seed, rows=40)
    assert np.array_equal(counters.class_sum(encoder, encoder.quantize(inputs)), encoder(inputs).sum(axis=0))


@given(features=st.integers(1, 70), levels=st.sampled_from([1, 2, 3, 64]), chunk=st.integers(1, 32))
def test_occupancy_counts_the_distinct_patterns(features, levels, chunk):
    codes = np.tile(np.random.default_rng(0).integers(0, levels, (20, features), np.uint8), (2, 1))
    patterns = [{tuple(row[at : at + chunk]) for row in codes.tolist()} for at in range(0, features, chunk)]
    assert counters.occupancy(codes, chunk) == list(map(len, patterns))


def test_levels_fall_evenly_from_equal_to_orthogonal():
    vectors = level_vectors(5, 800, np.random.default_rng(0)).astype(int)
    assert (vectors @ vectors[0]).tolist() == [800, 600, 400, 200, 0]


def test_edges():
    squares = (np.arange(200, dtype=np.uint16) ** 2).reshape(100, 2)
    assert linear_edges(4, 8).tolist() == [63, 127, 191]
    assert equalized_edges(np.bincount(squares.ravel()), 4, 16).tolist() == [49**2, 99**2, 149**2]


def test_a_background_of_ties_leaves_no_level_empty():
    image = np.array([0] * 91 + list(range(1, 10)), np.uint16).reshape(10, 10)
    assert equalized_edges(np.bincount(image.ravel()), 4, 8).tolist() == [0, 3, 6]


def test_scaling_cuts_the_range_into_cells_and_clips_outside_it():
    scaler = fit_scaler(np.array([[0.0, 5.0], [8.0, 5.0]]), "feature", 2)
    rows = np.array([[-1, 5], [1.99, 4], [2, 6], [7.9, 5], [8, 5], [1e30, 1e30]])
    assert scaler(rows).tolist() == [[0, 0], [0, 0], [1, 0], [3, 0], [3, 0], [3, 0]]
