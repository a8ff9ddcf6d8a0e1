"""Digests of everything that a stored result depends on, including archsim's own code."""

import fnmatch
import functools
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from archsim import catalog
from archsim.algorithms import registry
from archsim.datasets.load import load, nominal_shape
from archsim.plugin.algorithm import Algorithm
from archsim.run.settings import Config
from archsim.schema.workload import Workload

TRAINING_REVISION = 2
"""Increase this whenever the same keys and rows start to train a different model. Stored trainings then expire."""

CANNOT_CHANGE_A_COST = ("api", "cli", "reporting", "targets/activity", "targets/bitstream", "targets/cosim")
"""The packages that only ask for costs, check them or show them. The digest covers every other file, even a new one."""

LEFT_OUT = (
    *(f"archsim/{package}/*" for package in CANNOT_CHANGE_A_COST),
    "archsim/data/*",  # A wheel keeps the data folders here. They are counted under their own names.
    *("*/__pycache__/*", "*/.*", "*~"),  # Python and editors leave these files behind.
)

_LABELS = {"name", "description", "sources"}


def digest(*parts: Any) -> str:
    """Return sixteen hex digits that change when any of `parts` does. A part is plain data or a settings table.

    A table's name, description and sources are left out. So are its keys that have their default values, so that a
    later release can add a key without changing the digests of stored work. A plug-in's table also stands for the
    plug-in's source, as nothing else tells when that trains or costs differently.
    """

    def table(model: BaseModel) -> list[Any]:
        keys = model.model_dump(mode="json", exclude=_LABELS, exclude_defaults=True)
        return [type(model).__name__, keys, *(_plugin_code(type(model)) if isinstance(model, Algorithm) else ())]

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=table).encode()).hexdigest()[:16]


@functools.cache
def _plugin_code(kind: type[Algorithm]) -> list[str]:
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in registry.source_files(kind)]


def data(workload: Workload) -> str:
    """Return a digest of the rows and their split. Renaming or moving the file does not change it."""
    if (dataset := load(workload, 0)) is None:
        return digest(repr(nominal_shape(workload)), workload.assumed_update_rate)
    arrays = (array for rows in (dataset.train, dataset.validation, dataset.test) for array in (rows.x, rows.y))
    cuts = [repr(part) for part in (dataset.windowing, workload.folds) if part]
    # Other seeds may draw a duplicate row that this seed does not.
    cuts += ["copies"] if dataset.copies is not None else []
    return digest([hashlib.sha256(array.tobytes()).hexdigest() for array in arrays], *cuts)


def setup(config: Config) -> str:
    """Return a digest of everything that a cost depends on, apart from the model."""
    tables = config.platform, config.hardware, config.preset_hardware, config.simulation, config.usage
    # The digest of the data leaves the sample rate out, as no training depends on it.
    dataset = load(config.workload, config.algorithm.seed) if config.workload.window else None
    rate_hz = dataset.windowing.rate_hz if dataset and dataset.windowing else None
    # The tables include the parts' names, because a result's notes quote them.
    parts = config.sensor.table(), config.radio.table()
    return digest(costing_code(), *tables, *parts, rate_hz)


@functools.cache
def costing_code() -> str:
    """Return a digest of every source file that can change a cost. Stored costs expire when it changes.

    Any edit counts, as estimating again is cheap and a version number would miss the edits between installs from git.
    """
    return sources(source_folders())


def source_folders() -> dict[str, Path]:
    """Return the folders of code and data that costs come from, under machine-independent names."""
    data = {name: catalog.data_root() / name for name in ("platforms", "workloads")}
    return {"archsim": Path(catalog.__file__).parent, **data}


def sources(folders: Mapping[str, Path]) -> str:
    """Return a digest of the names and contents of all files under `folders`, apart from `LEFT_OUT`."""
    contents, left_out = {}, re.compile("|".join(map(fnmatch.translate, LEFT_OUT)))
    for label, folder in folders.items():
        for path in folder.rglob("*"):
            name = f"{label}/{path.relative_to(folder).as_posix()}"
            if not left_out.match(name) and path.is_file():
                # Git may check the same file out with either line ending.
                contents[name] = hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()
    return digest(contents)
