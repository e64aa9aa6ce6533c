"""Plain fur, for trying a shot before it has a groom."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from .._arrays import Points
from .._library import Error
from ..geometry import Geometry, fan_triangles

POINTS_PER_HAIR = 5
_MOST_HAIRS = 20_000_000


def _unit(vectors: Points) -> Points:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def grow(skin: Geometry, count: int, length: float, flow: Sequence[float]) -> Geometry:
    """Hairs spread evenly over a mesh, which curve towards `flow`."""
    if not 1 <= count <= _MOST_HAIRS:
        raise Error(f"'count' is {count}; it must be from 1 to {_MOST_HAIRS}")
    random, triangles = np.random.default_rng(1), fan_triangles(skin)
    corners = skin.points[triangles].astype(np.float64)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sizes = np.linalg.norm(areas, axis=1)
    if skin.kind != "mesh" or not sizes.sum() > 0:
        raise Error("its 'skin' must be a mesh with some area")
    point_normals = np.zeros(skin.points.shape)
    np.add.at(point_normals, triangles, areas[:, None])
    chosen = np.sort(random.choice(len(triangles), count, p=sizes / sizes.sum()))
    weights = random.dirichlet([1, 1, 1], count)[..., None]
    roots = (corners[chosen] * weights).sum(1)
    normals = _unit((_unit(point_normals)[triangles[chosen]] * weights).sum(1))

    heading = np.array(flow) + random.normal(0, 0.22, (count, 3))
    lean = heading - normals * np.sum(heading * normals, axis=1, keepdims=True)
    slopes = np.linspace(0.5, 1.7, POINTS_PER_HAIR - 1)[None, :, None]
    lengths = length * random.uniform(0.7, 1.2, count) / (POINTS_PER_HAIR - 1)
    steps = _unit(normals[:, None] + lean[:, None] * slopes) * lengths[:, None, None]
    points = roots[:, None] + np.concatenate([np.zeros((count, 1, 3)), np.cumsum(steps, axis=1)], axis=1)
    return Geometry.curves(points.reshape(-1, 3), np.full(count, POINTS_PER_HAIR))
