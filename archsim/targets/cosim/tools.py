"""Calling Verilator and Yosys."""

import contextlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from archsim import files
from archsim.errors import InputError

INSTALL = "micromamba install -c conda-forge verilator=5.052 yosys=0.69"

_CAUSE = "(?i)error|no such file|not found|no space"


class ToolError(InputError):
    """The failure of an external tool. The message gives the cause, and `output` holds all that the tool printed."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def find(tool: str) -> Path | None:
    found = shutil.which(tool)
    return Path(found) if found else None


def require(tool: str) -> Path:
    if (found := find(tool)) is None:
        raise InputError(f"{tool} is not on the PATH; install it with `{INSTALL}`")
    return found


def require_verilator() -> None:
    require("verilator")
    if find("make") is None:
        raise InputError("Verilator needs make, which is not on the PATH; install it, or use --simulator amaranth")


def temporary() -> tempfile.TemporaryDirectory[str]:
    """Create a temporary folder. Make and Yosys fail on a path with a space, so such a TMPDIR is not used."""
    plain = re.fullmatch(r"[\w/.+-]*", os.path.realpath(tempfile.gettempdir())) or os.name != "posix"
    return tempfile.TemporaryDirectory(prefix="archsim-", dir=None if plain else "/tmp")


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """Provide a working folder for the tools, and delete it afterwards."""
    with temporary() as name, files.writing(Path(name)):
        yield Path(name)


def call(command: Sequence[str | Path], folder: Path, name: str | None = None) -> str:
    """Run a tool in `folder` and return its output. If `name` is given, an error gives no advice on versions."""
    environment = os.environ | {"TMPDIR": str(folder.absolute())}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise ToolError(f"cannot run {Path(command[0]).name}: {error.strerror}") from error
    if done.returncode:
        output = done.stdout + done.stderr
        lines = output.strip().splitlines() or [f"status {done.returncode}"]
        cause = next((line for line in lines if re.search(_CAUSE, line)), lines[-1])
        if name:
            raise ToolError(f"{name} failed: {cause}", output)
        name = Path(command[0]).name
        other = "" if name == "yosys" else ", or use --simulator amaranth"
        raise ToolError(f"{name} failed: {cause}; install the tested version with `{INSTALL}`{other}", output)
    return done.stdout


def cores() -> int:
    return min(8, os.cpu_count() or 1)
