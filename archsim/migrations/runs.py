"""Migrations of configs, results, models, builds and manifests."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from typing import Any

from archsim import catalog, files
from archsim.errors import InputError
from archsim.migrations import whole_device
from archsim.migrations.chain import Document, upgraded
from archsim.schema.base import PHASES
from archsim.schema.platform import Platform
from archsim.schema.workload import PATH_KEYS, Dataset, Workload

_INPUTS = {"outliers": "keep"}
_DESCENT = {"epoch_rows": 0, "rate_boost": 1.0, "standardize": False, "penalty": 0.0}
PRESETS_1: dict[str, dict[str, Any]] = {
    "hdc": _INPUTS,
    "lookhd": _INPUTS | {"edges": "shared"},
    "manihd": _INPUTS,
    "linear": _INPUTS | _DESCENT,
    "mlp": _INPUTS | _DESCENT,
}
"""For each preset, the keys that have changed since version 1, with their values in that version."""

PRESETS_3: dict[str, dict[str, Any]] = {
    "lookhd": {"class_keys": "random", "quantizer": "equalized"},
    "auto": {"learning_rule": "paper"},
}
"""For each preset, the keys that have changed since version 3, with their values in that version."""

_PAPERS = ("lookhd-paper", "lookhd-parallel", "manihd-paper")
_GUARDED = 3
"""The first version whose configs have safeguards against data leakage, and a fingerprint of their data."""


def _config_2(config: Document) -> Document:
    """Keep the built-in presets of version 1, and count no input link."""
    _keep_preset(config, PRESETS_1)
    if isinstance(config.get("algorithm"), dict):
        _algorithm_2(config["algorithm"])
    workload = _table(config, "workload")
    is_named = workload is not None and not {"path", "features"} & workload.keys()
    if workload and is_named and str(workload.get("name")).lower() in catalog.entries("workload"):
        # Version 1 did not validate a named data set on unseen subjects.
        config["workload"] = {"subjects": None} | workload
    if (usage := _table(config, "usage")) is not None:
        config["usage"] = {"input": "none"} | usage
    return config


def _algorithm_2(algorithm: Document) -> Document:
    """Add the keys that a full table's family has gained, so that its model depends on no current default."""
    for key, value in PRESETS_1.get(str(algorithm.get("family")), {}).items():
        algorithm.setdefault(key, value)
    return algorithm


def _keep_preset(config: Document, presets: dict[str, dict[str, Any]]) -> None:
    algorithm = _table(config, "algorithm")
    if algorithm is not None and "family" not in algorithm:
        config["algorithm"] = presets.get(str(algorithm.get("name", "lookhd")).lower(), {}) | algorithm


def _table(config: Document, section: str) -> Document | None:
    """Return a section as a table, even if it is a built-in name. Return None for a path or an invalid value."""
    table = config.get(section, {})
    if isinstance(table, str) and section != "usage" and table.lower() in catalog.entries(section):
        return {"name": table}
    return table if isinstance(table, dict) else None


def _config_3(config: Document) -> Document:
    """Move a saved config's hardware to `[chosen]`, and add its preset's hardware, which version 2 left out."""
    algorithm = config.get("algorithm")
    if isinstance(algorithm, dict) and "family" in algorithm:
        _algorithm_3(algorithm)
    if not _was_saved(config):
        return config
    hardware = config.get("hardware", {})
    config["chosen"] = {phase: hardware.pop(phase) for phase in PHASES if phase in hardware}
    if config["algorithm"].get("name") in _PAPERS:
        preset = files.read_toml(catalog.locate("algorithm", config["algorithm"]["name"]))
        if "hardware" in preset:
            config["algorithm"].setdefault("hardware", preset["hardware"])
    return config


def _algorithm_3(algorithm: Document) -> Document:
    """Make a paper's preset keep its last epoch. Version 2 had no key for this."""
    if algorithm.get("name") in _PAPERS:
        algorithm.setdefault("retraining", "plain")
    return algorithm


