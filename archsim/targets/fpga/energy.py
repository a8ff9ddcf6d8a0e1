"""The energy of an FPGA design: its switching times the platform's coefficients, plus its constant power."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from archsim.schema.config import Boundary
from archsim.schema.platform import Fpga, FpgaEnergy
from archsim.schema.switching import Switching, total
from archsim.targets.circuit.structure.pipeline import Dram, Input, Output, Pipeline
from archsim.targets.fpga.inventory import Parts
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.switching import TYPICAL_TOGGLES

_PJ = 1e-12


@dataclass(frozen=True)
class Energy:
    by_kind_j: dict[str, float]
    by_stage_j: dict[str, float]
    """The energy of each stage. It excludes the constant power, which belongs to no stage."""

    @property
    def total_j(self) -> float:
        return sum(self.by_kind_j.values())


def always_w(ports: Ports, boundary: Boundary) -> float:
    """Return the power that every design draws, whatever it contains. That is 0 on an ASIC."""
    if not isinstance(ports.platform, Fpga):
        return 0
    rates = ports.fpga.energy
    board_w = rates.board_w if boundary == "board" else 0.0
    clock_w = ports.clock_manager_w + rates.clock_pj * _PJ * ports.clock_mhz * 1e6
    return rates.static_w + clock_w + board_w + (ports.link.standing_w if ports.link else 0.0)


def standing_w(
    pipeline: Pipeline, parts: Parts, ports: Ports, boundary: Boundary
) -> tuple[dict[str, float], dict[str, float]]:
    """Return the powers that do not depend on work: those drawn while the clock runs, and those always drawn."""
    rates, clocked = ports.fpga.energy, sum(cells.ff + cells.lutram for *_, cells in parts)
    tree_w = (clocked * rates.ff_pj + rates.clock_pj) * _PJ * ports.clock_mhz * 1e6
    always = {"dram": rates.dram_interface_w or 0.0} if pipeline.find(Dram) else {}
    always |= {"input": ports.link.standing_w} if ports.link else {}
    always |= {"board": rates.board_w} if boundary == "board" else {}
    return {"static": rates.static_w, "clock": ports.clock_manager_w + tree_w}, always


def dynamic_j(switched: Switching, rates: FpgaEnergy, cycles: int = 0) -> dict[str, float]:
    """Return the energy of the switching, and of `cycles` of the clock network, by kind."""
    products = switched.products * rates.dsp_fixed_share + switched.filled_products * (1 - rates.dsp_fixed_share)
    return {
        "clock": (switched.clocked * rates.ff_pj + cycles * rates.clock_pj) * _PJ,
        "logic": switched.toggles * rates.lut_pj / TYPICAL_TOGGLES * _PJ,
        "dsp": products * rates.dsp_pj * _PJ,
        "bram": switched.accesses * rates.bram36_pj * _PJ,
    }


def energy(
    pipeline: Pipeline,
    switched: Mapping[str, Switching],
    ports: Ports,
    activity: Counter[str],
    cycles: int,
    boundary: Boundary,
    input_bits: int = 0,
) -> Energy:
    """Return a phase's energy. `switched` is by stage, and `input_bits` is the total over the input link."""
    rates, seconds = ports.fpga.energy, cycles / (ports.clock_mhz * 1e6)
    by_kind = {"static": rates.static_w * seconds, **dynamic_j(total(switched.values()), rates, cycles), "dram": 0.0}
    by_stage = defaultdict(float, {stage: sum(dynamic_j(own, rates).values()) for stage, own in switched.items()})
    for stage, bits in _dram_bits(pipeline, ports, activity).items():
        by_kind["dram"] += (dram := dram_j(bits, rates))
        by_stage[stage] += dram

    by_kind["clock"] += ports.clock_manager_w * seconds
    if pipeline.find(Dram):
        assert rates.dram_interface_w is not None
        by_kind["dram"] += rates.dram_interface_w * seconds
    if pipeline.phase == "inference":
        link = ports.link
        by_kind["input"] = input_bits * link.pj_per_bit * _PJ + link.standing_w * seconds if link else 0.0
    if boundary == "board":
        by_kind["board"] = rates.board_w * seconds
    return Energy(by_kind, dict(by_stage))


def dram_j(bits: int, rates: FpgaEnergy) -> float:
    assert rates.dram_pj_per_bit is not None
    return bits * rates.dram_pj_per_bit * _PJ


def _dram_bits(pipeline: Pipeline, ports: Ports, activity: Counter[str]) -> dict[str, int]:
    """Return each stage's DRAM traffic. Training rows and their results are in DRAM if the board has any."""
    bits = {}
    if dram := pipeline.find(Dram):
        bits[Dram.name] = activity["words"] * 8 * ports.burst_bytes(dram.bits)
    if pipeline.phase != "inference" and ports.platform.dram:
        bits[Input.name] = (activity[pipeline[Input].sends] + activity["stored"]) * pipeline[Input].bits
        bits[Output.name] = activity["results"] * pipeline[Output].bits
    return bits
