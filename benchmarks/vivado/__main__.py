"""Fits the Xilinx fabrics' routing delay to published Vivado reports: python -m benchmarks.vivado"""

from benchmarks import sections
from benchmarks.vivado import clock

REPORT = "vivado.md"

for heading, made in {
    "The reports": clock.coverage,
    "Errors on held-out reports": clock.forms,
    "Fitted values": clock.values,
    "The range": clock.ranges,
    "Speeds of parts": clock.speeds,
}.items():
    text = made()
    print(text, end="\n\n")
    sections.replace(REPORT, heading, text)