def _config_4(config: Document) -> Document:
    """Keep the built-in presets of version 3."""
    _keep_preset(config, PRESETS_3)
    if isinstance(config.get("algorithm"), dict):
        _algorithm_4(config["algorithm"])
    return config


def _algorithm_4(algorithm: Document) -> Document:
    """Keep the paper's learning rule and LookHD's random class keys. Version 3 had no others."""
    family = str(algorithm.get("family"))
    if family in (*PRESETS_1, "auto"):
        algorithm.setdefault("learning_rule", "paper")
    if family == "lookhd":
        algorithm.setdefault("class_keys", "random")
    return algorithm


def _config_5(config: Document) -> Document:
    """Keep choosing hardware for the least energy, as version 4 did."""
    if isinstance(hardware := config.setdefault("hardware", {}), dict):
        hardware.setdefault("objective", "energy")
    return config


def _algorithm_5(algorithm: Document) -> Document:
    """Change nothing: the hardware objective belongs to the config."""
    return algorithm


def _config_6(config: Document) -> Document:
    """Complete the platform for a whole-device estimate, and let a recording's own rate take precedence."""
    if isinstance(platform := config.get("platform"), dict) and "kind" in platform:
        whole_device.correct_platform(platform)
        if whole_device.has_wrong_core(config):
            platform["core"] = whole_device.M0PLUS
    if whole_device.is_recording(config) and isinstance(usage := config.setdefault("usage", {}), dict):
        whole_device.freed_rate(usage)
    return config


def _algorithm_6(algorithm: Document) -> Document:
    """Change nothing: the sensor, the radio and the rate belong to the config."""
    return algorithm


def _was_saved(config: Document) -> bool:
    """Return whether archsim wrote the config. It writes every table in full, which users have no need to do."""
    marks = {"algorithm": "family", "platform": "kind", "simulation": "fast_forward", "workload": "test_share"}
    return all(isinstance(config.get(section), dict) and key in config[section] for section, key in marks.items())


def _result_2(result: Document) -> Document:
    """Name the 7-series fabric, which version 1 used for every FPGA. Derive the recalls from the confusion matrix."""
    result["config"] = _config_2(result["config"])
    if result["config"]["platform"]["kind"] == "fpga":
        result["config"]["platform"]["fabric"] = "7series"
    accuracy, names = result["accuracy"], result["data"].get("class_names")
    if accuracy and accuracy.get("confusion") and names:
        rows = enumerate(zip(names, accuracy["confusion"], strict=False))
        recalls = {name: row[label] / sum(row) for label, (name, row) in rows if sum(row)}
        accuracy |= {"recall_by_class": recalls, "balanced": sum(recalls.values()) / len(recalls)}
    return result


def _result_3(result: Document) -> Document:
    return result | {"config": _config_3(result["config"])}


def _result_4(result: Document) -> Document:
    """Migrate the config. The fields that version 3 lacks are optional."""
    return result | {"config": _config_5(result["config"])}


def _result_5(result: Document) -> Document:
    """Change nothing. A `usage` without `parts` already shows that its power is that of the chip alone."""
    return result


def _model_2(model: Document) -> Document:
    """Infer the family, which version 1 did not store. Families with the same parts are read in the same way."""
    classifier = model["classifier"]
    encoder = classifier["fields"].get("encoder", {}).get("part")
    if classifier["part"] == "DenseModel":
        return model | {"family": "mlp"}
    return model | {"family": "manihd" if encoder == "ProjectionEncoder" else "lookhd"}


def _model_3(model: Document) -> Document:
    """Add an empty record of the training. Version 2 held only the classifier."""
    return model | {"record": None}


def _model_4(model: Document) -> Document:
    """Add an empty threshold. A model of version 3 always answers with a class."""
    return model | {"threshold": None}


def _manifest_2(manifest: Document) -> Document:
    """Drop the digest of the design. It does not cover the rows, so it cannot serve as a subject."""
    for entry in manifest.get("results", ()):
        entry.pop("design", None)
    return manifest


