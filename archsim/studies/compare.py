"""Putting results side by side, at one energy boundary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from archsim.arith import known_sum
from archsim.errors import InputError, nearest
from archsim.run import functional
from archsim.run.config import override
from archsim.run.configuration import evaluate
from archsim.run.settings import Config
from archsim.schema.base import Frozen
from archsim.schema.comparison import COMPARED, Comparison, Outcome, Row, ratio
from archsim.schema.metrics import with_delay
from archsim.schema.processor import Processor
from archsim.schema.result import PhaseResult, Result
from archsim.schema.usage import shared_rate
from archsim.studies import links
from archsim.studies.auto.choice import chosen
from archsim.studies.figures import figures, warnings
from archsim.studies.grid import Cell, caveats, shared_notes
from archsim.studies.runs import measure_each
from archsim.targets.search import power_curve


class _Measured(Frozen):
    result: Result
    outcome: Outcome


def baselines(cells: Sequence[Cell | Row], baseline: str | None) -> list[int]:
    """Return, for each cell, the index of its baseline on the same workload.

    `baseline` names one design for all cells, or an algorithm on each cell's platform, or a platform for each cell's
    algorithm.
    """
    places = {(cell.workload, cell.algorithm, cell.platform): index for index, cell in enumerate(cells)}

    def against(algorithm: str | None, platform: str | None) -> list[int]:
        return [places[cell.workload, algorithm or cell.algorithm, platform or cell.platform] for cell in cells]

    choices: dict[str, tuple[str | None, str | None]] = {}
    for named in cells:
        choices[named.label.lower()] = named.algorithm, named.platform
        choices[named.algorithm.lower()] = named.algorithm, None
        choices[named.platform.lower()] = None, named.platform
    name = cells[0].label if baseline is None else str(baseline)
    if name.lower() not in choices:
        raise InputError(f"the baseline {baseline!r} is not among those compared; {nearest(name, choices)}")
    return against(*choices[name.lower()])


def rebased(comparison: Comparison, baseline: str) -> Comparison:
    """Return the comparison with its ratios computed against another baseline."""
    others = [comparison.rows[index] for index in baselines(comparison.rows, baseline)]
    rows = [
        row.model_copy(update={"baseline": other.label, "ratios": _ratios(row, other)})
        for row, other in zip(comparison.rows, others, strict=True)
    ]
    return comparison.model_copy(update={"rows": rows})


def side_by_side(cells: Sequence[Cell], against: Sequence[int], batch: int | None) -> tuple[Comparison, list[Result]]:
    """Return the comparison and each row's result. Without a `batch`, archsim chooses one for each processor."""
    first, notes = cells[0].config, []
    if len({cell.workload for cell in cells}) == 1:
        # A key may have changed its name.
        cells = [replace(cell, workload=first.workload.name) for cell in cells]
    workloads = {cell.workload: cell.config for cell in cells}
    queries = min(functional.assumed(each.workload, each.algorithm).trace.queries for each in workloads.values())
    if batch and batch > queries:
        notes.append(f"the batch is {queries}, not {batch}, because there are only {queries} test rows")
        batch = queries
    measured = measure_each(partial(_measure, batch), _Measured, [cell.config for cell in cells])
    results, outcomes = [each.result for each in measured], [each.outcome for each in measured]
    rows = [
        Row(
            **dict(own),
            workload=cell.workload,
            algorithm=cell.algorithm,
            platform=cell.platform,
            baseline=cells[index].label,
            ratios=_ratios(own, outcomes[index]),
        )
        for cell, own, index in zip(cells, outcomes, against, strict=True)
    ]
    own_notes = zip(cells, map(warnings, results), strict=True)
    comparison = Comparison(
        workload=", ".join(workloads),
        batch=batch,
        energy_boundary=first.simulation.energy_boundary,
        majority=rows[0].majority_accuracy if len(workloads) == 1 else None,
        test_rows=rows[0].test_rows if len(workloads) == 1 else None,
        queries_per_s=shared_rate(row.queries_per_s for row in rows),
        inputs={cell.platform: cell.config.input for cell in cells},
        battery=next((result.usage.battery for result in results if result.usage and result.usage.battery), None),
        max_latency_s=first.usage.max_latency_s,
        rows=rows,
        notes=links.said_once([*notes, *caveats(cells), *_on_the_host(cells, results), *shared_notes(own_notes)]),
    )
    return comparison, results


def _on_the_host(cells: Sequence[Cell], results: Sequence[Result]) -> Iterator[str]:
    """Yield a note if only some rows have training costs."""
    untrained = [cell for cell, result in zip(cells, results, strict=True) if result.phases["train"] is None]
    if untrained and len(untrained) < len(cells):
        names = ", ".join(dict.fromkeys(cell.algorithm for cell in untrained))
        yield f"the host trains {names}, and the cost of that training is not estimated"


def _measure(batch: int | None, config: Config) -> _Measured:
    if batch and isinstance(config.platform, Processor):
        config = override(config, {"hardware.inference.batch": batch})
    config = chosen(config)
    result = evaluate(config)
    inference, own = result.phases["inference"], figures(config.platform, result)
    assert inference is not None
    latency_s = inference.latency_s
    if batch and batch > 1 and own.batch is None and not own.queries_per_s:
        # A pipeline takes queries one by one, so the batch's other answers follow the first at its interval.
        latency_s += (batch - 1) * (inference.time_s - latency_s) / (inference.items - 1)
    low_j, high_j = (joules / inference.items for joules in inference.energy_range_j)
    training = [phase for name, phase in result.phases.items() if phase and name != "inference"]
    outcome = Outcome(
        **dict(own) | with_delay(inference.energy_j / inference.items, latency_s) | {"batch": own.batch or batch},
        accuracy=own.test_accuracy,
        size_bytes=result.model_bytes,
        energy_per_query_range_j=(low_j, high_j),
        training_time_s=sum(phase.time_s for phase in training) if training else None,
        training_host_time_s=known_sum(phase.host.time_s for phase in result.phases.values() if phase and phase.host),
        training_fits=all(phase.fits for phase in training),
        power_curve=_curve(config, inference),
    )
    return _Measured(result=result, outcome=outcome)


def _curve(config: Config, inference: PhaseResult) -> list[tuple[float, float]]:
    trace = functional.to_cost(config, functional.run(config.workload, config.algorithm)).trace
    return power_curve.of(config, trace, inference.hardware) if inference.fits else []


def _ratios(own: Outcome, baseline: Outcome) -> dict[str, float | None]:
    names = [name for name in COMPARED if name != "battery_life_s" or own.battery_life_s]
    return {name: ratio(own, baseline, name) for name in names}
