"""Checking toggle-based power against measurements, and the fast model against counted toggles."""
