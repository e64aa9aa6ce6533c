"""A shot with its files open: each table's modelled shape, and its points at a frame."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
from pathlib import Path

import numpy as np

from .._arrays import Points
from .._library import Error, library
from ..files import Look, Source, open_source
from ..geometry import Geometry
from ..guide_deform import GuideDeform
from . import fur
from .document import Shot
from .nodes import Node
from .store import Store
from .table import within

#: Keys that change no point.
_COSMETIC = "colour", "cache", "capture"
#: In metres: a cache further out than this is stored around an origin of its own, to keep its precision.
_NEAR = 100.0


class Scene:
    """Make and use it within a context of the shot's unit."""

    def __init__(self, shot: Shot, may_be_still: bool = False) -> None:
        self.shot = shot
        self.sources: dict[str, Source] = {}
        self._rest_sources: dict[str, Source] = {}
        for node in shot.nodes.values():
            if file := node.file:
                with self.about(node):
                    options = {"up": shot.up, "file_unit": file.unit, "file_up": file.up}
                    self.sources[node.name] = open_source(file.path, file.prims, **options)  # type: ignore[arg-type]
                    if file.rest_path:
                        self._rest_sources[node.name] = open_source(file.rest_path, **options)  # type: ignore[arg-type]
        self._rests: dict[str, Geometry] = {}
        self._stores: dict[str, Store] = {}
        self._deforms: dict[str, GuideDeform] = {}
        self._fingerprints: dict[str, str] = {}
        self._buffers: dict[str, Points] = {}
        with within(shot.file):
            self.frames, self.fps = self._timing(may_be_still)

    def about(self, node: Node) -> contextlib.AbstractContextManager[None]:
        return within(f"{self.shot.file}: {node}")

    def _timing(self, may_be_still: bool) -> tuple[range, float]:
        spans = [source.frames for source in self.sources.values() if source.frames]
        rates = {source.fps: name for name, source in self.sources.items() if source.fps}
        if self.shot.frames is None and not spans:
            if may_be_still:
                return range(1, 2), 24.0
            raise Error("no input is animated, so give the shot's length, as in 'frames = [1, 48]'")
        if self.shot.fps is None and len(rates) > 1:
            raise Error(f"{' and '.join(rates.values())} have different frame rates; set 'fps'")
        frames = self.shot.frames or range(min(span.start for span in spans), max(span.stop for span in spans))
        return frames, self.shot.fps or next(iter(rates), 24.0)

    @property
    def files(self) -> list[Path]:
        sources = *self.sources.values(), *self._rest_sources.values()
        return [self.shot.file, *(file for source in sources for file in source.files)]

    def _origin_node(self, name: str) -> Node:
        """The table whose file or fur this one's geometry comes from."""
        node = self.shot.nodes[name]
        return self._origin_node(node.links["geometry"]) if "geometry" in node.links else node

    def look(self, name: str) -> Look | None:
        source = self.sources.get(self._origin_node(name).name)
        return source.look if source else None

    def width(self, name: str) -> float | None:
        """Of curves whose file has none."""
        node = self.shot.nodes[name]
        if node.width is None and "geometry" in node.links:
            return self.width(node.links["geometry"])
        return node.width or (self._fur_length(node) / 60 if node.kind == "fur" else None)

    def rest(self, name: str) -> Geometry:
        node = self._origin_node(name)
        if node.name not in self._rests:
            self._rests[node.name] = self._grown(node) if node.kind == "fur" else self._modelled(node)
        return self._rests[node.name]

    def _fur_length(self, node: Node) -> float:
        return node.table.positive("length") or 0.02 * size(self.rest(node.links["skin"]).points)

    def _grown(self, node: Node) -> Geometry:
        count = node.table.get("count", int)
        flow = node.table.list("flow", float, 3) or ((0, -1, 0) if self.shot.up == "y" else (0, 0, -1))
        return fur.grow(self.rest(node.links["skin"]), 20_000 if count is None else count, self._fur_length(node), flow)

    def _modelled(self, node: Node) -> Geometry:
        source, frame = self.sources[node.name], node.file.rest_frame if node.file else None
        geometry = source.geometry(self.frames[0] if frame is None else frame)
        other = self._rest_sources.get(node.name)
        points = other.geometry().points if other else source.rest_points() if frame is None else None
        if points is not None and len(points) != len(geometry.points):
            raise Error(f"the 'rest_file' of {node} has {len(points)} points, and its 'file' {len(geometry.points)}")
        return geometry if points is None else dataclasses.replace(geometry, points=points)

    def points(self, name: str, frame: int) -> Points:
        """Of an input, of a cache, or of a guide deform that has none."""
        node = self.shot.nodes[name]
        if self.shot.is_cached(node):
            return self.store(name).read(frame)
        return self.deformed(node, frame) if node.kind == "guide_deform" else self.incoming(node, frame)

    def incoming(self, node: Node, frame: int) -> Points:
        """Of a table's geometry, before the table acts on it."""
        if "geometry" in node.links:
            return self.points(node.links["geometry"], frame)
        return self.sources[node.name].points(frame) if node.file else self.rest(node.name).points

    def deform(self, node: Node) -> GuideDeform:
        if node.name not in self._deforms:
            guides = self.rest(node.links["guides"]) if "guides" in node.links else None
            hair, skin = self.rest(node.name), self.rest(node.links["skin"])
            self._deforms[node.name] = GuideDeform(hair, skin, guides, **node.values.at(0))
        return self._deforms[node.name]

    def carriers(self, node: Node, frame: int) -> tuple[Points, Points | None]:
        """The points of a guide deform's skin and guides."""
        guides = self.points(node.links["guides"], frame) if "guides" in node.links else None
        return self.points(node.links["skin"], frame), guides

    def deformed(self, node: Node, frame: int) -> Points:
        """The next call for this table writes over it."""
        return self.deform(node).apply(*self.carriers(node, frame), out=self.buffer(node.name))

    def buffer(self, name: str) -> Points:
        if name not in self._buffers:
            kind = np.float64 if self.origin(name).any() else np.float32
            self._buffers[name] = np.empty(self.rest(name).points.shape, kind)
        return self._buffers[name]

    def origin(self, name: str) -> Points:
        """Where the shot takes place. A groom is modelled anywhere, and goes where its skin is."""
        node = self.shot.nodes[name]
        carriers = [node.links["skin"]] if node.kind == "guide_deform" else [*node.lists.get("on", ())]
        if carriers or "geometry" in node.links:
            return self.origin((carriers or [node.links["geometry"]])[0])
        step = _NEAR / self.shot.meters_per_unit
        return np.asarray(
            np.round(self.incoming(node, self.frames[0])[0].astype(np.float64) / (2 * step)) * 2 * step + 0.0
        )

    def store(self, name: str) -> Store:
        if name not in self._stores:
            self._stores[name] = Store(self.shot.output, name, self.fingerprint(name), self.origin(name), self.shot.up)
        return self._stores[name]

    def fingerprint(self, name: str) -> str:
        """Of all that a table's points depend on. The last frame is not among that, so a shot can be made longer."""
        if name not in self._fingerprints:
            shot, node = self.shot, self.shot.nodes[name]
            together = next((stage.nodes for stage in shot.stages if node in stage.nodes), (node,))
            names = {each.name for each in together}
            facts: list[object] = [library.sinew_version(), self.frames[0], self.fps, shot.meters_per_unit, shot.up]
            facts.append(shot.simulation if "on" in node.lists else None)
            for each in together:
                sources = filter(None, (self.sources.get(each.name), self._rest_sources.get(each.name)))
                states = [file.stat() for source in sources for file in source.files]
                facts += str(each), {key: value for key, value in each.table.items.items() if key not in _COSMETIC}
                facts += [(state.st_size, state.st_mtime_ns) for state in states]
                facts += [self.fingerprint(other) for other, _ in each.references if other not in names]
            text = json.dumps(facts, default=str, sort_keys=True)
            self._fingerprints[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
        return self._fingerprints[name]


def size(points: Points) -> float:
    return float(np.ptp(points, axis=0).max())
