"""Sends the rows of a CSV file to a board that runs an archsim bitstream, and prints their classes.

    pip install pyserial
    python send.py /dev/ttyUSB1 rows.csv

It needs `host.py` and `manifest.json` beside it. `--load model.bin` first replaces the model on the board.
A row that the model calls unknown gets an empty line.
"""

from __future__ import annotations

import argparse
import binascii
import importlib
import itertools
import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

TRIES = 5
"""The number of attempts at one row before the script gives up."""
_AHEAD_S = 0.05
"""How many seconds ahead rows are sent. A USB bridge delays answers, by up to 16 ms for an FTDI chip."""


def results(port: Any, manifest: Mapping[str, Any], rows: Sequence[Sequence[int]], model: bytes = b"") -> Iterator[int]:
    """Yield the result word for each row of input words.

    `port` is a pyserial port, and `model` is the content of a model.bin. If a byte is lost in either direction, this
    resets the board and resumes at the first row that has no result.
    """
    writes, done, failures = _writes(manifest["uart"], model), 0, 0
    while done < len(rows):
        if failures == TRIES:
            raise ValueError(
                f"the board did not answer row {done + 1}; check the port, and that it runs this folder's bitstream"
            )
        # Each CRC covers all earlier commands, so any answer shows that all the writes before it arrived.
        for word in until_a_loss(port, manifest["uart"], [] if done else writes, rows[done:]):
            done, failures = done + 1, 0
            yield word
        failures += 1


def _writes(uart: Mapping[str, Any], model: bytes) -> list[bytes]:
    size = 1 + uart["load_bytes"]
    if len(model) % size or set(model[::size]) - set(b"L"):
        raise ValueError("the file given to --load is not a model.bin of this design")
    return [model[start : start + size] for start in range(0, len(model), size)]


def until_a_loss(
    port: Any, uart: Mapping[str, Any], writes: Sequence[bytes], rows: Sequence[Sequence[int]]
) -> Iterator[int]:
    """Reset the board, send the writes and then the rows, and yield results until one is lost or malformed."""
    port.flush()
    port.send_break()
    port.reset_input_buffer()
    queries = (b"Q" + b"".join(word.to_bytes(uart["word_bytes"], "little") for word in row) for row in rows)
    commands, padding = _checked(itertools.chain(writes, queries)), bytes(uart["padding_bytes"])
    if writes:
        port.write(b"".join(itertools.islice(commands, len(writes))))
        port.flush()
    for command in itertools.islice(commands, 2 + math.ceil(_AHEAD_S * uart["queries_per_s"])):
        port.write(command + padding)
    for count in range(len(rows)):
        answer = port.read(uart["answer_bytes"])
        if len(answer) < uart["answer_bytes"] or max(answer[:-1]) >= 128 or answer[-1] != 128 + count % 128:
            return
        if following := next(commands, None):
            port.write(following + padding)
        yield sum(piece << 7 * place for place, piece in enumerate(answer[:-1]))


def _checked(commands: Iterator[bytes]) -> Iterator[bytes]:
    """Yield each command, followed by the CRC of all commands so far."""
    crc = 0
    for command in commands:
        crc = binascii.crc_hqx(command, crc)
        yield command + crc.to_bytes(2, "little")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Classify the rows of a CSV file on the board.")
    parser.add_argument("port", help="the board's serial port, such as /dev/ttyUSB1 or COM4")
    parser.add_argument("rows", help="a CSV file with the columns of the training data")
    parser.add_argument(
        "--load", type=Path, metavar="FILE", help="a model.bin of the same design, which is loaded first"
    )
    given = parser.parse_args(arguments)
    host, serial = importlib.import_module("host"), importlib.import_module("serial")
    manifest = host.load()
    rows, model = host.words(manifest, given.rows), given.load.read_bytes() if given.load else b""
    if "padding_bytes" not in manifest.get("uart", ()):
        raise ValueError("manifest.json does not match this send.py; use the files from one build")
    with serial.Serial(given.port, manifest["uart"]["baud"], timeout=manifest["uart"]["timeout_s"]) as port:
        for word in results(port, manifest, rows, model):
            print(host.answer(manifest, word) or "")


if __name__ == "__main__":
    try:
        main()
    except (ValueError, OSError, ImportError) as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
