"""The time and the energy of the link that delivers a processor's rows, worked out by hand."""

import pytest

from archsim.schema.config import Simulation
from archsim.schema.device import InputLink
from archsim.targets.processor.costing import Program
from archsim.targets.processor.work import Batch, Plan
from tests.processor.test_costs_by_hand import US, cpu, gpu, kernel, near

# Each of 3 batches has 4 rows, and 1,000 bytes. One core of the CPU takes 2 us to launch its kernel and 4 us to run it.
BATCH = Batch((kernel(40_000, 1),), upload=1000)


def fed(device, bandwidth_gb_s, boundary="chip", batch=BATCH):
    link = InputLink(bandwidth_gb_s=bandwidth_gb_s, pj_per_bit=50, standing_w=2) if bandwidth_gb_s else None
    plan = Plan((((batch, 3),),), (batch,), 500, 60)
    return Program({"batch": 4}, plan, device, Simulation(energy_boundary=boundary), link)


@pytest.mark.parametrize(
    ("bandwidth_gb_s", "upload_us", "total_us", "bottleneck"),
    [
        # The slower of the link and the kernel works for every batch, and the other shows once.
        (0.05, 20, 3 * 20 + 6, "transfer"),
        (1, 1, 1 + 3 * 6, "k"),
    ],
)
def test_a_cpu_waits_for_its_link(bandwidth_gb_s, upload_us, total_us, bottleneck):
    result = fed(cpu(), bandwidth_gb_s).result(items=12)
    assert (result.time_s, result.latency_s) == near((total_us * US, (upload_us + 6) * US))
    assert result.bottleneck == bottleneck
    # The link's 2 W, the static 3 W and 5 W of the active power are drawn throughout. One core of four adds its share
    # of the other 15 W while it runs. The 24,000 bits take 50 pJ each.
    running, bits = 15 / 4 * 3 * 4, 24_000 * 50e-6
    microjoules = {"static": 3 * total_us, "active": 5 * total_us + running, "memory": 0, "input": 2 * total_us + bits}
    assert result.energy_breakdown_j == near({kind: spent * US for kind, spent in microjoules.items()})
    assert {each.name: each.energy_j / US for each in result.kernels} == near(
        {"k": 10 * 18 + running, "transfer": 10 * (total_us - 18) + bits}
    )


@pytest.mark.parametrize(("bandwidth_gb_s", "upload_us"), [(0.05, 20), (1, 3.5)])
def test_a_gpu_waits_for_the_slower_of_the_link_and_its_own_bus(bandwidth_gb_s, upload_us):
    # The bus takes 3 us and 0.5 us for the bytes. The whole GPU takes 2 us to launch the kernel and 1 us to run it.
    batch = Batch((kernel(40_000, 400),), upload=1000)
    assert fed(gpu(), bandwidth_gb_s, batch=batch).time_s == near((3 * upload_us + 3) * US)


@pytest.mark.parametrize(
    ("bandwidth_gb_s", "boundary", "total_us", "always_w"),
    [
        (1, "chip", 19, {"input": 2}),
        (1, "board", 19, {"input": 2, "board": 7}),
        (None, "board", 18, {"board": 7}),
        (None, "chip", 18, {}),
    ],
)
def test_the_link_and_the_board_draw_their_power_in_every_idle_mode(bandwidth_gb_s, boundary, total_us, always_w):
    program = fed(cpu(), bandwidth_gb_s, boundary)
    load = program.load(program.result(items=12))
    assert (load.always_w, load.awake_w, load.batch) == (always_w, {"static": 3, "active": 5}, 4)
    assert (load.interval_s, load.energy_j["static"]) == near((total_us * US / 12, 3 * total_us * US / 12))
