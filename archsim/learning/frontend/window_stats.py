"""The integer front end, which turns a window of raw samples into features. The hardware matches it bit for bit."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.arith import index_bits
from archsim.learning.scaling import Scaler, fit_scaler
from archsim.schema.algorithm import Statistics
from archsim.schema.trace import Front, Statistic
from archsim.schema.workload import Windowing

RANGE_BITS = 20
"""A feature is `(value - low) * gain`, as a fraction of 2 ** RANGE_BITS."""
GAIN_BITS = 17
LOG_FRACTION_BITS = 6

_BLOCK_VALUES = 2**20


def statistics_of(name: Statistics, windowing: Windowing) -> tuple[Statistic, ...]:
    """Return a named set of statistics, for every channel."""
    window = windowing.window
    lags = [2**octave for octave in range(max(1, window.bit_length() - 1))] if name == "bands" else [1, window // 4]
    levels = () if name == "changes" else ("mean", "min", "max")
    kinds: list[tuple[Any, int]] = [(kind, 0) for kind in levels]
    kinds += [("change", lag) for lag in dict.fromkeys(lags) if lag]
    if name == "trends":
        kinds += [("mean", lag) for lag in dict.fromkeys(window * quarter // 4 for quarter in (1, 2, 3)) if lag]
    return tuple(Statistic(kind, channel, lag) for kind, lag in kinds for channel in range(windowing.channels))


@dataclass(frozen=True, eq=False)
class FrontEnd:
    front: Front
    scaler: Scaler
    """Converts each channel's values to integer samples, as an analogue-to-digital converter would."""
    lows: NDArray[np.int64]
    gains: NDArray[np.int64]

    def samples(self, x: NDArray[np.floating]) -> NDArray[np.uint16]:
        """Return the integer samples, windows x samples x channels, of all the recording's channels."""
        return self.scaler(x.reshape(-1, len(self.scaler.low))).reshape(len(x), self.front.window, -1)

    def values(self, x: NDArray[np.floating]) -> NDArray[np.int64]:
        """Return the unscaled statistics, windows x statistics."""
        block = max(1, _BLOCK_VALUES // x.shape[1])
        return np.concatenate(
            [_values(self.front, self.samples(x[start : start + block])) for start in range(0, len(x), block)]
        )

    def scaled(self, values: NDArray[np.int64]) -> NDArray[np.uint16]:
        bits = self.front.feature_bits
        return np.asarray(np.clip((values - self.lows) * self.gains >> RANGE_BITS - bits, 0, 2**bits - 1), np.uint16)

    def __call__(self, x: NDArray[np.floating]) -> NDArray[np.uint16]:
        return self.scaled(self.values(x))

    def keeping(self, kept: NDArray[np.intp]) -> "FrontEnd":
        front = replace(self.front, statistics=tuple(self.front.statistics[index] for index in kept))
        return FrontEnd(front, self.scaler, self.lows[kept], self.gains[kept])


def fit_front_end(front: Front, x: NDArray[np.floating]) -> FrontEnd:
    """Learn the range of each channel, and then of each statistic, from the training windows."""
    fit = partial(fit_scaler, scaling="feature", clip=True)
    none = np.zeros(0, np.int64)
    unscaled = FrontEnd(front, fit(x.reshape(len(x) * front.window, -1), bits=front.sample_bits), none, none)
    ranges = fit(unscaled.values(x).astype(np.float64), bits=front.feature_bits)
    lows = np.clip(np.floor(ranges.low), 0, 2**front.value_bits - 1)
    gains = np.minimum(np.floor(2**RANGE_BITS / (ranges.low + ranges.span - lows)), 2**GAIN_BITS - 1)
    return replace(unscaled, lows=lows.astype(np.int64), gains=gains.astype(np.int64))


def _values(front: Front, samples: NDArray[np.uint16]) -> NDArray[np.int64]:
    by_channel = np.ascontiguousarray(samples.transpose(2, 0, 1), np.int16)
    dropped, columns = front.sum_bits - front.value_bits, []
    for statistic in front.statistics:
        x = by_channel[statistic.channel]
        if statistic.kind == "change":
            change = np.abs(x[:, statistic.lag :] - x[:, : -statistic.lag]).sum(axis=1, dtype=np.int64)
            columns.append(log2(change >> dropped, front.value_bits))
        elif statistic.kind == "mean":
            columns.append(x[:, statistic.lag :].sum(axis=1, dtype=np.int64) >> dropped)
        else:
            columns.append(x.min(axis=1) if statistic.kind == "min" else x.max(axis=1))
    return np.stack(columns, axis=1, dtype=np.int64)


def log_fraction_bits(value_bits: int) -> int:
    """Return the most fraction bits with which the logarithm is no wider than the value."""
    return min(LOG_FRACTION_BITS, value_bits - index_bits(value_bits))


def log2(values: NDArray[np.int64], value_bits: int) -> NDArray[np.int64]:
    """Return an approximate base-2 logarithm: the position of the top bit, with the bits below it as a fraction.

    An input of 0 counts as 1. Amplitudes differ between people and sensors by a factor, which the logarithm turns into
    an offset.
    """
    fraction_bits, values = log_fraction_bits(value_bits), np.maximum(values, 1)
    places = np.frexp(values)[1].astype(np.int64) - 1
    return np.asarray(places << fraction_bits | (values << fraction_bits >> places) & 2**fraction_bits - 1)
