"""Keys that the benchmarks share."""

LEAST_ENERGY = {"hardware.objective": "energy"}
"""For a benchmark that compares least energies, or whose designs must not move with the default objective."""
