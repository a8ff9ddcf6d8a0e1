import json
from typing import Annotated

import typer

from archsim.cli import options
from archsim.errors import InputError, nearest


def command(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME",
            help="A name from `archsim list`. Write study/NAME for a study that has the name of an algorithm.",
        ),
    ],
    as_json: options.Json = False,
) -> None:
    """Print the TOML file of a built-in name.

    You can edit the file, and pass its path in place of the name.
    """
    import tomli_w

    from archsim import catalog, files
    from archsim.algorithms import registry
    from archsim.cli import console
    from archsim.run.lookup import plugins

    paths = {}
    for kind in reversed(catalog.FOLDERS):
        for entry, path in catalog.entries(kind).items():
            paths[entry] = paths[f"{kind}/{entry}"] = path
    if name.lower() not in paths and (plugin := name.lower().removeprefix("algorithm/")) in plugins():
        table = registry.preset(plugin)
        console.say(json.dumps(table, indent=2) if as_json else tomli_w.dumps(table).rstrip())
        return
    if catalog.spelling(name) not in paths:
        raise InputError(f"nothing built in is called {name!r}; {nearest(name, paths, ['`archsim list`'])}")
    path = paths[catalog.spelling(name)]
    console.say(json.dumps(files.read_toml(path), indent=2) if as_json else files.read_text(path).rstrip())
