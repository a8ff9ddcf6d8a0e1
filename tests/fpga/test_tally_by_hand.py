"""The activity of each kind of stage and FIFO over a phase, counted by hand.

There are 3 classes of 2, 3 and 4 training rows, and 10 queries. At 200 MHz, the streams and the DRAM move 4 bytes per
cycle here, and a DRAM burst is 64 bytes.
"""

from dataclasses import replace

import numpy as np

from archsim.learning.datapath import Datapath
from archsim.run.config import resolve
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.pipeline import Channel, Dram, Input, Output, Pipeline
from archsim.targets.circuit.structure.rows import Fetch, Gather, Walk
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.terms import Terms
from tests.fpga.circuits_by_hand import XILINX
from tests.fpga.designs_by_hand import trace_of

KC705 = resolve(
    platform="kc705", overrides={"platform": {"stream_gb_s": 0.8, "dram": {"bandwidth_gb_s": 0.8}}}
).platform
TRACE = trace_of(14)


class Encode(Walk):
    name = "encode"


# A row of 14 features comes in 2 words of 8 bytes. It is encoded in 5 windows, each from 4 groups of features.
SOURCE = Input(64), Gather(14, 8, 8, 0)
ENCODE = Encode(tag_bits=0, row_bits=14 * 8, group_bits=32, windows=5, streamed=False)
# A window of 8 dimensions is searched in 2 slices, but the last window has only 4 of the 36 dimensions.
SEARCH = Search(Datapath(36, 3, 1, query_bits=1, model_bits=2, master_bits=12), 4, 8, "lut", False, 25)


def design(phase, *stages, channels=(), trace=TRACE):
    return Design({"clock_mhz": 200}, Pipeline(phase, stages, channels, XILINX), KC705, trace, Terms("chip"))


def encoding(rows):
    gathered = {"input": rows * 2 * 2, "features": rows * 2, "gather": rows * 2, "rows": rows}
    return gathered | {"encode": rows * 5 * 4, "windows": rows * 5}


def test_bundling_adds_every_window_of_every_row_and_sends_each_class_once():
    # A word of the sums is 8 x 12 bits, which take the output 3 cycles.
    tally = design("train", *SOURCE, ENCODE, Bundle(8, 5, 4, 12), Output(96)).tally
    assert tally == encoding(9) | {"bundle": 9 * 5, "results": 3 * 5, "output": 3 * 5 * 3}


def test_a_class_of_one_window_waits_for_each_sum_to_be_written():
    # The only word is read at cycle 1 and written at 2, so its slot comes back 3 cycles after each active cycle. The 9
    # rows are taken at 1, 4, ... 25, and the output takes the last class's sum 3 cycles later.
    channels = Channel("windows", "input", 4), Channel("writes", "bundle", 1), Channel("results", "output", 4)
    bundling = design("train", Input(8, 2, "windows"), Bundle(2, 1, 4, 9), Output(18), channels=channels)
    assert (bundling.activity["bundle"], bundling.activity["results"], bundling.cycles) == (9, 3, 25 + 3 + 1)
    # The first class has 2 rows.
    assert round(bundling.latency_s * 200e6) == 4 + 3 + 1


def test_a_streamed_stage_reads_a_burst_for_each_active_cycle():
    reader, reads = replace(ENCODE, streamed=True), 10 * 5 * 4
    tally = design("inference", *SOURCE, Fetch(reader), Dram(20, 100), reader, SEARCH, Output(12)).tally
    streamed = dict.fromkeys(("fetch", "requests", "words", "pending"), reads) | {"dram": reads * 16}
    assert tally == encoding(10) | streamed | {"search": 10 * 9, "results": 10, "output": 10}


def test_retraining_passes_over_the_model_for_each_wrong_row_and_each_end_of_a_batch():
    # In each of 2 epochs, the rows 3, 7 and 8 end a batch. Three rows are wrong, of which one also ends a batch.
    updates = np.zeros((2, 9), bool)
    updates[0, [0, 3]] = updates[1, 5] = True
    search, rows, passes = replace(SEARCH, retrains=True), 18, 6 + 2
    stages = Input(8, sends="windows"), search, Update(search), Output(12)
    assert design("retrain", *stages, trace=replace(TRACE, updates=updates)).tally == {
        **dict.fromkeys(("input", "windows"), rows * 5),
        **dict.fromkeys(("verdicts", "results", "output"), rows),
        "search": rows * 9,
        "commits": 6,
        "updating": passes * 9,
        # Any other row takes one cycle.
        "update": passes * 9 + (rows - passes),
        # The encodings were written to DRAM once, not once for each epoch.
        "stored": 9 * 5,
    }
