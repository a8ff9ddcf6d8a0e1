"""Ground truth for the explorer's benchmark: every setting of a space, trained and costed once."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from archsim.run import functional
from archsim.run.settings import Config
from archsim.schema.goal import NEAR_BEST
from archsim.schema.metrics import ACCURACY
from archsim.schema.study import Study
from archsim.studies.digests import digest
from archsim.studies.explore import pareto
from archsim.studies.explore.costs import designs
from archsim.studies.explore.plan import Plan, plan
from archsim.studies.explore.space import Setting
from archsim.targets.search.designs import misfit
from benchmarks.keys import LEAST_ENERGY

SPACE = {
    "algorithm.dim": [250, 500, 1000, 1500, 2000],
    "algorithm.levels": [2, 4, 8],
    "algorithm.chunk": [3, 5, 8],
    "algorithm.model_bits": [2, 4, 8],
    "algorithm.classes_per_vector": [1, 3, 12],
}
_SPOT_CHECKS = 3


@dataclass(frozen=True)
class Truth:
    plan: Plan
    error: dict[Setting, float]
    energy_j: dict[Setting, float]
    """Per query, of the setting's best hardware."""

    def config(self, setting: Setting) -> Config:
        return replace(self.plan.base, algorithm=self.plan.algorithm(setting))

    def values(self, setting: Setting) -> dict[str, float]:
        return {"energy_per_query_j": self.energy_j[setting], ACCURACY: 1 - self.error[setting]}

    def point(self, setting: Setting) -> tuple[float, float]:
        return np.log(self.energy_j[setting]), self.error[setting]

    def front(self) -> np.ndarray:
        """Among the designs within ten points of the best accuracy."""
        points = np.array([self.point(setting) for setting in self.error])
        points = points[points[:, 1] <= points[:, 1].min() + NEAR_BEST]
        return points[pareto.undominated(points)]

    def share(self, points: list[tuple[float, float]]) -> float:
        """The hypervolume of `points`, as a share of that of all designs."""
        front, everything = self.front(), [self.point(setting) for setting in self.error]
        found, true = (pareto.hypervolume(pareto.scaled(np.reshape(p, (-1, 2)), front)) for p in (points, everything))
        return found / true


def truth(workload: str, cache: Path) -> Truth:
    space = SPACE | {key: [value] for key, value in LEAST_ENERGY.items()}
    planned = plan(Study(name="benchmark", workload=workload, algorithms=["lookhd"], space=space), space)
    configs = {s: replace(planned.base, algorithm=planned.algorithm(s)) for s in planned.space.settings()}
    keys = {setting: digest(planned.fingerprint, config.algorithm) for setting, config in configs.items()}

    def error(setting: Setting) -> float:
        return 1 - functional.run(planned.base.workload, configs[setting].algorithm).accuracy.validation

    def energy(setting: Setting) -> float:
        trace = functional.assumed(planned.base.workload, configs[setting].algorithm).trace
        assert not misfit(configs[setting], trace)
        return designs(configs[setting], trace, planned.study)[0].metrics["energy_per_query_j"]

    # Trainings outlast changes to the code, as they take long; a few are repeated to check them.
    errors = cached(cache / f"{workload}-error.jsonl", keys, error)
    for setting in list(keys)[:: len(keys) // _SPOT_CHECKS + 7]:
        if abs(error(setting) - errors[setting]) > 1e-12:
            sys.exit(f"training has changed since {cache} was filled; delete it")
    model = digest(list(planned.keyed_targets("lookhd")))
    return Truth(planned, errors, cached(cache / f"{workload}-energy-{model}.jsonl", keys, energy))


def cached(path: Path, keys: dict, compute: Callable) -> dict:
    """`compute` of each item of `keys`. The file holds the results, a line each, under the items' keys."""
    path.parent.mkdir(parents=True, exist_ok=True)
    known = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
    with path.open("a") as file:
        for setting, key in keys.items():
            if key not in known:
                known[key] = compute(setting)
                print(json.dumps([key, known[key]]), file=file, flush=True)
    return {setting: known[key] for setting, key in keys.items()}
