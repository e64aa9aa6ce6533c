"""A USD stage as a source."""

from __future__ import annotations

import math
import weakref
from functools import cached_property
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom

from .._arrays import Points
from .._library import Error
from ..geometry import Geometry, geometry_handle, join
from .look import REST_NAMES, Look, Piece
from .source import Matrix, Source, Space, naming, transformed
from .usd_look import read_piece
from .usd_paint import add_paint, painted, part_names, per_point
from .usd_shapes import Pose, Shape, find_shapes, transform_attributes
from .usd_stage import METADATA_KEY, open_stage, stage_files, text_layers, usd_errors

_UNREADABLE = "not a readable USD file"
# A stage keeps every page and clip that it has read, so it is closed after this many bytes of points, or frames.
_REOPEN_BYTES, _REOPEN_FRAMES = 32 << 20, 8
_sources: weakref.WeakSet[UsdSource] = weakref.WeakSet()


def _close_stages() -> None:
    """All of them, since stages share their layers."""
    for source in list(_sources):
        source.close_stage()


class UsdSource(Source):
    def __init__(self, path: Path, patterns: list[str], space: Space) -> None:
        super().__init__(path)
        self._file, self._patterns = path.absolute(), patterns
        self._bytes_read = self._frames_read = 0
        _close_stages()
        with usd_errors(_UNREADABLE):
            stage = open_stage(self._file)
            # Text is parsed whole, so it is kept rather than parsed at each reopening. It may be stale from earlier.
            self._text_layers = text_layers(stage)
            for layer in self._text_layers:
                if not layer.dirty:
                    layer.Reload()
            self.files = stage_files(stage)
            self.metadata = dict(stage.GetRootLayer().customLayerData.get(METADATA_KEY, {}))
            unit, up = UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage).lower()
            if space.file_unit is None and not 0 < unit < math.inf:
                raise Error(f"its metersPerUnit is {unit}; give the file's unit")
            self._conversion = space.matrix(unit, up)
            has_range = stage.GetStartTimeCode() < stage.GetEndTimeCode()
            self._first = Usd.TimeCode(stage.GetStartTimeCode()) if has_range else Usd.TimeCode.EarliestTime()
            shapes = find_shapes(stage, patterns, self._first)
            self._open: tuple[Usd.Stage, list[Shape]] | None = stage, shapes
            self._point_counts = [shape.point_count for shape in shapes]
            attributes = {attribute for shape in shapes for attribute in shape.moving_attributes() if attribute}
            if moving := [attribute for attribute in attributes if attribute.ValueMightBeTimeVarying()]:
                stated = [stage.GetStartTimeCode(), stage.GetEndTimeCode()]
                times = stated if has_range else Usd.Attribute.GetUnionedTimeSamples(moving) or stated
                self.frames = range(math.floor(times[0]), math.ceil(times[-1]) + 1)
                self.fps = stage.GetTimeCodesPerSecond()
        _sources.add(self)

    def close_stage(self) -> None:
        """Frees what has been read. The stage opens again when it is needed."""
        self._open, self._bytes_read, self._frames_read = None, 0, 0

    def _opened(self) -> tuple[Usd.Stage, list[Shape]]:
        """The shapes are valid while the stage is held."""
        opened = self._open
        if opened is None:
            stage = open_stage(self._file)
            opened = stage, find_shapes(stage, self._patterns, self._first)
            if [shape.point_count for shape in opened[1]] != self._point_counts:
                raise Error("it was changed while it was being read")
            self._open = opened
        return opened

    def _pose(self, frame: float | None) -> Pose:
        return Pose(self._first if frame is None else Usd.TimeCode(frame), self._conversion)

    def _points(self, frame: float) -> Points:
        if self._bytes_read > _REOPEN_BYTES and self._frames_read >= _REOPEN_FRAMES:
            _close_stages()
        with usd_errors(_UNREADABLE):
            _stage, shapes = self._opened()
            pose = self._pose(frame)
            arrays = [_world_points(shape, pose) for shape in shapes]
        if self.frames:
            self._bytes_read += 12 * sum(self._point_counts)
            self._frames_read += 1
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def _geometry(self, frame: float | None) -> Geometry:
        with usd_errors(_UNREADABLE):
            _stage, shapes = self._opened()
            pose = self._pose(frame)
            parts = [_bare_geometry(shape, pose) for shape in shapes]
            pieces = [read_piece(shape, pose) for shape in shapes]
        for name in dict.fromkeys(name for piece in pieces for name in piece.primvars):
            if name not in (*REST_NAMES, "widths", "name"):
                add_paint(name, pieces, parts)
        geometry = join([part.flipped() if own.is_clockwise else part for part, own in zip(parts, pieces, strict=True)])
        geometry.prim_attrs["name"] = part_names(pieces)
        return geometry

    @cached_property
    def look(self) -> Look:
        with naming(self.path), usd_errors(_UNREADABLE):
            _stage, shapes = self._opened()
            pose = self._pose(None)
            pieces = [read_piece(shape, pose) for shape in shapes]
            if shapes[0].is_mesh:
                return Look("mesh", sum(int(shape.counts(pose.time).sum()) for shape in shapes), pieces)
            return Look("curves", sum(piece.point_count for piece in pieces), pieces)

    def rest_points(self) -> Points | None:
        pieces = self.look.pieces
        with naming(self.path), usd_errors(_UNREADABLE):
            _stage, shapes = self._opened()
            pose = self._pose(None)
            rests = [self._rest(shape, piece, pose) for shape, piece in zip(shapes, pieces, strict=True)]
            if all(rest is None for rest in rests):
                return None
            pairs = zip(shapes, rests, strict=True)
            return np.concatenate([_world_points(shape, pose) if rest is None else rest for shape, rest in pairs])

    def _rest(self, shape: Shape, piece: Piece, pose: Pose) -> Points | None:
        if name := next((name for name in REST_NAMES if name in piece.primvars), None):
            part = _bare_geometry(shape, pose)
            paint = painted(name, piece, part)
            if paint is None or paint[1].shape[1:] != (3,):
                raise Error(f"the primvar '{name}' of {shape.path} must hold three numbers for each point")
            return per_point(paint, part)
        return _bind_pose(shape, pose, self._conversion) if shape.skinning else None


