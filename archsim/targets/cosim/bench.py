"""The test bench of a case, as files that run without archsim."""

from collections.abc import Iterable, Iterator
from typing import Any

from archsim import templates
from archsim.targets.circuit.rtl.memory import load_bus
from archsim.targets.circuit.rtl.top import PROBES, transfers
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.circuit.structure.pipeline import Input, Output
from archsim.targets.cosim.case import Case

_NO_STAGE = 255


def render(template: str, **values: Any) -> str:
    """Render a template. Nothing is escaped, because it takes only numbers and validated names."""
    return templates.environment("archsim.targets.cosim").get_template(f"{template}.j2").render(values)


def hex_lines(words: Iterable[int]) -> str:
    return "".join(f"{word:x}\n" for word in words)


def bench_files(case: Case, design: Verilog, model_cycles: int) -> dict[str, str]:
    pipeline, expected, loads = case.pipeline, case.vectors.expected, list(_loads(case))
    # A load that selects no stage just waits for one cycle.
    loads += [_NO_STAGE << sum(load_bus(pipeline.fabric).values())] * (design.start_cycles - len(loads))
    checked = {"results": ("m_axis_tvalid && m_axis_tready", "m_axis_tdata")}
    checked |= {probe: (f"{probe}_valid", f"{probe}_data") for probe in PROBES if probe in expected}
    carriers = {channel.name for channel in pipeline.channels if channel.width}
    words = {
        "load": loads,
        "input": (data | tag << design.inputs["s_axis_tdata"] for data, tag in case.vectors.inputs),
        "input_waits": case.waits(Input),
        "output_waits": case.waits(Output),
        **{f"expected_{name}": values for name, values in expected.items()},
        **({"dram": case.dram_words} if case.dram_words else {}),
    }
    files = {f"{name}.hex": hex_lines(values) for name, values in words.items()}
    text = render(
        "bench.sv",
        files=files,
        top=design.top,
        ports=design.inputs | design.outputs,
        stages=[stage.name for stage in pipeline.stages],
        load_fields=_load_fields(case),
        stage_low=sum(load_bus(pipeline.fabric).values()),
        loads=len(loads),
        inputs=len(case.vectors.inputs),
        checked=checked,
        expected={name: len(words) for name, words in expected.items()},
        carriers=sum(1 << bit for bit, (channel, _) in enumerate(transfers(pipeline)) if channel in carriers),
        cycles=model_cycles,
        timeout=case.timeout,
        drain=case.drain,
        half_period_ns=f"{500 / case.design.ports.clock_mhz:.3f}",
        dram_words=len(case.dram_words),
        dram_turn=case.dram_turn,
        dram_latency=case.dram_latency,
    )
    return {f"{design.top}.v": design.text, "bench.sv": text, **files}


def _load_fields(case: Case) -> dict[str, tuple[int, int]]:
    """Return each field's lowest bit and width. The stage's index lies above these fields."""
    bus = load_bus(case.pipeline.fabric)
    widths = list(bus.values())
    return {name: (sum(widths[:index]), width) for index, (name, width) in enumerate(bus.items())}


def _loads(case: Case) -> Iterator[int]:
    low = {name: low for name, (low, _) in _load_fields(case).items()}
    bus = load_bus(case.pipeline.fabric)
    for number, stage in enumerate(case.pipeline.stages):
        for index, (name, ram) in enumerate(stage.memories.items()):
            target = number << sum(bus.values()) | index << low["load_memory"]
            for address, word in enumerate(
                case.images[stage.name, name] if ram.on_the_bus(case.pipeline.fabric) else ()
            ):
                for bank in range(ram.banks(case.pipeline.fabric)):
                    data = word >> bank * bus["load_data"] & (1 << bus["load_data"]) - 1
                    yield target | bank << low["load_bank"] | address << low["load_address"] | data
