"""A trained model compiled into logic: `hardware.model=constant`."""
