"""Power from toggles against measurements, and the fast model against toggles."""
