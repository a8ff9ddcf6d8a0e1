"""The baselines `mlp` and `linear`: trained in floating point, and run in integers."""
