"""Writing animated geometry to USD."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pxr import Sdf, Usd, UsdGeom

from .._arrays import Points, as_points
from .._library import Error
from ..context import current_unit
from ..geometry import Geometry
from .cache_prims import define_prims, vectors_for_usd
from .look import Look, Piece
from .source import check_frame, check_up, naming
from .usd_stage import METADATA_KEY, usd_errors

_SUFFIXES = (".usd", ".usdc", ".usda")
# Saving a binary layer appends its new samples to the file and frees them.
_SAVE_BYTES = 16 << 20


@dataclass
class _Sample:
    frame: float
    #: One array a prim.
    points: list[Points]


class Cache:
    """A USD file of one geometry, with points, velocities and extents per frame.

    It takes its name when the `with` block ends without an error, so a failed run leaves an older file as it was.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        geometry: Geometry,
        look: Look | None = None,
        *,
        name: str = "sinew",
        fps: float = 24.0,
        up: str = "y",
        width: float | None = None,
        origin: ArrayLike = (0, 0, 0),
        metadata: Mapping[str, str] | None = None,
        scratch: str | os.PathLike[str] | None = None,
    ) -> None:
        """`name` is the prim's without a `look`, and the root's with that of an OBJ. `width` is for curves with none.

        Points are stored as float32 relative to `origin`. The draft is in the folder `scratch`, or beside the file.
        """
        self._path, self._fps, self._point_count = Path(path).absolute(), fps, len(geometry.points)
        self._before: _Sample | None = None
        self._latest: _Sample | None = None
        self._unsaved_bytes = 0
        with self._errors(), ExitStack() as cleanup:
            self._origin = as_points(np.reshape(origin, (1, -1)), "origin")[0].astype(np.float64)
            whole = Piece((name,), len(geometry.points), len(geometry.counts))
            look = look or Look(geometry.kind, len(geometry.indices), [whole])
            self._check(geometry, look, width)
            self._draft = Path(cleanup.enter_context(_hidden_folder(scratch or self._path.parent))) / "draft.usdc"
            stage = Usd.Stage.CreateNew(str(self._draft))
            stage.SetTimeCodesPerSecond(fps)
            stage.SetFramesPerSecond(fps)
            UsdGeom.SetStageUpAxis(stage, check_up(up).upper())
            UsdGeom.SetStageMetersPerUnit(stage, current_unit())
            self._targets = define_prims(stage, geometry, look, name, width, self._origin)
            for target in self._targets:
                shape = UsdGeom.PointBased.Get(stage, target.path)
                shape.CreatePointsAttr()
                shape.CreateVelocitiesAttr()
                shape.CreateExtentAttr()
            # Samples go to the layer alone, since a stage would compose itself again after each save.
            self._layer = Sdf.Layer.FindOrOpen(str(self._draft))
            if metadata:
                self._layer.customLayerData = {METADATA_KEY: dict(metadata)}
            self._cleanup = cleanup.pop_all()

    def _check(self, geometry: Geometry, look: Look, width: float | None) -> None:
        if self._path.suffix.lower() not in _SUFFIXES:
            raise Error(f"cannot write '{self._path.suffix}' files; use {', '.join(_SUFFIXES)}")
        if self._path.is_dir():
            raise Error("it is a folder; choose another name")
        if not self._path.parent.is_dir():
            raise Error("its folder does not exist; make it first")
        if geometry.kind == "tets" or not len(geometry.points):
            raise Error("a cache holds a mesh or curves with at least one point")
        if not look.fits(geometry):
            raise Error("the look is that of another geometry; take both from one source")
        if not 0 < self._fps < math.inf or not 0 <= (width or 0) < math.inf or not np.isfinite(self._origin).all():
            raise Error("'fps' must be above 0, 'width' 0 or more, and 'origin' finite")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        with naming(self._path), usd_errors("cannot write it"):
            yield

    def write(self, frame: float, points: ArrayLike) -> None:
        """Adds the points in world space at a frame after the last."""
        with self._errors():
            frame, world = check_frame(frame), as_points(points, "points")
            if len(world) != self._point_count:
                raise Error(f"frame {frame:g} has {len(world)} points, but the geometry has {self._point_count}")
            if self._latest and frame <= self._latest.frame:
                raise Error(f"frame {frame:g} comes after frame {self._latest.frame:g}; write frames in order")
            with np.errstate(over="ignore"):
                local = np.asarray(world - self._origin if self._origin.any() else world, np.float32)
            if not np.isfinite(local).all():
                raise Error(f"frame {frame:g} has points that are not finite")
            sample = _Sample(frame, [])
            for target in self._targets:
                own = target.phantoms.added_to(local[target.points]) if target.phantoms else local[target.points]
                stored = vectors_for_usd(own)
                extent = np.array(UsdGeom.PointBased.ComputeExtent(stored), np.float64)
                extent += [[-target.margin], [target.margin]]
                self._layer.SetTimeSample(target.path.AppendProperty("points"), frame, stored)
                self._layer.SetTimeSample(target.path.AppendProperty("extent"), frame, vectors_for_usd(extent))
                sample.points.append(np.asarray(stored))
            if self._latest:
                self._write_velocities(self._latest, sample)
            else:
                self._layer.startTimeCode = frame
            self._before, self._latest = self._latest, sample
            self._unsaved_bytes += 2 * local.nbytes
            if self._unsaved_bytes > _SAVE_BYTES:
                self._save()

    def _write_velocities(self, sample: _Sample, after: _Sample | None) -> None:
        """In units per second. A sample more than one frame away is no neighbour."""
        first, last = (
            other if other and abs(other.frame - sample.frame) <= 1 + 1e-9 else sample
            for other in (self._before, after)
        )
        rate = 0.0 if first is last else self._fps / (last.frame - first.frame)
        for target, start, end in zip(self._targets, first.points, last.points, strict=True):
            velocities = end - start
            velocities *= rate
            self._layer.SetTimeSample(
                target.path.AppendProperty("velocities"), sample.frame, vectors_for_usd(velocities)
            )

    def _save(self) -> None:
        if not self._layer.Save():
            raise Error("cannot save its draft; check the free space")
        self._unsaved_bytes = 0

    def __enter__(self) -> Cache:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *details: object) -> None:
        with self._errors(), self._cleanup:
            try:
                if error_type is None:
                    self._finish()
            finally:
                self._layer = self._before = self._latest = None

    def _finish(self) -> None:
        if self._latest is None:
            raise Error("no frame was written")
        self._write_velocities(self._latest, None)
        self._layer.endTimeCode = self._latest.frame
        self._save()
        # A rename is atomic only within one file system, which `scratch` need not be on.
        with _hidden_folder(self._path.parent) as folder:
            complete = Path(folder) / f"complete{self._path.suffix.lower()}"
            if complete.suffix == ".usda" and not self._layer.Export(str(complete)):
                raise Error("cannot write it as text; check the free space")
            self._layer = None
            if complete.suffix != ".usda":
                shutil.move(self._draft, complete)
            with complete.open("r+b") as file:
                os.fsync(file.fileno())
            complete.replace(self._path)


def _hidden_folder(parent: str | os.PathLike[str]) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(dir=parent, prefix=".sinew-")
