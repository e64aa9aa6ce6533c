"""The files that a shot writes."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from .._library import Error
from .nodes import Node
from .scene import Scene
from .store import WORK_FOLDER


def capture_file(scene: Scene, node: Node) -> Path:
    return scene.shot.output / f"{node.name}.capture"


def history_file(scene: Scene, node: Node, frame: int) -> Path:
    return scene.shot.output / f"{node.name}.history" / f"{node.name}.{frame:04d}.history"


def drop_stale_histories(scene: Scene, node: Node) -> None:
    """Each is written as its frame is made, so a run with other settings may have left any of them."""
    folder, fingerprint = history_file(scene, node, 0).parent, scene.fingerprint(node.name)
    mark = folder / ".fingerprint"
    if not mark.exists() or mark.read_text() != fingerprint:
        folder.mkdir(parents=True, exist_ok=True)
        for file in folder.glob(f"{node.name}.*.history"):
            file.unlink()
        mark.write_text(fingerprint)


def check_outputs(scene: Scene) -> None:
    shot, written = scene.shot, []
    for node in shot.nodes.values():
        written += [shot.output / f"{node.name}.usdc", shot.output / WORK_FOLDER / node.name] * shot.is_cached(node)
        written += [capture_file(scene, node)] * node.writes_capture
        written += [history_file(scene, node, 0).parent] * node.writes_history
    refuse_inputs(written, scene.files)
    for node in filter(shot.is_cached, shot.nodes.values()):
        with scene.about(node):
            scene.store(node.name)


def refuse_inputs(written: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Fails if one of the files or folders to write is or holds an input, by whatever name."""
    taken = {_identity(place): file for file in inputs for place in (file, *file.resolve().parents) if place.exists()}
    for path in written:
        if path.exists() and _identity(path) in taken:
            raise Error(f"writing {path} would overwrite the input {taken[_identity(path)]}; choose another name")


def _identity(path: Path) -> tuple[int, int]:
    state = path.stat()
    return state.st_dev, state.st_ino
