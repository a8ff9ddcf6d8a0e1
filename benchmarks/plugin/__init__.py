"""Makes reports/plugin.md."""
