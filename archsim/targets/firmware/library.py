"""The files that `archsim build` writes for a CPU."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from archsim.datasets.windows import ONE_WINDOW_EACH
from archsim.errors import InputError
from archsim.learning import stimuli
from archsim.learning.adding import GAIN_SCALE, MAX_EXAMPLES, MEAN_SCALE
from archsim.learning.confidence import UNKNOWN, Answers
from archsim.learning.memory import Memory
from archsim.learning.outcome import TrainedModel, near_majority
from archsim.learning.retrain import Retrainer
from archsim.schema.platform import Platform
from archsim.schema.processor import MICROCONTROLLERS, Cpu
from archsim.schema.result import Violation
from archsim.schema.units import si
from archsim.targets.firmware import entries, names, room
from archsim.targets.firmware.entries import Entries
from archsim.targets.firmware.forms import FIXED_SHIFT
from archsim.targets.firmware.inputs import Inputs
from archsim.targets.firmware.room import Room
from archsim.targets.processor.code import cores
from archsim.targets.processor.code.front_end import text as front_end_text
from archsim.targets.processor.code.text import render
from archsim.targets.processor.routine import Routine, Source, sum_bytes
from archsim.targets.processor.work import word_bytes
from archsim.targets.setup import Offer

MAX_TABLE_BYTES = 2**26
"""The limit on a library's tables. A larger source file would take a compiler minutes and gigabytes."""
_SELFTEST_ROWS = 8
_AVR_TABLE_BYTES, _AVR_OBJECT_BYTES = 2**16 - 2**9, 2**15 - 1
"""The flash that an AVR's pointers reach beyond its interrupt vectors, and the size of its largest array or structure.
"""


def file_names(name: str) -> list[str]:
    return [f"{name}.h", f"{name}.c", f"{name}_selftest.c", "Makefile", "README.md"]


class _Coder(Offer, Protocol):
    def c_source(self, run: TrainedModel, point: Mapping[str, Any]) -> Source: ...


