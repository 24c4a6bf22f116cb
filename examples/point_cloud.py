"""Orders a 3D point cloud along a Hilbert curve, so that neighbouring rows are close in space."""

import numpy as np
from curvefold import Curve, Grid

random = np.random.default_rng(0)
cloud = random.normal(size=(100_000, 3)).astype(np.float32)
cloud /= np.linalg.norm(cloud, axis=1, keepdims=True)  # the surface of a sphere

curve = Curve.hilbert(3, 21)  # 21 bits on each axis are the most that fit a 64-bit key
# The same bounds on every axis make the cells cubes, whatever the cloud's shape.
grid = Grid([(cloud.min(), cloud.max())] * 3, curve.bits)
keys = curve.encode(grid.cell(cloud))
order = np.argsort(keys)  # reorder colours, normals and the like with it too
ordered = cloud[order]


def mean_step(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).mean())


print(f"mean distance to the next row: {mean_step(cloud):.3f}, then {mean_step(ordered):.3f}")
assert mean_step(ordered) < mean_step(cloud) / 50
# A key holds its point to within a cell.
assert np.allclose(grid.center(curve.decode(keys[order])), ordered, rtol=0, atol=2 / 2**21)
