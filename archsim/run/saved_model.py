"""Loading the trained model of a saved run, or training it again if the folder lacks it."""

import contextlib
import dataclasses
from dataclasses import replace
from pathlib import Path
from typing import Any

from archsim.datasets.load import load
from archsim.errors import InputError
from archsim.learning.model import Model
from archsim.learning.outcome import Origin, PreparedModel, TrainedModel, relabelled
from archsim.learning.retrain import Schedule
from archsim.learning.train import Trained
from archsim.migrations import runs as migrations
from archsim.plugin.hyperdimensional import Hyperdimensional
from archsim.run import functional, model_file
from archsim.run.config import IMPORT_AGAIN, override, resolve
from archsim.run.model_file import Saved
from archsim.run.run_folder import CONFIG_FILE, MODEL_FILE
from archsim.run.settings import Config
from archsim.schema.result import Accuracy, Result
from archsim.schema.trace import Layer
from archsim.schema.workload import PATH_KEYS


def of(folder: Path, result: Result) -> TrainedModel | None:
    """Return the model of the run in `folder`, whose result is `result`. It is None if the run had no rows."""
    config, path = resolve(result.config), folder / MODEL_FILE
    if result.accuracy is None:
        return None
    if not path.is_file():
        return of_result(config, result, f"{folder} holds no model", _anew(folder))
    if model := recorded(folder, result):
        return model
    if config.imported:
        raise _misplaced(folder, config)
    saved = model_file.load(path)
    width = saved.coding.features * (saved.coding.window or 1)
    if (width, len(saved.class_names)) != (result.data.features, result.data.classes):
        raise _misplaced(folder, config)
    model = _trained_alike(config, result, saved) or _without_record(config, result, saved)
    if model is None:
        raise InputError(
            f"{path} holds too little to estimate or build, and its data does not reproduce it; {_anew(folder)}"
        )
    return model


def recorded(folder: Path, result: Result) -> TrainedModel | None:
    """Return the model in `folder`, if it was saved with the record of its training. This reads no data."""
    path = folder / MODEL_FILE
    record = model_file.load_record(path) if path.is_file() else None
    if record is None:
        return None
    paths = {key: path for key, path in result.config["workload"].items() if key in PATH_KEYS}
    own = resolve(result.config | record.tables | {"workload": record.tables["workload"] | paths})
    is_on_its_rows = record.model.origin.fingerprint == result.data.fingerprint
    if not is_on_its_rows or own.training_digest() != resolve(result.config).training_digest():
        raise _misplaced(folder, resolve(result.config))
    return record.model


def _anew(folder: Path) -> str:
    return f"to train a new one, run `archsim simulate {folder / CONFIG_FILE} -o DIR`"


def _misplaced(folder: Path, config: Config) -> InputError:
    way_out = IMPORT_AGAIN if config.imported else _anew(folder)
    return InputError(f"{folder / MODEL_FILE} is not the model of the run beside it; {way_out}")


def with_rows(config: Config, model: TrainedModel) -> TrainedModel:
    """Return the model with the rows that it was trained on, if they are still available."""
    if model.dataset:
        return model
    with contextlib.suppress(InputError):  # The data has been changed, moved or deleted.
        dataset = load(config.workload, config.algorithm.seed)
        if dataset and config.imported and set(dataset.class_names) <= set(model.origin.class_names):
            dataset = relabelled(dataset, model.origin.class_names)
        if dataset and (dataset.fingerprint, dataset.shape) == (model.origin.fingerprint, model.shape):
            return replace(model, dataset=dataset)
    return model


def of_result(config: Config, result: Result, lack: str, way_out: str) -> TrainedModel:
    """Train a result's model again, and check that it scores the same.

    An error message starts with `lack`, which says what is missing, and ends with the advice `way_out`.
    """
    model = trained_again(config, lack)
    assert model.accuracy is not None and result.accuracy is not None
    if model.origin.fingerprint != result.data.fingerprint or _scores(model.accuracy) != _scores(result.accuracy):
        raise InputError(f"{lack}, and training it again gives another model; {way_out}")
    return replace(model, reported_accuracy=result.accuracy)


def trained_again(config: Config, lack: str) -> TrainedModel:
    if config.imported:
        raise InputError(f"{lack}, and archsim cannot train an imported one; give a folder with it, or {IMPORT_AGAIN}")
    try:
        model = functional.run(config.workload, config.algorithm)
    except InputError as error:
        raise InputError(f"{lack}, and it cannot be trained again: {error}") from error
    if model.classifier is None:
        raise InputError(f"{lack}, and it cannot be trained again without the rows of {config.workload.name}")
    return model


def _scores(accuracy: Accuracy) -> tuple[float, list[float]]:
    """Return the accuracies on the split that the saved model comes from."""
    return accuracy.folds.split_test if accuracy.folds else accuracy.test, accuracy.validation_by_epoch


def _trained_alike(config: Config, result: Result, saved: Saved) -> TrainedModel | None:
    """Recover the record of a saved classifier's training, if training on its data gives the same classifier."""
    family = config.algorithm.family
    wanted = model_file.digest(saved.classifier, family)
    for changed in ({}, *migrations.AS_TRAINED):
        with contextlib.suppress(InputError):  # The data has been changed, moved or deleted.
            tried = override(config, changed)
            dataset = load(tried.workload, tried.algorithm.seed)
            if dataset is None or dataset.fingerprint != result.data.fingerprint:
                continue
            model = functional.run(tried.workload, tried.algorithm)
            if model.classifier and model_file.digest(model.classifier, family) == wanted:
                advice = (migrations.CORRECTED_SINCE,) if changed else ()
                return replace(model, reported_accuracy=result.accuracy, advice=advice)
    return None


def _without_record(config: Config, result: Result, saved: Saved) -> TrainedModel | None:
    """Return the saved classifier, with as much of a trace as its shape and its layers give.

    Return None if the hardware cannot be made from the classifier, as with a table that was folded from hypervectors.
    """
    data = result.data
    assumed = config.algorithm.assume(data.shape(), config.workload)
    used = tuple(data.used) if data.used else None
    model = replace(
        assumed,
        classifier=saved.classifier,
        preparation=saved.classifier.preparation if isinstance(saved.classifier, PreparedModel) else None,
        accuracy=result.accuracy,
        training=result.training,
        saved_origin=Origin(saved.class_names, saved.coding, data.fingerprint, None, tuple(data.notes), used),
        has_record=False,
        advice=(
            "this model was saved without the record of its training, and its data does not reproduce it, so it "
            "supports only inference: nothing learns on the device, and the toggle rate of its inputs is assumed",
        ),
    )
    front = model.preparation.front if model.preparation else None
    model = replace(model, trace=replace(model.trace, layers=_layers(model.core) or model.trace.layers, front=front))
    if not isinstance(config.algorithm, Hyperdimensional):
        return model
    if not isinstance(model.core, Model):
        return None
    trained = Trained(model.core, model.core.memory, Schedule(0, ()), model.trace.updates[:0], None, [], 0, None)
    return replace(model, trained=trained)


def _layers(part: Any) -> tuple[Layer, ...]:
    """Return every layer in a classifier. Their shifts were learned, so the shape does not determine them."""
    if isinstance(part, Layer):
        return (part,)
    if dataclasses.is_dataclass(part):
        part = tuple(getattr(part, field.name) for field in dataclasses.fields(part))
    return tuple(layer for inner in part for layer in _layers(inner)) if isinstance(part, tuple) else ()
