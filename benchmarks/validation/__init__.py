"""reports/validation.md: the models against the RTL, Yosys and Vivado."""
