"""The longest that each call goes without asking whether it is cancelled, and how set-up grows with the input."""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

import hair_scene
import sinew
from demo import limb
from demo.garments import square

T = TypeVar("T")
questions: list[float] = []


def timed(name: str, size: int, call: Callable[[], T]) -> T:
    questions[:] = [time.monotonic()]
    result = call()
    times = np.array([*questions, time.monotonic()])
    longest = int(np.diff(times).argmax())
    total, gap = times[-1] - times[0], times[longest + 1] - times[longest]
    print(f"  {name}: {total:.2f} s, {1e9 * total / size:.0f} ns each, deaf for {1000 * gap:.0f} ms")
    return result


def simulate(size: int, layers: list[sinew.Layer], colliders: list[sinew.Collider]) -> None:
    simulation = timed("simulation", size, lambda: sinew.Simulation(layers, colliders))
    timed("step", size, lambda: simulation.step(1 / 96))


def flesh(scale: int) -> None:
    """At a scale of 1, 250,000 tetrahedra in all. Each call's time is divided by that."""
    anatomy, size = limb.generate(), 250_000 * scale
    bones, cube, square = sinew.Collider(anatomy.bones), scale ** (-1 / 3), scale ** (-1 / 2)
    muscles = timed("muscle", size, lambda: sinew.muscle_solidify(anatomy.muscles, bones, element_size=0.0055 * cube))
    tissue = timed(
        "tissue", size, lambda: sinew.tissue_solidify(anatomy.body, [muscles, bones], element_size=0.0055 * cube)
    )
    skin = timed("skin", size, lambda: sinew.skin_solidify(anatomy.body, tissue, element_size=0.004 * square))
    simulate(size, [muscles, tissue, skin], [])


def cloth(scale: int) -> None:
    """16,000 points on a ball."""
    sheet, ball = square(round(128 * scale**0.5), 0.251), sinew.Collider(limb.tube(0.25 * limb.ball_rings(64)))
    simulate(len(sheet.points), [timed("cloth", len(sheet.points), lambda: sinew.cloth(sheet))], [ball])


def hair(scale: int) -> None:
    """100,000 curves of 16 points."""
    curves, skin, guides = hair_scene.hair(100_000 * scale), hair_scene.skin(), hair_scene.hair(2000 * scale, 1)
    size, shape = len(curves.points), hair_scene.ellipsoid(round(40 * scale**0.5))
    for method in "barycentric", "per_point":
        timed(method, size, lambda: sinew.GuideDeform(curves, skin, guides, method=method))  # noqa: B023
    collider = timed("collider", len(shape.points), lambda: sinew.Collider(shape))
    dodge = timed("dodge", size, lambda: sinew.Dodge(curves, collider, skin))
    timed("bend", size, lambda: dodge.apply(curves.points))


CASES = {case.__name__: case for case in (flesh, cloth, hair)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", choices=CASES, help="default: each, at 1 and 10, in a process of its own")
    parser.add_argument("scale", nargs="?", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.case is None:
        for words in ([case, scale] for case in CASES for scale in ("1", "10")):
            subprocess.run([sys.executable, __file__, *words], check=True)
    else:
        print(f"{arguments.case} x {arguments.scale}")
        with sinew.Context(threads=1, cancel=lambda: questions.append(time.monotonic())):
            CASES[arguments.case](arguments.scale)
        print(f"  peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")
