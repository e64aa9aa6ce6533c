"""The settings that a blend file keeps: `object.sinew` and `scene.sinew`."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from . import handlers, table

CLASSES: list[type] = []


def _group(name: str, **properties: object) -> type:
    CLASSES.append(type(f"SINEW_PG_{name}", (bpy.types.PropertyGroup,), {"__annotations__": properties}))
    return CLASSES[-1]


def _edited(_: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    handlers.settings_edited(context.scene)


def _fixed(name: str, text: str) -> dict[str, Any]:
    return {"name": name, "description": text, "update": _edited, "options": set()}


def _parameters(kind: str) -> object:
    return PointerProperty(type=_PARAMETERS[kind])


def _object(name: str, text: str) -> object:
    return PointerProperty(type=bpy.types.Object, **_fixed(name, text))


def _layer_lists(kind: str) -> dict[str, object]:
    names = table.menu(entry.name for entry in table.parameters(kind) if entry.paintable)
    parameter = EnumProperty(items=names, **_fixed("Parameter", "The parameter to set"))
    painted = _group(
        f"{kind}_map",
        parameter=parameter,
        group=StringProperty(**_fixed("Vertex Group", "The vertex group, or float attribute of the points, to read")),
        low=FloatProperty(default=0, precision=3, **_fixed("At 0", "The parameter's value at a weight of 0")),
        high=FloatProperty(default=1, precision=3, **_fixed("At 1", "The parameter's value at a weight of 1")),
    )
    per_part = _group(
        f"{kind}_part",
        parameter=parameter,
        part=StringProperty(**_fixed("Part", "An object's name or, in a layer of one object, the number of a piece")),
        value=FloatProperty(name="Value", precision=3, update=_edited),
        # Keys find an entry by its place, so a removed one keeps that.
        is_removed=BoolProperty(options={"HIDDEN"}, update=_edited),
    )
    return {
        "members": CollectionProperty(type=_LINK, name="With", description="Further objects that belong to this layer"),
        "on": CollectionProperty(type=_LINK, name="On", description="What the layer is attached to"),
        "collider": _parameters("collider"),
        "maps": CollectionProperty(type=painted, name="Painted Maps"),
        "parts": CollectionProperty(type=per_part, name="Values per Part"),
    }


def _inputs(kind: str) -> dict[str, object]:
    if kind == "guide_deform":
        skin, guides = _object("Skin", "The mesh that carries the roots"), _object("Guides", "Curves to follow")
        return {"skin": skin, "guides": guides}
    if kind == "dodge":
        return {
            "skin": _object("Skin", "A mesh that bent hair stays out of"),
            "on": CollectionProperty(type=_LINK, name="Colliders", description="What the hair bends out of"),
            "collider": _parameters("collider"),
        }
    return _layer_lists(kind)


def _system(kind: str) -> object:
    def toggled(system: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
        scene = context.scene
        table.follow_unit(system.params, kind, scene)
        # A farm overrides the scene's own start for each job, so the simulation keeps its own.
        if not scene.sinew.timeline.is_property_set("start_frame"):
            scene.sinew.timeline.start_frame = scene.frame_start
        if not scene.sinew.is_property_set("rest_frame"):
            scene.sinew.rest_frame = int(scene.sinew.timeline.start_frame)
        handlers.settings_edited(scene)

    enabled = BoolProperty(name=table.label(kind), options=set(), update=toggled)
    return PointerProperty(type=_group(kind, enabled=enabled, params=_parameters(kind), **_inputs(kind)))


_PARAMETERS = {
    kind: _group(f"{kind}_params", **{row.name: table.blender_property(row, _edited) for row in table.parameters(kind)})
    for kind in (*table.SYSTEMS, "collider", "simulation", "timeline")
}
_LINK = _group("link", object=_object("Object", ""))
ObjectSettings = _group("object", **{kind: _system(kind) for kind in table.SYSTEMS})
SceneSettings = _group(
    "scene",
    rest_frame=IntProperty(default=1, **_fixed("Rest Frame", "The frame at which all is in the modelled pose")),
    timeline=_parameters("timeline"),
    simulation=_parameters("simulation"),
    colliders=CollectionProperty(type=_LINK, name="Colliders", description="What all layers collide with"),
    collider=_parameters("collider"),
    bake=StringProperty(name="Bake", subtype="DIR_PATH", update=_edited, options={"PATH_SUPPORTS_BLEND_RELATIVE"}),
)
