"""ManiHD, which encodes a row by a learned projection."""
