"""Weigh the three passes: their cost against their bare tetrahedra, and their error against four times the quality."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np

import sinew
from demo import limb
from demo.anatomy import FPS, FRAMES, Anatomy, Array, from_folder

KINDS = ("muscle", "tissue", "skin")
SETTLING_FRAMES = 16


class Passes:
    """Each layer in a simulation of its own, so that it can be timed alone."""

    def __init__(self, anatomy: Anatomy, qualities: tuple[float, ...] = (1, 1, 1)) -> None:
        self.anatomy, self.bones = anatomy, sinew.Collider(anatomy.bones)
        muscles = sinew.muscle_solidify(anatomy.muscles, on=[self.bones], quality=qualities[0])
        tissue = sinew.tissue_solidify(anatomy.body, on=[muscles, self.bones], quality=qualities[1])
        self.layers = [muscles, tissue, sinew.skin_solidify(anatomy.body, on=[tissue], quality=qualities[2])]
        self.simulations = [sinew.Simulation([layer]) for layer in self.layers]

    def step(self, pose: Array) -> list[float]:
        """The seconds that each pass takes."""
        self.bones.move(pose)
        return [timed_step(simulation) for simulation in self.simulations]

    def skins(self) -> Array:
        """The skin once it has sagged, and then in each frame."""
        skins = []
        for frame in [*[FRAMES[0]] * SETTLING_FRAMES, *FRAMES]:
            self.step(self.anatomy.pose(frame))
            skins.append(self.layers[2].points)
        return np.array(skins[SETTLING_FRAMES - 1 :])


def timed_step(simulation: sinew.Simulation) -> float:
    start = time.perf_counter()
    simulation.step(1 / FPS)
    return time.perf_counter() - start


def rms(offsets: Array) -> float:
    return float(np.sqrt(np.mean(np.sum(offsets**2, axis=-1))))


def cost(anatomy: Anatomy) -> None:
    """The bare kernel is a soft body of the same tetrahedra, with no attachment, damping or gravity, in turn."""
    passes = Passes(anatomy)
    # The core is left out, since most of it is pinned and costs nothing.
    solids = [layer.geometry("tissue_solid" if layer.kind == "tissue" else "solid") for layer in passes.layers]
    bare = [sinew.soft_body(solid, damping_ratio=0) for solid in solids]
    bare_simulations = [sinew.Simulation([body], gravity=(0, 0, 0)) for body in bare]
    whole, kernels = np.zeros((2, len(KINDS)))
    for frame in FRAMES:
        whole += passes.step(anatomy.pose(frame))
        for index, (layer, body, simulation) in enumerate(zip(passes.layers, bare, bare_simulations, strict=True)):
            kernels[index] += timed_step(simulation) / body.substeps * layer.substeps
    print(f"{'one thread':12}{'tets':>8}{'substeps':>10}{'ms/frame':>10}{'bare':>8}{'ratio':>8}")
    sizes = [f"{layer.tet_count:8}{layer.substeps:10}" for layer in passes.layers]
    rows = [*zip(KINDS, sizes, whole, kernels, strict=True), ("all", " " * 18, whole.sum(), kernels.sum())]
    for kind, size, own, kernel in rows:
        print(f"{kind:12}{size}{1000 * own / len(FRAMES):10.1f}{1000 * kernel / len(FRAMES):8.1f}{own / kernel:8.2f}")


def error(anatomy: Anatomy) -> None:
    """Of the skin: its RMS distance as a share of its motion, and the change of its RMS sag under gravity."""
    fine = Passes(anatomy, (4, 4, 4)).skins()
    print(f"{'substeps':16}{'motion':>8}{'sag':>8}")
    for qualities in (1, 1, 1), (0.75, 1, 1), (1, 0.75, 1), (1, 1, 0.75), (0.5, 0.5, 0.5), (0.35, 0.35, 0.35):
        passes = Passes(anatomy, qualities)
        skins = passes.skins()
        sag = rms(skins[0] - anatomy.body.points) / rms(fine[0] - anatomy.body.points) - 1
        substeps = str([layer.substeps for layer in passes.layers])
        print(f"{substeps:16}{rms(skins - fine) / rms(fine - fine[0]):8.2%}{sag:+8.1%}")


def throughput(folder: Path) -> None:
    """The whole model sways 10 cm from side to side, and leans 10 degrees, once a second."""
    bones, muscles, body = (sinew.read(folder / f"{name}.obj") for name in ("bones", "muscles", "skin"))
    start = time.perf_counter()
    passes = Passes(Anatomy(bones, muscles, body, lambda _: bones.points))
    built, seconds = time.perf_counter(), 0.0
    for frame in FRAMES:
        sway = (1 - np.cos(2 * np.pi * frame / FPS)) / 2
        cosine, sine = np.cos(np.radians(10) * sway), np.sin(np.radians(10) * sway)
        centred = bones.points - bones.points.mean(0)
        seconds += sum(
            passes.step(
                bones.points
                - centred
                + centred @ [[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]
                + [0.1 * sway, 0, 0]
            )
        )
    tets = sum(layer.tet_count for layer in passes.layers)
    print(f"{tets} tets: built in {built - start:.1f} s, {len(FRAMES) / seconds:.1f} frames a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anatomy", type=Path, help="as for the demo; default: the generated limb")
    parser.add_argument(
        "--large", type=Path, help="a folder with bones.obj, muscles.obj and skin.obj, to time on all cores"
    )
    arguments = parser.parse_args()
    anatomy = from_folder(arguments.anatomy) if arguments.anatomy else limb.generate()
    with sinew.Context(threads=1):
        cost(anatomy)
    error(anatomy)
    if arguments.large:
        throughput(arguments.large)


if __name__ == "__main__":
    main()
