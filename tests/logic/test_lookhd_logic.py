"""`lookhd-logic`: what its keys promise, and its C."""

import numpy as np
import pytest

import archsim
from archsim import progress
from archsim.datasets.load import load
from archsim.run.config import resolve
from archsim.schema.workload import Dataset, Rows
from benchmarks.validation.random_designs import write_rows


def trained(dataset, **keys):
    return resolve(algorithm="lookhd-logic", overrides={"algorithm": {"epochs": 10} | keys}).algorithm.train(dataset)


def made(label, features=30):
    parts = np.random.default_rng(0).uniform(-1, 1, (3, 1000, features))
    return Dataset(*(Rows(x, label(x).astype(np.intp)) for x in parts), ("no", "yes"), "made")


@pytest.mark.parametrize("features", [None, 20])
def test_it_finds_the_features_and_the_edges_that_matter(features):
    """No quantile at which training starts lies near either edge."""
    dataset = made(lambda x: (x[:, 4] > -0.7) & (x[:, 17] < 0.1))
    run = trained(dataset, class_chunks=1, chunk=2, quantizers=2, noise=0.0, features=features, epochs=40)
    assert run.preparation.columns.tolist() == [4, 17]
    assert run.trace.features == 2
    assert np.mean(run.classifier.predict(dataset.test.x) == dataset.test.y) == run.accuracy.test > 0.95


def test_its_tables_have_the_sizes_that_its_keys_give():
    run = trained(made(lambda x: x.sum(axis=1) > 0), class_chunks=5, levels=3, chunk=2, table_bits=3, quantizers=7)
    tables = run.core.tables
    assert (tables.chunks.shape, tables.rows.shape) == ((2, 5, 2), (2, 5, 9))
    assert len(tables.features) <= 7
    assert (tables.rows.min(), tables.rows.max() < 8) == (0, True)


@pytest.mark.parametrize("teaching", [0.0, 0.7])
def test_its_stages_count_as_one_training(teaching):
    told = []
    with progress.listening(lambda _, done, total: told.append(done / total)):
        trained(made(lambda x: x[:, 0] > 0), epochs=3, teaching=teaching)
    assert (told[0], told[-1]) == (0, 1) and told == sorted(set(told))


def test_test_rows_change_nothing():
    config = resolve(algorithm="lookhd-logic", overrides={"algorithm.epochs": 1})
    data = load(config.workload, 0)
    other = Dataset(data.train, data.train, data.train, data.class_names, "other")
    assert config.algorithm.train(data).core.tables == config.algorithm.train(other).core.tables


@pytest.mark.parametrize(
    "keys", [{}, {"levels": 3, "chunk": 2, "table_bits": 3, "input_bits": 12}, {"chunk": 1, "table_bits": 1}]
)
def test_its_c_has_its_scores_and_takes_the_modelled_cycles(tmp_path, keys):
    pytest.importorskip("unicorn")
    rows = write_rows(tmp_path / "rows.npz", 20, 5, 0)
    options = {"workload": rows, "algorithm": "lookhd-logic", "overrides": {"algorithm": keys | {"epochs": 1}}}
    check = archsim.verify(**options, platform="stm32l4r5", queries=10).phases["inference"]
    assert check.ok and check.values
    assert check.model_cycles == pytest.approx(check.emulated_cycles, rel=0.2)
    assert check.model_flash_bytes == pytest.approx(check.flash_bytes, rel=0.2)
