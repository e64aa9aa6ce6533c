"""Geometry files. The readers and writers need the package's `cli` extra, and are imported when first used."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from pathlib import Path

from .._library import Error
from ..context import current_unit
from ..geometry import Geometry
from .look import Look
from .source import Source, Space, check_up, naming

__all__ = ["Look", "Source", "open_source", "read"]

_USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")


def open_source(
    path: str | os.PathLike[str],
    prims: Sequence[str] = (),
    up: str = "y",
    file_unit: float | None = None,
    file_up: str | None = None,
) -> Source:
    """The meshes or else the curves of a USD file, an OBJ file or an OBJ sequence, in the context's unit.

    `prims` are USD paths or OBJ object names, with `*` and `?`. `up` is the axis that is up in the result.
    `file_unit`, in metres, and `file_up` override what the file says.
    """
    file = Path(path)
    suffix = file.suffix.lower()
    patterns = [prims] if isinstance(prims, str) else list(prims)
    with naming(file):
        if file_unit is not None and not 0 < file_unit < math.inf:
            raise Error(f"the file's unit is {file_unit}; it must be a length in metres above 0")
        space = Space(current_unit(), check_up(up), file_unit, None if file_up is None else check_up(file_up))
        if suffix == ".obj":
            from .obj import ObjSource

            return ObjSource(file, patterns, space)
        if suffix in _USD_SUFFIXES:
            from .usd import UsdSource

            return UsdSource(file, patterns, space)
        raise Error(f"cannot read '{suffix}' files; use .obj, {', '.join(_USD_SUFFIXES)}")


def read(path: str | os.PathLike[str], frame: float | None = None) -> Geometry:
    """The polygons of an OBJ or USD file or, if it has none, its curves. Parts are in `prim_attrs["name"]`.

    Point order and n-gons are kept, and nothing is welded. OBJ is not rescaled. USD prims are joined in traversal
    order, in world space, Y-up and in the context's unit, at the time code `frame` or else at the first.
    """
    source = open_source(path)
    if frame is not None and source.frames is None and source.path.suffix.lower() == ".obj":
        raise Error(f"{path}: an OBJ file has no frames; leave 'frame' out, or name a sequence such as body.####.obj")
    geometry = source.geometry(frame)
    if any("tpose" in piece.primvars for piece in source.look.pieces) and (rest := source.rest_points()) is not None:
        geometry.point_attrs["tpose"] = rest
    return geometry
