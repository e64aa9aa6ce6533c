"""The Guide Deform node."""

import dataclasses
from typing import cast

import numpy as np

import sinew

from .cook import Cook
from .reading import PADDING, Shape
from .writing import POINT, PRIMITIVE, remove_attribute, write_attribute, write_lists, write_point_values

_SKIN, _GUIDES = 1, 2


def cook_guide_deform(cook: Cook) -> None:
    parameters = sinew.parameters("guide_deform")
    values = cook.values(parameters)
    patterns = [name for entry in parameters if entry.type == "names" for name in cast(list[str], values[entry.name])]
    named = [str(values[entry.name]) for entry in parameters if entry.type == "text"]
    hair = cook.shape(0, [*PADDING, "skin_weight", *named, *patterns])
    carriers = {
        index: _at_rest(cook, index, named) for index in (_SKIN, _GUIDES) if index == _SKIN or cook.has_input(index)
    }
    key = values, [shape.digest for shape in (hair, *carriers.values())]
    skin, guides = carriers[_SKIN].geometry, carriers[_GUIDES].geometry if _GUIDES in carriers else None
    deform = cook.remember("capture", key, lambda: sinew.GuideDeform(hair.geometry, skin, guides, **values))
    cook.warnings += deform.report
    if values["mode"] == "capture":
        _write_weights(cook, hair, deform.with_weights(hair.geometry))
        return
    pose = deform.pose(*(shape.points_of(cook.input(index), cook.label(index)) for index, shape in carriers.items()))
    write_point_values(cook.output, hair, "P", pose.points(out=np.empty_like(hair.geometry.points)))
    for name in deform.transformed:
        if name in hair.geometry.point_attrs:
            write_point_values(cook.output, hair, name, pose.attribute(name))
        else:
            write_attribute(cook.output, PRIMITIVE, name, pose.attribute(name))


def _at_rest(cook: Cook, index: int, wanted: list[str]) -> Shape:
    """An input in its `rest` or `tpose` attribute or, without them, at the rest frame."""
    for name in "rest", "tpose":
        if cook.input(index).findPointAttrib(name) is not None:
            shape = cook.shape(index, [name, *wanted])
            attributes = dict(shape.geometry.point_attrs)
            points = np.asarray(attributes.pop(name))
            geometry = dataclasses.replace(shape.geometry, points=points, point_attrs=attributes)
            return dataclasses.replace(shape, geometry=geometry)
    return cook.shape(index, wanted, cook.parm("rest_frame").evalAsInt())


def _write_weights(cook: Cook, hair: Shape, weighted: sinew.Geometry) -> None:
    """As Houdini's array attributes, which need no padding."""
    for owner, attributes in (POINT, weighted.point_attrs), (PRIMITIVE, weighted.prim_attrs):
        for name in PADDING:
            remove_attribute(cook.output, owner, name)
            if name in attributes:
                is_used = np.asarray(attributes["guides"]) >= 0
                write_lists(cook.output, hair, owner, name, np.asarray(attributes[name]), is_used)
    if "skin_weight" in weighted.point_attrs:
        write_point_values(cook.output, hair, "skin_weight", np.asarray(weighted.point_attrs["skin_weight"]))
    if "skin_weight" in weighted.prim_attrs:
        write_attribute(cook.output, PRIMITIVE, "skin_weight", weighted.prim_attrs["skin_weight"])
