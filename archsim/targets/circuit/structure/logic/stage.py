"""The stage that holds a model as logic, and the pipeline around it."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from archsim.arith import index_bits, signed_bits
from archsim.errors import InputError
from archsim.schema.constants import ConstantMatrix, Constants, ConstantTables
from archsim.schema.fabric import Fabric
from archsim.targets.circuit.structure.answer import answer_bits
from archsim.targets.circuit.structure.family import Family, Point
from archsim.targets.circuit.structure.front_end import source_stages
from archsim.targets.circuit.structure.logic import heap, terms
from archsim.targets.circuit.structure.logic.netlist import Builder, Netlist
from archsim.targets.circuit.structure.pipeline import Channel, Output, Pipeline
from archsim.targets.circuit.structure.rows import Gather

MOST_HEAP_BITS = 400_000
"""The limit on the bits that are added up for all classes together. Each takes one or two LUTs."""


@dataclass(frozen=True)
class Logic(Gather):
    """Gathers a row, scores every class, and picks the best. It can start a row in every cycle."""

    name = "logic"
    sends = "results"
    hands_over = False
    constants: Constants
    threshold: int | None = field(default=None, repr=False)
    """The same as `Trace.threshold`. It is compiled into the logic too."""

    @property
    def doubts(self) -> bool:
        return self.threshold is not None

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes, "classes": self.classes}

    @property
    def classes(self) -> int:
        return len(self.constants.bias)

    @property
    def is_signed(self) -> bool:
        return self.constants.score_range[0] < 0

    @property
    def sum_bits(self) -> int:
        """The bit width in which scores are added and compared. It has no sign bit if no score can be negative."""
        return max(1, self.score_bits - (not self.is_signed))

    @cached_property
    def score_bits(self) -> int:
        lowest, highest = self.constants.score_range
        return signed_bits(max(highest, -lowest - 1, 1))

    def netlist(self, fabric: Fabric) -> Netlist:
        # Without a carry chain, each bit of a sum takes two LUTs.
        shortest_chain = max(2, math.ceil(fabric.carry.chain_luts))
        return _compiled(self.constants, self.features, self.sum_bits, fabric.lut_inputs, shortest_chain)


@lru_cache(maxsize=8)
def _compiled(constants: Constants, features: int, width: int, lut_inputs: int, shortest_chain: int) -> Netlist:
    if (bits := _heap_bits(constants, lut_inputs)) > MOST_HEAP_BITS:
        raise InputError(
            f"as logic, this model would add up about {bits:,} bits, and the limit is {MOST_HEAP_BITS:,}; "
            "use fewer algorithm.features, or narrower weights or tables"
        )
    builder = Builder(features * constants.input_bits, lut_inputs)
    if isinstance(constants, ConstantMatrix):
        heaps = terms.of_matrix(builder, constants, width)
    else:
        assert isinstance(constants, ConstantTables)
        heaps = terms.of_tables(builder, constants, width)
    return builder.netlist([heap.total(builder, *own, shortest_chain) for own in heaps])


def _heap_bits(constants: Constants, lut_inputs: int) -> int:
    """Estimate the bits to add up. A table that exceeds one LUT counts once for each of its parts."""
    if isinstance(constants, ConstantMatrix):
        values, counts = np.unique(constants.weights, return_counts=True)
        return int(counts @ [len(terms.signed_digits(value)) for value in values.tolist()]) * constants.input_bits
    assert isinstance(constants, ConstantTables)
    address_bits = constants.chunks.shape[-1] * index_bits(constants.levels)
    bits = np.ceil(np.log2(1 + np.ptp(constants.rows, axis=-1))).sum()
    return round(float(bits * 2.0 ** max(0, address_bits - lut_inputs) / max(1, lut_inputs // address_bits)))


class LogicFamily(Family):
    """The designs of a trace's `constants`. They differ only in how a row comes in and its answer goes out."""

    def variants(self) -> list[dict[str, Any]]:
        return [{"model": "constant"} | ({} if self.trace.layers else {"encoder": "folded"})]

    def ignores(self, variant: Point) -> frozenset[str]:
        return frozenset({"window", "encode_window"})

    def extents(self, variant: Point) -> dict[str, int]:
        return {}

    def row_beats(self, point: Point) -> int:
        return 1

    def build(self, point: Point) -> Pipeline:
        if (constants := self.trace.constants) is None:
            raise InputError(
                "hardware.model=constant compiles a trained model, but there are no rows to train one on; "
                "provide the data set, or leave out the key"
            )
        depth, lanes, front = point["fifo_depth"], point["input_lanes"], self.trace.front
        stage = Logic(self.features, lanes, constants.input_bits, 0, constants, self.trace.threshold)
        sources, channels = source_stages(front, lanes, stage.input_bits, 0, depth)
        # A queue of whole rows would take more LUTs than the model.
        queue = depth if front else 1
        features = Channel(stage.takes, sources[-1].name, queue, lanes * stage.input_bits, relays=front is None)
        bits = answer_bits(stage.classes, stage.score_bits, stage.doubts)
        results = Channel(stage.sends, Output.name, depth, bits)
        return self.join(([*sources, stage, Output(bits)], [*channels, features, results]))
