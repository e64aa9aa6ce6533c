"""Render the picture of the manual: the guides, and beside them the fur that the procedural makes. Give it a file."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom
from PySide6.QtGui import QColor, QImage, QPainter

import hair_scene
import sinew
from hydra_stage import add_shape, record, set_groom, vectors

ALONG = np.linspace(0, 1, 12)[:, None]
WIDTH, HEIGHT = 1080, 504


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def sphere(radius, centre=(0, 0, 0)):
    shape = hair_scene.ellipsoid(16, height=0)
    return replace(shape, points=unit((shape.points - [0.5, 0.5, 0]) / [0.35, 0.35, 0.2]) * radius + centre)


def spread(count):
    """Evenly over the unit sphere, in a spiral."""
    height, angle = np.linspace(-1, 1, count + 2)[1:-1], np.arange(count) * np.pi * (3 - 5**0.5)
    return np.c_[np.sqrt(1 - height**2) * np.cos(angle), height, np.sqrt(1 - height**2) * np.sin(angle)]


def curves(points):
    return sinew.Geometry.curves(points.reshape(-1, 3), np.full(len(points), len(ALONG)))


def fur(count):
    """Clumped, with a colour for each point that is darker at the root."""
    random, clumps = np.random.default_rng(0), spread(700)
    roots = unit(random.normal(size=(count, 3)))
    clump = (roots @ clumps.T).argmax(1)
    tips = roots + 0.75 * (clumps[clump] - roots) + random.normal(0, 0.012, (count, 3))
    along = ALONG * random.uniform(0.7, 1, (count, 1, 1))
    points = unit(roots[:, None] + (tips - roots)[:, None] * along) * (1 + 0.7 * along)
    shade = random.uniform(0.8, 1.15, len(clumps))[clump, None, None] * random.uniform(0.8, 1.2, (count, 1, 1))
    colours = shade * ([0.05, 0.012, 0.004] + along**1.6 * [0.95, 0.36, 0.06] + along**6 * [0.1, 0.4, 0.4])
    return curves(points), colours.reshape(-1, 3)


def swept(roots):
    """As by a wind from the left."""
    wind = np.array([1.0, -0.6, 0]) + 0.5 * np.sin(3 * roots[:, [1, 2, 0]])
    wind -= roots * np.minimum((wind * roots).sum(1, keepdims=True), 0)
    steps = unit(roots[:, None] + 1.7 * ALONG[1:] * wind[:, None]) * 0.7 / (len(ALONG) - 1)
    return np.concatenate([roots[:, None], steps], 1).cumsum(1).reshape(-1, 3)


def dress(prim, colours, widths=None):
    prim.CreateDisplayColorPrimvar("constant" if len(colours) == 1 else "vertex").Set(vectors(colours))
    if widths is not None:
        prim.CreateWidthsAttr(widths.ravel().tolist())


def make_stage():
    stage, roots, (hair, colours) = Usd.Stage.CreateInMemory(), spread(260), fur(50_000)
    dress(add_shape(stage, "/skin", sphere(1), {1: sphere(1).points}, visible=True), [[0.12, 0.04, 0.015]])
    dress(add_shape(stage, "/ball", sphere(0.32, (0.3, 0.2, 1.32)), visible=True), [[0.1, 0.4, 0.7]])
    guides = add_shape(stage, "/guides", curves(roots[:, None] * (1 + 0.7 * ALONG)), {1: swept(roots)})
    dress(guides, [[1, 0.7, 0.35]], np.full(len(roots) * len(ALONG), 0.016))
    dress(add_shape(stage, "/hair", hair), colours, np.tile(0.008 - 0.006 * ALONG, (len(hair.counts), 1)))
    inputs = {name: (f"/{name}",) for name in ("hair", "skin", "guides")}
    set_groom(stage, {**inputs, "colliders": ("/ball",), "dodge:threshold": 0.03})
    # The first frame shows the guides, and the second the fur.
    for frame, (shown, hidden) in enumerate([("/guides", "/groom"), ("/groom", "/guides")], 1):
        UsdGeom.Imageable.Get(stage, shown).CreateVisibilityAttr().Set("inherited", frame)
        UsdGeom.Imageable.Get(stage, hidden).CreateVisibilityAttr().Set("invisible", frame)
    camera = UsdGeom.Camera.Define(stage, "/camera")
    camera.CreateVerticalApertureAttr(camera.GetHorizontalApertureAttr().Get() * 2 * HEIGHT / WIDTH)
    camera.AddTranslateOp().Set((0.12, -0.05, 9.3))
    return stage


def main():
    picture = QImage(WIDTH, HEIGHT, QImage.Format.Format_RGB32)
    picture.fill(QColor(34, 38, 46))
    with tempfile.TemporaryDirectory() as folder, QPainter(picture) as painter:
        scene = Path(folder) / "fur.usdc"
        make_stage().Export(str(scene))
        options = "--camera", "camera", "--complexity", "medium", "--imageWidth", str(WIDTH)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.scale(0.5, 0.5)
        for at, path in enumerate(record(scene, "1:2", *options)):
            painter.drawImage(at * WIDTH, 0, QImage(str(path)))
    if not picture.save(sys.argv[1], quality=72):
        sys.exit(f"cannot write {sys.argv[1]}")


if __name__ == "__main__":
    main()
