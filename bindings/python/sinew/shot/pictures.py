"""Contact sheets and animations of a shot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from .. import preview
from .._arrays import Points
from .._library import Error
from .nodes import SYSTEMS
from .outputs import refuse_inputs
from .scene import Scene
from .store import replacing

STILLS, ANIMATIONS = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
_COLOURS = {
    "input": (0.5, 0.48, 0.44),
    "muscle": (0.5, 0.07, 0.06),
    "tissue": (0.7, 0.55, 0.25),
    "skin": (0.62, 0.38, 0.27),
    "cloth": (0.08, 0.17, 0.42),
    "soft_body": (0.15, 0.45, 0.2),
}
_HAIR_COLOUR = 0.4, 0.18, 0.06
_VIEW = 0.4, 0.15, 1.0
_PER_ROW = 3


def outermost(scene: Scene) -> list[str]:
    """All but what lies under tissue or skin, guides, and what another table shows in its place."""
    hidden = {
        name
        for node in scene.shot.nodes.values()
        for name, key in node.references
        if key in ("geometry", "guides", *node.shapes) or (key == "on" and node.kind in ("tissue", "skin"))
    }
    return [name for name in scene.shot.nodes if name not in hidden]


def draw(scene: Scene, file: Path, columns: list[list[str]], frames: Sequence[int], pixels: int) -> None:
    """`columns` are the tables to show side by side. Without `frames`, it picks some, or for an animation all."""
    suffix = file.suffix.lower()
    if suffix not in STILLS + ANIMATIONS:
        raise Error(f"cannot write '{suffix}' pictures; use {', '.join(STILLS + ANIMATIONS)}")
    refuse_inputs([file], scene.files)
    if not frames:
        count = len(scene.frames) if suffix in ANIMATIONS else 2 * _PER_ROW // len(columns) or 1
        frames = sorted(set(np.linspace(scene.frames[0], scene.frames[-1], count).round().astype(int).tolist()))
    rows = _rows(scene, columns, frames, pixels)
    with replacing(file, file.parent) as stream:
        if suffix in ANIMATIONS:
            preview.save_animation(stream, suffix, (np.hstack(row) for row in rows), scene.fps)
            return
        grid = list(rows)
        if len(columns) == 1 and len(grid) > _PER_ROW:
            pictures = [row[0] for row in grid] + [np.zeros_like(grid[0][0])] * (-len(grid) % _PER_ROW)
            grid = [pictures[first : first + _PER_ROW] for first in range(0, len(pictures), _PER_ROW)]
        elif len(columns) == 1:
            grid = [[row[0] for row in grid]]
        preview.save(stream, grid, suffix=suffix)


def _rows(
    scene: Scene, columns: list[list[str]], frames: Sequence[int], pixels: int
) -> Iterator[list[preview.Picture]]:
    shot = scene.shot
    names = {shot.node(name).name: None for column in columns for name in column}

    def upright(points: Points) -> Points:
        return points if shot.up == "y" else np.asarray(points[..., [0, 2, 1]] * [1, 1, -1])

    def points(name: str, frame: int) -> Points:
        with scene.about(shot.nodes[name]):
            return upright(scene.points(name, frame))

    # One camera for all frames. A floor would make the rest tiny, so it frames the systems.
    framed = [name for name in names if shot.nodes[name].kind in SYSTEMS] or list(names)
    corners = np.vstack([(at.min(0), at.max(0)) for at in (points(name, frame) for name in framed for frame in frames)])
    low, high = corners.min(0), corners.max(0)
    view = upright(np.array(shot.view)) if shot.view else np.array(_VIEW)
    if not view[[0, 2]].any():
        raise Error(f"{shot.file}: 'view' must not be straight up or down")
    camera = preview.Camera((low + high) / 2, view, max(1.2 * float(np.max(high - low)), 1e-9))
    for frame in tqdm(frames, "rendering", unit="frame", leave=False, disable=None):
        shapes = {}
        for name in names:
            node, rest = shot.nodes[name], scene.rest(name)
            colour = node.colour or (
                _HAIR_COLOUR if rest.kind == "curves" else _COLOURS.get(node.kind, _COLOURS["input"])
            )
            shapes[name] = preview.Shape(
                rest, points(name, frame).copy(), colour, scene.width(name) or camera.height / 700
            )
        yield [preview.render([shapes[name] for name in column], camera, (pixels, pixels)) for column in columns]
