"""The explorer: trying algorithm settings and hardware designs to find a Pareto front."""
