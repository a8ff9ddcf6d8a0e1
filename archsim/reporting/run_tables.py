"""A run in words and in tables, for the terminal and for reports alike."""

from collections.abc import Callable, Iterator
from typing import Any

from archsim.datasets.source import some
from archsim.reporting import asic
from archsim.reporting import routed as routed_values
from archsim.reporting.document import Table
from archsim.reporting.tables import (
    STATES,
    circuit_phases,
    hardware_keys,
    on_asic,
    phase_title,
    phases_of,
    resource_names,
    too_slow,
)
from archsim.reporting.units import count
from archsim.schema.result import Accuracy, AnyResources, PhaseResult, Result
from archsim.schema.units import duration, percent, si
from archsim.schema.usage import UsageResult

_COSTS: dict[str, Callable[[PhaseResult], str]] = {
    "fits": lambda phase: "yes" if phase.fits else "NO",
    "rows": lambda phase: count(phase.items),
    "cycles": lambda phase: "" if phase.cycles is None else count(phase.cycles),
    "time": lambda phase: si(phase.time_s, "s"),
    "latency": lambda phase: si(phase.latency_s, "s"),
    "throughput": lambda phase: si(phase.throughput_per_s, "rows/s"),
    "bottleneck": lambda phase: phase.bottleneck or "",
    "highest clock": lambda phase: "" if phase.fmax_mhz is None else f"{phase.fmax_mhz:.0f} MHz",
    "clock range": lambda phase: "{:.0f} to {:.0f} MHz".format(*phase.fmax_range_mhz) if phase.fmax_range_mhz else "",
    "energy": lambda phase: si(phase.energy_j, "J"),
    "energy range": lambda phase: " to ".join(si(joules, "J") for joules in phase.energy_range_j),
    "energy per row": lambda phase: si(phase.energy_j / phase.items, "J"),
    "memory": lambda phase: "" if phase.memory_bytes is None else si(phase.memory_bytes, "B"),
}


def facts(result: Result) -> dict[str, str]:
    data, accuracy = result.data, result.accuracy
    scores = "unknown: there are no rows, so the update rate is assumed"
    if accuracy is not None:
        plain = "" if accuracy.uncompressed_test is None else f" ({accuracy.uncompressed_test:.1%} uncompressed)"
        balanced = "" if accuracy.balanced is None else f"{accuracy.balanced:.1%} balanced, "
        scores = (
            f"{accuracy.test:.1%} test{plain}, {balanced}{accuracy.validation:.1%} validation, "
            f"{accuracy.majority:.1%} majority class"
        )
    model, training = f"{result.model_bytes:,} bytes", result.training
    if (query := result.phases.get("inference")) and query.flash_bytes is not None:
        whole = f"{query.flash_bytes:,} bytes of flash and {query.ram_bytes:,} of RAM"
        model += f"; its C takes {whole}, without input scaling"
    if training and training.noise_to_signal:
        model += f"; compression noise to signal {training.noise_to_signal:.2f}"
    if training and training.saturations:
        model += f"; {training.saturations:,} saturations in retraining, which the accuracy includes"
    misfit = "; IT DOES NOT FIT" if query and not query.fits else ""
    size, noun, length = f"{data.features:,} features", "rows", ""
    if cut := data.windowing:
        size, noun, length = f"{cut.channels:,} channels", "windows", f" of {cut.window:,} samples"
    on_host = result.config["algorithm"].get("learning_rule") == "gradient"
    return {
        "Data": f"{size}, {data.classes} classes; {data.train_rows:,} training, "
        f"{data.validation_rows:,} validation and {data.test_rows:,} test {noun}{length}",
        **({"Features": f"{len(data.used):,} are used: {some(data.used, 4)}"} if data.used else {}),
        "Accuracy": scores,
        **(_spreads(accuracy) if accuracy else {}),
        **({"Unknown": accuracy.unknown.describe(noun)} if accuracy and accuracy.unknown else {}),
        "Model": model,
        **({"Training": "by gradient descent on the host; its cost is not estimated"} if on_host else {}),
        **({"Power": result.usage.describe() + misfit} if result.usage else {}),
    }


