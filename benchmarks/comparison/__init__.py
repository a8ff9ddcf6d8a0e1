"""Makes reports/comparison.md."""
