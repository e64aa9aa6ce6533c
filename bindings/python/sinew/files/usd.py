"""Reading USD, through usd-core."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import numpy as np
from pxr import Tf, Usd, UsdGeom

from .._arrays import Indices, Points
from .._library import Error
from ..geometry import Geometry


def read_usd(file: Path, frame: float | None, meters_per_unit: float) -> Geometry:
    try:
        stage = Usd.Stage.Open(str(file))
    except Tf.ErrorException as cause:
        raise Error(f"not a readable USD file: {cause.args[0].commentary.strip()}") from None
    first = stage.GetStartTimeCode() if stage.HasAuthoredTimeCodeRange() else Usd.TimeCode.EarliestTime()
    time = Usd.TimeCode(first if frame is None else float(frame))
    prims = list(stage.Traverse(Usd.TraverseInstanceProxies()))
    meshes = [UsdGeom.Mesh(prim) for prim in prims if prim.IsA(UsdGeom.Mesh)]
    shapes = meshes or [UsdGeom.BasisCurves(prim) for prim in prims if prim.IsA(UsdGeom.BasisCurves)]
    if not shapes:
        raise Error("it has no Mesh and no BasisCurves")

    transforms, scale = UsdGeom.XformCache(time), UsdGeom.GetStageMetersPerUnit(stage) / meters_per_unit
    points: list[Points] = []
    counts: list[Indices] = []
    indices: list[Indices] = []
    first_point = 0
    for shape in shapes:
        matrix = np.array(transforms.GetLocalToWorldTransform(shape.GetPrim()))
        local = np.array(shape.GetPointsAttr().Get(time) or [], np.float64).reshape(-1, 3)
        points.append((local @ matrix[:3, :3] + matrix[3, :3]) * scale)
        sizes = shape.GetFaceVertexCountsAttr() if meshes else shape.GetCurveVertexCountsAttr()
        counts.append(np.array(sizes.Get(time) or [], np.int32))
        corners = (
            np.array(shape.GetFaceVertexIndicesAttr().Get(time) or [], np.int32)
            if meshes
            else np.arange(len(local), dtype=np.int32)
        )
        if counts[-1].sum() != len(corners) or not ((corners >= 0) & (corners < len(local))).all():
            raise Error(f"the counts and indices of {shape.GetPath()} do not fit its {len(local)} points")
        # A mirroring transform turns a mesh inside out, as left-handed orientation does.
        if (shape.GetOrientationAttr().Get() == UsdGeom.Tokens.leftHanded) != (np.linalg.det(matrix[:3, :3]) < 0):
            corners = _reversed_faces(counts[-1], corners)
        indices.append(corners + first_point)
        first_point += len(local)

    joined = np.concatenate(points), np.concatenate(counts)
    geometry = Geometry.mesh(*joined, np.concatenate(indices)) if meshes else Geometry.curves(*joined)
    # Prims of one name under different parents are different parts, so they go by their paths.
    uses = Counter(shape.GetPrim().GetName() for shape in shapes)
    names = [name if uses[name := shape.GetPrim().GetName()] == 1 else str(shape.GetPath()) for shape in shapes]
    geometry.prim_attrs["name"] = np.repeat(names, [len(part) for part in counts])
    return geometry


def _reversed_faces(counts: Indices, indices: Indices) -> Indices:
    ends = np.cumsum(counts)
    mirrored = np.repeat(2 * ends - counts - 1, counts) - np.arange(len(indices))
    return np.asarray(indices[mirrored], np.int32)
