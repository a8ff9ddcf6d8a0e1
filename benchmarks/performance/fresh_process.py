"""What reports/performance.md measures in a fresh process. It prints one JSON document.

Torchhd's interpreter runs it too, so only the standard library is imported here.
"""

import json
import resource
import sys
import time

DIM, EPOCHS = 2000, 10
LARGE = {"rows": 66_667, "features": 784, "classes": 10}
"""The shape of the large data set. A tenth is held out for validation, which leaves 60,000 rows to train on."""


def ours(name):
    import archsim

    estimator = {"lookhd": archsim.LookHDClassifier, "manihd": archsim.ManiHDClassifier}[name]
    return lambda x, y, queries: estimator(dim=DIM, epochs=EPOCHS).fit(x, y).predict(queries)


def onlinehd(batch, dim, epochs):
    import torch
    from torchhd.classifiers import OnlineHD

    torch.set_num_threads(1)

    @torch.no_grad()
    def classify(x, y, queries):
        torch.manual_seed(0)
        # OnlineHD's encoder expects rows of unit length.
        x, queries = (torch.nn.functional.normalize(torch.from_numpy(rows).float()) for rows in (x, queries))
        model = OnlineHD(x.shape[1], dim, int(y.max()) + 1, epochs=epochs)
        model.fit(list(zip(x.split(batch), torch.from_numpy(y).split(batch), strict=True)))
        return model.predict(queries).numpy()

    return classify


def training(name, path, runs, dim=DIM, epochs=EPOCHS):
    """Train and test `runs` times, and return the CPU seconds and the accuracy of the last run.

    `name` is one of archsim's algorithms, or for OnlineHD the number of rows in a batch.
    """
    import numpy as np

    classify = onlinehd(int(name), int(dim), int(epochs)) if name.isdigit() else ours(name)
    x, y, queries, truth = np.load(path).values()
    for _ in range(int(runs)):
        start = time.process_time()
        answers = classify(x, y, queries)
    return {"seconds": time.process_time() - start, "accuracy": float(np.mean(answers == truth))}


def clusters(rows, features, classes):
    """Return rows whose classes overlap, so that retraining has mistakes to correct."""
    import numpy as np

    rng = np.random.default_rng(0)
    centres, y = rng.standard_normal((classes, features), np.float32) / 8, np.arange(rows) % classes
    x = rng.standard_normal((rows, features), np.float32)
    x += centres[y]
    return x, y


def memory(name):
    import archsim

    x, y = clusters(**LARGE)
    keys = {"algorithm.dim": 10_000, "algorithm.epochs": 1}
    result = archsim.simulate(workload=(x, y, x[:1000], y[:1000]), algorithm=name, overrides=keys)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"rows": result.data.train_rows, "peak_bytes": peak}


if __name__ == "__main__":
    print(json.dumps({"training": training, "memory": memory}[sys.argv[1]](*sys.argv[2:])))
