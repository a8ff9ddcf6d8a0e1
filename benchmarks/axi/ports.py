"""cocotb tests of an exported AXI wrapper. They use only what was exported, and do not import archsim.

AXI_EXPORTS names two folders: the one that is simulated, and one of the same design that was trained on other rows.
"""

import itertools
import json
import logging
import os
import random
import runpy
from pathlib import Path
from types import SimpleNamespace

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, with_timeout
from cocotb.utils import get_sim_time
from cocotbext import axi

PERIOD_NS = 10
RESETS = int(os.environ["AXI_RESETS"])


class Export:
    def __init__(self, folder, base):
        self.folder, self.base = Path(folder), base
        self.host = SimpleNamespace(**runpy.run_path(str(self.folder / "host.py")))
        self.manifest = self.host.load()
        layout, inputs = self.manifest["input"], self.words("input")
        size, low = layout["words_per_row"], layout["bits"] + -layout["bits"] % 8
        self.rows = [[word % 2**low for word in inputs[at : at + size]] for at in range(0, len(inputs), size)]
        self.user = [self.host.fields(layout["user"], word >> low) for word in inputs[::size]]

    def words(self, name):
        return [int(word, 16) for word in (self.folder / f"{name}.hex").read_text().split()]

    def packets(self, ends):
        """Yield each packet of rows with its expected results. A packet ends after each of `ends`."""
        results, size = iter(self.words("expected_results")), self.manifest["result"]["words"]
        for start, end in itertools.pairwise([0, *ends]):
            due = size * sum(user.get("last", 1) for user in self.user[start:end])
            sent = self.host.packet(self.manifest, self.rows[start:end], self.user[start:end])
            yield sent, list(itertools.islice(results, due))


OWN, OTHER = map(Export, os.environ["AXI_EXPORTS"].split(os.pathsep), (0x8000_3000, 0x1000_0000))
REGISTERS, RETRAINS = OWN.manifest["axi"]["registers"], OWN.manifest["phase"] == "retrain"
HAS_DRAM = OWN.manifest["axi"]["dram"] is not None


def record(**figures):
    with Path("figures.jsonl").open("a") as file:
        print(json.dumps(figures), file=file)


class Bench:
    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut, self.commits = dut, []
        dut.aresetn.value = 0
        clocking = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.source = axi.AxiStreamSource(axi.AxiStreamBus.from_prefix(dut, "s_axis"), **clocking)
        self.sink = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(dut, "m_axis"), **clocking)
        self.lite = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axi"), **clocking)
        writes, reads = self.lite.write_if, self.lite.read_if
        self.channels = [self.source, self.sink, writes.aw_channel, writes.w_channel, writes.b_channel]
        self.channels += [reads.ar_channel, reads.r_channel]
        self.sent = {"m_axis_t": ("data", "last"), "s_axi_b": ("resp",), "s_axi_r": ("data", "resp")}
        if HAS_DRAM:
            space = axi.AddressSpace()
            for export in (OWN, OTHER):
                image = (export.folder / "dram.bin").read_bytes()
                space.register_region(region := axi.MemoryRegion(len(image)), export.base)
                region[:] = image
            dram = axi.AxiSlaveRead(axi.AxiReadBus.from_prefix(dut, "m_axi"), target=space, **clocking)
            self.channels += [dram.ar_channel, dram.r_channel]
            self.sent["m_axi_ar"] = ("addr", "len")

    async def start(self, export=OWN):
        Clock(self.dut.aclk, PERIOD_NS, "ns").start(start_high=False)
        await self.reset(2)
        cocotb.start_soon(self._watch())
        if HAS_DRAM:
            await self.write("dram_base", export.base)
        return self

    async def _watch(self):
        """Check two AXI rules that the bus models do not: a sender holds data until taken, and is quiet in reset."""
        dut, offers = self.dut, {}
        while True:
            await RisingEdge(dut.aclk)
            for channel, fields in self.sent.items():
                valid = getattr(dut, channel + "valid").value
                offer = [int(getattr(dut, channel + field).value) for field in fields] if valid else None
                assert offer == (offers.get(channel) or offer if dut.aresetn.value else None), channel
                offers[channel] = None if getattr(dut, channel + "ready").value else offer
            if RETRAINS and dut.commit_valid.value:
                self.commits.append(int(dut.commit_data.value))

    def pause_at_random(self):
        def pauses(share):
            while True:
                yield from [random.random() < share] * random.choice([1, 1, 2, 9])

        for channel in self.channels:
            channel.set_pause_generator(pauses(random.choice([0.1, 0.3, 0.6])))

    async def reset(self, cycles):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, cycles)
        self.source.clear()
        self.sink.clear()
        self.dut.aresetn.value = 1
        await RisingEdge(self.dut.aclk)

    async def write(self, register, value, expected=axi.AxiResp.OKAY, size=4):
        done = await self.lite.write(REGISTERS.get(register, register), value.to_bytes(size, "little"))
        assert done.resp == expected, (register, value)

    async def status(self):
        word = await self.lite.read_dword(REGISTERS["status"])
        return {name for bit, name in enumerate(OWN.manifest["axi"]["status"]) if word >> bit & 1}

    async def settle(self):
        while "idle" not in (status := await self.status()):
            pass
        return status - {"idle"}

    async def load(self, export):
        for offset, value in OWN.host.writes(OWN.manifest, export.folder):
            await self.write(offset, value)

    async def receive(self):
        frame = await with_timeout(self.sink.recv(), 10_000 * PERIOD_NS, "ns")
        return OWN.host.results(OWN.manifest, bytes(frame.tdata))

    async def run(self, export=OWN, *, split=False):
        """Run the rows, check the results, and return the cycles from the first row in to the last word out."""
        ends = [row + 1 for row, user in enumerate(export.user) if user.get("last", 1)]
        packets = list(export.packets([end for end in ends[:-1] if split and random.random() < 0.5] + ends[-1:]))
        self.commits.clear()
        began = get_sim_time("ns")
        for sent, _ in packets:
            await self.source.send(sent)
        for _, due in packets:
            assert await self.receive() == due
        cycles = round((get_sim_time("ns") - began) / PERIOD_NS)
        assert not await self.settle()
        assert self.sink.empty()
        assert self.commits == (export.words("expected_commit") if RETRAINS else [])
        record(words=sum(len(due) for _, due in packets) + len(self.commits))
        return cycles

    async def restore(self):
        """Reload the memories of a design that retrains. Retraining changes them, and a reset does not undo that."""
        if RETRAINS:
            await self.load(OWN)


