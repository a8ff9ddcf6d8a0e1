"""Builds the `usage` part of a result: the average power, the battery life, and the notes on them."""

from collections.abc import Iterator

from archsim.schema.battery import YEAR_S
from archsim.schema.device import NO_INPUT
from archsim.schema.result import PhaseResult
from archsim.schema.units import si
from archsim.schema.usage import Parts, UsageResult, pace
from archsim.targets import duty, peripherals
from archsim.targets.duty import Duty
from archsim.targets.setup import Setup
from archsim.targets.whole_device import WholeDevice

_SET_A_RATE = "set workload.sample_rate_hz for a recording, or usage.queries_per_s"
NEVER_IDLE = f"there is no query rate, so the device is estimated as working continuously; {_SET_A_RATE}"
NO_LINK = "the energy of delivering the queries is not counted, as the platform has no default input link"
_SHELF_LIFE_S = 10 * YEAR_S
_OTHER_PARTS = 1.5
"""The assumed uncertainty factor of the parts other than the chip."""
_NEED_A_RATE = {"idle", "max_latency_s"}


def figures(setup: Setup, device: WholeDevice | None, served: Duty) -> UsageResult:
    load, chip_w = served.load, served.average_power_w
    low_w, high_w = (
        joules / served.interval_s for joules in duty.energy_range_j(served.energy_j, setup.platform.factors())
    )
    of_chip = UsageResult(
        queries_per_s=setup.usage.queries_per_s,
        input=setup.input,
        keeps_up=served.keeps_up,
        busy_share=served.busy_share,
        idle=served.idle,
        clock_mhz=load.clock_mhz,
        average_power_w=chip_w,
        average_power_range_w=(low_w, high_w),
        chip_power_w=chip_w,
        busy_power_w=load.power_w,
        max_queries_per_s=1 / served.shortest_interval_s,
        battery=None,
        battery_life_s=None,
        in_time=duty.in_time(served.latency_s, setup.usage),
    )
    if device is None:
        return of_chip
    draw, cell, from_cell_w = device.draw(served), device.cell, device.chip_rail.from_cell_w
    others_w = max(0, draw.average_w - from_cell_w(chip_w))
    parts = Parts(
        sensor=device.sensing.title if device.sensing else None,
        sensor_is_assumed=bool(device.sensing and device.sensing.is_assumed),
        sample_rate_hz=setup.recording.rate_hz if setup.recording else None,
        wakings_per_s=served.wakings_per_s,
        radio=device.radio.name if device.radio else None,
        reports_per_s=device.reports_per_s(served),
        converter=device.chip_rail.kind,
        peak_current_a=draw.peak_w / cell.volts,
    )
    of_whole = {
        "average_power_w": draw.average_w,
        "average_power_range_w": (
            from_cell_w(low_w) + others_w / _OTHER_PARTS,
            from_cell_w(high_w) + others_w * _OTHER_PARTS,
        ),
        "battery": cell.title,
        "battery_life_s": cell.joules / draw.average_w if draw.average_w and not draw.shortfall else None,
        "battery_shortfall": draw.shortfall,
        "power_breakdown_w": draw.parts_w,
        "parts": parts,
    }
    return of_chip.model_copy(update=of_whole)


def falls_behind(usage: UsageResult) -> str:
    most = si(usage.max_queries_per_s, "queries/s")
    return f"the design cannot keep up {pace(usage.queries_per_s)}, as it answers at most {most}"


def notes(setup: Setup, usage: UsageResult, result: PhaseResult) -> Iterator[str]:
    yield from _of_the_chip(setup, usage, result)
    if usage.queries_per_s is None:
        yield from _without_a_rate(setup, usage)
    yield from _of_the_sensor(setup, usage)
    if usage.battery_shortfall:
        yield f"there is no battery life, as {usage.battery_shortfall}"
    if usage.battery_life_s and setup.platform.core_supply is None and setup.usage.converter is None:
        yield f"{setup.platform.name} has no [supply], so a buck converter is assumed between the battery and the chip"
    if usage.battery_life_s and usage.battery_life_s > _SHELF_LIFE_S:
        yield "the battery life is over ten years, which is longer than the shelf life of most batteries"


def _of_the_chip(setup: Setup, usage: UsageResult, result: PhaseResult) -> Iterator[str]:
    asked = setup.usage
    if asked.input is None and usage.input == NO_INPUT:
        links = " or ".join(setup.platform.inputs)
        remedy = f"; to count it, set usage.input to {links}" if links else ""
        yield NO_LINK + remedy
    given = setup.hardware.holding("inference")
    advice = "; setting fewer hardware keys may help" if given else ""
    if not usage.keeps_up:
        yield f"{falls_behind(usage)}; the bottleneck is {result.bottleneck}{advice}"
        yield "a design that cannot keep up is estimated as working continuously"
        return
    if not usage.in_time:
        yield f"the fastest design found takes {si(result.latency_s, 's')}, which is above usage.max_latency_s{advice}"
    if usage.idle and asked.idle not in (None, usage.idle):
        duties = "read its sensor and answer in time" if setup.reads_sensor else "answer in time"
        yield f"this design cannot be {asked.idle} between queries and still {duties}, so its idle mode is {usage.idle}"


def _without_a_rate(setup: Setup, usage: UsageResult) -> Iterator[str]:
    unused = [f"usage.{key}" for key in setup.usage.model_dump(include=_NEED_A_RATE, exclude_none=True)]
    if usage.parts is None:
        unused += [f"[{name}]" for name, part in (("sensor", setup.sensor), ("radio", setup.radio)) if part.table()]
    if usage.parts:
        yield NEVER_IDLE
    if unused:
        yield f"there is no query rate, so {' and '.join(unused)} had no effect; {_SET_A_RATE}"


def _of_the_sensor(setup: Setup, usage: UsageResult) -> Iterator[str]:
    sensing = peripherals.sensing(setup.sensor, setup.recording) if usage.parts else None
    if sensing is None:
        return
    if sensing.is_assumed:
        yield (
            f"the sensor is assumed to be {sensing.title}, which takes {si(usage.power_breakdown_w['sensor'], 'W')}; "
            "set sensor.name, or sensor.power_w and sensor.fifo_samples"
        )
    elif sensing.copies > 1:
        yield (
            f"the data has more channels than one {sensing.sensor.name}, so the power is that of {sensing.copies}; "
            "if that sensor cannot measure some of the channels, name another, or remove them with workload.drop"
        )
    rate_hz, rates = usage.parts.sample_rate_hz if usage.parts else None, sensing.sensor.rates_hz
    if rate_hz and sensing.sensor.power_w is None and 1.05 * rate_hz < rates[0]:
        yield f"{sensing.sensor.name} has no data below {rates[0]:,g} Hz, so its power at that rate is used"
    if sensing.is_too_slow:
        yield f"no built-in sensor is fast enough, so the power at {rates[-1]:,g} Hz is used; set sensor.power_w"
    if setup.sensor.name is None and setup.sensor.fifo_samples and not setup.reads_sensor:
        yield "sensor.fifo_samples had no effect, as each query arrives whole, from a table or from a host"
