"""What `archsim build` made, as `build.json` stores it."""

from archsim.schema.base import Frozen
from archsim.schema.result import Resources, Result, Routing

BUILD_VERSION = 1
BUILD_FILE = "build.json"


class Build(Frozen):
    format_version: int = BUILD_VERSION
    files: list[str]
    """Their paths from the folder."""
    notes: list[str]

    @property
    def ok(self) -> bool:
        return True


class Bitstream(Build):
    clock_mhz: float
    fmax_mhz: float
    model_fmax_mhz: float
    timing_met: bool
    resources: Resources
    model_resources: Resources
    """The figures so far are of the inference design with its UART, by nextpnr and by the model."""
    baud: int
    checked_rows: int
    """Rows that were sent through the UART of the synthesized netlist, in simulation."""
    wrong_rows: int
    run: Result
    """The model's figures for the design's inference."""

    @property
    def ok(self) -> bool:
        return self.timing_met and not self.wrong_rows

    def routed_run(self) -> Result:
        routed = Routing(**self.model_dump(include=set(Routing.model_fields)))
        return self.run.model_copy(update={"routed": routed})
