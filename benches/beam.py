"""Time the beam on one and two threads and, side by side, in a reference solver."""

from __future__ import annotations

import argparse
import ctypes
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sinew
from beam_scene import DENSITY, FRAME_TIME, FRAMES, POISSON, TRUE_PEAK, YOUNG, beam, peak_drop, simulate

History = list[NDArray[np.floating]]

ROUNDS = 7
#: Explicit FEM diverges on this beam at 220.
REFERENCE_SUBSTEPS = 250
REFERENCE_HELP = """a C++ file of explicit FEM in doubles, with Z up, that exports advance(point_count, points,
velocities, inverse_masses, tet_count, tets, gradient_dot_products, volumes, mu, lambda, dt, steps)"""


def in_sinew(geometry: sinew.Geometry, threads: int, bits: int = 512) -> History:
    with sinew.Context(threads=threads, max_vector_bits=bits):
        return simulate(geometry)


def in_reference(geometry: sinew.Geometry, library: ctypes.CDLL) -> History:
    points, tets = geometry.points.copy(), geometry.indices.reshape(-1, 4)
    edges = points[tets[:, 1:]] - points[tets[:, :1]]
    volumes, dots = np.linalg.det(edges) / 6, np.linalg.inv(edges @ edges.transpose(0, 2, 1))
    inverse_masses = np.where(
        geometry.point_attrs["pin"], 0, 4 / (DENSITY * np.bincount(tets.ravel(), np.repeat(volumes, 4)))
    )
    shear = YOUNG / (2 + 2 * POISSON)
    numbers = [
        ctypes.c_double(value)
        for value in (shear, 2 * shear * POISSON / (1 - 2 * POISSON), FRAME_TIME / REFERENCE_SUBSTEPS)
    ]
    velocities, history = np.zeros_like(points), []
    for _ in range(FRAMES):
        particles, elements = (
            (points.ctypes, velocities.ctypes, inverse_masses.ctypes),
            (tets.ctypes, dots.ctypes, volumes.ctypes),
        )
        library.advance(len(points), *particles, len(tets), *elements, *numbers, REFERENCE_SUBSTEPS)
        history.append(points.copy())
    return history


def compile_reference(source: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/reference.so"
        subprocess.run(["g++", "-O3", "-march=native", "-fPIC", "-shared", source, "-o", library], check=True)
        return ctypes.CDLL(library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help=REFERENCE_HELP)
    source, geometry = parser.parse_args().reference, beam()
    runs: dict[str, Callable[[], History]] = {
        "1 thread": partial(in_sinew, geometry, threads=1),
        "2 threads": partial(in_sinew, geometry, threads=2),
        "1 thread, AVX2": partial(in_sinew, geometry, threads=1, bits=256),
    }
    if source:
        runs["reference"] = partial(in_reference, geometry, compile_reference(source))
    # The runs take turns, so that a change in the machine's load meets them all.
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in runs}
    results = {}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            wall, cpu = time.perf_counter(), time.process_time()
            results[name] = run()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))

    print(f"beam of {len(geometry.counts)} tetrahedra, set-up included, median of {ROUNDS}; true peak {TRUE_PEAK} m")
    print(
        f"{'':16}{'wall ms/frame':>14}{'CPU ms/frame':>14}{'wall ratio':>12}{'CPU ratio':>11}{'peak m':>9}  same bits"
    )
    for name, history in results.items():
        wall, cpu = 1000 * np.median(times[name], axis=0) / FRAMES
        wall_ratio, cpu_ratio = np.median(np.divide(times[name], times["1 thread"]), axis=0)
        same = np.array_equal(history, results["1 thread"])
        figures = f"{wall:14.1f}{cpu:14.1f}{wall_ratio:12.3f}{cpu_ratio:11.2f}{peak_drop(geometry, history):9.4f}"
        print(f"{name:16}{figures}  {same}")


if __name__ == "__main__":
    main()