CONFIG = (_config_2, _config_3, _config_4, _config_5, _config_6)
PRESET = (_algorithm_2, _algorithm_3, _algorithm_4, _algorithm_5, _algorithm_6)
"""The migrations of a file with one table, such as an algorithm's. Such a file shares the config's versions."""
RESULT = (_result_2, _result_3, _result_4, _result_5)
MODEL = (_model_2, _model_3, _model_4)
MANIFEST = (_manifest_2,)


def build(document: Document, where: str) -> Document:
    """Migrate a `build.json`. The format has only one version, but a bitstream's file contains a result."""
    document = upgraded(document, (), where)
    if isinstance(document.get("run"), dict):
        return document | {"run": upgraded(document["run"], RESULT, where)}
    return document


def without_stale_choice(config: Document, result: Document) -> Document:
    """Drop the hardware of an old saved config if its other keys have been edited since `result` was saved.

    Such a config has no digest of its keys, so only the result beside it can show an edit.
    """

    def other_keys(tables: Document) -> Document:
        workload = {key: value for key, value in tables["workload"].items() if key not in PATH_KEYS}
        return tables | {"workload": workload, "format_version": None}

    with contextlib.suppress(LookupError, TypeError, AttributeError):  # Validation reports the error later.
        is_older = result["format_version"] == config["format_version"] < _GUARDED
        is_the_runs = config["hardware"] == result["config"]["hardware"]
        if is_older and is_the_runs and other_keys(config) != other_keys(result["config"]):
            return config | {"hardware": {}}
    return config


def with_its_choice(config: Document, digest: Callable[[Document], str]) -> Document:
    """Drop `chosen_for` from an old saved config if its other keys are unedited.

    The migration to version 6 changes some of those keys, and the chosen hardware must survive that.
    """
    chosen = config.get("chosen")
    if not (whole_device.is_earlier(config) and isinstance(chosen, dict) and "chosen_for" in chosen):
        return config
    others = copy.deepcopy({key: table for key, table in config.items() if key != "chosen"})
    with contextlib.suppress(InputError):  # Validation reports the error later.
        if digest(upgraded(others, CONFIG[: CONFIG.index(_config_6)], "the config")) == chosen["chosen_for"]:
            return config | {"chosen": {key: value for key, value in chosen.items() if key != "chosen_for"}}
    return config


def platforms_as_costed(platform: Platform) -> Iterator[Platform]:
    """Yield the platforms that a result may have been estimated with. Version 2 ignored a board's clock and UART."""
    yield platform
    yield platform.model_copy(update={"board": None})


AS_TRAINED: tuple[dict[str, str], ...] = (
    {"algorithm.retraining": "plain"},
    {"workload.split": "random"},
    {"algorithm.retraining": "plain", "workload.split": "random"},
)
"""The keys to try when a model without a record is trained again. They turn off the later corrections."""
CORRECTED_SINCE = (
    "this model was trained before archsim guarded against data leakage and against retraining that lowers accuracy, "
    "so its accuracy may be wrong; to train a corrected model, run `archsim simulate` on its config.toml"
)

Loader = Callable[[Workload], Dataset | None]


def has_other_rows(config: Document, workload: Workload, features_fingerprint: str | None, load: Loader) -> bool:
    """For a config without a fingerprint, return whether its rows differ from those of its saved result."""
    if config.get("format_version", _GUARDED) >= _GUARDED or workload.path is None:
        return False
    # The result's fingerprint covers the features, so it cannot be compared if a safeguard has changed them.
    unsplit = workload if workload.group or workload.time else workload.model_copy(update={"split": "random"})
    dataset = load(unsplit)
    return dataset is not None and not dataset.safeguards and dataset.fingerprint != features_fingerprint


def corrections(config: Document, workload: Workload, load: Loader) -> Iterator[str]:
    """Yield a note if the safeguards against data leakage change an old config's result."""
    version = config.get("format_version", _GUARDED)
    dataset = load(workload) if version < _GUARDED else None
    if dataset and dataset.safeguards:
        yield (
            f"this config has format version {version}, whose results could be wrong, so it now "
            f"gives another model and accuracy than when it was saved: {'; '.join(dataset.safeguards)}"
        )
