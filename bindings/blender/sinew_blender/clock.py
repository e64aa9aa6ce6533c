"""Evaluating other frames than the one that Blender is at."""

import math
import time

import bpy


class OutOfTime(Exception):
    """Catching up has held the interface for long enough, and goes on later."""


class Clock:
    """Leaving its block returns to the frame that it started at."""

    def __init__(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, seconds: float = math.inf) -> None:
        self._scene, self._depsgraph = scene, depsgraph
        self._home = scene.frame_current, scene.frame_subframe
        self.home: float = sum(self._home)
        self.now, self._seconds, self._deadline = self.home, seconds, math.inf

    def __enter__(self) -> "Clock":
        return self

    def __exit__(self, *exception: object) -> None:
        self.visit(self.home)

    def visit(self, frame: float) -> None:
        if frame != self.now:
            whole = math.floor(frame)
            place = self._home if frame == self.home else (whole, frame - whole)
            self._scene.frame_current, self._scene.frame_subframe = place
            self._depsgraph.update()
            self.now = frame

    def check_time(self) -> None:
        """Before each frame of catching up. The time counts from the first, so each try gets further."""
        if time.monotonic() > self._deadline:
            raise OutOfTime
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
