"""A pure function for each kind of stage, which returns its primitives, when they work, and its latency.

Each is called as `model(stage, cells)`, where `cells` is the `Mapper` of the design's fabric. These are the stages that
algorithms share. The stages that are specific to an algorithm are in its package.
"""

from functools import lru_cache

from archsim.targets.circuit.structure.pipeline import Dram, Input, Output, Stage
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages import bundle, front_end, logic, rows, search
from archsim.targets.fpga.stages.model import MODELS, StageModel

__all__ = ["bundle", "front_end", "logic", "model_of", "rows", "search"]


@MODELS.of(Input, Output, Dram)
def _outside(_stage: Stage, _cells: Mapper) -> StageModel:
    return StageModel({}, latency=1)


@lru_cache(maxsize=8192)
def model_of(stage: Stage, cells: Mapper) -> StageModel:
    return MODELS[stage](stage, cells)
