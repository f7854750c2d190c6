import itertools

from hypothesis import given
from hypothesis import strategies as st

from gymcraft.remote.blocks.cells import CellSet, offset

CELLS = st.tuples(*[st.integers(-18, 18)] * 3)
SETS = st.sets(CELLS, max_size=12)


@given(SETS, SETS, CELLS)
def test_a_cell_set_behaves_as_a_set_of_cells(first, second, step):
    ours, theirs = CellSet.of(first), CellSet.of(second)
    assert (set(ours | theirs), set(ours & theirs), set(ours - theirs)) == (
        first | second,
        first & second,
        first - second,
    )
    assert set(ours.moved(step)) == {offset(cell, step) for cell in first}
    near = {offset(cell, by) for cell in first for by in itertools.product((-1, 0, 1), repeat=3)}
    assert set(ours.near(1)) == near and len(ours.near(1)) == len(near)
    assert sorted(cell for box in ours.near(1).boxes() for cell in box.cells()) == sorted(near)
