"""The steps from a configuration to its result: train a model, choose its design, and estimate the costs."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from archsim.datasets.load import where_to_put
from archsim.learning.outcome import TrainedModel, near_majority
from archsim.run import functional, model_file, run_folder, saved_clock
from archsim.run.baseline import comparison
from archsim.run.settings import Config
from archsim.run.storage.outputs import Documents
from archsim.schema.base import PHASES, Phase
from archsim.schema.platform import Silicon
from archsim.schema.result import Accuracy, DataSummary, Result
from archsim.targets.search import keys
from archsim.targets.search.designs import ONLY_INFERENCE, Choice, best

NO_HOST = "the platform has no [host], so the time and energy of the host's steps are unknown"
_GOOD_ENOUGH = 0.9
"""A model with this validation accuracy is not compared with a logistic regression unless that is asked for."""


def evaluate(config: Config, phases: tuple[Phase, ...] = PHASES) -> Result:
    """Train `config`, and estimate the costs of `phases`. The other phases are None in the result."""
    check(config)
    return cost(config, train(config), phases)


def simulated(config: Config, folder: str = "") -> tuple[Result, Documents]:
    """Train and estimate `config`. Return its result, and the files of the whole run, including the model."""
    check(config)
    model = train(config)
    result = cost(config, model)
    return result, run_folder.documents(result, model_file.to_bytes(model, config), folder)


def check(config: Config, saved: TrainedModel | None = None) -> None:
    """Before any training, reject a hardware key that would change nothing, or a rate that disagrees with the data."""
    keys.check(config, functional.assumed(config.workload, config.algorithm, saved).trace)


def in_use(config: Config) -> Config:
    """Return `config` with the query rate that its data implies. Never save it: a saved config omits that rate."""
    return config.on(functional.assumed(config.workload, config.algorithm).trace)


def train(config: Config) -> TrainedModel:
    """Train the model, and measure all of its accuracies."""
    assert config.auto is None, "studies.auto.choice.chosen comes first"
    assert config.imported is None, "run.start gives the model of such a config, or refuses it"
    model = functional.run(config.workload, config.algorithm)
    accuracy = functional.accuracy(config.workload, config.algorithm, config.chooser)
    advice = (config.algorithm.description,) if config.chooser else ()
    return replace(model, reported_accuracy=accuracy, advice=advice)


def compared(config: Config, model: TrainedModel, baselines: bool) -> TrainedModel:
    """Return the model with its comparisons to an uncompressed model and to a logistic regression.

    Each takes another training, so both need `baselines`. A model with a low accuracy is always compared with the
    logistic regression.
    """
    accuracy, advice = model.reported_accuracy, model.advice
    errs_often = accuracy is not None and accuracy.validation < _GOOD_ENOUGH
    if (baselines or errs_often) and not (config.chooser or config.algorithm.bit_error_rate):
        note = comparison(model, baselines)
        advice += (note,) if note else ()
    accuracy = _with_uncompressed(config, accuracy) if baselines else accuracy
    return replace(model, reported_accuracy=accuracy, advice=advice)


def cost(config: Config, model: TrainedModel, phases: tuple[Phase, ...] = PHASES) -> Result:
    """Return the result of a trained model. This reads no rows."""
    model = functional.to_cost(config, model)
    config = saved_clock.lowered(config, model.trace, _costed(model, phases))
    return result_of(config, model, design(config, model, phases))


def design(config: Config, model: TrainedModel, phases: tuple[Phase, ...] = PHASES) -> Choice:
    """Choose the model's hardware for each of `phases`. A saved config holds this choice as `[chosen]`."""
    return best(config, functional.to_cost(config, model).trace, _costed(model, phases))


def _costed(model: TrainedModel, phases: tuple[Phase, ...]) -> list[Phase]:
    return [phase for phase in phases if phase in model.phases]


def result_of(config: Config, model: TrainedModel, choice: Choice) -> Result:
    costs, usage = choice
    notes = [*_notes(config, model), *dict.fromkeys(note for cost in costs.values() for note in cost.notes)]
    if usage and costs["inference"].result.fits and any(cost.violations for cost in costs.values()):
        notes.append(ONLY_INFERENCE)
    if any(cost.result.host and cost.result.host.time_s is None for cost in costs.values()):
        notes.append(NO_HOST)
    # The saved config holds the chosen hardware, so that it gives the same design in any later release.
    designed = config.with_chosen({phase: cost.result.hardware for phase, cost in costs.items()})
    return Result(
        config=designed.tables(model.origin.file_fingerprint if model.classifier else None),
        data=_data(model),
        accuracy=model.reported_accuracy or model.accuracy,
        training=model.training,
        model_bytes=model.model_bytes,
        fits=all(cost.result.fits for cost in costs.values()),
        violations=[violation for cost in costs.values() for violation in cost.violations],
        energy_boundary=config.simulation.energy_boundary,
        phases={phase: costs[phase].result if phase in costs else None for phase in PHASES},
        notes=[*notes, *model.advice],
        usage=usage,
    )


def assumptions(config: Config) -> list[str]:
    """Return what the algorithm's cost estimates on a processor assume. A `Result` has these among its notes."""
    if isinstance(config.platform, Silicon):
        return []
    return config.algorithm.programs().notes(functional.assumed(config.workload, config.algorithm).trace)


def _data(model: TrainedModel) -> DataSummary:
    shape = asdict(model.shape)
    if model.classifier is None:
        return DataSummary(**shape, fingerprint=None)
    origin = model.origin
    names, notes, used = list(origin.class_names), list(origin.notes), list(origin.used) if origin.used else None
    return DataSummary(**shape, fingerprint=origin.fingerprint, class_names=names, notes=notes, used=used)


def _with_uncompressed(config: Config, accuracy: Accuracy | None) -> Accuracy | None:
    """Add the test accuracy of the uncompressed model. With folds it is skipped, as it would double the trainings."""
    if accuracy is None or accuracy.folds or (settings := config.algorithm.uncompressed()) is None:
        return accuracy
    plain = functional.run(config.workload, settings)
    return accuracy.model_copy(update={"uncompressed_test": plain.accuracy and plain.accuracy.test})


def _notes(config: Config, model: TrainedModel) -> Iterator[str]:
    workload, accuracy, data = config.workload, model.reported_accuracy or model.accuracy, _data(model)
    yield from (*config.notes, *data.notes, *model.notes)
    if accuracy is None:
        yield (
            f"no rows of {workload.name} were found, so the costs are based on its shape, with equal classes and "
            f"an assumed update rate of {workload.assumed_update_rate:.0%}; for accuracy, {where_to_put(workload)}"
        )
    if data.windowing and data.windowing.rate_hz and config.usage.rate(data.windowing) is None:
        yield "the recording's own rate is ignored; to estimate the device at that rate, --set usage.back_to_back=false"
    yield from near_majority(accuracy)
