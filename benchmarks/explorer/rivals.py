"""The searches that the report compares. Each yields settings, and reads their results from the ground truth."""

import itertools
import math
from functools import partial

import numpy as np

from archsim.schema.goal import NEAR_BEST, Goal
from archsim.studies.explore import pareto, samplers
from archsim.studies.explore.chooser import LAG, score
from archsim.studies.explore.space import Setting

_GREEDY_WEIGHTS = (0.5, 0.2, 0.8, 0.05, 0.35, 0.65, 0.95)


def sampled(name, truth, seed, helped=False):
    """Run a sampler as `explore` does. If `helped`, it gets each result at once, and knows which accuracies count."""
    floor = 1 - truth.front[:, 1].min() - NEAR_BEST * pareto.REFERENCE
    goal = Goal(constraints={"min_validation_accuracy": float(floor)} if helped else {})
    chooser = samplers.chooser(name, truth.plan.space, goal, seed, lag=1 if helped else LAG)
    for number in range(len(truth.measured)):
        setting = chooser.propose(number)
        chooser.results[number] = score(goal, [truth.values(setting)])
        yield setting


def greedy(truth, seed):
    """Yield the settings of a greedy search: try every value of one key, keep the best, and go on to the next key.

    The search repeats for one weighting of energy against error after another.
    """
    rng, lengths, tried = np.random.default_rng(seed), truth.plan.space.lengths("lookhd"), set()

    def cost(weight, setting):
        log_energy, error = truth.point(setting)
        return weight * log_energy / math.log(10) + (1 - weight) * error / NEAR_BEST

    for turn, weight in enumerate(itertools.cycle(_GREEDY_WEIGHTS)):
        if turn % len(_GREEDY_WEIGHTS) == 0:
            places = tuple(rng.integers(lengths).tolist())
        before = None
        while places != before:
            before = places
            for axis in rng.permutation(len(lengths)):
                moved = ((*places[:axis], place, *places[axis + 1 :]) for place in range(lengths[axis]))
                line = [Setting("lookhd", each) for each in moved]
                yield from (setting for setting in line if setting not in tried)
                tried.update(line)
                places = min(line, key=partial(cost, weight)).places


SEARCHES = {
    "`gp`": partial(sampled, "gp"),
    "`optuna-gp`": partial(sampled, "optuna-gp"),
    "`optuna-gp`, helped": partial(sampled, "optuna-gp", helped=True),
    "`tpe`": partial(sampled, "tpe"),
    "`tpe`, helped": partial(sampled, "tpe", helped=True),
    "`nsga2`": partial(sampled, "nsga2"),
    "`nsga2`, helped": partial(sampled, "nsga2", helped=True),
    "`random`": partial(sampled, "random"),
    "Greedy": greedy,
}
