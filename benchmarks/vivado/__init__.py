"""Makes reports/vivado.md."""
