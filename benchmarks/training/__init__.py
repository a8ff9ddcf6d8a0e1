"""Makes reports/training.md."""
