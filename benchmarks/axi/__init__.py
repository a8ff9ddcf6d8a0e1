"""The AXI wrapper under cocotbext-axi's bus models."""
