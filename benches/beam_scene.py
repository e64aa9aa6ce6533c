"""A 1 x 0.2 x 0.2 m cantilever of 1 MPa, released from rest with Z up."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray

import sinew

YOUNG, POISSON, DENSITY = 1e6, 0.45, 1000.0
FRAMES, FRAME_TIME = 24, 1 / 24
#: The greatest drop of the tip, by converged explicit FEM on the mesh of 12 cubes across.
TRUE_PEAK = 0.587


def box_of_tets(cubes: tuple[int, int, int], spacing: float) -> sinew.Geometry:
    """Each cube is six positive tetrahedra around its long diagonal."""
    numbers = np.arange(np.prod(np.add(cubes, 1))).reshape(np.add(cubes, 1))
    points = np.argwhere(numbers >= 0) * spacing
    steps = numbers[1, 0, 0], numbers[0, 1, 0], numbers[0, 0, 1]
    routes = np.array([[0, a, a + b, a + b + c] for a, b, c in itertools.permutations(steps)])
    tets = (numbers[:-1, :-1, :-1].reshape(-1, 1, 1) + routes).reshape(-1, 4)
    inverted = np.linalg.det(points[tets[:, 1:]] - points[tets[:, :1]]) < 0
    tets[inverted] = tets[inverted][:, [1, 0, 2, 3]]
    return sinew.Geometry.tets(points, tets)


def beam(across: int = 12) -> sinew.Geometry:
    geometry = box_of_tets((5 * across, across, across), 0.2 / across)
    geometry.point_attrs["pin"] = geometry.points[:, 0] == 0
    return geometry


def simulate(geometry: sinew.Geometry, frames: int = FRAMES) -> list[NDArray[np.floating]]:
    body = sinew.soft_body(geometry, young_modulus=YOUNG, poisson_ratio=POISSON, density=DENSITY, damping_ratio=0)
    simulation = sinew.Simulation([body], gravity=(0, 0, -9.81))
    history = []
    for _ in range(frames):
        simulation.step(FRAME_TIME)
        history.append(body.points)
    return history


def peak_drop(geometry: sinew.Geometry, history: list[NDArray[np.floating]]) -> float:
    tip = geometry.points[:, 0] > 0.999
    return max(float((geometry.points - points)[tip, 2].mean()) for points in history)
