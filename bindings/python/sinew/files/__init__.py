"""Geometry files. The readers and writers need the package's `cli` extra, and are imported when first used."""

from __future__ import annotations

import os
from pathlib import Path

from .._library import Error
from ..context import current_unit
from ..geometry import Geometry

_USD_SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")


def read(path: str | os.PathLike[str], frame: float | None = None) -> Geometry:
    """The polygons of an OBJ or USD file or, if it has none, its curves. Parts are in `prim_attrs["name"]`.

    Point order and n-gons are kept, and nothing is welded. OBJ is not rescaled. USD prims are joined in traversal
    order, in world space and the context's unit, at the time code `frame` or else at the stage's first.
    """
    file = Path(path)
    suffix = file.suffix.lower()
    if suffix not in (".obj", *_USD_SUFFIXES):
        raise Error(f"{file}: cannot read '{suffix}' files; use .obj, {', '.join(_USD_SUFFIXES)}")
    try:
        if not file.is_file():
            raise Error("no such file")
        if suffix in _USD_SUFFIXES:
            from .usd import read_usd

            return read_usd(file, frame, current_unit())
        if frame is not None:
            raise Error("an OBJ file has no frames; leave 'frame' out")
        from .obj import read_obj

        return read_obj(file)
    except (Error, OSError) as error:
        raise Error(f"{file}: {error}") from None
