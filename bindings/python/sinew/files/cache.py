"""Writing animated geometry to USD."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pxr import Tf, Usd, UsdGeom, Vt

from .._arrays import as_points
from .._library import Error
from ..context import current_unit
from ..geometry import Geometry


class Cache:
    """A Y-up USD file of meshes and curves under `/sinew`, with points sampled per frame.

    It takes its name when the `with` block ends without an error, so a failed run leaves an older file as it was.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        shapes: Mapping[str, Geometry],
        fps: float = 24.0,
        width: float | None = None,
    ) -> None:
        """`width` is that of curves, in scene units."""
        for name, geometry in shapes.items():
            if not Tf.IsValidIdentifier(name) or geometry.kind == "tets":
                raise Error(f"cannot cache '{name}': it must be a mesh or curves, named with letters, digits and '_'")
        self._path = Path(path)
        self._folder = tempfile.TemporaryDirectory(dir=self._path.parent, prefix=".sinew-")
        self._draft = Path(self._folder.name) / self._path.name
        self._stage = Usd.Stage.CreateNew(str(self._draft))
        self._stage.SetDefaultPrim(UsdGeom.Xform.Define(self._stage, "/sinew").GetPrim())
        self._stage.SetTimeCodesPerSecond(fps)
        self._stage.SetFramesPerSecond(fps)
        UsdGeom.SetStageUpAxis(self._stage, UsdGeom.Tokens.y)
        UsdGeom.SetStageMetersPerUnit(self._stage, current_unit())
        self._margin = (width or 0.0) / 2
        self._frames: list[float] = []
        self._shapes = {name: (self._define(name, shape, width), len(shape.points)) for name, shape in shapes.items()}

    def _define(self, name: str, geometry: Geometry, width: float | None) -> UsdGeom.PointBased:
        counts = Vt.IntArray.FromNumpy(geometry.counts)
        if geometry.kind == "mesh":
            mesh = UsdGeom.Mesh.Define(self._stage, f"/sinew/{name}")
            mesh.CreateFaceVertexCountsAttr(counts)
            mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(geometry.indices))
            mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
            return mesh
        curves = UsdGeom.BasisCurves.Define(self._stage, f"/sinew/{name}")
        curves.CreateTypeAttr(UsdGeom.Tokens.linear)
        curves.CreateCurveVertexCountsAttr(counts)
        if width is not None:
            curves.CreateWidthsAttr([width])
            curves.SetWidthsInterpolation(UsdGeom.Tokens.constant)
        return curves

    def write(self, frame: float, **points: ArrayLike) -> None:
        """Add the points of shapes, by name, at one frame."""
        arrays = {name: np.ascontiguousarray(as_points(values, name), np.float32) for name, values in points.items()}
        for name, array in arrays.items():
            if name not in self._shapes or len(array) != self._shapes[name][1]:
                raise Error(f"the cache has no shape '{name}' of {len(array)} points")
        for name, array in arrays.items():
            shape, values = self._shapes[name][0], Vt.Vec3fArray.FromNumpy(array)
            shape.GetPointsAttr().Set(values, frame)
            extent = np.array(UsdGeom.PointBased.ComputeExtent(values)) + np.array([[-self._margin], [self._margin]])
            shape.GetExtentAttr().Set(Vt.Vec3fArray.FromNumpy(extent), frame)
        self._frames.append(frame)

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        with self._folder:
            if error_type is None:
                self._stage.SetStartTimeCode(min(self._frames, default=0))
                self._stage.SetEndTimeCode(max(self._frames, default=0))
                self._stage.Save()
                self._draft.replace(self._path)
