"""The coefficients of the fabrics that best explain the fitted designs. They are printed, not saved."""

from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from benchmarks.routing import designs, record

_CARRY = ("compare_luts_per_bit", "operand_luts_per_bit", "chain_luts")
_TIMING = ("add_ns", "choose_ns", "choose_ns_per_bit", "dsp_ns", "ram_ns")
_PULL = 0.03
"""How strongly a coefficient is held to its present value. With so few designs, it could otherwise move far."""


def _fitted(pairs, table, keys, figure):
    """Fit the `keys` of the fabric's `table` for the least relative error, and print them.

    `pairs` holds each design with its measured value, and `figure` gives the model's value for a design.
    """
    fabric = pairs[0][0].pipeline.fabric
    start = np.array([getattr(getattr(fabric, table), key) for key in keys])

    def errors(values):
        changed = getattr(fabric, table).model_copy(update=dict(zip(keys, values.tolist(), strict=True)))
        own = fabric.model_copy(update={table: changed})
        found = [figure(replace(each, pipeline=replace(each.pipeline, fabric=own))) / true for each, true in pairs]
        return np.concatenate([np.log(found), _PULL * (values - start) / np.maximum(start, 0.1)])

    best = least_squares(errors, start + 1e-3, bounds=(0, np.inf), diff_step=0.03)
    worst = np.expm1(np.abs(best.fun[: len(pairs)]).max())
    print(fabric.name, table, dict(zip(keys, best.x.round(3).tolist(), strict=True)), f"worst {worst:.1%}")


def fit():
    found = [each for number, each in record.recorded().items() if number in record.FITTED]
    for board in designs.BOARDS:
        own = [(designs.built(each["drawn"])[0], each) for each in found if each["drawn"]["board"] == board]
        without_uart = [(d, each["resources"]["lut"] - each["uart_luts"]) for d, each in own]
        _fitted(without_uart, "carry", _CARRY, lambda d: d.resources.lut)
        _fitted([(d, each["fmax_mhz"]) for d, each in own], "timing", _TIMING, lambda d: d.fmax_mhz)
    timed = [
        (designs.built(e["drawn"] | {"board": record.XILINX})[0], e["xilinx_logic_ns"])
        for e in found
        if "xilinx_logic_ns" in e
    ]
    # The Xilinx adder's delay includes its routing, and comes from benchmarks/vivado.
    _fitted(timed, "timing", _TIMING[1:], logic_ns)


def logic_ns(design):
    return 1000 / design.fmax_mhz / design.pipeline.fabric.timing.routing_factor
