"""The tables `[kind.name]` of a shot file: its inputs and its systems."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .._library import Error
from ..params import parameters
from .keys import Values
from .table import Table, within

LAYERS = "muscle", "tissue", "skin", "cloth", "soft_body"
SYSTEMS = *LAYERS, "guide_deform", "dodge"
KINDS = "input", "fur", *SYSTEMS
AXES = "y", "z"

_FILE_KEYS = "file", "prims", "file_unit", "file_up", "rest_file", "rest_frame"
#: For each kind, the keys that name one other table, those that name several, and the rest.
_KEYS = {
    "input": ((), (), _FILE_KEYS),
    "fur": (("skin",), (), ("count", "length", "flow")),
    "guide_deform": (("geometry", "skin", "guides"), (), (*_FILE_KEYS, "cache", "capture")),
    "dodge": (("geometry", "skin"), ("colliders",), (*_FILE_KEYS, "collider", "history")),
    **dict.fromkeys(LAYERS, (("geometry",), ("on", "colliders"), (*_FILE_KEYS, "collider", "pass"))),
}
_REQUIRED = {"input": "file", "fur": "skin", "guide_deform": "skin", "dodge": "colliders"}
#: No file holds tetrahedra, and no cache the geometry for debugging.
_LEFT_OUT = "solid", "debug_output"


@dataclass(frozen=True)
class File:
    path: Path
    prims: tuple[str, ...]
    unit: float | None
    up: str | None
    rest_path: Path | None
    rest_frame: float | None


class Node:
    def __init__(self, kind: str, name: str, table: Table, folder: Path) -> None:
        self.kind, self.name, self.table = kind, name, table
        if not re.fullmatch(r"\w[\w-]{0,49}", name):
            raise Error("a name becomes a file's, so it must be up to 50 letters, digits, '_' and '-'")
        single, several, others = _KEYS[kind]
        rows = [row for row in parameters(kind) if row.name not in _LEFT_OUT] if kind in SYSTEMS else []
        table.allow([*single, *several, *others, "colour", "width", *(row.name for row in rows)])
        if kind in _REQUIRED and not table.items.get(_REQUIRED[kind]):
            raise Error(f"'{_REQUIRED[kind]}' is missing")
        if kind in SYSTEMS and ("file" in table.items) == ("geometry" in table.items):
            raise Error("give it either a 'file', or as its 'geometry' the name of another table")

        #: The keys that name another table, and those that name several.
        self.links = {key: other for key in single if (other := table.get(key, str)) is not None}
        self.lists = {key: tuple(dict.fromkeys(table.list(key, str))) for key in several}
        self.shapes = {row.name: other for row in rows if row.type == "geometry" if (other := table.get(row.name, str))}
        self.file = _file(table, folder)
        self.values = Values(kind, table) if kind in SYSTEMS else Values("collider", Table({}))
        with within("in 'collider'"):
            table.table("collider").allow([row.name for row in parameters("collider")])
            self.collider = Values("collider", table.table("collider")).at(0)
        self.colour, self.width = table.list("colour", float, 3), table.positive("width")
        self.pass_name, self.cache = table.get("pass", str), table.get("cache", bool)
        self.writes_capture, self.writes_history = bool(table.get("capture", bool)), bool(table.get("history", bool))
        self.is_temporal = bool(table.items.get("temporal"))
        if self.writes_history and not self.is_temporal:
            raise Error("only a temporal dodge has a 'history'; set 'temporal = true' too")

    def __str__(self) -> str:
        return f"[{self.kind}.{self.name}]"

    @property
    def references(self) -> list[tuple[str, str]]:
        """Each other table that it names, and the key that does."""
        listed = [(name, key) for key, names in self.lists.items() for name in names]
        return [(name, key) for key, name in (self.links | self.shapes).items()] + listed


def _file(table: Table, folder: Path) -> File | None:
    if (path := table.path("file", folder)) is None:
        for key in set(_FILE_KEYS) & table.items.keys():
            raise Error(f"'{key}' goes with a 'file'")
        return None
    rest = table.path("rest_file", folder), table.get("rest_frame", float)
    if None not in rest:
        raise Error("give either 'rest_file' or 'rest_frame'")
    return File(path, table.list("prims", str), table.positive("file_unit"), table.choice("file_up", AXES), *rest)
