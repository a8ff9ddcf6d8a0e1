"""The sensor, the radio, the converter and the cell: by hand from their figures, and against measured devices."""

import statistics
from functools import partial

import pytest

from archsim import InputError, catalog
from archsim.run.config import override, resolve, to_toml
from archsim.run.configuration import check, cost
from archsim.schema.workload import Shape, Windowing
from archsim.targets import peripherals
from archsim.targets.search import power_curve
from benchmarks.deployment import devices

near = partial(pytest.approx, rel=1e-9, abs=0)
YEAR_S = 365.25 * 86_400
CR2032_J = 0.235 * 3 * 3600


def designed(platform, keys=None, *, channels=3, window=100, hop=50, rate_hz=50):
    """A linear classifier of a recording, from its shape alone."""
    own = {"workload.window": window, "algorithm.features": 4, "usage.learning": "host"}
    config = resolve(algorithm="linear", platform=platform, overrides=own | (keys or {}))
    shape = Shape(window * channels, 3, 100, 10, 10, Windowing(channels, window, hop, rate_hz))
    return config, config.algorithm.assume(shape, config.workload)


def run(*arguments, **recording):
    return cost(*designed(*arguments, **recording), ("inference",))


def test_a_named_sensor_with_too_few_channels_is_counted_twice_and_says_so():
    one, two = (run("nrf52840", {"sensor.name": "adxl362"}, channels=channels) for channels in (3, 6))
    assert two.usage.power_breakdown_w["sensor"] == near(2 * one.usage.power_breakdown_w["sensor"])
    assert [any("more channels than one adxl362" in note for note in each.notes) for each in (one, two)] == [
        False,
        True,
    ]


def test_an_nrf52840_with_an_accelerometer_by_hand():
    work_s = run("nrf52840", {"usage.input": "none"}, rate_hz=None).phases["inference"].latency_s
    result = run("nrf52840")
    # 50 new samples a query take two readings of a buffer of 32. Each reading is 1,000 cycles at 64 MHz.
    # The 300 bytes take 300 µs at 8 MHz, while the core waits with its clock running.
    # Each of the 150 values takes 51 cycles to scale.
    readings_s, bus_s = (2 * 1000 + 150 * 51) / 64e6, 300e-6
    parts = {
        "classifier": 0.0099 * work_s,
        "input": 2400 * 330e-12 + (0.0005 + 0.2 * 0.0094) * bus_s,
        "waking": 2 * 1e-7 + 0.0099 * readings_s,
        "waiting": 9.5e-6 * (1 - work_s - readings_s - bus_s),
        "sensor": 11e-6 * 3,
        "radio": 3.98e-5,
        "converter": 0,
        "self_discharge": 0.01 * CR2032_J / YEAR_S,
    }
    usage, phase = result.usage, result.phases["inference"]
    assert usage.power_breakdown_w == pytest.approx(parts, rel=1e-6)
    assert usage.battery_life_s == pytest.approx(CR2032_J / sum(parts.values()), rel=1e-6)
    assert usage.parts.peak_current_a == near(6.4e-3 + 11e-6)
    chip_w = sum(usage.power_breakdown_w[part] for part in ("classifier", "input", "waking", "waiting"))
    assert usage.chip_power_w == near(chip_w) == phase.energy_j / phase.time_s
    assert sum(kernel.energy_j for kernel in phase.kernels) == near(phase.energy_j)
    assert phase.kernels[-1].energy_j == near(phase.energy_breakdown_j["idle"])
    assert usage.average_power_range_w[0] < usage.average_power_w < usage.average_power_range_w[1]
    assert any("assumed to be lis3dh at 50 Hz" in note for note in result.notes)


