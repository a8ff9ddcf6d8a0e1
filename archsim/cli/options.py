"""The options that commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from archsim.algorithms import DEFAULT

ConfigFile = Annotated[
    Path | None,
    typer.Argument(
        metavar="[RUN | CONFIG.toml]", help="A saved run or study, whose model is used as it is; or a config file."
    ),
]
Workload = Annotated[
    str | None, typer.Option("-w", "--workload", metavar="NAME_OR_PATH", help="The data. [default: digits]")
]
Label = Annotated[
    str | None,
    typer.Option("--label", metavar="COLUMN", help="The label's column, by name or number: workload.label."),
]
TestFile = Annotated[Path | None, typer.Option("--test", metavar="PATH", help="The test rows: workload.test_path.")]
Algorithm = Annotated[
    str | None, typer.Option("-a", "--algorithm", metavar="NAME", help=f"The classifier. [default: {DEFAULT}]")
]
Platform = Annotated[
    str | None, typer.Option("-p", "--platform", metavar="NAME_OR_PATH", help="The device. [default: kc705]")
]
Workloads = Annotated[
    list[str] | None,
    typer.Option("-w", "--workload", metavar="NAME_OR_PATH", help="The data; repeat it. [default: digits]"),
]
Algorithms = Annotated[
    list[str] | None,
    typer.Option("-a", "--algorithm", metavar="NAME", help=f"A classifier; repeat it. [default: {DEFAULT}]"),
]
Platforms = Annotated[
    list[str] | None,
    typer.Option("-p", "--platform", metavar="NAME_OR_PATH", help="A device; repeat it. [default: kc705]"),
]
Jobs = Annotated[
    int | None, typer.Option("--jobs", metavar="N", help="Trainings at once. [default: 1, or the cluster's threads]")
]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, such as algorithm.dim=4000."),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option("--metric", metavar="NAME", help="What to plot, such as energy_delay_js or lut; repeat it."),
]
Width = Annotated[
    str | None,
    typer.Option("--width", metavar="LENGTH", help="Set the figure for print at this width, such as 3.33in or 85mm."),
]
FontSize = Annotated[
    str | None, typer.Option("--font-size", metavar="POINTS", help="The size of all its text in print. [default: 8]")
]
Out = Annotated[Path | None, typer.Option("-o", "--out", metavar="DIR", help="Save in this folder.")]
Force = Annotated[bool, typer.Option("--force", help="Replace another result, or your file; never an input.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def overrides(settings: list[str] | None) -> dict[str, Any]:
    from archsim.run.config import parse_settings

    return parse_settings(settings or ())
