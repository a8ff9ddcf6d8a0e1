"""A report as Markdown, and its tables as LaTeX.

The tables are written here because users' text must stay text. pandas escapes nothing in Markdown, and in LaTeX it
leaves `<`, `>`, `|`, quotation marks and a `[` at the start of a row as they are.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from archsim.reporting.document import Document, Part, Table
from archsim.reporting.text import one_line

_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")
"""The characters to escape. An underscore within a word means nothing in Markdown, so keys keep theirs unescaped."""
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=[ -]|$)")

_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    '"': r"\texttt{\char34}",
    "µ": r"$\mu$",
    "±": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    # At the start of a row, LaTeX would read these as options of the previous row's line break.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
}
_SECTION_LABELS = {"Results": "figures", "Pareto front": "front"}
_ROWS_PER_PAGE = 36
_NARROW = 7
"""A table with more columns than this gets headings of two lines, so that it need not shrink so far."""


def markdown(document: Document) -> str:
    """Return the report as Markdown, without its figures."""
    facts = [f"{name}: {text}" for name, text in document.facts.items()]
    blocks = [f"# {escape_markdown(document.title)}", *_markdown_blocks([facts])]
    blocks += [f"**{escape_markdown(warning)}**" for warning in document.warnings]
    for title, parts in document.sections.items():
        if body := list(_markdown_blocks(parts)):
            blocks += [f"## {escape_markdown(title)}", *body]
    return "\n\n".join(blocks) + "\n"


def escape_markdown(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", one_line(text)))


def _markdown_blocks(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield escape_markdown(part)
        elif isinstance(part, list):
            yield "\n".join(f"- {escape_markdown(item)}" for item in part)
        elif isinstance(part, Table):
            head, *body = ([escape_markdown(cell) for cell in row] for row in (part.columns, *part.rows))
            rule = ["---" if index < part.left else "--:" for index in range(len(head))]
            yield escape_markdown(part.caption)
            yield "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))


def latex(document: Document) -> str:
    """Return the tables of numbers as LaTeX floats, with the notes as comments above them."""
    notes = [note for part in document.parts() if isinstance(part, list) for note in part]
    comments = [document.title, r"Needs \usepackage{booktabs,graphicx}.", *document.warnings, *notes]
    floats, counts = [], Counter[str]()
    for section, parts in document.sections.items():
        for table in (part for part in parts if isinstance(part, Table) and not part.is_prose):
            for first in range(0, len(table.rows), _ROWS_PER_PAGE):
                counts[section] += 1
                label = f"tab:{_slug(document.title)}:{_section_label(section)}"
                if counts[section] > 1:
                    label += f"-{counts[section]}"
                floats.append("\n".join(_float(table, first, document.title, label)))
    return "\n\n".join(["\n".join(f"% {one_line(text)}" for text in comments), *floats]) + "\n"


def escape_latex(text: str) -> str:
    return re.sub(r"([-,'])(?=\1)", r"\1{}", "".join(_LATEX.get(mark, mark) for mark in one_line(text)))


def _section_label(section: str) -> str:
    """Return a section's part of a LaTeX label. Papers refer to the labels, so these stay fixed if a title changes."""
    return _SECTION_LABELS.get(section) or _slug(section)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:60]


def _float(table: Table, first: int, title: str, label: str) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return "    " + " & ".join(cells) + r" \\"

    caption = f"{title}{', continued' if first else ''}. {table.caption}"
    yield from (r"\begin{table}[htbp]", r"  \centering\small", rf"  \caption{{{escape_latex(caption)}}}")
    yield rf"  \label{{{label}}}\smallskip"
    yield r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"  \begin{{tabular}}{{{'l' * table.left}{'r' * (len(table.columns) - table.left)}}}"
    yield from (
        r"    \toprule",
        line(map(_stacked if len(table.columns) > _NARROW else escape_latex, table.columns)),
        r"    \midrule",
    )
    yield from (line(map(escape_latex, row)) for row in table.rows[first : first + _ROWS_PER_PAGE])
    yield from (r"    \bottomrule", r"  \end{tabular}}", r"\end{table}")


def _stacked(heading: str) -> str:
    top, _, bottom = escape_latex(heading).partition(" ")
    return rf"\shortstack[r]{{{top}\\{bottom}}}" if bottom else top
