"""Digests of all that a stored figure depends on, archsim's own code included."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from archsim.datasets.load import load, nominal_shape
from archsim.design.fabrics import fabrics
from archsim.schema.workload import Workload

TRAINING_REVISION = 1
"""Raise it when the same keys and rows come to train another model. Until then, stored trainings stay in use."""

_LABELS = {"name", "description", "sources"}


def digest(*parts: Any) -> str:
    """Names and sources are left out of a table, and so is what a later release may add with a default."""

    def table(model: BaseModel) -> list[Any]:
        return [type(model).__name__, model.model_dump(mode="json", exclude=_LABELS, exclude_defaults=True)]

    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=table).encode()).hexdigest()[:16]


def data(workload: Workload) -> str:
    """Follows the rows and their split, not the file's name."""
    if (dataset := load(workload, 0)) is None:
        return digest(repr(nominal_shape(workload)), workload.assumed_update_rate)
    arrays = (array for rows in (dataset.train, dataset.validation, dataset.test) for array in (rows.x, rows.y))
    return digest([hashlib.sha256(array.tobytes()).hexdigest() for array in arrays])


@functools.cache
def costing_code() -> str:
    """Costing again is cheap, so any change counts: a version number would miss those between installs from git."""
    root, packages = Path(__file__).parent.parent, ("hdc", "dense", "design", "fpga", "processor", "evaluate")
    paths = (path for package in packages for path in sorted((root / package).rglob("*.py")))
    return digest([path.read_text(encoding="utf-8") for path in paths], fabrics())
