"""Sinew in Blender. Settings live on objects, a player follows the timeline, and a modifier shows its points."""

import bpy

from . import handlers, operators, panels, properties

_CLASSES = (*properties.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Object.sinew = bpy.props.PointerProperty(type=properties.ObjectSettings)
    bpy.types.Scene.sinew = bpy.props.PointerProperty(type=properties.SceneSettings)
    handlers.register()


def unregister() -> None:
    handlers.unregister()
    del bpy.types.Object.sinew, bpy.types.Scene.sinew
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
