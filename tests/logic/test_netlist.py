"""The netlist of a model, run bit by bit, against sums that are worked out directly."""

import numpy as np
import pytest

from archsim.errors import InputError
from archsim.schema.constants import ConstantMatrix, ConstantTables
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.logic import heap
from archsim.targets.circuit.structure.logic.netlist import ONE, ZERO, Builder, Gate
from archsim.targets.circuit.structure.logic.stage import Logic
from archsim.targets.circuit.structure.logic.terms import signed_digits


def outputs(netlist, rows):
    """The scores without a sign, for rows of bits."""
    signals = {0: np.zeros(len(rows), int)} | dict(zip(netlist.row, rows.T, strict=True))

    def number(bits):
        return sum((signals[bit & ~1] ^ bit & 1) << place for place, bit in enumerate(bits))

    for node in netlist.nodes:
        if isinstance(node, Gate):
            value = np.array([node.table >> row & 1 for row in range(2 ** len(node.inputs))])[number(node.inputs)]
        else:
            value = number(node.inputs[:1]) + number(node.inputs[1::2]) + number(node.inputs[2::2])
        signals |= {bit: value >> place & 1 for place, bit in enumerate(node.outputs)}
    return np.column_stack([number(score) for score in netlist.scores])


def random_model(rng, features, bits):
    """Its constants, and a function that scores one row with plain loops."""
    classes, reach = rng.integers(2, 5), 2 ** rng.integers(1, 7)
    bias = rng.integers(-reach, reach, classes)
    if rng.random() < 0.3:
        weights = rng.integers(-reach, reach, (features, classes))
        return ConstantMatrix(bits, bias, weights), lambda row: bias + sum(map(np.multiply, row, weights))
    levels, places = [(2, 6), (2, 8), (2, 1), (3, 3), (4, 2), (5, 1), (17, 1)][rng.integers(7)]
    read, edges = rng.integers(features, size=9), rng.integers(-1, 2**bits + 1, (9, levels - 1))
    chunks = rng.integers(9, size=(classes, rng.integers(1, 20), places))
    rows = rng.integers(-reach * rng.integers(2), reach, (*chunks.shape[:2], levels**places))

    def score(row):
        level = [sum(row[feature] > own) for feature, own in zip(read, edges, strict=True)]
        numbers = (np.take(level, chunks) * levels ** np.arange(places)).sum(axis=-1)
        return [bias[k] + sum(rows[k, chunk, n] for chunk, n in enumerate(numbers[k])) for k in range(classes)]

    return ConstantTables(bits, bias, read, edges, chunks, rows), score


@pytest.mark.parametrize("seed", range(30))
def test_a_netlist_gives_its_models_scores(seed):
    rng, fabric = np.random.default_rng(seed), fabrics()[("7series", "ice40", "ecp5")[seed % 3]]
    features, bits = int(rng.integers(1, 12)), int(rng.choice([1, 3, 6, 8, 16]))
    constants, score = random_model(rng, features, bits)
    near = np.resize(getattr(constants, "edges", [0, 2**bits]), (20, features)) + rng.integers(2, size=(20, features))
    x = np.clip(np.vstack([rng.integers(2**bits, size=(20, features)), near]), 0, 2**bits - 1)
    stage, expected = Logic(features, 1, bits, 0, constants), np.array([score(row) for row in x])
    netlist = stage.netlist(fabric)
    found = outputs(netlist, (x[..., None] >> np.arange(bits) & 1).reshape(len(x), -1))
    found -= stage.is_signed * (found >> stage.sum_bits - 1 << stage.sum_bits)
    assert np.array_equal(found, expected)
    assert np.array_equal(constants.scores(x.astype(np.uint16)), expected)
    assert all(len(node.inputs) <= fabric.lut_inputs for node in netlist.nodes if isinstance(node, Gate))


@pytest.mark.parametrize(("constant", "lut_inputs", "luts"), [(0, 6, 3), (1, 6, 3), (0, 4, 2 + 2 + 2)])
def test_six_bits_are_counted_in_the_luts_that_a_hand_count_gives(constant, lut_inputs, luts):
    """One LUT6 for each bit of the count. With LUT4s it is two full adders, and an adder of two places."""
    builder = Builder(6, lut_inputs)
    netlist = builder.netlist([heap.total(builder, [list(builder.row), [], []], constant, 2)])
    assert sum(1 if isinstance(node, Gate) else len(node.inputs) // 2 for node in netlist.nodes) == luts


def test_gates_that_add_nothing_are_not_made():
    builder = Builder(2, 4)
    (a, b), both = builder.row, 0b1000
    assert [builder.gate(inputs, both) for inputs in ([a, ONE], [a, a], [a + 1, ONE])] == [a, a, a + 1]
    assert builder.gate([a, ZERO], both) == builder.gate([a, a + 1], both) == ZERO
    assert builder.gate([a, b], both) == builder.gate([a, b, ONE], both << 4)


def test_signed_digits():
    assert signed_digits(7) == ((0, True), (3, False))
    assert signed_digits(-6) == ((1, False), (3, True))
    assert signed_digits(0) == ()


def test_a_model_far_beyond_any_part_is_refused_before_it_is_compiled():
    matrix = ConstantMatrix(16, np.zeros(100, int), np.full((5000, 100), 21))
    with pytest.raises(InputError, match="about 24,000,000 bits, and the limit is 400,000"):
        Logic(5000, 1, 16, 0, matrix).netlist(fabrics()["7series"])
