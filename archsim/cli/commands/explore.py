from pathlib import Path
from typing import Annotated

import typer

import archsim
from archsim.cli import options


def command(
    study: Annotated[str, typer.Argument(metavar="[STUDY]", help="A built-in study or a TOML file.")] = "quick",
    workloads: options.Workloads = None,
    algorithms: Annotated[
        list[str] | None,
        typer.Option("-a", "--algorithm", metavar="NAME", help="A classifier; repeats. [default: the study's]"),
    ] = None,
    platforms: Annotated[
        list[str] | None,
        typer.Option("-p", "--platform", metavar="NAME_OR_PATH", help="A device; repeats. [default: the study's]"),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Fix a key, search a list such as algorithm.dim=[500,1000], or change the study, as with "
            "constraints.min_validation_accuracy=0.9.",
        ),
    ] = None,
    trials: Annotated[
        int | None,
        typer.Option("--trials", metavar="N", help="Algorithm settings wanted in all. [default: the study's]"),
    ] = None,
    sampler: Annotated[
        str,
        typer.Option("--sampler", metavar="NAME", help="Chooses the settings: gp, tpe, nsga2, random or optuna-gp."),
    ] = "gp",
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Steers the sampler.")] = 0,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", metavar="N", help="Trainings at once. [default: up to 4, or the cluster's threads]"),
    ] = None,
    scheduler: options.Scheduler = None,
    storage: Annotated[
        str | None, typer.Option("--storage", metavar="URL", help="A SQL database, for Optuna. [default: DIR/study.db]")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("-o", "--out", metavar="DIR", help="Save in this folder, or resume there. [default: out/STUDY]"),
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Search a design space for its Pareto front."""
    from archsim.cli import console, progress, study_summary

    folder = out or Path("out") / Path(study).stem
    with progress.resumable() as advance:
        exploration = archsim.explore(
            study,
            workload=workloads,
            algorithm=algorithms,
            platform=platforms,
            overrides=options.overrides(settings),
            trials=trials,
            sampler=sampler,
            seed=seed,
            jobs="auto" if jobs is None else jobs,
            scheduler=scheduler,
            storage=storage,
            out=folder,
            force=force,
            progress=advance,
        )
    if as_json:
        console.say(exploration.summary_json())
    else:
        study_summary.show(exploration, folder)
    console.warn(exploration.notes + ([exploration.shortfall.message] if as_json and exploration.shortfall else []))
    if exploration.shortfall and exploration.shortfall.constraint == "failed":
        raise typer.Exit(1)
