"""The colours of algorithms and stages. A colour depends only on the name, so it is the same in every figure."""

import zlib
from typing import Any

from archsim import catalog
from archsim.reporting.figures import PALETTE

_PRESETS = (
    *("#999999", "#009E73"),
    *("#D55E00", "#A01515"),
    *("#0072B2", "#6A5ACD", "#56B4E9", "#332288", "#00B8B8"),
    *("#E69F00", "#8C510A", "#B5B800"),
    *("#CC79A7", "#7B2D8E"),
)
"""The colours of the built-in presets, in alphabetical order. The presets of one family have similar colours."""
_OTHERS = ("#000000", "#882255", "#44AA99", "#999933", "#AA4499", "#117733", "#661100")

_STAGES = (
    ("input", "output", "dram"),
    ("quantize", "gather", "regather"),
    ("encode", "project", "fetch"),
    ("search", "decide"),
    ("update", "count", "weigh"),
    ("bundle", "reduce", "array"),
    ("fold", "logic"),
    ("measure", "rescale"),
)
"""The stages, in groups. The stages of one group share a colour, and differ in their hatching."""
_STAGE_COLOURS = (PALETTE[7], PALETTE[4], PALETTE[0], PALETTE[1], PALETTE[5], PALETTE[3], PALETTE[2], PALETTE[6])
_HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "++++")


def of_algorithm(name: str) -> str:
    presets = sorted(catalog.entries("algorithm"))
    return _PRESETS[presets.index(name) % len(_PRESETS)] if name in presets else _OTHERS[_hashed(name, len(_OTHERS))]


def of_stage(name: str) -> dict[str, Any]:
    """Return a stage's colour and hatching, as keyword arguments for a bar."""
    for colour, names in zip(_STAGE_COLOURS, _STAGES, strict=True):
        if name in names:
            return {"facecolor": colour, "hatch": _HATCHES[names.index(name)]}
    # Any other stage, such as layer2, has the hatching of its kind and the colour of its number.
    kind = name.rstrip("0123456789")
    place = int(name[len(kind) :]) + 1 if kind != name else _hashed(name, len(_STAGE_COLOURS))
    return {"facecolor": _STAGE_COLOURS[place % len(_STAGE_COLOURS)], "hatch": _HATCHES[3 + _hashed(kind, 3)]}


def _hashed(name: str, count: int) -> int:
    return zlib.crc32(name.encode(errors="replace")) % count
