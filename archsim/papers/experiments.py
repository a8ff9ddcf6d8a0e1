"""Running experiments: measure each claim, judge it, and look for the cause of a gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from archsim.errors import InputError, nearest
from archsim.papers import (
    lookhd_accuracy,
    lookhd_compression,
    lookhd_costs,
    lookhd_fpga,
    manihd_accuracy,
    manihd_costs,
    published,
)
from archsim.papers.bench import TRAINING_ROWS, Bench
from archsim.papers.claim import Claim, Experiment, Figure
from archsim.papers.trainings import SCORED_ROWS, UntestableError, missing, workload_named
from archsim.papers.verdict import explains, judge
from archsim.schema.reproduction import Finding, Trial, Value, Verdict

Progress = Callable[[str, int, int], None]

EXPERIMENTS = {
    experiment.name: experiment
    for experiment in (
        *(lookhd_costs.FIG2, lookhd_accuracy.TABLE1, lookhd_accuracy.FIG4, lookhd_compression.FIG8),
        *(lookhd_accuracy.FIG9, lookhd_accuracy.FIG12, lookhd_accuracy.TABLE2, lookhd_costs.FIG13),
        *(lookhd_costs.FIG14, lookhd_costs.TABLE3, lookhd_compression.FIG15, lookhd_fpga.FIG16, lookhd_fpga.TABLE4),
        *(manihd_costs.FIG4, manihd_accuracy.FIG5, manihd_costs.TABLE2, manihd_costs.FIG6, manihd_accuracy.TABLE3),
        manihd_costs.FIG7,
    )
}
QUICK = ("lookhd-table1", "lookhd-fig8", "lookhd-fig13", "lookhd-fig14", "lookhd-fig16", "manihd-fig4")


def select(names: Sequence[str], quick: bool) -> list[Experiment]:
    wanted = [name.lower() for name in names] or (QUICK if quick else EXPERIMENTS)
    for name in wanted:
        if name not in EXPERIMENTS:
            raise InputError(f"unknown experiment {name!r}; {nearest(name, EXPERIMENTS)}")
    return [experiment for name, experiment in EXPERIMENTS.items() if name in wanted]


def run(experiments: Sequence[Experiment], bench: Bench, quick: bool, progress: Progress) -> Iterator[Finding]:
    claims = [(experiment, claim) for experiment in experiments for claim in experiment.claims()]
    for done, (experiment, claim) in enumerate(claims):
        progress("claims", done, len(claims))
        yield examine(experiment, claim, published.values(experiment.name)[claim.key], bench, quick)
    progress("claims", len(claims), len(claims))


def examine(experiment: Experiment, claim: Claim, claimed: Value, bench: Bench, quick: bool) -> Finding:
    """A quick run leaves out the improved presets and the search for causes."""
    figure, verdict = _measured(claim, claimed, bench)
    improved, improved_verdict = (Figure(None), None) if quick else _measured(claim, claimed, bench.with_improvements())
    is_gap = verdict in ("direction only", "not reproduced")
    trials = list(_trials(claim, claimed, figure, bench)) if is_gap and not quick else []
    reason = _reason(claim, figure, trials, quick) if is_gap else _agreement(claim, figure) * (verdict == "reproduced")
    remark = figure.remark and f"{figure.remark[0].upper()}{figure.remark[1:]}."
    return Finding(
        experiment=experiment.name,
        key=claim.key,
        paper=experiment.paper,
        where=experiment.where,
        claim=claim.text,
        kind=claim.kind.name,
        published=claimed,
        obtained=figure.value,
        spread=figure.spread,
        verdict=verdict,
        why=f"{remark} {reason}".strip(),
        trials=trials,
        improved=improved.value,
        improved_spread=improved.spread,
        improved_verdict=improved_verdict,
    )


def _measured(claim: Claim, claimed: Value, bench: Bench) -> tuple[Figure, Verdict]:
    try:
        figure = claim.measure(bench)
    except UntestableError as lack:
        return Figure(None, remark=str(lack)), "cannot be tested"
    return figure, judge(claim.kind, claimed, figure)


def _trials(claim: Claim, claimed: Value, figure: Figure, bench: Bench) -> Iterator[Trial]:
    """On the first seed alone, unless that seed does not show the gap."""
    first = replace(bench, seeds=bench.seeds[:1])
    before, verdict = _measured(claim, claimed, first)
    if verdict == "reproduced":
        first, before = bench, figure
    for change in claim.suspects:
        after = claim.measure(replace(first, change=change))
        found = explains(claim.kind, claimed, before, after, figure.spread or 0)
        yield Trial(change=change.text, before=before.value, after=after.value, explains=found)
        if found:
            return


def _agreement(claim: Claim, figure: Figure) -> str:
    if claim.kind.neutral == 0 and isinstance(figure.value, float) and abs(figure.value) < (figure.spread or 0):
        return "Within tolerance, though the seeds do not tell it from no effect."
    return "Within tolerance."


def _reason(claim: Claim, figure: Figure, trials: Sequence[Trial], quick: bool) -> str:
    if quick:
        return "Unexplained: a quick run tests no causes."
    show = claim.kind.show
    cause = [
        f"Cause found: the gap narrows with {trial.change} ({show(trial.after)})." for trial in trials if trial.explains
    ]
    others = "; ".join(f"{trial.change} ({show(trial.after)})" for trial in trials if not trial.explains)
    words = [*(cause or ["Unexplained."]), *[f"Also tried: {others}." if cause else f"Tried: {others}."] * bool(others)]
    if trials and trials[0].before != figure.value:
        words.append(f"Trials use seed 0, which gave {show(trials[0].before)}.")
    return " ".join(words)


def notes(bench: Bench, quick: bool) -> Iterator[str]:
    if quick:
        yield "a quick run has one seed, which can change a verdict; it leaves out the improved presets and all causes"
    yield (
        f"a set with more than {TRAINING_ROWS:,} training rows is trained on that many, drawn at random, tested on "
        f"at most {SCORED_ROWS:,}, and costed at its full size with the update rate found"
    )
    workloads = [workload_named(name) for name in dict.fromkeys((*lookhd_accuracy.SETS, *manihd_accuracy.SETS))]
    if absent := [workload.name for workload in workloads if not bench.lab.has(workload)]:
        yield (
            f"{missing(*absent)}, so their accuracy is untested and their costs follow from their shapes, with an "
            "assumed update rate; files in the folder that ARCHSIM_DATA names fill them in"
        )
    yield (
        "the processor model is optimistic about compiled loops, and most of all about LookHD's table encoder; no "
        "energy has been checked against a measurement"
    )
