"""Pictures of meshes and curves, path traced by Mitsuba 3. This needs the package's `cli` extra."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import mitsuba
import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ._arrays import Indices, Points
from .geometry import Geometry, fan_triangles

Picture = NDArray[np.float32]

_FIELD_OF_VIEW = 16.0  # degrees, top to bottom


@dataclass(frozen=True)
class Shape:
    geometry: Geometry
    points: Points
    colour: Sequence[float]
    #: Of curves, at the root. They taper towards the tip.
    width: float = 0.0


@dataclass(frozen=True)
class Camera:
    """Looks at `target` from the side that `direction` points to, with Y up, and sees `height` scene units."""

    target: ArrayLike
    direction: ArrayLike
    height: float


def render(shapes: Sequence[Shape], camera: Camera, size: tuple[int, int], samples: int = 16) -> Picture:
    """Linear RGB, `size` pixels wide and high."""
    mitsuba.set_variant("scalar_rgb")
    back = np.asarray(camera.direction) / np.linalg.norm(camera.direction)
    right, up = np.cross([0, 1, 0], back), np.array([0.0, 1.0, 0.0])
    # The scene is moved to the target and scaled to the view, which suits the renderer's single precision.
    distance = 0.5 / np.tan(np.radians(_FIELD_OF_VIEW / 2))
    scene: dict[str, Any] = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 4},
        "sensor": {
            "type": "perspective",
            "fov": _FIELD_OF_VIEW,
            "fov_axis": "y",
            "to_world": mitsuba.ScalarTransform4f().look_at(list(back * distance), [0, 0, 0], [0, 1, 0]),
            "sampler": {"type": "ldsampler"},
            "film": {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "tent"}},
        },
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": [0.26, 0.28, 0.32]}},
        "key": {"type": "directional", "direction": list(0.8 * right - 0.7 * back - 0.6 * up), "irradiance": 3.0},
        "rim": {"type": "directional", "direction": list(0.2 * back - right - 0.2 * up), "irradiance": 1.0},
    }
    with tempfile.TemporaryDirectory() as folder:
        for index, shape in enumerate(shapes):
            points = (shape.points - np.asarray(camera.target)) / camera.height
            bsdf = {
                "type": "twosided",
                "bsdf": {
                    "type": "principled",
                    "base_color": {"type": "rgb", "value": list(shape.colour)},
                    "roughness": 0.5,
                },
            }
            if shape.geometry.kind == "curves":
                file = Path(folder) / f"{index}.txt"
                _write_curves(file, points, shape.geometry.counts, shape.width / camera.height)
                scene[f"shape{index}"] = {"type": "linearcurve", "filename": str(file), "bsdf": bsdf}
            else:
                scene[f"shape{index}"] = _mesh(f"mesh{index}", points, shape.geometry, bsdf)
        return np.array(mitsuba.render(mitsuba.load_dict(scene), spp=samples), np.float32)


def save(file: str | os.PathLike[str] | BinaryIO, rows: Sequence[Sequence[Picture]], suffix: str = "") -> None:
    """Write rows of pictures as one image. A stream needs the `suffix` of the format."""
    sheet = _image(np.vstack([np.hstack(row) for row in rows]))
    sheet.save(file, Image.registered_extensions().get(suffix), quality=85)


def save_animation(stream: BinaryIO, suffix: str, pictures: Iterable[Picture], fps: float) -> None:
    first, *rest = map(_image, pictures)
    first.save(
        stream, Image.registered_extensions()[suffix], save_all=True, append_images=rest, duration=1000 / fps, loop=0
    )


def _image(picture: Picture) -> Image.Image:
    bitmap = mitsuba.Bitmap(picture).convert(mitsuba.Bitmap.PixelFormat.RGB, mitsuba.Struct.Type.UInt8, srgb_gamma=True)
    return Image.fromarray(np.array(bitmap))


def _mesh(name: str, points: Points, geometry: Geometry, bsdf: dict[str, Any]) -> object:
    triangles, properties = fan_triangles(geometry), mitsuba.Properties()
    properties["bsdf"] = mitsuba.load_dict(bsdf)
    mesh = mitsuba.Mesh(name, len(points), len(triangles), has_vertex_normals=True, props=properties)
    buffers = mitsuba.traverse(mesh)
    buffers["vertex_positions"] = points.astype(np.float32).ravel()
    buffers["faces"] = triangles.astype(np.uint32).ravel()
    buffers.update()
    return mesh


def _write_curves(file: Path, points: Points, counts: Indices, width: float) -> None:
    """Mitsuba loads curves only from a text file, with a point and its radius a line and a blank line between."""
    along = (np.arange(len(points)) - np.repeat(np.cumsum(counts) - counts, counts)) / np.repeat(counts, counts)
    rows = np.column_stack([points, 0.5 * width * (1 - 0.8 * along)])[np.repeat(counts > 1, counts)]
    layout = "".join("%.6f %.6f %.6f %.7f\n" * count + "\n" for count in counts[counts > 1].tolist())
    file.write_text(layout % tuple(rows.ravel().tolist()))
