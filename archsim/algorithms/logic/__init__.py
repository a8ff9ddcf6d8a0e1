"""LookHD with a few small tables for each class, which an FPGA holds as logic."""
