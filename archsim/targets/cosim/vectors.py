"""The test rows of one phase, and the output words that the functional model expects."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.learning import stimuli
from archsim.learning.confidence import Answers
from archsim.learning.frontend.preparation import Preparation
from archsim.learning.memory import Memory
from archsim.learning.outcome import TrainedModel
from archsim.learning.retrain import Retrainer
from archsim.learning.train import Trained
from archsim.schema.trace import Trace
from archsim.schema.workload import Rows
from archsim.targets.circuit.rtl import images
from archsim.targets.circuit.rtl.expected import SCORES, SUMS
from archsim.targets.circuit.rtl.images import Contents, Weights, cut, pack
from archsim.targets.circuit.structure.answer import answer_fields
from archsim.targets.circuit.structure.logic.stage import Logic
from archsim.targets.circuit.structure.pipeline import Input, Output, Pipeline
from archsim.targets.circuit.structure.rows import Gather
from archsim.targets.circuit.structure.search import Search

_CLASSES = 3
"""The number of classes that training runs. It is enough to show that no state carries over between classes."""


@dataclass(frozen=True, eq=False)
class Vectors:
    trace: Trace
    """The trace of only these rows."""
    contents: Contents | Weights
    inputs: list[tuple[int, int]]
    """Each input transfer's data and tag."""
    expected: dict[str, list[int]] = field(default_factory=dict)
    """The words of `results`, and of each probe."""
    query: Callable[[int], list[int]] | None = None
    """In hyperdimensional inference, a function that returns the functional model's query for a row's index."""


