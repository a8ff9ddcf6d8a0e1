"""Sends the rows of a CSV file to a board that runs an archsim bitstream, and prints their classes.

    pip install pyserial
    python send.py /dev/ttyUSB1 rows.csv

It needs `host.py` and `manifest.json` beside it. `--load model.bin` first replaces the model on the board.
"""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def ask(port: Any, manifest: Mapping[str, Any], words: Sequence[int]) -> int:
    """Send the words of one row, and wait for its result."""
    sizes = manifest["uart"]
    port.write(b"Q" + b"".join(word.to_bytes(sizes["word_bytes"], "little") for word in words))
    if len(reply := port.read(sizes["answer_bytes"])) < sizes["answer_bytes"]:
        raise ValueError("the board did not answer; check the port, and that it runs this folder's bitstream")
    return int.from_bytes(reply, "little")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Classify the rows of a CSV file on the board.")
    parser.add_argument("port", help="the board's serial port, such as /dev/ttyUSB1 or COM4")
    parser.add_argument("rows", help="a CSV file with the columns of the training data")
    parser.add_argument("--load", type=Path, metavar="FILE", help="a model.bin of the same design, to send first")
    given = parser.parse_args(arguments)
    host, serial = importlib.import_module("host"), importlib.import_module("serial")
    manifest = host.load()
    rows = host.words(manifest, given.rows)
    with serial.Serial(given.port, manifest["uart"]["baud"], timeout=manifest["uart"]["timeout_s"]) as port:
        port.send_break()  # resets the design, in case an earlier row was cut off
        port.reset_input_buffer()
        port.write(given.load.read_bytes() if given.load else b"")
        port.flush()
        for words in rows:
            print(host.answer(manifest, ask(port, manifest, words)))


if __name__ == "__main__":
    try:
        main()
    except (ValueError, OSError, ImportError) as problem:
        print(problem, file=sys.stderr)
        sys.exit(2)
