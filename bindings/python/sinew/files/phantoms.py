"""The outer control points of unpinned B-spline and Catmull-Rom curves.

Such a curve is drawn from its second control point to its last but one. The outer two only steer its ends, and the
first often lies under the skin, so they are left out on reading and put back on writing.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .._arrays import Indices, Points


def drawn_points(counts: Indices) -> NDArray[np.bool_]:
    """Which control points are not phantoms."""
    ends = np.cumsum(counts)
    drawn = np.ones(counts.sum(), bool)
    drawn[ends - counts] = drawn[ends - 1] = False
    return drawn


class Phantoms:
    def __init__(self, points: Points, counts: Indices) -> None:
        """`points` and `counts` include the phantoms."""
        ends = np.cumsum(counts)
        inward = np.repeat([1, -1], len(counts))
        self._drawn = drawn_points(counts)
        self._outer = np.r_[ends - counts, ends - 1]
        self._end, self._inner = self._outer + inward, self._outer + 2 * inward
        self._offsets = points[self._outer] - points[self._end]
        self._directions = self._end_directions(points)

    def added_to(self, drawn: Points) -> Points:
        """Each phantom turns with its end segment, by the shortest rotation."""
        points = np.empty((len(self._drawn), 3), drawn.dtype)
        points[self._drawn] = drawn
        # Two reflections make the rotation, and stay finite where a segment has no length or has turned right round.
        halfway = _unit(self._directions + self._end_directions(points))
        points[self._outer] = points[self._end] + _reflected(_reflected(self._offsets, self._directions), halfway)
        return points

    def _end_directions(self, points: Points) -> Points:
        return _unit(points[self._inner] - points[self._end])


def _unit(vectors: Points) -> Points:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))


def _reflected(vectors: Points, normals: Points) -> Points:
    return np.asarray(vectors - 2 * np.sum(vectors * normals, axis=1, keepdims=True) * normals)
