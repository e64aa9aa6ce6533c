"""The scene's layers as one simulation."""

import graphlib
import zlib
from typing import NamedTuple

import bpy
import numpy as np

import sinew
from sinew.params import Value

from . import table
from .clock import Clock
from .failure import SCENE, Failure, Key, blaming
from .plan import Plan, System
from .reading import Reader, check_count, weights
from .spaces import WORLD, Array, Placed


class Surfaces(NamedTuple):
    """What a layer rests on, or what all collide with."""

    layers: list[Key]
    objects: list[str]
    geometry: sinew.Geometry | None
    values: dict[str, Value]


class LayerRecipe(NamedTuple):
    system: System
    geometry: sinew.Geometry
    values: dict[str, Value]
    on: Surfaces


class Recipe(NamedTuple):
    layers: dict[Key, LayerRecipe]
    colliders: Surfaces
    simulation: dict[str, Value]
    timeline: dict[str, Value]
    conditions: object


def read_recipe(scene: bpy.types.Scene, plan: Plan, reader: Reader, rest: dict[str, Placed]) -> Recipe:
    """At the rest frame."""
    groomed = {system.owner for system in plan.grooms}

    def surfaces(names: tuple[str, ...], settings: bpy.types.PropertyGroup, user: System | None) -> Surfaces:
        below = {name: system.key for system in plan.layers if _may_carry(system, user) for name in system.objects}
        for name in groomed.intersection(names):
            raise sinew.Error(f"'{name}' has a guide deform or a dodge, which run after the simulation")
        # An object's skin is on its tissue without being told.
        names += (user.owner,) if user and user.owner in below else ()
        others = [name for name in names if name not in below]
        geometry = reader.joined(others, rest, WORLD) if others else None
        layers = list(dict.fromkeys(below[name] for name in names if name in below))
        return Surfaces(layers, others, geometry, table.values(settings.collider, "collider"))

    layers = {}
    for system in plan.layers:
        with blaming(system.key):
            settings = getattr(bpy.data.objects[system.owner].sinew, system.kind)
            geometry = reader.joined(system.objects, rest, WORLD, ("muscle_id", "materialW", "reference"))
            geometry.point_attrs.update({entry.parameter: _painted(system, entry, rest) for entry in settings.maps})
            linked = {name: reader.joined([each], rest, WORLD, ["muscle_id"]) for name, each in system.linked.items()}
            on = surfaces(system.on, settings, system)
            layers[system.key] = LayerRecipe(system, geometry, _values(system, reader) | linked, on)
    with blaming(SCENE):
        colliders = surfaces(plan.colliders, scene.sinew, None)
    timeline = table.values(scene.sinew.timeline, "timeline") | {"frames_per_second": plan.conditions[2]}
    conditions = plan.conditions, scene.sinew.rest_frame
    return Recipe(layers, colliders, table.values(scene.sinew.simulation, "simulation"), timeline, conditions)


def _may_carry(system: System, user: System | None) -> bool:
    is_own = user is not None and user.owner in system.objects
    return user is None or not is_own or table.LAYERS.index(system.kind) < table.LAYERS.index(user.kind)


def _painted(system: System, entry: bpy.types.PropertyGroup, rest: dict[str, Placed]) -> Array:
    found = {name: weights(bpy.data.objects[name], entry.group) for name in system.objects}
    if all(each is None for each in found.values()):
        raise sinew.Error(f"the map of '{entry.parameter}' reads '{entry.group}', which is no vertex group of it")
    shares = np.concatenate(
        [np.zeros(len(rest[name].points)) if each is None else each for name, each in found.items()]
    )
    return np.interp(shares, [0, 1], [table.typed(entry.low), table.typed(entry.high)])


def _values(system: System, reader: Reader) -> dict[str, Value]:
    settings = getattr(reader.evaluated(system.owner).sinew, system.kind)
    values = table.values(settings.params, system.kind)
    per_part: dict[str, dict[str, float]] = {}
    for entry in settings.parts:
        if not entry.is_removed:
            whole = table.typed(getattr(settings.params, entry.parameter))
            per_part.setdefault(entry.parameter, {"*": whole})[entry.part] = table.typed(entry.value)
    return values | per_part


