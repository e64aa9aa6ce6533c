"""Flex a limb, simulate its muscle, tissue and skin, carry fur under a strap, and write a cache and a picture."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

import sinew
from sinew import preview
from sinew.files.cache import Cache

from . import fur, limb
from .anatomy import COLOURS, FPS, FRAMES, Array, from_folder
from .shot import Shot

#: The picture has a row for each of these frames, and a column for each of these sets of shapes.
PICTURED_FRAMES = (11, 24)
COLUMNS = (("bones", "muscles"), ("skin",), ("skin", "fur", "strap"))


def simulate(shot: Shot, file: Path) -> list[dict[str, Array]]:
    """Write the cache, and return the frames to picture."""
    pictured = []
    with Cache(file, shot.shapes, FPS, fur.HAIR_WIDTH) as cache:
        for frame in tqdm(FRAMES, "simulating", unit="frame"):
            points = shot.advance(frame)
            cache.write(frame, **points)
            if frame in PICTURED_FRAMES:
                pictured.append({name: array.copy() for name, array in points.items()})
    return pictured


def draw(shot: Shot, frames: list[dict[str, Array]], file: Path, pixels: int) -> None:
    pictures = []
    for points, names in tqdm([(frame, names) for frame in frames for names in COLUMNS], "rendering", unit="picture"):
        low, high = points["skin"].min(0), points["skin"].max(0)
        camera = preview.Camera((low + high) / 2, (-1, 0.1, 0.25), 1.12 * np.max(high - low))
        shapes = [preview.Shape(shot.shapes[name], points[name], COLOURS[name], fur.HAIR_WIDTH) for name in names]
        pictures.append(preview.render(shapes, camera, (pixels, pixels)))
    preview.save(file, [pictures[first : first + len(COLUMNS)] for first in range(0, len(pictures), len(COLUMNS))])


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(prog="demo", description=__doc__)
    parser.add_argument("--anatomy", type=Path, help="a folder with muscles.obj, skin.obj and bones_curl.usdc")
    parser.add_argument("--hairs", type=positive, default=100_000, help="default: %(default)s")
    parser.add_argument("--pixels", type=positive, default=600, help="the side of each picture (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder to write to (default: %(default)s)")
    arguments = parser.parse_args()

    shot = Shot(from_folder(arguments.anatomy) if arguments.anatomy else limb.generate(), arguments.hairs)
    arguments.out.mkdir(parents=True, exist_ok=True)
    name = arguments.anatomy.resolve().name if arguments.anatomy else "limb"
    cache, picture = arguments.out / f"{name}.usdc", arguments.out / f"{name}.png"
    draw(shot, simulate(shot, cache), picture, arguments.pixels)
    for layer in (shot.muscles, shot.tissue, shot.skin):
        print(f"{layer.kind}: {layer.tet_count} tetrahedra of {1000 * layer.element_size:.1f} mm")
    print(f"wrote {cache} and {picture}")


if __name__ == "__main__":
    try:
        main()
    except (sinew.Error, OSError) as error:
        sys.exit(f"demo: {error}")
