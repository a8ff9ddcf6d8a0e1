"""The time of `simulate` on an ASIC, over that on an FPGA."""

import os
import resource
import statistics
import subprocess
import sys

from benchmarks import sections

HEADING = "The time of `simulate`"
CASES = (("digits", "lookhd"), ("digits", "manihd"), ("digits", "mlp"), ("isolet", "lookhd"), ("isolet", "hdc"))
FPGA, ASICS = "kc705", ("sky130", "asap7")
_ROUNDS = 7


def _seconds(workload, algorithm, platform):
    """Without data, ISOLET is costed from its shape, so that no training hides the search."""
    command = [sys.executable, "-m", "archsim", "simulate", "-w", workload, "-a", algorithm, "-p", platform]
    environment = {name: value for name, value in os.environ.items() if name != "ARCHSIM_DATA"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def section():
    rows, ratios = [], []
    for case in CASES:
        rounds = [{platform: _seconds(*case, platform) for platform in (FPGA, *ASICS)} for _ in range(_ROUNDS)]
        least = {platform: min(each[platform] for each in rounds) for platform in rounds[0]}
        ratios.append([least[platform] / least[FPGA] for platform in ASICS])
        rows.append([*(f"`{name}`" for name in case), f"{least[FPGA]:.2f} s", *(f"{each:.2f}" for each in ratios[-1])])
    rows.append(
        ["**Geometric mean**", "", "", *(f"{statistics.geometric_mean(own):.2f}" for own in zip(*ratios, strict=True))]
    )
    columns = ("Workload", "Algorithm", f"`{FPGA}`", *(f"`{name}` as a ratio" for name in ASICS))
    return f"""\
The table gives the CPU time of the whole command in a fresh process, as the least of {_ROUNDS} interleaved runs. ISOLET
is estimated from its shape alone, so that training does not hide the time of the hardware search.

{sections.table(columns, rows, left=2)}
"""
