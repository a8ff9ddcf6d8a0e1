"""Finished work, kept under a digest of all that it depends on, so that no command does it twice."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from archsim import files
from archsim.errors import InputError

M = TypeVar("M", bound=BaseModel)


class Backend(Protocol):
    """The persistent storage behind a `Store`: a `Folder`, or the Optuna storage of a study."""

    def read(self, key: str) -> Any:
        """Return the plain JSON under `key`, or None if there is none."""

    def write(self, key: str, document: Any) -> None: ...


class Store:
    """A cache of finished work. Without a backend, it is kept only in memory."""

    def __init__(self, backend: Backend | None = None) -> None:
        self._backend = backend
        self._known: dict[str, BaseModel] = {}

    @classmethod
    def in_folder(cls, folder: Path | None) -> "Store":
        return cls(Folder(folder) if folder else None)

    def find(self, key: str, kind: type[M]) -> M | None:
        """Return the entry under `key`. An unreadable entry counts as missing, so its work is done again."""
        if key not in self._known and self._backend:
            with contextlib.suppress(ValidationError):
                if (document := self._backend.read(key)) is not None:
                    self._known[key] = kind.model_validate(document)
        found = self._known.get(key)
        return found if isinstance(found, kind) else None

    def keep(self, key: str, outcome: BaseModel) -> None:
        self._known[key] = outcome
        if self._backend:
            self._backend.write(key, outcome.model_dump(mode="json"))

    def remember(self, key: str, kind: type[M], compute: Callable[[], M]) -> M:
        """Return the entry under `key`, computing and storing it first if it is missing."""
        found = self.find(key, kind)
        if found is None:
            found = compute()
            self.keep(key, found)
        return found


class Folder:
    """A backend with a JSON file for each entry."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self, key: str) -> Any:
        try:
            return files.read_json(self._path / f"{key}.json").get("value")
        except InputError:
            return None

    def write(self, key: str, document: Any) -> None:
        ignore = self._path / ".gitignore"
        if not ignore.exists():
            files.write(ignore, "*\n")
        files.write(self._path / f"{key}.json", json.dumps({"value": document}))
