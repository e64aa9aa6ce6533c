"""Reading what a cache keeps of one prim."""

from __future__ import annotations

import numpy as np
from pxr import Usd, UsdGeom

from .look import DIRECTION_NAMES, POSITION_NAMES, Piece, Primvar, Subset
from .phantoms import Phantoms
from .source import Matrix, transformed
from .usd_shapes import Pose, Shape

_MESH_SETTINGS = (
    *("subdivisionScheme", "interpolateBoundary", "faceVaryingLinearInterpolation", "triangleSubdivisionRule"),
    *("creaseIndices", "creaseLengths", "creaseSharpnesses", "cornerIndices", "cornerSharpnesses"),
    *("holeIndices", "doubleSided"),
)
_CURVE_SETTINGS = ("type", "basis", "wrap")
_STALE_PRIMVARS = ("normals", "velocities", "accelerations", "velocity", "v")


def read_piece(shape: Shape, pose: Pose) -> Piece:
    points, matrix = pose.posed(shape)
    prim, counts = shape.prim, shape.counts(pose.time)
    piece = Piece(tuple(shape.path.split("/")[1:]), len(points), len(counts))
    for name in _MESH_SETTINGS if shape.is_mesh else _CURVE_SETTINGS:
        if (value := prim.GetAttribute(name).Get(pose.time)) is not None:
            piece.settings[name] = value
    piece.primvars = _primvars(prim, pose.time)
    _to_world(piece.primvars, pose.matrix(prim, shape.instances))
    if shape.is_mesh:
        # A mirroring transform turns a mesh inside out, as left-handed orientation does.
        is_mirrored = bool(np.linalg.det(matrix[:3, :3]) < 0)
        piece.is_clockwise = (prim.GetAttribute("orientation").Get() == "leftHanded") != is_mirrored
    if shape.drawn is not None:
        piece.point_count, piece.phantoms = len(shape.drawn), Phantoms(transformed(points, matrix), counts)
    for child in prim.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive)):
        if subset := UsdGeom.Subset(child):
            indices = np.array(subset.GetIndicesAttr().Get(pose.time) or [], np.int32)
            family, element_type = subset.GetFamilyNameAttr().Get(), subset.GetElementTypeAttr().Get()
            piece.subsets.append(Subset(child.GetName(), indices, family, element_type))
    return piece


def _primvars(prim: Usd.Prim, time: Usd.TimeCode) -> dict[str, Primvar]:
    primvars = {}
    if (curves := UsdGeom.BasisCurves(prim)) and (widths := curves.GetWidthsAttr().Get(time)):
        # Exporters often leave the interpolation of a single width at its default.
        interpolation = "constant" if len(widths) == 1 else curves.GetWidthsInterpolation()
        primvars["widths"] = Primvar("float[]", interpolation, widths)
    for primvar in UsdGeom.PrimvarsAPI(prim).FindPrimvarsWithInheritance():
        name, values = primvar.GetPrimvarName(), primvar.Get(time)
        if values is not None and name not in _STALE_PRIMVARS and not name.startswith("skel:"):
            indices = np.array(primvar.GetIndices(time), np.int32) if primvar.IsIndexed() else None
            type_name = str(primvar.GetTypeName())
            primvars[name] = Primvar(type_name, primvar.GetInterpolation(), values, indices, primvar.GetElementSize())
    return primvars


def _to_world(primvars: dict[str, Primvar], matrix: Matrix) -> None:
    scale = abs(np.linalg.det(matrix[:3, :3])) ** (1 / 3)
    for name, primvar in primvars.items():
        if name == "widths":
            primvar.values = np.atleast_1d(primvar.values) * scale
        elif name in POSITION_NAMES + DIRECTION_NAMES:
            values = np.asarray(primvar.values)
            if values.dtype.kind == "f" and (values.shape[-1:] == (3,) or primvar.element_size == 3):
                vectors = values.reshape(-1, 3)
                is_position = name in POSITION_NAMES
                primvar.values = (
                    transformed(vectors, matrix) if is_position else vectors @ matrix[:3, :3] / (scale or 1)
                )
                primvar.type_name, primvar.element_size = "point3f[]" if is_position else "vector3f[]", 1
