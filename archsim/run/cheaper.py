"""Finding a design of inference that takes far less energy than a result's, but is only chosen on request."""

from typing import Any, NamedTuple

from archsim.run import functional
from archsim.run.config import override, resolve
from archsim.run.settings import Config
from archsim.schema.result import PhaseResult, Result
from archsim.schema.trace import Trace
from archsim.targets.search import keys, objective
from archsim.targets.search.designs import best
from archsim.targets.search.kinds import kind_of

_WORTH_TELLING = 2
"""The least factor by which a design must lower the energy to be suggested."""
_WORTH_ROUNDING = 1.25
_NARROW_TABLE = {"algorithm.fold_bits": 4}


class Pointer(NamedTuple):
    settings: dict[str, Any]
    """The keys that select the design, in addition to the result's own."""
    query_j: float


class Cheaper(NamedTuple):
    exact: Pointer
    """A design that gives the same answers."""
    rounded: Pointer | None
    """For a folded table, a design with fewer bits per entry. It is another model, whose accuracy is unknown."""

    @property
    def is_folded(self) -> bool:
        return "folded" in self.exact.settings.values()


def of(result: Result) -> Cheaper | None:
    """Return a much cheaper design that fits, keeps up and answers in time, or None if there is none.

    There is none if the objective is not energy. Its costs are those that `simulate` would give. Nothing is trained.
    """
    inference = result.phases["inference"]
    if inference is None or not inference.fits:
        return None
    config, model = resolve(result.config).unchosen(), result._kept.model
    if config.is_constant or objective.of(config, "inference") not in ("balanced", "energy"):
        return None
    trace = functional.to_cost(config, model or config.algorithm.assume(result.data.shape(), config.workload)).trace
    given = config.hardware.holding("inference")
    asked = (
        {f"hardware.inference.{key}": value for key, value in variant.items()}
        for variant in kind_of(config).on_request(config, trace)
        if not variant.keys() & given.keys()
    )
    found = filter(None, (_costed(config, trace, settings) for settings in asked))
    exact = min(found, key=lambda pointer: pointer.query_j, default=None)
    if exact is None or exact.query_j * _WORTH_TELLING > _query_j(inference):
        return None
    cheaper = Cheaper(exact, None)
    # A description among the notes means that `auto` chose the algorithm. Like an imported model, `auto` has no key for
    # the table's bit width.
    has_width = hasattr(config.algorithm, "fold_bits") and config.algorithm.description not in result.notes
    if cheaper.is_folded and has_width and not config.imported:
        rounded = _costed(config, trace, _NARROW_TABLE)
        if rounded and rounded.query_j * _WORTH_ROUNDING <= exact.query_j:
            return Cheaper(exact, rounded)
    return cheaper


def _costed(config: Config, trace: Trace, settings: dict[str, Any]) -> Pointer | None:
    changed = override(config, settings)
    if keys.refusal(changed, trace):
        return None
    choice = best(changed, trace, ("inference",))
    inference = choice.results["inference"]
    assert choice.usage is not None
    return Pointer(settings, _query_j(inference)) if inference.fits and not choice.usage.failing else None


def _query_j(inference: PhaseResult) -> float:
    return inference.energy_j / inference.items
