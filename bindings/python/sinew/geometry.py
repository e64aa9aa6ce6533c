"""Meshes, curves and tetrahedra as NumPy arrays, with attributes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Indices, Points, as_indices, as_points, view
from ._library import AttributeInfo, Error, GeometryInfo, Handle, call, call_for_bytes, text_array

_COUNTER_CLOCKWISE = 1
_PER_POINT, _PER_PRIMITIVE = 1, 2
_KINDS: dict[int, Literal["mesh", "curves", "tets"]] = {1: "mesh", 2: "curves", 3: "tets"}


@dataclass(eq=False, repr=False)
class Geometry:
    """Plain data, which may be edited. An object that is made from it takes a copy.

    Attributes are arrays of numbers or of text, with one row a point or primitive, or one value for all.
    """

    kind: Literal["mesh", "curves", "tets"]
    points: Points
    counts: Indices
    indices: Indices
    point_attrs: dict[str, ArrayLike] = field(default_factory=dict)
    prim_attrs: dict[str, ArrayLike] = field(default_factory=dict)

    @classmethod
    def mesh(cls, points: ArrayLike, counts: ArrayLike, indices: ArrayLike) -> Geometry:
        """Polygons, counter-clockwise seen from outside."""
        return cls._checked("mesh", points, counts, indices)

    @classmethod
    def curves(cls, points: ArrayLike, counts: ArrayLike) -> Geometry:
        """Polylines, root first, whose points follow each other."""
        array = as_points(points, "points")
        return cls._checked("curves", array, counts, np.arange(len(array), dtype=np.int32))

    @classmethod
    def tets(cls, points: ArrayLike, indices: ArrayLike) -> Geometry:
        """Tetrahedra of four indices each, in either orientation."""
        flat = as_indices(indices, "indices")
        return cls._checked("tets", points, np.full(len(flat) // 4, 4, np.int32), flat)

    @classmethod
    def _checked(
        cls, kind: Literal["mesh", "curves", "tets"], points: ArrayLike, counts: ArrayLike, indices: ArrayLike
    ) -> Geometry:
        geometry = cls(
            kind,
            as_points(points, "points").copy(),
            as_indices(counts, "counts").copy(),
            as_indices(indices, "indices").copy(),
        )
        geometry_handle(geometry, "geometry")
        return geometry

    def __repr__(self) -> str:
        return f"<Geometry {self.kind}: {len(self.points)} points, {len(self.counts)} primitives>"


def geometry_handle(geometry: Geometry, name: str) -> Handle:
    """Hands the geometry, as it is now, to the library."""
    if not isinstance(geometry, Geometry):
        raise Error(f"'{name}' must be a Geometry, not {type(geometry).__name__}")
    points = view(as_points(geometry.points, "points"))
    counts, indices = as_indices(geometry.counts, "counts"), as_indices(geometry.indices, "indices")
    count_array, index_array = (counts.ctypes.data, len(counts)), (indices.ctypes.data, len(indices))
    topology = {"mesh": (*count_array, *index_array, _COUNTER_CLOCKWISE), "curves": count_array, "tets": index_array}
    handle = Handle("geometry", f"geometry_new_{geometry.kind}", points, *topology[geometry.kind])
    for attribute, values in geometry.point_attrs.items():
        _set_attribute(handle, _PER_POINT, attribute, values, points.count)
    for attribute, values in geometry.prim_attrs.items():
        _set_attribute(handle, _PER_PRIMITIVE, attribute, values, len(counts))
    return handle


def _set_attribute(handle: Handle, domain: int, name: str, values: ArrayLike, count: int) -> None:
    array = np.asarray(values)
    array = np.broadcast_to(array, count) if array.ndim == 0 else array
    if array.dtype.kind in "biuf":
        numbers = np.ascontiguousarray(array, np.float64)
        width = int(np.prod(numbers.shape[1:]))
        call("geometry_set_numbers", handle, domain, name, numbers.ctypes.data, len(numbers), width)
    elif array.ndim == 1:
        # Equal texts come in long runs, and only the first of each run needs a label.
        starts = np.r_[True, array[1:] != array[:-1]][: len(array)]
        texts = [text.decode(errors="replace") if isinstance(text, bytes) else str(text) for text in array[starts]]
        indices = np.cumsum(starts, dtype=np.int32) - 1
        call("geometry_set_text", handle, domain, name, *text_array(texts), indices.ctypes.data, len(indices))
    else:
        raise Error(f"attribute '{name}' must hold numbers, or one text per element")


def geometry_from_handle(handle: Handle) -> Geometry:
    info = GeometryInfo()
    call("geometry_get_info", handle, info)
    points = np.empty((info.point_count, 3))
    counts, indices = np.empty(info.primitive_count, np.int32), np.empty(info.index_count, np.int32)
    call("geometry_get_points", handle, view(points))
    call("geometry_get_counts", handle, counts.ctypes.data, len(counts))
    call("geometry_get_indices", handle, indices.ctypes.data, len(indices))
    kind = _KINDS[info.primitive]
    geometry = Geometry(kind, points, counts, np.arange(len(points), dtype=np.int32) if kind == "curves" else indices)
    for index in range(info.attribute_count):
        attribute = AttributeInfo()
        call("attribute_get_info", handle, index, attribute)
        name, *labels = call_for_bytes("attribute_get_names", handle, index).decode().split("\0")[:-1]
        is_per_point = attribute.domain == _PER_POINT
        count = len(points if is_per_point else counts)
        values = np.empty((count, attribute.width) if attribute.width > 1 else count)
        call("attribute_get_values", handle, index, values.ctypes.data, values.size)
        attributes = geometry.point_attrs if is_per_point else geometry.prim_attrs
        attributes[name] = values if attribute.width else np.array(labels, object)[values.astype(int)]
    return geometry
