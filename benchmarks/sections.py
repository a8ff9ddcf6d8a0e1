"""Rewriting one section of a report, so that each benchmark can be run alone."""

import contextlib
import re
from pathlib import Path

from archsim import files
from benchmarks import findings

REPORTS = Path(__file__).parent.parent / "reports"


def replace(report, heading, text):
    """Put `text` under `## heading` in `report`, a path or a name in reports/. A new section goes last."""
    path, title = REPORTS / report, "## " + heading.removeprefix("## ")
    section = f"{title}\n\n{text.strip().removeprefix(title).strip()}\n\n"
    parts = re.split(r"^(?=## )", path.read_text(encoding="utf-8") if path.exists() else "", flags=re.M)
    if not any(part.startswith(title + "\n") for part in parts):
        parts.append(section)
    parts = [section if part.startswith(title + "\n") else part for part in parts]
    write(path, "\n\n".join(part.strip() for part in parts if part.strip()) + "\n")


def write(path, text):
    """Write a report, with its finding brought up to date unless a table that the finding needs is still missing."""
    with contextlib.suppress(LookupError):
        text = findings.opened(path.name, text)
    files.write(path, text)


def table(columns, rows, left=1):
    """Return a Markdown table whose first `left` columns are text."""
    rule = ["---" if index < left else "--:" for index in range(len(columns))]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in (columns, rule, *rows))
