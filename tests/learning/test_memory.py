import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archsim.algorithms.levels.algorithm import LookHD
from archsim.algorithms.manihd.algorithm import ManiHD
from archsim.learning.datapath import Datapath
from archsim.learning.memory import Memory
from archsim.learning.retrain import CompiledRetrainer, Retrainer
from archsim.learning.vectors import bipolar
from archsim.schema.limits import MAX_DIM, MAX_FEATURES


def naive_scores(path, master, keys, query):
    scores = []
    for label in range(path.classes):
        weights = [
            2 * (value // 2 ** (path.master_bits - path.model_bits)) + 1 for value in master[label // path.per_vector]
        ]
        scores.append(sum(q * w * k for q, w, k in zip(query, weights, keys[label % path.per_vector], strict=True)))
    return scores


def naive_batch(path, master, keys, queries, labels, margin, shift):
    copy, winners, saturations, limit = [list(vector) for vector in master], [], 0, 2 ** (path.master_bits - 1)
    for query, label in zip(queries, labels, strict=True):
        scores = naive_scores(path, master, keys, query)
        scores[label] -= margin
        winners.append(winner := scores.index(max(scores)))
        for at, element in enumerate(query):
            for sign, changed in ((1, label), (-1, winner)):
                copy[changed // path.per_vector][at] += sign * element * 2**shift * keys[changed % path.per_vector][at]
            for vector in copy:
                saturations += not -limit <= vector[at] < limit
                vector[at] = max(-limit, min(limit - 1, vector[at]))
    return copy, winners, saturations


@given(
    dim=st.sampled_from([1, 2, 7, 16, 31]),
    classes=st.integers(2, 7),
    per_vector=st.integers(1, 5),
    largest=st.sampled_from([1, 9, 1000, 30000]),
    model_bits=st.integers(1, 16),
    spare_bits=st.integers(0, 8),
    margin=st.sampled_from([0, 3, 10**4, 10**9]),
    shift=st.integers(0, 7),
    seed=st.integers(0, 99),
)
def test_search_and_retraining_agree_with_a_naive_reference(
    dim, classes, per_vector, largest, model_bits, spare_bits, margin, shift, seed
):
    rng, path = np.random.default_rng(seed), Datapath(dim, classes, per_vector, 16, model_bits, model_bits + spare_bits)
    limit = 2 ** (path.master_bits - 1)
    keys = bipolar(per_vector, dim, rng) if path.compressed else np.ones((1, dim), np.int8)
    memory = Memory(path, rng.integers(-limit, limit, (path.vectors, dim), np.int32), keys)
    queries, labels = rng.integers(-largest, largest + 1, (11, dim), np.int16), rng.integers(0, classes, 11)
    plain = path, memory.master.tolist(), keys.tolist()

    assert memory.scores(queries).tolist() == [naive_scores(*plain, query) for query in queries.tolist()]
    expected = naive_batch(*plain, queries.tolist(), labels.tolist(), margin, shift)
    for retrainer in (Retrainer(memory), CompiledRetrainer(memory)):
        winners = retrainer.batch(queries, labels, margin, shift)
        assert (retrainer.memory.master.tolist(), winners.tolist(), retrainer.saturations) == expected
    assert memory.master.tolist() == plain[1]


@pytest.mark.parametrize("largest", [3, 400])
def test_batches_with_and_without_saturation_follow_each_other(largest):
    rng, path = np.random.default_rng(0), Datapath(9, 5, 2, 16, 4, 11)
    memory = Memory(path, rng.integers(-1000, 1000, (3, 9), np.int32), bipolar(2, 9, rng))
    retrainer, master, saturations = Retrainer(memory), memory.master.tolist(), 0
    for size in (largest, 3, 3, largest, largest, 3):
        queries, labels = rng.integers(-size, size + 1, (4, 9), np.int16), rng.integers(0, 5, 4)
        master, winners, more = naive_batch(path, master, memory.keys.tolist(), queries.tolist(), labels.tolist(), 9, 0)
        saturations += more
        assert retrainer.batch(queries, labels, 9, 0).tolist() == winners
        assert (retrainer.memory.master.tolist(), retrainer.saturations) == (master, saturations)
    assert bool(saturations) == (largest > 3)


@pytest.mark.parametrize(("query_bits", "model_bits"), [(16, 8), (9, 15), (16, 9), (8, 16), (18, 4)])
def test_retraining_sums_beyond_32_bits_exactly(query_bits, model_bits):
    dim, element, limit = 3001, 2 ** (query_bits - 1) - 1, 2**19
    master = np.repeat(np.array([[limit - 1], [-limit]], np.int32), dim, 1)
    memory = Memory(Datapath(dim, 2, 1, query_bits, model_bits, 20), master, np.ones((1, dim), np.int8))
    lead = 2 * dim * element * (2**model_bits - 1)
    query, label = np.full((1, dim), element), np.zeros(1, int)
    for kind in (Retrainer, CompiledRetrainer):
        assert [kind(memory).batch(query, label, margin, 0)[0] for margin in (lead, lead + 1)] == [0, 1]


def test_one_bit_is_a_hamming_search_whose_ties_go_to_the_lowest_class():
    master = np.array([[-9, -1, -5, -2], [0, 7, -1, 3], [0, 7, 3, -1]], np.int32)
    memory = Memory(Datapath(4, 3, 1, 1, 1, 12), master, np.ones((1, 4), np.int8))
    query = np.ones((1, 4), np.int8)
    assert memory.scores(query).tolist() == [[4 - 2 * distance for distance in (4, 1, 1)]]
    assert memory.predict(query).tolist() == [1]


@pytest.mark.parametrize("dim", [1, 64, 2001, MAX_DIM])
@pytest.mark.parametrize(("features", "model_bits"), [(1, 1), (64, 8), (617, 9), (MAX_FEATURES, 16)])
def test_the_widths_hold_the_worst_case(dim, features, model_bits):
    keys = {"name": "", "dim": dim, "model_bits": model_bits}
    for algorithm, largest in ((LookHD(centre=True, classes_per_vector=1, **keys), 2 * features), (ManiHD(**keys), 1)):
        path = algorithm.datapath(features, 2)
        limit = 2 ** (path.master_bits - 1)
        memory = Memory(
            path, np.repeat(np.array([[limit - 1], [-limit]], np.int32), dim, 1), np.ones((1, dim), np.int8)
        )
        score = dim * largest * (2**model_bits - 1)
        assert memory.scores(np.full((1, dim), largest)).tolist() == [[score, -score]]
        assert largest < 2 ** (path.query_bits - 1) or largest == path.query_bits == 1
        assert score + 2 ** (path.score_bits - 2) <= 2 ** (path.score_bits - 1)
        assert limit + 2 * (largest << (2**path.step_bits - 1)) < 2**31


def test_model_bytes():
    # Three vectors of 9, 9 and 8 classes at a byte an element, and nine keys at a bit.
    assert LookHD(name="").datapath(617, 26).class_bytes == 3 * 2000 + 9 * 250
    assert ManiHD(name="", dim=4000, model_bits=1).datapath(617, 26).class_bytes == 26 * 500
