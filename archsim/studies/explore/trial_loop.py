"""Running a study's trials: choose a setting, hand its job to a worker, and store the result."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from archsim.plugin.algorithm import Algorithm
from archsim.progress import Progress
from archsim.schema.study import Design
from archsim.studies.explore import cuts, gp_chooser, samplers, suite, trial_job
from archsim.studies.explore.chooser import LAG, score
from archsim.studies.explore.input_keys import FEATURES, STATISTICS
from archsim.studies.explore.ledger import Earlier, Entry, Ledger, Work, offer_key
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.space import Setting
from archsim.studies.explore.trial_designs import Found, rows
from archsim.studies.explore.trial_job import Job, Offer, Record
from archsim.studies.learned import Learned
from archsim.studies.pool import Pool, Task
from archsim.studies.store import Store


class TrialLoop:
    """The loop that resumes a study from its storage. `run` then fills `rows` with the designs of every trial."""

    def __init__(self, plan: Plan, ledger: Ledger, pool: Pool, sampler: samplers.Sampler, seed: int) -> None:
        self._plan, self._pool, self._sampler_name = plan, pool, samplers.name_of(sampler)
        lag = LAG if pool.size <= LAG else pool.size + 2
        self._chooser = samplers.chooser(sampler, plan.space, plan.study, seed, lag)
        self._chooser.constant_accuracy = plan.constant_accuracy
        self.ledger = ledger
        self._chooser.settings.update(self.ledger.settings)
        self._store = Store(self.ledger)
        carried = self._carried(self.ledger.earlier)
        # Finished work is never dropped, even if fewer trials are asked for this time.
        added = set(carried) - set(self.ledger.settings.values())
        held = len(self.ledger.settings) + len(added) if added else max(self.ledger.entries, default=-1) + 1
        self.total = max(min(plan.study.trials, plan.space.size()), held)
        self._chooser.queue = [*carried, *(self._by_encoding() if self.total == plan.space.size() else ())]
        self.rows: dict[int, list[Found | Design]] = {}

    def notes(self) -> list[str]:
        """Return notes about the trials that were already stored."""
        notes = list(self.ledger.notes)
        if others := sorted(self.ledger.samplers - {self._sampler_name}):
            notes.append(
                f"the study keeps the trials that {' and '.join(others)} chose; "
                f"to see what {self._sampler_name} finds alone, use another folder or storage"
            )
        return notes

    def run(self, progress: Progress) -> None:
        for number, entry in self.ledger.entries.items():
            self._take_in(number, entry, store=number in self.ledger.unclosed)
        waiting = [number for number in reversed(range(self.total)) if number not in self.rows]
        while len(self.rows) < self.total:
            progress("trials", len(self.rows), self.total)
            while waiting and (waiting[-1] in self._chooser.settings or self._chooser.ready(waiting[-1])):
                self._begin(waiting.pop())
            if self._pool.unfinished:
                self._pool.step()
        progress("trials", self.total, self.total)

    def expected_saving(self) -> float | None:
        """Return `gp_chooser.expected_saving`, whichever sampler chose the trials."""
        return 1.0 if self.total >= self._plan.space.size() else gp_chooser.expected_saving(self._chooser)

    def learned(self, part: Plan, algorithm: Algorithm) -> Learned | None:
        """Return the algorithm's stored training on the workload of `part`, or None."""
        return self._store.find(part.training_key(algorithm), Learned)

    def rerun(self, wanted: Iterable[tuple[Plan, Algorithm]], notes: list[str], progress: Progress) -> None:
        """Train and store each of `wanted` that is not stored yet."""
        missing = {part.training_key(each): (part, each) for part, each in wanted if self.learned(part, each) is None}
        if not missing:
            return
        ended = itertools.count()

        def count() -> None:
            progress("reruns of the front", next(ended), len(missing))

        def done(key: str, record: Record) -> None:
            assert record.learned is not None
            self._store.keep(key, record.learned)
            count()

        def failed(error: BaseException) -> None:
            notes.append(f"training a design of the Pareto front with another seed failed: {trial_job.describe(error)}")
            count()

        def task(key: str) -> Task:
            part, algorithm = missing[key]
            job = Job(part.base.workload, algorithm, part.study)
            return Task.on_rows(trial_job.run, job, part.fingerprint, partial(done, key), failed)

        def order(key: str) -> tuple[str, int, str]:
            part, algorithm = missing[key]
            return part.data_key, algorithm.seed, algorithm.encoding_key()

        count()
        self._pool.run(map(task, sorted(missing, key=order)))

    def _carried(self, earlier: Iterable[Earlier]) -> list[Setting]:
        """Return the settings of earlier trials that lie in this space, without repeats."""
        carried = [setting for trial in earlier for setting in self._settings_of(*trial)]
        return list(dict.fromkeys(carried))

    def _settings_of(self, table: dict[str, Any], cut: cuts.Cut) -> Iterator[Setting]:
        """Yield each algorithm's setting that has this cut and agrees with `table` in every common key."""
        values = {f"algorithm.{key}": value for key, value in table.items()} | cut
        values[FEATURES] = values.get(FEATURES) or self._plan.offered.counts.get(values.get(STATISTICS))
        for name in self._plan.space.axes:
            setting = self._plan.space.find(name, values)
            if setting is None or cuts.of(self._plan.space.values(setting)) != cut:
                continue
            own = self._plan.at(setting).algorithm(setting).model_dump(mode="json", exclude={"name", "description"})
            if all(own[key] == value for key, value in table.items() if key in own):
                yield setting

    def _by_encoding(self) -> list[Setting]:
        """Return the whole space, ordered so that settings which share an encoding are adjacent."""
        groups: dict[str, list[Setting]] = {}
        for setting in self._plan.space.settings():
            cut = cuts.of(self._plan.space.values(setting))
            groups.setdefault(f"{cut}{self._plan.algorithm(setting).encoding_key()}", []).append(setting)
        return [setting for group in groups.values() for setting in group]

    def _begin(self, number: int) -> None:
        setting = self._chooser.propose(number)
        self.ledger.begin(number, setting, self._sampler_name)
        parts, works = self._plan.parts_at(setting), dict[int, Work]()

        def done(place: int, work: Work) -> None:
            works[place] = work
            if len(works) == len(parts):
                first, *others = (works[place] for place in range(len(parts)))
                table = self._plan.at(setting).algorithm(setting).model_dump()
                cut = cuts.of(self._plan.space.values(setting))
                self._take_in(number, Entry(algorithm=table, cut=cut, others=others, **dict(first)))

        for place, part in enumerate(parts):
            self._begin_on(part, setting, partial(done, place))

    def _begin_on(self, part: Plan, setting: Setting, finished: Callable[[Work], None]) -> None:
        algorithm, targets = part.algorithm(setting), part.keyed_targets(setting.algorithm)
        training_key = part.training_key(algorithm)
        learned = self._store.find(training_key, Learned)
        offers = {key: self._store.find(offer_key(training_key, key), Offer) for key in targets}
        kept = {key: offer for key, offer in offers.items() if offer}

        def done(record: Record) -> None:
            whole = record.model_copy(update={"learned": record.learned or learned, "offers": kept | record.offers})
            finished(Work(training_key=training_key, record=whole))

        def failed(error: BaseException) -> None:
            done(Record(error=trial_job.describe(error)))

        missing = {key: target.config for key, target in targets.items() if key not in kept}
        if missing:
            job = Job(part.base.workload, algorithm, part.study, missing, learned)
            self._pool.add(Task.on_rows(trial_job.run, job, part.fingerprint, done, failed))
        else:
            done(Record())

    def _take_in(self, number: int, entry: Entry, store: bool = True) -> None:
        plan, setting = self._plan, self._chooser.settings[number]
        pairs = zip(plan.parts_at(setting), entry.records, strict=True)
        own = {part.base.workload.name: list(rows(part, number, setting, record)) for part, record in pairs}
        found = suite.combined(plan.study, own) if plan.members else own[plan.base.workload.name]
        designs = [dict(item.row) for item in found if isinstance(item, Found)]
        if store:
            self.ledger.finish(number, entry, designs)
        self.rows[number] = found
        self._chooser.results[number] = score(plan.study, designs)
