"""The generated C, compiled with room for one more class, and driven as a device's own code would drive it."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from archsim.targets.firmware.library import Library


class Device:
    def __init__(self, config, run):
        hardware = {} if config.algorithm.family == "manihd" else {"encoder": "direct"}
        self.library, self.classes = Library("model", config, run, hardware), run.shape.classes
        with tempfile.TemporaryDirectory() as folder:
            for name, text in self.library.sources().items():
                Path(folder, name).write_text(text, encoding="utf-8")
            flags = "-O3", "-DMODEL_SPARE_CLASSES=1", "-shared", "-fPIC"
            subprocess.run(["cc", *flags, "model.c", "-o", "model.so"], cwd=folder, check=True)
            self._c = ctypes.CDLL(str(Path(folder, "model.so")))
        self._learner = (ctypes.c_int64 * (self._ram_bytes // 8 + 2))()

    @property
    def _ram_bytes(self):
        return self.library.source.learning.ram_bytes + self.library.adding.ram_bytes

    @property
    def bytes(self):
        """The total size of the model at its bit widths, a learner with its tables, and the room for one class."""
        tables = self.library.source.learning.flash_bytes + self.library.adding.flash_bytes
        return self.library.run.model_bytes + tables + self._ram_bytes

    def _inputs(self, x):
        form, inputs = self.library.entries.reals, self.library.inputs
        scale, cells = getattr(self._c, f"model_scale{form.suffix}"), (ctypes.c_uint16 * inputs.count)()
        for row in form.given(x):
            scale(row.tobytes(), cells)
            yield cells

    def add(self, x):
        """Reset the learner, and add the rows `x` as a new class."""
        self._c.model_learner_start_with_spare_classes_1(self._learner)
        for count, cells in enumerate(self._inputs(x), 1):
            assert self._c.model_learner_add(self._learner, cells, self.classes) == count

    def classify(self, x):
        """Return each row's best class, and the answer that the learner gives, which may be unknown."""
        best, given = [], []
        for cells in self._inputs(x):
            given.append(self._c.model_learner_classify(self._learner, cells))
            best.append(self._c.model_highest())
        return np.array(best), np.array(given)
