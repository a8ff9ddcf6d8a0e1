"""Level edges of each feature's own."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

import archsim
from archsim import InputError
from archsim.algorithms.levels.edges import fit_edges, kmeans_edges
from archsim.algorithms.levels.encoder import quantize
from archsim.run import functional, model_file
from archsim.run.config import resolve


def flags_and_a_level(rows=1000):
    rng = np.random.default_rng(0)
    level = rng.uniform(0, 100, rows)
    return np.column_stack([level, rng.integers(0, 2, (rows, 12))]), (level > 50).astype(int)


def test_each_feature_is_equalized_alone():
    inputs = np.column_stack([np.arange(200), np.arange(200) // 10, [0, 255] * 100, [7] * 200]).astype(np.uint16)
    edges = fit_edges(resolve(overrides={"algorithm.quantizer": "equalized"}).algorithm, inputs)
    assert edges.tolist() == [[49, 99, 149], [4, 9, 14], [0, 255, 255], [255, 255, 255]]
    naive = [[sum(value > edge for edge in own) for value, own in zip(row, edges, strict=True)] for row in inputs]
    assert quantize(edges, inputs).tolist() == naive


def test_flags_no_longer_swamp_the_levels():
    def accuracy(**keys):
        given = {"workload": flags_and_a_level(), "platform": "cortex-a53", "overrides": {"algorithm": keys}}
        return archsim.simulate(**given).accuracy.test

    assert (accuracy() >= 0.96, accuracy(edges="shared", quantizer="equalized") < 0.6) == (True, True)


@pytest.mark.parametrize("keys", [{}, {"fold_bits": 6}])
def test_a_saved_model_keeps_them(keys, tmp_path):
    config = resolve(overrides={"algorithm": {"dim": 200, "epochs": 1, **keys}})
    (tmp_path / "model.npz").write_bytes(model_file.to_bytes(functional.run(config.workload, config.algorithm), config))
    run = functional.run(config.workload, config.algorithm)
    answers = model_file.load(tmp_path / "model.npz").predict(run.dataset.test.x)
    assert np.mean(answers == run.dataset.test.y) == run.accuracy.test > 0.7


@pytest.mark.parametrize("encoder", ["direct", "folded"])
def test_their_memory_is_costed(encoder):
    """64 features with 3 edges of a byte each."""

    def figures(edges):
        config = resolve(overrides={"algorithm.edges": edges})
        run = functional.assumed(config.workload, config.algorithm)
        plan = config.algorithm.programs().plan("inference", run.trace, {"encoder": encoder, "batch": 1})
        return np.array([run.model_bytes, plan.constant_bytes])

    assert (figures("feature") - figures("shared")).tolist() == [192, 192]


def test_linear_levels_are_the_same_for_all():
    with pytest.raises(InputError, match=r"edges would change nothing with algorithm\.quantizer=linear"):
        resolve(algorithm="hdc", overrides={"algorithm.edges": "feature"})
    assert resolve(overrides={"algorithm.quantizer": "linear"}).algorithm.stored_edges(64) == 0


def test_kmeans_edges_part_the_clusters_that_scikit_learn_finds():
    rng = np.random.default_rng(0)
    values = np.concatenate([rng.integers(low, low + 20, count) for low, count in ((10, 50), (100, 30), (200, 15))])
    centres = np.sort(KMeans(3, random_state=0).fit(values[:, None]).cluster_centers_.ravel())
    assert kmeans_edges(np.bincount(values), 3, 8).tolist() == ((centres[1:] + centres[:-1]) // 2).tolist()
    assert kmeans_edges(np.bincount([0, 255, 255]), 4, 8).tolist() == [127, 255, 255]
    assert kmeans_edges(np.bincount([7, 7]), 3, 8).tolist() == [255, 255]
