"""Energy: activity times the energy of each primitive, plus the powers that are always drawn."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from archsim.fpga.inventory import Parts
from archsim.fpga.ports import Ports
from archsim.pipeline.structure import Dram, Input, Output, Pipeline
from archsim.schema.config import Boundary
from archsim.schema.platform import FpgaEnergy, Uncertainty

_PJ = 1e-12
_UNCERTAINTY = {
    "static": "static",
    "clock": "fabric",
    "logic": "fabric",
    "dsp": "fabric",
    "bram": "fabric",
    "dram": "dram",
    "board": "board",
}


@dataclass(frozen=True)
class Energy:
    by_kind_j: dict[str, float]
    by_stage_j: dict[str, float]
    """Without the powers that are always drawn, which belong to no stage."""

    @property
    def total_j(self) -> float:
        return sum(self.by_kind_j.values())

    def range_j(self, uncertainty: Uncertainty) -> tuple[float, float]:
        """With every coefficient at the low end of its range at once, and at the high end."""
        # A platform without DRAM has no factor for it, and spends nothing on it.
        factors = [(j, getattr(uncertainty, _UNCERTAINTY[kind])) for kind, j in self.by_kind_j.items() if j]
        return sum((j / factor for j, factor in factors), 0.0), sum((j * factor for j, factor in factors), 0.0)


def always_w(ports: Ports, boundary: Boundary) -> float:
    """What every design draws, whatever it holds."""
    rates = ports.platform.energy
    return rates.static_w + rates.clock_manager_w + rates.board_w * (boundary == "board")


def energy(
    pipeline: Pipeline, parts: Parts, ports: Ports, activity: Counter[str], cycles: int, boundary: Boundary
) -> Energy:
    rates, seconds = ports.platform.energy, cycles / (ports.clock_mhz * 1e6)
    by_kind = dict.fromkeys(("static", "clock", "logic", "dsp", "bram", "dram"), 0.0)
    by_stage: defaultdict[str, float] = defaultdict(float)
    for stage, name, cells in parts:
        beats = activity[name]
        # The clock reaches every register and every LUT used as memory, whether or not it works.
        by_kind["clock"] += (clock := (cells.ff + cells.lutram) * cycles * rates.ff_pj * _PJ)
        by_kind["logic"] += (logic := (cells.lut + cells.lutram) * beats * rates.lut_pj * _PJ)
        dsps = cells.dsp * rates.dsp_fixed_share + cells.dsp_fill * (1 - rates.dsp_fixed_share)
        by_kind["dsp"] += (dsp := dsps * beats * rates.dsp_pj * _PJ)
        by_kind["bram"] += (bram := cells.bram_ports * beats * rates.bram36_pj * _PJ)
        by_stage[stage] = by_stage[stage] + clock + logic + dsp + bram
    for stage, bits in _dram_bits(pipeline, ports, activity).items():
        by_kind["dram"] += (dram := dram_j(bits, rates))
        by_stage[stage] += dram

    by_kind["static"] = rates.static_w * seconds
    by_kind["clock"] += rates.clock_manager_w * seconds
    if pipeline.find(Dram):
        assert rates.dram_interface_w is not None
        by_kind["dram"] += rates.dram_interface_w * seconds
    if boundary == "board":
        by_kind["board"] = rates.board_w * seconds
    return Energy(by_kind, dict(by_stage))


def dram_j(bits: int, rates: FpgaEnergy) -> float:
    assert rates.dram_pj_per_bit is not None
    return bits * rates.dram_pj_per_bit * _PJ


def _dram_bits(pipeline: Pipeline, ports: Ports, activity: Counter[str]) -> dict[str, int]:
    """Training rows and their results lie in DRAM if there is one. What comes from outside costs nothing here."""
    bits = {}
    if dram := pipeline.find(Dram):
        bits[Dram.name] = activity["words"] * 8 * ports.burst_bytes(dram.bits)
    if pipeline.phase != "inference" and ports.platform.dram:
        bits[Input.name] = (activity[pipeline[Input].sends] + activity["stored"]) * pipeline[Input].bits
        bits[Output.name] = activity["results"] * pipeline[Output].bits
    return bits
