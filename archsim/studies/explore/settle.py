"""Training the important settings again with further seeds, until the whole front is based on means.

Every setting on the front gets the study's `seeds`. If the recommendation is then in doubt, the settings that contend
for it get twice as many.
"""

from collections.abc import Iterator

from archsim.plugin.algorithm import Algorithm
from archsim.progress import Progress
from archsim.schema.metrics import loss
from archsim.schema.study import Design
from archsim.studies.explore import recommend
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.repeats import Repeats
from archsim.studies.explore.trial_designs import Found
from archsim.studies.explore.trial_loop import TrialLoop

_IN_DOUBT = 2
"""A setting whose place is in doubt gets this many times the study's seeds."""


class Settled:
    """The designs of a study whose trials have run. `run` fills `front`."""

    def __init__(self, plan: Plan, loop: TrialLoop) -> None:
        self._plan, self._goal, self._loop = plan, plan.study, loop
        self._tried = [item for number in sorted(loop.rows) for item in loop.rows[number]]
        self.designs: list[Found | Design] = list(self._tried)
        """The designs of all trials. A design has mean accuracies if its setting was trained again."""
        self.front: list[Found] = []
        self.by_workload: dict[int, list[Repeats]] = {}
        """For each trial, the trainings of its setting on each workload."""
        self._seeds: dict[int, int] = {}

    def repeats(self, found: Found) -> Repeats:
        return Repeats.together(self.by_workload[found.row.trial])

    def run(self, notes: list[str], progress: Progress) -> None:
        seeds = 1 if self._plan.base.workload.folds else self._goal.seeds
        while True:
            fitting = [item for item in self.designs if isinstance(item, Found)]
            self.front = recommend.front(self._goal, [found for found in fitting if found.row.status != "infeasible"])
            count, wanted = seeds, self._short_of(seeds, self.front)
            if not wanted and seeds > 1:
                count = _IN_DOUBT * seeds
                wanted = self._short_of(count, self._in_doubt(fitting))
            if not wanted:
                return
            self._repeat(wanted, count, notes, progress)

    def best(self) -> recommend.Best | None:
        """Return the design `best`, or None if the front is empty or no accuracy is an objective."""
        if not self.front or self._goal.accuracy not in self._goal.objectives:
            return None
        noises = [self.repeats(found).noise(self._goal.accuracy) for found in self.front]
        return recommend.best(self._goal, [found.row for found in self.front], self._plan.constant_accuracies, noises)

    def doubts(self, found: Found) -> Iterator[str]:
        """Yield the evidence for each minimum accuracy that the design may miss on new rows."""
        for part, own in zip(self._plan.parts, self.by_workload[found.row.trial], strict=True):
            yield from own.doubts(part.study, f" on {part.base.workload.name}" if self._plan.members else "")

    def _short_of(self, count: int, designs: list[Found]) -> list[int]:
        return list(dict.fromkeys(each.row.trial for each in designs if self._seeds.get(each.row.trial, 0) < count))

    def _in_doubt(self, fitting: list[Found]) -> list[Found]:
        if not self._goal.has_floor:
            best = self.best()
            if best is None or len({self.front[place].row.trial for place in best.contenders}) == 1:
                return []
            return [self.front[place] for place in (*best.contenders, best.competitor)]
        first = self._goal.costs[0]
        most = loss(first, getattr(self.front[0].row, first)) if self.front else float("inf")
        repeated = (found for found in fitting if found.row.trial in self.by_workload)
        cheap = (found for found in repeated if loss(first, getattr(found.row, first)) <= most)
        return [found for found in cheap if self._is_near_a_floor(found.row.trial)]

    def _is_near_a_floor(self, trial: int) -> bool:
        pairs = zip(self._plan.parts, self.by_workload[trial], strict=True)
        return any(own.is_near_a_floor(part.study) for part, own in pairs)

    def _repeat(self, trials: list[int], count: int, notes: list[str], progress: Progress) -> None:
        def seeded(part: Plan, trial: int, seeds: int) -> list[Algorithm]:
            algorithm = part.algorithm(self._loop.ledger.settings[trial])
            wanted = range(algorithm.seed, algorithm.seed + seeds) if part.fingerprint else ()
            return [algorithm.model_copy(update={"seed": seed % 2**32}) for seed in wanted]

        def stored(part: Plan, trial: int) -> Repeats:
            trainings = (self._loop.learned(part, each) for each in seeded(part, trial, self._seeds[trial]))
            return Repeats.of([each.accuracy for each in trainings if each and each.accuracy], part.validation_rows)

        parts = {trial: self._plan.parts_at(self._loop.ledger.settings[trial]) for trial in trials}
        most = _IN_DOUBT * self._goal.seeds
        for trial in trials:
            # If an earlier study in the same storage has trained the further seeds of a setting, they are used.
            further = [part.training_key(each) for part in parts[trial] for each in seeded(part, trial, most)[count:]]
            is_known = count > 1 and self._loop.ledger.inherited.issuperset(further)
            self._seeds[trial] = most if is_known else count
        wanted = [(part, each) for trial in trials for part in parts[trial] for each in seeded(part, trial, count)]
        self._loop.rerun(wanted, notes, progress)
        for trial in trials:
            self.by_workload[trial] = [stored(part, trial) for part in parts[trial]]
        for place, item in enumerate(self._tried):
            if isinstance(item, Found) and item.row.trial in trials:
                self.designs[place] = self._with_means(item)

    def _with_means(self, found: Found) -> Found:
        repeats = self.repeats(found)
        if found.members:
            pairs = zip(found.members.items(), self.by_workload[found.row.trial], strict=True)
            found = found.with_members({name: each.with_row(means=own.means()) for (name, each), own in pairs})
        found = found.with_row(means=repeats.means())
        if found.row.status != "infeasible" and (missed := self._goal.missed(dict(found.row.judged()))):
            reason = f"misses {' and '.join(missed)} on the mean over the {repeats.over}"
            return found.with_row(status="infeasible", reason=reason)
        return found
