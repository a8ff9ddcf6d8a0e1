"""Other ways to add a class, in floating point, on the integer features that HDC takes.

A method takes the new examples and some rows. It yields each of its settings, with the rows' classes.
"""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.covariance import ledoit_wolf

STORED = 10
"""Examples of each old class, for the baselines that store some."""
_FLOAT_BYTES = 4


def _means(x, y):
    return np.array([x[y == label].mean(axis=0) for label in range(y.max() + 1)])


def _nearness(x, means, examples, corrected):
    """Return the nearness to each old class's mean, and last to the examples' mean.

    `corrected` scales archsim's correction for the noise in a mean of few examples.
    """
    every = np.vstack([means, examples.mean(axis=0)])
    lengths = np.square(every).sum(axis=1)
    lengths[-1] -= corrected * examples.var(axis=0, ddof=1).sum() / len(examples)
    return 2 * x @ every.T - lengths


class Neighbours:
    """The baselines that need no trained network."""

    def __init__(self, x, y):
        self._centre, self._deviation = x.mean(axis=0), np.maximum(x.std(axis=0), 0.1 * x.std(axis=0).mean())
        self._x, self._y = self._standard(x), y
        self._means = _means(self._x, y)
        values, vectors = np.linalg.eigh(ledoit_wolf(self._x - self._means[y])[0])
        self._spectrum, self._axes = values, vectors
        classes, features = self._means.shape
        means = _FLOAT_BYTES * features * (classes + 2)
        self.methods = {
            "Nearest class mean": (self.nearest_mean, means),
            "LDA": (self.lda, means + _FLOAT_BYTES * features * (features + 1) // 2),
            "k-NN, with all training rows": (self.nearest_rows, x.size + STORED * features),
        }

    def _standard(self, x):
        return (x - self._centre) / self._deviation

    def nearest_mean(self, examples, x):
        for corrected in (0, 1, 2):
            yield corrected, _nearness(self._standard(x), self._means, self._standard(examples), corrected).argmax(1)

    def lda(self, examples, x):
        """Classify by linear discriminant analysis, in which all classes share the covariance of the old ones."""
        for ridge in (0, 0.1, 1):
            white = self._axes / np.sqrt(self._spectrum + ridge)
            parts = self._standard(x) @ white, self._means @ white, self._standard(examples) @ white
            for corrected in (0, 1, 2):
                yield (ridge, corrected), _nearness(*parts, corrected).argmax(axis=1)

    def nearest_rows(self, examples, x):
        """Classify by the k nearest neighbours. A vote may count for more if its class has few rows."""
        rows = np.vstack([self._x, self._standard(examples)])
        labels = np.append(self._y, np.full(len(examples), len(self._means)))
        order = np.argsort(np.square(rows).sum(axis=1) - 2 * self._standard(x) @ rows.T, axis=1)
        for count in (1, 3, 7, 15, 31):
            votes = np.eye(len(self._means) + 1)[labels[order[:, :count]]].sum(axis=1)
            for power in (0, 0.5, 1):
                yield (count, power), (votes / np.bincount(labels) ** power).argmax(axis=1)


class LastLayer:
    """The last layer of a trained `linear` or `mlp`, over its standardized inputs, with scores as log-odds."""

    def __init__(self, run, x, y, validation):
        self._network = network = run.core.network
        hidden = self._hidden(x)
        self._centre, deviation = hidden.mean(axis=0), hidden.std(axis=0)
        self._deviation = np.maximum(deviation, 0.1 * deviation.mean()) * np.sqrt(hidden.shape[1])
        self._x, self._y = self._standard(x), y
        self._means = _means(self._x, y)
        weights = network.weights[-1].astype(float)
        layer = np.vstack([weights * self._deviation[:, None], network.biases[-1] + self._centre @ weights])
        layer = (layer - layer.mean(axis=1, keepdims=True)) / (self._x @ layer).std()
        scores, labels = self._standard(validation[0]) @ layer, validation[1]

        def loss(gain):
            return -log_softmax(gain * scores, axis=1)[np.arange(len(labels)), labels].mean()

        self._layer = layer * minimize_scalar(loss, bounds=(0.1, 20)).x
        classes, size = len(self._means), _FLOAT_BYTES * len(layer)
        whole = run.model_bytes + size * (classes + 3)
        self.methods = {
            "weight imprinting": (self.imprinted, run.model_bytes + 3 * size),
            "archsim's rule": (self.by_nearness, whole),
            "SGD, new examples alone": (self.descended_alone, whole),
            f"SGD, with {STORED} of each old class": (self.descended, whole + STORED * (classes + 1) * x.shape[1]),
        }

    def _hidden(self, x):
        network = self._network
        for layer, weights, biases in zip(network.layers[:-1], network.weights, network.biases, strict=False):
            x = np.clip((x @ weights + biases) // 2**layer.shift, 0, 2**layer.output_bits - 1)
        return x

    def _standard(self, x):
        """Return the layer's standardized inputs, with a last column of ones for the bias."""
        return np.column_stack([(self._hidden(x) - self._centre) / self._deviation, np.ones(len(x))])

    def _imprint(self, examples, scale):
        """Return the layer with the examples' mean as a new column, `scale` times as long as an old column."""
        mean, length = self._standard(examples).mean(axis=0)[:-1], np.linalg.norm(self._layer[:-1], axis=0).mean()
        return np.column_stack([self._layer, np.append(mean * scale * length / np.linalg.norm(mean), 0)])

    def imprinted(self, examples, x):
        rows = self._standard(x)
        for scale in (0.25, 0.35, 0.5, 0.7, 1, 1.4, 2):
            yield scale, (rows @ self._imprint(examples, scale)).argmax(axis=1)

    def by_nearness(self, examples, x):
        rows = self._standard(x)
        best = (rows @ self._layer).argmax(axis=1)
        for corrected in (0, 1, 2):
            near = _nearness(rows, self._means, self._standard(examples), corrected)
            yield corrected, np.where(near[:, -1] > near[np.arange(len(x)), best], len(self._means), best)

    def descended_alone(self, examples, x):
        return self._descent(examples, x, np.array([], int), (1, 3, 10, 30))

    def descended(self, examples, x):
        rng = np.random.default_rng(0)
        kept = [rng.choice(np.flatnonzero(self._y == label), STORED, False) for label in range(len(self._means))]
        return self._descent(examples, x, np.concatenate(kept), (3, 10, 30, 100, 300))

    def _descent(self, examples, x, kept, stops):
        """Yield the answers after SGD from an imprinted layer, on the new weights or on all, with two weightings."""
        classes, rows = len(self._means), self._standard(x)
        lessons = np.vstack([self._x[kept], self._standard(examples)])
        targets = np.eye(classes + 1)[np.append(self._y[kept], np.full(len(examples), classes))]
        for moves_all in (False, True):
            for weight in (1, classes) if len(kept) else (1,):
                shares = 1 + (weight - 1) * targets[:, -1:]
                layer, moves = self._imprint(examples, 0.35), np.append(np.full(classes, moves_all), True)
                for step in range(1, stops[-1] + 1):
                    slopes = (softmax(lessons @ layer, axis=1) - targets) * shares / shares.sum()
                    layer -= (4 if len(kept) else 0.5) * (lessons.T @ slopes) * moves
                    if step in stops:
                        yield (moves_all, weight, step), (rows @ layer).argmax(axis=1)
