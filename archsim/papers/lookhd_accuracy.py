"""LookHD's claims about accuracy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.algorithm import Baseline, LookHD
from archsim.algorithms.levels.encoder import fit_encoder
from archsim.papers import suspects as may
from archsim.papers.bench import Bench, Subject
from archsim.papers.claim import (
    ACCURACY,
    COUNT,
    DIFFERENCE,
    EVEN_SHARE,
    EXACT,
    FULL_DIM,
    GAIN,
    GROWTH,
    LOSS,
    Claim,
    Experiment,
    Figure,
    Panel,
)
from archsim.papers.measures import accuracy, lead, over_seeds, partly
from archsim.papers.trainings import by_shape
from archsim.schema.workload import Dataset

SETS = ("isolet", "ucihar", "pamap2", "face", "extrasensory")
LOOKHD = Subject("lookhd", levels={"pamap2": 2, "face": 2})
BASELINE = Subject("hdc", levels={"ucihar": 8, "pamap2": 8}, hardware_of="lookhd")

_DIMS = (1000, 2000, 4000, 8000, FULL_DIM)
_SWEPT = ("isolet", "ucihar")
"""The paper's data sets that are small enough to be trained without subsampling."""
_SETTLED_POINTS = 0.5
_EPOCHS = 20


def _address_bits(name: str, bench: Bench) -> Figure:
    config = bench.config(BASELINE, name)
    assert isinstance(config.algorithm, Baseline)
    features, levels = by_shape(config).shape.features, config.algorithm.levels
    return Figure(float(features * np.log2(levels)), remark=f"{levels} levels for each of {features} features")


def _table1() -> Iterator[Claim]:
    for name in SETS:
        yield Claim(f"rows.{name}", f"{name}: log2 of a whole table's rows", EXACT, partial(_address_bits, name))
    for name in SETS:
        suspects = may.SAME_PEOPLE, may.BASELINE_MARGIN
        yield Claim(f"accuracy.{name}", f"{name}: accuracy", ACCURACY, partial(accuracy, BASELINE, name), suspects)


def _level_shares(algorithm: LookHD, dataset: Dataset) -> list[float]:
    inputs = algorithm.scaler(dataset.train)(dataset.train.x)
    codes = fit_encoder(algorithm, inputs, np.random.default_rng(algorithm.seed)).quantize(inputs)
    return [100 * float(np.mean(codes == level)) for level in range(algorithm.levels)]


def _rarest(quantizer: str, bench: Bench) -> NDArray[np.float64]:
    return np.array([min(shares) for shares in bench.study(_level_shares, LOOKHD.but(quantizer=quantizer), "isolet")])


def _linear(levels: int) -> Subject:
    return LOOKHD.but(quantizer="linear", levels=levels)


def _fig4() -> Iterator[Claim]:
    text = "Share of the values on the rarest of 4 equalized levels"
    yield Claim("rarest", text, EVEN_SHARE, lambda bench: over_seeds(_rarest("equalized", bench)))
    text = "That share, divided by the rarest linear level's share"
    yield Claim(
        "evener", text, GROWTH, lambda bench: over_seeds(_rarest("equalized", bench) / _rarest("linear", bench))
    )
    suspects = may.UNCOMPRESSED, may.ONE_PASS, may.PAPERS_LEVELS
    for levels in (2, 4):
        measure = partial(lead, _linear(16), _linear(levels), ["isolet"])
        yield Claim(f"linear.{levels}", f"16 linear levels over {levels}", DIFFERENCE, measure, suspects)
    measure = partial(lead, LOOKHD, _linear(16), ["isolet"])
    yield Claim("equalized", "4 equalized levels over 16 linear ones", DIFFERENCE, measure, suspects)


def _fig4_panels(bench: Bench) -> Iterator[Panel]:
    both = {quantizer: LOOKHD.but(quantizer=quantizer) for quantizer in ("linear", "equalized")}
    shares = {name: bench.study(_level_shares, subject, "isolet")[0] for name, subject in both.items()}
    bars = {name: {str(level): share for level, share in enumerate(each, 1)} for name, each in shares.items()}
    yield Panel("Use of four levels", "level", "share of the values (%)", bars)
    lines = {name: _sweep(subject, "isolet", "levels", (2, 4, 16), bench) for name, subject in both.items()}
    yield Panel("ISOLET", "levels q", "test accuracy (%)", lines, doubling=True)


def _sweep(subject: Subject, name: str, key: str, values: tuple[int, ...], bench: Bench) -> dict[float, float]:
    return {value: float(bench.accuracy(subject.but(**{key: value}), name).mean()) for value in values}


