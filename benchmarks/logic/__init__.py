"""Makes reports/logic.md."""
