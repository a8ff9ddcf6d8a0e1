"""The keys of an FPGA platform. The platform's `sources` table says where each value comes from."""

from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from archsim.schema.asic import Asic
from archsim.schema.base import Settings
from archsim.schema.device import Host as Host
from archsim.schema.device import Platform as Platform
from archsim.schema.device import UseUncertainty
from archsim.schema.processor import Cpu, Gpu

MAX_CLOCK_MHZ = 1000


class Budget(Settings):
    """The resources of the FPGA."""

    lut: int = Field(ge=1)
    """The number of LUTs. On an iCE40, it is the number of logic cells."""
    lutram: int = Field(ge=0)
    """The number of LUTs that can be used as memory."""
    ff: int = Field(ge=1)
    """The number of flip-flops."""
    dsp: int = Field(ge=0)
    """The number of DSP blocks."""
    bram36: float = Field(ge=0)
    """The amount of block RAM, in RAMB36 blocks on a Xilinx part and in EBR blocks on a Lattice part."""


class Controller(Settings):
    """The FPGA resources that the DRAM controller uses. For a hard controller, give those of the port to it."""

    lut: int = Field(ge=0)
    """The number of LUTs, including those used as memory."""
    lutram: int = Field(0, ge=0)
    """The number of LUTs used as memory."""
    ff: int = Field(ge=0)
    """The number of flip-flops."""
    dsp: int = Field(0, ge=0)
    """The number of DSP blocks."""
    bram36: float = Field(0.0, ge=0)
    """The amount of block RAM, in the same unit as `budget.bram36`."""


class Dram(Settings):
    """The DRAM on the board."""

    capacity_bytes: int = Field(ge=0)
    """The size of the DRAM. A table that streams from DRAM must fit in it."""
    bandwidth_gb_s: float = Field(ge=1e-6)
    """The peak bandwidth, in gigabytes per second."""
    latency_ns: float = Field(gt=0, le=100_000)
    """The time from the end of a read's turn on the bus until its word arrives."""
    burst_bytes: int = Field(ge=1, le=4096)
    """The size of one burst. Every read transfers a whole number of bursts."""
    controller: Controller | None = None
    """The resources of the DRAM controller. Without this table, archsim assumes 2,900 LUTs plus 140 for each byte of a
    burst, which follows Xilinx's DDR3 controller. On a Zynq, or for a memory slower than 0.6 GB/s, it assumes 64 LUTs
    for each byte of a burst.
    """


class FpgaEnergy(Settings):
    """The energy that each kind of primitive uses in one active cycle, and the power that is always drawn."""

    lut_pj: float = Field(ge=0)
    """The energy of a typical LUT, with its wires and its register, in one active cycle. Such a LUT makes 2.5 toggles,
    so this key also sets the energy per toggle.
    """
    ff_pj: float = Field(ge=0)
    """The energy to clock one flip-flop, or one LUT used as memory, for one cycle."""
    dsp_pj: float = Field(ge=0)
    """The energy of one multiplication in a DSP block, with operands of its full width."""
    dsp_fixed_share: float = Field(ge=0, le=1)
    """The fraction of `dsp_pj` that does not depend on the bit widths of the operands."""
    bram36_pj: float = Field(ge=0)
    """The energy of one access to one block of RAM, in the unit of `budget.bram36`."""
    dram_pj_per_bit: float | None = Field(None, ge=0)
    """The energy to read or write one bit of DRAM. It is required if the platform has `[dram]`."""
    static_w: float = Field(ge=0)
    """The static power of the chip."""
    clock_pj: float = Field(0.0, ge=0)
    """The energy of the clock network in one cycle, however few flip-flops it drives."""
    clock_manager_w: float = Field(ge=0)
    """The power of the PLL or MMCM that generates the clock."""
    dram_interface_w: float | None = Field(None, ge=0)
    """The power of the DRAM interface, which counts for a design that streams a table from DRAM. It is required if the
    platform has `[dram]`.
    """
    board_w: float = Field(ge=0)
    """The power of the rest of the board. It counts only with `simulation.energy_boundary=board`."""


class Uncertainty(UseUncertainty):
    """The factors by which each kind of energy may be too high or too low."""

    fabric: float = Field(ge=1)
    """The uncertainty factor for the energy of the logic, the clock, the DSPs and the block RAM."""
    static: float = Field(ge=1)
    """The uncertainty factor for the static power."""
    dram: float | None = Field(None, ge=1)
    """The uncertainty factor for the energy of the DRAM. It is required if the platform has `[dram]`."""
    board: float = Field(ge=1)
    """The uncertainty factor for the power of the rest of the board."""