@pytest.mark.parametrize(
    ("keys", "kind", "from_cell"),
    [
        ({}, "buck", lambda watts: watts / 0.9 + 60e-9 * 3),
        ({"usage.converter": "ldo"}, "ldo", lambda watts: (watts / 1.8 + 25e-9) * 3),
        ({"usage.converter": "direct"}, "direct", lambda watts: watts / 1.8 * 3),
        ({"usage.battery": "aa"}, "boost", lambda watts: watts / 0.85 + 1e-6 * 1.5),
        ({"usage.battery": 0.5, "usage.battery_v": 2}, "direct", lambda watts: watts / 1.8 * 2),
        ({"usage.converter_efficiency": 0.5, "usage.converter_quiescent_a": 1e-5}, "buck", lambda w: 2 * w + 3e-5),
    ],
)
def test_each_converter_by_hand(keys, kind, from_cell):
    usage = run("stm32l4r5", {"sensor.power_w": 0, "radio.name": "none"} | keys).usage
    drawn_w = usage.average_power_w - usage.power_breakdown_w["self_discharge"]
    assert (usage.parts.converter, drawn_w) == (kind, near(from_cell(usage.chip_power_w)))


@pytest.mark.parametrize(
    ("platform", "keys", "reason"),
    [
        ("arty-a7-35", {}, "at its peak, and a CR2032 gives 15 mA"),
        ("icebreaker", {}, "on average, and a CR2032 gives 3 mA"),
        ("stm32l4r5", {"hardware.clock_mhz": 120}, "17.6 mA at its peak"),
        ("nrf52840", {"usage.battery": "aa", "usage.converter": "direct"}, "1.7 to 3.6 V, which a direct connection"),
        ("stm32l4r5", {"usage.battery": "aa", "usage.converter": "buck"}, "a buck converter cannot give from 1.5 V"),
        ("nrf52840", {"radio.peak_w": 0.12}, "40 mA at its peak"),
    ],
)
def test_a_cell_that_cannot_supply_the_device_gives_no_life(platform, keys, reason):
    result = run(platform, keys, window=8, hop=8)
    assert result.usage.battery_life_s is None and reason in result.usage.battery_shortfall
    assert reason in result.usage.describe() and any(reason in note for note in result.notes)


def test_a_platform_of_unknown_voltage_is_not_fed_for_free():
    result = run("cortex-a53", {"sensor.name": "none", "radio.name": "none", "usage.battery": 10.0})
    assert result.usage.battery_life_s == near(36_000 / (result.usage.chip_power_w / 0.9 + 60e-9 * 3))
    assert any("has no [supply]" in note for note in result.notes)


def test_the_clock_is_lowered_to_what_the_cell_can_give():
    free, on_a_coin = (
        run("stm32l4r5", {"sensor.name": "none", "usage.input": "none"} | keys).usage
        for keys in ({"usage.battery": 1.0}, {})
    )
    assert (free.clock_mhz, on_a_coin.clock_mhz, on_a_coin.battery_shortfall) == (120, 60, None)


def test_a_shorter_buffer_wakes_the_device_more_and_changes_how_it_waits():
    def usage(fifo_samples):
        return run("nrf52840", {"sensor.fifo_samples": fifo_samples}, window=1000, hop=1000).usage

    whole, some, each = usage(1000), usage(300), usage(1)
    assert [own.parts.wakings_per_s for own in (whole, some, each)] == near([1 / 20, 4 / 20, 50])
    # Off saves 3.9 µW and costs 10 µJ a waking, so it pays below 0.39 wakings a second.
    assert (whole.idle, some.idle, each.idle) == ("off", "off", "asleep")
    assert whole.average_power_w < some.average_power_w < each.average_power_w


def test_a_device_with_no_time_to_read_its_sensor_does_not_keep_up():
    """6 bytes take 4.8 ms at 10 kHz, and a sample comes every 2.5 ms."""
    result = run("nrf52840", {"sensor.bus_mhz": 0.01}, rate_hz=400)
    assert not result.usage.keeps_up and result.usage.max_queries_per_s < 1 / (50 * 4.8e-3)
    phase = result.phases["inference"]
    assert phase.energy_j / phase.time_s == near(result.usage.chip_power_w)


