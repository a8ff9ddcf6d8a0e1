"""The cycle and resource models of the stages."""

from archsim.algorithms.levels.costs import counting, counting_program, encode

__all__ = ["counting", "counting_program", "encode"]
