"""Running a library on an ATmega1284P in simavr. It needs avr-gcc, avr-libc and simavr."""

import re
import shutil
import subprocess

from archsim.targets.firmware import tools
from archsim.targets.firmware.probe import Runner
from archsim.targets.processor.code.text import braced

PART = "atmega1284p"
COMPILER = ("avr-gcc", f"-mmcu={PART}", "-Os", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")
_CHUNK_BYTES = 2**14
_STREAMS = """#include <avr/io.h>
#include <avr/pgmspace.h>
#include <avr/sleep.h>
#include <stdio.h>

static int get(FILE *stream)
{
    static uint32_t at;
    const uint32_t chunks[] = { %s };
    const int byte = pgm_read_byte_far(chunks[at / CHUNK] + at %% CHUNK);
    at++;
    return byte;
}

/* simavr takes each letter at once, and would pause at every look at the UART's status. */
static void send(char letter)
{
    UDR0 = letter;
}

/* Each byte is two letters, and each line starts with a mark. */
static int put(char byte, FILE *stream)
{
    static uint8_t count;
    if (count++ %% 64 == 0) send('\\n'), send('@');
    send('a' + ((uint8_t)byte >> 4)), send('a' + (byte & 15));
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    static FILE stream = FDEV_SETUP_STREAM(put, get, _FDEV_SETUP_RW);
    UCSR0B = 1 << TXEN0;
    stdin = stdout = &stream;
}

/* simavr ends at a sleep that no interrupt can end. */
__attribute__((destructor)) static void stop(void)
{
    send('\\n');
    sleep_mode();
}
"""
"""C that reads standard input from flash, after the library's tables, and writes standard output to the UART."""


def installed():
    return all(map(shutil.which, ("avr-gcc", "simavr")))


def holds(library, rows):
    """Return whether the probe and its rows surely fit 128 KiB of flash and 16 KiB of RAM, with no table too large."""
    size, learning, features = library.footprint, library.source.learning, len(library.inputs.names)
    flash_bytes = size.flash_bytes + (learning.flash_bytes if learning else 0) + features * (40 + 10 * rows)
    ram_bytes = size.ram_bytes + (learning.ram_bytes if learning else 0) + 24 * features
    return library.fits_avr and size.flash_bytes < 2**15 and flash_bytes < 100_000 and ram_bytes < 14_000


def run(folder, sources, given=b"", flags=()):
    """Run a program that has a `main`, with `given` as its input, and return its output."""
    chunks = [given[start : start + _CHUNK_BYTES] for start in range(0, len(given) + 1, _CHUNK_BYTES)]
    text = f"#define CHUNK {_CHUNK_BYTES}\n"
    for index, chunk in enumerate(chunks):
        values = braced(map(str, chunk + bytes(2 - len(chunk) % 2)))  # Code follows, and must start at an even address.
        text += f'__attribute__((section(".text.given"))) const unsigned char given{index}[] = {values};\n'
    addresses = ", ".join(f"pgm_get_far_address(given{index})" for index in range(len(chunks)))
    (folder / "avr-streams.c").write_text(text + _STREAMS % addresses)
    tools.call([*COMPILER, "-c", "avr-streams.c"], folder)
    tools.call([*COMPILER, *tools.WARNINGS, *flags, *sources, "avr-streams.o", "-o", "avr.elf"], folder)
    command = ["simavr", "-m", PART, "-f", "16000000", "avr.elf"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=300)
    letters = "".join(re.findall(r"@([a-p]+)", done.stdout + done.stderr))
    return bytes.fromhex(letters.translate(str.maketrans("abcdefghijklmnop", "0123456789abcdef")))


def on_avr(folder, sources):
    return Runner("AVR", lambda given: run(folder, sources, given), single=True, doubles=False)


def section_bytes(folder):
    """Return the size of each section of the program that ran last."""
    lines = tools.call(["avr-size", "-A", "avr.elf"], folder).decode()
    return {name: int(size) for name, size in re.findall(r"^(\.\w+) +(\d+)", lines, re.M)}
