"""A system's frames on disk: one file each while they are made, and then its USD cache."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .._arrays import Points
from .._library import Error
from ..files import Source, open_source
from ..files.cache import Cache

WORK_FOLDER = ".sinew"


@contextlib.contextmanager
def replacing(file: Path, scratch: Path) -> Iterator[BinaryIO]:
    """The file appears whole or not at all. What a kill leaves behind is in `scratch`."""
    draft = scratch / f"{uuid.uuid4().hex}.draft"
    for folder in file.parent, scratch:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as stream:
            yield stream
        os.replace(draft, file)  # noqa: PTH105
    finally:
        draft.unlink(missing_ok=True)


class Store:
    """Only frames that were made with this `fingerprint` count. All have the cache's precision, whoever reads them."""

    def __init__(self, output: Path, name: str, fingerprint: str, origin: Points, up: str) -> None:
        self.file, self.folder = output / f"{name}.usdc", output / WORK_FOLDER / name / fingerprint
        self.fingerprint, self.origin, self._name, self._up = fingerprint, origin, name, up
        self._open()

    def _open(self) -> None:
        self._cache: Source | None = None
        self._cached: set[int] = set()
        if self.file.exists():
            try:
                cache = open_source(self.file, up=self._up)
            except Error:
                cache = None
            if cache is None or "sinew_fingerprint" not in cache.metadata:
                raise Error(f"{self.file} is not a cache that Sinew wrote; move it, or choose another 'output'")
            if cache.metadata["sinew_fingerprint"] == self.fingerprint:
                self._cache, self._cached = cache, set(json.loads(cache.metadata["sinew_frames"]))

    def _waiting(self) -> set[int]:
        return {int(file.stem) for file in self.folder.glob("*.npy")}

    @property
    def frames(self) -> set[int]:
        return self._cached | self._waiting()

    def write(self, frame: int, points: Points) -> None:
        with replacing(self.folder / f"{frame}.npy", self.folder) as stream:
            np.save(stream, (points - self.origin if self.origin.any() else points).astype(np.float32, copy=False))

    def read(self, frame: int) -> Points:
        file = self.folder / f"{frame}.npy"
        if self._cache is not None and frame in self._cached:
            return self._cache.points(frame).astype(np.float64 if self.origin.any() else np.float32, copy=False)
        try:
            points: Points = np.load(file)
        except FileNotFoundError:
            raise Error(f"'{self._name}' has no frame {frame} for the shot as it is now; run that first") from None
        except (ValueError, EOFError):
            # A power cut can leave a file that was never written out.
            file.unlink()
            raise Error(f"frame {frame} of '{self._name}' was damaged; run the shot again to make it anew") from None
        return points + self.origin if self.origin.any() else points

    def publish(self, open_cache: Callable[[dict[str, str]], Cache], before_frame: Callable[[], None]) -> None:
        """Moves the waiting frames into the cache, which `open_cache` makes with its metadata."""
        if not self._waiting():
            return
        frames = sorted(self.frames)
        with open_cache({"sinew_fingerprint": self.fingerprint, "sinew_frames": json.dumps(frames)}) as cache:
            for frame in frames:
                before_frame()
                cache.write(frame, self.read(frame))
            # Windows cannot replace a file that is open.
            self._cache = None
        self._open()
        for entry in [*self.folder.parent.iterdir(), *self.folder.iterdir()]:
            if entry != self.folder and entry.suffix != ".state":
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
