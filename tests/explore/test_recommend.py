import pytest

from archsim.schema.goal import Goal
from archsim.schema.study import Design
from archsim.studies.explore import diagnostics, recommend
from archsim.studies.explore.costs import Costs
from archsim.studies.explore.trial_designs import Found


def design(joules, accuracy, trial=0, platform="kc705", **settings):
    names = {"trial": trial, "algorithm": "lookhd", "platform": platform, "settings": settings, "status": "dominated"}
    return Design(energy_per_query_j=joules, validation_accuracy=accuracy, **names)


def found(accuracy, platform="kc705", **parts):
    """Every part may be half or twice what it is said to be."""
    ranges = {"energy_per_query_j": {part: (joules / 2, joules * 2) for part, joules in parts.items()}}
    row = design(sum(parts.values()), accuracy, platform=platform)
    return Found(row, None, None, None, Costs(hardware={}, metrics={}, energy_ranges_j=ranges))


def test_the_knee_is_the_bend_among_the_designs_worth_having():
    front = [design(0.001, 0.1), design(1, 0.88), design(2, 0.90), design(3, 0.95), design(100, 0.96)]
    assert recommend.knee(Goal(), front) == 3


@pytest.mark.parametrize(
    ("accuracies", "knee"), [((0.95, 0.96), 0), ((0.3, 0.96), 0), ((0.9, 0.901, 0.96), 0), ((0.2, 0.5, 0.96), 1)]
)
def test_the_knee_is_never_the_dearest(accuracies, knee):
    front = [design(2**place, accuracy) for place, accuracy in enumerate(accuracies)]
    assert recommend.knee(Goal(), front) == knee


def best(front, constants=(0.1,), noise=0.001, **keys):
    return recommend.best(Goal(**keys), front, constants, [noise] * len(front))


def test_best_gives_up_a_point_and_half_a_point_for_each_halving():
    assert best([design(20, 0.95), design(80, 0.969)]).place == 0
    assert best([design(20, 0.95), design(40, 0.966)]).place == 1
    # Less half a point for each doubling, they score 88, 94, 94.6, 95.3 and 95.
    front = [design(1, 0.88), design(2, 0.945), design(4, 0.956), design(8, 0.968), design(64, 0.98)]
    assert best(front) == (2, 3, [2])
    assert best(front, noise=0.004).contenders == [1, 2, 3]
    assert best(front, tolerance=0) == (4, 4, [4])


def test_best_is_no_classifier_that_hardly_beats_a_constant_answer():
    front = [design(1, 0.981), design(4, 0.995), design(8, 0.997)]
    assert [best(front, [constant]).place for constant in (0.5, 0.98)] == [0, 1]


@pytest.mark.parametrize(
    ("rival", "robust"),
    [
        (found(0.95, logic=1.1, static=1.1), True),  # Dearer in every part, whatever the coefficients.
        (found(0.95, logic=0.5, static=2.0), False),  # 2 x 0.5 + 2 / 2 is less than 2 x 1 + 1 / 2.
        (found(0.95, logic=0.9, static=2.0), True),  # 2 x 0.9 + 2 / 2 is not.
        (found(0.85, logic=0.5, static=2.0), True),  # Less accurate, so it beats nothing.
        (found(0.95, "zcu104", logic=3.9, static=3.9), False),  # Its own coefficients: 7.8 / 2 is less than 2 x 2.
        (found(0.95, "zcu104", logic=4.1, static=4.1), True),
    ],
)
def test_a_point_is_robust_unless_some_coefficients_let_a_rival_beat_it(rival, robust):
    point = found(0.9, logic=1.0, static=1.0)
    assert recommend.robust(Goal(), point, [point, rival]) is robust


def test_hypervolume_by_trial_is_as_worked_by_hand():
    designs = [design(100, 0.95, trial=1), design(1, 0.9, trial=2), design(10, 0.925, trial=4)]
    # Scaled to (1, 0), (0, 1) and (0.5, 0.5), they add 0.11, 0.10 and 0.25.
    expected = [volume / 0.46 for volume in (0, 0.11, 0.21, 0.21, 0.46)]
    assert diagnostics.hypervolume_by_trial(Goal(), designs, designs, 5) == pytest.approx(expected)


def test_importance_goes_to_the_key_that_matters_for_each_objective():
    designs = [design(size, {"a": 0.8, "b": 0.9}[kind], size=size, kind=kind) for size in range(1, 9) for kind in "ab"]
    shares = diagnostics.importance(Goal(), designs)
    assert shares["energy_per_query_j"]["size"] > 0.95
    assert shares["validation_accuracy"]["kind"] > 0.95


def test_best_has_learned_something_on_every_workload():
    def on_both(joules, easy, skewed):
        parts = {"easy": design(joules, easy), "skewed": design(joules, skewed)}
        return design(joules, (easy + skewed) / 2).model_copy(update={"by_workload": parts})

    front = [on_both(1, 0.96, 0.975), on_both(8, 0.96, 0.99)]
    assert [best(front, constants).place for constants in ([0.1, 0.1], [0.1, 0.97])] == [0, 1]
