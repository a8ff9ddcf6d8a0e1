"""Judging a measured value against a published one, and whether a change explains the gap."""

import math

from archsim.papers import published
from archsim.papers.claim import Figure, Kind
from archsim.schema.reproduction import Value, Verdict

_NO_EFFECT = 1.05
"""A ratio this near to its neutral value has no direction."""


def judge(kind: Kind, claimed: Value, figure: Figure) -> Verdict:
    value = figure.value
    if not figure.comparable:
        return "cannot be tested"
    if value is None or figure.trivial:
        return "not reproduced"
    if isinstance(claimed, str) or isinstance(value, str):
        return "reproduced" if claimed == value else "not reproduced"
    if kind.bound == "above":
        clear = value - (figure.spread or 0) > claimed
        return "reproduced" if clear else "direction only" if value > claimed else "not reproduced"
    if _side(kind, claimed) not in (0, _side(kind, value)):
        return "not reproduced"
    if _gap(kind, claimed, value) <= _allowed(kind) + 1e-9:
        return "reproduced"
    return "direction only" if _side(kind, claimed) else "not reproduced"


def explains(kind: Kind, claimed: Value, before: Figure, after: Figure, noise: float) -> bool:
    """Return whether a change closes all or most of the gap, and moves the value by more than the seeds' `noise`."""
    closed = judge(kind, claimed, after) == "reproduced"
    if not (isinstance(before.value, int | float) and isinstance(after.value, int | float)) or isinstance(claimed, str):
        return closed
    left = (1 - published.tolerance("explained_share")) * _gap(kind, claimed, before.value)
    narrowed = bool(kind.tolerance) and not after.trivial and _gap(kind, claimed, after.value) <= left
    return (closed or narrowed) and abs(after.value - before.value) > noise


def distance(kind: Kind, claimed: Value, value: Value | None) -> float:
    if isinstance(claimed, str) or not isinstance(value, int | float):
        return 0 if value == claimed else math.inf
    return _gap(kind, claimed, value)


def _gap(kind: Kind, claimed: float, value: float) -> float:
    excess = math.log(value / claimed) if kind.relative else value - claimed
    if kind.bound is None:
        return abs(excess)
    return max(0, excess if kind.bound == "most" else -excess)


def _allowed(kind: Kind) -> float:
    if kind.tolerance is None:
        return 0
    allowed = published.tolerance(kind.tolerance)
    return math.log(allowed) if kind.relative else allowed


def _side(kind: Kind, value: float) -> int:
    if kind.neutral is None:
        return 0
    margin = _NO_EFFECT if kind.relative else 1
    return int(value > kind.neutral * margin) - int(value < kind.neutral / margin)
