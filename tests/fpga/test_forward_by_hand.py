"""The fast-forward and the engine on programs whose timing is worked out by hand."""

import pytest

from archsim.targets.circuit.timing import engine, forward
from archsim.targets.circuit.timing.program import CREDIT, Block, Order, Step, activity, block

BOTH = pytest.mark.parametrize("run", [engine.run, forward.run], ids=["engine", "forward"])


def sending(lead=0):
    """`a` works for `lead` cycles, claims a slot, and sends a word that arrives 2 cycles later."""
    return Step("a", 1, ("x" + CREDIT,), (("x", 2),), lead)


def taking(cycles):
    """`b` takes a word and works on it for `cycles`. The slot can be claimed again in the next cycle."""
    return Step("b", cycles, ("x",), (("x" + CREDIT, 1),))


def after(run, program, depth):
    run(program, state := engine.State.empty(program, {"x": depth}))
    return state


@BOTH
@pytest.mark.parametrize("words", [4, 5, 12])
def test_a_fifo_fills_before_a_slow_stage_blocks_its_sender(run, words):
    # `b` takes word k at 2 + 5k. The first 3 words are sent at once. Each later word k needs the slot of word k - 3,
    # which is free at 3 + 5(k - 3).
    state = after(run, block(sending(), taking(5), repeat=words), depth=3)
    sent = 3 + 5 * (words - 1 - 3) + 1
    assert (state.clocks, +state.blocked) == ({"a": sent, "b": 2 + 5 * words}, {"a": sent - words} if words > 4 else {})


@BOTH
def test_work_before_the_wait_is_neither_blocked_nor_starved(run):
    # A word is sent at 3, 7, 11 and so on. Its slot is back 3 cycles later, before `a` asks for it.
    program = block(sending(lead=3), taking(1), repeat=6)
    state = after(run, program, depth=1)
    assert (state.clocks, +state.blocked) == ({"a": 6 * 4, "b": 6 * 4 + 2}, {})
    assert activity(program) == {"a": 6 * 4, "b": 6, "x": 6, "x" + CREDIT: 6}


@BOTH
def test_words_that_are_left_in_a_fifo_keep_their_times(run):
    # The words of one program are there at 4, 7 and 10. A second program takes each as it arrives.
    state = after(run, block(sending(lead=2), repeat=3), depth=3)
    assert (state.queues["x"], state.queues["x" + CREDIT]) == ((4, 7, 10), ())
    state.clocks["b"] = 0
    run(block(taking(1), repeat=3), state)
    assert (state.clocks["b"], state.queues["x" + CREDIT]) == (11, (5, 8, 11))


def rows(count):
    """A row is 3 words, and each stage has its own inner loop over them."""
    return block(block(sending(), repeat=3), block(taking(4), repeat=3), repeat=count)


@pytest.mark.parametrize(("run", "count"), [(engine.run, 5), (forward.run, 5), (forward.run, 10**9)])
def test_nested_loops(run, count):
    # `b` never waits after cycle 2, so it takes word k at 2 + 4k. The last word needs the slot of the third before it.
    state, words = after(run, rows(count), depth=3), 3 * count
    sent = (2 + 4 * (words - 1 - 3) + 1) + 1
    assert (state.clocks, +state.blocked) == ({"a": sent, "b": 2 + 4 * words}, {"a": sent - words})


@BOTH
@pytest.mark.parametrize("order", [[2], [0, 1, 2], [2, 2, 0, 1, 0, 0, 2, 1, 1] * 3])
def test_an_order_whose_steps_overlap(run, order):
    # With 4 slots `b` never waits after cycle 2, so it ends after the sum of its steps.
    cycles = 2, 3, 7
    program = Block(tuple(block(sending(), taking(each)) for each in cycles), order=Order(order))
    busy = sum(cycles[index] for index in order)
    assert (after(run, program, depth=4).clocks["b"], activity(program)["b"]) == (2 + busy, busy)


def test_slots_that_have_long_been_free_do_not_delay_the_steady_state(monkeypatch):
    # One word is in flight at a time, so the state recurs at once, although each of the 60 slots has another age.
    runs, run = [], engine.run
    monkeypatch.setattr(engine, "run", lambda *arguments: (runs.append(arguments), run(*arguments)))
    state = after(forward.run, block(sending(lead=10), taking(1), repeat=100), depth=60)
    assert state.clocks == {"a": 1100, "b": 1102}
    assert len(runs) <= 3


def test_an_observer_sees_the_steps_in_the_order_of_their_cycles():
    # The second word is held back by a pause of 4 cycles, and the third follows it at once.
    seen, program = [], block(sending(), taking(2), repeat=3)
    state = engine.State.empty(program, {"x": 3})
    engine.run(program, state, pauses={"a": [0, 4]}, observer=lambda step, cycle: seen.append((cycle, step.stage)))
    assert seen == [(0, "a"), (2, "b"), (5, "a"), (6, "a"), (7, "b"), (9, "b")]
