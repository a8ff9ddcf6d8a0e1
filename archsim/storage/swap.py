"""Replacing several files of a folder at one instant, however the process ends.

A file system renames only one file at a time, and the folder itself cannot be exchanged, as it may hold the user's
files too. So every name is briefly made a link that goes through one further link, `shown`:

1. The new files are written to `new/`, and the present ones get a second name in `old/`. `shown` points at `old/`.
2. Each name becomes a link to `shown/NAME`. A reader still gets the old files.
3. `shown` is pointed at `new/`. With that one rename, a reader gets the new files.
4. `settle` puts each file that is shown in the place of its link.

After a crash at any step, any program reads the old files or the new ones, and `settle` tidies up. Where there are
no links, as on FAT, `new/` is renamed to `shown/` in place of steps 2 and 3. There, a crash during step 4 leaves a
mixture until archsim next opens the folder.
"""

import contextlib
import json
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from archsim import files
from archsim.errors import InputError
from archsim.schema.base import Frozen, validate
from archsim.storage.manifest import HIDDEN, Name

_WORK = f"{HIDDEN}/saving"


class _Plan(Frozen):
    written: list[Name]
    removed: list[Name]


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other save in `folder` to end, and settle one that was cut off."""
    import filelock

    with files.writing(folder), filelock.FileLock(files.make_folder(folder / HIDDEN) / "lock"):
        _settle(folder)
        yield


def recover(folder: Path) -> None:
    """Call this before reading a saved folder. One that is read-only is left as it is."""
    if os.path.isdir(folder / _WORK) and os.access(folder / _WORK, os.W_OK):  # noqa: PTH112 (this never raises)
        with locked(folder):
            pass


def swap(folder: Path, written: Mapping[str, bytes], removed: Collection[str]) -> None:
    """Write and remove files of a `locked` folder, all or none."""
    work, plan = folder / _WORK, _Plan(written=list(written), removed=list(removed))
    try:
        for name, content in written.items():
            with files.writing(folder / name):
                files.write_through(files.make_folder((work / "new" / name).parent) / Path(name).name, content)
        files.write(work / "plan.json", plan.model_dump_json())
        if _kept_as_old(folder, [*written, *removed]):
            for name in (*written, *removed):
                path = files.make_folder((folder / name).parent).resolve() / Path(name).name
                _link(path, os.path.relpath(work.resolve() / "shown" / name, path.parent), work)
            _link(work / "shown", "new", work)
        else:
            (work / "new").replace(work / "shown")
    finally:
        _settle(folder)


def _kept_as_old(folder: Path, names: list[str]) -> bool:
    """Step 1. False if the file system has no links."""
    work = folder / _WORK
    try:
        for name in names:
            (work / "old" / name).parent.mkdir(parents=True, exist_ok=True)
            if (folder / name).exists():
                (work / "old" / name).hardlink_to((folder / name).resolve())
        (work / "shown").symlink_to("old", target_is_directory=True)
    except OSError:
        return False
    return True


def _link(path: Path, target: str, work: Path) -> None:
    (work / "link").symlink_to(target, target_is_directory=path.is_dir())
    (work / "link").replace(path)


def _settle(folder: Path) -> None:
    """Step 4. It may be cut off and run again."""
    work = folder / _WORK
    shown, listed = work / "shown", work / "plan.json"
    if work.is_symlink() or (shown.is_symlink() and str(shown.readlink()) not in ("old", "new")):
        raise InputError(f"{work} was not made by archsim; delete it")
    if listed.is_file():
        plan = validate(_Plan, json.loads(listed.read_bytes()), str(listed))
        for name in (*plan.written, *plan.removed) if shown.exists() else ():
            path = folder / name
            if shown.is_symlink() and not (path.is_symlink() and path.resolve() == (shown / name).resolve()):
                continue
            if (shown / name).is_file():
                (shown / name).replace(files.make_folder(path.parent) / path.name)
            elif shown.is_symlink() or name in plan.removed:
                path.unlink(missing_ok=True)
                _prune(folder, name)
        listed.unlink()
    shutil.rmtree(work, ignore_errors=True)


def _prune(folder: Path, name: str) -> None:
    """Remove the subfolders that the file `name` has left empty."""
    with contextlib.suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
