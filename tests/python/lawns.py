"""Hair and obstacles to dodge with, and checks on the result that do not go through Sinew."""

import dataclasses

import igl
import numpy as np

import sinew
from shapes import along_segments, ball, box
from sinew.geometry import fan_triangles

PER_HAIR = 9


def lawn(across=40, lean=0.2):
    """Hairs of 4 cm on a patch of the plane y = 0."""
    x, z = np.meshgrid(*[np.linspace(-0.05, 0.05, across)] * 2)
    roots = np.column_stack([x.ravel(), np.zeros(x.size), z.ravel()])
    direction = np.array([lean, 1, 0]) / np.hypot(lean, 1)
    points = roots[:, None] + np.linspace(0, 0.04, PER_HAIR)[:, None] * direction
    return sinew.Geometry.curves(points.reshape(-1, 3), np.full(len(roots), PER_HAIR))


HAIR = lawn()
BALL = ball(0.02, (0, 0.028, 0))
#: Thinner than a segment, and between two rows of points.
STRAP = box((-0.01, 0.0168, -1), (0.01, 0.0172, 1))


def dodged(mesh, hair=HAIR, **params):
    return sinew.Dodge(hair, sinew.Collider(mesh), **params).apply(hair.points)


#: A roof that comes down steeply in the direction that the hair leans, and ends just over the floor.
WEDGE = sinew.Geometry.mesh([[0.045, 0.03, -1], [0.052, 0.004, -1], [0.052, 0.004, 1], [0.045, 0.03, 1]], [4], range(4))
FLAT_HAIR = lawn(lean=5)


def labelled(hair=HAIR, **prim_attrs):
    return dataclasses.replace(hair, prim_attrs=prim_attrs)


def shifts(points, hair=HAIR):
    """How far each point has moved, by curve."""
    return np.linalg.norm(points - hair.points, axis=1).reshape(len(hair.counts), -1)


def distances(points, mesh, mesh_points=None):
    surface = np.ascontiguousarray(mesh.points if mesh_points is None else mesh_points, np.float64)
    flat, triangles = np.ascontiguousarray(points, np.float64).reshape(-1, 3), fan_triangles(mesh).astype(np.int64)
    return np.sqrt(igl.point_mesh_squared_distance(flat, surface, triangles)[0]).reshape(np.shape(points)[:-1])


def clearances(points, mesh, mesh_points=None, per_curve=PER_HAIR):
    """Of each curve, along whole segments."""
    return distances(along_segments(points, per_curve, 16), mesh, mesh_points).min(1)


def joint_angles(points, per_curve=PER_HAIR):
    """In degrees, by curve."""
    steps = np.diff(points.reshape(-1, per_curve, 3), axis=1)
    return np.degrees(
        np.arctan2(
            np.linalg.norm(np.cross(steps[:, 1:], steps[:, :-1]), axis=2), np.sum(steps[:, 1:] * steps[:, :-1], axis=2)
        )
    )
