"""The table of algorithm families that have hardware."""

from archsim.design.family import Family
from archsim.design.levels import LevelFamily
from archsim.design.projections import ProjectionFamily
from archsim.schema.algorithm import Algorithm
from archsim.schema.base import Phase
from archsim.schema.fabric import Fabric
from archsim.schema.trace import Trace

FAMILIES: dict[str, type[Family]] = {"hdc": LevelFamily, "lookhd": LevelFamily, "manihd": ProjectionFamily}


def family(algorithm: Algorithm, phase: Phase, trace: Trace, fabric: Fabric) -> Family:
    return FAMILIES[algorithm.family](algorithm, phase, trace, fabric)
