"""The text of one Wavefront OBJ file, through tinyobjloader."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tinyobjloader

from .._arrays import Indices, Points
from .._library import Error

_NUMBER = r"[ \t]+[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_POINT = re.compile(r"\n[ \t]*v[ \t](.*)")
# The library would read "nan", "1,5" or a missing coordinate as a wrong number, and say nothing.
_BAD_POINT = re.compile(rf"\n[ \t]*v(?=\s)(?!(?:{_NUMBER}){{3}}(?![^\s#])).*")
# It would also drop a face that is cut short, and read "2.5" as 2.
_BAD_FACE = re.compile(r"\n[ \t]*f(?=\s)(?!(?:[ \t]+[-+]?\d+(?:/[-+]?\d*){0,2}){3,}[ \t]*[\n#]).*")
_GROUP = re.compile(r"\n[ \t]*g(?=\s)")


@dataclass
class Object:
    """A run of faces or of polylines under one name."""

    name: str
    is_mesh: bool
    counts: Indices
    indices: Indices
    #: -1 where a corner has no UV.
    uv_indices: Indices


def read_text(file: Path) -> str:
    """Every line lies between two newlines, which patterns find much faster than `^`."""
    if not file.is_file():
        raise Error("no such file")
    return "\n" + file.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ") + "\n"


def parse_points(text: str) -> Points:
    if bad := _BAD_POINT.search(text):
        raise Error(f"the point '{bad.group().strip():.80}' does not start with three numbers")
    lines = _POINT.findall(text)
    return np.loadtxt(lines, usecols=(0, 1, 2), ndmin=2) if lines else np.empty((0, 3))


def parse_objects(text: str, unnamed: str) -> tuple[list[Object], Points]:
    """The objects in order, and the UVs."""
    if bad := _BAD_FACE.search(text):
        raise Error(f"the face '{bad.group().strip():.80}' is not three or more point numbers")
    config = tinyobjloader.ObjReaderConfig()
    config.triangulate = False
    reader = tinyobjloader.ObjReader()
    # The library loses the polylines of a 'g', but not those of an 'o'.
    if not reader.ParseFromString(_GROUP.sub("\no ", text)[1:], "", config):
        raise Error(reader.Error().strip())
    # Its numpy_ accessors repeat their first value under NumPy 2, so this reads its lists.
    objects = []
    for shape in reader.GetShapes():
        name = shape.name.strip() or unnamed
        if counts := shape.mesh.num_face_vertices:
            objects.append(_object(name, True, counts, shape.mesh.indices))
        if counts := shape.lines.num_line_vertices:
            objects.append(_chained(_object(name, False, counts, shape.lines.indices)))
    return objects, np.array(reader.GetAttrib().texcoords).reshape(-1, 2)


def _object(name: str, is_mesh: bool, counts: list[int], corners: list[Any]) -> Object:
    indices = np.array([corner.vertex_index for corner in corners], np.int32)
    uv_indices = np.array([corner.texcoord_index for corner in corners], np.int32)
    return Object(name, is_mesh, np.array(counts, np.int32), indices, uv_indices)


def _chained(lines: Object) -> Object:
    """Joins edges that continue each other, which is how Blender writes a curve."""
    starts = np.cumsum(lines.counts) - lines.counts
    is_edge = lines.counts == 2
    continues = np.r_[False, is_edge[1:] & is_edge[:-1] & (lines.indices[starts[1:]] == lines.indices[starts[1:] - 1])]
    counts = np.add.reduceat(lines.counts - continues, np.flatnonzero(~continues)).astype(np.int32)
    indices, uv_indices = (np.delete(values, starts[continues]) for values in (lines.indices, lines.uv_indices))
    return Object(lines.name, False, counts, indices, uv_indices)
