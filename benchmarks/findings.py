"""The finding that opens each report. It is read off the report's own tables, so the two always agree.

Each benchmark's module `finding` has a function `sentences(report)`, which yields the two sentences.
"""

import importlib
import re
import textwrap
from pathlib import Path

REPORTS = sorted(f"{path.parent.name}.md" for path in Path(__file__).parent.glob("*/finding.py"))
"""The reports whose finding is generated here. The other reports are written whole, with their findings."""

_OPENING = re.compile(r"\A(# .*\n\n)(?:> .*\n)*\n?")


class Report:
    def __init__(self, text):
        self.sections = {part.partition("\n")[0]: part for part in re.split(r"^## ", text, flags=re.M)[1:]}

    def table(self, heading, index=0):
        """Return a table under `heading` as a list of rows, each of which maps the column titles to its cells."""
        block = re.findall(r"(?:^\|.*\n?)+", self.sections[heading], re.M)[index]
        columns, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in block.splitlines())
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def row(self, heading, *cells, index=0):
        """Return the first row that starts with `cells`, from a table under `heading`."""
        return [row for row in self.table(heading, index) if tuple(row.values())[: len(cells)] == cells][0]  # noqa: RUF015

    def sentence(self, heading, words):
        """Return the first sentence under `heading` that contains `words`."""
        lines = (line.removeprefix("- ") for line in self.sections[heading].splitlines()[1:] if line[:1] not in "|!")
        sentences = re.split(r"(?<=\.) |(?<=\.\*\*) ", " ".join(" ".join(lines).split()))
        return [each for each in sentences if words in each][0]  # noqa: RUF015


def number(cell):
    return float(re.findall(r"[-+]?\d[\d,]*\.?\d*", cell)[0].replace(",", ""))


def quantity(cell):
    return number(cell) * {"p": 1e-12, "n": 1e-9, "µ": 1e-6, "m": 1e-3}.get(cell.split()[-1][0], 1)


def opened(name, text):
    """Return the report's text with its finding brought up to date. A missing table raises `LookupError`."""
    if name not in REPORTS:
        return text
    finding = importlib.import_module(f"benchmarks.{name.removesuffix('.md')}.finding")
    paragraph = " ".join(finding.sentences(Report(text)))
    lines = textwrap.wrap(paragraph, 118, break_long_words=False, break_on_hyphens=False)
    quoted = "".join(f"> {line}\n" for line in lines)
    return _OPENING.sub(lambda match: f"{match[1]}{quoted}\n", text, count=1)
