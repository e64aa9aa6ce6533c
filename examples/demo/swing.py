"""Render a head that shakes: its guides in one row, and the hair that follows them in the next."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from tqdm import tqdm

import sinew
from sinew import preview

from .anatomy import COLOURS, Array
from .limb import ball_rings, tube

PHASES = (0.0, 0.3, 0.5, 0.8)
HAIR_COLOUR, GUIDE_COLOUR = (0.3, 0.1, 0.04), (0.05, 0.2, 0.6)


def _turned(vectors: Array, phases: Array) -> Array:
    """As the head is turned at these shares of one shake. It is at rest until 0."""
    sway = np.sin(2 * np.pi * np.maximum(phases, 0))
    level = (vectors[:, 0] + 1j * vectors[:, 2]) * np.exp(0.7j * sway)
    upright = (level.real + 1j * vectors[:, 1]) * np.exp(0.35j * sway)
    return np.column_stack([upright.real, upright.imag, level.imag])


def shaken(head: sinew.Geometry, guides: sinew.Geometry, phase: float) -> tuple[Array, Array]:
    """The points of both. Guides keep their lengths, lag more towards their tips, and fly outwards."""
    pivot, roots = head.points.mean(0), np.repeat(np.cumsum(guides.counts) - guides.counts, guides.counts)
    steps = np.diff(guides.points, axis=0, prepend=0) * (np.arange(len(roots)) != roots)[:, None]
    lengths = np.linalg.norm(steps, axis=1)
    along = np.cumsum(lengths) - np.cumsum(lengths)[roots]
    along /= along.max()
    outwards = (guides.points - pivot) * [1, 0, 1]
    flare = 0.9 * np.sin(np.pi * phase) * along * lengths / np.linalg.norm(outwards, axis=1).clip(1e-9)
    steps += outwards * flare[:, None]
    steps *= (lengths / np.linalg.norm(steps, axis=1).clip(1e-30))[:, None]
    sums, now = np.cumsum(_turned(steps, phase - 0.25 * along), axis=0), np.array(phase)
    return _turned(head.points - pivot, now) + pivot, _turned(guides.points[roots] - pivot, now) + pivot + sums - sums[
        roots
    ]


def generated(count: int, seed: int) -> sinew.Geometry:
    """Hair that falls over a ball of 0.1 m to each side of a parting."""
    random = np.random.default_rng(seed)
    heights, turns = random.uniform(0.3, 1, count), random.uniform(0, 2 * np.pi, count)
    point = 0.1 * np.column_stack(
        [np.sqrt(1 - heights**2) * np.cos(turns), heights, np.sqrt(1 - heights**2) * np.sin(turns)]
    )
    points, sideways = [point], np.outer(np.sign(point[:, 0]), [1, 0, 0])
    for step in range(1, 24):
        heading = sideways * np.clip(20 * point[:, 1:2], 0.05, 1) - np.array([0, 1, 0.2])
        point = point + 0.011 * heading / np.linalg.norm(heading, axis=1, keepdims=True)
        point *= np.maximum(1, (0.1 + 0.001 * step) / np.linalg.norm(point, axis=1, keepdims=True))
        points.append(point)
    return sinew.Geometry.curves(np.stack(points, 1).reshape(-1, 3), np.full(count, len(points)))


def generated_head() -> sinew.Geometry:
    return tube(0.1 * ball_rings(64))


def main() -> None:
    parser = argparse.ArgumentParser(prog="swing", description=__doc__)
    parser.add_argument("--groom", nargs=3, type=Path, metavar=("HAIR", "HEAD", "GUIDES"), help="default: generated")
    parser.add_argument("--pixels", type=int, default=400, help="the size of each picture (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out/hair.jpg"), help="default: %(default)s")
    arguments = parser.parse_args()
    files, size = arguments.groom, (arguments.pixels, arguments.pixels)
    hair, head, guides = map(sinew.read, files) if files else (generated(8000, 0), generated_head(), generated(200, 1))
    deform, extent = sinew.GuideDeform(hair, head, guides), float(np.ptp(hair.points, axis=0).max())
    camera = preview.Camera((hair.points.min(0) + hair.points.max(0)) / 2, (0.2, 0.3, 1), 1.7 * extent)
    rows: list[list[preview.Picture]] = [[], []]
    for phase in tqdm(PHASES, "hair"):
        skin, swung = shaken(head, guides, phase)
        curves = (
            preview.Shape(guides, swung, GUIDE_COLOUR, extent / 200),
            preview.Shape(hair, deform.apply(skin, swung), HAIR_COLOUR, extent / 500),
        )
        for row, shape in zip(rows, curves, strict=True):
            row.append(preview.render([preview.Shape(head, skin, COLOURS["skin"]), shape], camera, size, samples=64))
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    preview.save(arguments.out, rows)


if __name__ == "__main__":
    main()
