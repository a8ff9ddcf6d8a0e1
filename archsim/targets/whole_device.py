"""The power of the whole device: the chip, its sensor, its radio and its converters, on a battery."""

from functools import cached_property
from typing import NamedTuple

from archsim.schema.battery import Cell
from archsim.schema.device import Supply
from archsim.schema.platform import Fpga
from archsim.schema.processor import Cpu
from archsim.targets import peripherals, supply
from archsim.targets.duty import Duty, Intake
from archsim.targets.processor.code.cores import SCALING_CYCLES
from archsim.targets.setup import Setup

_MOST_REPORTS_PER_S = 1.0
"""The cap on the report rate if `radio.reports_per_s` is not set."""
_SENSOR, _RADIO = "the sensor", "the radio"


class Draw(NamedTuple):
    """The power that is drawn from the battery."""

    parts_w: dict[str, float]
    peak_w: float
    shortfall: str | None
    """The reason why the battery cannot supply the device."""

    @property
    def average_w(self) -> float:
        return sum(self.parts_w.values())


class WholeDevice:
    """The parts of the device that are the same for every design of one setup. `Setup.on` must have set the rate."""

    def __init__(self, setup: Setup, cell: Cell) -> None:
        self._setup, self.cell = setup, cell
        self.sensing = peripherals.sensing(setup.sensor, setup.recording)
        self.radio = peripherals.radio(setup.radio)
        supplies: dict[str, Supply | None] = {setup.platform.name: setup.platform.core_supply}
        if self.sensing:
            supplies[_SENSOR] = self.sensing.sensor.supply
        if self.radio:
            supplies[_RADIO] = self.radio.supply
        self._rails = supply.rails(supplies, cell, setup.usage)
        self.chip_rail = self._rails[setup.platform.name]

    @cached_property
    def intake(self) -> Intake | None:
        """How the samples arrive from the sensor. None if queries arrive whole, from a table or from a host."""
        setup, recording = self._setup, self._setup.recording
        if not (setup.reads_sensor and recording and self.sensing):
            return None
        sensor, link = self.sensing.sensor, setup.link
        sample_bits = 8 * recording.channels * sensor.sample_bytes
        bits_per_s = link.bandwidth_gb_s * 8e9 if link else float("inf")
        if link and sensor.bus_mhz:
            bits_per_s = min(bits_per_s, sensor.bus_mhz * 1e6)
        core = setup.platform.core if isinstance(setup.platform, Cpu) else None
        return Intake(
            samples=min(recording.hop, recording.window),
            fifo_samples=self.sensing.fifo_samples,
            holds_window=self.sensing.fifo_samples >= recording.window,
            needs_clock=sensor.needs_clock,
            read_cycles=sensor.read_cycles,
            sample_cycles=recording.channels * SCALING_CYCLES.get(core or "", 0),
            sample_s=sample_bits / bits_per_s,
            sample_j=sample_bits * link.pj_per_bit * 1e-12 if link else 0,
        )

    def reports_per_s(self, served: Duty) -> float:
        if self.radio is None:
            return 0
        if self.radio.reports_per_s is None:
            return min(1 / served.interval_s, _MOST_REPORTS_PER_S)
        return self.radio.reports_per_s

    def draw(self, served: Duty) -> Draw:
        """Return the battery's load. The chip and the radio are not active together, so the peak counts the greater."""
        chip, oscillator_w = self.chip_rail, self._oscillator_w()
        loads = {name: (watts, chip) for name, watts in served.parts_w.items()}
        peak_w = chip.from_cell_w(served.load.peak_w or served.load.power_w)
        steady_w = supply.quiescent_w(self._rails)
        if oscillator_w:
            loads["oscillator"] = oscillator_w * (served.awake_share if served.idle == "off" else 1), chip
        if self.sensing:
            loads["sensor"] = self.sensing.power_w, self._rails[_SENSOR]
        if self.radio:
            loads["radio"] = self._radio_w(served), self._rails[_RADIO]
            peak_w = max(peak_w, self._rails[_RADIO].from_cell_w(self.radio.peak_w or 0))
        parts = {name: watts * rail.gain for name, (watts, rail) in loads.items()}
        lost_w = sum(watts * rail.gain * (1 / rail.efficiency - 1) for watts, rail in loads.values())
        parts["converter"] = lost_w + steady_w
        peak_w += steady_w + chip.from_cell_w(oscillator_w)
        if self.sensing:
            peak_w += self._rails[_SENSOR].from_cell_w(self.sensing.power_w)
        average_w = sum(parts.values())
        peak_w = max(peak_w, average_w)
        problems = (rail.problem for rail in self._rails.values() if rail.problem)
        shortfall = next(problems, None) or supply.overload(self.cell, average_w, peak_w)
        return Draw(parts | {"self_discharge": self.cell.self_discharge_w}, peak_w, shortfall)

    def _radio_w(self, served: Duty) -> float:
        assert self.radio is not None and self.radio.report_j is not None
        is_apart = self.radio.built_into != self._setup.platform.name
        sleep_w = self.radio.sleep_w if is_apart and self.radio.sleep_w else 0
        return self.reports_per_s(served) * self.radio.report_j + sleep_w

    def _oscillator_w(self) -> float:
        """Return the power of a board's oscillator. At the `board` boundary it is already part of the board's power."""
        platform = self._setup.platform
        if isinstance(platform, Fpga) and platform.board and self._setup.simulation.energy_boundary == "chip":
            return platform.board.oscillator_w
        return 0


def of(setup: Setup) -> WholeDevice | None:
    """Return the whole device, or None if there is neither a rate nor a battery. Only the chip is then estimated."""
    cell = setup.usage.cell
    return WholeDevice(setup, cell) if cell else None
