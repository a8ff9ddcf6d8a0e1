"""ManiHD's claims about bit widths, dimensions, time and energy. All run on the FPGA."""

from collections.abc import Iterator, Sequence
from functools import partial

from archsim.papers import suspects as may
from archsim.papers.bench import Bench, Change, Subject
from archsim.papers.claim import (
    DIFFERENCE,
    DIMENSION,
    ENERGY,
    EXACT,
    FULL_DIM,
    GROWN_DIMENSION,
    RATIO,
    SHARE,
    SMALL_SHARE,
    Claim,
    Experiment,
    Figure,
    Panel,
)
from archsim.papers.manihd_accuracy import BASELINE, MANIHD, MLP, PLAIN, SETS
from archsim.papers.measures import advantage, joules, lead, speed_and_energy
from archsim.papers.trainings import shape_of
from archsim.schema.result import PhaseResult
from archsim.schema.workload import Workload

_SET = "ucihar"
_ENCODER_STAGES = {"quantize", "encode", "gather", "project", "dram"}
_MATCH_POINTS = 0.5
_WIDTHS = (1, 2, 3, 4, 8)
_WIDER_DIMS = (4000, 6000, 8000, FULL_DIM)
_NARROWER_DIMS = (1000, 2000, 4000, 7000, FULL_DIM)
_UNQUANTIZED = MANIHD.but(projection_bits=32)
_FULL = PLAIN.but(dim=FULL_DIM)
_NEVER = Figure(None, remark=f"D={FULL_DIM:,} does not reach that accuracy")


def _encoder_joules(phase: PhaseResult) -> float:
    return sum(stage.energy_j for stage in phase.stages or () if stage.name in _ENCODER_STAGES)


def _encoder_share(subject: Subject, workload: str | Workload, bench: Bench) -> Figure:
    costs = bench.costs(subject, workload, "training")
    total = sum(stage.energy_j for cost in costs for stage in cost.stages or ())
    return Figure(100 * sum(map(_encoder_joules, costs)) / total)


def _fig4() -> Iterator[Claim]:
    text, narrow = "The encoder's share of training", MANIHD.but(projection_bits=2)
    suspects = [Change("a 3-bit matrix", {"algorithm.projection_bits": 3}), may.FACTORED]
    yield Claim("share", f"{text}, ManiHD at 32 bits", SHARE, partial(_encoder_share, _UNQUANTIZED, _SET), suspects)
    measure = partial(_encoder_share, BASELINE, shape_of(_SET))
    yield Claim("baseline-share", f"{text}, baseline", SMALL_SHARE, measure, [may.WIDE_BASELINE])
    measure = partial(lead, _UNQUANTIZED, narrow, [_SET])
    yield Claim("loss", "Points lost from 32 bits to 2", DIFFERENCE, measure, [may.NO_MANIFOLD, may.MANIHD_ONE_PASS])
    measure = partial(advantage, narrow, _UNQUANTIZED, [_SET], "train", _encoder_joules)
    yield Claim("saving", "The encoder's energy, 32 bits over 2", ENERGY, measure, [may.MATRIX_ON_CHIP, may.FACTORED])


def _matching(subject: Subject, reference: Subject, dims: Sequence[int], bench: Bench) -> Subject | None:
    """Return `subject` at the smallest of `dims` at which it matches the validation accuracy of `reference`."""
    wanted = bench.validation(reference, _SET) - _MATCH_POINTS
    return next((each for dim in dims if bench.validation(each := subject.but(dim=dim), _SET) >= wanted), None)


def _at_width(bits: int, bench: Bench) -> Subject | None:
    return _matching(MANIHD.but(projection_bits=bits), _UNQUANTIZED, _WIDER_DIMS, bench)


def _dim_of(subject: Subject | None) -> Figure:
    return _NEVER if subject is None else Figure(subject.keys["dim"])


def _training_joules(bench: Bench) -> dict[int, float]:
    subjects = {bits: subject for bits in _WIDTHS if (subject := _at_width(bits, bench))} | {32: _UNQUANTIZED}
    return {bits: sum(map(joules, bench.costs(subject, _SET, "training"))) for bits, subject in subjects.items()}


def _best_width(bench: Bench) -> Figure:
    spent = _training_joules(bench)
    best = min(spent, key=spent.__getitem__)
    return Figure(best, remark=f"3 bits take {RATIO.show(spent[3] / spent[best])} its energy" if 3 in spent else "")


def _fig7() -> Iterator[Claim]:
    for bits in (2, 3):
        text = f"D at which {bits} bits match 32 bits at D=4,000"
        yield Claim(f"dim.{bits}", text, GROWN_DIMENSION, partial(_dim_at_width, bits), [may.NO_MANIFOLD])
    yield Claim("best", "The bit width that trains with the least energy", EXACT, _best_width, [may.NO_MANIFOLD])


def _dim_at_width(bits: int, bench: Bench) -> Figure:
    return _dim_of(_at_width(bits, bench))


