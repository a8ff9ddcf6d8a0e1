"""Makes reports/accuracy.md."""
