"""Looking for the cause of a gap: the claim is measured again with one thing changed, and then with two."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from archsim.errors import InputError
from archsim.papers.bench import Bench, Change
from archsim.papers.claim import Claim, Figure
from archsim.papers.verdict import distance, explains, judge
from archsim.schema.reproduction import Trial, Value


def trials(claim: Claim, suspects: Sequence[Change], claimed: Value, figure: Figure, bench: Bench) -> Iterator[Trial]:
    """Try changes until one closes the gap. They use only the first seed, unless that seed does not show the gap."""
    first = replace(bench, seeds=bench.seeds[:1])
    if judge(claim.kind, claimed, before := claim.measure(first)) == "reproduced":
        first, before = bench, figure
    moving = list[Change]()
    for change in itertools.chain(suspects, _pairs(moving)):
        try:
            after = claim.measure(replace(first, change=change))
        except InputError:
            if not change.parts:
                raise
            continue  # The two changes of the pair contradict each other.
        found = explains(claim.kind, claimed, before, after, figure.spread or 0)
        closes = found and judge(claim.kind, claimed, after) == "reproduced"
        yield Trial(change=change.text, before=before.value, after=after.value, explains=found, closes=closes)
        if closes:
            return
        if after.value != before.value and not change.parts:
            moving.append(change)


def _pairs(changes: list[Change]) -> Iterator[Change]:
    """Yield every pair of changes. `changes` is not read until the first pair is requested."""
    yield from (one & other for one, other in itertools.combinations(changes, 2))


def cause(claim: Claim, claimed: Value, tried: Sequence[Trial]) -> str:
    """Name the change that closes the gap, or else the change that comes nearest."""
    if not (helping := [trial for trial in tried if trial.explains]):
        return "Unexplained."
    best = min(helping, key=lambda trial: (not trial.closes, distance(claim.kind, claimed, trial.after)))
    return f"{'Explained' if best.closes else 'Partly explained'} by {best.change} ({claim.kind.show(best.after)})."


def others(claim: Claim, figure: Figure, tried: Sequence[Trial], said: str) -> Iterator[str]:
    """Yield sentences on the other changes that were tried. `said` is the cause that was already given."""
    rest = [trial for trial in tried if f"by {trial.change} (" not in said]
    alone = [f"{trial.change} ({claim.kind.show(trial.after)})" for trial in rest if " + " not in trial.change]
    if pairs := len(rest) - len(alone):
        alone.append(f"{pairs} {'pair' if pairs == 1 else 'pairs'}")
    if alone:
        yield f"{'Tried' if len(rest) == len(tried) else 'Also tried'}: {'; '.join(alone)}."
    if tried and tried[0].before != figure.value:
        yield f"These changes were tried with seed 0, which alone gives {claim.kind.show(tried[0].before)}."
