"""Primvars as painted attributes, and prims and subsets as parts."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._library import Error
from ..geometry import Geometry
from ..params import kinds, parameters
from .look import Piece, Primvar, Subset
from .phantoms import drawn_points

Rows: TypeAlias = NDArray[Any]

_ZERO_WHERE_MISSING = ("pin", "materialW")


@functools.cache
def _paintable() -> frozenset[str]:
    return frozenset(parameter.name for kind in kinds() for parameter in parameters(kind) if parameter.paintable)


def _path(piece: Piece) -> str:
    return "/" + "/".join(piece.path)


def _flattened(primvar: Primvar) -> Rows | None:
    """One row an element, or None if the indices do not fit the values."""
    values = np.asarray(primvar.values)
    values = values if primvar.type_name.endswith("[]") else values[None]
    if primvar.element_size > 1 and values.size and len(values) % primvar.element_size == 0:
        values = values.reshape(len(values) // primvar.element_size, -1)
    if primvar.indices is None:
        return values
    return values[primvar.indices] if ((primvar.indices >= 0) & (primvar.indices < len(values))).all() else None


def _averaged(corners: Rows, shape: Geometry) -> Rows:
    count = len(shape.points)
    uses = np.maximum(np.bincount(shape.indices, minlength=count), 1)
    means = [np.bincount(shape.indices, column, count) / uses for column in corners.reshape(len(corners), -1).T]
    return np.column_stack(means).reshape(count, *corners.shape[1:])


def _along_bezier(knots: Rows, shape: Geometry, is_periodic: bool) -> Rows | None:
    """Varying values lie at every third control point."""
    knot_counts = (shape.counts + 2) // 3
    if len(knots) != knot_counts.sum():
        return None
    along = np.arange(len(shape.points)) - np.repeat(np.cumsum(shape.counts) - shape.counts, shape.counts)
    first, count = np.repeat([np.cumsum(knot_counts) - knot_counts, knot_counts], shape.counts, axis=1)
    following = (along // 3 + 1) % count if is_periodic else np.minimum(along // 3 + 1, count - 1)
    share = along % 3 / 3
    return np.asarray((knots[first + along // 3].T * (1 - share) + knots[first + following].T * share).T)


def painted(name: str, piece: Piece, shape: Geometry) -> tuple[bool, Rows] | None:
    """Whether a primvar is per point, and its numbers. `shape` has its corners in the file's order."""
    primvar = piece.primvars.get(name)
    if primvar is None or primvar.type_name.startswith(("string", "token", "asset", "matrix", "quat")):
        return None
    rows, interpolation = _flattened(primvar), primvar.interpolation
    is_per_point = interpolation not in ("constant", "uniform")
    count = len(shape.points if is_per_point else shape.counts)
    if rows is not None:
        if interpolation == "constant":
            rows = np.repeat(rows, count, axis=0)
        elif interpolation == "faceVarying" and shape.kind == "mesh":
            # The mean of UVs across a seam means nothing.
            if rows.ndim > 1 and name not in _paintable() and not primvar.type_name.startswith(("point", "vector")):
                return None
            rows = _averaged(rows, shape) if len(rows) == len(shape.indices) else None
        elif is_per_point and piece.phantoms and len(rows) == count + 2 * len(shape.counts):
            rows = rows[drawn_points(shape.counts + 2)]
        elif interpolation in ("varying", "faceVarying") and shape.kind == "curves" and len(rows) != count:
            rows = _along_bezier(rows, shape, piece.settings["wrap"] == "periodic")
    if rows is not None and len(rows) == count and rows.dtype.kind in "biuf" and np.isfinite(rows).all():
        is_grey = primvar.type_name.startswith("color") and np.allclose(rows[:, :3], rows[:, :1])
        return is_per_point, (rows[:, 0] if is_grey and name in _paintable() else rows).astype(np.float64)
    if name in _paintable():
        raise Error(
            f"the primvar '{name}' of {_path(piece)} does not have one finite value per {interpolation} element"
        )
    return None


def per_point(paint: tuple[bool, Rows], shape: Geometry) -> Rows:
    is_per_point, rows = paint
    return rows if is_per_point else _averaged(np.repeat(rows, shape.counts, axis=0), shape)


def add_paint(name: str, pieces: Sequence[Piece], shapes: Sequence[Geometry]) -> None:
    """Gives every shape the attribute, or none of them."""
    found = [painted(name, piece, shape) for piece, shape in zip(pieces, shapes, strict=True)]
    if not (present := [paint for paint in found if paint]):
        return
    row_shape = present[0][1].shape[1:]
    paints = []
    for piece, shape, paint in zip(pieces, shapes, found, strict=True):
        if paint is None and name in _ZERO_WHERE_MISSING:
            paint = False, np.zeros((len(shape.counts), *row_shape))
        elif paint is None and name == "reference":
            paint = True, shape.points
        if paint is None or paint[1].shape[1:] != row_shape:
            if name in _paintable():
                raise Error(
                    f"{_path(piece)} lacks the primvar '{name}' as other prims have it; paint it on all or none"
                )
            return
        paints.append(paint)
    is_per_point = any(paint[0] for paint in paints)
    for shape, paint in zip(shapes, paints, strict=True):
        if is_per_point:
            shape.point_attrs[name] = per_point(paint, shape)
        else:
            shape.prim_attrs[name] = paint[1]


def part_names(pieces: Sequence[Piece]) -> Rows:
    """A name for each face or curve. Prims and subsets that share a name are different parts, and go by their paths."""
    subsets = [_part_subsets(piece, is_alone=len(pieces) == 1) for piece in pieces]
    uses = Counter([piece.path[-1] for piece in pieces] + [subset.name for own in subsets for subset in own])
    names = []
    for piece, own in zip(pieces, subsets, strict=True):
        labels = [piece.path[-1] if uses[piece.path[-1]] == 1 or len(pieces) == 1 else _path(piece)]
        choices = np.zeros(piece.prim_count, int)
        for subset in own:
            if ((subset.indices < 0) | (subset.indices >= piece.prim_count)).any():
                raise Error(f"{_path(piece)}/{subset.name} uses a face that is not among the {piece.prim_count}")
            choices[subset.indices] = len(labels)
            labels.append(
                subset.name if uses[subset.name] == 1 or len(pieces) == 1 else f"{_path(piece)}/{subset.name}"
            )
        stated = _stated_names(piece)
        names.append(np.array(labels)[choices] if stated is None else stated)
    return np.concatenate(names)


def _stated_names(piece: Piece) -> Rows | None:
    primvar = piece.primvars.get("name")
    if primvar is None or not primvar.type_name.startswith(("string", "token")):
        return None
    names = _flattened(primvar)
    return (
        np.broadcast_to(names, piece.prim_count) if names is not None and len(names) in (1, piece.prim_count) else None
    )


def _part_subsets(piece: Piece, is_alone: bool) -> list[Subset]:
    """One family. Materials are parts only where nothing else divides the geometry."""
    faces = [subset for subset in piece.subsets if subset.element_type == "face"]
    usable = [subset for subset in faces if subset.family != "materialBind"] or (faces if is_alone else [])
    return [subset for subset in usable if subset.family == usable[0].family]