def _spreads(accuracy: Accuracy) -> dict[str, str]:
    """Return the accuracies by fold, class and group, which one overall accuracy hides."""

    def ends(shares: dict[str, float]) -> str:
        low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
        if shares[low] == shares[high]:
            return f"{shares[low]:.1%} for {low!r}" if len(shares) == 1 else f"{shares[low]:.1%} for each"
        return f"from {shares[low]:.1%} for {low!r} to {shares[high]:.1%} for {high!r}"

    found = {}
    if agreement := accuracy.against_original():
        found["Agreement"] = agreement
    if folds := accuracy.folds:
        found["Folds"] = (
            f"{len(folds.test)} pooled, from {min(folds.test):.1%} to {max(folds.test):.1%}; "
            f"the saved model scores {folds.split_test:.1%} on its own test rows"
        )
    shares = {"Recall": accuracy.recall_by_class, "Groups": accuracy.by_group}
    return found | {title: ends(each) for title, each in shares.items() if each}


def host_costs(result: Result) -> Iterator[str]:
    for name, phase in phases_of(result).items():
        if host := phase.host:
            cost = "an unknown time and energy"
            if host.time_s is not None and host.energy_j is not None:
                cost = f"{si(host.time_s, 's')} and {si(host.energy_j, 'J')}"
            yield f"In addition to {name}, the host takes {cost} for these steps: {', '.join(host.steps)}."


def misfits(result: Result) -> list[str]:
    return [f"Does not fit: {violation.message}" for violation in result.violations]


def costs(result: Result) -> Table:
    phases, platform = phases_of(result).values(), result.config["platform"]
    rows = [[label, *map(cell, phases)] for label, cell in _COSTS.items()]
    if on_asic(result):
        rows += [[label, *map(cell, phases)] for label, cell in asic.COSTS.items()]
    else:
        names = resource_names(result)
        rows += [[label, *(_use(phase, key, platform) for phase in phases)] for key, label in names.items()]
    rows += [
        [label, *(_held(getattr(phase, key), size) for phase in phases)] for label, key, size in _memories(platform)
    ]
    caption = f"Totals of each phase. {boundary(result)}"
    if not result.fits:
        caption += " A phase that does not fit is estimated for a large enough device."
    if failing := too_slow(result, "inference"):
        caption += f" Inference {failing}."
    return Table(caption, ["", *phases_of(result)], [row for row in rows if any(row[1:])])


def power(result: Result, usage: UsageResult) -> Table:
    cells = {
        "average power": si(usage.average_power_w, "W"),
        "power range": " to ".join(si(watts, "W") for watts in usage.average_power_range_w),
        "time busy": percent(usage.busy_share),
        "clock": f"{usage.clock_mhz:g} MHz",
        "idle mode": usage.idle,
        f"life on {usage.battery}": duration(usage.battery_life_s) if usage.battery_life_s else "none",
        "peak current": usage.parts and si(usage.parts.peak_current_a, "A"),
    }
    caption = f"Estimated power of {phase_title(result, 'inference')}, {result.conditions()}."
    if usage.parts:
        caption = f"Estimated power of the whole device, with {phase_title(result, 'inference')} {result.conditions()}."
    if usage.battery_shortfall:
        caption += f" There is no battery life, as {usage.battery_shortfall}."
    return Table.of(caption, {name: [cell] for name, cell in cells.items() if isinstance(cell, str)}, 0)


def boundary(result: Result) -> str:
    return f"Energy is an estimate. Inference is estimated {result.conditions()}."


def _use(phase: PhaseResult, key: str, platform: dict[str, Any]) -> str:
    if phase.resources is None:
        return ""
    used, budget = getattr(phase.resources, key), platform["budget"][key]
    return f"{count(used)} ({count(round(100 * used / budget))}%)" if budget else count(used)


def _memories(platform: dict[str, Any]) -> Iterator[tuple[str, str, int]]:
    """Yield a microcontroller's memories, each with its label, its field in a phase's result, and its size."""
    if platform.get("memory", {}).get("read_only"):
        yield "  flash", "flash_bytes", platform["memory"]["capacity_bytes"]
        yield "  RAM", "ram_bytes", max(cache["capacity_bytes"] for cache in platform["caches"].values())


def _held(used: int | None, size: int) -> str:
    return "" if used is None else f"{si(used, 'B')} ({count(round(100 * used / size))}%)"


