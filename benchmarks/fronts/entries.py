"""One design's costs, and its accuracy with several seeds."""

import statistics
from dataclasses import dataclass

from archsim.run import functional
from archsim.run.config import override
from archsim.run.configuration import evaluate
from archsim.run.settings import Config
from archsim.schema.result import PhaseResult
from archsim.schema.units import si

SEEDS = (0, 1, 2)


@dataclass(frozen=True, eq=False)
class Entry:
    """A design with its test accuracy, which is looked at only once the design has been chosen."""

    config: Config
    inference: PhaseResult
    validations: list[float]
    tests: list[float]
    """The test accuracy for each of `SEEDS`. `validations` has the validation accuracies in the same order."""

    @property
    def joules(self):
        return self.inference.energy_j / self.inference.items

    @property
    def host(self):
        return si(self.inference.host.energy_j, "J") if self.inference.host else ""

    @property
    def cells(self):
        shares = statistics.mean(self.validations), self.tests[0], statistics.mean(self.tests)
        return [si(self.joules, "J"), *(f"{100 * share:.1f}" for share in shares)]


def by_seed(config):
    reseeded = (override(config, {"algorithm.seed": seed}) for seed in SEEDS)
    return [functional.run(each.workload, each.algorithm).accuracy for each in reseeded]


def entry(config):
    result = evaluate(config, ("inference",))
    assert result.fits, result.violations
    accuracies = by_seed(config)
    validations, tests = [each.validation for each in accuracies], [each.test for each in accuracies]
    return Entry(config, result.phases["inference"], validations, tests)
