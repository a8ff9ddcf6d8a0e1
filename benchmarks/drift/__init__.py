"""Makes reports/drift.md."""
