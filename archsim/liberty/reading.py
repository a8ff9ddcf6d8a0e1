"""Liberty files, plain or gzipped, as trees of groups. The parser is Yosys's own."""

import gzip
import hashlib
import importlib.util
import json
import math
import re
import stat
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archsim import files
from archsim.errors import InputError

MAX_BYTES = 1 << 30
"""The limit on the text of one file. Parsing takes about four times as much memory."""

_GZIP = b"\x1f\x8b"
_ASCII = bytes(range(128)) + b" " * 128
"""A table that turns every non-ASCII byte into a space. In Liberty, those are in comments or a byte-order mark."""
_END = "end_of_the_file"


@dataclass(frozen=True)
class Group:
    """A statement: `kind (args) { children }`, `kind (args);` or `kind : value;`."""

    kind: str
    args: tuple[str, ...]
    value: str
    children: tuple["Group", ...]

    @property
    def name(self) -> str:
        return self.args[0] if self.args else ""

    def all(self, kind: str) -> list["Group"]:
        return [child for child in self.children if child.kind == kind]

    def first(self, kind: str) -> "Group | None":
        return next((child for child in self.children if child.kind == kind), None)

    def text(self, attribute: str) -> str:
        """Return the attribute's value, or an empty string if it is missing."""
        return found.value if (found := self.first(attribute)) else ""

    def is_set(self, attribute: str) -> bool:
        return self.text(attribute).lower() == "true"

    def number(self, attribute: str) -> float | None:
        return number(text, attribute) if (text := self.text(attribute)) else None


class Fault(Exception):
    """An error inside a library. The code that catches it adds the file and the cell."""


def number(text: str, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e30:
        raise Fault(f"has {text!r:.40} for its {what}, which is not a number")
    return value


def digest(paths: Sequence[Path]) -> str:
    """Return a digest of the files' text, which does not depend on their names, order or compression."""
    each = set()
    for path in paths:
        hashed = hashlib.sha256()
        for chunk in _chunks(path):
            hashed.update(chunk)
        each.add(hashed.hexdigest())
    return hashlib.sha256("".join(sorted(each)).encode()).hexdigest()


def libraries(path: Path) -> list[Group]:
    """Return the `library` groups of a file, without the gates that have more than three inputs."""
    if importlib.util.find_spec("libparse") is None:
        raise InputError("reading Liberty files needs the package lln-libparse, which has no build for Windows")
    with files.writing(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as text:
        # The parser stops after one group, so the text is wrapped in an outer group. This also exposes stray braces.
        text.write(b"file () { ")
        text.writelines(chunk.translate(_ASCII) for chunk in _chunks(path))
        text.write(f'\n{_END} : true; }} */ "'.encode())
        text.seek(0)
        script = Path(__file__).with_name("_parse.py")
        done = subprocess.run([sys.executable, "-P", script], stdin=text, capture_output=True, check=False)
    if done.returncode:
        raise InputError(f"{path} is not a Liberty file, or it is damaged: the parser could not read it")
    if isinstance(tree := json.loads(done.stdout), str):
        raise InputError(f"{path} is not valid Liberty: {_syntax_error(tree, path)}")
    whole = _group(tree)
    if not (found := whole.all("library")):
        raise InputError(f"{path} is not a Liberty file, as it has no library group")
    if not whole.is_set(_END):
        raise InputError(f"{path} is not valid Liberty: it closes more braces than it opens")
    if included := next((each for library in found for each in library.all("include_file")), None):
        raise InputError(f"{path} includes {included.name:.80}, which archsim does not follow; join them in one file")
    return found


def _syntax_error(message: str, path: Path) -> str:
    line = re.search(r"line (\d+)", message)
    if line and int(line[1]) <= 1 + sum(chunk.count(b"\n") for chunk in _chunks(path)):
        return f"there is a syntax error on line {line[1]}"
    return "it ends in the middle of a group, so it may be cut short"


def _group(tree: list[Any]) -> Group:
    kind, args, value, children = tree
    return Group(kind, tuple(arg.strip('" ') for arg in args), value.strip('" '), tuple(map(_group, children)))


def _chunks(path: Path) -> Iterator[bytes]:
    too_large = InputError(
        f"{path} holds more than {MAX_BYTES >> 20} MiB of text; give its NLDM form, which is smaller"
    )
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a file; platform.liberty names each Liberty file of one corner")
        if status.st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
            while chunk := stream.read(1 << 20):
                if stream.tell() > MAX_BYTES:
                    raise too_large
                if b"\0" in chunk:
                    raise InputError(f"{path} is not Liberty text, plain or gzipped; a compiled .db cannot be read")
                yield chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from error
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
