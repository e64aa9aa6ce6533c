"""Muscle, tissue, skin, cloth and soft bodies."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ._arrays import Points, output, view
from ._library import Error, Handle, LayerInfo, call, call_for_lines, handle_array
from .collider import Surface, surface_handles
from .context import current
from .geometry import Geometry, geometry_from_handle, geometry_handle
from .params import Value, make_params


class Layer(Surface):
    """A simulated object. The functions of this module make one."""

    def __init__(
        self, kind: str, geometry: Geometry, on: Surface | Iterable[Surface], params: dict[str, Value]
    ) -> None:
        self.kind = kind
        self._context = current()
        supports = surface_handles(on, "on")
        arguments = geometry_handle(geometry, "geometry"), *handle_array(supports), make_params(kind, params)
        self._handle = Handle("layer", "layer_new", self._context._handle, *arguments)
        self._surface = Handle("collider", "layer_new_surface", self._handle)

    def set(self, **params: Value) -> None:
        """Change animatable parameters. The next step ends on the new values."""
        call("layer_set", self._handle, make_params(self.kind, params))

    def _info(self) -> LayerInfo:
        info = LayerInfo()
        call("layer_get_info", self._handle, info)
        return info

    @property
    def points(self) -> Points:
        """The input geometry's points, deformed, in input order, as a new float64 array."""
        points = np.empty((self._info().point_count, 3))
        call("layer_get_points", self._handle, view(points))
        return points

    def geometry(self, name: str) -> Geometry:
        """One of its outputs as it is now, such as "strain", "attachments", "fibres" or "core_surface"."""
        return geometry_from_handle(Handle("geometry", "layer_new_geometry", self._handle, str(name)))

    @property
    def solid(self) -> Geometry:
        """Its tetrahedra now, with the paint that has reached them."""
        return self.geometry("solid")

    @property
    def surface(self) -> Geometry:
        """Its polygons now."""
        return self.geometry("surface")

    @property
    def report(self) -> list[str]:
        """What Sinew found while it made the layer and its simulation, such as loose muscles and overlaps."""
        return call_for_lines("layer_get_report", self._handle)

    @property
    def warnings(self) -> list[str]:
        """The lines of the report that may need the user's attention."""
        return call_for_lines("layer_get_warnings", self._handle)

    @property
    def tet_count(self) -> int:
        return int(self._info().tet_count)

    @property
    def element_size(self) -> float:
        """As given or as Sinew picked it."""
        return float(self._info().element_size)

    @property
    def substeps(self) -> int:
        """How many Sinew picked for the last step."""
        return int(self._info().substeps)


class Rider:
    """Any geometry that moves with a layer. It lies where the layer is modelled, or has a `tpose` that does."""

    def __init__(self, geometry: Geometry, on: Layer) -> None:
        if not isinstance(on, Layer):
            raise Error(f"'on' must be a layer, not {type(on).__name__}")
        self._layer = on
        self._handle = Handle("rider", "rider_new", on._handle, geometry_handle(geometry, "geometry"))
        self._count = len(geometry.points)

    def apply(self, out: Points | None = None) -> Points:
        """Its points now, in `out` or in a new float64 array."""
        points = output(out, self._count, np.dtype(np.float64))
        call("rider_get_points", self._handle, view(points))
        return points

    @property
    def points(self) -> Points:
        return self.apply()


def muscle_solidify(muscles: Geometry, on: Surface | Iterable[Surface] = (), **params: Value) -> Layer:
    """One muscle per part of the mesh, with its ends on the bones in `on`."""
    return Layer("muscle", muscles, on, params)


def tissue_solidify(body: Geometry, on: Surface | Iterable[Surface] = (), **params: Value) -> Layer:
    """Flesh that fills the body's surface, over the muscles and bones in `on`."""
    return Layer("tissue", body, on, params)


def skin_solidify(body: Geometry, on: Surface | Iterable[Surface] = (), **params: Value) -> Layer:
    """A thin solid under the body's surface, which slides on the tissue in `on`."""
    return Layer("skin", body, on, params)


def cloth(mesh: Geometry, on: Surface | Iterable[Surface] = (), **params: Value) -> Layer:
    """Cloth from polygons, or threads from curves. It collides with `on`, which also carries points with a `pin`."""
    return Layer("cloth", mesh, on, params)


def soft_body(solid: Geometry, on: Surface | Iterable[Surface] = (), **params: Value) -> Layer:
    """An elastic solid from tetrahedra, or from a mesh to fill. Points with a `pin` ride on `on`, or stay still."""
    return Layer("soft_body", solid, on, params)
