"""Baked frames: one NumPy archive each, with the points of every object that depends on earlier frames."""

import math
import re
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import quote

import bpy
import numpy as np

import sinew

from .spaces import Array

_VERSION = 1
_PATTERN = "frame_*.npz"


def _file(folder: Path, frame: int) -> Path:
    return folder / _PATTERN.replace("*", f"{frame:06d}")


def _folder(scene: bpy.types.Scene) -> Path:
    return Path(bpy.path.abspath(scene.sinew.bake))


def read(scene: bpy.types.Scene, frame: float) -> dict[str, Array]:
    """Each object's points in its own space. Sub-frames are interpolated, and frames past the ends hold them."""
    folder = _folder(scene)
    frames = [
        int(file.stem.removeprefix("frame_"))
        for file in folder.glob(_PATTERN)
        if re.fullmatch(r"frame_-?\d+", file.stem)
    ]
    if not frames:
        raise sinew.Error(f"the bake in '{folder}' is missing; restore it, or free the bake")
    frame = min(max(frame, min(frames)), max(frames))
    before, share = _load(_file(folder, math.floor(frame))), frame % 1
    if not share:
        return before
    after = _load(_file(folder, math.ceil(frame)))
    return {name: points + np.float32(share) * (after[name] - points) for name, points in before.items()}


def _load(file: Path) -> dict[str, Array]:
    try:
        with file.open("rb") as stream, np.load(stream) as archive:
            if archive["version"] > _VERSION:
                raise sinew.Error(f"'{file}' was baked by a newer Sinew; update, or free the bake")
            return {str(name): archive[f"arr_{index}"] for index, name in enumerate(archive["names"])}
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as cause:
        raise sinew.Error(f"cannot read the baked '{file}': {cause}") from None


def free(scene: bpy.types.Scene) -> None:
    for file in _folder(scene).glob(_PATTERN):
        file.unlink()
    scene.sinew.bake = ""


class Baking:
    """Frames wait in a folder of their own, so a bake that does not finish changes nothing."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        if not bpy.data.filepath:
            raise sinew.Error("save the file first, since the bake goes beside it")
        self._path = f"//{Path(bpy.data.filepath).stem}_sinew/{quote(scene.name, safe=' ').replace('.', '%2E')}"
        self._folder = Path(bpy.path.abspath(self._path))
        self._waiting = tempfile.TemporaryDirectory(dir=Path(bpy.data.filepath).parent, prefix=".sinew_bake_")

    def add(self, frame: int, points: dict[str, Array]) -> None:
        arrays = (each.astype(np.float32) for each in points.values())
        np.savez(_file(Path(self._waiting.name), frame), *arrays, names=list(points), version=_VERSION)

    def finish(self, scene: bpy.types.Scene) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for file in self._folder.glob(_PATTERN):
            file.unlink()
        for file in Path(self._waiting.name).glob(_PATTERN):
            file.rename(self._folder / file.name)
        scene.sinew.bake = self._path

    def close(self) -> None:
        self._waiting.cleanup()
