"""Blender's meshes and hair curves as the library's geometry."""

from collections.abc import Iterable, Sequence

import bpy
import numpy as np

import sinew
from sinew.geometry import join

from . import modifier
from .spaces import Array, Placed, checked_matrix

#: For each type of attribute: its field, its numbers and their type.
_LAYOUTS = {
    "FLOAT": ("value", (), np.float32),
    "INT": ("value", (), np.int32),
    "BOOLEAN": ("value", (), np.bool_),
    "FLOAT_VECTOR": ("vector", (3,), np.float32),
}


def _values(attribute: bpy.types.Attribute) -> Array:
    field, shape, kind = _LAYOUTS[attribute.data_type]
    items = attribute.data
    values: Array = np.empty((len(items), *shape), kind)
    items.foreach_get(field, values.ravel())
    return values


class Reader:
    """Reads a scene as it is evaluated now. Objects that Sinew moves are read as they reach its modifier."""

    def __init__(self, depsgraph: bpy.types.Depsgraph, moved: set[str]) -> None:
        self._depsgraph, self._moved = depsgraph, moved

    def evaluated(self, name: str) -> bpy.types.Object:
        return bpy.data.objects[name].evaluated_get(self._depsgraph)

    def matrix(self, name: str) -> Array:
        return checked_matrix(self.evaluated(name).matrix_world, name)

    def _data(self, name: str) -> bpy.types.ID:
        each = bpy.data.objects[name]
        if each.type not in ("MESH", "CURVES"):
            raise sinew.Error(f"'{name}' is neither a mesh nor hair curves; convert it")
        data = each.data if name in self._moved else self.evaluated(name).data
        if not data.attributes.domain_size("POINT"):
            raise sinew.Error(f"'{name}' has no points")
        return data

    def is_animated(self, name: str) -> bool:
        """Whether its points in its own space can differ from frame to frame."""
        return name not in self._moved or modifier.is_moved_before(bpy.data.objects[name])

    def points(self, name: str) -> Placed:
        attributes = self._data(name).attributes
        attribute, count = attributes["position"], attributes.domain_size("POINT")
        if name in self._moved and self.is_animated(name):
            # It is missing while the modifier is switched off.
            attribute = self.evaluated(name).data.attributes.get(modifier.INPUT, attribute)
        points = _values(attribute)
        # What subdivides, mirrors or thickens a mesh keeps its own points first.
        if len(points) < count or (len(points) > count and bpy.data.objects[name].type == "CURVES"):
            raise sinew.Error(
                f"the modifiers of '{name}' change its number of points; move its Sinew modifier to the top"
            )
        return Placed(points[:count], self.matrix(name))

    def geometry(self, name: str, at: Placed, space: Array, wanted: Iterable[str] = ()) -> sinew.Geometry:
        """With the points `at`, and those of the wanted attributes that it has."""
        data, points = self._data(name), at.seen_from(space)
        check_count(name, data.attributes.domain_size("POINT"), at)
        if bpy.data.objects[name].type == "CURVES":
            offsets = np.empty(len(data.curve_offset_data), np.int32)
            data.curve_offset_data.foreach_get("value", offsets)
            geometry = sinew.Geometry("curves", points, np.diff(offsets), np.zeros(0, np.int32))
        else:
            counts, indices = np.empty(len(data.polygons), np.int32), np.empty(len(data.loops), np.int32)
            data.polygons.foreach_get("loop_total", counts)
            data.loops.foreach_get("vertex_index", indices)
            geometry = sinew.Geometry("mesh", points, counts, indices)
            if np.linalg.det(at.matrix) < 0:
                geometry = geometry.flipped()
        for attribute in filter(None, map(data.attributes.get, wanted)):
            if attribute.data_type not in _LAYOUTS or attribute.domain not in ("POINT", "FACE", "CURVE"):
                raise sinew.Error(
                    f"the attribute '{attribute.name}' of '{name}' must hold numbers or vectors, "
                    "on points, faces or curves"
                )
            values = _values(attribute)
            if attribute.name == "reference":
                values = Placed(values, at.matrix).seen_from(space)
            elif values.ndim == 2:
                values = values @ np.linalg.solve(space, at.matrix)[:3, :3].T
            (geometry.point_attrs if attribute.domain == "POINT" else geometry.prim_attrs)[attribute.name] = values
        return geometry

    def joined(
        self, names: Sequence[str], rest: dict[str, Placed], space: Array, wanted: Sequence[str] = ()
    ) -> sinew.Geometry:
        """Several objects are a part each. The parts of a single one are its pieces."""
        shapes = [self.geometry(name, rest[name], space, wanted) for name in names]
        return join(shapes, names) if len(shapes) > 1 else shapes[0]


def check_count(name: str, count: int, rest: Placed) -> None:
    if count != len(rest.points):
        raise sinew.Error(f"'{name}' has {count} points now, and {len(rest.points)} at the rest frame")


def weights(each: bpy.types.Object, name: str) -> Array | None:
    """Of a vertex group or else of an attribute, if it has one."""
    if (group := each.vertex_groups.get(name)) is not None and each.type == "MESH":
        index, vertices = group.index, each.data.vertices
        return np.array([sum(entry.weight for entry in vertex.groups if entry.group == index) for vertex in vertices])
    attribute = each.data.attributes.get(name)
    is_fit = attribute is not None and (attribute.domain, attribute.data_type) == ("POINT", "FLOAT")
    return _values(attribute).astype(np.float64) if is_fit else None
