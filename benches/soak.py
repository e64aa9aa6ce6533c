"""A limb through thousands of frames of random motion: its memory, and how far it ends from where it began."""

import argparse
import itertools
import resource
from pathlib import Path

import numpy as np

import sinew
from demo import limb
from demo.anatomy import FPS, from_folder

RESTING_FRAMES, FRAMES_PER_KEY = 48, 12
#: The frames of the curl that go from straight to fully bent.
STRAIGHT, BENT = 1, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--anatomy", type=Path, help="a folder with muscles.obj, skin.obj and bones_curl.usdc")
    parser.add_argument("--frames", type=int, default=2000)
    arguments = parser.parse_args()
    anatomy = from_folder(arguments.anatomy) if arguments.anatomy else limb.generate()
    curl = [np.array(anatomy.pose(frame)) for frame in range(STRAIGHT, BENT + 1)]
    bones = sinew.Collider(anatomy.bones)
    muscles = sinew.muscle_solidify(anatomy.muscles, bones)
    tissue = sinew.tissue_solidify(anatomy.body, [muscles, bones])
    skin = sinew.skin_solidify(anatomy.body, tissue)
    simulation, centre = sinew.Simulation([muscles, tissue, skin]), anatomy.bones.points.mean(0)

    def step(bend: float, yaw: float, lean: float, x: float, y: float, z: float, tension: float) -> None:
        """Each is from 0 to 1."""
        index, share = divmod(bend * (len(curl) - 1.001), 1)
        points = (1 - share) * curl[int(index)] + share * curl[int(index) + 1] - centre
        for (first, second), angle in ((0, 2), 1.2 * yaw), ((0, 1), 0.8 * lean):
            turned = (points[:, first] + 1j * points[:, second]) * np.exp(1j * angle)
            points[:, first], points[:, second] = turned.real, turned.imag
        bones.move(points + centre + 0.3 * np.array([x, y, z]))
        muscles.set(muscletension=0.5 * tension)
        simulation.step(1 / FPS)

    def rested() -> list[np.typing.NDArray[np.floating]]:
        for _ in range(RESTING_FRAMES):
            step(*[0.0] * 7)
        return [layer.points for layer in (muscles, tissue, skin)]

    start, quarter = rested(), arguments.frames // 4 // FRAMES_PER_KEY + 1
    random = np.random.default_rng(0)
    for part in range(1, 5):
        keys = np.vstack([np.zeros(7), random.uniform(0, 1, (quarter - 1, 7)), np.zeros(7)])
        for before, after in itertools.pairwise(keys):
            for share in np.arange(1, FRAMES_PER_KEY + 1) / FRAMES_PER_KEY:
                step(*(before + (after - before) * share * share * (3 - 2 * share)))
        gaps = [1000 * np.linalg.norm(now - then, axis=1) for now, then in zip(rested(), start, strict=True)]
        drift = ", ".join(f"{np.sqrt(np.mean(gap**2)):.3f} ({gap.max():.2f})" for gap in gaps)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        frames = part * quarter * FRAMES_PER_KEY
        print(
            f"{frames} frames: peak {peak:.0f} MB; muscle, tissue and skin are off by mm RMS (at most): {drift}",
            flush=True,
        )


if __name__ == "__main__":
    main()
