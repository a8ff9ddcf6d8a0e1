"""The worst path from register to register in a routed timing report, and the delays of the cells on its paths."""

import re
from statistics import median

_END = re.compile(r"edge-triggered cell (\w+) clocked by (\S+) +\{[^}]*period=([\d.]+)ns")
_DELAY = re.compile(r"Data Path Delay: +[\d.]+ns +\(logic ([\d.]+)ns.*?route ([\d.]+)ns")
_IN_FABRIC = re.compile("FD|SRL|RAM|URAM|DSP")
_CELLS = {
    "flip_flop_ns": r"FD\w+ \(Prop_\w+_C_Q\)",
    "lut_ns": r"LUT\d \(Prop_\w+_O\)",
    "carry_in_ns": r"CARRY\d \(Prop_\w+_S\[\d\]_CO\[[37]\]\)",
    "carry_ns": r"CARRY\d \(Prop_\w+_CI_CO\[[37]\]\)",
    "carry_out_ns": r"CARRY\d \(Prop_\w+_CI_O\[\d\]\)",
    "block_ram_ns": r"RAMB\w+ \(Prop_\w+_CLK\w+_DO[^)]+\)",
}


def _setup_paths(text):
    """Yield the text of each routed, single-cycle setup path that starts and ends in the fabric, on one clock."""
    for block in re.split(r"\nSlack(?= \()", text)[1:]:
        ends, allowed = _END.findall(block)[:2], re.search(r"Requirement: +([\d.]+)ns", block)
        if len(ends) < 2 or not allowed or not re.search("Path Type: +Setup", block):
            continue
        one_cycle = ends[0][1] == ends[1][1] and abs(float(allowed[1]) - float(ends[0][2])) < 0.003
        if one_cycle and all(_IN_FABRIC.match(cell) for cell, _, _ in ends) and ", routed)" in block:
            yield block


def _figures(block):
    logic, route = _DELAY.search(block).groups()
    levels, cells = re.search(r"Logic Levels: +(\d+)(.*)", block).groups()
    return {
        "period_ns": float(re.search(r"Requirement: +([\d.]+)ns", block)[1]),
        "slack_ns": float(re.search(r"(-?[\d.]+)ns", block)[1]),
        "logic_ns": float(logic),
        "route_ns": float(route),
        "levels": int(levels),
        "lut_levels": sum(map(int, re.findall(r"(?:LUT\d|RAM[DS]\w+)=(\d+)", cells))),
        "start": _END.search(block)[1],
    }


def worst(text):
    """Return the path with the least slack for its period, or None. A cell's delay is its median over all paths."""
    blocks = list(_setup_paths(text))
    if not blocks or re.search(r"net \(fo=\d+, (estimated|unplaced)\)", "".join(blocks)):
        return None
    found = min(map(_figures, blocks), key=lambda path: path["slack_ns"] / path["period_ns"])
    for name, cell in _CELLS.items():
        delays = [float(each) for each in re.findall(cell + r"\s+([\d.]+)", "".join(blocks))]
        found[name] = round(median(delays), 3) if delays else ""
    device, grade = re.search(r"Device +: (\w+)", text)[1], re.search(r"Speed File +: (\S+)", text)[1]
    return {"part": "xc" + device.removeprefix("xc") + grade, **found}