def _fig7_panels(bench: Bench) -> Iterator[Panel]:
    dims = {bits: subject.keys["dim"] for bits in _WIDTHS if (subject := _at_width(bits, bench))}
    yield Panel("Dimension needed", "bits", "D", {_SET: dims | {32: min(_WIDER_DIMS)}}, doubling=True)
    spent = _training_joules(bench)
    saved = {bits: spent[32] / each for bits, each in spent.items()}
    yield Panel("Training energy at that D", "bits", "times less than at 32 bits", {_SET: saved}, doubling=True)


def _at_share(thousandths: int, bench: Bench) -> Subject | None:
    subject = MANIHD.but(sample_share=thousandths / 1000)
    # The largest dimension is tried first, because the others need no training if even it falls short.
    return _matching(subject, _FULL, [FULL_DIM], bench) and _matching(subject, _FULL, _NARROWER_DIMS, bench)


def _dim_at_share(thousandths: int, bench: Bench) -> Figure:
    return _dim_of(_at_share(thousandths, bench))


def _with_host_seconds(phase: PhaseResult) -> float:
    host_s = phase.host.time_s if phase.host else 0
    assert host_s is not None, "the papers' platforms all name a host"
    return phase.time_s + host_s


def _speed_at_share(thousandths: int, phase: str, bench: Bench) -> Figure:
    subject = _at_share(thousandths, bench)
    return _NEVER if subject is None else advantage(subject, _FULL, [_SET], phase, _with_host_seconds, bench)


def _table2() -> Iterator[Claim]:
    shares, suspects = (1, 2, 5, 10, 15), [may.RESIDUAL]
    for share in shares:
        text = f"D needed with a sample of {share / 10:g}%"
        yield Claim(f"dim.{share}", text, DIMENSION, partial(_dim_at_share, share), suspects)
    for phase, some in (("inference", shares), ("training", (5, 15))):
        for share in some:
            text = f"{phase.capitalize()} speed with {share / 10:g}%"
            yield Claim(f"{phase}.{share}", text, RATIO, partial(_speed_at_share, share, phase), suspects)


def _fig6() -> Iterator[Claim]:
    against_mlp, against_hdc = [may.PAPERS_MLP, may.LARGE_MLP, may.FACTORED], [may.SERIAL_BASELINE]
    rows = (
        ("training.mlp", "Training, over the MLP", MANIHD, MLP, against_mlp),
        ("training.plain", "Training without the manifold, over the MLP", _FULL, MLP, against_mlp),
        ("training.hdc", "Training, over the baseline", MANIHD, BASELINE, against_hdc),
        ("inference.mlp", "Inference, over the MLP", MANIHD, MLP, against_mlp),
        ("inference.hdc", "Inference, over the baseline", MANIHD, BASELINE, against_hdc),
    )
    for key, text, subject, other, suspects in rows:
        measure = partial(advantage, subject, other, [shape_of(name) for name in SETS], key.partition(".")[0])
        yield from speed_and_energy(key, text, measure, suspects, [])


FIG4 = Experiment(
    "manihd-fig4",
    "Fig. 4",
    "The encoder's energy and bit width",
    "The data set is UCI HAR. A share is of the stages' dynamic energy over the first pass and all retraining. The "
    "baseline has D=10,000, and is estimated from the data's shape. The encoder's energy includes its DRAM traffic.",
    _fig4,
)
FIG6 = Experiment(
    "manihd-fig6",
    "Fig. 6",
    "Efficiency against the MLP and the baseline",
    "The models have the paper's sizes, whatever accuracy those give. ManiHD has a 1-bit model at D=4,000, or at "
    "D=10,000 without the manifold, and the baseline has D=10,000. The paper does not give the size of its MLP, so the "
    "preset `mlp` is used, as in Fig. 5. Training is the first pass and all retraining, without the host's steps. All "
    "costs are estimated from the shapes of the data sets.",
    _fig6,
)
FIG7 = Experiment(
    "manihd-fig7",
    "Fig. 7",
    "Bit width against dimension",
    "The data set is UCI HAR. The D that a bit width needs is the smallest of "
    f"{', '.join(f'{dim:,}' for dim in _WIDER_DIMS)} that comes within {_MATCH_POINTS} points of the 32-bit model's "
    "mean validation accuracy. Seeds can differ by more than that, so one step in either direction may be noise.",
    _fig7,
    _fig7_panels,
)
TABLE2 = Experiment(
    "manihd-table2",
    "Table II",
    "The manifold's share of the rows",
    "The data set is UCI HAR, and the reference model has D=10,000 and no manifold. The D that is needed is the "
    f"smallest of {', '.join(f'{dim:,}' for dim in _NARROWER_DIMS)} that comes within {_MATCH_POINTS} points of the "
    "reference's validation accuracy. Speeds are relative to the reference, and training includes the host's Isomap. "
    "The reference's matrix streams from DRAM, so a model that fits on the chip is far faster than its size alone "
    "would explain.",
    _table2,
)