def _bind_pose(shape: Shape, pose: Pose, conversion: Matrix) -> Points:
    """Exporters such as Blender leave the rig's placement, unit and up axis out of the bind transforms.

    So the prim's own transform is used instead where that is nearer to the skinned shape.
    """
    authored = shape.without_phantoms(shape.authored_points(pose.time))
    placed = transformed(authored, pose.matrix(shape.prim, shape.instances))
    if not shape.skinning or not shape.skinning.has_joints or shape.instances:
        return placed
    bound = transformed(authored, shape.skinning.bind_matrix(pose.time) @ conversion)
    misfits = np.array([placed, bound]) - _world_points(shape, pose)
    if any(attribute.ValueMightBeTimeVarying() for attribute in transform_attributes(shape.prim)):
        # Where a moving rig starts says nothing about where it was bound.
        misfits -= misfits.mean(axis=1, keepdims=True)
    placed_misfit, bound_misfit = np.square(misfits).sum(axis=(1, 2))
    return placed if placed_misfit < 0.99 * bound_misfit else bound


def _world_points(shape: Shape, pose: Pose) -> Points:
    points, matrix = pose.posed(shape)
    return transformed(shape.without_phantoms(points), matrix)


def _bare_geometry(shape: Shape, pose: Pose) -> Geometry:
    """With its corners in the file's order."""
    points, counts = _world_points(shape, pose).astype(np.float64), shape.counts(pose.time)
    if shape.is_mesh:
        geometry = Geometry("mesh", points, counts, shape.integers("faceVertexIndices", pose.time))
    else:
        counts = counts if shape.drawn is None else counts - 2
        geometry = Geometry("curves", points, counts, np.arange(len(points), dtype=np.int32))
    with naming(shape.path):
        geometry_handle(geometry, "geometry")
    return geometry
