"""Completing the `sensor` and `radio` tables of a config from the files that they name."""

from pathlib import Path
from typing import Any

from archsim import catalog, files
from archsim.errors import InputError
from archsim.schema.base import check_version
from archsim.schema.config import CONFIG_VERSION
from archsim.schema.peripherals import ABSENT, PERIPHERALS

Table = dict[str, Any]


def named(section: str, name: object, folder: Path, read: list[Path]) -> Table:
    """Return the table of a built-in part or of a file, and add its path to `read`.

    A part from a file is named by its path.
    """
    if not isinstance(name, str | Path):
        raise InputError(f"{section}.name must be a built-in name, a path or {ABSENT}, not {name!r:.60}")
    given = str(name)
    if given.lower() == ABSENT:
        return {"name": ABSENT}
    is_built_in = given.lower() in catalog.entries(section)
    try:
        beside = folder / Path(given).expanduser()
        path = catalog.locate(section, given if is_built_in or not beside.suffix else str(beside), [ABSENT])
    except (OSError, RuntimeError) as error:  # such as a name too long, or the home of an unknown user
        raise InputError(f"cannot look for the {section} {given:.80}: {getattr(error, 'strerror', error)}") from error
    table = files.read_toml(path)
    check_version(table, CONFIG_VERSION, str(path))
    table.pop("format_version", None)
    read.append(path)
    return table if is_built_in else table | {"name": given}


def renamed(section: str, table: Table, name: object, read: list[Path]) -> Table:
    """Return the table of the part `name`, with the keys of `table` that say how the part is used."""
    kept = {key: table[key] for key in PERIPHERALS[section].OF_USE if key in table}
    return named(section, name, Path(), read) | kept


def check_name(section: str, table: Table, path: Path | None) -> None:
    """Reject a complete table that has the name of one built-in part and the values of another."""
    name, built_in = str(table.get("name")).lower(), catalog.entries(section)
    if name not in built_in or "sources" not in table:
        return
    for other, file in built_in.items():
        if other != name and files.read_toml(file)["sources"] == table["sources"]:
            raise InputError(
                f"{path}: [{section}] is named {name} but has the values of {other}; "
                f"restore the name and pass --set {section}.name={name}, or leave only the name in the table"
            )


def stands_alone(section: str, table: Table) -> bool:
    """Return whether a config's table is complete. An incomplete table overrides keys of the part that it names."""
    if "name" not in table:
        return True
    name = str(table["name"]).lower()
    if name in catalog.entries(section) or name.endswith(".toml"):
        # A table that archsim saved has every key, including `sources`.
        return "sources" in table
    return bool(table.keys() & {"power_w", "currents_a", "report_j"})
