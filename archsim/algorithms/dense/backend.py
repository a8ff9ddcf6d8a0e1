"""`mlp` and `linear` on an FPGA: inference on their pipelines, and training on the multiply-add array."""

from typing import Any

from archsim.algorithms.dense.array import designs as array
from archsim.duty import Costed
from archsim.fpga import part
from archsim.fpga.costing import Design
from archsim.fpga.pins import check_used
from archsim.fpga.selection import PIPELINED, Backend
from archsim.schema.base import PHASES, Phase
from archsim.schema.config import Config
from archsim.schema.hardware import unused
from archsim.schema.trace import Trace

_INFERENCE_KEYS = (*array.KEYS, "other_multipliers", "input_lanes", "fifo_depth")


def _check(config: Config, trace: Trace) -> None:
    part.check(config)
    for phase in (None, *PHASES):
        keys = array.KEYS if phase in ("train", "retrain") else _INFERENCE_KEYS
        for key, value in (config.hardware.of(phase) if phase else config.hardware).given().items():
            if key not in keys:
                raise unused(phase, key, value, f"{config.algorithm.name} on an FPGA, whose keys are {', '.join(keys)}")
            if value == "dram" and not part.device(config).dram:
                raise part.no_dram(config, key, value)
    check_used(config, {"inference": config.algorithm.pipelines("inference", trace, part.fabric(config))})


def _run(config: Config, phase: Phase, trace: Trace) -> Costed:
    return (PIPELINED.run if phase == "inference" else array.run)(config, phase, trace)


def _build(config: Config, phase: Phase, trace: Trace, point: dict[str, Any]) -> Design | None:
    if phase != "inference":
        return array.array_design(config, phase, trace, point)
    # Release 0.1.0 costed inference on the array too, which had no queues to size.
    return PIPELINED.build(config, phase, trace, point) if "fifo_depth" in point else None


BACKEND = Backend(_check, _run, _build, pipelined=("inference",))
