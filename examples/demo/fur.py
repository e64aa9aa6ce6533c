"""Fur for a limb, and a strap to press it."""

from __future__ import annotations

import numpy as np

import sinew
from sinew.geometry import fan_triangles

from .anatomy import Array

HAIR_LENGTH = 0.013
HAIR_WIDTH = 0.00022
POINTS_PER_HAIR = 5
STRAP_GAP = 0.004
STRAP_WIDTH = 0.028
STRAP_THICKNESS = 0.003


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def grow(body: sinew.Geometry, count: int) -> sinew.Geometry:
    """Hairs spread evenly over the body, which curve down it and shorten towards its lower end."""
    random, triangles = np.random.default_rng(1), fan_triangles(body)
    corners = body.points[triangles]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    point_normals = np.zeros_like(body.points)
    np.add.at(point_normals, triangles, areas[:, None])
    sizes = np.linalg.norm(areas, axis=1)
    chosen = np.sort(random.choice(len(triangles), count, p=sizes / sizes.sum()))
    weights = random.dirichlet([1, 1, 1], count)[..., None]
    roots = (corners[chosen] * weights).sum(1)
    normals = _unit((_unit(point_normals)[triangles[chosen]] * weights).sum(1))

    flow = np.array([0, -1, 0]) + random.normal(0, 0.22, (count, 3))
    lean = flow - normals * np.sum(flow * normals, axis=1, keepdims=True)
    slopes = np.linspace(0.5, 1.7, POINTS_PER_HAIR - 1)[None, :, None]
    taper = np.interp(roots[:, 1] - body.points[:, 1].min(), [0.08, 0.2], [0.3, 1.0])
    lengths = HAIR_LENGTH * taper * random.uniform(0.7, 1.2, count) / (POINTS_PER_HAIR - 1)
    steps = _unit(normals[:, None] + lean[:, None] * slopes) * lengths[:, None, None]
    points = roots[:, None] + np.concatenate([np.zeros((count, 1, 3)), np.cumsum(steps, axis=1)], axis=1)
    return sinew.Geometry.curves(points.reshape(-1, 3), np.full(count, POINTS_PER_HAIR))


def strap(body: sinew.Geometry, around: int = 48) -> sinew.Geometry:
    """A closed band around the limb, a third of the way up, that floats a little over the skin."""
    low, high = body.points[:, 1].min(), body.points[:, 1].max()
    middle = low + 0.33 * (high - low)
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.zeros(around), np.sin(angles)])

    def ring(height: float, gap: float) -> Array:
        near = body.points[np.abs(body.points[:, 1] - height) < 0.004] * [1, 0, 1]
        centre = (near.min(0) + near.max(0)) / 2
        # The radius of the section's convex hull along each ray, from the planes that support it.
        reach, facing = ((near - centre) @ rays.T).max(0) + gap, rays @ rays.T
        radii = np.where(facing > 0.1, reach / np.maximum(facing, 0.1), np.inf).min(1)
        return np.asarray(centre + rays * radii[:, None] + [0, height, 0])

    edge, inner, outer = STRAP_WIDTH / 2, STRAP_GAP, STRAP_GAP + STRAP_THICKNESS
    profile = [
        (edge, inner),
        (edge, outer),
        (edge - 0.002, outer),
        (0.002 - edge, outer),
        (-edge, outer),
        (-edge, inner),
    ]
    points = np.vstack([ring(middle + height, gap) for height, gap in profile])
    grid = np.arange(len(points)).reshape(-1, around)
    quads = np.stack([grid, np.roll(grid, -1, 1), np.roll(grid, (-1, -1), (0, 1)), np.roll(grid, -1, 0)], axis=-1)
    return sinew.Geometry.mesh(points, np.full(grid.size, 4), quads)
