"""The solver nodes of muscle, tissue, skin and cloth. The last input takes colliders, and the middle ones supports."""

from typing import NamedTuple

import hou

import sinew
from sinew.params import Value

from . import progress, settings
from .cook import Cook
from .layer_setup import LayerSetup
from .reading import Array, digest_of
from .writing import write_geometry, write_point_values


class Timing(NamedTuple):
    start_frame: int
    frames_per_second: float
    cache_megabytes: float


class Pose(NamedTuple):
    """All that goes into the step to one frame."""

    points: dict[int, Array]
    values: dict[str, Value]

    @property
    def digest(self) -> bytes:
        return digest_of(repr(self.values), *self.points.values())


class Solver:
    def __init__(self, cook: Cook, setup: LayerSetup, parameters: list[sinew.Parameter], timing: Timing) -> None:
        self._setup, self._parameters, self._start = setup, parameters, timing.start_frame
        fatness = cook.values(sinew.parameters("collider"), self._start, "collider_")
        self._surfaces = {index: sinew.Collider(shape.geometry, **fatness) for index, shape in setup.surfaces.items()}
        supports = [surface for index, surface in self._surfaces.items() if index != cook.last_input]
        colliders = [surface for index, surface in self._surfaces.items() if index == cook.last_input]
        self.layer = setup.layer(supports)
        simulation = sinew.Simulation(self.layer, colliders, **cook.values(sinew.parameters("simulation"), self._start))
        self._timeline = sinew.Timeline(simulation, **timing._asdict())
        self._first_values, self._paint = setup.values()
        self._first_means = settings.part_values(setup.shape.geometry, setup.kind)[0]
        self._keyed: set[str] = set()
        #: What went into each frame that was played.
        self._digests: dict[float, bytes] = {}
        self.warnings: set[str] = set()

    def go_to(self, cook: Cook, frame: float) -> None:
        def pose(at: float) -> None:
            progress.update((at - self._start) / (frame - self._start))
            self._apply(self._pose(cook, at), at)

        is_changed = frame in self._digests and self._digests[frame] != self._pose(cook, frame).digest
        if cook.is_repeat(frame) or is_changed:
            self._forget_edits(cook, frame)
        self._timeline.go_to(frame, pose)

    def _forget_edits(self, cook: Cook, now: float) -> None:
        """Drops the states from the first frame whose input has changed, and all after the present one."""
        played = sorted(frame for frame in self._digests if frame <= now)
        changed = (frame for frame in played if self._digests[frame] != self._pose(cook, frame).digest)
        first = next(changed, max(now, self._start) // 1 + 1)
        self._timeline.forget(first)
        self._digests = {frame: digest for frame, digest in self._digests.items() if frame < first}

    def _pose(self, cook: Cook, frame: float) -> Pose:
        kind, shapes = self._setup.kind, self._setup.surfaces
        progress.update()
        points = {index: shapes[index].points_of(cook.input(index, frame), cook.label(index)) for index in shapes}
        means, uneven = settings.part_values(cook.shape(0, settings.layer_attributes(kind), frame).geometry, kind)
        values = cook.values([entry for entry in self._parameters if entry.animatable], frame) | means
        for name in self._paint:
            if values.pop(name, None) != self._first_means[name]:
                self.warnings.add(f"'{name}' is painted, so it keeps its values of the start frame")
        for name in set(uneven) - set(self._paint):
            self.warnings.add(f"'{name}' varies within a part after the start frame, so each part takes its mean")
        return Pose(points, values)

    def _apply(self, pose: Pose, frame: float) -> None:
        for index, points in pose.points.items():
            self._surfaces[index].move(points)
        # Setting a value wakes sleeping cloth, so those that have never changed are left out.
        self._keyed |= {name for name, value in pose.values.items() if value != self._first_values.get(name)}
        if self._keyed:
            values = self._first_values | pose.values
            self.layer.set(**{name: values[name] for name in self._keyed if name in values})
        self._digests[frame] = pose.digest


def cook_solver(kind: str, parameters: list[sinew.Parameter], cook: Cook) -> None:
    # Asking for the frame makes the node time dependent.
    frame = hou.frame()
    timing = Timing(cook.parm("start_frame").evalAsInt(), hou.fps(), cook.parm("cache_megabytes").evalAsFloat())
    start = timing.start_frame
    values = settings.whole_values(cook.input(0, start), kind) | cook.values(parameters, start)
    setup = LayerSetup(cook, kind, start, values, range(1, cook.last_input + 1))
    shared = (
        cook.values(sinew.parameters("collider"), start, "collider_"),
        cook.values(sinew.parameters("simulation"), start),
    )
    solver = cook.remember("solver", (setup.key, timing, shared), lambda: Solver(cook, setup, parameters, timing))
    solver.go_to(cook, frame)
    cook.report(solver.layer.report, solver.layer.warnings)
    cook.warnings += sorted(solver.warnings)
    if (shown := cook.parm("show").evalAsString()) != "input":
        write_geometry(cook.output, solver.layer.geometry(shown))
        return
    setup.shape.check_count(cook.output, cook.label(0))
    if kind != "cloth" and cook.output.findPointAttrib("tpose") is None:
        # The next pass is modelled around this pose, and pre-rolls from it.
        write_point_values(cook.output, setup.shape, "tpose", setup.shape.geometry.points)
    write_point_values(cook.output, setup.shape, "P", solver.layer.points)
