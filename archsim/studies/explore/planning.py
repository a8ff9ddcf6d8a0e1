"""Making a study's `Plan`: which keys apply to which algorithm and platform, checked before anything runs."""

import itertools
import math
from collections.abc import Collection, Iterator
from typing import Any, NoReturn

import numpy as np

from archsim import catalog
from archsim.datasets.load import load, where_to_put
from archsim.errors import InputError, nearest
from archsim.run import functional
from archsim.run.config import dotted, override, resolve
from archsim.run.configuration import assumptions, in_use
from archsim.run.lookup import plugins
from archsim.run.settings import Config
from archsim.schema.metrics import BALANCED, METRICS
from archsim.schema.study import Study
from archsim.schema.usage import Usage
from archsim.schema.workload import Dataset
from archsim.studies import links
from archsim.studies.explore import cuts, input_keys
from archsim.studies.explore.plan import Plan, Target, freest
from archsim.studies.explore.space import Axes, Space, numeric
from archsim.studies.grid import idle_keys, own_keys
from archsim.targets.search import keys, metrics

MAX_TARGETS = 1_000
"""The most combinations of platforms and listed hardware values under one setting."""

_SHARED = (
    "workload.",
    "simulation.energy_boundary",
    *("usage.queries_per_s", "usage.default_queries_per_s", "usage.back_to_back"),
    *("usage.learning", "usage.battery", "usage.max_latency_s"),
)
_GIVE_A_RATE = {"usage.queries_per_s", "usage.default_queries_per_s", "workload.window"}
_OF_RECORDINGS = ("algorithm.statistics", "algorithm.sample_bits")


def plan(study: Study, insisted: Collection[str], data: Any = None, typed: Collection[str] = ()) -> Plan:
    """Work out the settings and targets of a study.

    Each key applies to the algorithms and platforms that have it. A key that none has is an error if it is in
    `insisted`, and otherwise gets a note. `data` in memory takes the place of the study's workload. `typed` are
    the keys that were given beside the study's file.
    """
    workload = study.workload if data is None else data
    shared = _shared(study)
    algorithms, left_out = _learning_as_asked(study, shared)
    pairs = [
        _pair(study, workload, algorithm, platform, shared)
        for algorithm, platform in itertools.product(algorithms, dict.fromkeys(study.platforms))
    ]
    _check_names(pairs)
    study = _within_the_latency(study, pairs[0].usage)
    _check_metrics(study, pairs)
    study = _with_own_spaces_of(study, pairs)
    if links.KEY not in study.space and not any(pair.usage.input for pair in pairs):
        pairs = links.equalized(pairs)
        left_out += links.dropped(pairs)
    pairs, notes = _runnable(pairs)
    notes += left_out
    cut_axes = _cut_axes(study, pairs[0])
    space, offered = input_keys.fit(study.space, freest(pairs), typed)
    study = study.model_copy(update={"space": space})
    own = {key: values for key, values in study.space.items() if key not in shared}
    axes, targets, used = dict[str, Axes](), dict[str, list[Target]](), set[str]()
    reasons: dict[str, str] = {}
    for pair in pairs:
        applied = dict(_applicable(pair, own | _own_space(study, pair)))
        idle = _always_idle(pair, applied)
        applied = {key: values for key, values in applied.items() if key not in idle}
        reasons |= idle
        used |= applied.keys()
        searched = {key: values for key, values in applied.items() if key.startswith("algorithm.")}
        axes[pair.algorithm.name] = {key: values for key, values in searched.items() if len(values) > 1} | cut_axes
        first = override(pair, {key: values[0] for key, values in searched.items()})
        listed = {key: values for key, values in applied.items() if key not in searched}
        targets.setdefault(pair.algorithm.name, []).extend(_targets(first, listed, study))
    for key in (key for key in own if key not in used):
        if key in typed and key in reasons:
            raise InputError(f"{key} would change nothing {reasons[key]}")
        if key in insisted and key not in reasons:
            _refuse(pairs[0], key, own[key])
        notes.append(f"{key} applies to no selected algorithm or platform, so it is not searched")
    dataset = load(pairs[0].workload, pairs[0].algorithm.seed)
    notes += dataset.notes if dataset else ()
    fingerprint, rows = (dataset.fingerprint, len(dataset.validation)) if dataset else (None, 0)
    return Plan(
        study,
        Space(axes),
        targets,
        fingerprint,
        notes,
        rows,
        offered,
        dataset.file_fingerprint if dataset else None,
        _constant_accuracy(study, dataset) if dataset else 0,
    )


