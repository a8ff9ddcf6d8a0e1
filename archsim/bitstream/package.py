"""A design, taken through the tools to the files of a bitstream's folder."""

import importlib.resources
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from archsim.algorithms.outcome import Functional
from archsim.bitstream import flow, netlist, send
from archsim.bitstream.sources import Sources, render
from archsim.cosim import manifest, tools
from archsim.cosim.case import Case
from archsim.schema.build import BUILD_FILE, Bitstream
from archsim.schema.device import RUNNING
from archsim.schema.result import Result

NO_BOARD = "no board has run an archsim bitstream yet; it has been checked only in simulation and by nextpnr's timing"


def names(name: str) -> list[str]:
    """All that `package` may write."""
    own = ("README.md", "send.py", "model.bin", "nextpnr.log", "pins.pcf", "pins.lpf", BUILD_FILE)
    return [*own, *manifest.FILES, *(f"{name}.{suffix}" for suffix in ("v", "bin", "bit"))]


def package(
    case: Case, run: Functional, result: Result, name: str, check: bool, tell: Callable[[str], None]
) -> tuple[Bitstream, dict[str, str | bytes]]:
    """With `check`, the case's rows also go through the synthesized netlist."""
    sources, design = Sources.of(case, name), case.design
    described = manifest.manifest(case, run, name) | {"uart": _uart(case, sources)}
    with tools.scratch() as folder:
        texts = synthesized(sources, folder, tell)
        routed = flow.route(sources.family, case.pipeline.fabric, sources.board, sources.clock.mhz, folder, tell)
        wrong = _wrong_rows(case, sources, described, folder, tell) if check else 0
    bitstream = f"{name}.{sources.family.suffix}"
    files: dict[str, str | bytes] = {bitstream: routed.bitstream, f"{name}.v": texts.pop(flow.SOURCE), **texts}
    files |= manifest.host_files(described) | {"model.bin": sources.model(), "nextpnr.log": routed.log}
    files["send.py"] = (importlib.resources.files("archsim.bitstream") / "send.py").read_bytes()
    built = Bitstream(
        files=[*files, "README.md", BUILD_FILE],
        notes=list(_notes(case, sources, result)),
        clock_mhz=sources.clock.mhz,
        fmax_mhz=routed.fmax_mhz,
        model_fmax_mhz=design.fmax_mhz,
        timing_met=routed.fmax_mhz >= sources.clock.mhz,
        resources=routed.resources,
        model_resources=design.on_board,
        baud=sources.baud,
        checked_rows=design.trace.queries if check else 0,
        wrong_rows=wrong,
        run=result,
    )
    files["README.md"] = render("README.md", built=built, bitstream=bitstream, sources=sources, uart=described["uart"])
    return built, files | {BUILD_FILE: built.model_dump_json(indent=2) + "\n"}


def synthesized(sources: Sources, folder: Path, tell: Callable[[str], None]) -> dict[str, str]:
    """Leaves the netlist in `folder`, and returns the sources' texts."""
    tell("writing the Verilog")
    for file, text in (texts := sources.files()).items():
        (folder / file).write_text(text, encoding="utf-8")
    tell("synthesizing; the first run after an install compiles each tool for about a minute")
    flow.synthesize(sources.link.pipeline.fabric, f"{sources.name}_board", folder)
    return texts


def _uart(case: Case, sources: Sources) -> dict[str, Any]:
    link = sources.link
    seconds = (
        patience_cycles(case, sources) / (sources.clock.mhz * 1e6)
        + 10 * link.row_words * link.word_bytes / sources.baud
    )
    sizes = {"word_bytes": link.word_bytes, "answer_bytes": link.answer_bytes}
    return {"baud": sources.baud, **sizes, "timeout_s": round(1 + seconds)}


def patience_cycles(case: Case, sources: Sources) -> int:
    """More than an answer takes, once its row has been sent."""
    return 2 * (case.design.cycles + 10 * sources.link.bit_cycles * (1 + sources.link.answer_bytes))


def _wrong_rows(
    case: Case, sources: Sources, described: dict[str, Any], folder: Path, tell: Callable[[str], None]
) -> int:
    tell("sending rows through the netlist's UART")
    words, size, wrong = [word for word, _ in case.vectors.inputs], sources.link.row_words, 0
    with netlist.simulated(sources, patience_cycles(case, sources), folder) as port:
        for row, expected in enumerate(case.vectors.expected["results"]):
            try:
                wrong += send.ask(port, described, words[row * size : (row + 1) * size]) != expected
            except ValueError:
                wrong += 1
    return wrong


def _notes(case: Case, sources: Sources, result: Result) -> Iterator[str]:
    yield NO_BOARD
    if (wanted := case.design.ports.clock_mhz) > sources.clock.mhz * (1 + 1e-9):
        yield f"the board cannot make {wanted:g} MHz, so the design runs at {sources.clock.mhz:g}"
    if (usage := result.usage) and usage.input != "uart":
        yield f"the bitstream takes its rows over a UART, although the design was costed with usage.input={usage.input}"
    if usage and usage.idle not in (None, RUNNING):
        yield (
            f"the bitstream waits with its clock running; the average power for usage.idle={usage.idle} needs "
            f"a circuit around it, and --set usage.idle={RUNNING} gives the power without one"
        )
