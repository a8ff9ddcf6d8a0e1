"""What `archsim build` made, as `build.json` stores it."""

from archsim.schema.base import Frozen
from archsim.schema.result import Result, Routing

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


class Bitstream(Routing, Build):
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
        return self.run.model_copy(
            update={"routed": Routing(**{key: getattr(self, key) for key in Routing.model_fields})}
        )
