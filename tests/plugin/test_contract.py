"""The published contract, on archsim's own algorithms and on plug-ins. The examples have tests of their own."""

import pytest

from archsim.errors import InputError
from archsim.plugin.testing import AlgorithmContract


class TestSigned(AlgorithmContract):
    algorithm = "signed"

    def test_its_resources_are_those_that_yosys_counts(self, rows):
        """Its stage forgets that a product takes a DSP, and the contract must notice."""
        with pytest.raises(AssertionError, match="encode"):
            super().test_its_resources_are_those_that_yosys_counts(rows)


@pytest.mark.parametrize("name", ["hdc", "lookhd", "manihd", "mlp", "linear", "lookhd-logic", "bare"])
def test_the_functional_contract(name, tmp_path):
    """Their RTL has tests of its own, on many more designs."""
    contract = AlgorithmContract()
    contract.algorithm = name
    rows = AlgorithmContract.write_rows(tmp_path)
    contract.test_it_learns(rows)
    contract.test_the_seed_alone_decides_the_model(rows)
    contract.test_a_saved_run_answers_as_it_did_and_can_be_run_again(rows, tmp_path)


def test_the_contract_fails_a_stage_whose_cycles_are_wrong(tmp_path):
    contract = AlgorithmContract()
    contract.algorithm = "hasty"
    with pytest.raises(InputError, match="term calls register 2 times, but its Step has cycles=1"):
        contract.test_its_rtl_has_its_values_and_cycles(contract.write_rows(tmp_path), (3, 13, 3))
