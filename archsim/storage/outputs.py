"""The rules of an output folder: what a command may replace there, and what it must refuse.

- An input is never replaced or deleted, except a config that archsim saved in the same folder.
- A file that archsim did not write, or that has been edited since, is replaced or deleted only with `force`.
- A new result takes the place of the earlier ones, except those of the same design and the one whose config it runs.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from archsim import files
from archsim.errors import InputError
from archsim.storage import manifest, swap, unlisted
from archsim.storage.manifest import HIDDEN, MANIFEST, Entry, Manifest, digest

Documents = Mapping[str, str | bytes]
"""Files to save, by their paths from the folder."""


@dataclass(frozen=True)
class Inputs:
    """What a command reads."""

    paths: tuple[Path, ...] = ()
    """Files, and folders of data."""
    config: Path | None = None
    design: str | None = None

    def holding(self, path: Path, *, own: bool) -> Path | None:
        """The input that is the same file as `path`, by any name or link.

        A folder of data holds every file beneath it that is not archsim's `own`.
        """
        for given in filter(os.path.exists, self.paths):
            inside = not own and given.is_dir() and path.resolve().is_relative_to(given.resolve())
            if inside or given.samefile(path):
                return given
        return None


def contents(folder: Path) -> Manifest:
    """All that archsim saved in `folder`, whether or not its manifest lists it."""
    swap.recover(folder)
    return _contents(folder)


def _contents(folder: Path) -> Manifest:
    listed = manifest.read(folder)
    names = {*listed.exports, *(name for entry in listed.results for name in entry.files)}
    found = sorted(unlisted.results(folder, names), key=lambda entry: _modified(folder, entry))
    return listed.model_copy(update={"results": (*found, *listed.results)})


def _modified(folder: Path, entry: Entry) -> int:
    return max(((folder / name).stat().st_mtime_ns for name in entry.files), default=0)


@dataclass(frozen=True)
class Output:
    """A folder in which a command has been found able to save."""

    folder: Path
    command: str
    inputs: Inputs = field(default_factory=Inputs)
    force: bool = False

    def save(self, documents: Documents) -> None:
        """Replace the folder's result, all or nothing. The rules are checked again, as the work took time."""
        written = {name: _bytes(content) for name, content in documents.items()}
        digests = {name: digest(content) for name, content in written.items()}
        entry = Entry(
            command=self.command, design=self.inputs.design, saved_in=str(self.folder.resolve()), files=digests
        )
        with swap.locked(self.folder):
            kept, removed = self._checked(_contents(self.folder), written)
            listed = kept.model_copy(update={"results": (*kept.results, entry)})
            swap.swap(self.folder, written | {MANIFEST: listed.text().encode()}, removed)

    def take(self, name: str, is_own: Callable[[Path], bool]) -> None:
        """Clear the way for a file that the command changes while it works, such as a database of trials.

        Such a file is no part of a result, so it outlives later saves.
        """
        path = self.folder / name
        with files.writing(path):
            if not _occupied(path):
                return
            own = is_own(path)
            if given := self.inputs.holding(path, own=own):
                raise _is_input(path, given, "folder")
            if not (own or self.force or _is_empty(path)):
                raise _is_foreign(path, False, "overwrite", "folder")
            if not own:
                path.unlink()

    def _checked(self, held: Manifest, names: Iterable[str]) -> tuple[Manifest, list[str]]:
        """What stays if the files `names` are written, and which other files go."""
        names = list(names)
        digests = held.exports | {name: sha for entry in held.results for name, sha in entry.files.items()}
        config = self._saved_config(held)
        kept = tuple(entry for entry in held.results if self._stays(entry, config))
        stale = [name for entry in held.results if entry not in kept for name in entry.files if name not in names]
        removed = [name for name in dict.fromkeys(stale) if (self.folder / name).is_file()]
        for name in (*names, *removed):
            path = self.folder / name
            if not _occupied(path):
                continue
            own = name in digests and path.is_file() and digest(path) == digests[name]
            if name == config:
                # Its settings go into the new config, so only comments could be lost.
                own = own or unlisted.plain_config(path) is not None
            elif given := self.inputs.holding(path, own=own):
                raise _is_input(path, given, "folder")
            if not (own or self.force or _is_empty(path)):
                raise _is_foreign(path, name in digests, "delete" if name in removed else "overwrite", "folder")
        exports = {name: sha for name, sha in held.exports.items() if name not in names}
        return Manifest(results=kept, exports=exports), removed

    def _saved_config(self, held: Manifest) -> str | None:
        """The name of the command's config, if that is a file which archsim saved here."""
        config = self.inputs.config
        names = (name for entry in held.results for name in entry.files if name.endswith(".toml"))
        paths = ((name, self.folder / name) for name in names if config and config.exists())
        return next((name for name, path in paths if config and path.exists() and path.samefile(config)), None)

    def _stays(self, entry: Entry, config: str | None) -> bool:
        """For example, a run stays when its RTL is saved beside it, and a study when one of its designs is run."""
        if entry.command == self.command:
            return False
        source = config is not None and (config in entry.files or entry.command in ("explore", "compare"))
        return source or (entry.design is not None and entry.design == self.inputs.design)


