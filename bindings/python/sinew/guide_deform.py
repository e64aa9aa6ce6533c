"""Hair, or any geometry, carried by a skin and by guide curves."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Indices, Points, as_points, as_range, output, view, view_of
from ._library import GuideDeformInfo, Handle, Range, as_saved, call, call_for_bytes, call_for_lines
from .context import current
from .geometry import Geometry, geometry_from_handle, geometry_handle
from .params import Value, make_params


class GuideDeform:
    """Captures `hair` by a skin and, if given, by guides. All three are in the rest pose."""

    def __init__(self, hair: Geometry, skin: Geometry, guides: Geometry | None = None, **params: Value) -> None:
        shapes = geometry_handle(hair, "hair"), geometry_handle(skin, "skin")
        curves = None if guides is None else geometry_handle(guides, "guides")
        self._open("guide_deform_new", *shapes, curves, make_params("guide_deform", params))

    def _open(self, maker: str, *arguments: object) -> None:
        self._context = current()
        self._handle = Handle("guide_deform", maker, self._context._handle, *arguments)
        info = self._info(None)
        self.point_count: int = info.point_count
        #: 0 for a mesh or tetrahedra.
        self.curve_count: int = info.curve_count

    @classmethod
    def load(cls, saved: bytes) -> GuideDeform:
        """The capture that `save` wrote. It deforms, whatever mode it was made in."""
        saved = as_saved(saved, "saved")
        capture = cls.__new__(cls)
        capture._open("guide_deform_load", saved, len(saved))
        return capture

    def save(self) -> bytes:
        return call_for_bytes("guide_deform_save", self._handle)

    def apply(self, skin: ArrayLike, guides: ArrayLike | None = None, *, out: Points | None = None) -> Points:
        """The hair's points for this pose, in `out` or in a new array of the skin's precision."""
        points = as_points(skin, "skin")
        out = output(out, self.point_count, points.dtype)
        call("guide_deform_apply", self._handle, view(points), view_of(guides, "guides"), view(out))
        return out

    def pose(self, skin: ArrayLike, guides: ArrayLike | None = None) -> GuidePose:
        """This pose, for reading ranges of curves and transformed attributes."""
        return GuidePose(self, skin, guides)

    def with_weights(self, hair: Geometry) -> Geometry:
        """A copy of the captured geometry, with the attributes that the mode "deform" reads."""
        handle = geometry_handle(hair, "hair")
        call("guide_deform_add_weights", self._handle, handle)
        weighted = geometry_from_handle(handle)
        for attributes in weighted.point_attrs, weighted.prim_attrs:
            for name, kind in ("guides", np.int32), ("weights", np.float64), ("guide_u", np.float64):
                if name in attributes:
                    attributes[name] = np.column_stack([attributes[name]]).astype(kind, copy=False)
        return weighted

    @property
    def report(self) -> list[str]:
        """What Sinew found while it captured."""
        return call_for_lines("guide_deform_get_report", self._handle)

    @property
    def transformed(self) -> list[str]:
        """The attributes that a pose transforms."""
        return call_for_lines("guide_deform_get_transformed", self._handle)

    @property
    def uncaptured(self) -> Indices:
        """The hairs that no guide reaches, or for arbitrary geometry the points. The skin carries them."""
        return self._list("uncaptured")

    @property
    def reversed(self) -> Indices:
        """The hairs whose last point is taken for the root."""
        return self._list("reversed")

    @property
    def reversed_guides(self) -> Indices:
        return self._list("reversed_guides")

    def _list(self, name: str) -> Indices:
        count = ctypes.c_size_t()
        call("guide_deform_get_list", self._handle, name, None, 0, ctypes.byref(count))
        values = np.empty(count.value, np.int32)
        call("guide_deform_get_list", self._handle, name, values.ctypes.data, len(values), ctypes.byref(count))
        return values

    def _info(self, curves: Range | None) -> GuideDeformInfo:
        info = GuideDeformInfo()
        call("guide_deform_get_info", self._handle, curves, info)
        return info


class GuidePose:
    """One pose of a capture's skin and guides. Any number of threads may read it at once."""

    def __init__(self, capture: GuideDeform, skin: ArrayLike, guides: ArrayLike | None = None) -> None:
        points = as_points(skin, "skin")
        self._handle = Handle("guide_pose", "guide_pose_new", capture._handle, view(points), view_of(guides, "guides"))
        self._capture = capture
        self._precision: np.dtype[Any] = points.dtype

    def points(self, curves: range | None = None, *, out: Points | None = None) -> Points:
        """Of some curves or of the whole geometry, in `out` or in a new array of the skin's precision."""
        span = as_range(curves)
        out = output(out, self._capture._info(span).point_count, self._precision)
        call("guide_pose_get_points", self._handle, span, view(out))
        return out

    def attribute(self, name: str, curves: range | None = None) -> NDArray[np.float64]:
        """One of the attributes to transform."""
        span, count, width = as_range(curves), ctypes.c_size_t(), ctypes.c_size_t()
        shape = ctypes.byref(count), ctypes.byref(width)
        call("guide_pose_get_attribute", self._handle, name, span, None, 0, *shape)
        values = np.empty((count.value, width.value))
        call("guide_pose_get_attribute", self._handle, name, span, values.ctypes.data, values.size, *shape)
        return values
