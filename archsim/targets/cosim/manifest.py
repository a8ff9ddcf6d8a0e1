"""The manifest, which tells a host how to encode rows for a core and how to decode its results."""

import hashlib
import json
import math
import re
from importlib import resources
from typing import Any

from archsim.arith import ceil_div, index_bits
from archsim.learning.outcome import TrainedModel
from archsim.learning.scaling import Scaler
from archsim.schema.workload import Coding
from archsim.targets.circuit.rtl.axi_ports import REGISTERS, STATUS, Loaded, Wrapper
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.circuit.structure.answer import answer_fields
from archsim.targets.circuit.structure.pipeline import Input, Output, Pipeline
from archsim.targets.circuit.structure.rows import Gather
from archsim.targets.circuit.structure.search import Search
from archsim.targets.cosim.case import Case
from archsim.targets.cosim.host import FORMAT_VERSION

FILES = ("manifest.json", "host.py")


def manifest(case: Case, run: TrainedModel, name: str) -> dict[str, Any]:
    """Return the manifest. `name` is the prefix of the core's modules. docs/reference/axi.md lists the entries."""
    pipeline, coding = case.pipeline, run.origin.coding or _numbered(run.shape.features)
    window = {"samples": coding.window, "hop": coding.hop, "breaks": list(coding.breaks)}
    window |= coding.model_dump(include={"sampling"})
    if coding.decimation > 1:
        window["decimation"] = coding.decimation
    return {
        "format_version": FORMAT_VERSION,
        "name": name,
        "phase": pipeline.phase,
        "columns": list(coding.columns),
        "named": coding.named,
        "label": coding.label,
        "decimal": case.decimal,
        "features": _features(coding),
        "window": window if coding.window else None,
        "class_names": list(run.origin.class_names),
        "input": _input(pipeline, run, coding),
        "result": _result(case),
    }


def axi_entry(wrapper: Wrapper, module: str, core: Verilog) -> dict[str, Any]:
    """Return the manifest's `axi` entry, for a core that is exported with its wrapper."""
    memories = [
        {"image": image_file(each), "words": each.ram.depth, "bits": each.ram.width} for each in wrapper.memories
    ]
    return {
        "module": module,
        "circuit": _circuit(core),
        "input": wrapper.input._asdict(),
        "result": wrapper.output._asdict(),
        "dram": wrapper.dram and wrapper.dram._asdict() | {"stride_bytes": wrapper.dram.stride},
        "registers": REGISTERS,
        "status": list(STATUS),
        "memories": memories,
    }


def _circuit(core: Verilog) -> str:
    """Return a digest that is equal for cores that differ only in module names, and so can load the same models."""
    numbers: dict[str, int] = {}
    text = re.sub(rf"\b{core.top}\w*", lambda name: str(numbers.setdefault(name[0], len(numbers))), core.text)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def image_file(memory: Loaded) -> str:
    return f"images/{memory.stage}_{memory.name}.hex"


def host_files(described: dict[str, Any]) -> dict[str, str]:
    """Return the text of a manifest, and of the script that reads it."""
    script = (resources.files("archsim.targets.cosim") / "host.py").read_text(encoding="utf-8")
    return {"manifest.json": json.dumps(described, indent=1, allow_nan=False) + "\n", "host.py": script}


def input_values(run: TrainedModel) -> list[tuple[int, float, float]]:
    """Return the column, low and span of each input value. The column indexes a row or a flattened window."""
    preparation = run.preparation
    if preparation and (front_end := preparation.front_end):
        ranges = _ranges(front_end.scaler)
        return [(channel, *ranges[channel]) for channel in front_end.front.channels]
    ranges = _ranges(run.scaler)
    columns = preparation.columns.tolist() if preparation and preparation.columns is not None else range(len(ranges))
    return [(column, *own) for column, own in zip(columns, ranges, strict=True)]


def _ranges(scaler: Scaler) -> list[tuple[float, float]]:
    return list(zip(scaler.low.tolist(), scaler.span.tolist(), strict=True))


def _numbered(features: int) -> Coding:
    names = tuple(str(number + 1) for number in range(features))
    return Coding(columns=names, named=False, label=None, numbers=dict.fromkeys(names, 0.0), categories={})


def _features(coding: Coding) -> list[dict[str, Any]]:
    kinds: list[dict[str, Any]] = [{"column": column, "fill": fill} for column, fill in coding.numbers.items()]
    kinds += [{"column": column, "category": value} for column, seen in coding.categories.items() for value in seen]
    return [{"name": name, **kind} for name, kind in zip(coding.feature_names(), kinds, strict=True)]


def _fields(*widths: tuple[str, int], signed: str = "") -> list[dict[str, Any]]:
    lows = (sum(bits for _, bits in widths[:index]) for index in range(len(widths)))
    return [
        {"name": name, "low": low, "bits": bits, "signed": name == signed}
        for (name, bits), low in zip(widths, lows, strict=True)
    ]


def _input(pipeline: Pipeline, run: TrainedModel, coding: Coding) -> dict[str, Any]:
    stream, search = pipeline[Input], pipeline.find(Search)
    gather = next((stage for stage in pipeline.stages if isinstance(stage, Gather)), None)
    user = _fields(("first", 1), ("last", 1)) if pipeline.phase == "train" else []
    if search and search.retrains:
        user = _fields(("class", search.class_bits), ("shift", search.path.step_bits), ("ends_batch", 1))
    values = [
        {
            "feature": column % coding.features,
            "sample": column // coding.features,
            "low": low,
            "span": None if math.isinf(span) else span,
        }
        for column, low, span in (input_values(run) if gather else ())
    ]
    return {
        "bits": stream.bits,
        "words_per_row": gather.beats if gather else ceil_div(pipeline[Search].path.dim, stream.bits),
        "values_per_word": gather.lanes if gather else stream.bits,
        "value_bits": gather.input_bits if gather else 1,
        "every_sample": run.trace.front is not None,
        "values": values,
        "user": user,
    }


def _result(case: Case) -> dict[str, Any]:
    pipeline, trace = case.pipeline, case.design.trace
    bits, class_bits = pipeline[Output].bits, index_bits(len(trace.class_rows))
    if pipeline.phase == "inference" and trace.threshold is not None:
        fields = answer_fields(len(trace.class_rows), bits - class_bits - 1, doubts=True)
        return {"bits": bits, "words": 1, "fields": _fields(*fields.items()), "threshold": trace.threshold}
    if pipeline.phase != "train":
        score = [("score", bits - class_bits)] * (bits > class_bits)
        return {"bits": bits, "words": 1, "fields": _fields(("class", class_bits), *score, signed="score")}
    last: Any = pipeline.last
    sums = _fields(*((f"sum{lane}", last.sum_bits) for lane in range(bits // last.sum_bits)))
    # Bundling adds signed elements, unless they have one bit. Every other sum is an unsigned count.
    sums = [field | {"signed": getattr(last, "query_bits", 1) > 1} for field in sums]
    return {"bits": bits, "words": len(case.vectors.expected["results"]) // len(trace.class_rows), "fields": sums}
