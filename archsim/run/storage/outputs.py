"""The rules for what a command may replace in an output folder.

- An input is never replaced or deleted, except a config that archsim saved in the same folder.
- A save touches only the file names that its command writes. Results under other names stay.
- An earlier result under those names is replaced if the command repeats or extends it.
- Any other result, a file that archsim did not write, and a file that has been edited are replaced only with `force`.
"""

import contextlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from archsim import files
from archsim.errors import InputError
from archsim.run.storage import manifest, obstacles, swap, unlisted
from archsim.run.storage.manifest import MANIFEST, Entry, Manifest, Subject, digest

Documents = Mapping[str, str | bytes]
"""The contents of the files to save, by their paths relative to the folder."""


@dataclass(frozen=True)
class Inputs:
    """The files that a command reads, and the subject of its result."""

    paths: tuple[Path, ...] = ()
    """The input files, and any folders of data."""
    config: Path | None = None
    subject: Callable[[], Subject] = dict
    """A function that returns the subject. It may read all the data, so it is only called if there is a folder."""
    extends: Callable[[Path], bool] = field(default=lambda _: False)
    """A test of whether the command repeats or extends the result in a folder whose manifest has no subject."""

    def about(self, **aspects: Iterable[str]) -> "Inputs":
        """Return a copy whose subject also has these aspects."""
        more = {aspect: sorted(items) for aspect, items in aspects.items()}
        return replace(self, subject=lambda: self.subject() | more)

    def holding(self, path: Path, *, own: bool) -> Path | None:
        """Return the input that is the same file as `path`, by any name or link.

        A folder of data includes every file beneath it, unless `own` says that archsim wrote the file.
        """
        for given in filter(os.path.exists, self.paths):
            inside = not own and given.is_dir() and path.resolve().is_relative_to(given.resolve())
            if inside or given.samefile(path):
                return given
        return None


def contents(folder: Path) -> Manifest:
    """Return everything that archsim saved in `folder`, whether or not the manifest lists it."""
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
    """A folder that has been checked, and in which a command may save."""

    folder: Path
    command: str
    inputs: Inputs = field(default_factory=Inputs)
    force: bool = False
    patterns: tuple[str, ...] = ()
    """The file names that the command may write. A matching file of its earlier result is replaced or deleted."""
    subject: Subject = field(default_factory=dict)

    def save(self, documents: Documents, also: Iterable[Subject] = ()) -> None:
        """Save a result, all or nothing. The rules are checked again, because the folder may have changed meanwhile.

        `also` lists other subjects that would give the same result.
        """
        written = {name: _bytes(content) for name, content in documents.items()}
        with swap.locked(self.folder):
            held = _contents(self.folder)
            own = [entry for entry in held.results if entry.command == self.command]
            stale = [name for entry in own for name in self._present(entry) if self._claims(name)]
            removed = [name for name in dict.fromkeys(stale) if name not in written]
            touched = {*written, *removed}
            self._check(held, [*written, *removed])
            subjects = [self.subject, *also]
            for entry in own:
                if self.subject in entry.subjects and touched & entry.files.keys():
                    subjects += [subject for subject in entry.subjects if subject not in subjects]
            new = Entry(
                command=self.command,
                subjects=tuple(subjects),
                saved_in=str(self.folder.resolve()),
                files={name: digest(content) for name, content in written.items()},
            )
            kept = self._without(held, touched)
            listed = kept.model_copy(update={"results": (*kept.results, new)})
            swap.swap(self.folder, written | {MANIFEST: listed.text().encode()}, removed)

    def take(self, name: str, is_own: Callable[[Path], bool]) -> None:
        """Make room for a file that the command changes while it works, such as a database of trials.

        Such a file is not part of a result, so later saves keep it.
        """
        path = self.folder / name
        with files.writing(path):
            if not obstacles.occupied(path):
                return
            own = is_own(path)
            if given := self.inputs.holding(path, own=own):
                raise obstacles.an_input(path, given, "folder")
            if not (own or self.force or obstacles.is_empty(path)):
                raise obstacles.a_users_file(path, False, "folder")
            if not own:
                path.unlink()

    def _check(self, held: Manifest, names: Iterable[str]) -> None:
        """Raise an error unless the existing files with these `names` may be replaced."""
        names = [name for name in names if obstacles.occupied(self.folder / name)]
        digests = held.exports | {name: sha for entry in held.results for name, sha in entry.files.items()}
        intact = {name for name in names if name in digests and obstacles.has_digest(self.folder / name, digests[name])}
        config = self._saved_config(held)
        for name in names:
            if name != config and (given := self.inputs.holding(self.folder / name, own=name in intact)):
                raise obstacles.an_input(self.folder / name, given, "folder")
        if self.force:
            return
        for entry in held.results:
            in_the_way = [name for name in names if name in entry.files]
            # A user who edits a run's config and runs it in the same folder wants that run replaced.
            edited = entry.command == self.command and config in in_the_way and config not in intact
            if in_the_way and not edited and (whose := self._conflict(entry)):
                raise obstacles.a_result(self.folder / in_the_way[0], whose, "folder")
        for name in names:
            path = self.folder / name
            if name in intact and name in held.exports:
                raise obstacles.a_result(path, "an earlier report or predict", "folder")
            # The keys of the command's own config go into the new config, so only comments could be lost.
            plain = name == config and unlisted.plain_config(path) is not None
            if not (name in intact or plain or obstacles.is_empty(path)):
                raise obstacles.a_users_file(path, name in digests, "folder")

    def _conflict(self, entry: Entry) -> str | None:
        """Describe an earlier result for an error message. Return None if the new result repeats or extends it."""
        earlier = f"an earlier {entry.command}"
        if entry.command != self.command:
            return earlier
        if not entry.subjects and not self._extends_unrecorded():
            return f"{earlier} that is not known to be the same"
        unlike = [manifest.differences(subject, self.subject) for subject in entry.subjects]
        if unlike and all(unlike):
            *rest, last = min(unlike, key=len)
            aspects = f"{', '.join(rest)} and {last}" if rest else last
            return f"{earlier} that differs in its {aspects}"
        if others := [name for name in self._present(entry) if not self._claims(name)]:
            return f"{earlier} that has other files, such as {others[0]}"
        return None

    def _extends_unrecorded(self) -> bool:
        try:
            return self.inputs.extends(self.folder)
        except InputError:  # Its files or its data cannot be read.
            return False

    def _claims(self, name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in self.patterns)

    def _present(self, entry: Entry) -> list[str]:
        return [name for name in entry.files if (self.folder / name).is_file()]

    def _without(self, held: Manifest, names: Collection[str]) -> Manifest:
        """Return the manifest without the files `names`."""
        results = []
        for entry in held.results:
            left = {name: entry.files[name] for name in self._present(entry) if name not in names}
            if left:
                results.append(entry.model_copy(update={"files": left}))
        exports = {name: sha for name, sha in held.exports.items() if name not in names}
        sources = {name: made_from for name, made_from in held.sources.items() if name in exports}
        return Manifest(results=tuple(results), exports=exports, sources=sources)

    def _saved_config(self, held: Manifest) -> str | None:
        """Return the name of the command's config, if it is a file that archsim saved in this folder."""
        config = self.inputs.config
        names = (name for entry in held.results for name in entry.files if name.endswith(".toml"))
        paths = ((name, self.folder / name) for name in names if config and config.exists())
        return next((name for name, path in paths if config and path.exists() and path.samefile(config)), None)


