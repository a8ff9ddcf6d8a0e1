"""Makes reports/features.md."""
