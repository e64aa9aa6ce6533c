"""A generated forelimb: its elbow is at the origin and flexes towards +Z."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import sinew

from .anatomy import Anatomy, Array

#: Sections from top to bottom, in millimetres: x, y, z, and the half widths in x and z.
Sections = Sequence[tuple[float, float, float, float, float]]

BONES: dict[str, Sections] = {
    "humerus": [
        (0, 310, 0, 22, 22),
        (0, 285, 0, 22, 22),
        (0, 245, 0, 12, 12),
        (0, 60, 0, 11, 10),
        (0, 15, 0, 19, 13),
        (0, -13, 0, 19, 13),
    ],
    "ulna": [
        (0, 4, -18, 10, 5),
        (0, -12, -16, 12, 7),
        (0, -30, -5, 16, 15),
        (0, -70, 0, 13, 10),
        (0, -210, 0, 14, 8),
        (0, -256, 0, 19, 11),
    ],
    "paw": [(0, -252, 0, 19, 11), (0, -285, 1, 28, 14), (0, -315, 4, 32, 15), (0, -345, 8, 26, 12)],
}
MUSCLES: dict[str, Sections] = {
    "biceps": [
        (0, 285, 24, 8, 4),
        (0, 235, 27, 17, 12),
        (0, 150, 34, 27, 23),
        (0, 80, 31, 22, 18),
        (0, 20, 22, 8, 6),
        (0, -56, 12, 6, 4),
    ],
    "triceps": [
        (0, 275, -21, 10, 5),
        (0, 225, -29, 25, 17),
        (0, 160, -33, 31, 22),
        (0, 85, -25, 23, 14),
        (0, 40, -21, 14, 6),
        (0, -6, -24, 10, 3),
    ],
    "outer_brachialis": [(-13, 200, 0, 3, 6), (-22, 150, 2, 11, 15), (-22, 95, 4, 11, 14), (-15, 55, 6, 4, 6)],
    "inner_brachialis": [(13, 200, 0, 3, 6), (21, 150, 2, 10, 15), (21, 90, 4, 10, 14), (15, 40, 4, 4, 6)],
    "deltoid": [
        (-16, 318, 0, 9, 16),
        (-33, 285, 0, 15, 34),
        (-32, 240, 0, 16, 30),
        (-24, 200, 0, 9, 14),
        (-14, 175, 0, 4, 5),
    ],
    "adductor": [
        (16, 318, 0, 9, 16),
        (31, 285, 0, 12, 30),
        (29, 240, 0, 13, 25),
        (22, 200, 0, 8, 13),
        (14, 175, 0, 4, 5),
    ],
    "flexor": [
        (20, 20, 0, 5, 7),
        (27, -15, 0, 9, 15),
        (26, -65, 2, 15, 25),
        (22, -135, 2, 10, 17),
        (18, -195, 0, 5, 8),
        (20, -245, 0, 4, 5),
    ],
    "extensor": [
        (-19, 28, 2, 5, 7),
        (-27, -8, 2, 9, 15),
        (-28, -58, 4, 15, 26),
        (-23, -130, 2, 10, 17),
        (-18, -195, 0, 5, 8),
        (-20, -245, 0, 4, 5),
    ],
    "deep_flexor": [
        (0, -62, 12, 8, 4),
        (0, -95, 19, 18, 11),
        (0, -160, 16, 15, 8),
        (0, -215, 11, 9, 4),
        (0, -245, 13, 8, 3),
    ],
    "deep_extensor": [
        (0, -28, -21, 8, 3),
        (0, -80, -20, 19, 11),
        (0, -160, -16, 15, 8),
        (0, -215, -11, 9, 4),
        (0, -245, -13, 8, 3),
    ],
}
FAT = 0.007
#: Frames, and the elbow's angle there in degrees.
CURL = [(1, 0.0), (20, 105.0), (28, 105.0), (42, 0.0), (48, 0.0)]


def generate() -> Anatomy:
    bones, muscles = _parts(BONES), _parts(MUSCLES)
    swings = np.repeat(np.asarray(bones.prim_attrs["name"]) != "humerus", bones.counts)
    below_elbow = np.unique(bones.indices[swings])

    def pose(frame: int) -> Array:
        angle = np.radians(elbow_angle(frame))
        turn = np.array([[1, 0, 0], [0, np.cos(angle), -np.sin(angle)], [0, np.sin(angle), np.cos(angle)]])
        points = bones.points.copy()
        points[below_elbow] = points[below_elbow] @ turn
        return points

    return Anatomy(bones, muscles, _wrap(np.vstack([bones.points, muscles.points])), pose)


def elbow_angle(frame: int) -> float:
    frames, angles = zip(*CURL, strict=True)
    key, share = divmod(float(np.interp(frame, frames, range(len(CURL)))), 1)
    return float(np.interp(key + share * share * (3 - 2 * share), range(len(CURL)), angles))


def ball_rings(count: int) -> Array:
    """For `tube`: the unit sphere as `count` rings of 64 points."""
    turns, angles = np.linspace(0, np.pi, count + 2)[1:-1, None], np.linspace(0, 2 * np.pi, 64, endpoint=False)
    axes = np.broadcast_arrays(np.sin(turns) * np.cos(angles), np.cos(turns), np.sin(turns) * np.sin(angles))
    return np.stack(axes, 2)


def tube(rings: Array) -> sinew.Geometry:
    """Quads between rings that run down the Y axis and from +X towards +Z, with an n-gon on each end."""
    count, around, _ = rings.shape
    grid = np.arange(count * around).reshape(count, around)
    ahead = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], ahead[:-1], ahead[1:], grid[1:]], axis=-1).ravel()
    counts = [*[4] * (len(quads) // 4), around, around]
    return sinew.Geometry.mesh(rings.reshape(-1, 3), counts, np.r_[quads, grid[0, ::-1], grid[-1]])


def _smoothed(values: Array, passes: int) -> Array:
    for _ in range(passes):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = (padded[:-2] + 2 * values + padded[2:]) / 4
    return values


def loft(sections: Sections, around: int = 28) -> sinew.Geometry:
    keys = np.array(sections) / 1000
    heights = np.linspace(keys[0, 1], keys[-1, 1], int((keys[0, 1] - keys[-1, 1]) / 0.003))
    x, _, z, half_x, half_z = _smoothed(
        np.column_stack([np.interp(-heights, -keys[:, 1], column) for column in keys.T]), 24
    ).T
    from_end = np.minimum(heights[0] - heights, heights - heights[-1]) / np.minimum(half_x, half_z)
    rounding = np.sqrt(1 - 0.9 * (1 - np.minimum(from_end, 1)) ** 2)
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    across, deep = np.outer(half_x * rounding, np.cos(angles)), np.outer(half_z * rounding, np.sin(angles))
    return tube(np.stack([x[:, None] + across, np.repeat(heights[:, None], around, 1), z[:, None] + deep], axis=-1))


def _parts(table: dict[str, Sections]) -> sinew.Geometry:
    parts = [loft(sections) for sections in table.values()]
    firsts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
    indices = np.concatenate([part.indices + first for part, first in zip(parts, firsts, strict=True)])
    joined = sinew.Geometry.mesh(
        np.vstack([part.points for part in parts]), np.concatenate([part.counts for part in parts]), indices
    )
    joined.prim_attrs["name"] = np.repeat(list(table), [len(part.counts) for part in parts])
    return joined


def _wrap(inside: Array, around: int = 64) -> sinew.Geometry:
    """A skin a layer of fat away from the points: where rays from the Y axis leave balls around them, smoothed."""
    ball = 0.025
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    heights = np.arange(inside[:, 1].max(), inside[:, 1].min(), -0.004)
    centres, radii = [], []
    for height in heights:
        near = inside[np.abs(inside[:, 1] - height) < 0.005][:, [0, 2]]
        centres.append((near.min(0) + near.max(0)) / 2 * [0, height < -0.25])
        along = (near - centres[-1]) @ rays.T
        aside = np.sum((near - centres[-1]) ** 2, axis=1, keepdims=True) - along**2
        radii.append(np.where(aside < ball**2, along + np.sqrt(np.abs(ball**2 - aside)), 0).max(0) - ball + FAT)
    radius = _smoothed(np.array(radii), 12)
    for _ in range(6):
        radius = (np.roll(radius, 1, 1) + 2 * radius + np.roll(radius, -1, 1)) / 4
    flat = _smoothed(np.array(centres), 12)[:, None] + radius[..., None] * rays
    rings = np.stack([flat[..., 0], np.repeat(heights[:, None], around, 1), flat[..., 1]], axis=-1)

    def dome(ring: Array, rise: float) -> Array:
        turns = np.linspace(0, np.pi / 2, 10)[1:-1, None, None]
        return np.asarray(ring.mean(0) + (ring - ring.mean(0)) * np.cos(turns) + np.sin(turns) * [0, rise, 0])

    return tube(np.concatenate([dome(rings[0], 0.018)[::-1], rings, dome(rings[-1], -0.016)]))
