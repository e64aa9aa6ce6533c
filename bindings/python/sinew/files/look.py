"""What a cache keeps of a file besides points and topology."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._arrays import Indices
from ..geometry import Geometry
from .phantoms import Phantoms

REST_NAMES = ("tpose", "rest", "Pref")
POSITION_NAMES = (*REST_NAMES, "reference")
DIRECTION_NAMES = ("materialW", "tangent")


@dataclass
class Primvar:
    type_name: str
    interpolation: str
    values: Any
    indices: Indices | None = None
    element_size: int = 1


@dataclass
class Subset:
    name: str
    indices: Indices
    family: str = "part"
    element_type: str = "face"


@dataclass
class Piece:
    """One prim of a cache: the next `point_count` points and `prim_count` faces or curves of a geometry."""

    path: tuple[str, ...]
    point_count: int
    prim_count: int
    #: Whether the file lists corners clockwise in world space, which is the order of its face-varying values.
    is_clockwise: bool = False
    #: Values of the attributes of USD's Mesh or BasisCurves schema.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Positions, directions and `widths` are in world space.
    primvars: dict[str, Primvar] = field(default_factory=dict)
    subsets: list[Subset] = field(default_factory=list)
    phantoms: Phantoms | None = None


@dataclass
class Look:
    kind: str
    corner_count: int
    pieces: list[Piece]
    #: Whether the pieces have no hierarchy of their own, and go under one root.
    needs_root: bool = False

    def fits(self, geometry: Geometry) -> bool:
        sizes = np.sum([(piece.point_count, piece.prim_count) for piece in self.pieces], axis=0)
        own = self.kind, self.corner_count, *sizes
        return own == (geometry.kind, len(geometry.indices), len(geometry.points), len(geometry.counts))
