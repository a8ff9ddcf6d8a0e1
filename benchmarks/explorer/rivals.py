"""Searches over the ground truth. Each returns the best designs it has seen, as (log energy, error), by training."""

import itertools
import math

import numpy as np
import optuna

from archsim.evaluate import functional
from archsim.explorer.acquisition import seen
from archsim.explorer.sampler import FrontSampler
from archsim.explorer.space import Setting
from archsim.fpga import run as fpga
from archsim.fpga.choose import LUT_SHARE
from archsim.fpga.space import Space, useful_lanes
from archsim.schema.study import NEAR_BEST
from benchmarks.explorer.truth import Truth

Found = list[list[tuple[float, float]]]

_GREEDY_WEIGHTS = (0.5, 0.2, 0.8, 0.05, 0.35, 0.65, 0.95)
_POPULATION = 20
_PATIENCE = 20
"""An Optuna sampler that keeps proposing trained settings is stopped after this many times the budget."""


def explorer(truth: Truth, budget: int, seed: int) -> Found:
    sampler = FrontSampler(truth.plan.space, truth.plan.study, seed)
    for number in range(budget):
        sampler.results[number] = seen(truth.plan.study, [truth.values(sampler.propose(number))])
    return [[truth.point(setting)] for setting in sampler.settings.values()]


def random(truth: Truth, budget: int, seed: int) -> Found:
    settings = list(truth.error)
    return [[truth.point(settings[index])] for index in np.random.default_rng(seed).permutation(len(settings))[:budget]]


def greedy(truth: Truth, budget: int, seed: int) -> Found:
    """Try every value of one key, keep the best, and go on to the next key; for one trade-off after another."""
    rng, lengths = np.random.default_rng(seed), truth.plan.space.lengths("lookhd")
    tried: dict[Setting, None] = {}

    def cost(places: tuple[int, ...], weight: float) -> float:
        tried[Setting("lookhd", places)] = None
        log_energy, error = truth.point(Setting("lookhd", places))
        return weight * log_energy / math.log(10) + (1 - weight) * error / NEAR_BEST

    for turn, weight in enumerate(itertools.cycle(_GREEDY_WEIGHTS)):
        if turn % len(_GREEDY_WEIGHTS) == 0:
            places = tuple(rng.integers(lengths).tolist())
        before = None
        while places != before:
            before = places
            for axis in rng.permutation(len(lengths)):
                line = ((*places[:axis], place, *places[axis + 1 :]) for place in range(lengths[axis]))
                places = min(line, key=lambda places, weight=weight: cost(places, weight))
        if len(tried) >= budget:
            break
    return [[truth.point(setting)] for setting in list(tried)[:budget]]


def tpe(truth: Truth, budget: int, seed: int) -> Found:
    sampler = optuna.samplers.TPESampler(seed=seed)
    return _with_optuna(truth, budget, sampler, lambda _trial, setting: truth.point(setting))


def joint_nsga(truth: Truth, budget: int, seed: int) -> Found:
    """Hardware keys are genes like any other. More hardware under a setting that is already trained is free."""
    spaces: dict[Setting, Space] = {}

    def point(trial: optuna.Trial, setting: Setting) -> tuple[float, float] | None:
        if setting not in spaces:
            config = truth.config(setting)
            spaces[setting] = fpga.space(
                config, "inference", functional.assumed(config.workload, config.algorithm).trace
            )
        space = spaces[setting]

        def lanes(key: str, extent: int) -> int:
            wanted = extent ** trial.suggest_float(key, 0, 1)
            return min(useful_lanes(extent), key=lambda count: abs(count - wanted))

        hardware = dict(space.variants[int(trial.suggest_float("structure", 0, 0.999) * len(space.variants))])
        hardware |= {key: lanes(key, extent) for key, extent in space.family.extents(hardware).items()}
        hardware["window"] = lanes("window", hardware["encode_window"])
        hardware["input_lanes"] = lanes("input_lanes", space.family.features)
        hardware |= {"fifo_depth": 2 ** trial.suggest_int("fifo", 1, 5), "clock_mhz": space.platform.clock_mhz}
        design = space.design(hardware)
        if design is None or not design.fits or design.resources.lut > LUT_SHARE * space.platform.budget.lut:
            return None
        return math.log(design.energy(design.cycles).total_j / space.trace.queries), truth.error[setting]

    return _with_optuna(truth, budget, optuna.samplers.NSGAIISampler(population_size=_POPULATION, seed=seed), point)


def _with_optuna(truth: Truth, budget: int, sampler: optuna.samplers.BaseSampler, point) -> Found:
    """A setting that is proposed again costs no training."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * 2)
    found: Found = []
    trained: set[Setting] = set()
    for _ in range(_PATIENCE * budget):
        trial, axes = study.ask(), truth.plan.space.axes["lookhd"]
        setting = Setting("lookhd", tuple(trial.suggest_int(key, 0, len(values) - 1) for key, values in axes.items()))
        if setting not in trained:
            if len(trained) == budget:
                break
            trained.add(setting)
            found.append([])
        values = point(trial, setting)
        trial.set_constraint("fits", float(values is None))
        study.tell(trial, values or (0.0, 1.0))
        found[-1] += [values] if values else []
    return found


SEARCHES = {
    "archsim": explorer,
    "Random search": random,
    "Greedy, one key at a time": greedy,
    "NSGA-II over the joint space": joint_nsga,
    "Optuna's TPE": tpe,
}
