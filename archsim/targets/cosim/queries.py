"""Tracing a wrong score back to the encoder, by comparing the query that it sends with the functional model's."""

from collections.abc import Iterator

from archsim.errors import InputError
from archsim.schema.verification import Mismatch
from archsim.targets.circuit.structure.search import Search
from archsim.targets.cosim import duration, pysim
from archsim.targets.cosim.case import Case

_CHANNEL = "windows"
_LONGEST_S = 60


def first_wrong_element(case: Case, cycle: int) -> Mismatch | None:
    """Return the first wrong element that the encoder sends up to `cycle`.

    No port shows the query, so the design runs again in Amaranth's simulator. That is skipped if it would be slow.
    """
    search, encode = case.pipeline.find(Search), case.vectors.query
    if search is None or encode is None or duration.seconds(case, "amaranth", cycle) > _LONGEST_S:
        return None
    sender = case.pipeline.stages[case.pipeline.stages.index(search) - 1].name
    try:
        sent = pysim.sent(case, _CHANNEL, cycle)
    except InputError:  # The words are too wide for Amaranth's simulator.
        return None
    for index, (sent_at, word) in enumerate(sent):
        row, window = divmod(index, search.windows)
        first = window * search.encode_window
        expected = encode(row)[first : first + search.encode_window]
        for place, (wanted, found) in enumerate(zip(expected, _elements(word, search), strict=False)):
            if wanted != found:
                message = (
                    f"dimension {first + place} of row {row}'s query is {found} in the RTL, "
                    f"but {wanted} in the Python model"
                )
                return Mismatch(stage=sender, cycle=sent_at, message=message)
    return None


def _elements(word: int, search: Search) -> Iterator[int]:
    """Yield a window's elements, which are in two's complement. If an element has one bit, 0 stands for +1."""
    bits = search.path.query_bits
    for place in range(search.encode_window):
        field = word >> place * bits & 2**bits - 1
        if bits == 1:
            yield 1 - 2 * field
        else:
            yield field - 2**bits if field >> bits - 1 else field
