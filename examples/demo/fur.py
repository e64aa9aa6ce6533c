"""Fur for a limb, and a strap to press it."""

from __future__ import annotations

import numpy as np

import sinew
from sinew.shot.fur import POINTS_PER_HAIR
from sinew.shot.fur import grow as plain_fur

from .anatomy import Array

HAIR_LENGTH = 0.013
HAIR_WIDTH = 0.00022
STRAP_GAP = 0.004
STRAP_WIDTH = 0.028
STRAP_THICKNESS = 0.003


def grow(body: sinew.Geometry, count: int) -> sinew.Geometry:
    """Hairs that curve down the body, and shorten towards its lower end."""
    hair = plain_fur(body, count, HAIR_LENGTH, (0, -1, 0))
    points = hair.points.reshape(count, POINTS_PER_HAIR, 3)
    roots = points[:, :1]
    taper = np.interp(roots[..., 1:2] - body.points[:, 1].min(), [0.08, 0.2], [0.3, 1.0])
    return sinew.Geometry.curves((roots + taper * (points - roots)).reshape(-1, 3), hair.counts)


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
