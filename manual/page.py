"""A Markdown page that is written from top to bottom."""

import re
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 120
_BANNER = "<!-- Generated from the source code by `python -m manual`. Edit the source, not this file. -->"


class Page:
    """A Markdown page. Its entries are list items, because long table cells do not fit a narrow screen."""

    def __init__(self, title: str) -> None:
        self.undescribed: list[str] = []
        """The Python names of the entries that have no description."""
        self._blocks = [f"# {title}", _BANNER]

    def heading(self, level: int, title: str) -> None:
        self._blocks.append(f"{'#' * level} {title}")

    def paragraph(self, text: str) -> None:
        self._blocks.append(_wrapped(text))

    def markdown(self, text: str) -> None:
        """Add text that is already laid out, such as a docstring."""
        if text:
            self._blocks.append(text)

    def code(self, language: str, text: str) -> None:
        self._blocks.append(f"```{language}\n{text}\n```")

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        lines = [f"| {' | '.join(row)} |" for row in (columns, *rows)]
        lines.insert(1, "|" + "---|" * len(columns))
        self._blocks.append("\n".join(lines))

    def entry(self, name: str, facts: str, description: str) -> None:
        """Add a list item: a name, short facts such as its type and its default, and a description in Markdown."""
        head = f"**`{name}`** ({facts})" if facts else f"**`{name}`**"
        first, _, rest = description.partition("\n\n")
        if re.search(r"^(- |\||```)", first, re.M):  # A list, a table or a code block keeps its line breaks.
            first, rest = "", description
        item = _wrapped(f"{head}: {first}" if description else head, "- ", "  ")
        self._blocks.append(f"{item}\n\n{textwrap.indent(rest, '  ')}" if rest else item)

    def required(self, description: str | None, source: str) -> str:
        """Return a description. If it is missing, record `source`, the place where it should be written."""
        if not description and source not in self.undescribed:
            self.undescribed.append(source)
        return description or ""

    def text(self) -> str:
        return "\n\n".join(self._blocks) + "\n"


def anchor(heading: str) -> str:
    """Return the link target that both GitHub and MyST give a heading."""
    return "#" + re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def listed(words: Iterable[str], last: str = "and") -> str:
    """Join words as in "a, b and c"."""
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def _wrapped(text: str, first_indent: str = "", indent: str = "") -> str:
    """Wrap a paragraph, but not inside a code span or before a word that would start a list or a heading."""
    text = " ".join(text.split())
    text = re.sub(r"`[^`]*`", lambda span: span[0].replace(" ", "\0"), text)
    text = re.sub(r" (?=([-+*>#=]+|\d+[.)])( |$))", "\0", text)
    lines = textwrap.fill(
        text,
        WIDTH,
        initial_indent=first_indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return lines.replace("\0", " ")
