"""Which systems a scene has, and which objects each reads. Undo makes objects anew, so they go by name."""

from typing import NamedTuple

import bpy

from . import table


class System(NamedTuple):
    owner: str
    kind: str
    #: What it moves, the owner first.
    objects: tuple[str, ...]
    #: Supports, or for a dodge colliders.
    on: tuple[str, ...]
    #: The skin, the guides and the parameters that take a geometry.
    linked: dict[str, str]

    @property
    def key(self) -> tuple[str, str]:
        return self.owner, self.kind

    @property
    def inputs(self) -> tuple[str, ...]:
        return *self.on, *self.linked.values()


class Plan(NamedTuple):
    layers: list[System]
    grooms: list[System]
    colliders: tuple[str, ...]
    #: Threads, metres per unit and frames per second.
    conditions: tuple[int, float, float]

    @property
    def moved(self) -> set[str]:
        return {name for system in self.layers + self.grooms for name in system.objects}

    @property
    def simulated(self) -> set[str]:
        """All that the simulation reads or moves."""
        return {*self.colliders, *(name for system in self.layers for name in system.objects + system.inputs)}

    @property
    def involved(self) -> set[str]:
        return self.simulated | {name for system in self.grooms for name in system.objects + system.inputs}


def enabled_kinds(each: bpy.types.Object) -> list[str]:
    # Asking for `sinew` would add it to every object in the file.
    return (
        [kind for kind in table.SYSTEMS if getattr(each.sinew, kind).enabled] if each.is_property_set("sinew") else []
    )


def read_plan(scene: bpy.types.Scene) -> Plan:
    systems = [_system(each, kind) for each in scene.objects for kind in enabled_kinds(each)]
    layers = [system for system in systems if system.kind in table.LAYERS]
    grooms = [system for system in systems if system.kind not in table.LAYERS]
    render = scene.render
    conditions = render.threads, table.meters_per_unit(scene), render.fps / table.typed(render.fps_base)
    return Plan(layers, grooms, _names(scene.sinew.colliders) if layers else (), conditions)


def _system(owner: bpy.types.Object, kind: str) -> System:
    settings = getattr(owner.sinew, kind)
    links = {name: getattr(settings, name, None) for name in ("skin", "guides")}
    links |= {row.name: getattr(settings.params, row.name) for row in table.parameters(kind) if row.type == "geometry"}
    objects = tuple(dict.fromkeys((owner.name, *_names(getattr(settings, "members", ())))))
    linked = {name: each.name for name, each in links.items() if each is not None}
    return System(owner.name, kind, objects, _names(getattr(settings, "on", ())), linked)


def _names(links: bpy.types.bpy_prop_collection) -> tuple[str, ...]:
    return tuple(dict.fromkeys(link.object.name for link in links if link.object is not None))
