"""The Solidify nodes. The first output is the surface with its settings, and the second the solid that they give."""

import numpy as np

import sinew

from . import settings
from .cook import Cook
from .layer_setup import LayerSetup
from .writing import PRIMITIVE, write_attribute, write_geometry


def cook_surface(kind: str, parameters: list[sinew.Parameter], cook: Cook) -> None:
    values = cook.values(parameters)
    settings.add_whole_values(cook.output, kind, values)
    mesh = cook.shape(0, ["muscle_id", "name"]).geometry
    if kind == "muscle":
        parts = settings.parts_of(mesh)
        if parts.names:
            names = np.array(parts.names)[parts.of_primitive]
        else:
            muscles = sinew.muscle_solidify(mesh, element_size=values["element_size"])
            names = np.asarray(muscles.geometry("solid" if mesh.kind == "tets" else "surface").prim_attrs["muscle_id"])
        write_attribute(cook.output, PRIMITIVE, "muscle_id", names)


def cook_solid(kind: str, parameters: list[sinew.Parameter], supports: range, cook: Cook) -> None:
    frame = cook.parm("rest_frame").evalAsInt()
    values = settings.whole_values(cook.input(0, frame), kind) | cook.values(parameters, frame)
    setup = LayerSetup(cook, kind, frame, values, supports)

    def solidify() -> tuple[sinew.Geometry, list[str], list[str]]:
        layer = setup.layer([sinew.Collider(shape.geometry) for shape in setup.surfaces.values()])
        return layer.solid, layer.report, layer.warnings

    solid, report, warnings = cook.remember("solid", setup.key, solidify)
    write_geometry(cook.output, solid)
    cook.report(report, warnings)
