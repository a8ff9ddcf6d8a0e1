"""The table that says which results are exact and which are estimated."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from archsim.algorithms import registry
from archsim.errors import InputError
from archsim.reporting.document import Table
from archsim.reporting.tables import is_circuit, on_asic, on_fpga
from archsim.schema.metrics import Metrics
from archsim.schema.result import Result
from archsim.targets.circuit.structure.fabrics import fabric_of

_CLAIMS = {
    "accuracy": (
        "Accuracy",
        "exact",
        "It is measured on the test rows with the datapath's integer arithmetic. It varies with the seed and split.",
    ),
    "no data": ("Accuracy", "unknown", "There were no rows, so the costs are based on the data set's shape alone."),
    "assumed": ("Training costs", "assumed", "They are based on classes of equal size and an assumed update rate."),
    "size": ("Model size", "exact", "It counts the stored elements at their bit widths."),
    "cycles": (
        "FPGA cycles of a design with RTL",
        "exact",
        "They equal the cycles of the generated RTL, as archsim verify checks. Both assume a fixed DRAM latency.",
    ),
    "unchecked": (
        "FPGA cycles of a design without RTL",
        "estimated",
        "There is no RTL to check them against. An example is training on a multiply-add array.",
    ),
    "clock": (
        "FPGA time",
        "estimated",
        "It is the cycle count at the given clock. The highest clock is predicted from the slowest kind of path. "
        "For Lattice parts, the prediction is checked against nextpnr. "
        "For Xilinx parts, the routing delay is fitted to Vivado's reports of other designs.",
    ),
    "resources": (
        "FPGA resources",
        "estimated",
        "They are counted from the design's primitives, unless they are marked as routed. I/O and clocking are left "
        "out. A DRAM controller is listed separately, but is included when checking whether a design fits.",
    ),
    "asic cycles": (
        "ASIC cycles of a design with RTL",
        "exact",
        "They equal the cycles of the generated RTL, as archsim verify checks.",
    ),
    "asic unchecked": (
        "ASIC cycles of a design without RTL",
        "estimated",
        "There is no RTL to check them against. An example is training on a multiply-add array.",
    ),
    "asic area": (
        "ASIC area and clock",
        "estimated",
        "They are based on a count of standard cells and SRAM macros at the library's typical corner, and are checked "
        "against Yosys and OpenSTA before layout. The overhead of layout is assumed. Pads, test logic and a PLL are "
        "left out.",
    ),
    "asic energy": (
        "ASIC energy",
        "estimated",
        "It is the switching activity multiplied by the library's energies, and is checked against OpenSTA on real "
        "queries. The wires and the clock tree are assumed, and no chip was measured. The uncertainty range puts "
        "every kind of energy at its low end, and then at its high end.",
    ),
    "processor": (
        "CPU and GPU time",
        "estimated",
        "It is counted from the generated C on processors that run it. Otherwise it comes from a roofline model of "
        "tuned code. No board was timed.",
    ),
    "energy": (
        "Energy",
        "estimated",
        "It is the activity multiplied by the platform's coefficients. "
        "An FPGA's activity is checked against the toggles in its netlist. "
        "Only the coefficients of the iCE40 and the STM32L4R5 have been compared with measurements. "
        "The uncertainty range puts every coefficient at its low end, and then at its high end.",
    ),
    "device": (
        "Battery life",
        "estimated",
        "It is the battery's nominal energy divided by the whole device's power. The sensor and the radio have their "
        "typical data sheet values at room temperature. Firmware that does not sleep between readings uses far more "
        "power.",
    ),
}


def of_run(result: Result) -> Table:
    whole = ["device"] if result.usage and result.usage.parts else []
    return _table([*_of_data(result.accuracy is not None), *_of_device(result), *whole])


def of_many(has_data: bool, designs: Sequence[Metrics]) -> Table:
    """Return the table for a comparison, a sweep or a study, which may cover every kind of platform."""
    asics = [design for design in designs if design.area_mm2 is not None]
    keys = _of_data(has_data)
    if not asics or any(design.area_mm2 is None and design.latency_s is not None for design in designs):
        keys += ["cycles", "unchecked", "clock", "resources", "processor", "energy"]
    return _table(keys + (["asic cycles", "asic unchecked", "asic area", "asic energy"] if asics else []))


def _of_data(has_data: bool) -> list[str]:
    return ["accuracy", "size"] if has_data else ["no data", "assumed", "size"]


def _of_device(result: Result) -> list[str]:
    if not is_circuit(result):
        return ["processor", "energy"]
    checked = _phases_with_rtl(result.config["algorithm"])
    # Every pipeline has FIFOs. A design without them is a multiply-add array.
    cycles = {
        "cycles" if name in checked and "fifo_depth" in phase.hardware else "unchecked"
        for name, phase in result.phases.items()
        if phase
    }
    if on_asic(result):
        return [f"asic {key}" for key in (*sorted(cycles), "area", "energy")]
    return [*sorted(cycles), "clock", "resources", "energy"]


def _phases_with_rtl(keys: Mapping[str, Any]) -> tuple[str, ...]:
    try:
        algorithm = registry.load(str(keys["family"])).model_construct(**keys)
    except InputError:  # a plug-in that is not installed here
        return ()
    return algorithm.fpga_backend().pipelined if algorithm.offers().rtl else ()


def _table(keys: Iterable[str]) -> Table:
    return Table(
        "How far each result can be trusted.", ["result", "status", "basis"], [_CLAIMS[key] for key in keys], 3
    )


def sources(result: Result) -> list[Table]:
    rows = list(result.config["platform"].get("sources", {}).items())
    if on_fpga(result):
        fabric = fabric_of(result.config["platform"]["part"], result.config["platform"].get("fabric"))
        rows += [(f"{fabric.name}: {key}", source) for key, source in fabric.sources.items()]
    return (
        [Table("The sources of the platform's parameters.", ["keys", "source"], rows, 2, folded=True)] if rows else []
    )
