"""The designs that the report already links to. They compete with each new search, which can miss them."""

from dataclasses import dataclass

from archsim import files
from archsim.run.config import resolve
from benchmarks import sections
from benchmarks.fronts.entries import entry


@dataclass(frozen=True)
class Linked:
    """A saved design, with the fields that the report reads from a search's designs."""

    algorithm: str
    trial: str
    settings: dict
    hardware: dict
    energy_per_query_j: float
    validation_accuracy: float
    test_accuracy: float
    test_by_seed: list[float]
    lut: int


def designs(workload, study_of):
    """Yield the workload's saved designs of the algorithms in `study_of`, trained and estimated again."""
    for path in sorted(sections.REPORTS.glob(f"fronts/{workload}-*.toml")):
        keys = files.read_toml(path)["algorithm"]
        if (name := keys["name"]) not in study_of:
            continue
        space, found = study_of[name].space | study_of[name].space_of.get(name, {}), entry(resolve(path))
        dotted = {f"algorithm.{key}": value for key, value in keys.items()}
        yield Linked(
            algorithm=name,
            trial=path.stem.rpartition("-")[2],
            settings={key: value for key, value in dotted.items() if len(space.get(key, ())) > 1},
            hardware=found.inference.hardware,
            energy_per_query_j=found.joules,
            validation_accuracy=found.validations[0],
            test_accuracy=found.tests[0],
            test_by_seed=found.tests,
            lut=found.inference.resources.lut,
        )
