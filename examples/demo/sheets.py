"""Render a sheet for each of flex, tight against flabby tissue, sliding and wrinkles."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from tqdm import tqdm

import sinew
from sinew import preview
from sinew.geometry import fan_triangles
from sinew.params import Value

from . import limb
from .anatomy import COLOURS, Anatomy, from_folder

STRIPE_COLOUR, STRIPE_WIDTH, STRIPE_SPACING = (0.02, 0.1, 0.3), 0.0016, 0.02


@dataclass(frozen=True)
class Look:
    """The parameters of each layer."""

    muscle: dict[str, Value] = field(default_factory=dict)
    tissue: dict[str, Value] = field(default_factory=dict)
    skin: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class View:
    frame: int
    shapes: tuple[str, ...] = ("skin",)
    #: Whether the limb is held out level, so that flesh hangs across it.
    is_raised: bool = False


FLAB: dict[str, Value] = {
    "thickness": 0.03,
    "shape_stiffness": 300,
    "surface_stiffness": 50,
    "rest_scale": 1.12,
    "slide_distance": 0.012,
}
LOOSE: dict[str, Value] = {
    "solid_stiffness": 150,
    "surface_stiffness": 0,
    "shape_stiffness": 2e4,
    "element_size": 0.003,
}
STRIPED = ("skin", "stripes")
#: Each has a column for each look, and a row for each view.
SHEETS = {
    "flex": (
        [Look({"auto_flex": 0}), Look({"muscletension": 1}), Look({"muscletension": 1, "flex_volume": 1.3})],
        [View(12, ("bones", "muscles")), View(12)],
    ),
    "tissue": (
        [Look(tissue={"core_rest_scale": 0.8}), Look(), Look(tissue=FLAB)],
        [View(12), View(12, is_raised=True)],
    ),
    "sliding": (
        [
            Look(skin={"slide_rate": 0}),
            Look(skin={"slide_stiffness": 2e3, "slide_distance": 0.004}),
            Look(skin={"slide_stiffness": 2e3}),
        ],
        [View(20, STRIPED)],
    ),
    "wrinkles": (
        [Look(), *(Look(skin={**LOOSE, "surface_rest_scale": scale, "rest_scale": scale}) for scale in (1.06, 1.15))],
        [View(14)],
    ),
}


def stripes(body: sinew.Geometry) -> sinew.Geometry:
    """Where level planes cut the body, as short lines."""
    corners, lines = body.points[fan_triangles(body)], []
    for level in np.arange(corners[..., 1].min(), corners[..., 1].max(), STRIPE_SPACING)[1:]:
        here, there = corners[..., 1] - level, np.roll(corners[..., 1], 1, axis=1) - level
        is_cut = (here < 0) != (there < 0)
        shares = (here[is_cut] / (here - there)[is_cut])[:, None]
        lines.append(corners[is_cut] * (1 - shares) + np.roll(corners, 1, axis=1)[is_cut] * shares)
    points = np.vstack(lines)
    return sinew.Geometry.curves(points, np.full(len(points) // 2, 2))


def column(anatomy: Anatomy, look: Look, views: list[View], pixels: int) -> Iterator[preview.Picture]:
    bones = sinew.Collider(anatomy.bones)
    muscles = sinew.muscle_solidify(anatomy.muscles, [bones], **look.muscle)
    tissue = sinew.tissue_solidify(anatomy.body, [muscles, bones], **look.tissue)
    skin = sinew.skin_solidify(anatomy.body, [tissue], **look.skin)
    simulation, lines = sinew.Simulation([muscles, tissue, skin]), stripes(anatomy.body)
    rider = sinew.Rider(lines, skin)
    for view in views:
        pose = anatomy.pose(view.frame)
        pose = pose[:, [0, 2, 1]] * [1, 1, -1] if view.is_raised else pose
        bones.move(pose)
        simulation.settle()
        shapes = {
            "bones": preview.Shape(anatomy.bones, pose, COLOURS["bones"]),
            "muscles": preview.Shape(anatomy.muscles, muscles.points, COLOURS["muscles"]),
            "skin": preview.Shape(anatomy.body, skin.points, COLOURS["skin"]),
            "stripes": preview.Shape(lines, rider.points, STRIPE_COLOUR, STRIPE_WIDTH),
        }
        low, high = pose.min(0), pose.max(0)
        camera = preview.Camera((low + high) / 2, (-1, 0.1, 0.25), 1.22 * np.max(high - low))
        yield preview.render([shapes[name] for name in view.shapes], camera, (pixels, pixels), samples=64)


def main() -> None:
    parser = argparse.ArgumentParser(prog="sheets", description=__doc__)
    parser.add_argument("sheets", nargs="*", default=list(SHEETS), help="default: all of %(default)s")
    parser.add_argument("--anatomy", type=Path, help="as for the demo; default: the generated limb")
    parser.add_argument("--pixels", type=int, default=520, help="the side of each picture (default: %(default)s)")
    parser.add_argument("--out", type=Path, default=Path("out"), help="the folder to write to (default: %(default)s)")
    arguments = parser.parse_args()
    anatomy = from_folder(arguments.anatomy) if arguments.anatomy else limb.generate()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in arguments.sheets:
        looks, views = SHEETS[name]
        columns = [list(column(anatomy, look, views, arguments.pixels)) for look in tqdm(looks, name)]
        preview.save(arguments.out / f"{name}.jpg", list(zip(*columns, strict=True)))


if __name__ == "__main__":
    main()
