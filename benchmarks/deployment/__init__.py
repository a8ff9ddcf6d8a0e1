"""Makes reports/deployment.md."""
