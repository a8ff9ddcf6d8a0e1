from typing import Annotated

import typer

import archsim
from archsim.cli import options


def command(
    config: options.ConfigFile = None,
    workload: options.Workload = None,
    label: options.Label = None,
    test: options.TestFile = None,
    algorithm: options.Algorithm = None,
    platform: options.Platform = None,
    settings: options.Settings = None,
    baselines: Annotated[
        bool,
        typer.Option(
            "--baselines", help="For comparison, also train the model without compression, and a logistic regression."
        ),
    ] = False,
    out: options.Out = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Train and test a classifier, and estimate its costs.

    With -o, it saves result.json, the trained model as model.npz, and a config.toml that repeats the run.
    """
    from archsim.cli import console, summary

    flags = {"workload.label": label, "workload.test_path": test}
    overrides = options.overrides(settings) | {key: value for key, value in flags.items() if value is not None}
    result = archsim.simulate(
        config,
        workload=workload,
        algorithm=algorithm,
        platform=platform,
        overrides=overrides,
        out=out,
        force=force,
        baselines=baselines,
    )
    if as_json:
        console.say(result.model_dump_json(indent=2, ensure_ascii=True))
        console.warn(result.notes)
    else:
        summary.show(result, out)
