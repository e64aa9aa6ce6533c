"""What the demo runs on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sinew

Array = NDArray[np.floating]

FRAMES = range(1, 49)
FPS = 24
COLOURS = {
    "bones": (0.8, 0.76, 0.62),
    "muscles": (0.5, 0.07, 0.06),
    "skin": (0.62, 0.38, 0.27),
    "fur": (0.55, 0.3, 0.1),
    "strap": (0.02, 0.1, 0.3),
}


@dataclass(frozen=True)
class Anatomy:
    """A limb that hangs down the Y axis, in metres."""

    bones: sinew.Geometry
    muscles: sinew.Geometry
    body: sinew.Geometry
    #: The bones' points at a frame.
    pose: Callable[[int], Array]


def from_folder(folder: Path) -> Anatomy:
    """From muscles.obj, skin.obj and the animated bones_curl.usdc."""
    motion = folder / "bones_curl.usdc"
    return Anatomy(
        bones=sinew.read(motion, frame=FRAMES[0]),
        muscles=sinew.read(folder / "muscles.obj"),
        body=sinew.read(folder / "skin.obj"),
        pose=lambda frame: sinew.read(motion, frame=frame).points,
    )
