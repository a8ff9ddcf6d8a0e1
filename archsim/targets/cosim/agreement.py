"""Running the cycle model on a case, and comparing it with a run of the RTL."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

from archsim.schema.verification import Mismatch, PhaseCheck
from archsim.targets.circuit.timing import engine
from archsim.targets.circuit.timing.program import CREDIT, Step
from archsim.targets.cosim.case import Case, Log

Modelled = dict[tuple[str, str], list[tuple[int, str]]]
"""For each FIFO's `send` and `free` events, the cycle and the stage of every occurrence."""


def model(case: Case) -> tuple[int, Modelled]:
    """Simulate every event in SimPy, and return the total cycles and the transfers."""
    transfers: Modelled = defaultdict(list)

    def observe(step: Step, start: int) -> None:
        for queue, delay in step.puts:
            # A token is available in the cycle after its transfer, or in the same cycle if its FIFO relays.
            event = queue.removesuffix(CREDIT), "free" if queue.endswith(CREDIT) else "send"
            transfers[event].append((start + max(delay - 1, 0), step.stage))

    program = case.design.schedule.program
    state = case.design.empty(program)
    engine.run(program, state, pauses=case.pauses, observer=observe)
    return max(state.clocks.values()), transfers


def compare(case: Case, log: Log) -> PhaseCheck:
    cycles, modelled = model(case)
    late, wrong = list(_timing(modelled, log)), list(_values(case, log))
    carriers = {channel.name for channel in case.pipeline.channels if channel.width}
    last = max((times[-1] for (name, _), times in log.transfers.items() if name in carriers and times), default=-1)
    return PhaseCheck(
        hardware=dict(case.design.point),
        items=case.design.trace.items(case.pipeline.phase),
        model_cycles=cycles,
        rtl_cycles=last + 1,
        transfers=sum(map(len, modelled.values())),
        cycle_mismatches=len(late),
        values=sum(map(len, case.vectors.expected.values())),
        value_mismatches=len(wrong),
        first_mismatch=min(late + wrong, key=lambda mismatch: mismatch.cycle, default=None),
    )


def _timing(modelled: Modelled, log: Log) -> Iterator[Mismatch]:
    for channel, event in dict.fromkeys([*modelled, *log.transfers]):
        ours, theirs = modelled.get((channel, event), []), log.transfers.get((channel, event), [])
        for index, (expected, found) in enumerate(itertools.zip_longest(ours, theirs)):
            cycle, stage = expected or (None, ours[-1][1] if ours else channel)
            if cycle != found:
                when = [f"at cycle {time}" if time is not None else "never" for time in (cycle, found)]
                message = f"{event} {index} of the FIFO {channel}: the model has it {when[0]}, the RTL {when[1]}"
                yield Mismatch(stage=stage, cycle=min(t for t in (cycle, found) if t is not None), message=message)


def _values(case: Case, log: Log) -> Iterator[Mismatch]:
    *_, scorer, last, _ = (stage.name for stage in case.pipeline.stages)
    stages = {"results": last, "commit": last, "scores": scorer if last == "update" else last}
    for name, words in case.vectors.expected.items():
        for index, (word, found) in enumerate(itertools.zip_longest(words, log.values.get(name, []))):
            cycle, actual = found or (case.timeout, None)
            if word != actual:
                yield Mismatch(
                    stage=stages[name], cycle=cycle, message=f"word {index} of {name} {_differs(word, actual)}"
                )


def _differs(expected: int | None, found: int | None) -> str:
    if expected is None or found is None:
        return "is missing from the RTL" if found is None else "is an extra word from the RTL"
    difference = expected ^ found
    lowest = (difference & -difference).bit_length() - 1
    return f"is not the one that the Python model computes; the two differ first in bit {lowest}"
