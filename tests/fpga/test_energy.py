"""Energy against hand derivations."""

import pytest

DESIGN = {
    "algorithm.dim": 128,
    "algorithm.chunk": 4,
    "algorithm.classes_per_vector": 1,
    "encoder": "table",
    "table_memory": "bram",
    "accumulators": "dsp",
    "window": 6,
    "chunk_lanes": 1,
    "input_lanes": 1,
    "fifo_depth": 8,
}


def inference(shaped, keys=()):
    return shaped(DESIGN | dict(keys), phases=("inference",)).phases["inference"]


def test_each_part_is_activity_times_its_coefficient(shaped):
    phase = inference(shaped)
    parts, used, beats = phase.energy_breakdown_j, phase.resources, 10 * 22
    assert parts["static"] == pytest.approx(0.17 * phase.time_s)
    assert parts["clock"] == pytest.approx(0.107 * phase.time_s + (used.ff + used.lutram) * phase.cycles * 0.08e-12)
    # 2 classes x 6 lanes multiply a 6-bit query by a 9-bit weight.
    assert parts["dsp"] == pytest.approx(12 * beats * 9e-12 * (0.5 + 0.5 * 6 * 9 / (25 * 18)))
    # A table word of 18 bits enables two half tiles of 2048 x 9, for each of 2 chunks.
    assert parts["bram"] == pytest.approx(2 * beats * 2 * 0.5 * 20e-12)
    assert parts["dram"] == 0
    assert sum(parts.values()) == pytest.approx(phase.energy_j)
    assert sum(stage.energy_j for stage in phase.stages) == pytest.approx(
        phase.energy_j - 0.277 * phase.time_s - phase.energy_breakdown_j["input"]
    )
    fabric = sum(parts[kind] for kind in ("clock", "logic", "dsp", "bram"))
    low, high = phase.energy_range_j
    assert high == pytest.approx(1.4 * parts["static"] + 2 * parts["input"] + 2.9 * fabric)
    assert phase.energy_j / 2.9 < low < phase.energy_j


def test_the_board_adds_its_own_power(shaped):
    chip, board = inference(shaped), inference(shaped, {"simulation.energy_boundary": "board"})
    assert board.energy_j - chip.energy_j == pytest.approx(10 * chip.time_s)


@pytest.mark.parametrize("key", ["algorithm.model_bits", "algorithm.input_bits"])
def test_fewer_bits_cost_less(shaped, key):
    joules = [inference(shaped, {key: bits}).energy_j for bits in (2, 4, 8, 16)]
    assert joules == sorted(set(joules))


def test_kept_encodings_are_written_once_and_read_every_epoch(shaped):
    keys = {"algorithm.dim": 64, "algorithm.epochs": 3, "encodings": "keep", "window": 16}
    phase = shaped(keys, algorithm="manihd", phases=("retrain",)).phases["retrain"]
    assert phase.energy_breakdown_j["dram"] == pytest.approx(20 * ((1 + 3) * 64 + 3 * 1) * 40e-12)
