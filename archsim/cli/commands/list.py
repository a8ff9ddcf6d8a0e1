import json

from archsim.cli import options
from archsim.errors import InputError


def command(as_json: options.Json = False) -> None:
    """List the built-in and installed names.

    It lists the workloads, algorithms, platforms, sensors, radios and studies.
    """
    from archsim import catalog, files
    from archsim.algorithms import registry
    from archsim.cli import console
    from archsim.run.lookup import plugins

    plurals = {kind: f"{kind}s" for kind in catalog.FOLDERS} | {"study": "studies"}
    groups = {
        plural: {name: files.read_toml(path).get("description", "") for name, path in catalog.entries(kind).items()}
        for kind, plural in plurals.items()
    }
    for name in plugins():
        try:
            groups["algorithms"][name] = registry.preset(name)["description"]
        except InputError as error:
            groups["algorithms"][name] = str(error)
    if as_json:
        console.say(json.dumps(groups, indent=2))
        return
    for plural, entries in groups.items():
        console.table([plural.capitalize(), ""], list(entries.items()), left=2)
        console.say()
