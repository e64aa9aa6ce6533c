"""The panels in the Physics and Scene tabs, drawn from the parameter table."""

import itertools
import textwrap

import bpy

from . import handlers, table
from .failure import SCENE, Key
from .plan import enabled_kinds

_COLUMNS = 56
_MOST_WARNINGS = 8


def _message(layout: bpy.types.UILayout, text: str, icon: str) -> None:
    column = layout.box().column(align=True)
    column.alert = icon == "CANCEL"
    for index, line in enumerate(textwrap.wrap(text, _COLUMNS)):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def _errors(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    """Those of all objects, since one system's failure leaves others without their input."""
    known = handlers.follower(scene)
    for (name, kind), text in known.player.errors.items() if known else ():
        _message(layout, text if (name, kind) == SCENE else f"{name}, {table.label(kind)}: {text}", "CANCEL")
    if known and known.is_behind:
        _message(layout, "Simulating up to this frame", "TIME")
    elif known and known.player.is_outdated and known.player.plan.layers and not scene.sinew.bake:
        _message(layout, "Edited: change the frame to simulate again", "INFO")


def _warnings(layout: bpy.types.UILayout, scene: bpy.types.Scene, key: Key) -> None:
    known = handlers.follower(scene)
    if lines := known.player.warnings(key) if known else []:
        header, body = layout.panel(f"sinew_{key[1]}_warnings", default_closed=len(lines) > _MOST_WARNINGS)
        header.label(text=f"Warnings: {len(lines)}", icon="ERROR")
        for line in lines if body else ():
            _message(body, line, "NONE")


def _section(layout: bpy.types.UILayout, name: str, text: str, is_closed: bool) -> bpy.types.UILayout | None:
    header, body = layout.panel(f"sinew_{name}_{text}", default_closed=is_closed)
    header.label(text=text)
    return body


def _parameters(layout: bpy.types.UILayout, group: bpy.types.PropertyGroup, kind: str) -> None:
    for index, (section, rows) in enumerate(itertools.groupby(table.parameters(kind), lambda row: row.section)):
        is_collider = kind == "collider"
        if body := _section(layout, kind, "Collider Thickness" if is_collider else section, is_collider or index > 0):
            for row in rows:
                body.prop(group, row.name)


def _list(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup, kind: str, name: str) -> None:
    entries = getattr(settings, name)
    if not (body := _section(layout, kind, settings.bl_rna.properties[name].name, name not in ("on", "colliders"))):
        return
    for index, entry in enumerate(entries):
        if getattr(entry, "is_removed", False):
            continue
        row = body.row(align=True)
        if name == "maps":
            column = row.box().column()
            column.prop(entry, "parameter")
            if settings.id_data.type == "MESH":
                column.prop_search(entry, "group", settings.id_data, "vertex_groups")
            else:
                column.prop(entry, "group", text="Attribute")
            column.prop(entry, "low")
            column.prop(entry, "high")
        else:
            row.use_property_split = False
            for field in ("part", "parameter", "value") if name == "parts" else ("object",):
                row.prop(entry, field, text="")
        button = row.operator("sinew.remove", text="", icon="X")
        button.kind, button.entries, button.index = kind, name, index
    button = body.operator("sinew.add", icon="ADD")
    button.kind, button.entries = kind, name


def _system(layout: bpy.types.UILayout, context: bpy.types.Context, kind: str) -> None:
    settings = getattr(context.object.sinew, kind)
    layout.enabled = kind not in table.LAYERS or not context.scene.sinew.bake
    _warnings(layout, context.scene, (context.object.name, kind))
    for name in "skin", "guides":
        if hasattr(settings, name):
            layout.prop(settings, name)
    for name in "on", "members", "maps", "parts":
        if hasattr(settings, name):
            _list(layout, settings, kind, name)
    _parameters(layout, settings.params, kind)
    if hasattr(settings, "collider"):
        _parameters(layout, settings.collider, "collider")


class SINEW_PT_object(bpy.types.Panel):
    bl_label, bl_space_type, bl_region_type, bl_context = "Sinew", "PROPERTIES", "WINDOW", "physics"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.object is not None and context.object.type in ("MESH", "CURVES")

    def draw(self, context: bpy.types.Context) -> None:
        grid = self.layout.grid_flow(columns=2, row_major=True, even_columns=True)
        for kind in table.SYSTEMS:
            grid.prop(getattr(context.object.sinew, kind), "enabled", toggle=True)
        _errors(self.layout, context.scene)
        self.layout.use_property_split = True
        for kind in enabled_kinds(context.object):
            if body := _section(self.layout, kind, table.label(kind), is_closed=False):
                _system(body, context, kind)


class SINEW_PT_scene(bpy.types.Panel):
    bl_label, bl_space_type, bl_region_type, bl_context = "Sinew", "PROPERTIES", "WINDOW", "scene"

    def draw(self, context: bpy.types.Context) -> None:
        settings, layout = context.scene.sinew, self.layout
        layout.use_property_split = True
        _errors(layout, context.scene)
        row = layout.row()
        row.operator("sinew.free_bake" if settings.bake else "sinew.bake")
        row.operator("sinew.reset")
        if settings.bake:
            layout.prop(settings, "bake")
        layout = layout.column()
        layout.enabled = not settings.bake
        layout.prop(settings, "rest_frame")
        for kind in "timeline", "simulation":
            for entry in table.parameters(kind):
                layout.prop(getattr(settings, kind), entry.name)
        # Sub-panels need the panel's whole width.
        _list(self.layout, settings, "", "colliders")
        _parameters(self.layout, settings.collider, "collider")


CLASSES = SINEW_PT_object, SINEW_PT_scene
