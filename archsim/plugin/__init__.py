"""What a package needs to add an algorithm to archsim. docs/plugins.md builds one step by step.

Only the names in `__all__` are public, and `archsim.plugin.testing.AlgorithmContract`.
"""

from archsim.algorithms.custom.algorithm import EncoderAlgorithm
from archsim.algorithms.custom.description import EncoderStage, Register, Step, Table, Tables, Work

__all__ = ["EncoderAlgorithm", "EncoderStage", "Register", "Step", "Table", "Tables", "Work"]