class Target(Protocol):
    """A `Setup` whose algorithm writes C."""

    @property
    def algorithm(self) -> _Coder: ...

    @property
    def platform(self) -> Platform: ...


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    config: Target
    run: TrainedModel
    hardware: dict[str, Any]
    """The hardware keys of inference, which name the encoder."""
    violations: tuple[Violation, ...] = ()
    """The platform's memories that the library overflows."""

    @cached_property
    def source(self) -> Source:
        if (size := sum(routine.table_bytes for routine in self.routines)) > MAX_TABLE_BYTES:
            raise InputError(
                f"the library's tables would take {size / 2**20:.3g} MiB, and archsim writes C for "
                f"{MAX_TABLE_BYTES // 2**20} MiB at most; choose a smaller model, or another hardware.encoder"
            )
        source = self.config.algorithm.c_source(self.run, self.hardware)
        # A learner continues with the margin and the step of the model's own training.
        return source if self.run.has_record else replace(source, learning=None)

    @property
    def device(self) -> Cpu:
        assert isinstance(self.config.platform, Cpu)
        return self.config.platform

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.run)

    @property
    def is_triggered(self) -> bool:
        """Whether a movement must start each window, because a free-running stream would miss or cut the gestures."""
        windowing = self.inputs.windowing
        if windowing is None:
            return False
        return windowing.hop > windowing.window or any(ONE_WINDOW_EACH in note for note in self.run.origin.notes)

    @cached_property
    def entries(self) -> Entries:
        return entries.of(self.run, self.inputs)

    @cached_property
    def model_id(self) -> int:
        """A digest of everything that gives a learner's state its meaning.

        Saved states contain it, so the same model must have the same ID in every release. Its top bit is set, which
        distinguishes it from the shift with which a state without an ID starts.
        """
        learning, inputs = self.source.learning, self.inputs
        assert learning is not None
        path, scaler = learning.memory.datapath, inputs.scaler
        ramp = np.arange(inputs.count, dtype=np.int64) * 40_503 % (inputs.top + 1)
        described = [
            self.run.origin.class_names,
            inputs.names,
            inputs.columns.tolist(),
            # The last digits of a mean may differ between machines.
            [f"{value:.12g}" for value in (*scaler.low, *scaler.span)],
            [scaler.bits, path.per_vector, path.model_bits, path.master_bits],
        ]
        digest = hashlib.sha256(json.dumps(described).encode())
        # One encoded row represents the feature extraction and the encoder.
        encoded = learning.queries(inputs.features(ramp[None].astype(np.uint16)))
        for array in (learning.memory.master, learning.memory.keys, encoded):
            digest.update(array.astype("<i8").tobytes())
        return int.from_bytes(digest.digest()[:4], "big") | 2**31

    @property
    def threshold(self) -> int | None:
        return self.run.trace.threshold

    @property
    def why_no_adding(self) -> str | None:
        """The reason why this library's learner cannot add classes, or None if it can."""
        assert self.run.trained is not None
        return room.obstacle(self.run.trained)

    @cached_property
    def adding(self) -> Room | None:
        if self.source.learning is None or self.why_no_adding:
            return None
        assert self.run.trained is not None and self.run.trained.means is not None
        return Room(self.source.learning.memory, self.run.trained.means)

    @property
    def adding_fits_avr(self) -> bool:
        assert self.source.learning is not None and self.adding is not None
        return self._table_bytes + self.source.learning.flash_bytes + self.adding.flash_bytes <= _AVR_TABLE_BYTES

    @property
    def _table_bytes(self) -> int:
        """The size of all tables except those of a learner."""
        return sum(each.table_bytes for each in self.routines) + sum(form.table_bytes for form in self.entries.forms)

    @property
    def fits_avr(self) -> bool:
        return self._table_bytes <= _AVR_TABLE_BYTES

    @property
    def learner_fits_avr(self) -> bool:
        learning = self.source.learning
        assert learning is not None
        return learning.ram_bytes <= _AVR_OBJECT_BYTES and self._table_bytes + learning.flash_bytes <= _AVR_TABLE_BYTES

    @property
    def routines(self) -> tuple[Routine, ...]:
        algorithm = self.config.algorithm
        return cores.library(algorithm.programs(), self.run.trace, self.hardware, algorithm.input_bits) or ()

    @property
    def microcontroller(self) -> str:
        """The core for which the library's size is given: the platform's if that is a Cortex-M."""
        return self.device.core if self.device.core in MICROCONTROLLERS else "cortex-m4"

    @property
    def footprint(self) -> cores.Footprint:
        return cores.core(self.microcontroller).footprint(self.routines)

    def totals(self) -> Iterator[tuple[str, int, int]]:
        """Yield each function that takes unscaled features, with the flash and RAM of a program that calls it."""
        size, inputs = self.footprint, self.inputs
        # A stream holds a counter, and either the scaled row or the samples of a window.
        stream = 4
        if not inputs.front_end:
            stream += self.run.shape.features * max(form.item_bytes for form in self.entries.forms)
        for form in self.entries.forms:
            flash = size.flash_bytes + form.flash_bytes(self.microcontroller)
            yield f"{self.name}_classify{form.suffix}", flash, size.ram_bytes
            if inputs.windowing:
                yield f"{self.name}_push{form.suffix}", flash, size.ram_bytes + stream

    @property
    def sample_rate_hz(self) -> float | None:
        """The sample rate of the training recording, if it is known."""
        coding = self.run.origin.coding
        return coding.sampling.rate_hz if coding else None

    def notes(self) -> Iterator[str]:
        """Yield the notes that the user should read before putting the library on a device."""
        if self.device.memory.read_only:
            called = "_push" if self.inputs.windowing else "_classify"
            sizes = (
                f"{si(flash, 'B')} of flash and {si(ram, 'B')} of RAM with {function}"
                for function, flash, ram in self.totals()
                if function.startswith(self.name + called)
            )
            yield f"apart from the stack, the library takes about {', or '.join(sizes)}"
        yield from (*self.run.origin.notes, *self.run.notes, *near_majority(self.run.accuracy))
        yield from self.entries.notes(self.name)
        if (learning := self.source.learning) and self.device.memory.read_only:
            ram = max(cache.capacity_bytes for cache in self.device.caches.values())
            if self.footprint.ram_bytes + learning.ram_bytes > ram:
                yield f"a learner takes {learning.ram_bytes:,} bytes of RAM, more than {self.device.name} has free"

    def rows(self, count: int) -> tuple[NDArray[np.floating], NDArray[np.intp]]:
        """Return `count` evenly spaced test rows and their labels, or all of them if there are fewer."""
        test = stimuli.held_out_rows(self.run)
        chosen = np.linspace(0, len(test) - 1, min(count, len(test))).astype(int)
        x = test.x[chosen]
        if self.run.dataset is None:
            # The types hold as many digits as the data has, so synthetic rows must have no more.
            for form in reversed(self.entries.forms):
                x = form.meant(form.given(x))
        return x, test.y[chosen]

    def scores(self, cells: NDArray[np.uint16]) -> NDArray[np.int64]:
        return self.source.scores(self.inputs.features(cells))

    def classify(self, cells: NDArray[np.uint16]) -> NDArray[np.intp]:
        return Answers.of(self.scores(cells)).given(self.threshold)

    def with_added(self, cells: NDArray[np.uint16], examples: list[NDArray[np.uint16]]) -> NDArray[np.int64]:
        """Return the scores of a new learner after each array of `examples` has been added to one spare class."""
        learning = self.source.learning
        assert learning is not None and self.adding is not None
        queries = learning.queries(self.inputs.features(np.vstack([cells, *examples])))
        queries, *added = np.split(queries, np.cumsum([len(own) for own in (cells, *examples[:-1])]))
        return self.adding.scores(self.scores(cells), queries, added, 8 * sum_bytes(self.source.score_bits))

    def learned(
        self, cells: NDArray[np.uint16], labels: NDArray[np.intp]
    ) -> tuple[NDArray[np.intp], Memory, NDArray[np.int64]]:
        """Retrain as archsim does. Return each row's winning class, the final memory, and the last row's scores."""
        learning = self.source.learning
        assert learning is not None
        retrainer, queries = Retrainer(learning.memory), learning.queries(self.inputs.features(cells))
        batches = (slice(first, first + learning.batch) for first in range(0, len(labels), learning.batch))
        winners = [retrainer.batch(queries[rows], labels[rows], learning.margin, learning.shift) for rows in batches]
        memory = retrainer.memory
        return np.concatenate(winners), memory, memory.scores(queries[-1:])[0]

    def text(self, template: str, **values: Any) -> str:
        shared = {
            "library": self,
            "name": self.name,
            "NAME": self.name.upper(),
            "inputs": self.inputs,
            "test_rows": stimuli.described(self.run),
            "reals": self.entries.reals,
            "integers": self.entries.integers,
            "learning": self.source.learning,
            "adding": self.adding,
            "max_examples": MAX_EXAMPLES,
            "threshold": self.threshold,
            "unknown": UNKNOWN,
            "classes": self.run.origin.class_names,
            "score_bytes": sum_bytes(self.source.score_bits),
        }
        return render(f"{__package__}.templates", template, **shared, **values)

    def sources(self) -> dict[str, str]:
        front_end = self.inputs.front_end
        parts = dict.fromkeys((*([front_end_text(front_end)] if front_end else []), *self.source.parts))
        values = {"fixed_shift": FIXED_SHIFT, "feature_bytes": word_bytes(self.config.algorithm.input_bits)}
        values |= {"mean_scale": MEAN_SCALE, "gain_scale": GAIN_SCALE}
        code = self.text("library.c.j2", body="\n".join(parts), **values)
        header = self.text("library.h.j2", hidden_header=names.hidden_header(self.name))
        return {f"{self.name}.h": header, f"{self.name}.c": code}

    def files(self) -> dict[str, str]:
        x, labels = self.rows(_SELFTEST_ROWS)
        cells = self.inputs.cells(x)
        # Each row is taught the class after its own, so that there is something to learn.
        taught = (labels + 1) % self.run.shape.classes
        learned = self.learned(cells, taught)[2] if self.source.learning else None
        scores = self.scores(cells)
        expected = {"scores": scores, "confidences": Answers.of(scores).confidence, "learned": learned}
        selftest = self.text("selftest.c.j2", x=x, cells=cells, taught=taught, **expected)
        rest = selftest, self.text("Makefile.j2"), self.text("README.md.j2")
        return dict(zip(file_names(self.name), (*self.sources().values(), *rest), strict=True))
