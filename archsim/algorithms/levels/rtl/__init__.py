"""The circuits of the stages, and the words that they hold."""

from archsim.algorithms.levels.rtl import counting, encode, fold, words

__all__ = ["counting", "encode", "fold", "words"]
