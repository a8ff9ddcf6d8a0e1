"""A run's folder: `result.json`, the `config.toml` that reproduces it, and the trained model."""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from archsim import files
from archsim.datasets import named, readers
from archsim.errors import InputError
from archsim.migrations import runs as migrations
from archsim.migrations.chain import upgraded
from archsim.run import model_file, subjects
from archsim.run.config import RESULT_FILE as RESULT_FILE
from archsim.run.config import to_toml
from archsim.run.settings import Config
from archsim.run.storage import manifest, outputs, swap
from archsim.run.storage.outputs import Documents, Inputs
from archsim.schema.base import validate
from archsim.schema.result import Result
from archsim.schema.study import PICKS
from archsim.schema.workload import PATH_KEYS

CONFIG_FILE = "config.toml"
MODEL_FILE = "model.npz"
FILES = RESULT_FILE, CONFIG_FILE, MODEL_FILE
STUDY_FILE = "study.json"
RECOMMENDED = "recommended"
"""The folder in which a study keeps its recommended design, as a run."""


def documents(result: Result, model: bytes | None = None, folder: str = "") -> Documents:
    """Return the files of a run, in the subfolder `folder` if one is given."""
    own: dict[str, str | bytes] = {
        CONFIG_FILE: to_toml(result.config),
        RESULT_FILE: result.model_dump_json(indent=2) + "\n",
    }
    own |= {} if model is None else {MODEL_FILE: model}
    return {Path(folder, name).as_posix(): content for name, content in own.items()}


def run_in(folder: Path) -> Path | None:
    """Return `folder` if it holds a run, or the folder of its study's recommended design. Otherwise return None."""
    swap.recover(folder)
    if (folder / RESULT_FILE).is_file():
        return folder
    if not (folder / STUDY_FILE).is_file():
        return None
    if not (folder / RECOMMENDED / RESULT_FILE).is_file():
        pick = files.read_json(folder / STUDY_FILE).get("recommended")
        if pick in PICKS and (configs := sorted(folder.glob(f"{pick}-*.toml"))):
            raise InputError(
                f"the study in {folder} has a design for each of its workloads; give one config, such as {configs[0]}"
            )
        raise InputError(f"the study in {folder} has no recommended design; `archsim report {folder}` says why")
    return folder / RECOMMENDED


def load(folder: Path) -> Result:
    path = folder / RESULT_FILE
    swap.recover(folder)
    document = upgraded(files.read_json(path), migrations.RESULT, str(path))
    result = validate(Result, document, f"{path}: result")
    workload = manifest.relocated(result.config["workload"], path)
    return result.model_copy(update={"config": result.config | {"workload": workload}})


def inputs(configs: Iterable[Config]) -> Inputs:
    """Return every file that running `configs` reads, and the subject of the result."""
    configs = list(configs)
    paths = (path for config in configs for path in (*config.files, *named_files(config.tables())))
    return Inputs(tuple(dict.fromkeys(paths)), subject=functools.partial(subjects.of, configs))


def named_files(tables: Mapping[str, Any]) -> list[Path]:
    """Return the data files and the Liberty files that a config's tables name."""
    return [*data_files(tables["workload"]), *map(Path, tables.get("platform", {}).get("liberty", ()))]


def data_files(workload: Mapping[str, Any]) -> list[Path]:
    """Return the files and folders that a `workload` table refers to, including label files beside them."""
    given = [Path(path) for key in PATH_KEYS if (path := workload.get(key))]
    if "path" not in workload and (found := named.find(str(workload.get("name")))):
        given.append(found)
    return [path for top in given for path in ([top] if top.is_dir() else readers.involved(top))]


def saved_files(folder: Path) -> Iterator[Path]:
    """Yield the files of the results in `folder`, and the data files that they were made from."""
    for name in (name for entry in outputs.contents(folder).results for name in entry.files):
        yield (path := folder / name)
        with contextlib.suppress(InputError, LookupError):  # the file has been edited or deleted
            if path.suffix == ".toml":
                yield from data_files(manifest.relocated(files.read_toml(path)["workload"], path))
            elif path.name in (RESULT_FILE, "drift.json"):
                yield from data_files(manifest.relocated(files.read_json(path)["config"]["workload"], path))


def load_model(folder: Path) -> model_file.Saved:
    """Load the model from the folder of a run or a study, or from the model's own file."""
    folder = run_in(folder) or folder
    path = folder if folder.suffix == ".npz" and folder.is_file() else folder / MODEL_FILE
    if path.is_file():
        return model_file.load(path)
    config = folder if folder.suffix == ".toml" else folder / CONFIG_FILE
    if (folder / RESULT_FILE).is_file() and load(folder).accuracy is None:
        raise InputError(f"{folder} holds no model, as its run had no rows to train on")
    if config.is_file():
        raise InputError(
            f"{folder} holds a configuration but no trained model; make one with `archsim simulate {config} -o DIR`"
        )
    raise InputError(
        f"no saved model in {folder}; make one with `archsim simulate -o DIR`, "
        "or for a point of a study with `archsim simulate CONFIG.toml -o DIR`"
    )
