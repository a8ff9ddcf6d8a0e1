"""Finding the table that a name or a path stands for: a built-in, a plug-in, a TOML file or a data file."""

import os
import re
from pathlib import Path
from typing import Any

from archsim import catalog, files
from archsim.algorithms import registry
from archsim.errors import InputError
from archsim.migrations import runs as migrations
from archsim.migrations.chain import upgraded
from archsim.run import own_library
from archsim.schema.workload import PATH_KEYS

Table = dict[str, Any]


def named(section: str, name: str, folder: Path, read: list[Path]) -> Table:
    """Return the table of a built-in name, a TOML file or a data file. Relative paths start at `folder`.

    A TOML file that is opened is appended to `read`.
    """
    if section == "algorithm" and name.lower() in plugins():
        return registry.preset(name.lower())
    try:
        path = _locate(section, name, folder)
    except (OSError, RuntimeError) as error:  # such as a name too long, or the home of an unknown user
        raise InputError(f"cannot look for the {section} {name:.80}: {getattr(error, 'strerror', error)}") from error
    if section == "workload" and (path.is_dir() or path.suffix.lower() != ".toml"):
        return {"name": name_of(path), "path": str(path.absolute())}
    table = upgraded(files.read_toml(path), migrations.PRESET, str(path))
    if section == "algorithm":
        refuse_imported(table, path)
    read.append(path)
    table.pop("format_version", None)
    table.setdefault("name", path.stem)
    return whole(section, table, path.parent)


def whole(section: str, table: Table, folder: Path) -> Table:
    """Resolve the paths of a table that is based on no preset, and read any Liberty files that it names."""
    if section == "platform":
        return own_library.completed(table, folder, lambda name: named(section, name, folder, []))
    return anchored(table, folder) if section == "workload" else table


def plugins() -> list[str]:
    """Return the installed algorithms that have no built-in preset."""
    return [name for name in registry.plugins() if name not in catalog.entries("algorithm")]


def _locate(section: str, name: str, folder: Path) -> Path:
    if not name or name.lower() in catalog.entries(section):
        return catalog.locate(section, name)
    beside = folder / Path(name).expanduser()
    if section == "workload" and beside.is_dir():
        return beside
    others = plugins() if section == "algorithm" else []
    return catalog.locate(section, str(beside) if beside.exists() or beside.suffix else name, others)


def name_of(data: Path) -> str:
    """Return a workload's name: that of its data file, without the suffixes of its format and its compression."""
    return re.sub(r"(?i)(?<=.)\.[a-z_]+(\.(gz|bz2|xz|z|zip))?$", "", data.resolve().name) or "data"


def anchored(table: Table, folder: Path) -> Table:
    """Make a workload's paths absolute, so that its saved config works from anywhere."""
    paths = {key: table[key] for key in PATH_KEYS if isinstance(table.get(key), str | os.PathLike)}
    for key, path in paths.items():
        if any(mark in str(path) for mark in "\0\t\n\r\b\f"):
            raise InputError(f"workload.{key} cannot be {path!r}: write a Windows path in single quotes, or with /")
    return table | {key: str((folder / os.path.expanduser(path)).absolute()) for key, path in paths.items()}  # noqa: PTH111


def refuse_imported(document: Table, path: Path) -> None:
    """Reject a config, or its `algorithm` table, that describes an imported model. Such a model cannot be trained."""
    inner = document.get("algorithm")
    if "imported" in (inner if isinstance(inner, dict) else document):
        raise InputError(
            f"{path} describes an imported model, which archsim cannot train; "
            "to estimate its costs, run `archsim simulate RUN -p PLATFORM` with the run's folder"
        )
