"""Opening a data file, compressed or not, within the size limit."""

import bz2
import contextlib
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import uncompresspy

from archsim.errors import InputError
from archsim.schema.limits import MAX_TEXT_BYTES

_BLOCK_BYTES = 2**22
_BEFORE_BLANK_LINE = re.compile(rb"\n[ \t\r,;]*(?=\n)")
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(members) != 1:
            raise InputError(f"{path} holds {len(members)} files; unpack it, and give the folder or one file")
        return archive.open(members[0])


_OPENERS: dict[str, Callable[[Path], Any]]
_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".z": uncompresspy.open, ".zip": _only_member}


def inner_name(path: Path) -> str:
    """The file's name in lower case, without the suffix of its compression."""
    return (path.stem if path.suffix.lower() in _OPENERS else path.name).lower()


@contextlib.contextmanager
def reading(path: Path, kind: str, *more: type[Exception]) -> Iterator[None]:
    """Turn what a library raises on a damaged file into one line."""
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except _DAMAGE + more as error:
        cause = str(getattr(error, "strerror", None) or error).partition("\n")[0]
        raise InputError(f"cannot read {path} as {kind}: {cause}") from error


def opened(path: Path) -> IO[bytes]:
    opener = _OPENERS.get(path.suffix.lower())
    return path.open("rb") if opener is None else opener(path)


def text(path: Path) -> IO[str]:
    return io.TextIOWrapper(opened(path), encoding="utf-8-sig")


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_TEXT_BYTES // 2**30} GiB, unpacked")


def measure(path: Path) -> int:
    """The number of lines that are not blank, from a pass that keeps nothing and refuses too large a file."""
    size, lines, last = 0, 0, b"\n"
    with opened(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            size += len(block)
            check_bytes(path, max(size, path.stat().st_size))
            lines += (block.count(b"\n") or block.count(b"\r")) - len(_BEFORE_BLANK_LINE.findall(last + block))
            last = block[-1:]
    if not size:
        raise InputError(f"{path} is empty")
    return lines + (last not in b"\r\n")
