"""Saving the files of a failed build in a new subfolder, so that an earlier build is kept."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path

from archsim import files
from archsim.errors import InputError
from archsim.targets.bitstream import flow
from archsim.targets.cosim.tools import ToolError

LOG = "build.log"
_SOURCES = (flow.SOURCE, "pins.pcf", "pins.lpf", "synth.ys")


def keep(out: Path, documents: Mapping[str, str | bytes]) -> Path:
    """Write the files into the first of `failed-1`, `failed-2` and so on that `out` lacks, and return that folder."""
    with files.writing(out):
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError):
                (folder := out / f"failed-{number}").mkdir(parents=True)
                break
    for name, content in documents.items():
        files.write(folder / name, content)
    return folder


@contextlib.contextmanager
def logged(scratch: Path, out: Path) -> Iterator[None]:
    """If a tool fails in `scratch`, save its logs and sources under `out`, and name their folder in the error."""
    try:
        yield
    except ToolError as error:
        logs = [scratch / name for name in flow.LOGS if (scratch / name).exists()]
        parts = [f"== {path.name}\n{path.read_text(encoding='utf-8', errors='replace')}" for path in logs]
        documents: dict[str, str | bytes] = {LOG: "\n".join([*parts, f"== {error}\n{error.output}"])}
        documents |= {name: (scratch / name).read_bytes() for name in _SOURCES if (scratch / name).exists()}
        try:
            where = f"the log is {keep(out, documents) / LOG}"
        except InputError as unsaved:
            where = f"its log could not be saved: {unsaved}"
        raise InputError(f"{error}; {where}") from error
