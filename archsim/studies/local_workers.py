"""Workers on this machine: the calling process, or one new process each."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any

from threadpoolctl import threadpool_limits

from archsim.datasets.load import load
from archsim.errors import InputError
from archsim.schema.workload import Dataset
from archsim.studies.pool import Task, Wanted, Worker

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class DataChanged(InputError):
    """The data changed on disk. This ends the command, as later runs could not be compared with the earlier ones."""


def one_thread() -> None:
    """Limit this process's BLAS libraries to one thread, both those that are loaded and those that load later."""
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    threadpool_limits(1)


def unchanged_rows(rows: Wanted) -> Dataset | None:
    try:
        dataset = load(rows.workload, rows.seed)
    except InputError as error:
        raise DataChanged(f"the data changed while archsim ran: {error}") from None
    if (dataset and dataset.fingerprint) != rows.fingerprint:
        raise DataChanged(f"the rows of {rows.workload.name} changed while archsim ran")
    return dataset


def _with_rows(work: Callable[..., Any], rows: Wanted | None) -> Any:
    return work(unchanged_rows(rows)) if rows else work()


class Here:
    """A worker that runs each task at once, in the calling process."""

    concurrent = False

    def submit(self, task: Task) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(_with_rows(task.work, task.rows))
        except Exception as error:
            future.set_exception(error)
        return future

    def outcome(self, future: Future[Any]) -> BaseException | None:
        if isinstance(error := future.exception(), DataChanged):
            raise error
        return error


class Process(Here):
    """A worker with one process of its own. If the process dies, only its task is lost, and a new one starts."""

    concurrent = True

    def __init__(self) -> None:
        self._false_starts = 0
        self._start()

    def _start(self) -> None:
        # joblib's loky 3.6 is not used, as it takes 0.1 s more to import and 0.1 s more to start each worker. It would
        # also need the code below, because its worker outlives a killed parent and prints a traceback at Ctrl-C.
        self._executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_set_up_process)
        with _interrupts_held():
            self._pid = self._executor.submit(os.getpid)

    def submit(self, task: Task) -> Future[Any]:
        try:
            return self._executor.submit(_with_rows, task.work, task.rows)
        except BrokenExecutor:
            self._start()
            return self.submit(task)

    def outcome(self, future: Future[Any]) -> BaseException | None:
        never_started = isinstance(future.exception(), BrokenExecutor) and self._pid.exception()
        self._false_starts = self._false_starts + 1 if never_started else 0
        if self._false_starts > 1:
            raise InputError(
                "a worker process could not start; in a script, call archsim under if __name__ == '__main__'"
            )
        return super().outcome(future)

    def stop(self) -> None:
        """End the process at once. The result of a training that is still running would not be stored."""
        with contextlib.suppress(BrokenExecutor):
            pid = self._pid.result()
            for child in multiprocessing.active_children():
                if child.pid == pid:
                    child.terminate()
        self._executor.shutdown()


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back. A process started meanwhile inherits this, and so prints no traceback while it imports."""
    if sys.platform == "win32":
        yield
        return
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _set_up_process() -> None:
    """Set up a worker process: it ignores Ctrl-C, uses one thread, and ends when its parent does, even by a kill."""

    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()
    one_thread()


@contextlib.contextmanager
def workers(jobs: int) -> Iterator[list[Worker]]:
    if jobs == 1:
        yield [Here()]
        return
    with contextlib.ExitStack() as stack:
        processes: list[Worker] = []
        for _ in range(jobs):
            processes.append(process := Process())
            stack.callback(process.stop)
        yield processes
