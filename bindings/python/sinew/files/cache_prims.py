"""Defining the prims of a cache: all that does not change from frame to frame."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, Vt

from .._arrays import Points
from ..geometry import Geometry
from .look import POSITION_NAMES, Look, Piece, Primvar, Subset
from .phantoms import Phantoms


@dataclass
class Target:
    """A prim that takes a range of the points on every frame."""

    path: Sdf.Path
    points: slice
    phantoms: Phantoms | None
    #: Half the greatest width.
    margin: float


def vectors_for_usd(values: Points) -> Vt.Vec3fArray:
    """`FromNumpy` converts number by number, and takes longer than all the rest of writing a frame."""
    source, array = np.ascontiguousarray(values, np.float32), Vt.Vec3fArray(len(values))
    ctypes.memmove(np.asarray(array).ctypes.data, source.ctypes.data, source.nbytes)
    return array


def define_prims(
    stage: Usd.Stage, geometry: Geometry, look: Look, root: str, width: float | None, origin: Points
) -> list[Target]:
    prims = {(): stage.GetPseudoRoot()}
    targets = []
    for piece, points, part in _parts(geometry, look):
        prim = _prim_at((root, *piece.path) if look.needs_root else piece.path, prims)
        primvars = dict(piece.primvars)
        if geometry.kind == "mesh":
            _define_mesh(prim, piece, part)
            margin = 0.0
        else:
            given = None if width is None else Primvar("float[]", "constant", np.array([width]))
            margin = _define_curves(prim, piece, part, primvars.pop("widths", given))
        for name, value in piece.settings.items():
            prim.GetAttribute(name).Set(value)
        subsets = piece.subsets
        if "name" in part.prim_attrs:
            labels, choices = np.unique(np.asarray(part.prim_attrs["name"], str), return_inverse=True)
            if len(labels) == 1:
                primvars["name"] = Primvar("string", "constant", str(labels[0]))
            else:
                primvars["name"] = Primvar("string[]", "uniform", labels.tolist(), choices.astype(np.int32))
                if geometry.kind == "mesh" and not subsets:
                    faces = np.split(np.argsort(choices, kind="stable"), np.cumsum(np.bincount(choices))[:-1])
                    subsets = [
                        Subset(str(label), own.astype(np.int32)) for label, own in zip(labels, faces, strict=True)
                    ]
        for name, primvar in primvars.items():
            is_position = name in POSITION_NAMES and primvar.type_name == "point3f[]"
            _define_primvar(prim, name, replace(primvar, values=primvar.values - origin) if is_position else primvar)
        for subset in subsets:
            child = UsdGeom.Subset(_new_child(prim, subset.name, "GeomSubset"))
            child.CreateElementTypeAttr(subset.element_type)
            child.CreateFamilyNameAttr(subset.family)
            child.CreateIndicesAttr(Vt.IntArray.FromNumpy(subset.indices))
        targets.append(Target(prim.GetPath(), points, piece.phantoms, margin))
    roots = stage.GetPseudoRoot().GetChildren()
    stage.SetDefaultPrim(roots[0])
    for prim in roots if origin.any() else []:
        UsdGeom.Xformable(prim).AddTranslateOp(UsdGeom.XformOp.PrecisionDouble).Set(tuple(origin.tolist()))
    return targets


def _parts(geometry: Geometry, look: Look) -> Iterator[tuple[Piece, slice, Geometry]]:
    point = prim = corner = 0
    names = geometry.prim_attrs.get("name")
    names = None if names is None else np.broadcast_to(names, len(geometry.counts))
    for piece in look.pieces:
        points, prims = slice(point, point + piece.point_count), slice(prim, prim + piece.prim_count)
        corners = slice(corner, corner + geometry.counts[prims].sum())
        part = Geometry(
            geometry.kind, geometry.points[points], geometry.counts[prims], geometry.indices[corners] - point
        )
        if names is not None:
            part.prim_attrs["name"] = names[prims]
        yield piece, points, part
        point, prim, corner = points.stop, prims.stop, corners.stop


def _prim_at(path: tuple[str, ...], prims: dict[Any, Usd.Prim]) -> Usd.Prim:
    if path not in prims:
        prims[path] = _new_child(_prim_at(path[:-1], prims), path[-1], "Xform")
    return prims[path]


def _new_child(parent: Usd.Prim, text: str, type_name: str) -> Usd.Prim:
    """Text that is no identifier is kept as the display name."""
    stem = "".join(letter if Sdf.Path.IsValidIdentifier(f"_{letter}") else "_" for letter in text)
    stem = stem if Sdf.Path.IsValidIdentifier(stem) else f"_{stem}"
    candidates = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    name = next(name for name in candidates if not parent.GetChild(name))
    prim = parent.GetStage().DefinePrim(parent.GetPath().AppendChild(name), type_name)
    if name != text:
        prim.SetMetadata("displayName", text)
    return prim


def _define_mesh(prim: Usd.Prim, piece: Piece, part: Geometry) -> None:
    mesh = UsdGeom.Mesh.Define(prim.GetStage(), prim.GetPath())
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(part.counts))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy((part.flipped() if piece.is_clockwise else part).indices))
    mesh.CreateOrientationAttr("leftHanded" if piece.is_clockwise else "rightHanded")
    mesh.CreateSubdivisionSchemeAttr("none")


def _define_curves(prim: Usd.Prim, piece: Piece, part: Geometry, widths: Primvar | None) -> float:
    """Returns half the greatest width."""
    curves = UsdGeom.BasisCurves.Define(prim.GetStage(), prim.GetPath())
    curves.CreateTypeAttr("linear")
    curves.CreateCurveVertexCountsAttr(Vt.IntArray.FromNumpy(part.counts + 2 if piece.phantoms else part.counts))
    if widths is None:
        return 0.0
    values = widths.values if widths.indices is None else widths.values.take(widths.indices, mode="clip")
    curves.CreateWidthsAttr(Vt.FloatArray.FromNumpy(values))
    curves.SetWidthsInterpolation(widths.interpolation)
    return float(values.max(initial=0)) / 2


def _define_primvar(prim: Usd.Prim, name: str, primvar: Primvar) -> None:
    value_type = Sdf.ValueTypeNames.Find(primvar.type_name)
    created = UsdGeom.PrimvarsAPI(prim).CreatePrimvar(name, value_type, primvar.interpolation)
    created.Set(primvar.values)
    if primvar.indices is not None:
        created.SetIndices(Vt.IntArray.FromNumpy(primvar.indices))
    if primvar.element_size != 1:
        created.SetElementSize(primvar.element_size)
