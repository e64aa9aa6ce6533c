"""Shapes to test with, and checks on them that do not go through Sinew."""

import dataclasses

import igl
import numpy as np

import sinew
from demo.limb import tube
from sinew.geometry import fan_triangles


def revolved(heights, radii, centre=(0, 0, 0), around=24):
    """A closed surface around the Y axis. Heights descend."""
    angles = np.linspace(0, 2 * np.pi, around, endpoint=False)
    radii = np.broadcast_to(radii, np.shape(heights))[:, None]
    rings = np.stack([radii * np.cos(angles), np.repeat(np.c_[heights], around, 1), radii * np.sin(angles)], axis=-1)
    return tube(rings + centre)


def ball(radius, centre=(0, 0, 0), rings=24):
    turns = np.linspace(0, np.pi, rings + 2)[1:-1]
    return revolved(radius * np.cos(turns), radius * np.sin(turns), centre, 2 * rings)


def rod(length, radius, centre=(0, 0, 0)):
    return revolved(np.linspace(length / 2, -length / 2, 21), radius, centre)


def spindle(length=0.16, radius=0.018, centre=(0, 0, 0)):
    along = np.linspace(1, -1, 33)
    return revolved(along * length / 2, radius * (1 - 0.8 * along**2), centre)


def box(low, high):
    corners = [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)]
    return sinew.Geometry.mesh(
        corners, [4] * 6, [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
    )


def sheet(height=0.0, half=1.0):
    """One quad that faces up."""
    return sinew.Geometry.mesh(
        np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) * half + [0, height, 0], [4], range(4)
    )


def joined(**parts):
    firsts = np.cumsum([0, *(len(part.points) for part in parts.values())])
    geometry = sinew.Geometry.mesh(
        np.vstack([part.points for part in parts.values()]),
        np.concatenate([part.counts for part in parts.values()]),
        np.concatenate([part.indices + first for part, first in zip(parts.values(), firsts, strict=False)]),
    )
    geometry.prim_attrs["name"] = np.repeat(list(parts), [len(part.counts) for part in parts.values()])
    return geometry


def moved(geometry, points):
    return dataclasses.replace(geometry, points=points)


def rotation(axis, degrees):
    """To multiply rows of points with."""
    cross = np.cross(np.eye(3), np.asarray(axis) / np.linalg.norm(axis)).T
    angle = np.radians(degrees)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def run(simulation, frames, fps=24):
    for _ in range(frames):
        simulation.step(1 / fps)


def rms(a, b):
    return np.sqrt(np.mean(np.sum((a - b) ** 2, axis=1)))


def tet_volumes(solid):
    corners = solid.points[solid.indices.reshape(-1, 4)]
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 6


def piece_count(solid):
    return igl.connected_components(igl.adjacency_matrix(solid.indices.reshape(-1, 4).astype(np.int64)))[0]


def part_volumes(mesh, points):
    """By name, or one volume for a mesh without names."""
    names = np.broadcast_to(mesh.prim_attrs.get("name", ""), len(mesh.counts))
    _, parts = np.unique(np.repeat(names, mesh.counts - 2), return_inverse=True)
    corners = points[fan_triangles(mesh)]
    centres = np.column_stack([np.bincount(parts, axis) / np.bincount(parts) for axis in corners[:, 0].T])
    return np.bincount(parts, np.linalg.det(corners - centres[parts, None])) / 6


def signed_distances(points, mesh, mesh_points=None):
    """Negative inside."""
    surface = np.ascontiguousarray(mesh.points if mesh_points is None else mesh_points, np.float64)
    triangles, points = fan_triangles(mesh).astype(np.int64), np.ascontiguousarray(points, np.float64)
    distances = np.sqrt(igl.point_mesh_squared_distance(points, surface, triangles)[0])
    return np.where(igl.fast_winding_number(surface, triangles, points) > 0.5, -distances, distances)


def along_segments(points, per_curve, samples=8):
    """Points spread over every segment, by curve."""
    curves = points.reshape(-1, per_curve, 1, 3).astype(np.float64)
    shares = np.linspace(0, 1, samples)[:, None]
    return (curves[:, :-1] * (1 - shares) + curves[:, 1:] * shares).reshape(len(curves), -1, 3)


def segment_lengths(points, per_curve):
    return np.linalg.norm(np.diff(points.reshape(-1, per_curve, 3).astype(np.float64), axis=1), axis=2)


def self_overlap(mesh, points, depth):
    """Whether each point has another part of the same surface reaching at least this far in under it."""
    triangles = fan_triangles(mesh).astype(np.int64)
    return igl.fast_winding_number(points, triangles, points - depth * igl.per_vertex_normals(points, triangles)) > 1.5


def fabric(count=21, size=1.0, centre=(0, 0, 0), **point_attrs):
    """A level square of `count` x `count` points in quads. Attributes are functions of x and z from the centre."""
    x, z = np.indices((count, count)).reshape(2, -1) * (size / (count - 1)) - size / 2
    corners = np.indices((count - 1, count - 1)).reshape(2, -1).T @ [count, 1]
    quads = corners[:, None] + [0, 1, count + 1, count]
    mesh = sinew.Geometry.mesh(np.c_[x, 0 * x, z] + centre, [4] * len(quads), quads.ravel())
    mesh.point_attrs.update({name: np.asarray(value(x, z), float) for name, value in point_attrs.items()})
    return mesh
