"""Which nodes there are, and which of the library's parameters each one has."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import hou

import sinew

from . import interface
from .cook import Cook
from .dodge import cook_dodge
from .guide_deform import cook_guide_deform
from .properties import cook_properties
from .solidify import cook_solid, cook_surface
from .solver import cook_solver


class Output(NamedTuple):
    label: str
    cook: Callable[[Cook], None]
    #: How many inputs it depends on, if not on all.
    input_count: int | None = None


class Asset(NamedTuple):
    inputs: tuple[str, ...]
    outputs: tuple[Output, ...]
    interface: Callable[[], list[hou.ParmTemplate]]
    required_inputs: int = 1


_SUPPORTS = {"muscle": ("Bones",), "tissue": ("Muscles", "Bones"), "skin": ("Tissue",), "cloth": ("Supports",)}
_SOLIDIFY = {
    "muscle": ("element_size",),
    "tissue": ("element_size", "thickness", "core_surface", "core_falloff"),
    "skin": ("element_size", "thickness"),
}
_FLEX = "muscletension", "auto_flex", "flex_shortening", "flex_lines"
_DRAWN = {
    "muscle": ("solid", "enclosure", "fibres", "ends", "flex_lines"),
    "tissue": ("solid", "enclosure", "tissue_solid", "core_solid", "core_surface"),
    "skin": ("solid", "enclosure"),
    "cloth": (),
}


def _collider_folder() -> hou.ParmTemplate:
    return interface.folder("Colliders", interface.templates(sinew.parameters("collider"), "collider_"))


def _solidify(kind: str, parameters: list[sinew.Parameter]) -> Asset:
    def templates() -> list[hou.ParmTemplate]:
        rest_frame = interface.frame("rest_frame", "The frame at which the second output reads the inputs.")
        return [*interface.templates(parameters), rest_frame]

    supports = _SUPPORTS[kind]
    surface = Output("Surface", partial(cook_surface, kind, parameters), input_count=1)
    solid = Output("Tetrahedra", partial(cook_solid, kind, parameters, range(1, 1 + len(supports))))
    return Asset(("Surface", *supports), (surface, solid), templates)


def _properties(kind: str, parameters: list[sinew.Parameter]) -> Asset:
    output = Output(kind.title(), partial(cook_properties, kind, parameters))
    return Asset(
        (kind.title(),), (output,), lambda: [interface.parts_pattern(), *interface.optional_templates(parameters)]
    )


def _solver(kind: str, parameters: list[sinew.Parameter]) -> Asset:
    def templates() -> list[hou.ParmTemplate]:
        drawn = "input", "strain", "attachments", *_DRAWN[kind]
        return [
            interface.reset_button(),
            interface.frame("start_frame", "The frame whose inputs the simulation is made of."),
            *interface.templates(entry for entry in sinew.parameters("timeline") if entry.name == "cache_megabytes"),
            interface.menu("show", drawn, "The first input, deformed, or a view of the layer's insides."),
            *interface.sections([*sinew.parameters("simulation"), *parameters]),
            _collider_folder(),
        ]

    output = Output(kind.title(), partial(cook_solver, kind, parameters))
    return Asset((kind.title(), *_SUPPORTS[kind], "Colliders"), (output,), templates)


def _flesh(kind: str) -> Iterator[tuple[str, Asset]]:
    """What can differ by part goes on the Properties node, and what no other node has on the solver."""
    table = sinew.parameters(kind)
    flex = [entry for entry in table if entry.name in _FLEX]
    per_part = [entry for entry in table if (entry.paintable or entry.type == "names") and entry not in flex]
    solidify = [entry for entry in table if entry.name in _SOLIDIFY[kind]]
    yield f"{kind}_solidify", _solidify(kind, solidify)
    yield f"{kind}_properties", _properties(kind, per_part)
    if flex:
        yield f"{kind}_flex", _properties(kind, flex)
    yield f"{kind}_solver", _solver(kind, [entry for entry in table if entry not in (*flex, *per_part, *solidify)])


def _guide_deform_templates() -> list[hou.ParmTemplate]:
    text = "The frame at which skin and guides are at rest, if they have no rest or tpose attribute."
    return [interface.frame("rest_frame", text), *interface.sections(sinew.parameters("guide_deform"))]


def _dodge_templates() -> list[hou.ParmTemplate]:
    show = interface.menu("show", ("input", "deflections", "collision", "repulsion"), "What Debug Output puts out.")
    show.setConditional(hou.parmCondType.DisableWhen, "{ debug_output == 0 }")
    return [
        interface.reset_button(),
        interface.frame("start_frame", "The frame whose inputs the dodge is made of, and at which its history begins."),
        show,
        *interface.sections(sinew.parameters("dodge")),
        _collider_folder(),
    ]


ASSETS = {
    **{name: asset for kind in _SOLIDIFY for name, asset in _flesh(kind)},
    "cloth": _solver("cloth", sinew.parameters("cloth")),
    "guide_deform": Asset(("Hair", "Skin", "Guides"), (Output("Hair", cook_guide_deform),), _guide_deform_templates, 2),
    "dodge": Asset(("Hair", "Collider", "Skin"), (Output("Hair", cook_dodge),), _dodge_templates, 2),
}
