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
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Fix a key, or sweep it over a list ('algorithm.dim=[500,1000]') or a range "
            "('algorithm.dim={min=256,max=8192,factor=2}'). A range may have a step in place of the factor.",
        ),
    ] = None,
    seeds: Annotated[
        int,
        typer.Option(
            "--seeds",
            metavar="N",
            help="Run each setting with this many seeds, counting up from algorithm.seed. "
            "Each seed has its own split and its own random vectors.",
        ),
    ] = 1,
    metrics: options.Metrics = None,
    width: options.Width = None,
    font_size: options.FontSize = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="DIR", help="The folder to save the sweep in, or to resume it from.")
    ] = Path("out/sweep"),
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Run every combination of some settings, and plot the results.

    It saves sweep.csv, sweep.json and a plot of accuracy and energy against the swept keys. With --width or
    --font-size, it also saves that plot for print, as figure.pdf. The same command with the same -o resumes an
    interrupted sweep.
    """
    from archsim.cli import console, progress, sweep_summary

    with progress.resumable() as advance:
        found = archsim.sweep(
            workloads=workloads,
            algorithms=algorithms,
            platforms=platforms,
            overrides=options.overrides(settings),
            seeds=seeds,
            metrics=metrics,
            width=width,
            font_size=font_size,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            force=force,
            progress=advance,
        )
    if as_json:
        console.say(found.model_dump_json(indent=2, ensure_ascii=True))
    else:
        sweep_summary.show(found, out)
    console.warn(found.notes)
