"""`archsim.reproduce`."""

from collections.abc import Callable, Sequence
from pathlib import Path

from archsim.papers.bench import SEEDS, Bench
from archsim.papers.experiments import notes, run, select
from archsim.papers.headlines import headlines
from archsim.papers.trainings import Trainings
from archsim.schema.reproduction import Reproduction
from archsim.storage.outputs import Inputs, claim

_CACHE = ".reproduction"


def reproduce(
    *,
    only: str | Sequence[str] | None = None,
    quick: bool = False,
    out: str | Path | None = None,
    force: bool = False,
    progress: Callable[[str, int, int], None] | None = None,
) -> Reproduction:
    """Rerun the experiments of the LookHD and ManiHD papers, and judge each claim.

    `only` names experiments, such as "lookhd-fig13". `quick` takes a few of them, with one seed and no
    search for causes. With `out`, the report and its figures are saved in that folder, as is every
    finished training and costing; the same call then resumes. `force` allows replacing files there that
    archsim did not write. `progress` is called with what is being counted,
    how many are done, and how many there will be.
    """
    experiments = select([only] if isinstance(only, str) else only or (), quick)
    names = ["reproduction.md", "reproduction.json"]
    names += [f"reproduction/{name}.png" for name in ("ratios", *(experiment.name for experiment in experiments))]
    with claim(out, "reproduce", names, Inputs(), force) as output:
        bench = Bench(Trainings(output.folder / _CACHE if output else None), seeds=SEEDS[:1] if quick else SEEDS)
        findings = list(run(experiments, bench, quick, progress or (lambda *_: None)))
        result = Reproduction(
            quick=quick, headlines=list(headlines(findings)), claims=findings, notes=list(notes(bench, quick))
        )
        if output:
            from archsim.papers.report import documents

            output.save(documents(result, experiments, bench))
    return result
