"""Meshes, curves and tetrahedra as NumPy arrays, with attributes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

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

    def flipped(self) -> Geometry:
        """A mesh with each polygon's corners in the opposite order."""
        ends = np.cumsum(self.counts)
        mirrored = np.repeat(2 * ends - self.counts - 1, self.counts) - np.arange(len(self.indices))
        return replace(self, indices=self.indices[mirrored])

    def __repr__(self) -> str:
        return f"<Geometry {self.kind}: {len(self.points)} points, {len(self.counts)} primitives>"


def fan_triangles(mesh: Geometry) -> Indices:
    """Each polygon as triangles around its first corner, as an (n, 3) array."""
    ends = np.cumsum(mesh.counts)
    firsts = np.repeat(ends - mesh.counts, mesh.counts)
    corners = np.arange(len(mesh.indices))
    inner = (corners > firsts) & (corners < np.repeat(ends - 1, mesh.counts))
    return np.take(mesh.indices, np.column_stack([firsts[inner], corners[inner], corners[inner] + 1]))


def join(shapes: Sequence[Geometry], names: Sequence[str] | None = None) -> Geometry:
    """Shapes of one kind in order, with the attributes that all have. With `names`, each is a part."""
    if len({shape.kind for shape in shapes}) != 1:
        raise Error(f"{', '.join(names or ['the shapes'])} must all be meshes, all be curves or all be tetrahedra")
    firsts = np.cumsum([0, *(len(shape.points) for shape in shapes[:-1])], dtype=np.int32)
    joined = Geometry(
        shapes[0].kind,
        np.concatenate([shape.points for shape in shapes]),
        np.concatenate([shape.counts for shape in shapes]),
        np.concatenate([shape.indices + first for shape, first in zip(shapes, firsts, strict=True)]),
        _common([(shape.point_attrs, len(shape.points)) for shape in shapes]),
        _common([(shape.prim_attrs, len(shape.counts)) for shape in shapes]),
    )
    if names is not None:
        joined.prim_attrs["name"] = np.repeat(names, [len(shape.counts) for shape in shapes])
    return joined


def _common(owners: list[tuple[dict[str, ArrayLike], int]]) -> dict[str, ArrayLike]:
    names = [name for name in owners[0][0] if all(name in attributes for attributes, _ in owners)]
    return {name: np.concatenate([_rows(attributes[name], count) for attributes, count in owners]) for name in names}


def _rows(values: ArrayLike, count: int) -> NDArray[Any]:
    array = np.asarray(values)
    return np.broadcast_to(array, count) if array.ndim == 0 else array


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
    array = _rows(values, count)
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
