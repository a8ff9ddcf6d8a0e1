"""A study's folder: `study.json`, a config file for each design that it names, and the recommended design's run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from archsim import files
from archsim.migrations.chain import upgraded
from archsim.migrations.tables import EXPLORATION
from archsim.run import run_folder as runs
from archsim.run.config import to_toml
from archsim.run.storage import swap
from archsim.run.storage.outputs import Documents
from archsim.schema.base import validate
from archsim.schema.result import Result
from archsim.schema.study import PICKS, POINTS_FOLDER, Design, Exploration

STUDY_FILE = runs.STUDY_FILE
DATABASE_FILE = "study.db"
NEAREST_FILE = "nearest.toml"
RUN_FOLDER = runs.RECOMMENDED

FILES = (
    *(STUDY_FILE, f"{POINTS_FOLDER}/trial-*-*.toml", *(f"{name}.toml" for name in PICKS), NEAREST_FILE),
    *(file.replace(".toml", "-*.toml") for file in (*(f"{name}.toml" for name in PICKS), NEAREST_FILE)),
    *(f"{RUN_FOLDER}/{name}" for name in runs.FILES),
)
"""Every file that `documents` can give, as patterns."""

D = TypeVar("D", bound=Design | None)


class SavedRun(NamedTuple):
    result: Result
    documents: Documents
    """The run's files in the study's folder, including the model."""


@dataclass(frozen=True)
class Outputs:
    exploration: Exploration
    """The study's result. Its paths are relative to the folder, so that the folder can be moved."""
    configs: dict[str, dict[str, dict[str, Any]]]
    """The tables of each config file, by the file's name."""
    recommended: SavedRun | None


def documents(outputs: Outputs) -> Documents:
    return {
        **{name: to_toml(tables) for name, tables in outputs.configs.items()},
        **(outputs.recommended.documents if outputs.recommended else {}),
        STUDY_FILE: outputs.exploration.model_dump_json(indent=2) + "\n",
    }


def load(folder: Path) -> Exploration:
    path = folder / STUDY_FILE
    swap.recover(folder)
    document = upgraded(files.read_json(path), EXPLORATION, str(path))
    return validate(Exploration, document, f"{path}: study")


def located(exploration: Exploration, folder: Path) -> Exploration:
    """Return a copy of `exploration` whose config files have absolute paths inside `folder`."""

    def moved(design: D) -> D:
        if design is not None and design.by_workload:
            return design.model_copy(
                update={"by_workload": {name: moved(own) for name, own in design.by_workload.items()}}
            )
        if design is None or design.config_file is None:
            return design
        return design.model_copy(update={"config_file": str(folder.absolute() / design.config_file)})

    shortfall = exploration.shortfall
    return exploration.model_copy(
        update={
            "front": [moved(point) for point in exploration.front],
            **{name: moved(getattr(exploration, name)) for name in PICKS},
            "shortfall": shortfall and shortfall.model_copy(update={"nearest": moved(shortfall.nearest)}),
            "designs": [moved(design) for design in exploration.designs],
        }
    )
