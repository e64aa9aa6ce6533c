"""Time Hydra's share of a frame: one through the procedural, less the library's own, against a copy of its points.

A frame sets the stage's time and reads the points and the extent. All are CPU times on one thread, taken in turn.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable

import numpy as np
from hydra_probe import Probe
from pxr import Usd, Work

import hair_scene as scene
import sinew
from hydra_stage import CHILD, POINTS, add_shape, set_groom

#: Whether there is a dodge, and whether the renderer holds a frame's points until it has the next.
CASES = {"deform": (False, False), "deform, held": (False, True), "deform and dodge": (True, False)}


def milliseconds(work: Callable[[int], object], frame: int) -> float:
    start = time.process_time_ns()
    work(frame)
    return (time.process_time_ns() - start) / 1e6


def measure(count: int, frame_count: int, dodges: bool, holds: bool) -> list[float]:
    """The medians of a frame through Hydra, of the library's, of their difference, and of the copy."""
    hair, frames = scene.hair(count), range(1, frame_count + 1)
    shapes = {"skin": scene.skin(), "guides": scene.hair(count // 100, seed=1)}
    if dodges:
        # It only grazes the hair. The noise in the time of a deep press would hide the share, which is the same.
        shapes["colliders"] = scene.ellipsoid(41, height=0.28)
    stage, poses = Usd.Stage.CreateInMemory(), {}
    for name, shape in shapes.items():
        poses[name] = {frame: scene.posed(shape) + np.float32(frame * 1e-3) for frame in frames}
        add_shape(stage, f"/{name}", shape, dict(poses[name].items()))
    add_shape(stage, "/hair", hair)
    set_groom(stage, {name: (f"/{name}",) for name in (*shapes, "hair")})
    probe = Probe(stage)
    held: list[object] = []
    deform = sinew.GuideDeform(hair, shapes["skin"], shapes["guides"])
    dodge = sinew.Dodge(hair, shapes["colliders"], shapes["skin"]) if dodges else None
    deformed, bent, copied = (hair.points.copy() for _ in range(3))
    inputs = {name: shape.points.copy() for name, shape in shapes.items()}

    def through_hydra(frame: int) -> None:
        probe.set_time(frame)
        points = probe.value(CHILD, POINTS, 0)
        if len(points) != len(hair.points) or probe.value(CHILD, "extent/max", 0)[2] <= 0:
            raise RuntimeError("the procedural made no hair")
        held[:] = [points] if holds else []

    def directly(frame: int) -> None:
        deform.apply(poses["skin"][frame], poses["guides"][frame], out=deformed)
        if dodge:
            dodge.apply(deformed, out=bent, collider=poses["colliders"][frame], skin=poses["skin"][frame])

    def copy(frame: int) -> None:
        for name, buffer in inputs.items():
            np.copyto(buffer, poses[name][frame])
        np.copyto(copied, deformed)

    times = np.array([[milliseconds(work, frame) for work in (through_hydra, directly, copy)] for frame in frames])
    hydra, library, copying = times[2:].T
    return [float(np.median(column)) for column in (hydra, library, hydra - library, copying)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--curves", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--frames", type=int, default=100, help="default: %(default)s")
    arguments = parser.parse_args()
    Work.SetConcurrencyLimit(1)
    print(f"{'ms a frame':18}   Hydra library   share    copy  share / copy")
    for name, case in CASES.items():
        with sinew.Context(threads=1):
            figures = measure(arguments.curves, arguments.frames, *case)
        print(f"{name:18}", *(f"{figure:7.2f}" for figure in figures), f"{figures[2] / figures[3]:13.2f}")


if __name__ == "__main__":
    main()
