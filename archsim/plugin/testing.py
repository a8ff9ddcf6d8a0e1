"""The tests that every algorithm must pass, for a plug-in's author to run with pytest.

    class TestRecord(AlgorithmContract):
        algorithm = "record"

A test of something that the algorithm does not offer is skipped, and says so.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pytest
from numpy.typing import NDArray

import archsim
from archsim.datasets.load import load
from archsim.learning import encoding
from archsim.plugin import WindowAlgorithm
from archsim.plugin.hyperdimensional import Hyperdimensional
from archsim.run.config import resolve
from archsim.schema.result import Resources
from archsim.schema.verification import PhaseCheck
from archsim.targets.cosim import tools
from archsim.targets.firmware.tools import host_compiler
from archsim.targets.fpga import part

__all__ = ["AlgorithmContract"]

_FEATURES, _CHANNELS, _CLASSES, _TEST_ROWS = 13, 3, 5, 60
_PROCESSOR, _FPGA = "cortex-a53", "kc705"
_SIZES = ((1, 1, 1), (5, 3, 2), (3, _FEATURES, 3))
"""The sizes to test per active cycle: the encoder's dimensions and features, and the search's dimensions.

Most of them leave a remainder.
"""
_LUT_TOLERANCE = 0.25


class AlgorithmContract:
    algorithm: ClassVar[str]
    """The name of the algorithm's entry point."""
    keys: ClassVar[Mapping[str, Any]] = {}
    """`algorithm` keys to test it with, such as {"levels": 5}."""

    @pytest.fixture
    def rows(self, tmp_path: Path) -> Path:
        return self.write_rows(tmp_path, _FEATURES * self._channels().get("channels", 1))

    @staticmethod
    def write_rows(folder: Path, features: int = _FEATURES) -> Path:
        """Write five classes that overlap a little. Every size is prime, so that no number of lanes divides it."""
        rng, y = np.random.default_rng(0), np.arange(360) % _CLASSES
        x = rng.normal(size=(_CLASSES, features))[y] + 0.7 * rng.normal(size=(len(y), features))
        parts: dict[str, Any] = {
            "x_train": x[_TEST_ROWS:],
            "y_train": y[_TEST_ROWS:],
            "x_test": x[:_TEST_ROWS],
            "y_test": y[:_TEST_ROWS],
        }
        np.savez(folder / "rows.npz", **parts)
        return folder / "rows.npz"

    def _channels(self) -> dict[str, int]:
        """Return the key with which a `WindowAlgorithm` reads a row as 13 samples."""
        takes_windows = isinstance(resolve(algorithm=self.algorithm).algorithm, WindowAlgorithm)
        return {"channels": self.keys.get("channels", _CHANNELS)} if takes_windows else {}

    def _options(self, rows: Path, platform: str, dim: int = 509, **keys: Any) -> dict[str, Any]:
        own = type(resolve(algorithm=self.algorithm).algorithm).model_fields
        small = {key: value for key, value in {"dim": dim, "epochs": 3}.items() if key in own}
        overrides = {"algorithm": small | self._channels() | {**self.keys, **keys}}
        return {"workload": rows, "algorithm": self.algorithm, "platform": platform, "overrides": overrides}

    def _needs(self, offer: str, rows: Path) -> None:
        if not getattr(resolve(**self._options(rows, _PROCESSOR)).algorithm.offers(), offer):
            pytest.skip(f"{self.algorithm} does not offer {offer}")

    def _rtl_options(self, rows: Path, sizes: tuple[int, int, int]) -> dict[str, Any]:
        """Return the options for RTL, with those of `sizes` that the algorithm's pipelines have."""
        self._needs("rtl", rows)
        options = self._options(rows, _FPGA, dim=37)
        config = resolve(**options)
        dataset = load(config.workload, 0)
        assert dataset is not None
        trace = config.algorithm.assume(dataset.shape, config.workload).trace
        family = config.algorithm.pipelines("inference", trace, part.fabric(config))
        variant = family.variants()[0]
        own = {*family.extents(variant), "window"} if "accumulators" in variant else family.extents(variant)
        named = zip(("encode_window", "feature_lanes", "window"), sizes, strict=True)
        options["overrides"]["hardware"] = {key: size for key, size in named if key in own}
        return options

    def test_it_learns(self, rows: Path) -> None:
        accuracy = archsim.simulate(**self._options(rows, _PROCESSOR)).accuracy
        assert accuracy is not None
        assert accuracy.test > 0.7, f"it scores {accuracy.test:.0%} on classes that a linear model separates"

    def test_errors_in_half_of_its_bits_leave_it_guessing(self, rows: Path) -> None:
        runs = (self._options(rows, _PROCESSOR, bit_error_rate=0.5, seed=seed) for seed in range(4))
        scores = [accuracy.test for options in runs if (accuracy := archsim.simulate(**options).accuracy)]
        assert np.mean(scores) < 0.6

    def test_the_seed_alone_decides_the_model(self, rows: Path) -> None:
        def answers(seed: int) -> NDArray[np.intp]:
            config = resolve(**self._options(rows, _PROCESSOR, seed=seed))
            dataset = load(config.workload, 0)
            assert dataset is not None
            encoding.forget()
            classifier = config.algorithm.train(dataset).classifier
            assert classifier is not None
            return classifier.predict(np.random.default_rng(0).normal(size=(500, dataset.shape.features)))

        assert np.array_equal(answers(1), answers(1)), "draw random numbers only from the `rng` that is given"
        if isinstance(resolve(algorithm=self.algorithm).algorithm, Hyperdimensional):
            assert not np.array_equal(answers(1), answers(2))

    def test_a_saved_run_answers_as_it_did_and_can_be_run_again(self, rows: Path, tmp_path: Path) -> None:
        result = archsim.simulate(**self._options(rows, _PROCESSOR), out=tmp_path / "run")
        together = archsim.predict(tmp_path / "run", rows)
        assert result.accuracy is not None and together.accuracy == result.accuracy.test
        alone = [archsim.predict(tmp_path / "run", row[None]).predictions[0] for row in np.load(rows)["x_test"][:8]]
        assert alone == together.predictions[:8], "a row's answer must not depend on the rows beside it"
        assert archsim.simulate(tmp_path / "run" / "config.toml").phases == result.phases

    @pytest.mark.parametrize("platform", [_PROCESSOR, "gtx1080", _FPGA])
    def test_its_costs_add_up(self, rows: Path, platform: str) -> None:
        self._needs("pipelines" if platform == _FPGA else "programs", rows)
        result = archsim.simulate(**self._options(rows, platform, dim=37 if platform == _FPGA else 509))
        assert result.fits
        for phase in filter(None, result.phases.values()):
            low_j, high_j = phase.energy_range_j
            assert 0 < low_j < phase.energy_j < high_j
            assert sum(phase.energy_breakdown_j.values()) == pytest.approx(phase.energy_j)
            assert 0 < phase.latency_s <= phase.time_s * (1 + 1e-9)
            for stage in phase.stages or ():
                states = stage.busy, stage.starved, stage.blocked, stage.idle
                assert min(states) >= 0 and sum(states) == phase.cycles

    def test_its_c_has_its_scores(self, rows: Path, tmp_path: Path) -> None:
        """Check the C that is generated from a saved run, which must hold everything that the C needs."""
        self._needs("c", rows)
        if host_compiler() is None:
            pytest.skip("there is no C compiler")
        archsim.simulate(**self._options(rows, _PROCESSOR, dim=37), out=tmp_path / "run")
        outcome = archsim.verify(tmp_path / "run")
        assert outcome.ok, [check.first_mismatch for check in outcome.phases.values()]

    @pytest.mark.parametrize("sizes", _SIZES, ids=str)
    def test_its_rtl_has_its_values_and_cycles(self, rows: Path, sizes: tuple[int, int, int]) -> None:
        outcome = archsim.verify(**self._rtl_options(rows, sizes), queries=3, stalls=0.2, simulator="amaranth")
        assert outcome.ok, [check.first_mismatch for check in outcome.phases.values() if not check.ok]

    def test_its_resources_are_those_that_yosys_counts(self, rows: Path) -> None:
        options = self._rtl_options(rows, _SIZES[1])
        if tools.find("yosys") is None:
            pytest.skip("Yosys is not installed")
        check = archsim.verify(**options, queries=1, phases=["inference"], simulator="amaranth", synth=True)
        inference = check.phases["inference"]
        assert isinstance(inference, PhaseCheck)
        for name, counts in (inference.stage_resources or {}).items():
            model, synth = counts.model, counts.synth
            assert isinstance(model, Resources) and isinstance(synth, Resources)
            assert (model.dsp, model.bram36) == (synth.dsp, synth.bram36), (
                f"{name}: the model has {model}, and Yosys {synth}"
            )
            assert (model.lut, model.ff) == pytest.approx((synth.lut, synth.ff), rel=_LUT_TOLERANCE, abs=8), (
                f"{name}: the model has {model}, and Yosys {synth}"
            )
