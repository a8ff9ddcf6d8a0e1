"""ManiHD's claims about accuracy, on steady data and on data that drifts."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.datasets.load import load_periods
from archsim.papers import rivals
from archsim.papers import suspects as may
from archsim.papers.bench import Bench, Change, Subject
from archsim.papers.claim import ACCURACY, DIFFERENCE, FULL_DIM, LOSS, Claim, Experiment, Figure, Panel
from archsim.papers.lookhd_accuracy import BASELINE as LOOKHD_BASELINE
from archsim.papers.measures import lead, mean_accuracy, over_seeds, partly
from archsim.papers.trainings import UntestableError
from archsim.schema.drift import Drift, DriftSettings
from archsim.studies import digests
from archsim.studies.drift.strategies import drift

SETS = ("isolet", "ucihar", "mnist", "pamap2", "face")
MLP = Subject("mlp")
MANIHD = Subject("manihd", keys={"model_bits": 1})
"""ManiHD as in the paper, with a binary model, for accuracy and cost alike. Its baseline has D=10,000."""
PLAIN = MANIHD.but(projection="none")
BASELINE = Subject("hdc", keys={"dim": FULL_DIM}, levels=LOOKHD_BASELINE.levels)

_RIVALS = {"svm": rivals.svm, "adaboost": rivals.adaboost}
_TRAIN_PERIODS = {"steel_energy": 2, "gas_drift": 0, "elec2": 0}
"""The training period of each data set. For the steel plant it is summer, as for the paper's smart home."""


def _rival(rival: str, name: str, bench: Bench) -> NDArray[np.float64]:
    return 100 * np.array(bench.study(_RIVALS[rival], MLP, name)) if rival in _RIVALS else bench.accuracy(MLP, name)


def _behind(rival: str, bench: Bench) -> Figure:
    theirs = np.mean([_rival(rival, name, bench) for name in bench.at_hand(*SETS)], axis=0)
    return over_seeds(theirs - mean_accuracy(MANIHD, SETS, bench), partly(SETS, bench))


def _fig5() -> Iterator[Claim]:
    weaker = may.BASELINE_ONE_PASS, may.NO_MANIFOLD, may.WIDE_MANIHD
    yield Claim("baseline", "ManiHD over the baseline", DIFFERENCE, partial(lead, MANIHD, BASELINE, SETS), weaker)
    text = "ManiHD without its manifold, over the baseline"
    yield Claim("plain-baseline", text, DIFFERENCE, partial(lead, PLAIN, BASELINE, SETS), weaker[::2])
    measure = partial(lead, MANIHD, PLAIN, SETS)
    yield Claim(
        "manifold", "What the manifold gains", DIFFERENCE, measure, [may.LARGER_SAMPLE, may.RESIDUAL, may.WIDE_MANIHD]
    )
    for rival, name in (("mlp", "the MLP"), ("svm", "the SVM"), ("adaboost", "AdaBoost")):
        yield Claim(f"rivals.{rival}", f"Points behind {name}", LOSS, partial(_behind, rival), weaker[1:])


def _fig5_panels(bench: Bench) -> Iterator[Panel]:
    names = bench.at_hand(*SETS)
    subjects = {"ManiHD": MANIHD, "no manifold": PLAIN, "baseline": BASELINE}
    bars = {key: {name: float(bench.accuracy(each, name).mean()) for name in names} for key, each in subjects.items()}
    bars |= {key: {name: float(_rival(key, name, bench).mean()) for name in names} for key in ("mlp", *_RIVALS)}
    errors = {key: {name: 100 - value for name, value in each.items()} for key, each in bars.items()}
    yield Panel("Errors", "data set", "test error (%)", errors)


def _drifted(name: str, bench: Bench) -> Drift:
    bench.at_hand(name)
    config = bench.config(MANIHD, name)
    # The other experiments split their rows at random, but here the periods divide them.
    periods = load_periods(config.workload.model_copy(update={"split": None}))
    keys: dict[str, Any] = {"train_period": _TRAIN_PERIODS[name], "seeds": len(bench.seeds), "label_share": 0}
    settings = DriftSettings(**keys | dict(bench.change.drift))

    key = digests.digest(digests.costing_code(), digests.data(config.workload), config.algorithm, settings)
    return bench.lab.store.remember(key, Drift, lambda: drift(config, settings, periods))


def _adaptation(name: str, bench: Bench) -> Figure:
    strategies = _drifted(name, bench).strategies
    static, adaptive = strategies["static"], strategies.get("adaptive+labels", strategies["adaptive"])
    points = 100 * (np.array(adaptive.accuracy_by_seed) - static.accuracy_by_seed)
    return over_seeds(points, f"substitute data; static {static.accuracy:.1%}, adaptive {adaptive.accuracy:.1%}")


def _unidentified(_bench: Bench) -> Figure:
    raise UntestableError("the paper does not identify its smart-home data")


def _table3() -> Iterator[Claim]:
    yield Claim("static", "Mean accuracy, static", ACCURACY, _unidentified)
    yield Claim("adaptive", "Mean accuracy, adaptive", ACCURACY, _unidentified)
    suspects = (
        Change("updates of the manifold alone, and not of the features' ranges", drift={"adapt": "manifold"}),
        Change("labels for 5% of the stream", drift={"label_share": 0.05}),
    )
    for name in _TRAIN_PERIODS:
        yield Claim(f"gain.{name}", f"Adaptive over static, {name}", DIFFERENCE, partial(_adaptation, name), suspects)


def _table3_panels(bench: Bench) -> Iterator[Panel]:
    for name in bench.at_hand(*_TRAIN_PERIODS):
        periods = _drifted(name, bench).periods
        lines = {
            strategy: dict(enumerate((100 * each.accuracy for each in periods if each.strategy == strategy), 1))
            for strategy in ("static", "adaptive")
        }
        yield Panel(name, "periods after training", "accuracy (%)", lines)


FIG5 = Experiment(
    "manihd-fig5",
    "Fig. 5",
    "Accuracy against other classifiers",
    "Values are points of test accuracy, averaged over the data sets. The paper's table of data sets is missing from "
    "its text, so MNIST and four of the LookHD paper's data sets are used. "
    "As in Fig. 6, ManiHD has a 1-bit model at D=4,000 and the baseline has "
    "D=10,000. Without its manifold ManiHD stays at D=4,000, so that the manifold is the only difference. "
    "The SVM has a Gaussian kernel, with "
    f"the better of {len(rivals.PENALTIES)} penalties on the validation rows. AdaBoost has {rivals.TREES} trees of "
    f"depth {rivals.DEPTH}. The paper's grid search was wider, so its baselines may be stronger.",
    _fig5,
    _fig5_panels,
)
TABLE3 = Experiment(
    "manihd-table3",
    "Table III",
    "Static against adaptive, on substitute data",
    "Three public data sets that drift replace the paper's smart-home data, and the gain on each is compared with the "
    "paper's gain in points. "
    "They are run as `archsim drift` runs them: an update moves the features' ranges as well as the manifold, "
    "and is kept only if it passes a check.",
    _table3,
    _table3_panels,
)
