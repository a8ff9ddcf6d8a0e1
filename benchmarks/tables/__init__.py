"""Makes reports/tables.md."""
