"""Time a hanging sheet and a drape, in CPU time on one thread, in turn with any peers.

A peer is a command that runs the same scene and prints a last line of JSON with "cpu_ms", its CPU time a frame.
"""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import time
from dataclasses import dataclass

import igl
import numpy as np

import sinew
from checkers import crossings, depths, edges
from sinew.params import Value

SIDE, RADIUS, CENTRE = 128, 0.25, np.array([0.5, 0.5, -0.3])


@dataclass(frozen=True)
class Result:
    #: A frame, with set-up.
    cpu_ms: float
    frames: list[np.ndarray]


def sheet() -> sinew.Geometry:
    """One metre square at z = 0, in triangles."""
    points = np.c_[np.indices((SIDE, SIDE)).reshape(2, -1).T / (SIDE - 1), np.zeros(SIDE * SIDE)]
    corners = np.indices((SIDE - 1, SIDE - 1)).reshape(2, -1).T @ [SIDE, 1]
    faces = (corners[:, None] + [0, SIDE, SIDE + 1, 0, SIDE + 1, 1]).reshape(-1, 3)
    return sinew.Geometry.mesh(points, [3] * len(faces), faces.ravel())


def sphere() -> sinew.Geometry:
    """An icosahedron that is subdivided into 5,120 triangles."""
    points, faces, *_ = igl.icosahedron()
    for _ in range(4):
        points, faces = igl.upsample(points, faces)
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    return sinew.Geometry.mesh(CENTRE + RADIUS * points, [3] * len(faces), faces.ravel())


def simulate(mesh: sinew.Geometry, colliders: list[sinew.Geometry], frames: int, params: dict[str, Value]) -> Result:
    start = time.process_time()
    with sinew.Context(threads=1):
        cloth = sinew.cloth(mesh, [], **params)
        simulation = sinew.Simulation([cloth], [sinew.Collider(at) for at in colliders], gravity=(0, 0, -9.81))
    history = []
    for _ in range(frames):
        simulation.step(1 / 24)
        history.append(cloth.points)
    return Result(1e3 * (time.process_time() - start) / frames, history)


def stretch(mesh: sinew.Geometry, result: Result) -> str:
    """Of the grid's edges, without the diagonals."""
    first, second = edges(mesh.indices.reshape(-1, 3)).T
    is_straight = np.isin(second - first, [1, SIDE])
    spans = np.array([points[first[is_straight]] - points[second[is_straight]] for points in result.frames])
    strains = 100 * (np.linalg.norm(spans, axis=2) * (SIDE - 1) - 1)
    return f"stretch {np.abs(strains).mean():.3f}% on average, and {strains.max(1).mean():.1f}% at most in a frame"


def hang(params: dict[str, Value]) -> tuple[float, str]:
    mesh = sheet()
    mesh.point_attrs["pin"] = np.isin(np.arange(SIDE * SIDE), [0, SIDE - 1])
    result = simulate(mesh, [], 48, {"self_collision": False, **params})
    return result.cpu_ms, f"{stretch(mesh, result)}; lowest z {min(at[:, 2].min() for at in result.frames):.3f}"


def drape(params: dict[str, Value]) -> tuple[float, str]:
    mesh, ball = sheet(), sphere()
    result, faces = simulate(mesh, [ball], 24, {"friction": 0.5, **params}), mesh.indices.reshape(-1, 3)
    inside = sum(np.sum(depths(at, ball.points, ball.indices.reshape(-1, 3)) > 0) for at in result.frames)
    crossed = sum(crossings((at, faces)) for at in result.frames)
    fall = result.frames[1][:, 2].mean() / (-0.5 * 9.81 * (2 / 24) ** 2)
    return result.cpu_ms, f"{stretch(mesh, result)}; {crossed} crossings; {inside} points inside; falls at {fall:.3f} g"


SCENES = {"hang": hang, "drape": drape}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), help="default: all of %(default)s")
    parser.add_argument("--peer", action="append", default=[], metavar="COMMAND", help="may be repeated")
    parser.add_argument("--params", action="append", type=json.loads, metavar="JSON", help="of a run; may be repeated")
    arguments = parser.parse_args()
    for scene in arguments.scenes:
        times = []
        for params in arguments.params or [{}]:
            cpu_ms, quality = SCENES[scene](params)
            times.append(cpu_ms)
            print(f"{scene} {params}: {cpu_ms:.1f} ms a frame; {quality}", flush=True)
        for command in arguments.peer:
            line = subprocess.run(shlex.split(command), capture_output=True, text=True, check=True).stdout
            figures = json.loads(next(at for at in reversed(line.splitlines()) if at.startswith("{")))
            ratios = ", ".join(f"{figures['cpu_ms'] / own:.1f}x" for own in times)
            print(f"{ratios} as slow: {figures}", flush=True)


if __name__ == "__main__":
    main()
