"""Building a design into a bitstream for a Lattice board, with Yosys and nextpnr."""
