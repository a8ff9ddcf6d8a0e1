"""LookHD's claims about the FPGA's resources, and against an MLP on it."""

from collections.abc import Iterator
from functools import partial

from archsim.export.tables import RESOURCE_NAMES
from archsim.papers import suspects as may
from archsim.papers.bench import Bench, Subject
from archsim.papers.claim import EXACT, RATIO, Claim, Experiment, Figure, Panel
from archsim.papers.lookhd_accuracy import LOOKHD, SETS
from archsim.papers.measures import advantage, smaller, speed_and_energy
from archsim.schema.base import PHASES
from archsim.schema.platform import Fpga

MLP = Subject("mlp")


def _window(name: str, bench: Bench) -> Figure:
    return Figure(bench.costs(LOOKHD, name, "inference")[0].hardware["window"])


def _utilization(name: str, phase: str, bench: Bench) -> dict[str, float]:
    used, device = bench.costs(LOOKHD, name, phase)[0].resources, bench.config(LOOKHD, name).platform
    assert isinstance(device, Fpga)
    keys = "lut", "ff", "dsp", "bram36"
    return {RESOURCE_NAMES[key]: 100 * getattr(used, key) / getattr(device.budget, key) for key in keys}


def _scarcest(name: str, phase: str, bench: Bench) -> Figure:
    shares = _utilization(name, phase, bench)
    remark = ", ".join(f"{resource} {share:.0f}%" for resource, share in shares.items())
    return Figure(max(shares, key=shares.__getitem__), remark=remark)


def _fig16() -> Iterator[Claim]:
    for name in ("ucihar", "pamap2", "face"):
        yield Claim(f"window.{name}", f"{name}: the search's window", EXACT, partial(_window, name))
    for name in ("isolet", "face"):
        for phase in ("train", "inference"):
            suspects = may.TWO_LEVELS, may.DIRECT_ENCODER, may.FREE_HARDWARE
            text = f"{name}, {phase}: the most used resource"
            yield Claim(f"{name}.{phase}", text, EXACT, partial(_scarcest, name, phase), suspects)


def _fig16_panels(bench: Bench) -> Iterator[Panel]:
    for name in ("isolet", "face"):
        bars = {str(phase): _utilization(name, phase, bench) for phase in PHASES}
        yield Panel(name, "resource", "share of the XC7K325T (%)", bars)


def _table4() -> Iterator[Claim]:
    suspects = {
        "training": (may.LARGE_MLP, may.ONE_PASS, may.LONG_MLP),
        "inference": (may.LARGE_MLP, may.FREE_HARDWARE, may.WIDE_MLP),
    }
    for phase, tried in suspects.items():
        for key, names in {**{name: [name] for name in SETS}, "mean": list(SETS)}.items():
            measure = partial(advantage, LOOKHD, MLP, names, phase)
            yield from speed_and_energy(f"{phase}.{key}", f"{phase.capitalize()}, {key}", measure, tried, [])
    yield Claim("size", "Smaller model", RATIO, partial(smaller, LOOKHD, MLP, SETS), [may.LARGE_MLP, may.KEYS_FREE])


FIG16 = Experiment(
    "lookhd-fig16",
    "Fig. 16",
    "Windows and utilization",
    "The resource that limits a design is taken as the one of which it uses the largest share.",
    _fig16,
    _fig16_panels,
)
TABLE4 = Experiment(
    "lookhd-table4",
    "Table IV",
    "Against an MLP on the FPGA",
    "The paper does not give the MLP's size. Here it is the preset `mlp`, with one hidden layer of 128. It trains on "
    "an array that is not checked against RTL. Training is the first pass and ten epochs, for both.",
    _table4,
)
