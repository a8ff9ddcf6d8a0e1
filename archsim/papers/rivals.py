"""The SVM and AdaBoost that ManiHD is compared with. Only their accuracy is measured, not their cost."""

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.dense.algorithm import Dense
from archsim.schema.workload import Dataset

PENALTIES = (1, 10)
TREES, DEPTH = 30, 8
_BLOCK_ROWS = 2000


def svm(algorithm: Dense, dataset: Dataset) -> float:
    """Return the test accuracy of an SVM with a Gaussian kernel, at the penalty that is best on the validation rows."""
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    train, held_out, test = _scaled(algorithm, dataset)
    gamma = 1 / (train.shape[1] * train.var())

    def score(machine: SVC, x: NDArray[np.float32], y: NDArray[np.intp]) -> float:
        blocks = (rbf_kernel(x[at : at + _BLOCK_ROWS], train, gamma) for at in range(0, len(x), _BLOCK_ROWS))
        return float(np.mean(np.concatenate([machine.predict(block) for block in blocks]) == y))

    # Computing the kernel as a matrix product is many times faster than letting libsvm compute it.
    kernel = rbf_kernel(train, train, gamma).astype(float)
    machines = [SVC(C=penalty, kernel="precomputed").fit(kernel, dataset.train.y) for penalty in PENALTIES]
    best = max(machines, key=lambda machine: score(machine, held_out, dataset.validation.y))
    return score(best, test, dataset.test.y)


def adaboost(algorithm: Dense, dataset: Dataset) -> float:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    train, _, test = _scaled(algorithm, dataset)
    tree = DecisionTreeClassifier(max_depth=DEPTH, max_features="sqrt")
    boosted = AdaBoostClassifier(tree, n_estimators=TREES, random_state=algorithm.seed).fit(train, dataset.train.y)
    return float(boosted.score(test, dataset.test.y))


def _scaled(algorithm: Dense, dataset: Dataset) -> list[NDArray[np.float32]]:
    """Return the rows as the same integers that the MLP is given."""
    scaler = algorithm.scaler(dataset.train)
    return [scaler(rows.x).astype(np.float32) for rows in (dataset.train, dataset.validation, dataset.test)]
