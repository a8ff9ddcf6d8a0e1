import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from archsim.explorer import pareto


def grids(columns):
    return st.lists(st.tuples(*[st.integers(0, 12)] * columns), min_size=1, max_size=12)


@given(st.integers(1, 3).flatmap(grids))
def test_undominated_agrees_with_the_definition(points):
    beaten = {p for p in points for q in points if q != p and all(a <= b for a, b in zip(q, p, strict=True))}
    kept = [points[row] for row in pareto.undominated(np.array(points, float))]
    assert kept == sorted(set(points) - beaten)


@pytest.mark.parametrize(("columns", "tolerance"), [(1, 1e-12), (2, 1e-12), (3, 0.005)])
def test_hypervolume_agrees_with_counting_cells(columns, tolerance):
    for points in np.random.default_rng(columns).integers(0, 13, (10, 6, columns)):
        cells = sum((points <= cell).all(axis=1).any() for cell in itertools.product(range(11), repeat=columns))
        assert pareto.hypervolume(points / 10) == pytest.approx(cells / 10**columns, abs=tolerance)
