"""The Heighway dragon, answered by arithmetic and never by walking it.

Points are `(x, y)` with y growing downwards, and the directions 0 to 3 are +x, -y, -x and +y.

>>> dragon = Dragon(2)
>>> list(dragon.vertices())
[(0, 0), (1, 0), (1, -1), (0, -1), (0, -2)]
>>> count_squares([dragon])
1
"""

from ._dragon import Dragon, Turn, count_squares

__all__ = ["Dragon", "Turn", "count_squares"]
