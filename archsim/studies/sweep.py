"""The rows of a sweep: every configuration of a grid, over several seeds."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from archsim.errors import InputError
from archsim.progress import Progress
from archsim.run.configuration import evaluate
from archsim.run.settings import Config
from archsim.schema.sweep import Outcome, Row, Sweep
from archsim.studies import links
from archsim.studies.auto.choice import chosen
from archsim.studies.figures import figures, warnings
from archsim.studies.grid import Cell, caveats, shared_notes
from archsim.studies.runs import measure_each
from archsim.studies.store import Store

_MOST_ALIKE = 3
"""If more notes than this differ only in their numbers, one of them represents the rest."""


def sweep(
    store: Store | None,
    cells: Sequence[Cell],
    keys: Sequence[str],
    seeds: int,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Sweep:
    """Run every cell with each seed. `keys` are the keys that take several values."""
    runs = [(cell, _reseeded(cell.config, more)) for cell in cells for more in range(seeds)]
    outcomes = measure_each(_measure, Outcome, [config for _, config in runs], store, jobs, scheduler, progress)
    rows = [
        Row(
            workload=cell.workload,
            algorithm=cell.algorithm,
            platform=cell.platform,
            seed=config.algorithm.seed,
            settings={key: cell.settings[key] for key in keys if key in cell.settings},
            energy_boundary=config.simulation.energy_boundary,
            input=config.input,
            **dict(outcome),
        )
        for (cell, config), outcome in zip(runs, outcomes, strict=True)
    ]
    notes = shared_notes(zip((cell for cell, _ in runs), _condensed([row.notes for row in rows]), strict=True))
    return Sweep(keys=list(keys), seeds=seeds, rows=rows, notes=links.said_once([*caveats(cells), *notes]))


def _reseeded(config: Config, more: int) -> Config:
    seed = {"seed": (config.algorithm.seed + more) % 2**32}
    auto = config.auto.model_copy(update=seed) if config.auto else None
    return replace(config, algorithm=config.algorithm.model_copy(update=seed), auto=auto)


def _measure(config: Config) -> Outcome:
    """Measure one configuration. If it cannot run, return a row with the error, so that the other runs continue."""
    try:
        result = evaluate(chosen(config), ("inference",))
    except InputError as error:
        return Outcome(queries_per_s=config.usage.queries_per_s, error=str(error), notes=[f"no results: {error}"])
    return Outcome(**dict(figures(config.platform, result)), notes=warnings(result))


def _condensed(notes: list[list[str]]) -> list[list[str]]:
    """Return each row's notes, with one note representing each large family of similar notes."""
    families = defaultdict[str, list[str]](list)
    for note in dict.fromkeys(itertools.chain.from_iterable(notes)):
        families[re.sub(r"\d+([.,]\d+)*", "#", note)].append(note)
    shortened: dict[str, str] = {}
    for alike in families.values():
        if len(alike) > _MOST_ALIKE:
            summary = f"{alike[0]} (one of {len(alike):,} such notes; sweep.json lists them by row)"
            shortened |= dict.fromkeys(alike, summary)
    return [[shortened.get(note, note) for note in own] for own in notes]