def test_an_fpga_that_is_off_loses_its_samples():
    def idle(fifo_samples):
        keys = {"usage.input": "spi", "sensor.fifo_samples": fifo_samples}
        return run("icebreaker", keys, window=8, hop=8, rate_hz=0.1).usage.idle

    assert (idle(8), idle(7)) == ("off", "stopped")


def test_a_microphone_keeps_the_clock_running():
    usage = run("nrf52840", channels=1, window=512, hop=512, rate_hz=16000).usage
    assert (usage.parts.sensor, usage.idle) == ("ics-43434 at 16,000 Hz", "running")


def test_the_icebreaker_is_costed_as_it_is_built():
    usage = run("icebreaker", window=8, hop=8).usage
    assert (usage.idle, usage.power_breakdown_w["oscillator"]) == ("running", 0.015)
    board = run("icebreaker", {"simulation.energy_boundary": "board"}, window=8, hop=8).usage
    assert "oscillator" not in board.power_breakdown_w and board.power_breakdown_w["board"] == near(0.3)

    def pll_w(clock_mhz):
        keys = [{"hardware.clock_mhz": clock_mhz, "platform.board.pll_w": watts} for watts in (0.00075, 0)]
        with_it, without = (run("icebreaker", each, window=8, hop=8).usage.chip_power_w for each in keys)
        return with_it - without

    assert (pll_w(6), pll_w(18)) == (0, pytest.approx(0.00075))


@pytest.mark.parametrize(
    ("channels", "rate_hz", "title", "watts"),
    [
        (3, 75, "lis3dh at 75 Hz", 15.5e-6 * 2.5),
        (6, 52, "lsm6dsl at 52 Hz", 0.29e-3 * 1.8),
        (9, 208, "2 of lsm6dsl at 208 Hz", 2 * 0.45e-3 * 1.8),
        (8, 1000, "ads1298 at 1,000 Hz", 8 * 0.75e-3),
        (5, 1, "2 of lis3dh at 1 Hz", 2 * 2e-6 * 2.5),
    ],
)
def test_the_sensor_that_is_assumed_suits_the_data(channels, rate_hz, title, watts):
    found = peripherals.sensing(resolve().sensor, Windowing(channels, 10, 10, rate_hz))
    assert (found.title, found.power_w, found.is_assumed) == (title, near(watts), True)


def test_the_radio_reports_as_often_as_it_is_told():
    def radio_w(platform, keys, hop=50):
        return run(platform, keys, hop=hop).usage.power_breakdown_w.get("radio")

    assert [radio_w("nrf52840", {}, hop) for hop in (5, 50, 100)] == near([3.98e-5, 3.98e-5, 1.99e-5])
    assert radio_w("stm32l4r5", {"radio.reports_per_s": 0.1, "radio.report_j": 1e-3}) == near(1e-4 + 5.6e-6)
    assert radio_w("nrf52840", {"radio.name": "none"}) is None


def test_without_a_rate_only_the_chip_is_costed():
    result = run("nrf52840", {"sensor.name": "lsm6dsl"}, rate_hz=None)
    usage = result.usage
    assert (usage.average_power_w, usage.power_breakdown_w, usage.battery) == (usage.busy_power_w, {}, None)
    assert any("[sensor] had no effect" in note for note in result.notes)


