"""Makes reports/routing.md."""
