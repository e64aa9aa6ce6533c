"""The library's parameter table as Blender properties, and their values as the library takes them."""

import functools
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import bpy
import numpy as np

import sinew
from sinew.params import Value

LAYERS = "muscle", "tissue", "skin", "cloth", "soft_body"
#: In the order in which those of one object run.
SYSTEMS = *LAYERS, "guide_deform", "dodge"
LENGTH = "scene units"

#: Blender has no tetrahedra or list attributes, and the scene gives the time.
_LEFT_OUT = {"solid", "mode", "existing_weights", "debug_output", "collider_attribute", "frames_per_second"}
_LARGEST_INT = 2**31 - 1


@functools.cache
def parameters(kind: str) -> list[sinew.Parameter]:
    shown = (entry for entry in sinew.parameters(kind) if entry.name not in _LEFT_OUT)
    return [entry for entry in shown if not entry.name.startswith("transform_")]


def label(name: str) -> str:
    return name.replace("_", " ").title()


def menu(words: Iterable[str]) -> list[tuple[str, str, str, int]]:
    """Files store an item's number, so it comes from the word and not from its place in the table."""
    return [(word, label(word), "", zlib.crc32(word.encode()) >> 1) for word in words if word not in _LEFT_OUT]


def blender_property(entry: sinew.Parameter, update: Callable[..., None]) -> object:
    props, default = bpy.props, entry.default
    name = label(entry.name) + ("" if entry.unit in ("", LENGTH) else f" ({entry.unit})")
    common: dict[str, Any] = {"name": name, "description": entry.help.removesuffix("."), "update": update}
    common["options"] = {"ANIMATABLE"} if entry.animatable else set()
    if entry.type == "geometry":
        return props.PointerProperty(type=bpy.types.Object, **common)
    if entry.type == "names":
        common["description"] = f"{entry.help} Put commas between names"
        return props.StringProperty(**common)
    if entry.type == "choice":
        return props.EnumProperty(items=menu(entry.choices), default=default, **common)
    if isinstance(default, str):
        return props.StringProperty(default=default, **common)
    if isinstance(default, tuple):
        x, y, z = default
        # The table's vectors have Y up.
        return props.FloatVectorProperty(default=(x, 0 - z, y), min=entry.min, max=entry.max, subtype="XYZ", **common)
    if entry.type == "toggle":
        return props.BoolProperty(default=bool(default), **common)
    if entry.type == "integer":
        limits = {"min": int(entry.min), "max": int(min(entry.max, _LARGEST_INT))}
        return props.IntProperty(default=int(default), **limits, **common)
    subtype = "DISTANCE" if entry.unit == LENGTH else "FACTOR" if (entry.min, entry.max) == (0, 1) else "NONE"
    precision = 6 if 0 < default < 0.001 else 3
    return props.FloatProperty(
        default=default, min=entry.min, max=entry.max, subtype=subtype, precision=precision, **common
    )


def typed(number: float) -> float:
    """The 0.002 that was typed, for the single-precision number that Blender keeps."""
    return float(str(np.float32(number)))


def values(group: bpy.types.PropertyGroup, kind: str, animatable: bool | None = None) -> dict[str, Value]:
    """All but the geometries, or only those that can be animated or cannot."""
    result: dict[str, Value] = {}
    for entry in (entry for entry in parameters(kind) if animatable in (None, entry.animatable)):
        value = getattr(group, entry.name)
        match entry.type:
            case "number":
                result[entry.name] = typed(value)
            case "vector":
                result[entry.name] = tuple(map(typed, value))
            case "names":
                result[entry.name] = [name.strip() for name in value.split(",") if name.strip()]
            case "integer" | "toggle":
                result[entry.name] = value
            # An attribute that a default names may be missing, unlike one that was asked for.
            case "text" | "choice" if value != entry.default:
                result[entry.name] = value
    return result


def meters_per_unit(scene: bpy.types.Scene) -> float:
    return 1.0 if scene.unit_settings.system == "NONE" else typed(scene.unit_settings.scale_length)


def follow_unit(group: bpy.types.PropertyGroup, kind: str, scene: bpy.types.Scene) -> None:
    """Gives the lengths that have not been set their defaults in the scene's unit."""
    for entry in sinew.parameters(kind, meters_per_unit(scene)):
        if entry.unit == LENGTH and not group.is_property_set(entry.name):
            setattr(group, entry.name, entry.default)
