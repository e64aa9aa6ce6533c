"""Render a ball, a thin strap and a cupped hand as they move through hair."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

import sinew
from sinew import preview

from . import swing
from .anatomy import COLOURS, Array
from .limb import tube

FRAMES = 24


def _rounded(start: ArrayLike, end: ArrayLike, radius: float, breadth: float = 1.0) -> sinew.Geometry:
    """A closed rod in a plane of constant X, with round ends. It is `breadth` times as wide in X as it is thick."""
    axis = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start))
    turns, angles = np.linspace(0, np.pi, 18)[1:-1, None, None], np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None]
    ring = np.cos(angles) * [breadth, 0, 0] + np.sin(angles) * np.cross([1, 0, 0], axis)
    return tube(np.where(turns < np.pi / 2, end, start) + radius * (np.cos(turns) * axis + np.sin(turns) * ring))


def _joined(parts: Sequence[sinew.Geometry]) -> sinew.Geometry:
    firsts = np.cumsum([0, *(len(part.points) for part in parts)])
    indices = np.concatenate([part.indices + first for part, first in zip(parts, firsts, strict=False)])
    return sinew.Geometry.mesh(
        np.vstack([part.points for part in parts]), np.concatenate([part.counts for part in parts]), indices
    )


def props() -> dict[str, sinew.Geometry]:
    """Each reaches to the origin from along +Z."""
    knuckles = [(0.0, 0.036), (-0.03, 0.03), (-0.048, 0.017), (-0.056, 0.008)]
    fingers = [
        _rounded((x, *start), (x, *end), 0.008)
        for x in (-0.036, -0.012, 0.012, 0.036)
        for start, end in pairwise(knuckles)
    ]
    return {
        "ball": _rounded((0, -1e-4, 0.03), (0, 1e-4, 0.03), 0.03),
        "strap": _rounded((0, -0.008, 0.0005), (0, 0.008, 0.0005), 0.0005, breadth=160),
        "hand": _joined([_rounded((0, 0, 0.036), (0, 0.05, 0.024), 0.012, breadth=4), *fingers]),
    }


def stroke(prop: sinew.Geometry, hair: sinew.Geometry, head: sinew.Geometry, share: float, gap: float = 0.007) -> Array:
    """The prop's points on a way that comes in to `gap` from the back of the head, at -Z, and slides along it."""
    centre = np.median(hair.points[np.cumsum(hair.counts) - hair.counts], axis=0)
    points = prop.points * [-1, 1, -1] + centre * [1, 1, 0] + [0.02 - 0.04 * share, -0.02 - 0.03 * share, 0]
    back = head.points[head.points[:, 2] < centre[2]]
    beside = np.abs(points[:, None, :2] - back[:, :2]).max(2) < 0.008
    overlap = np.where(beside, points[:, 2:] - back[:, 2], -np.inf).max()
    return np.asarray(points - np.array([0, 0, overlap + gap + 0.06 * max(0.0, 1 - 2 * share) ** 2]))


def _generated() -> tuple[sinew.Geometry, sinew.Geometry]:
    """Full hair, with one side of its parting to the back."""
    hair = swing.generated(8000, 0)
    lifts = np.random.default_rng(0).uniform(0, 0.25, (8000, 1)) * np.linspace(0, 1, hair.counts[0]) ** 0.5
    hair.points = hair.points[:, ::-1] * (1 + lifts.reshape(-1, 1))
    return hair, swing.generated_head()


def main() -> None:
    parser = argparse.ArgumentParser(prog="brush", description=__doc__)
    parser.add_argument("--groom", nargs=2, type=Path, metavar=("HAIR", "HEAD"), help="default: generated")
    parser.add_argument("--pixels", type=int, default=440, help="the size of each picture (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out/dodge.jpg"), help="default: %(default)s")
    arguments = parser.parse_args()
    hair, head = map(sinew.read, arguments.groom) if arguments.groom else _generated()
    pictures = []
    for prop in tqdm(props().values(), "dodge"):
        dodge = sinew.Dodge(hair, prop, skin=head, temporal=True)
        for frame in range(FRAMES):
            pose = stroke(prop, hair, head, 0.75 * frame / FRAMES)
            points = dodge.apply(hair.points, frame, collider=pose)
        shapes = [
            preview.Shape(head, head.points, COLOURS["skin"]),
            preview.Shape(prop, pose, swing.GUIDE_COLOUR),
            preview.Shape(hair, points, swing.HAIR_COLOUR, 0.0005),
        ]
        camera = preview.Camera(pose.mean(0), (1, 0.15, -0.8), 0.22)
        pictures.append(preview.render(shapes, camera, (arguments.pixels, arguments.pixels), samples=64))
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    preview.save(arguments.out, [pictures])


if __name__ == "__main__":
    main()
