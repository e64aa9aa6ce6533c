"""Tells each scene's player of new frames, edits, undo and new files."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import bpy
from bpy.app.handlers import persistent

from . import modifier
from .clock import OutOfTime
from .plan import read_plan
from .player import Player

#: How long catching up may hold the interface at a time.
SLICE_SECONDS = 0.25


@dataclass
class Follower:
    player: Player
    #: Of the last evaluation. A render's can differ from the viewport's, in its subdivision for one.
    mode: str = "VIEWPORT"
    are_settings_new: bool = False
    is_behind: bool = False


_followers: dict[int, Follower] = {}
_busy: set[int] = set()


def follower(scene: bpy.types.Scene) -> Follower | None:
    return _followers.get(scene.session_uid)


def reset(scene: bpy.types.Scene) -> None:
    _followers.pop(scene.session_uid, None)
    settings_edited(scene)


def settings_edited(scene: bpy.types.Scene) -> None:
    modifier.synchronise(scene, read_plan(scene))
    if known := follower(scene):
        known.are_settings_new = known.player.must_look = known.player.is_outdated = True


@contextlib.contextmanager
def _following(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> Iterator[Follower | None]:
    """Gives nothing if there is nothing to do. A player's own evaluations call the handlers too."""
    key = scene.session_uid
    if key in _busy:
        yield None
        return
    _busy.add(key)
    try:
        yield _ready_follower(scene, depsgraph)
    finally:
        _busy.remove(key)


def _ready_follower(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> Follower | None:
    plan, known = read_plan(scene), follower(scene)
    if known is None and not plan.moved:
        return None
    if known is None or known.player.plan != plan:
        known = _followers.setdefault(scene.session_uid, Follower(Player(plan)))
        known.player.plan = plan
        known.are_settings_new = known.player.must_look = True
        if depsgraph.mode == "VIEWPORT":
            modifier.synchronise(scene, plan)
            depsgraph.update()
    edited = [
        each for each in map(bpy.data.objects.get, plan.involved) if each.mode in ("EDIT", "SCULPT", "SCULPT_CURVES")
    ]
    if edited and depsgraph.mode == "VIEWPORT":
        # Strokes must show, and a mesh in edit mode has no attributes to read.
        for each in edited:
            modifier.clear(each)
        known.player.must_look = known.player.is_outdated = True
        return None
    return known


def follow_frame(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph, seconds: float) -> None:
    with _following(scene, depsgraph) as known:
        if known is None:
            return
        known.player.must_look |= known.mode != depsgraph.mode
        known.mode, known.are_settings_new, known.is_behind = depsgraph.mode, False, False
        try:
            known.player.play(scene, depsgraph, seconds)
        except OutOfTime:
            known.is_behind = True
            _catch_up_soon()


def _catch_up_soon() -> None:
    if not bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.register(catch_up)


def catch_up() -> float | None:
    """A timer, which runs until the scene has reached its frame."""
    scene, known = bpy.context.scene, follower(bpy.context.scene)
    if bpy.app.is_job_running("RENDER") or known is None or not known.is_behind:
        return None
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return 0.01


@persistent
def _frame_changed(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    is_watched = depsgraph.mode == "VIEWPORT" and not bpy.app.background
    follow_frame(scene, depsgraph, SLICE_SECONDS if is_watched else math.inf)


@persistent
def _scene_updated(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if scene.session_uid in _busy or depsgraph.mode != "VIEWPORT":
        return
    changed = {
        update.id.original.name
        for update in depsgraph.updates
        if isinstance(update.id, bpy.types.Object) and (update.is_updated_geometry or update.is_updated_transform)
    }
    are_keys_new = depsgraph.id_type_updated("ACTION")
    with _following(scene, depsgraph) as known:
        if known is None:
            return
        player = known.player
        if known.mode != "VIEWPORT" and not known.are_settings_new:
            # The points that a render wrote are no edit.
            known.mode, player.must_look = "VIEWPORT", True
        elif known.are_settings_new or changed & player.plan.involved:
            player.is_outdated |= are_keys_new or bool(changed & player.plan.simulated)
            player.follow_edit(scene, depsgraph, known.are_settings_new)
            player.must_look, known.are_settings_new, known.is_behind = True, False, False
            # Here, where the handler is not called again for it.
            depsgraph.update()


@persistent
def _undone(*_: object) -> None:
    for known in _followers.values():
        known.are_settings_new = known.player.must_look = known.player.is_outdated = True


@persistent
def _closing(*_: object) -> None:
    _followers.clear()


_HANDLERS = {
    "frame_change_post": _frame_changed,
    "depsgraph_update_post": _scene_updated,
    "undo_post": _undone,
    "redo_post": _undone,
    "load_pre": _closing,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    if bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.unregister(catch_up)
    _closing()
