"""Running tests against a mutant, cheaply and without changing a file.

One process imports archsim and collects the tests. It forks for each mutant, and the child swaps the mutated function's
code in memory. All times are CPU seconds, so a busy machine does not turn a slow test into a hang.
"""

import ast
import builtins
import contextlib
import functools
import gc
import importlib
import io
import json
import os
import pkgutil
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType

import hypothesis
import hypothesis.strategies
import pytest
from _pytest.runner import runtestprotocol

import archsim

_HANG_FACTOR, _HANG_S = 5, 2
"""A test hangs if it takes this many times its usual time, and this much more."""
_MEMORY_BYTES = 4 << 30


@dataclass(frozen=True)
class Test:
    name: str
    seconds: float
    lines: dict[str, list[int]]
    """The lines that it runs, by file."""


@dataclass(frozen=True)
class Catch:
    test: str
    hung: bool


def with_tests(paths, action):
    """Collect the tests, and call `action` with their pytest items by name."""
    results = []

    class Plugin:
        def pytest_collection(self):
            # Shrinking a failing example takes long, and the first failure is all that counts.
            phases = hypothesis.Phase.explicit, hypothesis.Phase.generate
            hypothesis.settings.register_profile("mutation", hypothesis.settings(), phases=phases)
            hypothesis.settings.load_profile("mutation")

        def pytest_runtestloop(self, session):
            if not session.testsfailed:
                results.append(action({item.nodeid: item for item in session.items}))
            return True

    with tempfile.TemporaryDirectory() as folder:
        options = ["-qq", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={folder}/tests"]
        pytest.main([*options, *map(str, paths)], plugins=[Plugin()])
    if not results:
        raise RuntimeError("the tests could not be collected and run")
    return results[0]


class Runner:
    def __init__(self, items):
        self._items, self._confirmed, self._catches = items, set(), Counter()
        _warm_up()
        gc.unfreeze()  # The tests freeze what was imported, which hides it from the line below.
        objects = gc.get_objects()
        self._functions = {_key(each.__code__): each for each in objects if type(each) is FunctionType}
        cached = (each for each in objects if type(each) is type(functools.cache(int)))
        self._caches = [each for each in cached if each.__module__.startswith("archsim.")]
        self._forget()
        gc.freeze()

    def profile(self, names, files, limit_s):
        """Return the tests that pass on the unchanged source within `limit_s`. A failing test stops the benchmark."""

        def child(tell):
            ran, slow = set(), set()

            def interrupt(*_):
                slow.add(name)
                pytest.skip("too slow")

            signal.signal(signal.SIGPROF, interrupt)
            statements = self._probe(files, ran)
            for name in names:
                self._forget()
                ran.clear()
                start, outcome = time.process_time(), _outcome(self._items[name], limit_s)
                seconds, lines = time.process_time() - start, {}
                for file, own in (statements[index] for index in ran):
                    lines.setdefault(file, []).extend(own)
                tell(("slow" if name in slow else outcome, name, seconds, lines))

        told, _ = _forked(child)
        if failed := set(names) - {name for outcome, name, *_ in told if outcome != "failed"}:
            raise RuntimeError(f"these tests fail without a mutant: {', '.join(sorted(failed))}")
        return [Test(*rest) for outcome, *rest in told if outcome == "passed"]

    def _probe(self, files, ran):
        """Make each statement of the files' functions add its index to `ran`. Return each index's file and lines.

        A tracer such as coverage.py would slow every library too, and so the tests several times over.
        """
        statements = []

        class Probes(ast.NodeTransformer):
            def visit(self, node):
                self.generic_visit(node)
                if not isinstance(node, ast.stmt):
                    return node
                last = max(node.lineno, node.body[0].lineno - 1) if hasattr(node, "body") else node.end_lineno
                statements.append((str(file), range(node.lineno, last + 1)))
                return [*ast.parse(f"__ran__({len(statements) - 1})").body, node]

        builtins.__ran__ = ran.add
        for file in files:
            for code in _codes(compile(Probes().visit(ast.parse(file.read_bytes())), str(file), "exec")):
                if "<" not in code.co_qualname and (function := self._functions.get(_key(code))):
                    function.__code__ = code
        return statements

    def catch(self, mutant, tests):
        """Return the first of `tests` to fail or hang, or None. That test must pass without the mutation."""
        tests = sorted(tests, key=lambda test: test.seconds / (1 + 10 * self._catches[mutant.path, test.name]))
        if not tests or not (caught := self._run(mutant, mutant.source, tests)):
            return None
        if (control := (caught.test, mutant.function is None)) not in self._confirmed:
            same = [test for test in tests if test.name == caught.test]
            if self._run(mutant, mutant.path.read_text(encoding="utf-8"), same):
                raise RuntimeError(f"{caught.test} fails without a mutant")
            self._confirmed.add(control)
        self._catches[mutant.path, caught.test] += 1
        return caught

    def _run(self, mutant, source, tests):
        code = compile(source, str(mutant.path), "exec")
        if mutant.function:
            new = next(each for each in _codes(code) if each.co_qualname == mutant.function)
            function = self._functions[_key(new)]

        def child(tell):
            def run(items):
                for test in tests:
                    tell(test.name)
                    if _outcome(items[test.name], _HANG_FACTOR * test.seconds + _HANG_S) == "failed":
                        return
                tell(None)

            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
            tell(tests[0].name)
            if mutant.function:
                function.__code__ = new
                run(self._items)
            else:
                _import_anew(code)
                with_tests({self._items[test.name].path for test in tests}, run)

        told, hung = _forked(child)
        return Catch(told[-1], hung) if told[-1] else None

    def _forget(self):
        """Clear the caches, because a cached result would hide a mutation in the lines that computed it."""
        for cache in self._caches:
            cache.cache_clear()


def covering(mutant, tests, allowance_s):
    """Return the tests that run the mutant's line, or else its file, as far as they fit in `allowance_s`.

    The cheapest case of each test function comes first, then the second cheapest of each, and so on.
    """
    in_file = [test for test in tests if str(mutant.path) in test.lines]
    on_line = [test for test in in_file if mutant.function and mutant.line in test.lines[str(mutant.path)]]
    turns, spent, chosen = Counter(), {}, []
    for test in sorted(on_line or in_file, key=lambda test: test.seconds):
        turns[function := test.name.partition("[")[0]] += test.seconds
        spent[test.name] = turns[function]
    for test in sorted(on_line or in_file, key=lambda test: spent[test.name]):
        if test.seconds <= allowance_s:
            allowance_s -= test.seconds
            chosen.append(test)
    return chosen


def _warm_up():
    """Load once what each child would otherwise load for itself: every module, Numba's loops and Hypothesis."""
    for module in pkgutil.walk_packages(archsim.__path__, "archsim."):
        if not module.name.endswith("__main__"):
            with contextlib.suppress(ModuleNotFoundError):  # The importer of Torchhd models needs PyTorch.
                importlib.import_module(module.name)
    rows = [[index % 3, index % 5] for index in range(30)], [index % 2 for index in range(30)]
    for estimator in (archsim.LookHDClassifier, archsim.ManiHDClassifier):
        estimator(dim=8).fit(*rows)
    hypothesis.find(hypothesis.strategies.integers(), bool)


def _key(code):
    return code.co_filename, code.co_qualname


def _codes(code):
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes(constant)


def _import_anew(code):
    """Forget the project's modules. When they are imported again, `code` stands in for its file."""
    for name in list(sys.modules):
        if name.startswith(("archsim", "tests", "benchmarks.")) and not name.startswith(__package__):
            del sys.modules[name]
    read = SourceFileLoader.get_code
    SourceFileLoader.get_code = lambda self, name: code if self.path == code.co_filename else read(self, name)
    sys.stdout = sys.stderr = io.StringIO()


def _outcome(item, limit_s):
    signal.setitimer(signal.ITIMER_PROF, limit_s)
    outcomes = {report.outcome for report in runtestprotocol(item, log=False)}
    signal.setitimer(signal.ITIMER_PROF, 0)
    return next(outcome for outcome in ("failed", "skipped", "passed") if outcome in outcomes)


def _forked(child):
    """Run `child(tell)` in a copy of this process. Return what it told, and whether it ran out of time."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            with os.fdopen(writing, "w") as pipe:
                child(lambda value: print(json.dumps(value), file=pipe, flush=True))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        told = list(map(json.loads, pipe))
    return told, os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGPROF
