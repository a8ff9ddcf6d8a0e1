"""One pure function for each kind of stage: its primitives, when they work, and its latency.

Each is called as `model(stage, cells)`, where `cells` is the `Mapper` of the design's fabric.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from archsim.design.encode import Encode
from archsim.design.fold import Fold
from archsim.design.pipeline import Dram, Input, Output, Stage
from archsim.design.project import Project, Reduce
from archsim.design.rows import Fetch, FirstGather, Gather, Quantize, Regather
from archsim.design.search import Search, Update
from archsim.design.train import Bundle, Count, Weigh
from archsim.fpga.cells import Mapper
from archsim.fpga.stages import encode, mac_array, project, rows, search, train
from archsim.fpga.stages.model import StageModel


def _outside(_stage: Stage, _cells: Mapper) -> StageModel:
    return StageModel({}, latency=1)


MODELS: dict[type[Stage], Callable[[Any, Mapper], StageModel]] = {
    Input: _outside,
    Output: _outside,
    Dram: _outside,
    Gather: rows.gather,
    FirstGather: rows.gather,
    Regather: rows.gather,
    Quantize: rows.gather,
    Fetch: rows.fetch,
    Fold: encode.fold,
    Project: project.project,
    Reduce: project.project,
    Encode: encode.encode,
    Search: search.search,
    Update: search.update,
    Bundle: train.bundle,
    Count: train.count,
    Weigh: train.weigh,
    mac_array.MacArray: mac_array.model,
}


@lru_cache(maxsize=8192)
def model_of(stage: Stage, cells: Mapper) -> StageModel:
    return MODELS[type(stage)](stage, cells)
