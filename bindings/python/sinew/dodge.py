"""Hair, turned out of colliders."""

from __future__ import annotations

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Indices, Points, as_points, as_range, output, view, view_of
from ._library import DodgeInput, Handle, as_number, as_saved, call, call_for_bytes
from .collider import Collider, Surface, surface_handle
from .context import current
from .geometry import Geometry, geometry_from_handle, geometry_handle
from .params import Value, make_params

_UNCLEARED = 2


class Dodge:
    """Turns the segments of curves like `hair` out of a collider, and keeps those that it turns out of `skin`."""

    def __init__(
        self, hair: Geometry, collider: Surface | Geometry, skin: Surface | Geometry | None = None, **params: Value
    ) -> None:
        self._context = current()
        obstacle, floor = _as_surface(collider, "collider"), None if skin is None else _as_surface(skin, "skin")
        arguments = geometry_handle(hair, "hair"), obstacle, floor, make_params("dodge", params)
        self._handle = Handle("dodge", "dodge_new", self._context._handle, *arguments)
        self._curve_count = len(hair.counts)
        self._last = 0, np.zeros(0, np.uint8)

    def set(self, **params: Value) -> None:
        """Change animatable parameters. The history stays."""
        call("dodge_set", self._handle, make_params("dodge", params))

    def apply(
        self,
        points: ArrayLike,
        frame: float | None = None,
        out: Points | None = None,
        collider: ArrayLike | None = None,
        skin: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        curves: range | None = None,
    ) -> Points:
        """The bent points, in `out` or in a new array. With `curves`, the points are those of that range.

        `collider` and `skin` are those surfaces' points, for this call only; without them their latest poses apply.
        `tangents` replace the attribute likewise. A temporal dodge needs `frame`.
        """
        given, span = as_points(points, "points"), as_range(curves)
        out = output(out, len(given), given.dtype)
        views = view(given), view_of(collider, "collider"), view_of(skin, "skin"), view_of(tangents, "tangents")
        fields = *views, span, None if frame is None else ctypes.c_double(as_number(frame, "frame"))
        outcomes = np.empty(min(span.count, self._curve_count) if span else self._curve_count, np.uint8)
        pointers = DodgeInput(*(None if field is None else ctypes.pointer(field) for field in fields))
        call("dodge_apply", self._handle, pointers, view(out), outcomes.ctypes.data, None)
        self._last = span.first if span else 0, outcomes
        return out

    @property
    def uncleared(self) -> Indices:
        """The curves that found no way out in the last call."""
        first, outcomes = self._last
        return (first + np.flatnonzero(outcomes == _UNCLEARED)).astype(np.int32)

    def save(self) -> bytes:
        """The history of a temporal dodge."""
        return call_for_bytes("dodge_save", self._handle)

    def restore(self, history: bytes) -> None:
        """Replace the history with one saved from a dodge of the same curves."""
        history = as_saved(history, "history")
        call("dodge_restore", self._handle, history, len(history))

    def forget(self) -> None:
        """Drop the history, so that the next frame starts from no bends."""
        call("dodge_forget", self._handle)

    def geometry(self, name: str) -> Geometry:
        """With `debug_output`, of the last call: "deflections", "collision" or "repulsion"."""
        return geometry_from_handle(Handle("geometry", "dodge_new_geometry", self._handle, str(name)))


def _as_surface(surface: Surface | Geometry, name: str) -> Handle:
    return surface_handle(Collider(surface) if isinstance(surface, Geometry) else surface, name)
