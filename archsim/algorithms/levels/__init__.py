"""Baseline HDC and LookHD, which encode each feature by its level."""
