"""Finds the sensor and the radio of a device. If the config names none, typical parts are assumed."""

import functools
from typing import NamedTuple, TypeVar

from archsim import catalog, files
from archsim.arith import ceil_div
from archsim.errors import InputError
from archsim.schema.base import validate
from archsim.schema.peripherals import ABSENT, Peripheral, Radio, Sensor
from archsim.schema.workload import Windowing

_RADIO = "ble"
_OF_A_TABLE = Windowing(channels=3, window=1, hop=1, rate_hz=50)
"""The sampling that is assumed for data that is not a recording. It affects only the sensor's power."""

P = TypeVar("P", bound=Peripheral)


class Sensing(NamedTuple):
    """A sensor at the sample rate of the data."""

    sensor: Sensor
    title: str
    is_assumed: bool
    power_w: float
    is_too_slow: bool
    copies: int = 1
    """The number of such sensors that the data's channels need."""

    @property
    def fifo_samples(self) -> int:
        return self.sensor.fifo_samples or 1


def typical(channels: int, rate_hz: float) -> str:
    """Return the name of the built-in sensor that most likely produced such data."""
    if rate_hz > 1700:
        return "ics-43434" if channels <= 2 else "ads1298"
    if rate_hz < 10 or (channels <= 3 and rate_hz <= 1344):
        return "lis3dh"
    is_motion = channels <= 6 or channels % 3 == 0 or rate_hz < 200
    return "lsm6dsl" if is_motion else "ads1298"


def sensing(asked: Sensor, recording: Windowing | None) -> Sensing | None:
    """Return the sensor with its power for this recording, or None if the device has no sensor."""
    if asked.name == ABSENT:
        return None
    sensed = recording if recording and recording.rate_hz else _OF_A_TABLE
    assert sensed.rate_hz is not None
    # The sensor is chosen by the rate before decimation, so that decimating does not change the kind of sensor.
    assumed = typical(sensed.channels, sensed.rate_hz * sensed.decimation)
    sensor = asked if asked.name else _changed(_built_in("sensor", Sensor, assumed), asked)
    if sensor.power_w is not None:
        # A power that the user gives is not scaled with the voltage.
        own = sensor.model_copy(update={"supply": None})
        return Sensing(own, asked.name or "the sensor", False, sensor.power_w, False)
    # Allow 5%, so that jitter in the timestamps does not put a recording above the sensor's highest rate.
    is_too_slow = sensed.rate_hz > 1.05 * sensor.rates_hz[-1]
    count = ceil_div(sensed.channels, sensor.channels or sensed.channels) if sensed is recording else 1
    rate = f"{sensed.rate_hz:,.4g}" if sensed.rate_hz < 1e4 else f"{sensed.rate_hz:,.0f}"
    title = f"{sensor.name} at {rate} Hz"
    if count > 1:
        title = f"{count} of {title}"
    return Sensing(sensor, title, asked.name is None, count * sensor.watts(sensed.rate_hz), is_too_slow, count)


def check(asked: Sensor, recording: Windowing | None) -> None:
    """Reject a named sensor that is too slow to have made the recording."""
    if not (asked.name and recording and recording.rate_hz):
        return
    found = sensing(asked, recording)
    if found and found.is_too_slow:
        raise InputError(
            f"{asked.name} takes at most {asked.rates_hz[-1]:,g} samples per second, but the data has "
            f"{recording.rate_hz:,g}; name another sensor, or set sensor.power_w"
        )


def radio(asked: Radio) -> Radio | None:
    """Return the named or default radio, or None if the device has no radio."""
    if asked.name == ABSENT:
        return None
    return asked if asked.name else _changed(_built_in("radio", Radio, _RADIO), asked)


@functools.cache
def _table(kind: str, name: str) -> dict[str, object]:
    table = files.read_toml(catalog.locate(kind, name))
    del table["format_version"]
    return table


def _built_in(kind: str, model: type[P], name: str) -> P:
    return validate(model, _table(kind, name), kind)


def _changed(part: P, asked: P) -> P:
    return part.model_copy(update={key: getattr(asked, key) for key in asked.table()})
