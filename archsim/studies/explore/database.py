"""Opening the Optuna storage of a study, for one writer at a time."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import filelock
import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, InMemoryStorage, RDBStorage
from sqlalchemy.engine import URL
from sqlalchemy.exc import SQLAlchemyError

from archsim import files
from archsim.errors import InputError
from archsim.run.storage.manifest import HIDDEN
from archsim.studies.explore.study_folder import DATABASE_FILE

_LOCK_FILE = "explore.lock"
_FAILURES = (SQLAlchemyError, StorageInternalError)


@contextlib.contextmanager
def opened(folder: Path | None, url: str | None) -> Iterator[BaseStorage]:
    """Open the storage at `url`, or else a SQLite file in `folder`, or else a storage in memory."""
    with contextlib.ExitStack() as stack:
        stack.callback(optuna.logging.set_verbosity, optuna.logging.get_verbosity())
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        if folder is not None:
            stack.enter_context(_only_writer(folder))
        if url is not None:
            yield stack.enter_context(_database(url, "the storage"))
        elif folder is not None:
            yield stack.enter_context(_database(_sqlite(folder / DATABASE_FILE), str(folder / DATABASE_FILE)))
        else:
            yield InMemoryStorage()


@contextlib.contextmanager
def _only_writer(folder: Path) -> Iterator[None]:
    """Lock `folder` against a second explore. The system releases the lock however this process ends."""
    with contextlib.ExitStack() as stack:
        with files.writing(folder):
            try:
                stack.enter_context(filelock.FileLock(files.make_folder(folder / HIDDEN) / _LOCK_FILE, timeout=0))
            except filelock.Timeout:
                raise InputError(f"cannot write in {folder}: another explore is running there") from None
        yield


def is_own(path: Path) -> bool:
    """Return whether `path` is an Optuna database that either holds an archsim study or holds no trials."""
    asked = (
        "SELECT EXISTS(SELECT 1 FROM study_user_attributes WHERE key = 'archsim') OR NOT EXISTS(SELECT 1 FROM trials)"
    )
    try:
        with contextlib.closing(sqlite3.connect(path)) as database:
            return bool(database.execute(asked).fetchone()[0])
    except sqlite3.Error as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            return False
        raise InputError(f"cannot open {path}: {error}") from error


def _sqlite(path: Path) -> str:
    """Return the URL of the database at `path`, creating the database if it is missing.

    Optuna makes its tables in several steps. A new file gets its name after the last, so that none is half made.
    """

    def url(file: Path) -> str:
        return URL.create("sqlite", database=str(file.absolute())).render_as_string()

    if not path.exists():
        partial = path.parent / HIDDEN / path.name
        with files.writing(path):
            for leftover in partial.parent.glob(f"{partial.name}*"):
                leftover.unlink()
            with _database(url(partial), str(path)):
                pass
            partial.replace(path)
    return url(path)


@contextlib.contextmanager
def _database(url: str, name: str) -> Iterator[RDBStorage]:
    try:
        storage = RDBStorage(url)
    except (*_FAILURES, ImportError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot open {name}: {_cause(error)}") from error
    try:
        yield storage
    except _FAILURES as error:
        raise InputError(
            f"cannot write {name}: {_cause(error)}; finished trials are kept, so run the same command to resume"
        ) from error
    finally:
        storage.remove_session()
        storage.engine.dispose()


def _cause(error: BaseException) -> str:
    """Return the database's own message, without the SQL statement that SQLAlchemy and Optuna add."""
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error).replace("disk I/O error", "disk I/O error (the disk may be full, or the file too large)")
