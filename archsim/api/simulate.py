"""`archsim.simulate`."""

import contextlib
import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from archsim.datasets.load import load
from archsim.errors import InputError
from archsim.learning.outcome import TrainedModel
from archsim.progress import Progress, listening
from archsim.run import model_file, run_folder, subjects
from archsim.run import start as starts
from archsim.run.config import resolve
from archsim.run.configuration import check, compared, cost, train
from archsim.run.settings import Config
from archsim.run.start import Changes, Source
from archsim.run.storage.manifest import Subject
from archsim.run.storage.outputs import claim
from archsim.schema.kept import Kept
from archsim.schema.result import Result
from archsim.studies.auto.choice import chosen


def simulate(
    config: Source = None,
    *,
    workload: Any = None,
    algorithm: Any = None,
    platform: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    force: bool = False,
    baselines: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Train, test and cost one configuration; or cost a model that has been trained.

    `config` is a config file. It may also be the folder of a run or of a study, a `Result`, or a study's design such
    as its `best`. That model is then used as it is, and only its platform, hardware and use can be changed.
    `workload`, `algorithm` and `platform` are built-in names or paths, and replace those of the
    `config` file. `workload` may also be a DataFrame, `(x, y)` or `(x_train, y_train, x_test, y_test)`.
    `algorithm` may also be a model that was fitted with scikit-learn or Torchhd. It is put into integers and costed
    without training, and `accuracy.agreement` is the share of test rows that it then answers as the original does.
    `overrides` maps dotted keys, such as "algorithm.dim", to values. With `out`, the run and its
    trained model are saved in that folder.
    `force` allows replacing a different result there, or a file that archsim did not write.
    `baselines` also trains the model without compression, for `accuracy.uncompressed_test`, and a logistic regression.
    `progress` is called in a training by the gradient rule, with what is counted, how many are done, and their number.
    """
    start = starts.of(config, Changes(workload, algorithm, platform, overrides), trains_configs=True)
    if baselines and start.model:
        raise InputError(
            "the baselines are trained beside a new model, and this one is used as it is; give a config file"
        )
    inputs = replace(start.inputs(), extends=partial(_repeats, start.config))
    reporting = listening(progress) if progress else contextlib.nullcontext()
    with claim(out, "simulate", run_folder.FILES, inputs, force) as output, reporting:
        design = chosen(start.config)
        check(design, start.model)
        model = start.model or compared(design, train(design), baselines)
        result = cost(design, model)
        if output:
            documents = run_folder.documents(result, model_file.to_bytes(model, design))
            output.save(documents, also=_as_saved(output.subject, result, model))
    if model.classifier:
        result._kept = Kept(copy.deepcopy(result.config), model)
    return result


def _as_saved(asked: Subject, result: Result, model: TrainedModel) -> Iterator[Subject]:
    """The other ways to ask for this result: by the config that is saved with it, and by its folder."""
    saved = resolve(result.config)
    if "data" in asked:
        yield asked | subjects.reading([saved.workload]) | subjects.designs([saved])
    if model.classifier:
        yield subjects.of_model(saved, model)


def _repeats(config: Config, folder: Path) -> bool:
    """Whether the run in `folder` has the same rows and keys. `config` need not have its hardware chosen yet."""
    rows = load(config.workload, config.algorithm.seed)
    if run_folder.load(folder).data.fingerprint != (rows.fingerprint if rows else None):
        return False
    saved = resolve(folder / run_folder.CONFIG_FILE)
    if config.chosen is None:
        saved = saved.unchosen()
    same_reading = subjects.reading([saved.workload]) == subjects.reading([config.workload])
    return same_reading and subjects.designs([saved]) == subjects.designs([config])
