"""Time the meshing of a bent spindle of 10,240 triangles against TetGen, on one thread. Needs `pip install tetgen`."""

from __future__ import annotations

import importlib
import itertools
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import sinew

Array = NDArray[Any]
RINGS, SIDES, ROUNDS = 128, 40, 7
#: TetGen's quickest useful setting, which keeps the surface, and one that refines it.
SWITCHES = ("pq1.5/10Y", "pq1.5/10")


def spindle() -> tuple[Array, Array]:
    along, around = np.linspace(0, 1, RINGS)[:, None], np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    radii = (0.008 + 0.032 * np.sin(np.pi * along) ** 2) * (1 + 0.2 * np.cos(2 * (around + along)))
    x, y = radii * np.cos(around) + 0.03 * np.sin(np.pi * along), radii * np.sin(around)
    points = np.vstack([np.stack(np.broadcast_arrays(x, y, 0.3 * along), -1).reshape(-1, 3), [0, 0, 0], [0, 0, 0.3]])
    here = np.arange(RINGS * SIDES).reshape(RINGS, SIDES)
    beside = np.roll(here, -1, axis=1)
    strips = [(here[:-1], beside[:-1], beside[1:]), (here[:-1], beside[1:], here[1:])]
    tips = np.full(SIDES, len(points) - 2)
    caps = [(beside[0], here[0], tips), (here[-1], beside[-1], tips + 1)]
    triangles = [np.stack(corners, -1).reshape(-1, 3) for corners in [*strips, *caps]]
    return points, np.vstack(triangles).astype(np.int32)


def least_dihedral(nodes: Array, tets: Array) -> float:
    corners = nodes[tets]
    gradients = np.linalg.inv(corners[:, 1:] - corners[:, :1]).swapaxes(1, 2)
    normals = np.concatenate([gradients, -gradients.sum(1, keepdims=True)], axis=1)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    cosines = [-np.sum(normals[:, a] * normals[:, b], axis=1).min() for a, b in itertools.combinations(range(4), 2)]
    return float(np.degrees(np.arccos(max(cosines))))


def main() -> None:
    tetgen, (points, triangles) = importlib.import_module("tetgen"), spindle()

    def ours(size: float) -> tuple[Array, Array]:
        mesh = sinew.Geometry.mesh(points, np.full(len(triangles), 3), triangles)
        solid = sinew.muscle_solidify(mesh, element_size=size).solid
        return solid.points, solid.indices.reshape(-1, 4)

    def theirs(switches: str) -> tuple[Array, Array]:
        nodes, tets, *_ = tetgen.TetGen(points, triangles).tetrahedralize(switches=switches + "Q")
        return nodes, tets

    print(f"{'':24}{'tets':>8}{'ms':>8}{'least dihedral':>16}")
    for switches in SWITCHES:
        size, count = 0.005, len(theirs(switches)[1])
        for _ in range(3):
            size *= (len(ours(size)[1]) / count) ** (1 / 2.8)
        meshers: dict[str, Callable[[], tuple[Array, Array]]] = {
            f"TetGen {switches}": partial(theirs, switches),
            "Sinew": partial(ours, size),
        }
        seconds: dict[str, list[float]] = {name: [] for name in meshers}
        for _, (name, mesher) in itertools.product(range(ROUNDS), meshers.items()):
            start = time.perf_counter()
            mesher()
            seconds[name].append(time.perf_counter() - start)
        for name, mesher in meshers.items():
            nodes, tets = mesher()
            median = 1000 * statistics.median(seconds[name])
            print(f"{name:24}{len(tets):8}{median:8.1f}{least_dihedral(nodes, tets):16.1f}")


if __name__ == "__main__":
    with sinew.Context(threads=1):
        main()
