"""Finds and runs the C compilers and QEMU."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from archsim.errors import InputError

WARNINGS = ("-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-Wno-overlength-strings")
_BARE = ("-ffreestanding", "-nostdlib", "-fno-unwind-tables", "-fno-stack-protector", "-fomit-frame-pointer", "-g")
_TRIMMED = ("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")
CORTEX_M4 = ("-target", "thumb-freestanding-eabihf", "-mcpu=cortex_m4+vfp4d16sp", "-Os", *_BARE, *_TRIMMED)
CORTEX_M0PLUS = ("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m0plus", "-Os", *_BARE, *_TRIMMED)
CORTEX_A = ("-target", "aarch64-freestanding", "-mcpu=cortex_a53", "-Os", *_BARE, *_TRIMMED)
CORTEX_M = {"cortex-m0plus": CORTEX_M0PLUS, "cortex-m4": CORTEX_M4}

EXTRA = "the extra `mcu`: pip install 'archsim[mcu]'"
_MODULES = ("ziglang", "unicorn", "capstone", "elftools")


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, _MODULES))


def zig() -> list[str]:
    """Return the command for Zig's Clang, which compiles and links for any target."""
    return [sys.executable, "-m", "ziglang", "cc"]


def host_compiler() -> list[str] | None:
    if found := next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None):
        return [found]
    return zig() if has_extra() else None


def qemu() -> str | None:
    return shutil.which("qemu-aarch64") or shutil.which("qemu-aarch64-static")


def call(command: Sequence[str | Path], folder: Path, given: bytes = b"") -> bytes:
    """Run a program in `folder`, and return its output."""
    name = "zig" if command[0] == sys.executable else Path(command[0]).name
    environment = os.environ | {"TMPDIR": str(folder), "ZIG_LOCAL_CACHE_DIR": str(folder / "cache")}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True)
    except OSError as error:
        raise InputError(f"cannot run {name}: {error.strerror}") from error
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"]
        cause = next((line for line in lines if "error" in line.lower()), lines[-1])
        raise InputError(f"{name} failed: {cause}{_quoted(cause, folder)}")
    return done.stdout


def _quoted(error: str, folder: Path) -> str:
    """Quote the line of generated C that a compiler's error names, because the file is deleted afterwards."""
    place = re.match(r"(?:\./)?([\w-]+\.[ch]):(\d+):", error)
    if place is None or not (folder / place[1]).is_file():
        return ""
    lines, number = (folder / place[1]).read_text(encoding="utf-8").split("\n"), int(place[2])
    return f"; that line is `{lines[number - 1].strip()[:200]}`" if number <= len(lines) else ""
