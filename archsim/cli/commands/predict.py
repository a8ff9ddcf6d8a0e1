from pathlib import Path
from typing import Annotated

import typer

import archsim
from archsim.cli import options


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a saved run or study.")],
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A data file or a folder of recordings. Labels are optional.")
    ],
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Describe the format of DATA, as in workload.header=false."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "-o", "--out", metavar="PATH", help="The CSV file to write. Without it, the predictions are printed."
        ),
    ] = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Classify new data with a saved model."""
    from archsim.cli import console

    prediction = archsim.predict(folder, data, overrides=options.overrides(settings), out=out, force=force)
    if as_json:
        console.say(prediction.model_dump_json(indent=2, ensure_ascii=True))
    elif out is None:
        console.say(prediction.to_csv().removesuffix("\n"))
    noun = "rows" if prediction.rows is None else "windows"
    if prediction.accuracy is not None:
        console.aside(f"{prediction.accuracy:.1%} of the labelled {noun} are right.")
    console.warn(prediction.notes)
