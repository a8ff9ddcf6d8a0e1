import math

import numpy as np

from archsim.schema.goal import Goal
from archsim.studies.explore import pareto
from archsim.studies.explore.chooser import LAG, Score, score
from archsim.studies.explore.gp_chooser import GpChooser, expected_saving
from archsim.studies.explore.space import Space

SPACE = Space({"toy": {"size": [2**n for n in range(10)], "waste": list(range(1, 9)), "kind": ["a", "b", "c"]}})


def values(setting):
    """Only designs with no waste and of kind b are on the front."""
    size, waste, kind = SPACE.values(setting).values()
    error = 0.1 - 0.01 * math.log2(size) + 0.03 * (kind != "b")
    return {"energy_per_query_j": size * waste, "validation_accuracy": 1 - error, "latency_s": size}


def search(goal, trials, seed=0):
    sampler = GpChooser(SPACE, goal, seed)
    for number in range(trials):
        sampler.results[number] = score(goal, [values(sampler.propose(number))])
    return list(sampler.settings.values())


def test_a_sixth_of_the_space_finds_nearly_all_of_a_known_front():
    tried = search(Goal(), 40)
    points = np.array([Goal().losses(values(setting)) for setting in tried])
    front = [SPACE.values(tried[row]) for row in pareto.undominated(points)]
    assert len(set(tried)) == 40
    # Random search would find 1.7 of the ten.
    assert sum(setting["waste"] == 1 and setting["kind"] == "b" for setting in front) >= 9


def test_the_search_keeps_to_where_the_constraints_can_be_met():
    tried = search(Goal(constraints={"max_latency_s": 8.5}), 26)
    assert sum(values(setting)["latency_s"] < 8.5 for setting in tried[16:]) >= 8


def test_a_proposal_ignores_results_that_came_in_early():
    prompt, slow = GpChooser(SPACE, Goal(), 3), GpChooser(SPACE, Goal(), 3)
    for number in range(15):
        prompt.results[number] = score(Goal(), [values(prompt.propose(number))])
        while not slow.ready(number):
            oldest = len(slow.results)
            slow.results[oldest] = score(Goal(), [values(slow.settings[oldest])])
        assert slow.propose(number) == prompt.settings[number]
    assert len(slow.results) == 15 - LAG


def test_a_vast_space_in_which_everything_fails_still_gets_fresh_proposals():
    sampler = GpChooser(Space({"toy": {key: list(range(1, 5000)) for key in "abcdef"}}), Goal(), 0)
    for number in range(14):
        sampler.propose(number)
        sampler.results[number] = Score()
    assert len(set(sampler.settings.values())) == 14


def test_a_rounding_error_in_the_costs_does_not_change_the_trials():
    def tried(error):
        sampler, rng = GpChooser(SPACE, Goal(), 0), np.random.default_rng(0)
        for number in range(20):
            own = values(sampler.propose(number))
            sampler.results[number] = score(Goal(), [{key: own[key] * (1 + error * rng.normal()) for key in own}])
        return sampler.results, sampler.settings

    assert tried(0) == tried(1e-9)


def test_further_trials_promise_less_as_the_search_goes_on():
    sampler, savings = GpChooser(SPACE, Goal(), 0), []
    for number in range(30):
        sampler.results[number] = score(Goal(), [values(sampler.propose(number))])
        savings += [expected_saving(sampler)] if number in (3, 7, 29) else []
    assert savings[0] is None and savings[1] > 1.15 > 1.02 > savings[2]