@pytest.mark.parametrize("rate_hz", [50, None])
def test_the_curve_of_a_recording_is_what_each_rate_gives_alone(rate_hz):
    config, model = designed("nrf52840", rate_hz=rate_hz)
    curve = dict(power_curve.of(config, model.trace, {}))
    rate = next(rate for rate in curve if rate == near(10))
    alone = run("nrf52840", hop=5) if rate_hz else run("nrf52840", {"usage.queries_per_s": 10}, rate_hz=None)
    assert curve[rate] == near(alone.usage.average_power_w)
    assert max(curve) == 50 if rate_hz else max(curve) > 50


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind in ("sensor", "radio") for name in catalog.entries(kind)]
)
def test_a_built_in_part_can_be_shown_edited_and_saved(kind, name, cli, tmp_path):
    (tmp_path / "mine.toml").write_text(cli("show", name).out, encoding="utf-8")
    assert name in cli("list").out
    (tmp_path / "config.toml").write_text(f'{kind} = "mine.toml"')
    own, built_in = resolve(tmp_path / "config.toml"), resolve(overrides={f"{kind}.name": name, "usage.battery": "aa"})
    assert getattr(own, kind).model_copy(update={"name": name}) == getattr(built_in, kind)
    assert getattr(own, kind).sources
    (tmp_path / "config.toml").write_text(to_toml(own.tables()), encoding="utf-8")
    (tmp_path / "mine.toml").unlink()
    assert getattr(resolve(tmp_path / "config.toml"), kind) == getattr(own, kind)


def test_a_key_at_its_default_leaves_the_assumed_sensor_as_it_is():
    assert run("nrf52840", {"sensor.rates_hz": [], "sensor.currents_a": []}).usage == run("nrf52840").usage


def test_a_config_changes_the_part_that_it_names(tmp_path):
    (tmp_path / "config.toml").write_text('[sensor]\nname = "lis3dh"\nfifo_samples = 4\n[radio]\nreports_per_s = 0.5')
    config = resolve(tmp_path / "config.toml")
    assert (config.sensor.fifo_samples, config.sensor.channels) == (4, 3)
    other = override(config, {"sensor.name": "adxl362", "radio.name": "ble"})
    assert (other.sensor.fifo_samples, other.radio.reports_per_s) == (170, 0.5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sensor.name": "lis3d"}, "unknown sensor 'lis3d'; did you mean lis3dh"),
        ({"sensor.name": 3}, "a built-in name, a path or none"),
        ({"sensor": "lis3dh"}, "did you mean sensor.name"),
        ({"sensor.fifo_samples": 0}, "sensor.fifo_samples cannot be 0"),
        ({"sensor.power_w": "3mW"}, "a plain number"),
        ({"sensor.rates_hz": [1, 2]}, "one current for each"),
        ({"sensor.name": "lis3dh", "usage.queries_per_s": 100}, "lis3dh takes at most 1,344 samples per second"),
        ({"sensor.name": "none", "sensor.power_w": 1}, "would ignore power_w"),
        ({"usage.battery_v": 3.7}, "given in watt-hours"),
        ({"platform.supply.volts": 5}, "between min_v and max_v"),
    ],
)
def test_bad_keys(keys, message):
    with pytest.raises(InputError, match=message):
        check(*designed("nrf52840", keys, rate_hz=None))


def test_a_part_without_a_rate_or_a_battery_is_refused():
    with pytest.raises(InputError, match=r"sensor\.power_w would change nothing without usage\.queries_per_s"):
        resolve(overrides={"sensor.power_w": 1e-3})


def test_measured_devices_are_within_thirty_percent_at_the_median():
    """No measurement here set a figure. reports/deployment.md has each one."""
    errors = {}
    for device in devices.published():
        errors.setdefault(device.device, []).append(abs(devices.microamps(device) / device.ua - 1))
    assert len(errors) == 3 and all(statistics.median(own) < 0.3 for own in errors.values())


def test_a_decimated_recording_keeps_the_sensor_that_made_it():
    slowed = Windowing(channels=8, window=20, hop=10, rate_hz=100, decimation=2)
    assert peripherals.sensing(resolve().sensor, slowed).title == "ads1298 at 100 Hz"


def test_a_saved_sensor_whose_name_alone_was_edited_is_refused(tmp_path):
    saved = to_toml(resolve(overrides={"sensor.name": "adxl362", "usage.queries_per_s": 1}).tables())
    (tmp_path / "edited.toml").write_text(saved.replace('name = "adxl362"', 'name = "lsm6dsl"'), encoding="utf-8")
    with pytest.raises(InputError, match="named lsm6dsl but has the values of adxl362"):
        resolve(tmp_path / "edited.toml")
