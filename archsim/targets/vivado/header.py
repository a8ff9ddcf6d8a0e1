"""The header of a Vivado report, which names its design, its part and the stage of the flow."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self

START = re.compile(r"^(?=\| *Tool Version *: *Vivado)", re.M)

STAGES = (
    "of an unknown stage",
    "synthesized",
    "optimized",
    "placed",
    "placed and optimized",
    "routed",
    "routed and optimized",
)
"""The stages of Vivado's flow, in order."""
_STATES = {
    "synthesized": "synthesized",
    "optimized": "optimized",
    "placed": "placed",
    "fully placed": "placed",
    "partially routed": "placed",
    "physopt postplace": "placed and optimized",
    "routed": "routed",
    "fully routed": "routed",
    "physopt postroute": "routed and optimized",
}
_NETS = {"unplaced": "synthesized", "estimated": "placed", "routed": "routed"}


@dataclass(frozen=True)
class Part:
    """A part name. Each kind of report spells it differently, and some omit the package or the speed grade."""

    spelled: str

    @classmethod
    def of(cls, fields: dict[str, str]) -> Self:
        device, grade = fields.get("Device", ""), re.match(r"-\d\w*", fields.get("Speed File", ""))
        whole = device + grade[0] if grade and not re.search(r"-\d", device) else device
        return cls("xc" * whole.startswith("7") + whole)

    def agrees(self, other: "Part") -> bool:
        (short, grade), (long, other_grade) = sorted((self._pieces(), other._pieces()))
        return long.startswith(short) and (grade == other_grade or "" in (grade, other_grade))

    def _pieces(self) -> tuple[str, str]:
        """Return the device with its package, and the speed grade."""
        name, *grade = re.split(r"-(?=\d)", self.spelled.lower())
        return re.sub(r"^x[caq]|-", "", name), "".join(grade).partition("-")[0]


@dataclass(frozen=True)
class Header:
    top: str
    part: Part
    stage: str
    date: datetime | None
    command: str

    @classmethod
    def of(cls, report: str) -> Self:
        """Parse the header of a report whose text begins at a match of `START`."""
        lines = re.findall(r"^\| *(\w[\w ]*):(.*)", report.partition("\n--")[0], re.M)
        fields = {key.strip(): value.strip() for key, value in lines}
        command = fields.get("Command", "")
        stage = _STATES.get(fields.get("Design State", "").lower()) or _stage_of_nets(report, command)
        return cls(fields.get("Design", ""), Part.of(fields), stage, _date(fields.get("Date", "")), command)


def _stage_of_nets(report: str, command: str) -> str:
    """Infer the stage from the status of the nets, because a timing report before Vivado 2023 names no stage."""
    stage = next((stage for word, stage in _NETS.items() if re.search(rf"\(fo=\d+, {word}\)", report)), STAGES[0])
    return STAGES[-1] if stage == "routed" and "postroute_physopted" in command else stage


def _date(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%a %b %d %H:%M:%S %Y")
    except ValueError:
        return None
