"""Checks of surfaces that share no code with the library."""

from __future__ import annotations

from collections.abc import Sequence

import igl
import numpy as np
from scipy.spatial import cKDTree

import sinew
from sinew.geometry import fan_triangles

#: Points and triangles.
Surface = tuple[np.ndarray, np.ndarray]


def triangles(mesh: sinew.Geometry) -> np.ndarray:
    return fan_triangles(mesh).astype(np.int64)


def edges(faces: np.ndarray) -> np.ndarray:
    return np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1), axis=0)


def stretches(points: np.ndarray, rest: np.ndarray, faces: np.ndarray) -> np.ndarray:
    first, second = edges(faces).T
    now, before = (np.linalg.norm(at[first] - at[second], axis=1) for at in (points, rest))
    return np.asarray(now / before)


def joined(surfaces: Sequence[Surface]) -> Surface:
    """Several as one."""
    offsets = np.cumsum([0] + [len(points) for points, _ in surfaces])
    faces = [own + offset for (_, own), offset in zip(surfaces, offsets, strict=False)]
    return np.vstack([points for points, _ in surfaces]), np.vstack(faces)


def crossing_pairs(points: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges and triangles that have no corner in common and pass through each other, as two arrays."""
    lines = edges(faces)
    ends, corners = points[lines], points[faces]
    centres, middles = corners.mean(1), ends.mean(1)
    radii = np.linalg.norm(corners - centres[:, None], axis=2).max(1)
    halves = 0.5 * np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    found = []
    # Edges of like length are searched together, so that a few long ones do not widen every search.
    sizes = np.ceil(np.log2(np.maximum(halves, 1e-12)))
    for group in (np.flatnonzero(sizes == size) for size in np.unique(sizes)):
        near = cKDTree(middles[group]).query_ball_point(centres, radii + halves[group].max())
        found.append((group[np.concatenate(near).astype(int)], np.repeat(np.arange(len(faces)), list(map(len, near)))))
    line, face = (np.concatenate(column) for column in zip(*found, strict=True))
    is_apart = ~(faces[face][:, :, None] == lines[line][:, None, :]).any((1, 2))
    line, face = line[is_apart], face[is_apart]
    (a, b, c), (p, q) = corners[face].transpose(1, 0, 2), ends[line].transpose(1, 0, 2)

    def side(origin: np.ndarray, u: np.ndarray, v: np.ndarray, w: np.ndarray) -> np.ndarray:
        return np.asarray(np.sign(np.einsum("ij,ij->i", np.cross(u - origin, v - origin), w - origin)))

    # An edge in the plane of its triangle has no sides but those of rounding.
    normal = np.cross(b - a, c - a)
    is_steep = np.abs(np.einsum("ij,ij->i", normal, q - p)) > 1e-7 * np.linalg.norm(normal, axis=1) * halves[line]
    is_within = np.abs(side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)) == 3
    is_through = is_steep & is_within & (side(a, b, c, p) * side(a, b, c, q) < 0)
    return lines[line[is_through]], faces[face[is_through]]


def crossings(*surfaces: Surface) -> int:
    """How many there are within and between some surfaces."""
    return len(crossing_pairs(*joined(surfaces))[0])


def depths(points: np.ndarray, closed_points: np.ndarray, closed_faces: np.ndarray) -> np.ndarray:
    """How deep each point is inside a closed surface, by its winding number. Negative outside."""
    points, closed_points = (np.ascontiguousarray(array, np.float64) for array in (points, closed_points))
    distances = np.sqrt(igl.point_mesh_squared_distance(points, closed_points, closed_faces)[0])
    return np.asarray(np.where(igl.winding_number(closed_points, closed_faces, points) > 0.5, distances, -distances))
