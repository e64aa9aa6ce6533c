"""Animated surfaces."""

from __future__ import annotations

from collections.abc import Iterable

from numpy.typing import ArrayLike

from ._arrays import view_of
from ._library import Error, Handle, call
from .context import current
from .geometry import Geometry, geometry_handle
from .params import Value, make_params


class Surface:
    """Something that moves, and that others can be attached to, collide with or dodge."""

    _surface: Handle


class Collider(Surface):
    """A mesh in its rest pose, which the caller moves."""

    def __init__(self, mesh: Geometry, **params: Value) -> None:
        self._context = current()
        arguments = self._context._handle, geometry_handle(mesh, "mesh"), make_params("collider", params)
        self._surface = Handle("collider", "collider_new", *arguments)

    def move(self, points: ArrayLike) -> None:
        """Say where the points will be at the end of the next step, and for the next dodge."""
        call("collider_move", self._surface, view_of(points, "points"))


def surface_handle(surface: Surface, name: str) -> Handle:
    if not isinstance(surface, Surface):
        raise Error(f"'{name}' must be a Collider or a layer, not {type(surface).__name__}")
    return surface._surface


def surface_handles(surfaces: Surface | Iterable[Surface], name: str) -> list[Handle]:
    listed = surfaces if isinstance(surfaces, Iterable) else [surfaces]
    return [surface_handle(surface, f"{name}[{index}]") for index, surface in enumerate(listed)]
