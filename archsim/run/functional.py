"""The functional run, which trains and tests the model, and records what the costs depend on."""

import functools
from dataclasses import replace

from archsim.datasets.load import load, nominal_shape
from archsim.learning.outcome import TrainedModel
from archsim.plugin.algorithm import Algorithm
from archsim.run import scores
from archsim.run.settings import Chooser, Config
from archsim.schema.result import Accuracy
from archsim.schema.workload import Dataset, Workload


def run(workload: Workload, algorithm: Algorithm) -> TrainedModel:
    """Return the trained model. It is cached by data and algorithm, so a sweep over hardware trains only once."""
    dataset = load(workload, algorithm.seed)
    return assumed(workload, algorithm) if dataset is None else _trained(algorithm, dataset)


def accuracy(workload: Workload, algorithm: Algorithm, chooser: Chooser | None = None) -> Accuracy | None:
    """Return the accuracy of the model from `run`, or over the workload's folds if it has any."""
    dataset = load(workload, algorithm.seed)
    return None if dataset is None else _scored(workload, algorithm, dataset, chooser)


def assumed(workload: Workload, algorithm: Algorithm, saved: TrainedModel | None = None) -> TrainedModel:
    """Return an untrained model that is based on the data's shape. With a `saved` model, no rows are read."""
    if saved:
        return algorithm.assume(saved.shape, workload)
    dataset = load(workload, algorithm.seed)
    shape = nominal_shape(workload) if dataset is None else dataset.shape
    return algorithm.assume(shape, workload)


def to_cost(config: Config, model: TrainedModel) -> TrainedModel:
    """Return the model with the trace that an estimate needs: with its windowing, and for logic its trained values."""
    # In a model from an earlier release, only the coding has the sample rate.
    coding = model.origin.coding if model.classifier else None
    windowing = (coding.windowing if coding else None) or model.shape.windowing
    if model.trace.windowing != windowing:
        model = replace(model, trace=replace(model.trace, windowing=windowing))
    if not config.is_constant or model.classifier is None or model.trace.constants:
        return model
    return replace(model, trace=replace(model.trace, constants=config.algorithm.constants(model)))


@functools.lru_cache(maxsize=8)
def _trained(algorithm: Algorithm, dataset: Dataset) -> TrainedModel:
    if algorithm.bit_error_rate:
        return algorithm.with_bit_errors(_trained(algorithm.without_bit_errors(), dataset))
    return algorithm.train(dataset)


@functools.lru_cache(maxsize=8)
def _scored(workload: Workload, algorithm: Algorithm, dataset: Dataset, chooser: Chooser | None) -> Accuracy | None:
    return scores.completed(algorithm, run(workload, algorithm), dataset, chooser=chooser)
