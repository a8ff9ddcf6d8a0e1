"""How far above chance a classifier scores on a case whose labels carry no signal."""

from dataclasses import dataclass

import numpy as np

from archsim.datasets.load import load
from archsim.errors import InputError
from archsim.run.config import resolve

SIGNIFICANT = 3.5
"""The limit in standard errors. Without leakage, some score among 200 exceeds it in fewer than one run in twenty."""


@dataclass(frozen=True)
class Score:
    balanced: float
    error: float
    """An upper bound on the standard error of `balanced`, with each tested unit counted as one coin toss."""
    shared: float
    """The share of the validation and test rows whose unit also has training rows."""

    @property
    def excess(self):
        return (self.balanced - 0.5) / self.error


def split(case, **keys):
    return load(resolve(workload=case.frame, overrides={"workload": case.keys | keys}).workload, 0)


def shared(case, dataset):
    train, *held = (case.units(rows, dataset.coding) for rows in (dataset.train, dataset.validation, dataset.test))
    return float(np.isin(np.concatenate(held), train).mean())


def score(case, **keys):
    """Return the score of ManiHD, which can memorize every unit, or None if archsim rejects the case."""
    try:
        dataset = split(case, **keys)
    except InputError:
        return None
    settings = {"algorithm.dim": 2000, "algorithm.projection": "none"}
    classifier = resolve(algorithm="manihd", overrides=settings).algorithm.train(dataset).classifier
    test = dataset.test
    weights = 1 / (len(np.unique(test.y)) * np.bincount(test.y)[test.y])
    balanced = float(weights @ (classifier.predict(test.x) == test.y))
    error = 0.5 * float(np.linalg.norm(np.bincount(case.units(test, dataset.coding), weights)))
    return Score(balanced, error, shared(case, dataset))
