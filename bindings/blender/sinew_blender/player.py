"""Brings a scene's objects to the frame that Blender is at, with the result of playing straight through."""

import contextlib
import functools
import logging
import math
from collections.abc import Iterator

import bpy

import sinew

from . import bakes, grooms, layers, modifier
from .clock import Clock
from .failure import SCENE, Failure, Key, blaming, described
from .grooming import Grooming
from .plan import Plan
from .reading import Reader
from .recipe import is_same
from .spaces import Array, Placed


@functools.lru_cache(maxsize=1)
def _context(threads: int, meters_per_unit: float) -> sinew.Context:
    return sinew.Context(threads=threads, meters_per_unit=meters_per_unit)


class Player:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.errors: dict[Key, str] = {}
        #: Whether the rest frame must be read again, and whether the frames that were played no longer hold.
        self.must_look, self.is_outdated = True, False
        #: What was last shown.
        self.outputs: dict[str, Placed] = {}
        self._rest: dict[str, Placed] = {}
        self._layers: layers.Layers | None = None
        self._grooms: dict[Key, grooms.Groom] = {}
        #: Why the simulation cannot get to a frame or past it.
        self._obstacle: tuple[float, Failure] | None = None
        #: Of temporal dodges: the last whole frame that was played exactly, and the one that the last call was for.
        self._history: tuple[int, int] | None = None

    def warnings(self, key: Key) -> list[str]:
        if key in self._grooms:
            return self._grooms[key].warnings
        return self._layers.layers[key].warnings if self._layers and key in self._layers.layers else []

    @property
    def has_history(self) -> set[str]:
        """The objects whose points depend on earlier frames, and so are baked."""
        temporal = {key[0] for key, groom in self._grooms.items() if groom.is_temporal}
        return temporal | {name for system in self.plan.layers for name in system.objects}

    def play(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, seconds: float = math.inf) -> None:
        """After a change of frame. It evaluates the frames that it has missed, and raises OutOfTime after `seconds`."""
        reader, known = Reader(depsgraph, self.plan.moved), dict(self.errors)
        with self._showing(reader), Clock(scene, depsgraph, seconds) as clock:
            looks = self.must_look or clock.home == scene.sinew.rest_frame
            self._play(scene, clock, reader, looks)
            # A script can edit a scene and change the frame before Blender tells anyone.
            if not looks and self.errors.items() - known.items():
                self._play(scene, clock, reader, looks=True)

    def _play(self, scene: bpy.types.Scene, clock: Clock, reader: Reader, looks: bool) -> None:
        is_baked = bool(scene.sinew.bake)
        if looks:
            clock.visit(scene.sinew.rest_frame)
            self._look(reader)
            self._make_grooms(reader)
            self._make_layers(scene, clock, reader)
        if not is_baked:
            self._catch_up_dodges(int(scene.sinew.timeline.start_frame), clock, reader)
        moved = self._baked(scene, clock, reader) if is_baked else self._simulated(clock.home, clock, reader)
        clock.visit(clock.home)
        self.outputs = self._groomed(clock.home, moved, reader, is_baked)

    def follow_edit(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, are_settings_new: bool) -> None:
        """Moves grooms with an edit. Evaluating other frames would undo a pose without keys, so layers wait."""
        reader, frame = Reader(depsgraph, self.plan.moved), scene.frame_current + scene.frame_subframe
        is_at_rest, is_baked = frame == scene.sinew.rest_frame, bool(scene.sinew.bake)
        if not is_at_rest and not self.plan.involved <= self._rest.keys():
            return
        with self._showing(reader):
            if is_at_rest:
                self._look(reader)
            if is_at_rest or are_settings_new:
                self._make_grooms(reader)
            if is_baked:
                moved = self._baked(scene, Clock(scene, depsgraph), reader)
            else:
                kept = self._layers is not None and not is_at_rest and self._obstacle is None
                moved = self._layers.points() if self._layers and kept else {}
            self.outputs = self._groomed(frame, moved, reader, is_baked)

    def local_points(self, name: str, depsgraph: bpy.types.Depsgraph) -> Array:
        return self.outputs[name].seen_from(Reader(depsgraph, set()).matrix(name))

    @contextlib.contextmanager
    def _showing(self, reader: Reader) -> Iterator[None]:
        """Writes the outputs. An object that has none keeps the points that reach its modifier."""
        reported = dict(self.errors)
        self.errors.pop(SCENE, None)
        try:
            with _context(*self.plan.conditions[:2]), blaming(SCENE):
                yield
                local = {name: placed.seen_from(reader.matrix(name)) for name, placed in self.outputs.items()}
        except Failure as failure:
            self.errors[failure.key], self.outputs, local = str(failure), {}, {}
        for name in self.plan.moved:
            if name in local:
                modifier.write(bpy.data.objects[name], local[name])
            else:
                modifier.clear(bpy.data.objects[name])
        for key, message in self.errors.items() - reported.items():
            logging.getLogger(__name__).error("Sinew: %s", described(key, message))

    def _look(self, reader: Reader) -> None:
        """At the rest frame."""
        self._rest, self._obstacle, self._history, self.must_look = {}, None, None, False
        self.errors.clear()
        for name in self.plan.involved:
            # The systems that need an object say what is wrong with it.
            with contextlib.suppress(sinew.Error):
                self._rest[name] = reader.points(name)

    def _check_objects(self, names: set[str], reader: Reader) -> None:
        for name in sorted(names - self._rest.keys()):
            reader.points(name)
            raise sinew.Error(f"'{name}' cannot be read at the rest frame")

    def _make_grooms(self, reader: Reader) -> None:
        known, self._grooms = self._grooms, {}
        simulated = {name for system in self.plan.layers for name in system.objects}
        for system in self.plan.grooms:
            self.errors.pop(system.key, None)
            try:
                if system.kind == "guide_deform" and system.owner in simulated:
                    raise sinew.Error("its object is simulated too; give one of the two to a copy")
                self._check_objects({*system.objects, *system.inputs}, reader)
                recipe = grooms.read_recipe(system, reader, self._rest, self.plan.conditions[:2])
                if system.key not in known or not is_same(known[system.key].recipe, recipe):
                    known[system.key] = grooms.Groom(recipe)
                self._grooms[system.key] = known[system.key]
            except sinew.Error as error:
                self.errors[system.key] = str(error)

    def _make_layers(self, scene: bpy.types.Scene, clock: Clock, reader: Reader) -> None:
        known, self._layers = self._layers, None
        if known and self.is_outdated:
            known.forget()
        self.is_outdated = False
        if not self.plan.layers or scene.sinew.bake:
            return
        with self._failing_from(-math.inf):
            for system in self.plan.layers:
                with blaming(system.key):
                    self._check_objects({*system.objects, *system.inputs}, reader)
            self._check_objects(set(self.plan.colliders), reader)
            recipe = layers.read_recipe(scene, self.plan, reader, self._rest)
            if known is None or not is_same(known.recipe, recipe):
                rest = {name: self._rest[name] for name in self.plan.simulated}
                known = layers.Layers(recipe, rest, clock, reader)
            self._layers = known

    @contextlib.contextmanager
    def _failing_from(self, frame: float) -> Iterator[None]:
        """Remembers a failure, so that later frames do not try again."""
        try:
            with blaming(SCENE):
                yield
        except Failure as failure:
            self._obstacle = frame, failure

    def _simulated(self, frame: float, clock: Clock, reader: Reader) -> dict[str, Placed]:
        if self._layers and (self._obstacle is None or frame < self._obstacle[0]):
            with self._failing_from(frame):
                self._layers.go_to(frame, clock, reader)
                if self._obstacle:
                    self.errors.pop(self._obstacle[1].key, None)
                return self._layers.points()
        if self._obstacle:
            self.errors[self._obstacle[1].key] = str(self._obstacle[1])
        return {}

    def _baked(self, scene: bpy.types.Scene, clock: Clock, reader: Reader) -> dict[str, Placed]:
        clock.visit(clock.home)
        points, names = bakes.read(scene, clock.home), self.has_history
        self._check_objects(names, reader)
        for name in sorted(names):
            if len(points.get(name, ())) != len(self._rest[name].points):
                raise sinew.Error(f"the bake does not hold '{name}' as it is now; free it, and bake again")
        return {name: Placed(points[name], reader.matrix(name)) for name in names}

    def _catch_up_dodges(self, start: int, clock: Clock, reader: Reader) -> None:
        """Plays the whole frames before this one, so that the result does not depend on the order of visits."""
        if not any(groom.is_temporal for groom in self._grooms.values()):
            return
        whole = grooms.whole_frame(clock.home)
        if self._history is None or not start <= self._history[1] <= whole:
            for groom in self._grooms.values():
                groom.forget()
            self._history = start - 1, start
        for frame in range(self._history[0] + 1, whole):
            moved = self._simulated(frame, clock, reader)
            clock.visit(frame)
            self._groomed(frame, moved, reader, is_baked=False)
            self._history = frame, frame
            clock.check_time()
        self._history = whole if clock.home == whole >= start else self._history[0], whole

    def _groomed(self, frame: float, moved: dict[str, Placed], reader: Reader, is_baked: bool) -> dict[str, Placed]:
        baked = {key[0] for key, groom in self._grooms.items() if is_baked and groom.is_temporal}
        live = {key: groom for key, groom in self._grooms.items() if key[0] not in baked}
        return Grooming(frame, reader, self._rest, self.errors).run(live, moved)
