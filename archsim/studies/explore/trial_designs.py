"""Turning the stored record of a trial into its designs, which become the rows of `trials.csv`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

from archsim.plugin.algorithm import Algorithm
from archsim.run.settings import Config
from archsim.schema.goal import Goal
from archsim.schema.metrics import ACCURACY, BALANCED, Values
from archsim.schema.study import Design, Status
from archsim.studies.explore.costs import Costs
from archsim.studies.explore.plan import Plan, Target
from archsim.studies.explore.space import Setting
from archsim.studies.explore.trial_job import Record
from archsim.studies.learned import Learned
from archsim.targets.search.designs import asks_only_for_energy, hardware_goal


@dataclass(frozen=True, eq=False)
class Found:
    """A design that fits its platform: its row, and what is needed to write its config file."""

    row: Design
    algorithm: Algorithm
    target: Target
    learned: Learned
    costs: Costs
    goal: list[str] | None = None
    """The objectives and constraints that influenced the choice of its hardware."""
    members: dict[str, "Found"] = field(default_factory=dict)
    """In a study of several workloads, the design for each workload. Only these members have configs."""

    def with_row(self, **fields: Any) -> Self:
        return replace(self, row=self.row.model_copy(update=fields))

    def with_members(self, members: dict[str, "Found"]) -> Self:
        return replace(self, members=members).with_row(by_workload={name: each.row for name, each in members.items()})

    @property
    def config(self) -> Config:
        """The design's config, which fixes the hardware of each phase that was estimated."""
        return replace(self.target.config, algorithm=self.algorithm).with_chosen(self.costs.hardware, self.goal)

    def tables(self, fingerprint: str | None) -> dict[str, dict[str, Any]]:
        """Return the tables of the design's config file."""
        return self.config.tables(fingerprint)


def rows(plan: Plan, number: int, setting: Setting, record: Record) -> Iterator[Found | Design]:
    """Yield a row for each design, and one for each target without a design. None is marked as on the front yet."""

    def row(target: Target | None, status: Status, **fields: Any) -> Design:
        return Design(
            trial=number,
            algorithm=setting.algorithm,
            platform=target and target.config.platform.name,
            input=target and target.config.input,
            settings=plan.space.values(setting) | (target.values if target else {}),
            status=status,
            **fields,
        )

    if record.error:
        yield row(None, "failed", reason=record.error)
        return
    algorithm, learned, listed = (
        plan.algorithm(setting),
        record.learned or record.assumed,
        list[tuple[Any, Any, Costs]](),
    )
    for key, target in plan.keyed_targets(setting.algorithm).items():
        offer = record.offers[key]
        if learned is None or not offer.designs:
            yield row(target, "does not fit" if offer.misfit else "failed", reason=offer.misfit or offer.error)
            continue
        for costs in offer.designs:
            # Two listed values can give one design, as when both are more lanes than there is work for.
            if (target.config.platform, target.config.usage, costs) in listed:
                continue
            listed.append((target.config.platform, target.config.usage, costs))
            values: dict[str, Any] = {
                **costs.metrics,
                ACCURACY: learned.accuracy and learned.accuracy.validation,
                "model_bytes": learned.model_bytes,
            }
            values[BALANCED] = learned.accuracy and learned.accuracy.balanced_validation
            standing_now = standing(plan.study, values | {"in_training": costs.in_training})
            if record.assumed:
                standing_now["reason"] += ", so it was not trained"
            hardware = costs.hardware.get("inference", {})
            design = row(target, hardware=hardware, in_training=costs.in_training, **standing_now, **values)
            yield Found(design, algorithm, target, learned, costs, _deciding(plan.study, design.queries_per_s))


def standing(goal: Goal, values: Values) -> dict[str, Any]:
    """Return the `status` and `reason` of a design that is not yet known to be on the front."""
    missed, in_inference = goal.missed(values), goal.missed({**values, "in_training": {}})
    said = [key if key in in_inference else f"{key} in training" for key in missed]
    return {"status": "infeasible" if missed else "dominated", "reason": "misses " + " and ".join(said) if said else ""}


def _deciding(study: Goal, rate: float | None) -> list[str] | None:
    goal = hardware_goal(study)
    objectives = [] if asks_only_for_energy(rate, goal) else goal.objectives
    return [*objectives, *goal.constraints] or None
