"""Wavefront OBJ, through tinyobjloader."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
import tinyobjloader

from .._library import Error
from ..geometry import Geometry

# The library would read "nan", "1,5" or a missing coordinate as a wrong number, and say nothing.
_BAD_POINT = re.compile(
    r"^[ \t]*v(?=[ \t])(?!(?:[ \t]+[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?){3}(?![^\s#])).*", re.MULTILINE
)


def read_obj(file: Path) -> Geometry:
    text = file.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ")
    if bad := _BAD_POINT.search(text):
        raise Error(f"the point '{bad.group().strip():.80}' does not start with three numbers")
    config = tinyobjloader.ObjReaderConfig()
    config.triangulate = False
    reader = tinyobjloader.ObjReader()
    if not reader.ParseFromString(text, "", config):
        raise Error(reader.Error().strip())
    # The library's numpy_ accessors repeat their first value under NumPy 2, so this reads its lists.
    points = np.array(reader.GetAttrib().vertices, np.float64).reshape(-1, 3)
    shapes = reader.GetShapes()
    names = [shape.name.strip() or file.stem for shape in shapes]

    counts = [np.array(shape.mesh.num_face_vertices, np.int32) for shape in shapes]
    if any(map(len, counts)):
        indices = np.array([corner.vertex_index for shape in shapes for corner in shape.mesh.indices], np.int32)
        geometry = Geometry.mesh(points, np.concatenate(counts), indices)
    else:
        counts = [np.array(shape.lines.num_line_vertices, np.int32) for shape in shapes]
        indices = np.array([corner.vertex_index for shape in shapes for corner in shape.lines.indices], np.int32)
        if not len(indices):
            raise Error("it has no faces ('f') and no polylines ('l')")
        if indices.min() < 0 or indices.max() >= len(points):
            raise Error(f"a polyline uses a point that is not among the {len(points)} in the file")
        geometry = Geometry.curves(points[indices], np.concatenate(counts))
    geometry.prim_attrs["name"] = np.repeat(names, [len(part) for part in counts])
    return geometry