def setting(value: Any) -> str:
    """Format a key's value as `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def hardware(result: Result) -> Table:
    phases = phases_of(result)
    points = [hardware_keys(result, phase) for phase in phases.values()]
    keys = dict.fromkeys(key for point in points for key in point)
    rows = [[key, *(setting(point.get(key, "")) for point in points)] for key in keys]
    return Table("The hardware keys of each phase.", ["key", *phases], rows)


def algorithm(result: Result) -> Table:
    keys = result.algorithm_keys()
    return Table("The algorithm keys.", ["key", "value"], [[key, setting(value)] for key, value in keys.items()])


def accuracies(scores: Accuracy) -> Table:
    shares = {
        "test": scores.test,
        "test, uncompressed": scores.uncompressed_test,
        "test, balanced": scores.balanced,
        "validation": scores.validation,
        "majority class": scores.majority,
    }
    columns = {name: [f"{share:.1%}"] for name, share in shares.items() if share is not None}
    caption = "Accuracy of the integer model, beside that of always answering the majority class."
    if scores.balanced is not None:
        caption += " Balanced accuracy is the mean recall of the classes."
    if scores.folds:
        caption += f" The test rows of {len(scores.folds.test)} folds are pooled."
    return Table.of(caption, columns, 0)


def shares(caption: str, columns: list[str], named: dict[str, float]) -> Table:
    return Table(caption, columns, [[name, f"{share:.1%}"] for name, share in named.items()], folded=len(named) > 12)


def classes(names: list[str], confusion: list[list[int]]) -> Table:
    def share(right: int, rows: int) -> str:
        return f"{right / rows:.1%}" if rows else "none"

    rows = []
    for index, (name, answers) in enumerate(zip(names, confusion, strict=True)):
        right, given = answers[index], sum(row[index] for row in confusion)
        rows.append([name, count(sum(answers)), count(right), share(right, sum(answers)), share(right, given)])
    columns = ["class", "rows", "correct", "recall", "precision"]
    return Table("Recall and precision of each class on the test rows.", columns, rows, folded=True)


def resources(result: Result) -> Table:
    def cells(used: AnyResources | None) -> list[str]:
        return [count(getattr(used, key)) if used else "unknown" for key in resource_names(result)]

    rows = []
    for name, phase, total in circuit_phases(result):
        stages = {stage.name: stage.resources for stage in phase.stages or ()} | {"total": total}
        rows += [[phase_title(result, name), stage, *cells(used)] for stage, used in stages.items()]
    rows.append(
        ["device", "budget", *(count(result.config["platform"]["budget"][key]) for key in resource_names(result))]
    )
    return Table(
        "Estimated resources of each stage.", ["phase", "stage", *resource_names(result).values()], rows, 2, True
    )


def routed(result: Result) -> Table:
    """Return the table of routed results, for a run with a bitstream or with Vivado's reports."""
    assert result.routed is not None
    columns, *rows = routed_values.cells(result, result.routed)
    return Table(routed_values.caption(result.routed), columns, rows)


def stalls(result: Result) -> Table:
    rows = [
        [phase_title(result, name), stage.name, *(count(getattr(stage, state)) for state in STATES)]
        for name, phase in phases_of(result).items()
        for stage in phase.stages or ()
    ]
    return Table("Cycles of each stage, by state.", ["phase", "stage", *STATES], rows, 2, True)


def kernels(result: Result) -> Table:
    rows = [
        [phase_title(result, name), kernel.name, kernel.bound, si(kernel.time_s, "s"), si(kernel.energy_j, "J")]
        for name, phase in phases_of(result).items()
        for kernel in phase.kernels or ()
    ]
    columns = ["phase", "kernel", "limited by", "time", "energy"]
    return Table(f"Estimated time and energy of each kernel. {boundary(result)}", columns, rows, 3, True)


def energy_kinds(result: Result) -> list[str]:
    return list(dict.fromkeys(kind for phase in phases_of(result).values() for kind in phase.energy_breakdown_j))


def energy(result: Result) -> Table:
    phases = phases_of(result)
    rows = [
        [kind, *(si(phase.energy_breakdown_j.get(kind, 0), "J") for phase in phases.values())]
        for kind in energy_kinds(result)
    ]
    rows.append(["total", *map(_COSTS["energy"], phases.values())])
    rows.append(["range", *map(_COSTS["energy range"], phases.values())])
    columns = ["kind", *(phase_title(result, name) for name in phases)]
    return Table(f"Energy of each phase, by kind. {boundary(result)}", columns, rows, folded=True)
