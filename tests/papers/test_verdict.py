import math

import pytest

from archsim.papers import claim as kinds
from archsim.papers.bench import Bench, Change
from archsim.papers.claim import Claim, Experiment, Figure
from archsim.papers.experiments import examine
from archsim.papers.trainings import Trainings, UntestableError
from archsim.papers.verdict import explains, judge

YES, SIDE, NO = "reproduced", "direction only", "not reproduced"


@pytest.mark.parametrize(
    ("kind", "claimed", "value", "verdict"),
    [
        (kinds.RATIO, 30, 20, YES),
        (kinds.RATIO, 30, 19.9, SIDE),
        (kinds.RATIO, 30, 45, YES),
        (kinds.RATIO, 30, 45.1, SIDE),
        (kinds.RATIO, 30, 1.04, NO),
        (kinds.RATIO, 1.1, 0.9, NO),  # near enough, but the other one wins
        (kinds.RATIO, 0.86, 0.2, SIDE),
        (kinds.ENERGY, 30, 15, YES),
        (kinds.ENERGY, 30, 14.9, SIDE),
        (kinds.DIMENSION, 7500, 10_000, NO),
        (kinds.DIMENSION, 7500, 1000, SIDE),
        (kinds.DIMENSION, 7500, None, NO),
        (kinds.GROWN_DIMENSION, 5700, 4000, NO),
        (kinds.ACCURACY, 95, 93.5, YES),
        (kinds.ACCURACY, 95, 93.4, NO),
        (kinds.ACCURACY, 95, 99, YES),
        (kinds.DIFFERENCE, 2.4, 1.4, YES),
        (kinds.DIFFERENCE, 2.4, 0.1, SIDE),
        (kinds.DIFFERENCE, 0.5, -0.1, NO),
        (kinds.LOSS, 0.8, -3, YES),
        (kinds.LOSS, 0.8, 1.9, NO),
        (kinds.SHARE, 83, 60, SIDE),
        (kinds.SHARE, 83, 40, NO),
        (kinds.SMALL_SHARE, 20, 2, YES),
        (kinds.EXACT, 64, 64, YES),
        (kinds.EXACT, 64, 63, NO),
        (kinds.EXACT, "DSP", "LUT", NO),
    ],
)
def test_verdicts_change_at_the_stated_tolerances(kind, claimed, value, verdict):
    assert judge(kind, claimed, Figure(value)) == verdict


def test_an_effect_within_the_seeds_spread_is_only_a_direction():
    assert [judge(kinds.GAIN, 0, Figure(value, 0.5)) for value in (0.6, 0.4, 0)] == [YES, SIDE, NO]


def test_the_majority_rate_reproduces_no_accuracy():
    assert judge(kinds.ACCURACY, 70.6, Figure(70.5, trivial=True)) == NO


@pytest.mark.parametrize(
    ("kind", "claimed", "before", "after", "noise", "expected"),
    [
        (kinds.RATIO, 100, 1, 10.1, 0, True),  # half of the gap, on a logarithmic scale
        (kinds.RATIO, 100, 1, 9.9, 0, False),
        (kinds.RATIO, 100, 1, 1001, 0, False),  # overshooting is no explanation
        (kinds.ACCURACY, 95, 93, 94, 0.5, True),
        (kinds.ACCURACY, 95, 93, 94, 1.1, False),
        (kinds.EXACT, 3, 1, 2, 0, False),
        (kinds.DIMENSION, 4000, None, 10_000, 0, False),
        (kinds.DIMENSION, 4000, None, 4000, 0, True),
    ],
)
def test_a_cause_closes_half_of_the_gap(kind, claimed, before, after, noise, expected):
    assert explains(kind, claimed, Figure(before), Figure(after), noise) is expected


def finding(measure, *suspects):
    claim = Claim("key", "text", kinds.RATIO, measure, [Change(text) for text in suspects])
    return examine(
        Experiment("lookhd-x", "Fig. 0", "", "", lambda: [claim]), claim, 30, Bench(Trainings()), quick=False
    )


def test_suspects_are_tried_until_one_explains_the_gap():
    figures = {"idle": 2.1, "right": 25}
    found = finding(
        lambda bench: Figure(40 if bench.improved else figures.get(bench.change.text, 2)), "idle", "right", "late"
    )
    assert (found.verdict, found.improved, found.improved_verdict) == (SIDE, 40, YES)
    assert found.why == "Explained by right (25x). Also tried: idle (2.1x)."


def test_changes_that_move_the_figure_are_tried_in_pairs():
    def measure(bench):
        factors = {"idle": 1, "one": 4, "other": 3, "wrong": 0.5}
        return Figure(2 * math.prod(factors.get(text, 1) for text in bench.change.text.split(" + ")))

    assert finding(measure, "idle", "one", "other").why == (
        "Explained by one + other (24x). Also tried: idle (2x); one (8x); other (6x)."
    )
    assert finding(measure, "wrong", "one").why == "Partly explained by one (8x). Also tried: wrong (1x); 1 pair."


def test_a_figure_of_other_rows_is_shown_but_not_judged():
    found = finding(lambda _: Figure(30, comparable=False), "idle")
    assert (found.obtained, found.verdict, found.trials) == (30, "cannot be tested", [])


def test_a_gap_that_no_suspect_closes_is_unexplained():
    assert finding(lambda _: Figure(0.5), "idle").why == "Unexplained. Tried: idle (0.5x)."


def test_a_lucky_first_seed_makes_no_suspect_a_cause():
    found = finding(lambda bench: Figure(30 if len(bench.seeds) == 1 else 2), "idle")
    assert [(trial.before, trial.after, trial.explains) for trial in found.trials] == [(2, 2, False)]


def test_what_is_missing_is_named():
    def measure(_bench):
        raise UntestableError("no rows of face were found")

    found = finding(measure, "idle")
    assert (found.verdict, found.obtained, found.why) == ("cannot be tested", None, "No rows of face were found.")