@contextlib.contextmanager
def claim(out: object, command: str, patterns: Iterable[str], inputs: Inputs, force: bool) -> Iterator[Output | None]:
    """Check, before the work, that `command` may write files that match `patterns` in the folder `out`.

    It gives None if `out` is None. A folder that was made for the claim is removed if nothing is saved in it.
    """
    if out is None:
        yield None
        return
    folder = files.path_of(out, "out", "it names the folder to save in")
    with files.writing(folder):
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        output = Output(files.make_folder(folder), command, inputs, force)
        names = (
            [path.relative_to(folder).as_posix() for path in folder.glob(pattern)] if "*" in pattern else [pattern]
            for pattern in patterns
        )
        output._checked(contents(folder), (name for matches in names for name in matches))
        _check_writable(folder)
    try:
        yield output
    finally:
        with contextlib.suppress(OSError):
            for path in made:
                path.rmdir()


@dataclass(frozen=True)
class Export:
    """One file that the user named, such as a report. Making an `Export` checks that it is no input."""

    path: Path
    inputs: Inputs
    force: bool

    def __post_init__(self) -> None:
        with files.writing(self.path):
            if _occupied(self.path) and (given := self.inputs.holding(self.path, own=self._is_exported())):
                raise _is_input(self.path, given, "file")

    def check(self, content: bytes | None = None) -> None:
        """Refuse to replace what is there, unless that is an earlier export or equals the new `content`."""
        path = self.path
        with files.writing(path):
            if self.force or not path.is_file() or _is_empty(path) or self._is_exported():
                return
            if content is None or digest(path) != digest(content):
                if any(path.name in entry.files for entry in _contents(path.parent).results):
                    raise InputError(f"{path} is part of a saved result; give another file")
                raise _is_foreign(path, path.name in manifest.read(path.parent).exports, "overwrite", "file")

    def save(self, content: str | bytes) -> None:
        path, content = self.path, _bytes(content)
        self.check(content)
        if path.exists() and not path.is_file():  # such as /dev/null, or a pipe
            with files.writing(path):
                path.write_bytes(content)
            return
        with swap.locked(files.make_folder(path.parent)):
            held = manifest.read(path.parent)
            exports = {name: sha for name, sha in held.exports.items() if (path.parent / name).exists()}
            listed = held.model_copy(update={"exports": exports | {path.name: digest(content)}})
            swap.swap(path.parent, {path.name: content, MANIFEST: listed.text().encode()}, ())

    def _is_exported(self) -> bool:
        if not self.path.is_file():
            return False
        listed = manifest.read(self.path.parent).exports.get(self.path.name)
        return listed == digest(self.path) if listed else unlisted.is_prediction(self.path)


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _occupied(path: Path) -> bool:
    """Whether there is a file at `path`. A folder in its way, or a file in its folder's, is refused."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if blocker := next((parent for parent in path.parents if parent.is_file()), None):
        raise InputError(f"cannot write {path}: {blocker} is a file")
    return path.exists()


def _is_empty(path: Path) -> bool:
    return path.stat().st_size == 0


def _check_writable(folder: Path) -> None:
    if not all(os.access(path, os.W_OK) for path in (folder, folder / HIDDEN) if path.exists()):
        raise InputError(f"cannot write in {folder}: the folder is read-only")


def _is_input(path: Path, given: Path, other: str) -> InputError:
    alias = "" if given.absolute() == path.absolute() else f" ({given})"
    return InputError(f"saving would overwrite or delete {path}, which is an input{alias}; give another {other}")


def _is_foreign(path: Path, edited: bool, verb: str, other: str) -> InputError:
    why = "has been edited since archsim wrote it" if edited else "archsim did not write"
    return InputError(f"saving would {verb} {path}, which {why}; give another {other}, or --force")
