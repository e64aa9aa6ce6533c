"""How points get into Blender: as an attribute that a modifier moves them to. An object's own points never change."""

import bpy
import numpy as np

import sinew

from .plan import Plan

NAME = "Sinew"
#: Where the points are to go, and where they were when they reached the modifier.
OUTPUT, INPUT = "sinew_position", "sinew_input"
_ANCHOR = "Sinew Inputs"
_KEEPS_POINTS = {
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH", "SURFACE_DEFORM", "WARP", "WAVE"),
    *("MESH_CACHE", "MESH_SEQUENCE_CACHE", "CLOTH", "SOFT_BODY", "COLLISION", "NODES", "DATA_TRANSFER", "UV_WARP"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY", "UV_PROJECT", "WEIGHTED_NORMAL"),
}


def write(each: bpy.types.Object, points: np.typing.ArrayLike) -> None:
    """`points` are in the object's space."""
    attributes = each.data.attributes
    attribute = attributes.get(OUTPUT) or attributes.new(OUTPUT, "FLOAT_VECTOR", "POINT")
    attribute.data.foreach_set("vector", np.asarray(points, np.float32).ravel())
    each.data.update_tag()


def clear(each: bpy.types.Object) -> None:
    if each.type in ("MESH", "CURVES") and each.mode != "EDIT" and OUTPUT in each.data.attributes:
        each.data.attributes.remove(each.data.attributes[OUTPUT])
        each.data.update_tag()


def is_moved_before(each: bpy.types.Object) -> bool:
    """Whether points may have moved by the time they reach the modifier. Fails if their number may have changed."""
    if each.data.users - each.data.use_fake_user > 1:
        raise sinew.Error(f"'{each.name}' shares its data with another object; make it single-user")
    before = each.modifiers[: max(each.modifiers.find(NAME), 0)]
    for modifier in before:
        if modifier.type not in _KEEPS_POINTS:
            raise sinew.Error(f"'{each.name}' has '{modifier.name}' above its Sinew modifier; apply it or move it down")
    return bool(before or getattr(each.data, "shape_keys", None))


def synchronise(scene: bpy.types.Scene, plan: Plan) -> None:
    """Gives the modifier to just the objects that the plan moves."""
    moved = plan.moved
    for each in scene.objects:
        modifier = each.modifiers.get(NAME)
        if each.name in moved and modifier is None and each.type in ("MESH", "CURVES"):
            _add(each)
        elif each.name not in moved and modifier is not None and len(each.users_scene) == 1:
            each.modifiers.remove(modifier)
            clear(each)
    _anchor(scene, plan)


def _add(each: bpy.types.Object) -> None:
    """Below what rigs the object, and above what refines it."""
    rigging = [
        index + 1
        for index, other in enumerate(each.modifiers)
        if other.type == "ARMATURE" or (other.type == "NODES" and other.name.startswith("Surface Deform"))
    ]
    modifier = each.modifiers.new(NAME, "NODES")
    modifier.node_group, modifier.show_in_editmode = bpy.data.node_groups.get(NAME) or _moving_tree(), False
    each.modifiers.move(each.modifiers.find(modifier.name), max(rigging, default=0))


def _new_tree(name: str) -> tuple[bpy.types.NodeTree, bpy.types.NodeSocket, bpy.types.NodeSocket]:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return tree, tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0]


def _moving_tree() -> bpy.types.NodeTree:
    """Storing one attribute as another shares its memory, which Set Position would copy."""
    tree, geometry, result = _new_tree(NAME)

    def read(name: str) -> bpy.types.Node:
        node = tree.nodes.new("GeometryNodeInputNamedAttribute")
        node.data_type, node.inputs["Name"].default_value = "FLOAT_VECTOR", name
        return node

    def store(source: bpy.types.NodeSocket, name: str, value: bpy.types.Node) -> bpy.types.Node:
        node = tree.nodes.new("GeometryNodeStoreNamedAttribute")
        node.data_type, node.inputs["Name"].default_value = "FLOAT_VECTOR", name
        tree.links.new(source, node.inputs["Geometry"])
        tree.links.new(value.outputs["Attribute"], node.inputs["Value"])
        return node

    kept, output = store(geometry, INPUT, read("position")).outputs[0], read(OUTPUT)
    # A switch needs one value, and "Exists" is one for each point.
    first = tree.nodes.new("GeometryNodeSampleIndex")
    first.data_type = "BOOLEAN"
    switch = tree.nodes.new("GeometryNodeSwitch")
    switch.input_type = "GEOMETRY"
    for start, end in (
        (geometry, first.inputs["Geometry"]),
        (output.outputs["Exists"], first.inputs["Value"]),
        (first.outputs[0], switch.inputs["Switch"]),
        (kept, switch.inputs["False"]),
        (store(kept, "position", output).outputs[0], switch.inputs["True"]),
        (switch.outputs[0], result),
    ):
        tree.links.new(start, end)
    for index, node in enumerate(tree.nodes):
        node.location = 200 * index, 0
    return tree


def _anchor(scene: bpy.types.Scene, plan: Plan) -> None:
    """Blender evaluates only what something visible depends on, so an empty mesh depends on all that the plan reads."""
    names = plan.involved
    anchor = next((each for each in scene.collection.objects if _ANCHOR in each.modifiers), None)
    if not names:
        if anchor is not None:
            bpy.data.batch_remove([anchor, anchor.data, anchor.modifiers[_ANCHOR].node_group])
        return
    if anchor is None:
        anchor = bpy.data.objects.new(_ANCHOR, bpy.data.meshes.new(_ANCHOR))
        anchor.hide_select = True
        tree, geometry, result = _new_tree(_ANCHOR)
        tree.links.new(geometry, result)
        anchor.modifiers.new(_ANCHOR, "NODES").node_group = tree
        scene.collection.objects.link(anchor)
    nodes = anchor.modifiers[_ANCHOR].node_group.nodes
    held = {node: node.inputs["Object"].default_value for node in nodes if node.type == "OBJECT_INFO"}
    for node, each in held.items():
        if each is None or each.name not in names:
            nodes.remove(node)
    for name in sorted(names - {each.name for each in held.values() if each is not None}):
        nodes.new("GeometryNodeObjectInfo").inputs["Object"].default_value = bpy.data.objects[name]
    # The nodes ask for shapes only. Keys and drivers of an object's settings are evaluated if a driver reads one.
    owners = sorted({system.owner for system in plan.layers + plan.grooms})
    known = anchor.animation_data.drivers[0].driver.variables if anchor.animation_data else ()
    if [getattr(variable.targets[0].id, "name", None) for variable in known] != owners:
        anchor.animation_data_clear()
        driver = anchor.driver_add("pass_index").driver
        driver.type = "MIN"
        for owner in owners:
            target = driver.variables.new().targets[0]
            target.id, target.data_path = bpy.data.objects[owner], "sinew.cloth.enabled"
