"""Finds what is wrong with a shot's inputs, without running it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from tqdm import tqdm

from .._library import Error
from .nodes import Node
from .outputs import check_outputs
from .scene import Scene, size
from .workers import worker

#: In metres: few creatures are larger, and one in centimetres that is read as metres is.
_LARGEST_CREATURE = 25.0
_LARGEST_RATIO = 50


def doubts(scene: Scene) -> Iterator[str]:
    """Sizes and frames that are probably not meant."""
    sizes = {}
    for name in scene.sources:
        with scene.about(scene.shot.nodes[name]):
            sizes[name] = size(scene.rest(name).points) * scene.shot.meters_per_unit
    for name, source in scene.sources.items():
        node, others = scene.shot.nodes[name], [other for key, other in sizes.items() if key != name]
        if sizes[name] > _LARGEST_CREATURE or (others and sizes[name] > _LARGEST_RATIO * max(others)):
            yield (
                f"{node} is {sizes[name]:.3g} m across, which looks 100 or 1,000 times too large. If it is in "
                "centimetres, give it 'file_unit = 0.01', or the whole shot 'meters_per_unit = 0.01'"
            )
        if source.fps and source.fps != scene.fps:
            yield f"{node} has {source.fps:g} frames a second, and plays at the shot's {scene.fps:g}"
        if source.frames and not range(
            max(source.frames.start, scene.frames.start), min(source.frames.stop, scene.frames.stop)
        ):
            yield f"{node} moves only in the frames {source.frames[0]} to {source.frames[-1]}, outside the shot"


def check(scene: Scene, say: Callable[[str], None]) -> int:
    """Says what it finds, and returns the number of errors."""
    errors: set[str] = set()

    def attempt(look: Callable[[], Iterator[str] | list[str] | None]) -> None:
        try:
            for line in look() or ():
                say(f"warning: {line}")
        except Error as error:
            if str(error) not in errors:
                say(f"error: {error}")
            errors.add(str(error))

    say(f"frames {scene.frames[0]} to {scene.frames[-1]} at {scene.fps:g} a second")
    for name in scene.sources:
        attempt(lambda: _motion(scene, scene.shot.nodes[name], say))  # noqa: B023
    if not errors:
        attempt(lambda: doubts(scene))
        attempt(lambda: check_outputs(scene))
        for stage in scene.shot.stages:
            attempt(lambda: worker(scene, stage).warnings)  # noqa: B023
    return len(errors)


def _motion(scene: Scene, node: Node, say: Callable[[str], None]) -> Iterator[str]:
    with scene.about(node):
        rest, source = scene.rest(node.name), scene.sources[node.name]
        extent, parts = size(rest.points), len(set(np.asarray(rest.prim_attrs["name"]).tolist()))
        facts = f"{len(rest.points)} points, {parts} parts, {extent * scene.shot.meters_per_unit:.3g} m across"
        say(f"{node}: {rest.kind}, {facts}" + ", animated" * bool(source.frames))
        before, jump = None, (0.0, 0)
        for frame in tqdm(scene.frames if source.frames else scene.frames[:1], node.name, leave=False, disable=None):
            points = source.points(frame)
            if len(bad := np.flatnonzero(~np.isfinite(points).all(1))):
                raise Error(f"point {bad[0]} is not a number at frame {frame}")
            jump, before = max(jump, (0.0 if before is None else float(np.abs(points - before).max()), frame)), points
    if jump[0] > 2 * extent:
        yield f"{node} jumps by {jump[0] / extent:.0f} times its size at frame {jump[1]}"
