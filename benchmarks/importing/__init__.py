"""Checking imported models against their originals, and against their RTL and C."""
