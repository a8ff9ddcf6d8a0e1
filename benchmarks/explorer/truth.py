"""Ground truth for the explorer's benchmark: every setting of a space, trained, timed and estimated once."""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from archsim.datasets.load import load
from archsim.learning import encoding
from archsim.schema.goal import NEAR_BEST
from archsim.schema.metrics import ACCURACY
from archsim.schema.study import Study
from archsim.studies.digests import digest
from archsim.studies.explore import pareto
from archsim.studies.explore.costs import designs
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.planning import plan
from archsim.studies.explore.space import Setting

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
    measured: dict[Setting, dict[str, float]]
    """Each setting's `error` and `energy_j` per query, and the CPU time of its training and of its hardware search."""

    def values(self, setting: Setting) -> dict[str, float]:
        own = self.measured[setting]
        return {"energy_per_query_j": own["energy_j"], ACCURACY: 1 - own["error"]}

    def point(self, setting: Setting) -> tuple[float, float]:
        return np.log(self.measured[setting]["energy_j"]), self.measured[setting]["error"]

    @cached_property
    def front(self) -> np.ndarray:
        """The true Pareto front, among the designs within ten points of the best accuracy."""
        points = np.array([self.point(setting) for setting in self.measured])
        points = points[points[:, 1] <= points[:, 1].min() + NEAR_BEST]
        return points[pareto.undominated(points)]

    def share(self, settings) -> float:
        """Return the hypervolume of `settings`, as a share of that of all designs."""
        points = np.reshape([self.point(setting) for setting in settings], (-1, 2))
        found, true = (pareto.hypervolume(pareto.scaled(each, self.front)) for each in (points, self._all))
        return found / true

    @cached_property
    def _all(self) -> np.ndarray:
        points = np.array([self.point(setting) for setting in self.measured])
        return points[pareto.undominated(points)]


def truth(workload: str, cache: Path) -> Truth:
    planned = plan(Study(name="benchmark", workload=workload, algorithms=["lookhd"], space=SPACE), SPACE)
    configs = {s: replace(planned.base, algorithm=planned.algorithm(s)) for s in planned.space.settings()}
    keys = {setting: digest(planned.fingerprint, config.algorithm) for setting, config in configs.items()}
    rows = load(planned.base.workload, 0)

    def measure(setting: Setting) -> dict[str, float]:
        # The cached encoding is dropped, because in a study the previous trial seldom has the same one.
        encoding.forget()
        start = time.process_time()
        model = configs[setting].algorithm.train(rows)
        trained = time.process_time()
        energy_j = designs(configs[setting], model.trace, planned.study)[0].metrics["energy_per_query_j"]
        times = {"training_s": trained - start, "search_s": time.process_time() - trained}
        return {"error": 1 - model.accuracy.validation, "energy_j": energy_j} | times

    # These runs warm up Numba, so that no setting's time includes loading it.
    for _ in range(6):
        measure(list(keys)[-1])
    # The cache survives changes to the code, because filling it takes long. A few entries are checked again.
    measured = cached(cache / f"{workload}-truth.jsonl", keys, measure)
    for setting in list(keys)[:: len(keys) // _SPOT_CHECKS + 7]:
        again = measure(setting)
        if not all(np.isclose(again[name], measured[setting][name], 1e-9, 0) for name in ("error", "energy_j")):
            sys.exit(f"archsim has changed since {cache} was filled; delete it")
    return Truth(planned, measured)


def cached(path: Path, keys: dict, compute: Callable) -> dict:
    """Return `compute` of each item of `keys`. The file caches the results, one per line, under the items' keys."""
    path.parent.mkdir(parents=True, exist_ok=True)
    known = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
    with path.open("a") as file:
        for setting, key in keys.items():
            if key not in known:
                known[key] = compute(setting)
                print(json.dumps([key, known[key]]), file=file, flush=True)
    return {setting: known[key] for setting, key in keys.items()}
