"""Orders a 3D point cloud along a Hilbert curve, so that neighbouring rows are close in space."""

import curvefold
import numpy as np

random = np.random.default_rng(0)
cloud = random.normal(size=(100_000, 3)).astype(np.float32)
cloud /= np.linalg.norm(cloud, axis=1, keepdims=True)  # the surface of a sphere

order = curvefold.argsort_points(cloud)  # reorder colours, normals and the like with it too
ordered = cloud[order]


def mean_step(points: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).mean())


print(f"mean distance to the next row: {mean_step(cloud):.3f}, then {mean_step(ordered):.3f}")
assert mean_step(ordered) < mean_step(cloud) / 50

# Sixteen workers each get as many points, from one region of the sphere.
parts = curvefold.partition(cloud, 16)
assert (np.bincount(parts) == len(cloud) // 16).all()
assert cloud[parts == 0].std(axis=0).max() < cloud.std(axis=0).max() / 2
