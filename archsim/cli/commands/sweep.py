from pathlib import Path
from typing import Annotated

import typer

import archsim
from archsim.cli import options


def command(
    workloads: options.Workloads = None,
    algorithms: options.Algorithms = None,
    platforms: options.Platforms = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Fix a key, or sweep a list: 'algorithm.dim=[500,1000]'."),
    ] = None,
    seeds: Annotated[int, typer.Option("--seeds", metavar="N", help="Run each setting with this many seeds.")] = 1,
    metrics: options.Metrics = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="DIR", help="Save in this folder, or resume there.")
    ] = Path("out/sweep"),
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Run a whole grid of settings, and plot accuracy and energy against the swept keys."""
    from archsim.cli import console, progress
    from archsim.reporting.sweep_report import table

    with progress.resumable() as advance:
        found = archsim.sweep(
            workloads=workloads,
            algorithms=algorithms,
            platforms=platforms,
            overrides=options.overrides(settings),
            seeds=seeds,
            metrics=metrics,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            force=force,
            progress=advance,
        )
    if as_json:
        console.say(found.model_dump_json(indent=2, ensure_ascii=True))
    else:
        means = table(found)
        console.table(means.columns, means.rows, left=means.left)
        console.say(f"\n{means.caption}\nSaved in {out}: sweep.csv has every run, and sweep.png the plot.")
    console.warn(found.notes)
