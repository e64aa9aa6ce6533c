"""Drops a sheet and carries a hair on it. Prints the versions of glibc and NumPy."""

import os

import numpy as np

import sinew

sheet = sinew.Geometry.mesh([[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]], [4], [0, 1, 2, 3])
hair = sinew.Geometry.curves([[0.4, 0, 0.5], [0.4, 0.1, 0.5]], [2])
guide = sinew.Geometry.curves([[0.5, 0, 0.5], [0.5, 0.1, 0.5]], [2])

cloth = sinew.cloth(sheet)
simulation = sinew.Simulation([cloth])
for _ in range(6):
    simulation.step(1 / 24)
fall = np.mean(cloth.points - sheet.points, axis=0)
assert fall[1] < -0.01

carried = sinew.GuideDeform(hair, sheet, guide).apply(cloth.points, guide.points + fall)
np.testing.assert_allclose(carried, hair.points + fall, atol=1e-3)
print(os.confstr("CS_GNU_LIBC_VERSION"), "numpy", np.__version__)
