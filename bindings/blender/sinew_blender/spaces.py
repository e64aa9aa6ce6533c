"""Points with the transform that places them, so that a large groom is transformed only if it must be."""

from typing import Any, NamedTuple

import numpy as np

import sinew

Array = np.typing.NDArray[Any]
WORLD = np.eye(4)
#: Blender's matrices have single precision.
_ROUNDING = 1e-6


class Placed(NamedTuple):
    points: Array
    #: To the world, for columns.
    matrix: Array

    def seen_from(self, space: Array) -> Array:
        matrix = np.linalg.solve(space, self.matrix)
        is_linear = np.abs(matrix[:3, 3]).max() < _ROUNDING**2
        if not is_linear:
            return np.asarray(self.points @ matrix[:3, :3].T + matrix[:3, 3])
        if np.abs(matrix - WORLD).max() < _ROUNDING:
            return self.points
        return np.asarray(self.points @ matrix[:3, :3].T.astype(self.points.dtype))


def checked_matrix(matrix: object, name: str) -> Array:
    array = np.array(matrix, np.float64)
    if not abs(np.linalg.det(array)) > 0:
        raise sinew.Error(f"'{name}' is scaled to nothing")
    return array


def rigid_part(matrix: Array) -> Array:
    """The object's space without its scale: lengths in it are the scene's."""
    turn, rest = np.linalg.qr(matrix[:3, :3])
    turn *= np.sign(np.diag(rest))
    turn[:, 2] *= np.sign(np.linalg.det(turn))
    rigid = matrix.copy()
    rigid[:3, :3] = turn
    return rigid
