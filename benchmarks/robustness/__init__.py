"""Makes reports/robustness.md."""
