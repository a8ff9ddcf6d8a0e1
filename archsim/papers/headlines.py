"""The claims that the papers put first. Each stands for one idea, however many figures it has."""

from collections.abc import Iterator, Sequence

from archsim.schema.reproduction import Finding, Headline, Verdict

_HEADLINES: tuple[tuple[str, str, tuple[str, ...]], ...] = (
    ("The lookup table feeds every chunk at once, so that the search sets the pace", "lookhd-fig16", ("slowest",)),
    ("LookHD is accurate on ISOLET and UCI HAR at D=2,000", "lookhd-table2", ("isolet.2000", "ucihar.2000")),
    ("LookHD is more accurate than baseline HDC", "lookhd-fig12", ("levels.4",)),
    ("Twelve classes share one vector with no loss", "lookhd-fig15", ("isolet.12",)),
    ("The compressed model is smaller than the baseline's", "lookhd-fig14", ("size",)),
    ("Counters train faster and on less energy than the baseline", "lookhd-fig13", ("kc705.2",)),
    ("LookHD infers faster and on less energy than the baseline", "lookhd-fig14", ("inference.kc705",)),
    ("LookHD infers faster and on less energy than an MLP", "lookhd-table4", ("inference.mean",)),
    ("LookHD infers faster and on less energy than a GPU", "lookhd-table3", ("inference.over-gpu",)),
    ("ManiHD is more accurate than baseline HDC", "manihd-fig5", ("baseline",)),
    ("The manifold adds accuracy", "manihd-fig5", ("manifold",)),
    ("ManiHD trains faster and on less energy than an MLP", "manihd-fig6", ("training.mlp",)),
    ("Updating the encoder helps on data that drifts", "manihd-table3", ("gain",)),
)
"""Each with its experiment, and its claims' keys or their beginnings."""

_FROM_WORST: tuple[Verdict, ...] = ("not reproduced", "direction only", "reproduced", "cannot be tested")


def headlines(findings: Sequence[Finding]) -> Iterator[Headline]:
    """Those whose experiments were run. One with several figures is as sound as the weakest that could be tested."""
    for claim, experiment, keys in _HEADLINES:
        starts = tuple(f"{key}." for key in keys)
        if not (own := [f for f in findings if f.experiment == experiment and f"{f.key}.".startswith(starts)]):
            continue
        readings = [(each.verdict, each.parallel_verdict or each.verdict) for each in own]
        first, second = (min(verdicts, key=_FROM_WORST.index) for verdicts in zip(*readings, strict=True))
        yield Headline(
            claim=claim,
            paper=own[0].paper,
            where=own[0].where,
            experiment=experiment,
            keys=[each.key for each in own],
            verdict=max(first, second, key=_FROM_WORST.index),
            cause=_cause(own),
        )


def _cause(own: Sequence[Finding]) -> str:
    causes = {_part(each, own): each.cause for each in own if each.cause}
    if len(set(causes.values())) == 1 and len(causes) == len(own):
        return own[0].cause
    return " ".join(f"{part[0].upper()}{part[1:]}: {cause[0].lower()}{cause[1:]}" for part, cause in causes.items())


def parts(headline: Headline, findings: Sequence[Finding]) -> dict[str, Finding]:
    """A headline's findings, each by the word that sets it apart from the others."""
    own = [each for each in findings if each.experiment == headline.experiment and each.key in headline.keys]
    return {_part(each, own): each for each in own}


def _part(finding: Finding, own: Sequence[Finding]) -> str:
    return next((word for word in finding.key.split(".") if sum(word in o.key.split(".") for o in own) < len(own)), "")