@contextlib.contextmanager
def claim(out: object, command: str, patterns: Iterable[str], inputs: Inputs, force: bool) -> Iterator[Output | None]:
    """Check, before the work starts, that `command` may write files that match `patterns` in the folder `out`.

    It yields None if `out` is None. A folder that was created for the claim is removed if nothing is saved in it.
    """
    if out is None:
        yield None
        return
    folder = files.path_of(out, "out", "it names the folder to save in")
    subject = inputs.subject()
    with files.writing(folder):
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        output = Output(files.make_folder(folder), command, inputs, force, tuple(patterns), subject)
        held = contents(folder)
        names = (
            [path.relative_to(folder).as_posix() for path in folder.glob(pattern)] if "*" in pattern else [pattern]
            for pattern in output.patterns
        )
        output._check(held, (name for matches in names for name in matches))
        obstacles.check_writable(folder)
    try:
        yield output
    finally:
        with contextlib.suppress(OSError):
            for path in made:
                path.rmdir()


@dataclass(frozen=True)
class Export:
    """One file that the user named, such as a report. Creating an `Export` checks that the file is not an input."""

    path: Path
    inputs: Inputs
    force: bool
    predictions: bool = True
    """Whether the file holds predictions rather than a report. Neither replaces the other without `force`."""
    sources: tuple[Path | str, ...] = ()
    """The files or digests that the export is made from. It may only refresh an earlier export of the same sources."""

    def __post_init__(self) -> None:
        swap.recover(self.path.parent)
        with files.writing(self.path):
            if obstacles.occupied(self.path) and (given := self.inputs.holding(self.path, own=self._is_exported())):
                raise obstacles.an_input(self.path, given, "file")

    def check(self, content: bytes | None = None) -> None:
        """Raise an error if a file is in the way, unless it is an export of the same sources or equals `content`."""
        path = self.path
        with files.writing(path):
            if self.force or not path.is_file() or obstacles.is_empty(path):
                return
            if content is not None and digest(path) == digest(content):
                return
            held = _contents(path.parent)
            if self._is_exported():
                earlier = "an earlier predict" if unlisted.is_prediction(path) else "an earlier report"
                if unlisted.is_prediction(path) != self.predictions:
                    raise obstacles.a_result(path, earlier, "file")
                if held.sources.get(path.name) not in (None, self._sources()):
                    raise obstacles.a_result(path, f"{earlier} with another source", "file")
            elif any(path.name in entry.files for entry in held.results):
                raise InputError(f"{path} is part of a saved result; give another file")
            else:
                raise obstacles.a_users_file(path, path.name in held.exports, "file")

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
            sources = {name: made_from for name, made_from in held.sources.items() if name in exports}
            exports[path.name], sources[path.name] = digest(content), self._sources()
            listed = held.model_copy(update={"exports": exports, "sources": sources})
            swap.swap(path.parent, {path.name: content, MANIFEST: listed.text().encode()}, ())

    def _sources(self) -> list[str]:
        folder = self.path.parent.resolve()
        return [_path_from(folder, source.resolve()) if isinstance(source, Path) else source for source in self.sources]

    def _is_exported(self) -> bool:
        if not self.path.is_file():
            return False
        listed = manifest.read(self.path.parent).exports.get(self.path.name)
        return listed == digest(self.path) if listed else unlisted.is_prediction(self.path)


def _path_from(folder: Path, path: Path) -> str:
    """Return `path` relative to `folder` if possible, so that a project may be moved."""
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content
