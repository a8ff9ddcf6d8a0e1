"""The Xilinx fabrics' routing delay and speeds, against the record of published Vivado reports."""

from statistics import median

import pytest

from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.fpga import clock
from archsim.targets.fpga.cells import Cells
from benchmarks.vivado import delays


@pytest.mark.parametrize("family", delays.FAMILIES)
def test_a_fabric_has_the_values_that_the_reports_give(family):
    timing, paths = fabrics()[family].timing, delays.paths(family)
    fitted = delays.fit(paths)
    assert timing.routing_factor == pytest.approx(fitted.routing_factor(family), abs=0.01)
    assert timing.spread == fitted.spread(paths)
    measured = {pattern: delays.measured_speed(family, pattern) for pattern in timing.speeds}
    assert timing.speeds == pytest.approx(measured, abs=0.01)


@pytest.mark.parametrize("family", delays.FAMILIES)
def test_every_kind_of_path_takes_about_the_fitted_period(family):
    fabric, fitted = fabrics()[family], delays.fit(delays.paths(family))
    speed = fabric.timing.speeds.get(delays.speed_class(family, "slowest"), 1)
    logic = {1.24: Cells(widest_add=8), 2.2: Cells(widest_add=40), 2.1: Cells(widest_choice=20), 2.22: Cells(dsp=1)}
    for logic_ns, cells in logic.items():
        period_ns = fitted.period_ns(delays.RoutedPath("", speed * logic_ns, delays.OWN_LUT_LEVELS, speed))
        assert clock.fmax_mhz(cells, fabric, "slowest") == pytest.approx(1000 / period_ns, rel=0.1)


@pytest.mark.parametrize(("family", "most"), [("7series", 0.15), ("ultrascale-plus", 0.25)])
def test_the_fit_predicts_the_reports_of_other_repositories(family, most):
    shares = [delays.fit(others).clock_share(path) for path, others in delays.held_out(delays.paths(family))]
    assert median(abs(1 / share - 1) for share in shares) < most


@pytest.mark.parametrize(
    ("family", "slower", "faster"),
    [
        ("7series", "xc7a100tcsg324-1", "xc7a100tcsg324-2"),
        ("7series", "xc7z020clg400-3", "xc7z030sbg485-1"),
        ("7series", "xc7k325tffg900-1", "XC7K325TFFG900-2"),
        ("ultrascale-plus", "xck26-sfvc784-2LV-c", "xczu7ev-ffvc1156-2-e"),
        ("ultrascale-plus", "xczu3eg-sbva484-1-e", "xcvu9p-flga2104-2L-e"),
    ],
)
def test_a_parts_fabric_and_speed_grade_set_its_clock(family, slower, faster):
    low, high = (clock.fmax_mhz(Cells(bram=1), fabrics()[family], part) for part in (slower, faster))
    assert high > 1.05 * low