def _cut_axes(study: Study, pair: Config) -> Axes:
    """Return the windows, hops and decimations to search. Reject a combination that the data or the rate rules out."""
    if not (asked := cuts.searched(study.space)):
        return {}
    values: dict[str, set[int]] = {key: set() for key in asked}
    for cut in cuts.every(asked):
        try:
            config = in_use(override(pair, cut))
        except InputError as error:
            raise InputError(f"with {cuts.described(cut)}: {error}") from None
        for key in cut:
            values[key].add(_read_back(config, key))
    cuts.check_rate(asked, pair.usage, functional.assumed(pair.workload, pair.algorithm).shape.windowing)
    return {key: sorted(own) for key, own in values.items() if len(own) > 1}


def _constant_accuracy(study: Study, dataset: Dataset) -> float:
    counts = np.bincount(dataset.train.y)
    return float(1 / np.count_nonzero(counts) if study.accuracy == BALANCED else counts.max() / counts.sum())


def _learning_as_asked(study: Study, shared: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Return the algorithms to search, and notes on those left out because the device must learn."""
    names = list(dict.fromkeys(study.algorithms))
    if not (study.uses("training_energy_j") or shared.get("usage.learning") == "device"):
        return names, []
    if "constant" in study.space.get("hardware.model", ()):
        raise InputError("a model that is compiled into logic cannot learn on the device; leave out hardware.model")
    able = [name for name in names if resolve(algorithm=name).algorithm.offers().device_learning]
    notes = [f"{name} is left out: only the host can train it" for name in names if name not in able]
    # If no algorithm can learn on the device, all are kept, and the later checks report why.
    return (able, notes) if able else (names, [])


def _pair(study: Study, workload: Any, algorithm: str, platform: str, shared: dict[str, Any]) -> Config:
    """Return the config of one algorithm on one platform, before any key is searched."""
    config = resolve(workload=workload, algorithm=algorithm, platform=platform, overrides=shared)
    changes = dotted(study.presets.get(study.workload.lower(), {})) | dotted(study.presets.get(algorithm.lower(), {}))
    return override(config, changes | shared) if changes else config


def _with_own_spaces_of(study: Study, pairs: list[Config]) -> Study:
    """Drop the tables `[space_of.NAME]` of algorithms that are not searched, and reject an unknown name."""
    searched = [pair.algorithm.name.lower() for pair in pairs]
    known = [*searched, *catalog.entries("algorithm"), *plugins()]
    for name in study.space_of:
        if name not in known:
            raise InputError(f"space_of.{name} does not name an algorithm; {nearest(name, known)}")
    spaces = {name: own for name, own in study.space_of.items() if name in searched}
    return study.model_copy(update={"space_of": spaces})


def _own_space(study: Study, pair: Config) -> Axes:
    space = study.space_of.get(pair.algorithm.name.lower(), {})
    for key, values in space.items():
        _with_value(pair, key, values[0])  # This rejects a key that the algorithm lacks.
    return space


def _shared(study: Study) -> dict[str, Any]:
    """Return the keys that all designs must share for their results to be comparable."""
    shared = {key: values for key, values in study.space.items() if key.startswith(_SHARED)}
    if cut_axes := cuts.searched(shared):
        # Each trial cuts its own windows, but all are judged on the same blocks of the recording.
        shared |= {key: values[:1] for key, values in cut_axes.items()}
        shared.setdefault("workload.split", ["samples"])
    if several := [key for key, values in shared.items() if len(values) > 1]:
        raise InputError(f"{several[0]} takes one value, because results with different values cannot be compared")
    # The clock and the idle mode are chosen within the study's own limit on latency.
    if study.space.keys() & _GIVE_A_RATE and (limit := study.constraints.get("max_latency_s")):
        shared.setdefault("usage.max_latency_s", [limit])
    return {key: values[0] for key, values in shared.items()}


def _within_the_latency(study: Study, usage: Usage) -> Study:
    """Add the latency limit of `usage` to the study's constraints."""
    if usage.max_latency_s is None:
        return study
    limit = min(usage.max_latency_s, study.constraints.get("max_latency_s", usage.max_latency_s))
    return study.model_copy(update={"constraints": study.constraints | {"max_latency_s": limit}})


def _check_names(pairs: list[Config]) -> None:
    autos = [pair.auto.name for pair in pairs if pair.auto]
    if autos:
        raise InputError(
            f"{autos[0]} has nothing to search, as a study itself chooses the family and its keys; "
            "leave it out, or name the algorithms to search"
        )
    for section in ("algorithm", "platform"):
        seen: dict[str, Any] = {}
        for table in (getattr(pair, section) for pair in pairs):
            if seen.setdefault(table.name, table) != table:
                raise InputError(f"two {section}s are both named {table.name}; change the name in one of the files")


def _check_metrics(study: Study, pairs: list[Config]) -> None:
    workload = pairs[0].workload
    if study.uses(study.accuracy) and load(workload, pairs[0].algorithm.seed) is None:
        raise InputError(
            f"no rows of {workload.name} were found, and the study needs accuracy; {where_to_put(workload)}"
        )
    if study.uses("training_energy_j"):
        _check_training(study, pairs)
    if in_use(pairs[0]).usage.cell is None and study.uses("battery_life_s"):
        raise InputError("battery_life_s needs usage.queries_per_s, workload.sample_rate_hz or usage.battery")
    for name in filter(study.uses, METRICS):
        reasons = [metrics.lacking(pair.platform, name) for pair in pairs]
        if all(reasons) or (any(reasons) and name in study.objectives):
            raise InputError(next(filter(None, reasons)))


def _check_training(study: Study, pairs: list[Config]) -> None:
    for pair in pairs:
        rules = (study.space | _own_space(study, pair)).get("algorithm.learning_rule", ())
        if "gradient" in rules or not pair.algorithm.offers().device_learning:
            raise InputError(
                f"only the host can train {pair.algorithm.name} with this rule, so it has no training_energy_j; "
                "search only algorithms and values of algorithm.learning_rule that learn on the device"
            )
        if pair.usage.learning == "host":
            raise InputError("with usage.learning=host the device does not train, so it has no training_energy_j")


def _refusal(config: Config) -> str | None:
    """Return the reason why the platform cannot run the algorithm with these hardware keys, or None."""
    return keys.refusal(config, functional.assumed(config.workload, config.algorithm).trace)


def _runnable(pairs: list[Config]) -> tuple[list[Config], list[str]]:
    """Return the pairs that can run, with notes on the others and on the assumptions behind their costs."""
    kept, notes = [], []
    for pair in pairs:
        reason = _refusal(pair)
        if reason:
            notes.append(f"{pair.algorithm.name} on {pair.platform.name} is left out: {reason}")
        else:
            kept.append(pair)
    if not kept:
        raise InputError(_refusal(pairs[0]))
    return kept, [*notes, *dict.fromkeys(note for pair in kept for note in assumptions(pair))]


def _applicable(pair: Config, space: Axes) -> Iterator[tuple[str, list[Any]]]:
    """Yield the keys that this algorithm and platform have, with their validated values and without repeats."""
    for key, values in space.items():
        if not _has(pair, key):
            continue
        configs = [_with_value(pair, key, value) for value in values]
        if key.startswith("hardware.") and all(map(_refusal, configs)):
            continue
        validated = [_read_back(config, key) for config in configs]
        distinct = list({repr(value): value for value in validated}.values())
        yield key, sorted(distinct) if numeric(distinct) else distinct


def _always_idle(pair: Config, space: Axes) -> dict[str, str]:
    """Return the keys that have no effect whichever value any one searched key takes, each with the reason."""
    searched = {key: values for key, values in space.items() if key.startswith("algorithm.")}
    first = override(pair, {key: values[0] for key, values in searched.items()})
    idle = {key: reason for key, reason in idle_keys(first).items() if key in searched}
    for other, values in searched.items():
        for value in values[1:] if idle else ():
            still = idle_keys(override(first, {other: value}))
            idle = {key: reason for key, reason in idle.items() if key in still}
    return idle


def _has(pair: Config, key: str) -> bool:
    """Return whether the key applies to this pair. Only algorithm and platform keys differ between pairs."""
    if key in _OF_RECORDINGS:
        return bool(pair.workload.window) and key.removeprefix("algorithm.") not in pair.algorithm.fixed_keys
    return key in own_keys(pair) or not key.startswith(("algorithm.", "platform."))


def _with_value(pair: Config, key: str, value: Any) -> Config:
    """Set one key. The error for a bad value names the algorithm and the platform."""
    try:
        return override(pair, {key: value})
    except InputError as error:
        raise InputError(f"{error} ({pair.algorithm.name} on {pair.platform.name})") from None


def _refuse(pair: Config, key: str, values: list[Any]) -> NoReturn:
    """Reject a key that applies to nothing, with the message that `simulate` would give."""
    config = override(pair, {key: values[0]})
    raise InputError(_refusal(config) or f"{key} applies to no selected algorithm or platform")


def _read_back(config: Config, key: str) -> Any:
    value: Any = config
    for name in key.split("."):
        value = value[name] if isinstance(value, dict) else getattr(value, name)
    return list(value) if isinstance(value, tuple) else value


def _targets(config: Config, listed: Axes, study: Study) -> list[Target]:
    if (count := math.prod(map(len, listed.values())) * len(study.platforms)) > MAX_TARGETS:
        raise InputError(
            f"the listed hardware and platform values make {count:,} combinations; the limit is {MAX_TARGETS:,}. "
            "Hardware keys that are left out are searched anyway"
        )
    choices = [dict(zip(listed, values, strict=True)) for values in itertools.product(*listed.values())]
    targets = [
        Target(override(config, choice), {key: value for key, value in choice.items() if len(listed[key]) > 1})
        for choice in choices
    ]
    runnable = [target for target in targets if not _refusal(target.config)]
    if not runnable:
        raise InputError(_refusal(targets[0].config))
    return runnable
