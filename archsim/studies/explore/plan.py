"""The plan of a study: its settings and targets, and the keys under which its work is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from archsim.datasets.load import load
from archsim.plugin.algorithm import Algorithm
from archsim.run.config import override
from archsim.run.settings import Config
from archsim.schema.study import Study
from archsim.studies import digests
from archsim.studies.digests import digest
from archsim.studies.explore import cuts, input_keys
from archsim.studies.explore.space import Setting, Space
from archsim.targets.search.designs import hardware_goal


@dataclass(frozen=True)
class Target:
    """A platform with one value of each listed key that is not an `algorithm` key. Other hardware keys are searched."""

    config: Config
    values: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    space: Space
    targets: Mapping[str, list[Target]]
    """The targets of each algorithm, by its name."""
    fingerprint: str | None
    """The fingerprint of the workload's rows, or None if only their shape is known."""
    notes: list[str]
    validation_rows: int
    offered: input_keys.Offered
    file_fingerprint: str | None
    """The `workload.fingerprint` of the configs that the study saves."""
    constant_accuracy: float
    """The accuracy of always answering the most common class, on the training rows."""
    members: tuple["Plan", ...] = ()
    """In a study of several workloads, the plan of each. They share this one's `space`."""
    lacking: frozenset[tuple[str, str]] = frozenset()
    """The algorithms and keys of that space which do not apply to this workload."""

    @property
    def parts(self) -> tuple["Plan", ...]:
        """A plan for each workload."""
        return self.members or (self,)

    def at(self, setting: Setting) -> "Plan":
        """Return the plan of one workload for the rows that `setting` trains on, which depend on its window and hop."""
        cut = cuts.of(self._own_values(setting))
        if not cut:
            return self
        key = repr(cut)
        if key not in self._by_cut:
            self._by_cut[key] = self._cut(cut)
        return self._by_cut[key]

    def parts_at(self, setting: Setting) -> list["Plan"]:
        return [part.at(setting) for part in self.parts]

    @cached_property
    def _by_cut(self) -> dict[str, "Plan"]:
        return {}

    def _cut(self, cut: cuts.Cut) -> "Plan":
        workload = override(self.base, cut).workload
        targets = {
            name: [replace(target, config=replace(target.config, workload=workload)) for target in own]
            for name, own in self.targets.items()
        }
        dataset = load(workload, self.base.algorithm.seed)
        assert dataset is not None, "a window needs rows"
        config = freest([own[0].config for own in targets.values()])
        return replace(
            self,
            targets=targets,
            fingerprint=dataset.fingerprint,
            validation_rows=len(dataset.validation),
            offered=self.offered.recounted(config),
        )

    @property
    def constant_accuracies(self) -> list[float]:
        return [part.constant_accuracy for part in self.parts]

    @property
    def workload_name(self) -> str:
        return ", ".join(part.base.workload.name for part in self.parts)

    @property
    def base(self) -> Config:
        return next(iter(self.targets.values()))[0].config

    @property
    def inputs(self) -> dict[str, str]:
        """For each platform, the link that brings the queries, or the links that are tried."""
        links: dict[str, dict[str, None]] = {}
        for config in (target.config for targets in self.targets.values() for target in targets):
            links.setdefault(config.platform.name, {})[config.input] = None
        return {platform: " or ".join(names) for platform, names in links.items()}

    def algorithm(self, setting: Setting) -> Algorithm:
        config = override(self.targets[setting.algorithm][0].config, self._own_values(setting))
        return self.offered.fitted(config.algorithm)

    def _own_values(self, setting: Setting) -> dict[str, Any]:
        values = self.space.values(setting)
        return {key: value for key, value in values.items() if (setting.algorithm, key) not in self.lacking}

    def keyed_targets(self, algorithm: str) -> dict[str, Target]:
        """Return an algorithm's targets, by the keys under which their costs are stored."""
        return self._keyed_targets[algorithm]

    @cached_property
    def rows_key(self) -> str:
        return digests.data(self.base.workload)

    @cached_property
    def data_key(self) -> str:
        if self.members:
            return digest([member.data_key for member in self.members])
        return digest(self.rows_key, digests.TRAINING_REVISION)

    def has_rows_of(self, data_key: str) -> bool:
        """Return whether a study with that `data_key` ran on these workloads, or on one of them."""
        return data_key in (self.data_key, *(member.data_key for member in self.members))

    def training_key(self, algorithm: Algorithm) -> str:
        """Return the key under which a training is stored. Two trainings with one key must come out the same."""
        return digest(self.data_key, algorithm)

    @cached_property
    def platform_keys(self) -> dict[str, str]:
        platforms = [target.config.platform for targets in self.targets.values() for target in reversed(targets)]
        return {platform.name: digest(platform, digests.costing_code()) for platform in platforms}

    @cached_property
    def key(self) -> str:
        """The key under which the study is stored. Its number of trials, its sampler and its seed are no part of it."""
        if self.members:
            return digest([member.key for member in self.members], self.study.constraints)
        algorithms = {name: self.training_key(targets[0].config.algorithm) for name, targets in self.targets.items()}
        targets = {name: list(keyed) for name, keyed in self._keyed_targets.items()}
        return digest(list(algorithms.items()), targets, self.space.axes, self.study.objectives, self.study.constraints)

    @cached_property
    def _keyed_targets(self) -> dict[str, dict[str, Target]]:
        question = hardware_goal(self.study), self.study.uses("training_energy_j")
        return {
            name: {digest(question, digests.setup(target.config)): target for target in targets}
            for name, targets in self.targets.items()
        }


def freest(configs: list[Config]) -> Config:
    """Return the config whose algorithm has the fewest fixed keys."""
    return min(configs, key=lambda config: len(config.algorithm.fixed_keys))