class Layers:
    """Made at the rest frame, which `clock` is at."""

    def __init__(self, recipe: Recipe, rest: dict[str, Placed], clock: Clock, reader: Reader) -> None:
        self.recipe, self._rest = recipe, rest
        self.layers: dict[Key, sinew.Layer] = {}
        self._colliders: list[tuple[list[str], sinew.Collider]] = []
        #: A checksum of what went into each frame that was played.
        self._played: dict[float, int] = {}
        try:
            order = list(graphlib.TopologicalSorter({k: v.on.layers for k, v in recipe.layers.items()}).static_order())
        except graphlib.CycleError as error:
            raise Failure(error.args[1][0], "it is on a layer that is on it") from None
        for key in order:
            system, geometry, values, on = recipe.layers[key]
            with blaming(key):
                self.layers[key] = sinew.Layer(system.kind, geometry, self._surfaces(on), values)
        simulation = sinew.Simulation(self.layers.values(), self._surfaces(recipe.colliders), **recipe.simulation)
        self._start = float(np.asarray(recipe.timeline["start_frame"]))
        if self._start != clock.now:
            clock.visit(self._start)
            self._pose(reader)
            simulation.settle()
        self._timeline = sinew.Timeline(simulation, **recipe.timeline)

    def _surfaces(self, surfaces: Surfaces) -> list[sinew.Collider | sinew.Layer]:
        layers = [self.layers[key] for key in surfaces.layers]
        if surfaces.geometry is None:
            return [*layers]
        self._colliders.append((surfaces.objects, sinew.Collider(surfaces.geometry, **surfaces.values)))
        return [*layers, self._colliders[-1][1]]

    def forget(self) -> None:
        self._timeline.forget(self._start)
        self._played.clear()

    def go_to(self, frame: float, clock: Clock, reader: Reader) -> None:
        def pose(at: float) -> None:
            clock.check_time()
            clock.visit(at)
            self._played[at] = self._pose(reader)

        # Blender does not report what a script edits just before it changes the frame.
        if frame == clock.now and frame in self._played and self._played[frame] != _checksum(*self._read(reader)):
            self.forget()
        self._timeline.go_to(frame, pose)

    def _read(self, reader: Reader) -> tuple[list[Array], dict[Key, dict[str, Value]]]:
        placed = {name: reader.points(name) for names, _ in self._colliders for name in names}
        for name, each in placed.items():
            check_count(name, len(each.points), self._rest[name])
        points = [np.concatenate([placed[name].seen_from(WORLD) for name in names]) for names, _ in self._colliders]
        values = {}
        for key, layer in self.recipe.layers.items():
            every = _values(layer.system, reader)
            values[key] = {row.name: every[row.name] for row in table.parameters(key[1]) if row.animatable}
        return points, values

    def _pose(self, reader: Reader) -> int:
        points, values = self._read(reader)
        for (_, collider), own in zip(self._colliders, points, strict=True):
            collider.move(own)
        for key, layer in self.layers.items():
            with blaming(key):
                layer.set(**values[key])
        return _checksum(points, values)

    def points(self) -> dict[str, Placed]:
        """Of each object's last layer."""
        last = {name: key for key, layer in self.recipe.layers.items() for name in layer.system.objects}
        result: dict[str, Placed] = {}
        for key in set(last.values()):
            names = self.recipe.layers[key].system.objects
            ends = np.cumsum([len(self._rest[name].points) for name in names])
            pieces = zip(names, np.split(self.layers[key].points, ends[:-1]), strict=True)
            result |= {name: Placed(points, WORLD) for name, points in pieces if last[name] == key}
        return result


def _checksum(points: list[Array], values: object) -> int:
    return zlib.crc32(b"".join([repr(values).encode(), *(each.tobytes() for each in points)]))
