"""Comparing a static and an adaptive encoder: train on one period, and stream the others past each strategy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms import DEFAULT_ADAPTIVE
from archsim.arith import known_sum
from archsim.errors import InputError
from archsim.learning.adapt import Adapter
from archsim.plugin.hyperdimensional import Adaptive
from archsim.run.settings import Config
from archsim.schema.drift import Drift, DriftSettings, Overall, Served, Strategy
from archsim.schema.limits import MIN_SAMPLE_ROWS
from archsim.schema.workload import Periods, Shape
from archsim.studies.drift import update_costs
from archsim.studies.drift.periods import Divided, Stream, divide
from archsim.studies.drift.serving import Pass, serve
from archsim.targets.search import keys

_NO_ROWS: NDArray[np.intp] = np.zeros(0, np.intp)


@dataclass(frozen=True, eq=False)
class _Run:
    """One strategy with one seed."""

    adapter: Adapter
    sampled_rows: int
    served: Pass


def drift(config: Config, settings: DriftSettings, data: Periods) -> Drift:
    algorithm = _checked(config, settings)
    rows = divide(data, settings, config.workload)
    shape = Shape(data.x.shape[1], len(data.class_names), len(rows.train), 0, settings.buffer_rows)
    trace = algorithm.assume(shape, config.workload).trace
    keys.check(config, trace)

    seeded = (algorithm.model_copy(update={"seed": algorithm.seed + more}) for more in range(settings.seeds))
    by_seed = [dict(_runs(each, settings, rows)) for each in seeded]
    runs = {strategy: [found[strategy] for found in by_seed] for strategy in by_seed[0]}

    updates = (update for each in runs.values() for run in each for update in run.served.updates)
    retrainings = [update.retraining for update in updates if update.retraining is not None]
    rate = update_costs.rates(config, replace(trace, layers=runs["adaptive"][0].adapter.layers), retrainings)

    scores = _Scores(rows.stream, settings, rate)
    periods = [scores.served(period, strategy, runs[strategy]) for period in rows.stream.periods for strategy in runs]
    return Drift(
        config=config.tables() | {"drift": settings.model_dump(exclude_none=True)},
        train_period=rows.train_period,
        train_rows=len(rows.train),
        energy_boundary=config.simulation.energy_boundary,
        energy_per_query_j=rate.query.device_j,
        strategies={strategy: scores.overall(strategy, runs[strategy], periods) for strategy in runs},
        periods=periods,
        notes=[*data.notes, *_notes(algorithm, settings, by_seed[0], data.class_names), *dict.fromkeys(rate.notes)],
    )


def _checked(config: Config, settings: DriftSettings) -> Adaptive:
    algorithm = config.algorithm_keys
    if not isinstance(algorithm, Adaptive):
        raise InputError(f"{algorithm.name} has no trainable encoder; use an algorithm such as {DEFAULT_ADAPTIVE}")
    if settings.adapt == "manifold" and (limit := algorithm.unlabelled_limit()):
        raise InputError(f"drift.adapt=manifold would change nothing, as {limit}")
    if settings.label_share and not algorithm.epochs:
        raise InputError("labels are learned by retraining, so algorithm.epochs=0 needs drift.label_share=0")
    return algorithm


def _runs(algorithm: Adaptive, settings: DriftSettings, rows: Divided) -> Iterator[tuple[Strategy, _Run]]:
    """Run each strategy. The static encoder trains on as many sampled rows as the adaptive one samples in total."""
    sample_rng, label_rng = np.random.default_rng([algorithm.seed, 2]).spawn(2)
    sampled = rows.stream.drawn(settings.sample_share, sample_rng)
    labelled = rows.stream.drawn(settings.label_share, label_rng)
    at_first = max(MIN_SAMPLE_ROWS, round(settings.sample_share * len(rows.train)))
    sizes, classes = (at_first + len(sampled), at_first), len(rows.class_names)
    static, adaptive = (algorithm.deploy(rows.train, rows.held_out, classes, size) for size in sizes)

    def run(adapter: Adapter, sample: NDArray[np.intp], labels: NDArray[np.intp]) -> _Run:
        served = serve(adapter, rows.stream, settings, sample, labels, np.random.default_rng([algorithm.seed, 3]))
        return _Run(adapter, adapter.sampled_rows(len(rows.train)) + len(sample), served)

    yield "static", run(static, _NO_ROWS, _NO_ROWS)
    yield "adaptive", run(adaptive, sampled, _NO_ROWS)
    if settings.label_share:
        yield "static+labels", run(static, _NO_ROWS, labelled)
        yield "adaptive+labels", run(adaptive, sampled, labelled)


@dataclass(frozen=True)
class _Scores:
    stream: Stream
    settings: DriftSettings
    rate: update_costs.Rates

    def served(self, period: str, strategy: Strategy, runs: list[_Run]) -> Served:
        updates = [(run.adapter, update) for run in runs for update in run.served.updates if update.period == period]
        costs = [update_costs.cost(update, self.rate, adapter, self.settings) for adapter, update in updates]
        host_j, device_j, time_s = update_costs.mean(costs, len(runs))
        return Served(
            period=period,
            rows=len(self.stream.periods[period]),
            strategy=strategy,
            accuracy=float(self._accuracies(runs, [self.stream.periods[period]], validation=False).mean()),
            encoders_learned=sum(update.sampled > 0 for _, update in updates) / len(runs),
            ranges_kept=sum(update.kept_ranges for _, update in updates) / len(runs),
            manifolds_kept=sum(update.kept_manifold for _, update in updates) / len(runs),
            host_energy_j=host_j,
            device_energy_j=device_j,
            update_energy_j=known_sum([host_j, device_j]),
            update_time_s=time_s,
        )

    def overall(self, strategy: Strategy, runs: list[_Run], periods: list[Served]) -> Overall:
        spans = list(self.stream.periods.values())
        tested, validated = (self._accuracies(runs, spans, validation=which) for which in (False, True))
        return Overall(
            accuracy=float(tested.mean()),
            accuracy_by_seed=tested.mean(axis=1).tolist(),
            validation_accuracy=float(validated.mean()) if validated.size else None,
            sampled_rows=runs[0].sampled_rows,
            update_energy_j=known_sum(served.update_energy_j for served in periods if served.strategy == strategy),
        )

    def _accuracies(self, runs: list[_Run], spans: list[range], *, validation: bool) -> NDArray[np.float64]:
        """Return an array of seeds x periods, leaving out periods that have no such rows."""
        chosen = (span.start + np.flatnonzero(self.stream.validation[span] == validation) for span in spans)
        scored = [rows for rows in chosen if len(rows)]
        y = self.stream.rows.y
        return np.array([[np.mean(run.served.answers[rows] == y[rows]) for rows in scored] for run in runs])


def _notes(
    algorithm: Adaptive, settings: DriftSettings, runs: dict[Strategy, _Run], class_names: tuple[str, ...]
) -> Iterator[str]:
    static, adaptive = runs["static"], runs["adaptive"]
    for name, run in (("static", static), ("adaptive", adaptive)):
        yield from (f"in training the {name} encoder's model, {note}" for note in run.adapter.trained.notes)
    labelled = [update for run in runs.values() for update in run.served.updates if update.retraining is not None]
    if falls := sum(update.fell for update in labelled):
        done = (
            "kept, as algorithm.retraining=plain"
            if algorithm.retraining == "plain"
            else "repeated with a decreasing step size"
        )
        yield f"in {falls} of {len(labelled)} updates, retraining lowered the labelled rows' accuracy and was {done}"
    if limit := algorithm.unlabelled_limit():
        yield f"{limit}, so updates move only the ranges"
    elif static.sampled_rows < adaptive.sampled_rows:
        yield (
            f"the static encoder could sample only {static.sampled_rows:,} training rows against the adaptive one's "
            f"{adaptive.sampled_rows:,}; for equal sampling, lower drift.sample_share"
        )
    if not adaptive.served.updates:
        yield (
            f"no encoder was updated, as that takes {MIN_SAMPLE_ROWS} sampled rows and then drift.delay_rows more; "
            "raise drift.sample_share or lower the delay"
        )
    if settings.label_share and not runs["static+labels"].served.updates:
        yield "no labelled row came in time to be learned from; raise drift.label_share"
    if unseen := [name for name, share in zip(class_names, static.adapter.class_shares, strict=True) if not share]:
        yield f"the training period has no rows of {len(unseen)} of the classes, such as {unseen[0]!r}"
