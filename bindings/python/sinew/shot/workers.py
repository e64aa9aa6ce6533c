"""What makes a stage's frames: a simulation, a guide deform or a dodge."""

from __future__ import annotations

import numpy as np

from .._arrays import Points
from ..collider import Collider, Surface
from ..dodge import Dodge
from ..geometry import join
from ..layers import Layer
from ..params import Value, parameters
from ..simulation import Simulation
from .document import Stage
from .nodes import LAYERS, Node
from .scene import Scene, size
from .table import within

#: A pose that is nearer to the modelled one than this share of its size needs no pre-roll.
_SAME_POSE = 1e-4


def worker(scene: Scene, stage: Stage) -> Pass | Deforming | Dodging:
    node = stage.nodes[0]
    if node.kind in LAYERS:
        return Pass(scene, stage)
    with scene.about(node):
        return Deforming(scene, node) if node.kind == "guide_deform" else Dodging(scene, node)


class Pass:
    """What lies below it plays from its cache."""

    def __init__(self, scene: Scene, stage: Stage) -> None:
        self._scene, self._stage = scene, stage
        self._layers: dict[str, Layer] = {}
        self._colliders: dict[tuple[str, str], Collider] = {}
        obstacles: list[Surface] = []
        for node in stage.nodes:
            with scene.about(node):
                values = node.values.at(scene.frames[0]) | {key: scene.rest(name) for key, name in node.shapes.items()}
                on = [self._surface(name, node) for name in node.lists["on"]]
                obstacles += [self._surface(name, node) for name in node.lists["colliders"] if name not in self._layers]
                self._layers[node.name] = Layer(node.kind, scene.rest(node.name), on, values)
        with scene.about(stage.nodes[0]):
            self._simulation = Simulation(self._layers.values(), dict.fromkeys(obstacles), **scene.shot.simulation)

    @property
    def warnings(self) -> list[str]:
        return [f"{node}: {line}" for node in self._stage.nodes for line in self._layers[node.name].warnings]

    def _surface(self, name: str, user: Node) -> Surface:
        if name in self._layers:
            return self._layers[name]
        values = user.collider or _own_fatness(self._scene, name)
        key = name, repr(values)
        if key not in self._colliders:
            self._colliders[key] = Collider(self._scene.rest(name), **values)
        return self._colliders[key]

    def make(self, frame: int) -> dict[str, Points]:
        scene = self._scene
        poses = {name: scene.points(name, frame) for name, _ in self._colliders}
        is_first, rest = frame == scene.frames[0], {name: scene.rest(name).points for name in poses}
        if not is_first or any(np.abs(poses[name] - at).max() > _SAME_POSE * size(at) for name, at in rest.items()):
            for (name, _), collider in self._colliders.items():
                with within(f"'{name}'"):
                    collider.move(poses[name])
            for node in self._stage.nodes:
                self._layers[node.name].set(**node.values.keyed_at(frame))
            self._simulation.settle() if is_first else self._simulation.step(1 / scene.fps)
        return {name: layer.points for name, layer in self._layers.items()}

    def save(self) -> bytes:
        return self._simulation.save()

    def restore(self, state: bytes) -> None:
        self._simulation.restore(state)


def _own_fatness(scene: Scene, name: str) -> dict[str, Value]:
    """The cache of a cloth collides on both sides, and is as thick as the cloth."""
    node = scene.shot.nodes[name]
    if node.kind != "cloth":
        return {}
    defaults = {row.name: row.default for row in parameters("cloth", scene.shot.meters_per_unit)}
    given = {key: value for key, value in node.values.at(0).items() if isinstance(value, int | float)}
    return {"inner_fatness": 0, **{key: given.get(key, defaults[key]) for key in ("thickness", "outer_fatness")}}


class Deforming:
    def __init__(self, scene: Scene, node: Node) -> None:
        self._scene, self._node = scene, node
        self.warnings = [f"{node}: {line}" for line in scene.deform(node).report]

    def make(self, frame: int) -> dict[str, Points]:
        return {self._node.name: self._scene.deformed(self._node, frame)}


class Dodging:
    def __init__(self, scene: Scene, node: Node) -> None:
        self._scene, self._node, self._colliders = scene, node, node.lists["colliders"]
        values = node.values.at(scene.frames[0])
        fatness = node.collider or (_own_fatness(scene, self._colliders[0]) if len(self._colliders) == 1 else {})
        collider = Collider(join([scene.rest(name) for name in self._colliders]), **fatness)
        skin = scene.rest(node.links["skin"]) if "skin" in node.links else None
        self._dodge = Dodge(scene.rest(node.name), collider, skin, **values)
        #: The guide deform that carries its tangents, and their name.
        self._tangents: tuple[Node, str] | None = None
        hair, name = (
            scene.shot.nodes.get(node.links.get("geometry", "")),
            str(values.get("tangent_attribute", "tangent")),
        )
        is_directed = values.get("direction") == "tangent_attribute"
        if is_directed and hair and hair.kind == "guide_deform" and name in scene.deform(hair).transformed:
            self._tangents = hair, name
        self._most_uncleared = 0, 0

    @property
    def warnings(self) -> list[str]:
        count, frame = self._most_uncleared
        return [f"{self._node}: up to {count} curves found no way out, at frame {frame}"] if count else []

    def make(self, frame: int) -> dict[str, Points]:
        scene, node, tangents = self._scene, self._node, None
        collider = np.concatenate([scene.points(name, frame) for name in self._colliders])
        skin = scene.points(node.links["skin"], frame) if "skin" in node.links else None
        if self._tangents:
            hair, name = self._tangents
            tangents = scene.deform(hair).pose(*scene.carriers(hair, frame)).attribute(name)
        self._dodge.set(**node.values.keyed_at(frame))
        points = self._dodge.apply(
            scene.incoming(node, frame), frame, scene.buffer(node.name), collider, skin, tangents
        )
        self._most_uncleared = max(self._most_uncleared, (len(self._dodge.uncleared), frame))
        return {node.name: points}

    def save(self) -> bytes:
        return self._dodge.save()

    def restore(self, state: bytes) -> None:
        self._dodge.restore(state)
