"""The two stages of feature extraction, which turn a window of samples into a row of features."""

from dataclasses import dataclass
from functools import cached_property

from archsim.arith import ceil_div
from archsim.learning.frontend.window_stats import GAIN_BITS
from archsim.schema.trace import Front
from archsim.targets.circuit.structure.pipeline import Channel, Input, Stage
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.structure.rows import Gather, Walk


@dataclass(frozen=True)
class Measure(Gather):
    """Takes one sample of every sensor channel per cycle, and updates each statistic in its own register."""

    name = "measure"
    takes = "samples"
    sends = "statistics"
    front: Front

    @property
    def per_beat(self) -> dict[str, int]:
        return {"channels": self.lanes}

    @cached_property
    def lagged(self) -> dict[int, list[int]]:
        """For each lag, the channels whose change over that lag is measured."""
        changes = [statistic for statistic in self.front.statistics if statistic.kind == "change"]
        lags = sorted({statistic.lag for statistic in changes})
        return {lag: [statistic.channel for statistic in changes if statistic.lag == lag] for lag in lags}

    @cached_property
    def late_starts(self) -> list[int]:
        """The active cycles, other than the first, at which a mean starts to accumulate."""
        return sorted({statistic.lag for statistic in self.front.statistics if statistic.kind == "mean"} - {0})

    @cached_property
    def memories(self) -> dict[str, Ram]:
        """For each lag, a ring buffer of the latest samples."""
        return {
            f"lag{lag}": Ram(lag, len(channels) * self.input_bits, loaded=False, written=True)
            for lag, channels in self.lagged.items()
        }


@dataclass(frozen=True)
class Rescale(Walk):
    """Turns `lanes` statistics per cycle into features, by an optional logarithm, an offset, a gain and clipping."""

    name = "rescale"
    takes = "statistics"
    sends = "features"
    front: Front
    lanes: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes}

    @property
    def has_logarithms(self) -> bool:
        return any(statistic.kind == "change" for statistic in self.front.statistics)

    @property
    def range_bits(self) -> int:
        """The bit width of one feature's offset, its gain, and any flag that says whether its logarithm is taken."""
        return self.front.value_bits + GAIN_BITS + self.has_logarithms

    @property
    def memories(self) -> dict[str, Ram]:
        return {"ranges": Ram(self.windows, self.lanes * self.range_bits)}


def source_stages(
    front: Front | None, lanes: int, input_bits: int, tag_bits: int, depth: int
) -> tuple[list[Stage], list[Channel]]:
    """Return the stages from the input to the one that sends `lanes` features at a time, and their FIFOs."""
    if front is None:
        return [Input(lanes * input_bits, tag_bits)], []
    channels, features = len(front.channels), len(front.statistics)
    measure = Measure(front.window * channels, channels, front.sample_bits, tag_bits, front)
    row_bits, sample_bits = features * front.value_bits, channels * front.sample_bits
    rescale = Rescale(tag_bits, row_bits, row_bits, ceil_div(features, lanes), False, front, lanes)
    return [Input(sample_bits, tag_bits, measure.takes), measure, rescale], [
        Channel(measure.takes, Input.name, depth, sample_bits + tag_bits),
        Channel(measure.sends, measure.name, 1),
    ]