def _curves(name: str, bench: Bench) -> NDArray[np.float64]:
    """Return the validation accuracies as an array of seeds x epochs."""
    trainings = bench.trainings(LOOKHD.but(epochs=_EPOCHS), name)
    return np.asarray(np.multiply(100, [each.validation_by_epoch for each in trainings]))


def _settling(bench: Bench) -> Figure:
    curves = np.array([_curves(name, bench) for name in bench.at_hand(*_SWEPT)])
    settled = curves >= curves.max(axis=2, keepdims=True) - _SETTLED_POINTS
    return over_seeds(settled.argmax(axis=2).mean(axis=0).clip(1), partly(_SWEPT, bench))


def _fig9() -> Iterator[Claim]:
    yield Claim("epochs", "Epochs that retraining needs", COUNT, _settling, [may.UNCOMPRESSED])


def _fig9_panels(bench: Bench) -> Iterator[Panel]:
    lines = {name: dict(enumerate(_curves(name, bench).mean(axis=0))) for name in bench.at_hand(*_SWEPT)}
    yield Panel("Retraining", "epoch", "validation accuracy (%)", lines)


def _fig12() -> Iterator[Claim]:
    for levels in (2, 4):
        measure = partial(lead, LOOKHD.but(levels=levels), BASELINE, SETS)
        suspects = may.UNCOMPRESSED, may.BASELINE_ONE_PASS, may.PAPERS_LEVELS
        yield Claim(f"levels.{levels}", f"q={levels} over the baseline", DIFFERENCE, measure, suspects)
    measure = partial(lead, LOOKHD.but(chunk=10), LOOKHD.but(chunk=2), _SWEPT)
    yield Claim("chunk", "Chunks of 10 over chunks of 2", GAIN, measure, [may.UNCOMPRESSED])


def _fig12_panels(bench: Bench) -> Iterator[Panel]:
    sweeps = ("q=4", "chunk", "chunk r", (2, 3, 5, 7, 10)), ("r=5", "levels", "levels q", (2, 4, 8, 16))
    for title, key, label, values in sweeps:
        lines = {name: _sweep(LOOKHD, name, key, values, bench) for name in bench.at_hand(*_SWEPT)}
        yield Panel(title, label, "test accuracy (%)", lines, doubling=True)


def _table2() -> Iterator[Claim]:
    for name in SETS:
        for dim in _DIMS:
            measure = partial(accuracy, LOOKHD.but(dim=dim), name)
            suspects = may.SAME_PEOPLE, may.UNCOMPRESSED, may.PAPERS_LEVELS
            yield Claim(f"{name}.{dim}", f"{name}, D={dim:,}", ACCURACY, measure, suspects)
    measure = partial(lead, LOOKHD.but(dim=FULL_DIM), LOOKHD, SETS)
    yield Claim("loss", "Points lost from D=10,000 to 2,000", LOSS, measure, [may.UNCOMPRESSED])


def _table2_panels(bench: Bench) -> Iterator[Panel]:
    lines = {name: _sweep(LOOKHD, name, "dim", _DIMS, bench) for name in bench.at_hand(*SETS)}
    yield Panel("Dimension", "D", "test accuracy (%)", lines, doubling=True)


TABLE1 = Experiment(
    "lookhd-table1",
    "Table I",
    "The baseline's accuracy and lookup size",
    "Baseline HDC has D=2,000, with 8 levels on ucihar and pamap2 and 16 on the others, as in the paper's table. For "
    "face, no power-of-two number of levels gives the published size.",
    _table1,
)
FIG4 = Experiment(
    "lookhd-fig4",
    "Figs. 3 and 4",
    "Linear against equalized levels",
    "LookHD is trained on ISOLET. Differences are in points of test accuracy.",
    _fig4,
    _fig4_panels,
)
FIG9 = Experiment(
    "lookhd-fig9",
    "Fig. 9",
    "Retraining",
    f"The value is the first of {_EPOCHS} epochs that comes within {_SETTLED_POINTS} points of the best validation "
    "accuracy, on ISOLET and UCI HAR. The paper's text does not name its three data sets.",
    _fig9,
    _fig9_panels,
)
FIG12 = Experiment(
    "lookhd-fig12",
    "Fig. 12",
    "Chunk size and levels",
    "Values are points of test accuracy, averaged over the data sets. Chunk sizes are compared on ISOLET and UCI HAR.",
    _fig12,
    _fig12_panels,
)
TABLE2 = Experiment(
    "lookhd-table2",
    "Table II",
    "Dimension",
    "LookHD has r=5, with q=2 on pamap2 and face and q=4 on the others, as in the paper's table.",
    _table2,
    _table2_panels,
)
