"""An OBJ file, or a sequence of them, as a source."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .._arrays import Points
from .._library import Error
from ..geometry import Geometry
from .look import Look, Piece, Primvar
from .obj_text import Object, parse_objects, parse_points, read_text
from .source import Source, Space, matches, naming, no_match, transformed


class ObjSource(Source):
    def __init__(self, path: Path, patterns: list[str], space: Space) -> None:
        super().__init__(path)
        self._matrix = space.matrix(space.unit, space.up)
        self._pattern = None if path.is_file() else re.fullmatch(r"(.*?)(#+)([^#]*)", path.name)
        self._name, self.files = path.stem, [path]
        if self._pattern:
            numbers = self._frames_on_disk(self._pattern)
            self.frames = range(numbers[0], numbers[-1] + 1)
            self.files = [self._file(number) for number in numbers]
            self._name = re.sub(r"[._ -]?#+", "", path.stem).strip("._ -") or path.absolute().parent.name
        with self._naming_frame(self.files[0]):
            text = read_text(self.files[0])
            points = parse_points(text)
            objects, self._uvs = parse_objects(text, self._name)
            self._objects = _selected(objects, patterns)
            self._file_point_count = len(points)
            self._first = self._joined(points, is_whole=not patterns)

    def _frames_on_disk(self, pattern: re.Match[str]) -> list[int]:
        numbered = re.compile(rf"{re.escape(pattern[1])}(-?\d+){re.escape(pattern[3])}")
        found = filter(None, (numbered.fullmatch(file.name) for file in self.path.parent.iterdir()))
        numbers = sorted(int(match[1]) for match in found if self._file(int(match[1])).name == match[0])
        if not numbers:
            raise Error(f"no such file, and no frame of it such as {self._file(1).name}")
        return numbers

    def _file(self, frame: float) -> Path:
        if not self._pattern:
            return self.path
        if frame != int(frame):
            raise Error(f"an OBJ sequence has only whole frames, not {frame}")
        before, hashes, after = self._pattern.groups()
        return self.path.with_name(f"{before}{int(frame):0{len(hashes)}d}{after}")

    def _naming_frame(self, file: Path) -> AbstractContextManager[None]:
        return naming(file.name) if self._pattern else nullcontext()

    def _joined(self, points: Points, is_whole: bool) -> Geometry:
        counts = np.concatenate([item.counts for item in self._objects])
        indices = np.concatenate([item.indices for item in self._objects])
        if self._objects[0].is_mesh:
            Geometry.mesh(points, counts, indices)
            self._used = np.arange(len(points)) if is_whole else np.unique(indices)
            geometry = Geometry.mesh(self._placed(points), counts, np.searchsorted(self._used, indices))
        else:
            if indices.min() < 0 or indices.max() >= len(points):
                raise Error(f"a polyline uses a point that is not among the {len(points)} in the file")
            self._used = indices
            geometry = Geometry.curves(self._placed(points), counts)
        return geometry

    def _placed(self, points: Points) -> Points:
        return transformed(points[self._used], self._matrix)

    def _geometry(self, frame: float | None) -> Geometry:
        first = self._first
        names = np.repeat([item.name for item in self._objects], [len(item.counts) for item in self._objects])
        points = first.points.copy() if frame is None else self._points(frame)
        return Geometry(first.kind, points, first.counts.copy(), first.indices.copy(), {}, {"name": names})

    def _points(self, frame: float) -> Points:
        file = self._file(frame)
        if file == self.files[0]:
            return self._first.points.copy()
        with self._naming_frame(file):
            points = parse_points(read_text(file))
            if len(points) != self._file_point_count:
                raise Error(
                    f"it has {len(points)} points, but the first frame has {self._file_point_count}; "
                    "export every frame with the same topology"
                )
        return self._placed(points)

    @cached_property
    def look(self) -> Look:
        """A prim for each object, unless objects share or interleave points, whose order must be kept."""
        objects, geometry = self._objects, self._first
        corners = np.split(geometry.indices, np.cumsum([len(item.indices) for item in objects])[:-1])
        firsts = [0, *(int(own.min()) for own in corners[1:]), len(geometry.points)]
        is_apart = all(own.max() < first for own, first in zip(corners, firsts[1:], strict=True))
        if not is_apart or len({item.name for item in objects}) < len(objects):
            whole = replace(objects[0], name=self._name, counts=geometry.counts)
            whole.uv_indices = np.concatenate([item.uv_indices for item in objects])
            objects, firsts = [whole], [0, len(geometry.points)]
        pieces = [
            Piece((item.name,), int(count), len(item.counts), primvars=self._uv_primvars(item))
            for item, count in zip(objects, np.diff(firsts), strict=True)
        ]
        return Look(geometry.kind, len(geometry.indices), pieces, needs_root=True)

    def _uv_primvars(self, item: Object) -> dict[str, Primvar]:
        has_uv = (item.uv_indices >= 0) & (item.uv_indices < len(self._uvs))
        if not has_uv.any():
            return {}
        used, indices = np.unique(np.where(has_uv, item.uv_indices, -1), return_inverse=True)
        values = np.where(used[:, None] >= 0, self._uvs[used], 0).astype(np.float32)
        interpolation = "faceVarying" if item.is_mesh else "vertex"
        return {"st": Primvar("texCoord2f[]", interpolation, values, indices.astype(np.int32))}


def _selected(objects: list[Object], patterns: list[str]) -> list[Object]:
    if not objects:
        raise Error("it has no faces ('f') and no polylines ('l')")
    for pattern in patterns:
        if not any(matches(item.name, pattern) for item in objects):
            raise no_match(pattern, (item.name for item in objects))
    chosen = [item for item in objects if any(matches(item.name, pattern) for pattern in patterns or ["*"])]
    return [item for item in chosen if item.is_mesh] or chosen
