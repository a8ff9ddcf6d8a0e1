"""The cycles of the NEON path: Unicorn says which blocks of instructions run, and llvm-mca what each one takes.

That is LLVM's scheduling model of the core, with every load in the nearest cache and every branch predicted.
"""

import re
import shutil
import subprocess
from collections import Counter

import capstone
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm64_const as arm

from archsim.targets.firmware import checks, tools

CORES = ("cortex-a53", "cortex-a72")
_RETURN, _GIVEN, _STACK, _SPACE = 0x100, 0x3000_0000, 0x4000_0000, 0x4000_0000
_TURNS = 10
_known = {core: {} for core in CORES}


def analyser():
    return next(filter(None, map(shutil.which, ("llvm-mca-19", "llvm-mca"))), None)


def cycles(library, folder):
    """Return, for each core, the cycles of each function on one row."""
    blocks = _executed(library, folder)
    found = {core: Counter() for core in CORES}
    for core, known in _known.items():
        if new := list({text for _, text in blocks} - set(known)):
            regions = "".join(f"# LLVM-MCA-BEGIN\n{text}\n# LLVM-MCA-END\n" for text in new)
            options = (
                "-mtriple=aarch64",
                f"-mcpu={core}",
                f"-iterations={_TURNS}",
                "--all-views=false",
                "--summary-view",
            )
            said = subprocess.run([analyser(), *options], input=regions, text=True, capture_output=True, check=True)
            known |= zip(new, map(int, re.findall(r"Total Cycles: +(\d+)", said.stdout)), strict=True)
        for (function, text), times in blocks.items():
            found[core][function] += times * known[text] / _TURNS
    return found


def _executed(library, folder):
    checks.write(library, folder)
    linking = "-lcompiler_rt", "-Wl,-e,model_classify_scaled", "-o", "neon.elf"
    tools.call([*tools.zig(), *tools.CORTEX_A, "model.c", *linking], folder)
    core, blocks = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM), Counter()
    core.mem_map(0, _SPACE)
    with (folder / "neon.elf").open("rb") as stream:
        elf = ELFFile(stream)
        for segment in elf.iter_segments("PT_LOAD"):
            core.mem_write(segment["p_vaddr"], segment.data())
        symbols = elf.get_section_by_name(".symtab").iter_symbols()
        functions = sorted((each["st_value"], each.name) for each in symbols if each["st_info"].type == "STT_FUNC")
    core.mem_write(_GIVEN, library.inputs.cells(library.rows(1)[0]).astype(f"<u{library.inputs.item_bytes}").tobytes())
    start = {"CPACR_EL1": 3 << 20, "X0": _GIVEN, "SP": _STACK, "LR": _RETURN}
    for name, value in start.items():
        core.reg_write(getattr(arm, f"UC_ARM64_REG_{name}"), value)
    core.hook_add(unicorn.UC_HOOK_BLOCK, lambda _core, address, size, _data: blocks.update([(address, size)]))
    core.emu_start(elf.header.e_entry, _RETURN)
    decoder, executed = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM), Counter()
    for (address, size), times in blocks.items():
        text = "\n".join(map(_line, decoder.disasm(bytes(core.mem_read(address, size)), address)))
        executed[max(each for each in functions if each[0] <= address)[1], text] += times
    return executed


def _line(instruction):
    """Return an instruction as text, without addresses. A call becomes a branch, as llvm-mca gives it 100 cycles."""
    name = "b" if instruction.mnemonic == "bl" else instruction.mnemonic
    relative = re.fullmatch(r"b|b\..*|cbn?z|tbn?z|adrp?", name)
    return f"{name} " + (re.sub(r"#\w+$", "#0", instruction.op_str) if relative else instruction.op_str)
