"""What every format offers, and the rules that the formats share."""

from __future__ import annotations

import difflib
import fnmatch
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._arrays import Points
from .._library import Error
from ..geometry import Geometry
from .look import Look

#: 4 by 4, for row vectors, as in USD.
Matrix: TypeAlias = NDArray[np.float64]

_Z_UP_TO_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


class Source(ABC):
    """Geometry in a file, read one frame at a time. `open_source` makes one."""

    #: None if nothing in the selection is animated.
    frames: range | None = None
    #: Time codes per second of an animated USD stage.
    fps: float | None = None
    #: Every USD layer and clip, or every file of a sequence.
    files: list[Path]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.metadata: dict[str, str] = {}

    def geometry(self, frame: float | None = None) -> Geometry:
        """With parts and painted attributes, at `frame` or else the first."""
        with naming(self.path):
            return self._geometry(None if frame is None else check_frame(frame))

    def points(self, frame: float) -> Points:
        """The points of `geometry()` at a frame. The array may be read-only."""
        with naming(self.path):
            return self._points(check_frame(frame))

    def rest_points(self) -> Points | None:
        """The unposed shape, if the file has one apart from its frames."""
        return None

    @property
    @abstractmethod
    def look(self) -> Look:
        """What a `Cache` keeps of the file."""

    @abstractmethod
    def _geometry(self, frame: float | None) -> Geometry: ...

    @abstractmethod
    def _points(self, frame: float) -> Points: ...


@dataclass(frozen=True)
class Space:
    """The unit (m) and up axis that are wanted, and those that the user says the file has."""

    unit: float
    up: str
    file_unit: float | None
    file_up: str | None

    def matrix(self, stated_unit: float, stated_up: str) -> Matrix:
        turn = _Z_UP_TO_Y_UP if self.up == "y" else _Z_UP_TO_Y_UP.T
        matrix = np.eye(4)
        matrix[:3, :3] = np.eye(3) if (self.file_up or stated_up) == self.up else turn
        matrix[:3, :3] *= (self.file_unit or stated_unit) / self.unit
        return matrix


def transformed(points: Points, matrix: Matrix) -> Points:
    """The same array if nothing moves, else float64."""
    if np.array_equal(matrix, np.eye(4)):
        return points
    moved: Points = points.astype(np.float64) @ np.ascontiguousarray(matrix[:3, :3])
    moved += matrix[3, :3]
    return moved


def check_up(axis: str) -> str:
    if axis.lower() not in ("y", "z"):
        raise Error(f"the up axis is '{axis}'; it must be 'y' or 'z'")
    return axis.lower()


def check_frame(frame: float) -> float:
    if not math.isfinite(frame):
        raise Error(f"the frame is {frame}; it must be a finite number")
    return float(frame)


def matches(name: str, pattern: str) -> bool:
    """Only `*` and `?` are special."""
    return fnmatch.fnmatchcase(name, pattern.replace("[", "[[]"))


def no_match(pattern: str, names: Iterable[str]) -> Error:
    nearest = difflib.get_close_matches(pattern, set(names), n=3, cutoff=0)
    return Error(f"no mesh or curves match '{pattern}'; the nearest are {', '.join(map(repr, nearest))}")


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Puts the file's name before what goes wrong."""
    try:
        yield
    except (Error, OSError) as error:
        raise Error(f"{file}: {error}") from None
