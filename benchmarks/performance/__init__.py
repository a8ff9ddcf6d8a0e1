"""Makes reports/performance.md."""
