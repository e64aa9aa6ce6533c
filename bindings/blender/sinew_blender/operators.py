"""The buttons: editing lists, baking and resetting."""

import math

import bpy

import sinew

from . import bakes, handlers
from .failure import described


def _entries(operator: bpy.types.Operator, context: bpy.types.Context) -> bpy.types.bpy_prop_collection:
    settings = getattr(context.object.sinew, operator.kind) if operator.kind else context.scene.sinew
    return getattr(settings, operator.entries)


def _list_properties() -> dict[str, object]:
    """`kind` names a system of the active object, or is empty for the scene. `entries` names a list of it."""
    return {name: bpy.props.StringProperty(options={"HIDDEN"}) for name in ("kind", "entries")}


class SINEW_OT_add(bpy.types.Operator):
    """Add an entry or, to a list of objects, the other selected ones"""

    bl_idname, bl_label, bl_options = "sinew.add", "Add", {"UNDO", "INTERNAL"}
    __annotations__ = _list_properties()

    def execute(self, context: bpy.types.Context) -> set[str]:
        entries = _entries(self, context)
        if self.entries in ("maps", "parts"):
            entries.add()
        else:
            taken = {entry.object for entry in entries} | {context.object if self.kind else None}
            for each in [each for each in context.selected_objects if each not in taken] or [None]:
                entries.add().object = each
        handlers.settings_edited(context.scene)
        return {"FINISHED"}


class SINEW_OT_remove(bpy.types.Operator):
    """Remove this entry"""

    bl_idname, bl_label, bl_options = "sinew.remove", "Remove", {"UNDO", "INTERNAL"}
    __annotations__ = _list_properties() | {"index": bpy.props.IntProperty(options={"HIDDEN"})}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self.entries == "parts":
            _entries(self, context)[self.index].is_removed = True
        else:
            _entries(self, context).remove(self.index)
        handlers.settings_edited(context.scene)
        return {"FINISHED"}


class SINEW_OT_reset(bpy.types.Operator):
    """Forget all frames, and play from the start again"""

    bl_idname, bl_label = "sinew.reset", "Reset"

    def execute(self, context: bpy.types.Context) -> set[str]:
        handlers.reset(context.scene)
        context.scene.frame_set(context.scene.frame_current)
        return {"FINISHED"}


class SINEW_OT_free_bake(bpy.types.Operator):
    """Delete the baked frames, and simulate again"""

    bl_idname, bl_label = "sinew.free_bake", "Free Bake"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.sinew.bake)

    def execute(self, context: bpy.types.Context) -> set[str]:
        bakes.free(context.scene)
        return {"FINISHED"}


class SINEW_OT_bake(bpy.types.Operator):
    """Simulate to the scene's end, and keep the frames beside the file. Esc cancels"""

    bl_idname, bl_label = "sinew.bake", "Bake"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not context.scene.sinew.bake

    def execute(self, context: bpy.types.Context) -> set[str]:
        result = self._begin(context)
        while result == {"RUNNING_MODAL"}:
            result = self._advance(context)
        return result

    def invoke(self, context: bpy.types.Context, _: bpy.types.Event) -> set[str]:
        if (result := self._begin(context)) == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        """Takes all events, so that nothing is edited meanwhile."""
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        return self._advance(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._baking.close()
        if self._timer is not None:
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)
        context.window_manager.progress_end()
        context.scene.frame_set(self._home)

    def _begin(self, context: bpy.types.Context) -> set[str]:
        scene = context.scene
        try:
            self._baking = bakes.Baking(scene)
        except (sinew.Error, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        first = math.floor(scene.sinew.timeline.start_frame)
        self._frames = range(first, max(first, scene.frame_end) + 1)
        self._done, self._home, self._timer = 0, scene.frame_current, None
        handlers.settings_edited(scene)
        context.window_manager.progress_begin(0, len(self._frames))
        return {"RUNNING_MODAL"}

    def _advance(self, context: bpy.types.Context) -> set[str]:
        try:
            self._bake_frame(context, self._frames[self._done])
            self._done += 1
            if self._done == len(self._frames):
                self._baking.finish(context.scene)
                self.cancel(context)
                return {"FINISHED"}
        except (sinew.Error, OSError) as error:
            self.cancel(context)
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.progress_update(self._done)
        if self._timer is not None:
            context.workspace.status_text_set(f"Sinew: baked {self._done} of {len(self._frames)} frames. Esc cancels")
        return {"RUNNING_MODAL"}

    def _bake_frame(self, context: bpy.types.Context, frame: int) -> None:
        context.scene.frame_set(frame)
        known = handlers.follower(context.scene)
        for key, message in known.player.errors.items() if known else ():
            raise sinew.Error(described(key, message))
        names = known.player.has_history if known else set()
        if known is None or not names:
            raise sinew.Error("nothing here depends on earlier frames, so there is nothing to bake")
        if known.player.must_look:
            raise sinew.Error("an object is in edit or sculpt mode; leave that first")
        depsgraph = context.evaluated_depsgraph_get()
        self._baking.add(frame, {name: known.player.local_points(name, depsgraph) for name in sorted(names)})


CLASSES = SINEW_OT_add, SINEW_OT_remove, SINEW_OT_reset, SINEW_OT_free_bake, SINEW_OT_bake
