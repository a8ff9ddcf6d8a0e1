"""Makes reports/fronts.md."""
