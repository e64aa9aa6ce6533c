"""Render cloth: a drape, a heap and a flag or, with --body, garments on an animated body."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

import sinew
from sinew import preview
from sinew.params import Value

from .anatomy import COLOURS
from .limb import ball_rings, tube

DYES = [(0.62, 0.16, 0.1), (0.08, 0.17, 0.42), (0.7, 0.68, 0.6)]
GREY = (0.35, 0.35, 0.37)


def square(count: int, height: float) -> sinew.Geometry:
    """One metre wide, level, and centred on the Y axis."""
    x, z = np.indices((count, count)).reshape(2, -1) / (count - 1) - 0.5
    quads = (np.indices((count - 1, count - 1)).reshape(2, -1).T @ [count, 1])[:, None] + [0, 1, count + 1, count]
    return sinew.Geometry.mesh(np.c_[x, np.full_like(x, height), z], [4] * len(quads), quads.ravel())


def samples(pixels: int) -> Iterator[preview.Picture]:
    ball, floor, level = tube(0.22 * ball_rings(32) + [0, 0.5, 0]), square(2, 0), square(100, 0.8)
    floor.points *= 6
    x, _, z = level.points.T
    tilted = replace(level, points=np.c_[0.8 * x + 0.6 * z, 0.9 + 0.8 * z - 0.6 * x, 0.03 * np.sin(9 * x + 5 * z)])
    flag = replace(level, points=np.c_[x, 0.5 + 0.7 * z, 0.01 * np.sin(20 * x)], point_attrs={"pin": x == x.min()})
    shots: list[tuple[sinew.Geometry, list[sinew.Geometry], dict[str, Value], preview.Camera]] = [
        (level, [ball], {}, preview.Camera((0, 0.45, 0), (1, 0.3, 0.6), 0.85)),
        (tilted, [floor], {}, preview.Camera((0, 0.05, 0), (0.3, 0.8, 1), 0.95)),
        (flag, [], {"wind": (9, 0, 1), "drag": 1}, preview.Camera((0, 0.4, 0), (0.2, 0.1, 1), 1.25)),
    ]
    for (mesh, others, params, camera), dye in zip(tqdm(shots, "cloth"), DYES, strict=True):
        cloth = sinew.cloth(mesh, [], **params)
        simulation = sinew.Simulation([cloth], [sinew.Collider(other) for other in others])
        for _ in range(48):
            simulation.step(1 / 24)
        shapes = [preview.Shape(mesh, cloth.points, dye), *(preview.Shape(at, at.points, GREY) for at in others)]
        yield preview.render(shapes, camera, (pixels, pixels), samples=64)


def dressed(body: Path, garments: list[Path], frames: list[int], pixels: int) -> Iterator[preview.Picture]:
    skin, meshes = sinew.read(body, frame=1), [sinew.read(path) for path in garments]
    collider, cloths = sinew.Collider(skin), [sinew.cloth(mesh) for mesh in meshes]
    simulation, (low, high) = sinew.Simulation(cloths, [collider]), (skin.points.min(0), skin.points.max(0))
    camera = preview.Camera((low + high) / 2, (0.4, 0.1, 1), 1.1 * (high - low)[1])
    for frame in tqdm(range(2, max(frames) + 1), "garments"):
        collider.move(pose := sinew.read(body, frame=frame).points)
        simulation.step(1 / 24)
        if frame in frames:
            shapes = [preview.Shape(skin, pose, COLOURS["skin"])]
            shapes += [preview.Shape(meshes[at], cloth.points, DYES[at % len(DYES)]) for at, cloth in enumerate(cloths)]
            yield preview.render(shapes, camera, (pixels * 3 // 5, pixels), samples=64)


def main() -> None:
    parser = argparse.ArgumentParser(prog="garments", description=__doc__)
    parser.add_argument("garments", nargs="*", type=Path, help="meshes that fit the body in its first frame")
    parser.add_argument("--body", type=Path, help="a USD file that starts at frame 1")
    parser.add_argument("--frames", nargs="+", type=int, default=[12, 33, 40, 51, 60], help="default: %(default)s")
    parser.add_argument("--pixels", type=int, default=520, help="the height of each picture (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out/cloth.jpg"), help="default: %(default)s")
    arguments = parser.parse_args()
    if bool(arguments.garments) != bool(arguments.body):
        parser.error("give both garments and --body, or neither")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    body, pixels = arguments.body, arguments.pixels
    pictures = dressed(body, arguments.garments, arguments.frames, pixels) if body else samples(pixels)
    preview.save(arguments.out, [list(pictures)])


if __name__ == "__main__":
    main()
