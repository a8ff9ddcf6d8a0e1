"""Makes reports/explorer.md."""
