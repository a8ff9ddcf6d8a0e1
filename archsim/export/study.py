"""A study's designs in words."""

from archsim.export.units import count
from archsim.schema.study import METRICS, Design
from archsim.schema.units import si


def quantity(name: str, value: float | None) -> str:
    """A metric as people read it."""
    if value is None:
        return ""
    unit = METRICS[name].unit
    return f"{value:.1%}" if unit == "%" else si(value, unit) if unit else count(value)


def describe(design: Design) -> str:
    keys = (f"{key.partition('.')[2]}={value}" for key, value in design.settings.items())
    return " ".join([design.algorithm, *keys, f"on {design.platform}"])
