"""Puts a groom on a stage for the Hydra procedural, and has Storm render a stage. It needs OpenUSD's own Python."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from pxr import Sdf, Usd, UsdGeom, Vt

import sinew

CHILD, POINTS = "/groom/curves", "primvars/points/primvarValue"
_NAMES = Sdf.ValueTypeNames
_TYPES = {bool: _NAMES.Bool, int: _NAMES.Int, float: _NAMES.Double, str: _NAMES.String, list: _NAMES.StringArray}


def vectors(points: ArrayLike) -> Vt.Vec3fArray:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(points, np.float32))


def add_shape(
    stage: Usd.Stage,
    path: str,
    shape: sinew.Geometry,
    frames: Mapping[float, ArrayLike] | None = None,
    visible: bool = False,
) -> UsdGeom.PointBased:
    """With `frames`, those are its points, and the shape's are its `rest` primvar."""
    if shape.kind == "mesh":
        prim = UsdGeom.Mesh.Define(stage, path)
        prim.CreateFaceVertexCountsAttr(shape.counts.tolist())
        prim.CreateFaceVertexIndicesAttr(shape.indices.ravel().tolist())
    else:
        prim = UsdGeom.BasisCurves.Define(stage, path)
        prim.CreateCurveVertexCountsAttr(shape.counts.tolist())
        prim.CreateTypeAttr("linear")
    prim.CreatePointsAttr(vectors(shape.points))
    if frames:
        UsdGeom.PrimvarsAPI(prim).CreatePrimvar("rest", _NAMES.Point3fArray, "vertex").Set(vectors(shape.points))
        for frame, points in frames.items():
            prim.GetPointsAttr().Set(vectors(points), frame)
    if not visible:
        prim.CreateVisibilityAttr("invisible")
    return prim


def set_groom(stage: Usd.Stage, settings: Mapping[str, object]) -> None:
    """Makes or edits the procedural `/groom`. A tuple of paths is a relationship."""
    groom = stage.GetPrimAtPath("/groom")
    if not groom:
        groom = stage.DefinePrim("/groom", "GenerativeProcedural")
        groom.AddAppliedSchema("HydraGenerativeProceduralAPI")
        groom.CreateAttribute("primvars:hdGp:proceduralType", _NAMES.Token).Set("SinewHair")
    for name, value in settings.items():
        if isinstance(value, tuple):
            groom.CreateRelationship(f"primvars:sinew:{name}").SetTargets(value)
        else:
            groom.CreateAttribute(f"primvars:sinew:{name}", _TYPES[type(value)]).Set(value)


@contextmanager
def _display() -> Iterator[str]:
    # The server picks a free display, and prints its number when it is ready.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x64x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                raise RuntimeError("Xvfb did not start")
            yield f":{number}"
        finally:
            server.terminate()


def record(scene: Path, frames: str, *options: str) -> list[Path]:
    """Runs `usdrecord` on a software OpenGL, and returns its pictures, which lie beside the scene."""
    command = ["usdrecord", "--frames", frames, *options, str(scene), str(scene.with_suffix(".###.png"))]
    with _display() as display:
        settings = {"DISPLAY": display, "HDGP_INCLUDE_DEFAULT_RESOLVER": "1", "LIBGL_ALWAYS_SOFTWARE": "1"}
        subprocess.run(command, env={**os.environ, **settings, "QT_QPA_PLATFORM": "xcb"}, check=True, timeout=300)
    return sorted(scene.parent.glob(f"{scene.stem}.*.png"))
