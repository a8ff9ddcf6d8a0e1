"""Choosing among the candidates of `auto`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from archsim.algorithms.auto import Auto, Candidate
from archsim.datasets.load import load, where_to_put
from archsim.errors import InputError
from archsim.learning.falls import Marks, leads
from archsim.plugin.algorithm import Algorithm
from archsim.run.settings import Config
from archsim.schema.algorithm import DEFAULT_STATISTICS, Statistics
from archsim.schema.workload import Dataset

_CLEAR_LEAD = 0.005, 1.0
"""A lead is clear if it is more than this share of the rows, and more than this many standard errors."""


def chosen(config: Config) -> Config:
    """Replace `auto` in a config with the algorithm that it chooses. Return any other config unchanged."""
    if config.auto is None:
        return config
    workload, chooser = config.workload, _Chooser(config.auto)
    dataset = load(workload, config.auto.seed)
    if dataset is None:
        raise InputError(
            f"{config.auto.name} needs data to choose, but {workload.name} has no rows; {where_to_put(workload)}"
        )
    algorithm, usage = chooser(dataset), config.usage
    if not algorithm.offers().device_learning:
        usage = usage.model_copy(update={"learning": "host"})
    return replace(config, algorithm=algorithm, usage=usage, auto=None, chooser=chooser)


@dataclass(frozen=True)
class _Chooser:
    """A callable that chooses an algorithm.

    Unlike a closure, it equals another with the same keys, which the cache of fold scores needs.
    """

    keys: Auto

    def __call__(self, dataset: Dataset) -> Algorithm:
        return choose(self.keys, dataset)


def choose(keys: Auto, dataset: Dataset) -> Algorithm:
    """Return the chosen algorithm. Its `description` says what was chosen and why."""
    candidates = keys.candidates()
    if dataset.windowing:
        # The front end does the scaling.
        statistics = keys.statistics or _statistics(keys, dataset)
        candidates = [each.but(scaling=None, statistics=statistics) for each in candidates]
    marks = _race(keys, candidates, dataset)
    best, preferred = _best(marks), _preferred(marks)
    text = (
        f"auto chose {preferred} from {len(candidates)} candidates; "
        f"it scored {marks[preferred].mean():.1%} on {len(marks[preferred]):,} validation rows"
    )
    if preferred is not best:
        text += f", and the best, {marks[best].mean():.1%} by {best.preset}, was not clearly better"
    return preferred.algorithm(keys).model_copy(update={"description": text})


def _statistics(keys: Auto, dataset: Dataset) -> Statistics:
    """Return the default set of statistics, unless the first candidate does clearly better with another set."""
    names = dict.fromkeys((DEFAULT_STATISTICS, *get_args(Statistics)))
    if not (dataset.coding and dataset.coding.from_takes):
        del names["trends"]  # a saved config of a single file must keep making the same choice
    sets = {keys.candidates()[0].but(statistics=name): name for name in names}
    return sets[_preferred(_race(keys, list(sets), dataset))]


def _race(keys: Auto, candidates: Sequence[Candidate], dataset: Dataset) -> dict[Candidate, Marks]:
    from archsim.studies.auto.race import race  # imported here because it loads the worker pool

    return race({each: each.algorithm(keys) for each in candidates}, dataset)


def _best(marks: Mapping[Candidate, Marks]) -> Candidate:
    return max(marks, key=lambda each: marks[each].mean())


def _preferred(marks: Mapping[Candidate, Marks]) -> Candidate:
    """Return the first candidate that the best does not clearly lead, since a narrow lead is mostly luck."""
    best = marks[_best(marks)]
    return next(each for each, own in marks.items() if not leads(best, own, *_CLEAR_LEAD))