test = cocotb.test(timeout_time=2_000_000 * PERIOD_NS, timeout_unit="ns")


@test
async def preloaded_with_ready_held_high(dut):
    bench = await Bench(dut).start()
    record(cycles=await bench.run())
    if (answers := OWN.folder.parent / "answers.json").exists():
        rows = OWN.host.words(OWN.manifest, answers.with_name("new.csv"))
        await bench.source.send(OWN.host.packet(OWN.manifest, rows))
        assert [OWN.host.answer(OWN.manifest, word) for word in await bench.receive()] == json.loads(
            answers.read_text()
        )


@test
async def random_pauses_and_packets(dut):
    bench = await Bench(dut).start()
    bench.pause_at_random()
    await bench.restore()
    await bench.run(split=True)


@test
async def resets_at_random_times(dut):
    bench = await Bench(dut).start()
    await bench.restore()
    cycles = await bench.run()
    for index in range(RESETS):
        if index == RESETS // 2:
            bench.pause_at_random()
        ((sent, _),) = OWN.packets([len(OWN.rows)])
        await bench.source.send(sent)
        # One reset falls in each equal part of a run. A second may follow while the core recovers from the first.
        for wait in [int(cycles * (index + random.random()) / RESETS), random.randrange(20)][: random.choice([1, 2])]:
            await ClockCycles(dut.aclk, 1 + wait)
            await bench.reset(random.choice([1, 1, 2, 16]))
            record(resets=1)
        await bench.restore()
        await bench.run(split=True)


@test
async def another_model_over_axi_lite(dut):
    assert OWN.words("expected_results") != OTHER.words("expected_results")
    bench = await Bench(dut).start(OTHER)
    bench.pause_at_random()
    await bench.write("memory", len(OWN.manifest["axi"]["memories"]) - 1)
    bench.lite.init_write(REGISTERS["data"], b"\xff" * 4)
    await ClockCycles(dut.aclk, random.randrange(2, 12))
    await bench.reset(1)
    await bench.load(OTHER)
    await bench.run(OTHER)
    # Load the original contents again, writing each memory from its last word to its first.
    for number, memory in enumerate(OWN.manifest["axi"]["memories"]):
        await bench.write("memory", number)
        for address, word in reversed(list(enumerate(OWN.words(memory["image"].removesuffix(".hex"))))):
            await bench.write("address", address)
            for low in range(0, memory["bits"], 32):
                await bench.write("data", word >> low & 2**32 - 1)
    if HAS_DRAM:
        await bench.write("dram_base", OWN.base)
    await bench.run()


@test
async def mistakes_are_refused_or_flagged(dut):
    bench, refused = await Bench(dut).start(), axi.AxiResp.SLVERR
    memories, ((sent, _),) = OWN.manifest["axi"]["memories"], OWN.packets([len(OWN.rows)])
    await bench.write("memory", len(memories), refused)
    await bench.write("address", memories[0]["words"], refused)
    await bench.write("data", 0, refused, size=2)
    await bench.write("dram_base", 4, refused)
    await bench.write(0x800, 0, refused)
    assert (await bench.lite.read(0x800, 4)).resp == refused
    await bench.load(OWN)
    assert await bench.lite.read_dword(REGISTERS["address"]) == memories[-1]["words"]
    await bench.write("data", 0, refused)

    await bench.write("memory", 0)
    bench.sink.pause = True
    await bench.source.send(sent)
    await ClockCycles(dut.aclk, 4)
    await bench.write("data", 0, refused)
    bench.sink.pause = False
    await bench.receive()
    assert not await bench.settle()

    beat = OWN.manifest["axi"]["input"]["bits"] // 8
    if len(sent) > beat * len(OWN.rows) and OWN.manifest["phase"] != "train":
        await bench.source.send(sent[:-beat])
        assert len(await bench.receive()) == len(OWN.rows)
        assert await bench.settle() == {"short_packet"}
        await bench.write("status", 0b010)
        if RETRAINS:
            await bench.reset(1)
    if HAS_DRAM:
        await bench.write("dram_base", 0)
        await bench.source.send(sent)
        await bench.receive()
        assert await bench.settle() == {"dram_error"}
        await bench.write("status", 0b100)
        await bench.write("dram_base", OWN.base)
    await bench.restore()
    await bench.run()