class _EnergyWithDram(FpgaEnergy):
    dram_pj_per_bit: float = Field(ge=0)
    dram_interface_w: float = Field(ge=0)


class _UncertaintyWithDram(Uncertainty):
    dram: float = Field(ge=1)


_PLAIN = r"^[A-Za-z0-9]+$"


class Board(Settings):
    """What `archsim build` needs to know about a Lattice board. Its pins are assumed to run at 3.3 V."""

    device: str = Field(pattern=r"^(lp384|[lh][px][148]k|up[35]k|u[124]k|12k|(um(5g)?-)?[248]5k)$")
    """The device as nextpnr names it, such as `up5k` or `25k`."""
    package: str = Field(pattern=_PLAIN)
    """The package as nextpnr names it, such as `sg48`."""
    speed: int | None = Field(None, ge=6, le=8)
    """The speed grade of an ECP5. Without this key, archsim uses the slowest grade."""
    oscillator_mhz: float = Field(ge=0.001, le=400)
    """The frequency of the board's oscillator."""
    oscillator_w: float = Field(0.0, ge=0)
    """The power of the oscillator. It counts in the power of the whole device, but not in that of the chip."""
    pll_w: float = Field(0.0, ge=0)
    """The extra power that the chip draws when its clock needs the PLL."""
    oscillator_pin: str = Field(pattern=_PLAIN)
    """The FPGA pin that the oscillator drives."""
    rx_pin: str = Field(pattern=_PLAIN)
    """The pin on which the FPGA receives from the UART."""
    tx_pin: str = Field(pattern=_PLAIN)
    """The pin on which the FPGA transmits to the UART."""


class Fpga(Platform):
    """An FPGA and the board around it."""

    kind: Literal["fpga"] = "fpga"
    """The kind of platform."""
    part: str = Field(pattern=r"^[A-Za-z0-9_-]+$")
    """The vendor's part number, such as `xc7k325tffg900-2`. It selects the FPGA family and the speed grade."""
    fabric: str | None = None
    """The FPGA family: `7series`, `ultrascale-plus`, `ice40`, `ecp5`, or the name of another file in
    `platforms/fabrics/`. Without this key, the family follows from `part`. A part of an unknown family is estimated as
    `ecp5` if it is a Lattice part and as `7series` otherwise, with a note.
    """
    clock_mhz: float = Field(ge=0.001, le=MAX_CLOCK_MHZ)
    """The default clock frequency. archsim lowers it for a design that cannot reach it reliably."""
    stream_gb_s: float = Field(ge=1e-6)
    """The highest rate at which rows enter a design and results leave it, in gigabytes per second."""
    budget: Budget
    """The resources of the FPGA."""
    dram: Dram | None = None
    """The DRAM on the board. Without this table, no design streams from DRAM or keeps encodings there, and archsim
    rejects a key that asks for either. Training rows then come from outside, at no cost.
    """
    energy: FpgaEnergy
    """The energy of each kind of primitive, and the power that is always drawn."""
    uncertainty: Uncertainty
    """The factors by which each kind of energy may be too high or too low."""
    host: Host | None = None
    """The processor that runs the steps of training that the FPGA does not. Without this table, the result lists those
    steps with a note, and their time and energy are null. So is any value that includes them, such as the energy of an
    update under drift.
    """
    board: Board | None = None
    """The pins and the oscillator of a Lattice board. `archsim build` needs this table."""

    @field_validator("energy", "uncertainty", mode="before")
    @classmethod
    def _require_the_drams_keys(cls, table: Any, info: ValidationInfo) -> Any:
        # An invalid [dram] table is missing from `info.data`, while one that was left out is None there.
        if isinstance(table, dict) and info.data.get("dram", "faulty") is not None:
            return (_EnergyWithDram if info.field_name == "energy" else _UncertaintyWithDram).model_validate(table)
        return table

    def factors(self) -> dict[str, float]:
        given = self.uncertainty.model_dump(exclude_none=True)
        return given | dict.fromkeys(("clock", "logic", "dsp", "bram"), self.uncertainty.fabric)


Silicon = Fpga | Asic
"""The platforms on which a design is a circuit."""

KINDS: dict[str, type[Platform]] = {"fpga": Fpga, "asic": Asic, "cpu": Cpu, "gpu": Gpu}
