"""Trials in Optuna's storage.

Optuna fixes a study's objectives and choices for good, so each question that is asked of a storage gets a
study of its own, named by a digest. Earlier studies are drawn on wherever a digest of the inputs agrees.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import optuna
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, InMemoryStorage, RDBStorage
from optuna.study import StudyDirection
from optuna.trial import TrialState
from sqlalchemy.engine import URL
from sqlalchemy.exc import SQLAlchemyError

from archsim import files
from archsim.errors import InputError
from archsim.explorer.plan import Plan
from archsim.explorer.sampler import FrontSampler
from archsim.explorer.space import Setting
from archsim.explorer.study_folder import DATABASE_FILE
from archsim.explorer.trial_job import Learned, Record
from archsim.schema.base import Frozen, check_version, validate
from archsim.schema.study import METRICS
from archsim.storage.manifest import HIDDEN

LEDGER_VERSION = 1

_LOCK_FILE = "explore.lock"
_FAILURES = (SQLAlchemyError, StorageInternalError)
_RERUN = "rerun "
_DIRECTIONS = {False: StudyDirection.MINIMIZE, True: StudyDirection.MAXIMIZE}


class Entry(Frozen):
    """A finished trial."""

    algorithm: dict[str, Any]
    training_key: str
    record: Record


@contextlib.contextmanager
def opened(folder: Path | None, url: str | None) -> Iterator[BaseStorage]:
    """The storage at `url`, else a SQLite file in `folder`, else memory."""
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
    """The lock is released however the process ends."""
    with contextlib.ExitStack() as stack:
        with files.writing(folder):
            try:
                stack.enter_context(filelock.FileLock(files.make_folder(folder / HIDDEN) / _LOCK_FILE, timeout=0))
            except filelock.Timeout:
                raise InputError(f"cannot write in {folder}: another explore is running there") from None
        yield


def is_own(path: Path) -> bool:
    """Whether `path` is an Optuna database that holds a study of archsim's, or no trial of anyone else's."""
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
    """Optuna makes its tables in several steps, so a new file gets its name only when they are all there."""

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
            f"cannot write {name}: {_cause(error)}; finished trials are kept, and the same command resumes"
        ) from error
    finally:
        storage.remove_session()
        storage.engine.dispose()


def _cause(error: BaseException) -> str:
    """The database's own words, without the statement that SQLAlchemy and Optuna wrap them in."""
    while error.__cause__ is not None:
        error = error.__cause__
    return str(error).replace("disk I/O error", "disk I/O error (the disk may be full, or the file too large)")


@dataclass(frozen=True)
class Earlier:
    """What the storage's other studies hold."""

    entries: list[Entry]
    reruns: dict[str, Learned]
    notes: list[str]


class Ledger:
    def __init__(self, storage: BaseStorage, plan: Plan, sampler: FrontSampler) -> None:
        self._storage, self._plan, self._sampler = storage, plan, sampler
        name = f"{plan.study.name}-{plan.key}"
        self.earlier = _earlier(storage, plan, name)
        directions = [_DIRECTIONS[METRICS[key].maximise] for key in plan.study.objectives]
        self._study = optuna.create_study(
            storage=storage, sampler=sampler, study_name=name, directions=directions, load_if_exists=True
        )
        check_version(self._study.user_attrs.get("archsim", {}), LEDGER_VERSION, f"the stored study {name}")
        inputs = {"format_version": LEDGER_VERSION, "data": plan.data_key, "platforms": plan.platform_keys}
        self._study.set_user_attr("archsim", inputs | {"objectives": plan.study.objectives})
        trials = self._study.get_trials(deepcopy=False)
        self._count = len(trials)
        self.entries = {trial.number: entry for trial in trials if (entry := _entry(trial))}
        self.reruns = self.earlier.reruns | _reruns(self._study)
        self.settings: dict[int, Setting] = {}
        for trial in trials:
            if (stored := trial.user_attrs.get("setting")) and (setting := plan.space.find(*stored)):
                self.settings[trial.number] = setting
        self.unclosed = [trial.number for trial in trials if not trial.state.is_finished()]
        """Trials that an interruption left open, with or without a result."""

    def begin(self, number: int) -> Setting:
        """Open the next trial, or take up one that was interrupted."""
        trial = self._trial(number) if number < self._count else self._study.ask()
        if trial.number != number:
            raise InputError("another explore is writing to this study; a study has one writer, so use --jobs")
        self._count = max(self._count, number + 1)
        setting = self._sampler.propose(number)
        # In one piece, and first: the parameters are written one by one.
        trial.set_user_attr("setting", [setting.algorithm, self._plan.space.values(setting)])
        return self._sampler.suggest(trial)

    def finish(self, number: int, entry: Entry, designs: list[dict[str, Any]]) -> None:
        """Optuna shows one point a trial: the best of its designs by constraints, then by objectives in order."""
        trial, goal = self._trial(number), self._plan.study
        trial.set_user_attr("result", entry.model_dump(mode="json"))
        self.entries[number] = entry
        if not designs:
            unfit = any(offer.misfit for offer in entry.record.offers.values())
            self._study.tell(trial, state=TrialState.PRUNED if unfit else TrialState.FAIL)
            return
        best = min(designs, key=lambda design: (goal.miss(design), goal.losses(design)))
        for key, overshoot in goal.overshoots(best).items():
            if key not in trial.constraints:
                trial.set_constraint(key, overshoot)
        self._study.tell(trial, [best[name] for name in goal.objectives])

    def save_rerun(self, training_key: str, learned: Learned) -> None:
        self._study.set_user_attr(_RERUN + training_key, learned.model_dump(mode="json"))
        self.reruns[training_key] = learned

    def _trial(self, number: int) -> optuna.Trial:
        study_id = self._storage.get_study_id_from_name(self._study.study_name)
        return optuna.Trial(self._study, self._storage.get_trial_id_from_study_id_trial_number(study_id, number))


def _entry(trial: optuna.trial.FrozenTrial) -> Entry | None:
    stored = trial.user_attrs.get("result")
    return stored and validate(Entry, stored, f"stored trial {trial.number}")


def _reruns(study: optuna.Study) -> dict[str, Learned]:
    stored = ((key, value) for key, value in study.user_attrs.items() if key.startswith(_RERUN))
    return {key.removeprefix(_RERUN): validate(Learned, value, f"stored {key}") for key, value in stored}


def _earlier(storage: BaseStorage, plan: Plan, own_name: str) -> Earlier:
    names = optuna.get_all_study_names(storage)
    entries, reruns, notes = list[Entry](), dict[str, Learned](), list[str]()
    for study in (optuna.load_study(study_name=name, storage=storage) for name in names if name != own_name):
        if (inputs := study.user_attrs.get("archsim")) is None:
            continue
        check_version(inputs, LEDGER_VERSION, f"the stored study {study.study_name}")
        if inputs["data"] != plan.data_key:
            notes.append(
                "earlier trials in this storage had other data, or were trained by another archsim; they are not used"
            )
            continue
        for platform, key in plan.platform_keys.items():
            if inputs["platforms"].get(platform, key) != key:
                notes.append(
                    f"{platform}, or the model of it, has changed; earlier trainings are used but costed again"
                )
        entries += filter(None, map(_entry, study.get_trials(deepcopy=False)))
        reruns |= _reruns(study)
    return Earlier(entries, reruns, [] if own_name in names else list(dict.fromkeys(notes)))
