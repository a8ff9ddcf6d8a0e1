"""The metrics of a design, by the names that goals and tables use. Quantities are in SI units, named by suffix."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from archsim.schema.base import Frozen

ACCURACY = "validation_accuracy"
BALANCED = "balanced_accuracy"
ACCURACIES = (ACCURACY, BALANCED)
"""The accuracies that may guide a search. Both are measured on validation rows."""
LIFE = "life"
"""The unit of a time that people count in days or years."""
AREA = "mm²"


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str = ""
    maximise: bool = False
    offset: float = 1e-30
    """The amount added to a value before its logarithm is taken, so that a count of zero has a logarithm."""

    @property
    def bound(self) -> str:
        return "min" if self.maximise else "max"


METRICS = {
    ACCURACY: Metric("validation accuracy", "%", maximise=True),
    BALANCED: Metric("balanced accuracy", "%", maximise=True),
    "energy_per_query_j": Metric("energy per query", "J"),
    "training_energy_j": Metric("training energy", "J"),
    "latency_s": Metric("latency", "s"),
    "energy_delay_js": Metric("energy-delay product", "J s"),
    "throughput_per_s": Metric("throughput", "queries/s", maximise=True),
    "power_w": Metric("power", "W"),
    "average_power_w": Metric("average power", "W"),
    "battery_life_s": Metric("battery life", LIFE, maximise=True),
    "busy_share": Metric("time busy", "%"),
    "model_bytes": Metric("model size", "B"),
    "area_mm2": Metric("area", AREA),
    "chip_share": Metric("share of the chip", "%"),
    "lut": Metric("LUTs", offset=1),
    "ff": Metric("flip-flops", offset=1),
    "dsp": Metric("DSPs", offset=1),
    "bram36": Metric("BRAM36", offset=1),
}

Values = Mapping[str, Any]
"""Metrics by name. A metric that a design does not have is None or absent."""


def with_delay(energy_per_query_j: float, latency_s: float) -> dict[str, float]:
    """Return the latency together with the energy-delay product."""
    return {"latency_s": latency_s, "energy_delay_js": energy_per_query_j * latency_s}


def loss(name: str, value: float) -> float:
    """Return a metric on a scale where less is better and equal steps matter equally: error, or a logarithm."""
    if name in ACCURACIES:
        return 1 - value
    metric = METRICS[name]
    return math.log(value + metric.offset) * (-1 if metric.maximise else 1)


class Metrics(Frozen):
    """The metrics of a design. All costs but `training_energy_j` are those of inference. An unknown value is null."""

    validation_accuracy: float | None = None
    """The accuracy on the validation rows."""
    balanced_accuracy: float | None = None
    """The mean recall of the classes on the validation rows. Use it when some classes are rare."""
    energy_per_query_j: float | None = None
    """The energy per query, including the input link. At a query rate, it includes the idle time between queries."""
    training_energy_j: float | None = None
    """The energy of the phases `train` and `retrain`, excluding the host's one-off steps. It is null if the device does
    not learn. A study estimates it only if an objective or a constraint uses it.
    """
    latency_s: float | None = None
    """The time from a query to its answer, including any waiting. For a batch, it is the time from the batch's arrival
    to its last answer.
    """
    energy_delay_js: float | None = None
    """The energy-delay product, which is `energy_per_query_j` multiplied by `latency_s`."""
    throughput_per_s: float | None = None
    """The queries per second when queries arrive back to back. At a query rate, it is the highest rate that the chosen
    clock and batch can sustain.
    """
    power_w: float | None = None
    """The power when queries arrive back to back."""
    average_power_w: float | None = None
    """The average power at the query rate. With a battery, it is the power of the whole device."""
    battery_life_s: float | None = None
    """The battery life at the query rate."""
    busy_share: float | None = None
    """The share of the time in which the classifier is busy at the query rate."""
    model_bytes: int | None = None
    """The size of everything that the classifier stores, including its encoder."""
    area_mm2: float | None = None
    """On an ASIC, the area of the cells and macros before layout."""
    chip_share: float | None = None
    """On an FPGA, the largest fraction that the design uses of any one resource."""
    lut: int | None = None
    """On an FPGA, the number of LUTs. Like the other resources, it includes any DRAM controller."""
    ff: int | None = None
    """On an FPGA or an ASIC, the number of flip-flops."""
    dsp: int | None = None
    """On an FPGA, the number of DSP blocks."""
    bram36: float | None = None
    """On an FPGA, the number of block RAMs, which on a Xilinx part are those of 36 Kb."""


class Figures(Metrics):
    """The metrics of a design, with the values that are only reported and never guide a search."""

    queries_per_s: float | None = None
    """The query rate, or null if queries arrive back to back."""
    sensor_power_w: float | None = None
    """The part of `average_power_w` that the sensor draws."""
    test_accuracy: float | None = None
    """The accuracy of the integer model on the test rows. It is null without data."""
    balanced_test_accuracy: float | None = None
    """The mean recall of the classes on the test rows."""
    majority_accuracy: float | None = None
    """The test accuracy of always answering the most common class."""
    test_rows: int | None = None
    """The number of test rows."""
    energy_per_query_low_j: float | None = None
    """The low end of the uncertainty range of `energy_per_query_j`."""
    energy_per_query_high_j: float | None = None
    """The high end of the uncertainty range of `energy_per_query_j`."""
    batch: int | None = None
    """The number of queries that a processor takes at a time. It is null on an FPGA or an ASIC, unless a comparison was
    given `--batch`.
    """
    idle: str | None = None
    """The idle mode between queries."""
    fits: bool | None = None
    """Whether inference fits the device. If it does not, the costs are those on a large enough device."""
    keeps_up: bool | None = None
    """Whether the design sustains the query rate."""
    in_time: bool | None = None
    """Whether the latency is within `usage.max_latency_s`."""

    @property
    def delivers(self) -> bool:
        return bool(self.fits and self.keeps_up and self.in_time)
