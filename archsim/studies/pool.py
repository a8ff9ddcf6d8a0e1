"""Handing tasks to workers, so that settings which share an encoding meet on the worker that holds it."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

from archsim.plugin.algorithm import Algorithm
from archsim.schema.workload import Dataset, Workload

DIED = "its worker process died each time, perhaps for lack of memory"
_ATTEMPTS = 3
_QUEUED = 64
"""The most tasks that wait for a worker. The pool looks among them for one that shares a worker's encoding."""


class Job(Protocol):
    @property
    def workload(self) -> Workload: ...

    @property
    def algorithm(self) -> Algorithm: ...


class Wanted(NamedTuple):
    """The rows that a worker is to read, or be sent, for a task."""

    workload: Workload
    seed: int
    fingerprint: str | None
    """The fingerprint of the rows, or None if only their shape is known."""


@dataclass(eq=False)
class Task:
    work: Callable[..., Any]
    """The function that a worker calls, with the data set if the task has `rows`.

    Its result goes to `done`, or its error to `failed`.
    """
    done: Callable[[Any], None]
    failed: Callable[[BaseException], None]
    rows: Wanted | None = None
    shares: str = ""
    """A key that is equal for tasks that share an encoding or a training, and so run faster on the same worker."""
    attempts: int = 0

    @classmethod
    def on_rows(
        cls,
        function: Callable[[Any, Dataset | None], Any],
        job: Job,
        fingerprint: str | None,
        done: Callable[[Any], None],
        failed: Callable[[BaseException], None],
    ) -> "Task":
        """Return the task of calling `function` with `job` and the rows of its workload."""
        rows = Wanted(job.workload, job.algorithm.seed, fingerprint)
        return cls(partial(function, job), done, failed, rows, job.workload.name + job.algorithm.encoding_key())


class Worker(Protocol):
    concurrent: bool
    """Whether `submit` returns before the work is done."""

    def submit(self, task: Task) -> Future[Any]: ...

    def outcome(self, future: Future[Any]) -> BaseException | None:
        """Return the task's error, or None. Raise an error that is permanent and not caused by the task."""


class Pool:
    def __init__(self, workers: Sequence[Worker]) -> None:
        self.size = len(workers)
        self._holds = dict.fromkeys(workers, "")
        self._waiting: dict[Task, str] = {}
        self._running: dict[Future[Any], tuple[Worker, Task]] = {}

    @property
    def unfinished(self) -> int:
        return len(self._waiting) + len(self._running)

    def add(self, task: Task) -> None:
        self._waiting[task] = task.shares

    def run(self, tasks: Iterable[Task]) -> None:
        """Run all of `tasks`. A lone worker takes them in their order."""
        room = self.size + _QUEUED if self.size > 1 else 1
        for task in tasks:
            self.add(task)
            while self.unfinished >= room:
                self.step()
        while self.unfinished:
            self.step()

    def step(self) -> None:
        """Wait until at least one task ends, and call its `done` or `failed`."""
        self._dispatch(list(self._holds))
        finished, _ = wait(self._running, return_when=FIRST_COMPLETED)
        for future in finished:
            worker, task = self._running.pop(future)
            error = worker.outcome(future)
            if error is None:
                task.done(future.result())
            elif isinstance(error, BrokenExecutor) and task.attempts < _ATTEMPTS:
                self.add(task)
            else:
                task.failed(error)
        # Keep the workers busy while the caller chooses the next trials.
        self._dispatch([worker for worker in self._holds if worker.concurrent])

    def _dispatch(self, workers: list[Worker]) -> None:
        occupied = [worker for worker, _ in self._running.values()]
        for worker in workers:
            if self._waiting and worker not in occupied:
                task = self._next_for(worker)
                self._holds[worker] = self._waiting.pop(task)
                task.attempts += 1
                self._running[worker.submit(task)] = worker, task

    def _next_for(self, worker: Worker) -> Task:
        """Return the oldest task whose encoding this worker holds, or else one that no worker holds, or else any."""
        own, held = self._holds[worker], set(self._holds.values())
        return min(self._waiting, key=lambda task: (self._waiting[task] != own, self._waiting[task] in held))
