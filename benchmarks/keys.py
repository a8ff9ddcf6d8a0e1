"""Keys that the benchmarks share."""

LEAST_ENERGY = {"hardware.objective": "energy"}
"""For a benchmark that compares least energies, or whose designs must not move with the default objective."""
DIRECT = {"hardware.broadcast": "direct"}
"""For the tables of reports/validation.md that hold large designs without their registered broadcasts."""
