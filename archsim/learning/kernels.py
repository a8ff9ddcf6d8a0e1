"""Retraining's inner loops, compiled by Numba on first use and kept in its cache.

Numba widens all arithmetic to 64 bits. The casts narrow it again, so that the loops fill the SIMD lanes.
"""

import numpy as np
from numpy.typing import NDArray

from archsim.compiled import compiled

Lanes = NDArray[np.signedinteger]


@compiled
def add_scores(rows: Lanes, weights: Lanes, span: int, zero: Lanes, scores: NDArray[np.int64]) -> None:
    """Compute `scores += rows @ weights.T` in 4 x 2 tiles. The type of `zero` must hold a sum of `span` products."""
    word = zero.dtype.type
    for start in range(0, rows.shape[1], span):
        part = slice(start, start + span)
        for i in range(0, len(rows), 4):
            a, b, c, d = rows[i, part], rows[i + 1, part], rows[i + 2, part], rows[i + 3, part]
            for j in range(0, len(weights), 2):
                u, v = weights[j, part], weights[j + 1, part]
                au = bu = cu = du = av = bv = cv = dv = word(0)
                for k in range(len(u)):
                    au, av = word(au + a[k] * u[k]), word(av + a[k] * v[k])
                    bu, bv = word(bu + b[k] * u[k]), word(bv + b[k] * v[k])
                    cu, cv = word(cu + c[k] * u[k]), word(cv + c[k] * v[k])
                    du, dv = word(du + d[k] * u[k]), word(dv + d[k] * v[k])
                for n, total in enumerate((au, av, bu, bv, cu, cv, du, dv)):
                    scores[i + n // 2, j + n % 2] += total


@compiled
def update(
    master: NDArray[np.int32],
    keys: NDArray[np.int8],
    rows: Lanes,
    labels: NDArray[np.intp],
    winners: NDArray[np.intp],
    shift: int,
    limit: int,
) -> int:
    """Add each mistaken row to its class and subtract it from the winner, in order. Return the count of saturations."""
    places, saturations, step = len(keys), 0, np.int32(1 << shift)
    lowest, highest = np.int32(-limit), np.int32(limit - 1)
    for i in range(len(labels)):
        if labels[i] == winners[i]:
            continue
        gainer, loser, row = labels[i] // places, winners[i] // places, rows[i]
        gain_key, loss_key = keys[labels[i] % places], keys[winners[i] % places]
        # If both classes share a vector, their terms are combined before saturation, to 0 or twice the step.
        for side in range(1 + (gainer != loser)):
            vector, count = master[loser if side else gainer], np.int32(0)
            gain, loss = np.int32(0 if side else step), np.int32(step if side or gainer == loser else 0)
            for k in range(len(vector)):
                exact = np.int32(vector[k] + row[k] * (gain * gain_key[k] - loss * loss_key[k]))
                vector[k] = kept = min(max(exact, lowest), highest)
                count = np.int32(count + (kept != exact))
            saturations += int(count)
    return saturations


@compiled
def weigh(master: NDArray[np.int32], keys: NDArray[np.int8], dropped: int, weights: Lanes) -> None:
    """Fill `weights` as `Memory.weights` does, for every position in every vector."""
    for j in range(len(master) * len(keys)):
        vector, key, out = master[j // len(keys)], keys[j % len(keys)], weights[j]
        for k in range(len(out)):
            out[k] = np.int32(2 * (vector[k] >> (dropped & 31)) + 1) * key[k]