@dataclass(frozen=True, eq=False)
class _Source:
    """A trained run, from which a phase takes its rows."""

    pipeline: Pipeline
    run: TrainedModel
    preparation: Preparation

    @property
    def trained(self) -> Trained:
        """The training of a hyperdimensional classifier."""
        assert self.run.trained is not None
        return self.run.trained

    def features(self, x: NDArray[np.floating]) -> NDArray[np.uint16]:
        """Return the integer features that the encoder takes."""
        return self.run.scaler(self.preparation(x))

    def contents(self, centre: NDArray[np.signedinteger], memory: Memory, margin: int = 0) -> Contents:
        return Contents(self.trained.model.encoder, centre, memory, margin, self.preparation.front_end)

    def stream(self, x: NDArray[np.floating], tags: list[int]) -> list[tuple[int, int]]:
        gather = next((stage for stage in self.pipeline.stages if isinstance(stage, Gather)), None)
        if gather is None:
            beats, bits = cut(self.trained.model.queries(self.preparation(x)) < 0, self.pipeline[Input].bits), 1
        elif front_end := self.preparation.front_end:
            beats, bits = front_end.samples(x)[:, :, list(front_end.front.channels)], gather.input_bits
        else:
            beats, bits = cut(self.features(x), gather.lanes), gather.input_bits
        words = pack(beats.reshape(-1, beats.shape[-1]), bits)
        return [(word, tags[index // beats.shape[1]]) for index, word in enumerate(words)]


def vectors(pipeline: Pipeline, run: TrainedModel, rows: int) -> Vectors:
    make = {"train": _training, "retrain": _retraining, "inference": _inference}[pipeline.phase]
    return make(_Source(pipeline, run, run.preparation or Preparation(None, None)), rows)


def _inference(source: _Source, rows: int) -> Vectors:
    last, run = source.pipeline.last, source.run
    x = np.resize(stimuli.held_out_rows(run).x[:rows], (rows, run.shape.features))
    contents: Contents | Weights = Weights(run.core, source.preparation.front_end)
    if run.trained:
        contents = source.contents(run.trained.model.centre, run.trained.model.memory)
    features = source.features(x)
    scores, bits = SCORES[last](last, contents, features)
    threshold = run.trace.threshold
    fields = answer_fields(run.shape.classes, bits, threshold is not None)
    if threshold is not None and source.pipeline[Output].bits != sum(fields.values()):
        raise InputError(f"the stage {last.name} cannot answer unknown; leave out algorithm.unknown_share")
    # A stage that gathers scores instead of a row outputs them on its probe in words of `lanes` scores.
    shown = scores.reshape(-1, last.lanes) if isinstance(last, Gather) and not isinstance(last, Logic) else scores
    return Vectors(
        replace(run.trace, queries=rows),
        replace(contents, threshold=threshold or 0),
        source.stream(x, [0] * rows),
        {"results": _answers(scores, threshold, fields), "scores": pack(shown, bits)},
        partial(_query, contents, features) if isinstance(contents, Contents) else None,
    )


def _query(contents: Contents, features: NDArray[np.uint16], row: int) -> list[int]:
    return [int(element) for element in contents.queries(features[row : row + 1])[0]]


def _answers(scores: NDArray[np.int64], threshold: int | None, fields: dict[str, int]) -> list[int]:
    found = Answers.of(scores)
    values: dict[str, NDArray[Any]] = {"class": found.best, "score": scores.max(axis=1)}
    values |= {"confidence": found.confidence, "unknown": found.unknown(threshold)}
    words, low = [0] * len(scores), 0
    for name, bits in fields.items():
        words = [word | own << low for word, own in zip(words, pack(values[name], bits), strict=True)]
        low += bits
    return words


def _retraining(source: _Source, rows: int) -> Vectors:
    """Return vectors for two passes from the first-pass model, with the first and the last epoch's step."""
    pipeline, trace, trained = source.pipeline, source.run.trace, source.trained
    train = stimuli.training_rows(source.run)
    search, model, plan = pipeline[Search], trained.model, trained.schedule
    shifts = (plan.shifts[0], plan.shifts[-1])[:rows]
    some = Rows(train.x[: max(1, rows // 2)], train.y[: max(1, rows // 2)])
    queries, retrainer = model.queries(source.preparation(some.x)), Retrainer(trained.first_pass)
    expected: dict[str, list[int]] = {"results": [], "scores": [], "commit": []}
    tags = []
    for shift in shifts:
        for start in range(0, len(some), trace.batch):
            batch, labels = queries[start : start + trace.batch], some.y[start : start + trace.batch]
            expected["scores"] += pack(retrainer.memory.scores(batch), search.path.score_bits)
            expected["results"] += retrainer.batch(batch, labels, plan.margin, shift).tolist()
            expected["commit"] += images.master(search, retrainer.memory)
            tags += [label | shift << search.class_bits for label in labels.tolist()]
            tags[-1] |= 1 << search.tag_bits - 1
    return Vectors(
        replace(trace, updates=np.reshape(expected["results"], (len(shifts), -1)) != some.y),
        source.contents(model.centre, trained.first_pass, plan.margin),
        source.stream(np.tile(some.x, (len(shifts), 1)), tags),
        expected,
    )


def _training(source: _Source, rows: int) -> Vectors:
    pipeline, trace, trained = source.pipeline, source.run.trace, source.trained
    train = stimuli.training_rows(source.run)
    model, count = trained.model, min(_CLASSES, len(trace.class_rows), rows)
    sizes = [len(part) for part in np.array_split(range(rows), count)]
    classes = [train.x[train.y == label][:size] for label, size in enumerate(sizes)]
    contents = source.contents(np.zeros_like(model.centre), trained.first_pass)
    tags = [(row == 0) | (row == len(x) - 1) << 1 for x in classes for row in range(len(x))]
    words, window, bits, occupancy = SUMS[pipeline.last](pipeline.last, contents, [source.features(x) for x in classes])
    return Vectors(
        replace(trace, class_rows=tuple(map(len, classes)), occupancy=occupancy),
        contents,
        source.stream(np.concatenate(classes), tags),
        {"results": pack(cut(words, window).reshape(-1, window), bits)},
    )
