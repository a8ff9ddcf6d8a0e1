"""Whole designs that are small enough for the direct tests to follow cycle by cycle."""

import numpy as np

from archsim.algorithms.dense.designs import LayerFamily
from archsim.algorithms.dense.stages import Decide
from archsim.schema.trace import Layer, Trace
from archsim.targets.circuit.structure.fabrics import fabric_of
from archsim.targets.circuit.structure.pipeline import Channel, Input, Output, Pipeline
from archsim.targets.fpga.costing import Design

QUERIES = 10


def trace_of(features, **fields):
    """Three classes of 2, 3 and 4 training rows, two epochs without updates, and ten queries."""
    return Trace(features, (2, 3, 4), np.zeros((2, 9), bool), batch=4, queries=QUERIES, **fields)


def deciding(platform, terms, clock_mhz=100, fabric=None):
    """A row is 4 scores of 12 bits, one per word. Its result is the best class and its score, in 14 bits.

    If a row's last word is sent in cycle t, then `decide` takes it at t + 1, compares it at t + 2 and sends the result
    at t + 3. The output takes that at t + 4, so the row is finished after t + 5 cycles.
    """
    stages = Input(12, sends="sums"), Decide(4, 1, 12, 0), Output(14)
    channels = Channel("sums", "input", 4, 12), Channel("results", "output", 4, 14)
    pipeline = Pipeline("inference", stages, channels, fabric or fabric_of(platform.part))
    return Design({"clock_mhz": clock_mhz}, pipeline, platform, trace_of(4), terms)


def linear(platform, terms, features, classes, lanes=1, clock_mhz=100):
    """One layer with features of 8 bits and weights of 4, on `lanes` DSPs. It computes one class at a time."""
    trace = trace_of(features, layers=(Layer(features, classes, 8, 4, 20, 0, 20),))
    point = {"clock_mhz": clock_mhz, "fifo_depth": 4, "input_lanes": 1, "feature_lanes": lanes, "component_lanes": 1}
    point |= {"multipliers": "dsp", "matrix_memory": "bram"}
    pipeline = LayerFamily("inference", trace, fabric_of(platform.part)).build(point)
    return Design(point, pipeline, platform, trace, terms)
