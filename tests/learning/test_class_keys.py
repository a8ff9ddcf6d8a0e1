"""Learned keys."""

import numpy as np
import pytest

from archsim.learning.train import train
from archsim.run.config import resolve
from archsim.run.configuration import evaluate


def trained(rows, classes, **keys):
    return train(resolve(overrides={"algorithm": keys}).algorithm, rows, None, classes).model


def test_without_retraining_a_key_is_the_sign_of_its_class_less_the_mean_class(blobs):
    rows = blobs(20, 5)[0]
    model = trained(rows, 5, dim=300, epochs=0, model_bits=16)
    sums = np.array([model.queries(rows.x)[rows.y == label].sum(axis=0) for label in range(5)], float)
    classes = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    classes -= classes.mean(axis=0)
    assert np.array_equal(model.memory.keys, np.where(classes < 0, -1, 1))
    assert np.corrcoef(model.memory.stored[0], np.abs(classes).mean(axis=0))[0, 1] > 0.9999


@pytest.mark.parametrize("per_vector", [4, 12, 26])
def test_learned_keys_beat_random_ones(per_vector, blobs):
    rows, held_out = blobs(60, 26, rows=780, spread=1.2)
    models = (trained(rows, 26, dim=300, classes_per_vector=per_vector, class_keys=k) for k in ("learned", "random"))
    learned, random = (np.mean(model.predict(held_out.x) == held_out.y) for model in models)
    assert learned > random + 0.02


def test_they_take_the_memory_of_random_keys_and_cost_the_host_more():
    small = {"algorithm.dim": 256, "hardware": {"encoder": "direct", "chunk_lanes": 1, "encode_window": 4}}
    learned, random = (
        evaluate(resolve(overrides=small | {"algorithm.class_keys": keys}), ("train", "inference"))
        for keys in ("learned", "random")
    )
    # One vector and 10 keys; 4 levels, 13 positions and a centre of 9 bits; 3 edges for each feature.
    assert learned.model_bytes == random.model_bytes == 256 * (8 + 10 + 4 + 13 + 9) // 8 + 64 * 3
    assert learned.phases["inference"].resources == random.phases["inference"].resources
    assert learned.phases["train"].host.energy_j > 10 * random.phases["train"].host.energy_j


@pytest.mark.parametrize("preset", ["lookhd-paper", "lookhd-parallel"])
def test_the_papers_presets_keep_random_keys(preset):
    assert resolve(algorithm=preset).algorithm.class_keys == "random"
