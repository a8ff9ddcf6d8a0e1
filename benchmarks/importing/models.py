"""The kinds of model that archsim imports, each fitted by its own library: `fit(x, y, seed, size)`.

`size` is a hyperdimensional model's D, and sixteen times a network's hidden units. Labels count from 0.
"""

import warnings

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Perceptron, RidgeClassifier, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import LinearSVC

import archsim


def _fitting(make):
    def fit(x, y, seed, size):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return make(seed, size).fit(x, y)

    return fit


def _network(seed, *hidden):
    return MLPClassifier([max(2, units) for units in hidden], max_iter=30, learning_rate_init=0.003, random_state=seed)


SKLEARN = {
    name: _fitting(make)
    for name, make in {
        "StandardScaler, LogisticRegression": lambda seed, _: make_pipeline(StandardScaler(), LogisticRegression()),
        "MinMaxScaler, LinearSVC": lambda seed, _: make_pipeline(
            MinMaxScaler(), LinearSVC(C=0.1, dual=True, max_iter=100, random_state=seed)
        ),
        "RidgeClassifier": lambda seed, _: RidgeClassifier(),
        "MaxAbsScaler, SGDClassifier": lambda seed, _: make_pipeline(
            MaxAbsScaler(), SGDClassifier(max_iter=20, random_state=seed)
        ),
        "RobustScaler, Perceptron": lambda seed, _: make_pipeline(
            RobustScaler(), Perceptron(max_iter=20, random_state=seed)
        ),
        "LinearDiscriminantAnalysis": lambda seed, _: LinearDiscriminantAnalysis(),
        "StandardScaler, MLPClassifier": lambda seed, size: make_pipeline(StandardScaler(), _network(seed, size // 16)),
        "MLPClassifier of two hidden layers": lambda seed, size: _network(seed, size // 16, size // 32),
        "LookHDClassifier": lambda seed, size: archsim.LookHDClassifier(dim=size, epochs=3, random_state=seed),
        "StandardScaler, ManiHDClassifier": lambda seed, size: make_pipeline(
            StandardScaler(), archsim.ManiHDClassifier(dim=size, projection="none", epochs=3, random_state=seed)
        ),
    }.items()
}
