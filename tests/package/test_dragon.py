"""The dragon, against the geometric rule: turn the whole curve about its end."""

import numpy as np
from curvefold.dragon import Dragon, Turn, count_squares
from hypothesis import given
from hypothesis import strategies as st

MOVES = [(1, 0), (0, -1), (-1, 0), (0, 1)]
near = st.integers(-5, 5)
dragons = st.tuples(st.integers(0, 7), st.tuples(near, near), st.integers(0, 3))


def make(generation, start, direction):
    return Dragon(generation, start=start, direction=direction)


def unfold(generation, start, direction):
    path = [start, (start[0] + MOVES[direction][0], start[1] + MOVES[direction][1])]
    for _ in range(generation):
        end_x, end_y = path[-1]
        path += [(end_x - (y - end_y), end_y + (x - end_x)) for x, y in path[-2::-1]]
    return path


@given(dragons)
def test_steps_follow_the_rule(arguments):
    dragon, path = make(*arguments), unfold(*arguments)
    headings = [MOVES.index(tuple(move)) for move in np.diff(path, axis=0).tolist()]
    turns = [None, *(Turn.LEFT if d % 4 == 1 else Turn.RIGHT for d in np.diff(headings)), None]
    steps = range(dragon.steps + 1)
    assert list(dragon.vertices()) == [dragon.vertex(step) for step in steps] == path
    assert dragon.vertices_at(steps).tolist() == [list(vertex) for vertex in path]
    assert [*map(dragon.heading, steps[:-1])] == dragon.headings_at(steps[:-1]).tolist() == headings
    assert [*map(dragon.turn, steps)] == turns
    assert dragon.turns_at(steps).tolist() == [turn or 0 for turn in turns]
    assert dragon.bounding_box() == (tuple(np.min(path, 0)), tuple(np.max(path, 0)))
    for step in steps[:-1]:
        assert dragon.steps_at(path[step]) == [i for i in steps if path[i] == path[step]]
        assert dragon.step_between(path[step + 1], path[step]) == step


@given(st.lists(dragons, max_size=4))
def test_squares_are_counted(many):
    seen = {vertex for arguments in many for vertex in unfold(*arguments)}
    expected = sum({(x + 1, y), (x, y + 1), (x + 1, y + 1)} <= seen for x, y in seen)
    assert count_squares(make(*arguments) for arguments in many) == expected


def test_the_last_generation_answers():
    dragon = Dragon(62)
    assert dragon.vertex(dragon.steps) == (0, 2**31)
    assert dragon.steps_at((0, 2**31)) == [2**62]
    assert dragon.step_between((2**40, 0), (2**40, 1)) is None
    assert dragon.vertices_at([None, 2**62]).tolist() == [[None, None], [0, 2**31]]
