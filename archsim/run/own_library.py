"""The key `platform.liberty`, which derives a platform's `library` table from Liberty files.

A table that was already derived from those files is kept, so that a saved run opens without the files.
"""

import functools
import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from archsim import catalog
from archsim.errors import InputError
from archsim.schema.asic import MAX_CLOCK_MHZ, Asic
from archsim.schema.device import Platform
from archsim.schema.library import Library

Table = dict[str, Any]
_Stamps = tuple[tuple[Path, int, int], ...]
"""Files, each with its size and its modification time."""

BASE = "sky130"
"""The platform whose assumptions fill in what a short platform file leaves out."""
_MAX_FILES = 1000


def completed(table: Table, folder: Path, preset: Callable[[str], Table]) -> Table:
    """Complete a platform file that is based on no preset. Relative paths start at `folder`."""
    if not table.get("liberty") or table.get("kind", "asic") != "asic":
        return table
    paths = paths_of(table["liberty"], folder)
    if _is_derived_from(table, paths):
        return table | {"liberty": list(map(str, paths))}
    base = preset(BASE)
    base["clock_mhz"] = MAX_CLOCK_MHZ
    base["sources"]["clock_mhz"] = "archsim's choice: no limit but the design's own"
    filled = derived(_merged(base, {key: value for key, value in table.items() if key != "library"}), paths, folder)
    own = table.get("library", {})
    if isinstance(own, dict) and "name" in own:
        return filled  # A complete `library` table is left over from a copied platform file, so it is ignored.
    return _merged(filled, {key: table[key] for key in ("description", "library") if key in table})


def derived(table: Table, liberty: object, folder: Path) -> Table:
    """Return `table` with its `library` replaced by one that is derived from these files."""
    if table.get("kind") != "asic":
        return table | {"liberty": liberty}
    paths = paths_of(liberty, folder)
    library = _library(_stamps(paths))
    changes: Table = {"liberty": list(map(str, paths)), "library": library.model_dump(exclude_defaults=True)}
    if not _is_same(table.get("library"), library):
        changes["description"] = f"The standard cells of {library.name}, at {library.volts:g} V"
        if table.get("name") in catalog.entries("platform"):
            changes["name"] = library.name
        if isinstance(sources := table.get("sources", {}), dict):
            changes["sources"] = sources | {"library": f"Derived by archsim from {', '.join(library.files)}"}
    return table | changes


def notes(platform: Platform) -> Iterator[str]:
    """Yield notes on unusable macros and changed files. Missing files get no note, as only synthesis needs them."""
    if not isinstance(platform, Asic) or not platform.liberty:
        return
    for macro in platform.library.macros:
        if not macro.pins or macro.ports[0] != "rw":
            lack = "archsim cannot tell its pins by their names" if not macro.pins else "no port both reads and writes"
            yield f"the macro {macro.cell} is not used, as {lack}"
    paths = list(map(Path, platform.liberty))
    if all(map(os.path.exists, paths)) and _digest(_stamps(paths)) != platform.library.digest:
        yield (
            f"the Liberty files of {platform.name} have changed, and this run uses the values that were saved before; "
            "to derive them again, give the files with --set platform.liberty"
        )


def _is_derived_from(table: Table, paths: list[Path]) -> bool:
    own = table.get("library")
    if not isinstance(own, dict) or "digest" not in own or not isinstance(names := own.get("files"), list | tuple):
        return False
    return set(map(str, names)) == {path.name for path in paths}


def _is_same(table: object, library: Library) -> bool:
    """Return whether a table has the values of `library`, whichever files they came from."""
    if not isinstance(table, dict):
        return False
    try:
        return Library.model_validate(table | {"files": library.files, "digest": library.digest}) == library
    except ValueError:
        return False


def _merged(base: Table, changes: Table) -> Table:
    inner = {
        key: _merged(base[key], value)
        for key, value in changes.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return base | changes | inner


def paths_of(given: object, folder: Path) -> list[Path]:
    names = [given] if isinstance(given, str | os.PathLike) else given
    if not (isinstance(names, list | tuple) and names and all(isinstance(name, str | os.PathLike) for name in names)):
        raise InputError(f"platform.liberty cannot be {given!r:.60}: it should be a path, or a list of paths")
    if isinstance(given, str) and not os.path.exists(folder / given):  # noqa: PTH110
        # The text may be a list from the command line, whose quotes the shell has removed.
        names = [name.strip() for name in given.removeprefix("[").removesuffix("]").split(",")]
    paths = list(dict.fromkeys(path for name in names for path in _matches(os.fspath(name), folder)))
    if len(paths) > _MAX_FILES:
        raise InputError(f"platform.liberty names {len(paths):,} files; archsim reads up to {_MAX_FILES:,}")
    return paths


def _matches(name: str, folder: Path) -> list[Path]:
    if not name or not name.isprintable():
        raise InputError(f"platform.liberty cannot be {name!r:.80}: write a Windows path in single quotes, or with /")
    name = os.path.expanduser(name)  # noqa: PTH111
    found = sorted(glob.glob(name, root_dir=folder)) if "*" in name else []  # noqa: PTH207
    return [(folder / each).absolute() for each in found or [name]]


def _stamps(paths: list[Path]) -> _Stamps:
    try:
        return tuple((path, (status := path.stat()).st_size, status.st_mtime_ns) for path in paths)
    except OSError as error:
        raise InputError(f"cannot read {error.filename:.200}: {error.strerror}") from error


@functools.lru_cache(maxsize=16)
def _library(stamps: _Stamps) -> Library:
    from archsim.liberty.derive import derive  # imported here because most runs do not need it

    return derive([path for path, *_ in stamps])


@functools.lru_cache(maxsize=16)
def _digest(stamps: _Stamps) -> str | None:
    from archsim.liberty.reading import digest

    try:
        return digest([path for path, *_ in stamps])
    except InputError:
        return None
