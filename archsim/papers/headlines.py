"""The papers' main claims. Each stands for one idea, however many values support it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archsim.schema.reproduction import Finding, Headline, Verdict


class _Idea(NamedTuple):
    claim: str
    measure: str
    experiment: str
    keys: tuple[str, ...]
    """The keys of its claims, or prefixes of those keys."""
    of_the_table: bool = False
    """Whether the claim is about the lookup table itself, which `lookhd-parallel` does not have."""


_FACTOR, _LEAD = "Improvement factor", "Accuracy gain in points"
_HEADLINES = (
    _Idea("The lookup table keeps up with the search", "Slowest stage", "lookhd-fig16", ("slowest",), True),
    _Idea("LookHD is accurate at D=2,000", "Test accuracy", "lookhd-table2", ("isolet.2000", "ucihar.2000")),
    _Idea("LookHD is more accurate than baseline HDC", _LEAD, "lookhd-fig12", ("levels.4",)),
    _Idea("Twelve classes share one vector with no loss", "Points lost on ISOLET", "lookhd-fig15", ("isolet.12",)),
    _Idea("The compressed model is smaller than the baseline's", "Size reduction factor", "lookhd-fig14", ("size",)),
    _Idea("Counters train faster and on less energy than the baseline", _FACTOR, "lookhd-fig13", ("kc705.2",)),
    _Idea("LookHD infers faster and on less energy than the baseline", _FACTOR, "lookhd-fig14", ("inference.kc705",)),
    _Idea("LookHD infers faster and on less energy than an MLP", _FACTOR, "lookhd-table4", ("inference.mean",)),
    _Idea("LookHD infers faster and on less energy than a GPU", _FACTOR, "lookhd-table3", ("inference.over-gpu",)),
    _Idea("ManiHD is more accurate than baseline HDC", _LEAD, "manihd-fig5", ("baseline",)),
    _Idea("The manifold adds accuracy", _LEAD, "manihd-fig5", ("manifold",)),
    _Idea("ManiHD trains faster and on less energy than an MLP", _FACTOR, "manihd-fig6", ("training.mlp",)),
    _Idea("Updating the encoder helps on data that drifts", f"{_LEAD}, on substitute data", "manihd-table3", ("gain",)),
)

_STARVED = "The gap closes if all chunks are encoded in parallel, but a table in block RAM has too few ports for that."
_FROM_WORST: tuple[Verdict, ...] = ("not reproduced", "direction only", "reproduced", "cannot be tested")


def headlines(findings: Sequence[Finding]) -> Iterator[Headline]:
    """Yield the headlines whose experiments were run. Each gets the worst verdict among its testable values."""
    for claim, measure, experiment, keys, of_the_table in _HEADLINES:
        starts = tuple(f"{key}." for key in keys)
        if not (own := [f for f in findings if f.experiment == experiment and f"{f.key}.".startswith(starts)]):
            continue
        readings = [(each.verdict, each.parallel_verdict or each.verdict) for each in own]
        first, second = (min(verdicts, key=_FROM_WORST.index) for verdicts in zip(*readings, strict=True))
        better = not of_the_table and _FROM_WORST.index(second) > _FROM_WORST.index(first)
        yield Headline(
            claim=claim,
            measure=measure,
            paper=own[0].paper,
            where=own[0].where,
            experiment=experiment,
            keys=[each.key for each in own],
            verdict=second if better else first,
            only_parallel=better,
            cause=_STARVED if first != second == "reproduced" else _cause(own),
        )


def _cause(own: Sequence[Finding]) -> str:
    causes = {_part(each, own): each.cause for each in own if each.cause}
    if len(set(causes.values())) == 1 and len(causes) == len(own):
        return own[0].cause
    return " ".join(f"For {part}: {cause[0].lower()}{cause[1:]}" for part, cause in causes.items())


def parts(headline: Headline, findings: Sequence[Finding]) -> dict[str, Finding]:
    """Return a headline's findings, each under the word that distinguishes it from the others."""
    own = [each for each in findings if each.experiment == headline.experiment and each.key in headline.keys]
    return {_part(each, own): each for each in own}


def _part(finding: Finding, own: Sequence[Finding]) -> str:
    return next((word for word in finding.key.split(".") if sum(word in o.key.split(".") for o in own) < len(own)), "")
