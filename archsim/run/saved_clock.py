"""A saved design whose clock is higher than today's model of the part allows."""

from collections.abc import Sequence
from dataclasses import replace

from archsim.run.settings import Config
from archsim.schema.base import Phase
from archsim.schema.trace import Trace
from archsim.targets.search.fpga import selection


def lowered(config: Config, trace: Trace, phases: Sequence[Phase]) -> Config:
    """The same design, with each such clock lowered, and a note on it.

    A clock that the user or the preset has set stays, and so the design does not fit.
    """
    if config.chosen is None or config.platform.kind != "fpga":
        return config
    saved, notes = config.chosen.by_phase(), []
    for phase in (phase for phase in phases if phase in saved):
        if "clock_mhz" in config.unchosen().hardware.holding(phase) | config.preset_hardware.holding(phase):
            continue
        design = selection.backend(config).build(config, phase, trace, saved[phase])
        if design and (slower := design.within_its_clock()) is not design:
            saved[phase] = dict(slower.point)
            notes.append(
                f"{phase}: the saved design runs at {slower.point['clock_mhz']:g} MHz, "
                f"as it cannot be relied on to reach its saved {design.point['clock_mhz']:g}"
            )
    return replace(config.with_chosen(saved), notes=(*config.notes, *notes)) if notes else config
