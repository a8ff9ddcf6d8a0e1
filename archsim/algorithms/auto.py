"""The keys of `auto` and the candidates that it tries. `studies.auto` makes the choice."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import Field

from archsim import catalog, files
from archsim.algorithms import registry
from archsim.plugin.algorithm import Algorithm
from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.base import validate
from archsim.schema.limits import MAX_DIM


class Auto(AlgorithmKeys):
    """Tries several classifiers and keeps the best on validation rows.

    Each key is passed on to the candidates that have it.
    """

    family: Literal["auto"] = "auto"
    """Selects the automatic choice among several classifiers."""
    dim: int | None = Field(None, ge=1, le=MAX_DIM)
    """The dimension D of every HDC candidate. If it is not set, each candidate keeps its own."""
    learning_rule: Literal["paper", "gradient"] | None = None
    """Tries only the candidates that use this learning rule. If it is not set, all candidates are tried."""

    def candidates(self) -> list["Candidate"]:
        rules = {"paper": _BY_PAPER, "gradient": _BY_GRADIENT}
        return [each for each in CANDIDATES if self.learning_rule is None or each in rules[self.learning_rule]]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A preset with a few keys changed."""

    preset: str
    keys: Mapping[str, Any] = field(default_factory=dict)

    def but(self, **keys: Any) -> "Candidate":
        """Return a copy with `keys` changed. A key that is None goes back to the preset's value."""
        return replace(self, keys={key: value for key, value in {**self.keys, **keys}.items() if value is not None})

    def algorithm(self, auto: Auto) -> Algorithm:
        """Return the candidate's algorithm, with the user's keys applied where it has them."""
        given = auto.model_dump(exclude={"name", "family", "description", "learning_rule"}, exclude_none=True)
        table = files.read_toml(catalog.locate("algorithm", self.preset))
        kind = registry.load(table["family"])
        keys = {key: value for key, value in {**table, **self.keys, **given}.items() if key in kind.model_fields}
        return validate(kind, keys, "algorithm")

    def __str__(self) -> str:
        keys = ", ".join(f"{key}={value}" for key, value in self.keys.items())
        return f"{self.preset} with {keys}" if keys else self.preset


_KERNEL = Candidate("manihd", {"scaling": "standard"})

_HDC = (
    # This candidate has smooth boundaries, which noisy labels disturb least.
    _KERNEL.but(projection="none", bandwidth=0.9, margin=0.25),
    # These two are nearly linear. The second, with the larger residual, allows more curvature.
    _KERNEL.but(projection="lda", residual=0.3, bandwidth=0.8, margin=0.3),
    _KERNEL.but(projection="lda", residual=0.5, ridge=0.03),
    # This candidate has sharp boundaries.
    _KERNEL.but(projection="none", margin=0.07),
    # This candidate puts thresholds on single features, whatever their distribution.
    Candidate("lookhd", {"classes_per_vector": 1, "levels": 16, "quantizer": "equalized", "margin": 0.12}),
)
_BY_GRADIENT = (
    # This candidate learns its matrix, and so can have boundaries of any shape.
    Candidate("manihd-trained", {"scaling": "standard", "dim": 256, "input_bits": 8, "epochs": 20}),
    # This candidate puts thresholds on single features, and learns its tables.
    Candidate("lookhd-trained", {"levels": 8, "quantizer": "equalized", "dim": 128, "epochs": 15}),
)
_DENSE = (Candidate("linear"), Candidate("mlp"))
_BY_PAPER = (*_HDC, *_DENSE)

CANDIDATES = (*_HDC, *_BY_GRADIENT, *_DENSE)
"""The candidates in order of preference.

HDC that a device can train comes first, starting with the candidate that is least likely to overfit.
"""
