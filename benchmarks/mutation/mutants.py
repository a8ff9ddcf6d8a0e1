"""Every mutant of the cost and timing models. A mutant is a source file with one small bug planted in it."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import libcst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation import mutators

ROOT = Path(__file__).parents[2]

MODELS = {
    "FPGA primitives": [
        *(f"targets/fpga/{name}.py" for name in ("cells", "mapper", "inventory")),
        "targets/circuit/structure/ram.py",
    ],
    "FPGA stages": ["targets/fpga/stages/*.py", "algorithms/*/costs.py", "algorithms/*/costs/*.py"],
    "FPGA cycles": [
        *(f"targets/fpga/{name}.py" for name in ("ports", "schedule", "tally")),
        "targets/circuit/timing/*.py",
    ],
    "FPGA energy and results": ["targets/fpga/energy.py", "targets/fpga/costing.py"],
    "Processor work": [
        *(f"targets/processor/{name}.py" for name in ("work", "memory", "encoders", "hyperdimensional")),
        *("algorithms/*/kernels.py", "algorithms/*/programs.py"),
    ],
    "Processor time and energy": [f"targets/processor/{name}.py" for name in ("timing", "timeline", "costing")],
}
_ONLY_RANKS = "rough_cycles"

# mutmut's other operators put None in a value's place, drop an argument or garble a name. Most such mutants crash
# at once, so they would raise the score and say little.
_OPERATORS = (
    mutators.operator_number,
    mutators.operator_name,
    mutators.operator_swap_op,
    mutators.operator_keywords,
    mutators.operator_remove_unary_ops,
    mutators.operator_augmented_assignment,
    mutators.operator_if_exp,
)


@dataclass(frozen=True)
class Mutant:
    model: str
    path: Path
    line: int
    start: int
    end: int
    text: str
    """What replaces the file's characters from `start` to `end`."""
    function: str | None
    """The function or method whose body holds the bug. None if it takes effect on import, as a constant does."""

    @property
    def source(self):
        source = self.path.read_text(encoding="utf-8")
        return source[: self.start] + self.text + source[self.end :]

    @property
    def change(self):
        """The code before and after, each on one line."""
        return [" ".join(text.split()) for text in (self.path.read_text("utf-8")[self.start : self.end], self.text)]


def every_mutant():
    return [
        mutant
        for model, patterns in MODELS.items()
        for path in sorted(path for pattern in patterns for path in (ROOT / "archsim").glob(pattern))
        for mutant in mutants_of(model, path)
    ]


def mutants_of(model, path):
    source = path.read_text(encoding="utf-8")
    wrapper, bodies = MetadataWrapper(libcst.parse_module(source)), dict(_bodies(ast.parse(source)))
    spans, offsets = wrapper.resolve(PositionProvider), [0, *(match.end() for match in re.finditer("\n", source))]
    for node in _nodes(wrapper.module):
        for kind, _, operator in mutators.mutation_operators:
            if operator in _OPERATORS and isinstance(node, kind):
                for mutated in operator(_bare(node)):
                    start, end = (offsets[at.line - 1] + at.column for at in (spans[node].start, spans[node].end))
                    line = spans[node].start.line
                    function = next((name for name, lines in bodies.items() if line in lines), None)
                    yield Mutant(model, path, line, start, end, _code(wrapper.module, mutated), function)


def _bare(node):
    """A node's span leaves out the brackets around it."""
    bracketed = libcst.BinaryOperation | libcst.BooleanOperation | libcst.UnaryOperation | libcst.IfExp
    return node.with_changes(lpar=(), rpar=()) if isinstance(node, bracketed) else node


def _code(module, node):
    """Brackets keep a new operator from binding to the old one's neighbours."""
    code = module.code_for_node(node)
    return f"({code})" if isinstance(node, libcst.BinaryOperation | libcst.BooleanOperation) else code


def _nodes(node):
    """Annotations and decorators are left alone, as mutmut leaves them."""
    ranks = isinstance(node, libcst.FunctionDef) and node.name.value == _ONLY_RANKS
    if not ranks and not isinstance(node, libcst.Annotation | libcst.Decorator):
        yield node
        for child in node.children:
            yield from _nodes(child)


def _bodies(scope, prefix=""):
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            yield from _bodies(node, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            yield prefix + node.name, range(node.body[0].lineno, node.end_lineno + 1)
