"""Downloading a named data set from its publisher."""

import os
import re
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from archsim import files
from archsim.datasets import named, prepare, readers, streams
from archsim.datasets.source import Source
from archsim.errors import InputError
from archsim.schema.limits import MAX_ARRAY_BYTES, MAX_TEXT_BYTES
from archsim.schema.workload import Workload

_TIMEOUT_S = 30
_BLOCK_BYTES = 2**16


def fetch(workload: Workload, progress: bool) -> Path:
    """Download a named data set into the cache, and return its path. A download that fails a check leaves no files."""
    if workload.path or workload.name == "digits":
        raise InputError(f"{workload.name} is already on this computer; only named data sets can be downloaded")
    if not re.fullmatch(r"\w[\w.-]*", workload.name):
        raise InputError(f"workload.name cannot be {workload.name!r}: it becomes the name of a file")
    if found := named.find(workload.name):
        return found
    if not workload.download:
        raise InputError(f"no address is known for {workload.name}; {named.by_hand(workload)}")
    target = files.make_folder(named.cache_folder()) / workload.name
    with streams.reading(target, "a download"), tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        folder = files.make_folder(Path(scratch) / "download")
        try:
            for url in workload.download:
                _unpack(_get(url, folder, progress))
            _check(readers.read(folder, workload), workload)
        except InputError as error:
            cause = str(error).replace(f"{folder}{os.sep}", "").replace(str(folder), "the download")
            raise InputError(f"cannot download {workload.name}: {cause}. Instead, {named.by_hand(workload)}") from error
        folder.replace(target)
    return target


def _get(url: str, folder: Path, progress: bool) -> Path:
    import pooch

    address = urlsplit(url)
    if address.scheme not in ("http", "https"):
        raise InputError(f"{url} is not an http or https address")
    path = folder / (Path(unquote(address.path)).name.lstrip(".") or "data")
    try:
        pooch.HTTPDownloader(progressbar=progress, chunk_size=_BLOCK_BYTES, timeout=_TIMEOUT_S)(url, str(path), None)
    except OSError as error:
        response = getattr(error, "response", None)
        cause = "did not answer, or the connection was lost" if response is None else f"answered {response.status_code}"
        raise InputError(f"{url} {cause}") from error
    method, _, expected = address.fragment.partition("=")
    if method in ("md5", "sha256") and (found := pooch.file_hash(str(path), method)) != expected.lower():
        raise InputError(f"{path.name} has the {method} checksum {found}, not the expected {expected}")
    return path


def _unpack(path: Path) -> None:
    if path.suffix.lower() != ".zip":
        return
    with streams.reading(path, "a zip archive"), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_ARRAY_BYTES:
            raise InputError(f"{path} unpacks to more than the limit of {MAX_ARRAY_BYTES // 2**30} GiB")
        archive.extractall(path.parent)  # this drops ".." and roots from the members' names
    path.unlink()
    for packed in path.parent.glob("*.Z"):  # .Z is slow to decode, so it is decoded only once
        with streams.reading(packed, "a .Z file"), streams.opened(packed) as stream:
            packed.with_suffix("").write_bytes(stream.read(MAX_TEXT_BYTES + 1))  # a longer file is rejected later


def _check(source: Source, workload: Workload) -> None:
    shape = prepare.table(source, workload, own=False).split(0).shape
    found = {"features": shape.features, "classes": shape.classes}
    if not workload.rows_assumed:
        found |= {"train_rows": shape.train_rows + shape.validation_rows, "test_rows": shape.test_rows}
    for key, count in found.items():
        if getattr(workload, key) not in (None, count):
            raise InputError(f"it has {count:,} {key.replace('_', ' ')}, not the expected {getattr(workload, key):,}")
