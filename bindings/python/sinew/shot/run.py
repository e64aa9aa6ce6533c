"""Runs a shot stage by stage, and makes only the frames that are missing."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from .._library import Error
from ..files.cache import Cache
from .document import Stage
from .nodes import Node
from .outputs import capture_file, drop_stale_histories, history_file
from .scene import Scene
from .store import WORK_FOLDER, replacing
from .table import within
from .workers import Deforming, Dodging, Pass, worker

#: The most work that a kill can cost, unless one frame takes longer.
_SECONDS_BETWEEN_STATES = 2.0


@dataclass
class Runner:
    scene: Scene
    #: Raises if the run is to stop.
    check_stop: Callable[[], None]
    say: Callable[[str], None]

    def run(self, frames: range, only: list[str], publishes: bool = True) -> None:
        """`only` names the systems to run, or is empty for all."""
        shot, start = self.scene.shot, self.scene.frames[0]
        if frames[0] not in self.scene.frames or frames[-1] not in self.scene.frames:
            raise Error(
                f"{shot.file} has the frames {start} to {self.scene.frames[-1]}, not {frames[0]} to {frames[-1]}"
            )
        chosen = [stage for stage in shot.stages if not only or set(stage.nodes) & set(map(shot.node, only))]
        for name in only:
            if not any(shot.node(name) in stage.nodes for stage in chosen):
                raise Error(f"{shot.node(name)} is not a system, so it cannot be run")
        if not chosen:
            raise Error(f"{shot.file} has no system to run; add a table such as [cloth.name]")
        ordered = [stage for stage in chosen if stage.is_ordered]
        from_start = {*ordered, *(below for stage in ordered for below in shot.below(stage))}
        for stage in chosen:
            self._stage(stage, range(start, frames.stop) if stage in from_start else frames, publishes)

    def _stage(self, stage: Stage, frames: range, publishes: bool) -> None:
        scene, first = self.scene, stage.nodes[0]
        cached = [node for node in stage.nodes if scene.shot.is_cached(node)]
        if first.writes_history:
            drop_stale_histories(scene, first)
        done = [scene.store(node.name).frames for node in cached]
        missing = [
            frame
            for frame in frames
            if any(frame not in own for own in done)
            or (first.writes_history and not history_file(scene, first, frame).exists())
        ]
        summary = self._make(stage, missing) if missing else "up to date"
        began = time.perf_counter()
        if publishes and first.writes_capture:
            with scene.about(first), replacing(capture_file(scene, first), scene.shot.output / WORK_FOLDER) as stream:
                stream.write(scene.deform(first).save())
            self.say(f"{stage.name}: wrote {capture_file(scene, first)}")
        for node in cached if publishes else ():
            with scene.about(node):
                self._publish(node)
        if cached:
            files = ", ".join(str(scene.store(node.name).file) for node in cached)
            self.say(f"{stage.name}: {summary}" + f", cache {time.perf_counter() - began:.2f} s: {files}" * publishes)

    def _make(self, stage: Stage, missing: list[int]) -> str:
        scene, first, began = self.scene, stage.nodes[0], time.perf_counter()
        maker, folder = worker(scene, stage), scene.store(first.name).folder
        if stage.is_ordered and not isinstance(maker, Deforming):
            missing = list(range(self._resume(maker, folder, missing[0]), missing[-1] + 1))
        warned, ready = maker.warnings, time.perf_counter()
        for line in warned:
            self.say(f"warning: {line}")
        saved = ready
        for frame in tqdm(missing, stage.name, unit="frame", leave=False, disable=None):
            self.check_stop()
            with scene.about(first), within(f"frame {frame}"):
                made = maker.make(frame)
            if first.writes_history and isinstance(maker, Dodging):
                with replacing(history_file(scene, first, frame), folder) as stream:
                    stream.write(maker.save())
            for name, points in made.items():
                scene.store(name).write(frame, points)
            is_due = frame == missing[-1] or time.perf_counter() - saved > _SECONDS_BETWEEN_STATES
            if is_due and stage.is_ordered and not isinstance(maker, Deforming):
                _keep_state(maker, folder, frame)
                saved = time.perf_counter()
        for line in maker.warnings:
            if line not in warned:
                self.say(f"warning: {line}")
        each = 1000 * (time.perf_counter() - ready) / len(missing)
        return f"set-up {ready - began:.2f} s, {len(missing)} frames of {each:.1f} ms"

    def _resume(self, maker: Pass | Dodging, folder: Path, wanted: int) -> int:
        """Returns the frame to go on with."""
        for frame in sorted((int(file.stem) for file in folder.glob("*.state")), reverse=True):
            # A state that was damaged only costs time.
            with contextlib.suppress(Error):
                if frame < wanted:
                    maker.restore((folder / f"{frame}.state").read_bytes())
                    return frame + 1
        return self.scene.frames[0]

    def _publish(self, node: Node) -> None:
        scene, name = self.scene, node.name
        store = scene.store(name)

        def open_cache(metadata: dict[str, str]) -> Cache:
            return Cache(
                store.file,
                scene.rest(name),
                scene.look(name),
                name=name,
                fps=scene.fps,
                up=scene.shot.up,
                width=scene.width(name),
                origin=store.origin,
                metadata=metadata,
                scratch=store.folder,
            )

        store.publish(open_cache, self.check_stop)


def _keep_state(maker: Pass | Dodging, folder: Path, frame: int) -> None:
    older = [file for file in folder.glob("*.state") if file.stem != str(frame)]
    with replacing(folder / f"{frame}.state", folder) as stream:
        stream.write(maker.save())
    for file in older:
        file.unlink()
