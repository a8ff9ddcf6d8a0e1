"""The record encoder in Torchhd, run by the interpreter that has it: peer.py ROWS.npz DIM LEVELS EPOCHS SEED"""

import json
import sys

import numpy as np
import torch
import torchhd

BATCH = 32


def main(path, dim, levels, epochs, seed):
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    x, y, test_x, test_y = (torch.from_numpy(array) for array in np.load(path).values())
    low, span = x.min(0).values, (x.max(0).values - x.min(0).values).clamp(min=1e-12)
    ids, values = torchhd.embeddings.Random(x.shape[1], dim), torchhd.embeddings.Level(levels, dim)

    def encoded(rows):
        # A separate tensor for each row would fragment the heap, and take many gigabytes.
        result = torchhd.empty(len(rows), dim)
        for index, row in enumerate(rows):
            result[index] = torchhd.normalize(torchhd.multiset(torchhd.bind(ids.weight, values((row - low) / span))))
        return result

    queries, tests, model = encoded(x), encoded(test_x), torchhd.models.Centroid(dim, int(y.max()) + 1)

    def accuracies():
        binary = torchhd.hamming_similarity(tests, torchhd.normalize(model.weight.data))
        return [(scores.argmax(1) == test_y).float().mean().item() for scores in (binary, model(tests))]

    model.add(queries, y)
    one_pass = accuracies()
    for _ in range(epochs):
        for batch in torch.randperm(len(y)).split(BATCH):
            model.add_adapt(queries[batch], y[batch])
    print(json.dumps({"version": torchhd.__version__, "accuracies": one_pass + accuracies()}))


if __name__ == "__main__":
    with torch.no_grad():
        main(sys.argv[1], *map(int, sys.argv[2:]))
