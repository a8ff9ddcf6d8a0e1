"""Keys that the benchmarks share."""

LEAST_ENERGY = {"hardware.objective": "energy"}
"""The keys for a benchmark that compares least energies, or whose designs must not depend on the default objective."""
DIRECT = {"hardware.broadcast": "direct"}
"""The keys for the tables of reports/validation.md that show large designs without registered broadcasts."""
