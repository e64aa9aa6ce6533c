"""Scenes as a user would build them, and the same shots through the direct API."""

import dataclasses
import importlib

import numpy as np

from blender_host import MODULE, add, bpy, new_scene, sinew
from demo import fur, limb

handlers = importlib.import_module(f"{MODULE}.handlers")
DOWN = 0, 0, -9.81
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def shown(each):
    """An object's points in the world, as Blender has evaluated them."""
    evaluated = each.evaluated_get(bpy.context.evaluated_depsgraph_get())
    items = evaluated.data.attributes["position"].data
    points, matrix = np.empty((len(items), 3), np.float32), np.array(evaluated.matrix_world, np.float64)
    items.foreach_get("vector", points.ravel())
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def errors():
    return handlers.follower(bpy.context.scene).player.errors


def system(each, kind, on=(), members=(), **values):
    settings = getattr(each.sinew, kind)
    settings.enabled = True
    for name, objects in ("on", on), ("members", members):
        for other in objects:
            getattr(settings, name).add().object = other
    for name, value in values.items():
        setattr(settings if name in ("skin", "guides") else settings.params, name, value)
    return settings


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


def single(geometry, turn=None):
    """With the points that Blender can hold."""
    points = geometry.points if turn is None else geometry.points @ turn
    return dataclasses.replace(geometry, points=points.astype(np.float32).astype(np.float64))


def parts(geometry):
    for name in dict.fromkeys(geometry.prim_attrs["name"]):
        faces = geometry.prim_attrs["name"] == name
        used, indices = np.unique(geometry.indices[np.repeat(faces, geometry.counts)], return_inverse=True)
        yield str(name), sinew.Geometry.mesh(geometry.points[used], geometry.counts[faces], indices)


def grid(cells, size=1.0, height=0.0):
    rows, columns = np.indices((cells + 1, cells + 1)).reshape(2, -1)
    corners = np.indices((cells, cells)).reshape(2, -1).T @ [cells + 1, 1]
    points = np.c_[size * columns / cells, size * rows / cells, np.full(len(rows), height)]
    return single(sinew.Geometry.mesh(points, np.full(cells**2, 4), corners[:, None] + [0, 1, cells + 2, cells + 1]))


def lawn(count, seed=0):
    roots = np.random.default_rng(seed).uniform(0.05, 0.95, (count, 1, 2))
    points = np.concatenate([roots.repeat(6, 1), np.tile(np.linspace(0, 0.1, 6)[:, None], (count, 1, 1))], axis=2)
    return single(sinew.Geometry.curves(points.reshape(-1, 3), np.full(count, 6)))


def ball(radius=0.15):
    return single(limb.tube(radius * limb.ball_rings(12)))


class Limb:
    """Bones on an armature, hidden from view, and an object for each muscle. The body has tissue, skin and fur."""

    def __init__(self, hairs=2000, sizes=(0.012, 0.018, 0.012)):
        self.scene, anatomy, self.sizes = new_scene(), limb.generate(), sizes
        self.scene.frame_end = 12
        self.rest = {
            "bones": single(anatomy.bones, TO_Z_UP),
            "muscles": single(anatomy.muscles, TO_Z_UP),
            "body": single(anatomy.body, TO_Z_UP),
            "fur": single(fur.grow(anatomy.body, hairs), TO_Z_UP),
            "strap": single(fur.strap(anatomy.body), TO_Z_UP),
        }
        self.rig = self._armature()
        bones = [add(name, shape) for name, shape in parts(self.rest["bones"])]
        for bone in bones:
            group = bone.vertex_groups.new(name="upper" if bone.name == "humerus" else "lower")
            group.add(range(len(bone.data.vertices)), 1, "REPLACE")
            bone.modifiers.new("Armature", "ARMATURE").object = self.rig
        muscles = [add(name, shape) for name, shape in parts(self.rest["muscles"])]
        body, hair, strap = (add(name, self.rest[name]) for name in ("body", "fur", "strap"))
        self.names = {"bones": [bone.name for bone in bones], "muscles": [muscle.name for muscle in muscles]}
        settings = system(muscles[0], "muscle", on=bones, members=muscles[1:], element_size=sizes[0])
        tension = settings.parts.add()
        tension.part, tension.parameter = "triceps", "muscletension"
        key(tension, "value", {1: 0, 8: 0.5})
        system(body, "tissue", on=[muscles[0], *bones], element_size=sizes[1])
        system(body, "skin", element_size=sizes[2])
        system(strap, "guide_deform", skin=body)
        system(hair, "guide_deform", skin=body)
        system(hair, "dodge", on=[strap], skin=body)
        for each in bones + muscles:
            each.hide_render = True
        self.scene.frame_set(1)

    def _armature(self):
        rig = bpy.data.objects.new("rig", bpy.data.armatures.new("rig"))
        self.scene.collection.objects.link(rig)
        bpy.context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        upper, lower = rig.data.edit_bones.new("upper"), rig.data.edit_bones.new("lower")
        upper.head, upper.tail, lower.tail, lower.parent = (0, 0, 0.3), (0, 0, 0), (0, 0, -0.3), upper
        bpy.ops.object.mode_set(mode="OBJECT")
        elbow = rig.pose.bones["lower"]
        elbow.rotation_mode = "XYZ"
        key(elbow, "rotation_euler", {1: (0, 0, 0), 16: (-1.7, 0, 0)})
        return rig

    def shown(self):
        names = {name: self.names.get(name, [name]) for name in self.rest}
        return {name: np.vstack([shown(bpy.data.objects[own]) for own in owns]) for name, owns in names.items()}

    def direct(self, bone_frames, tensions):
        """Each frame's points, from those of the bones."""
        rest = self.rest
        posed = dataclasses.replace(rest["bones"], points=bone_frames[0])
        bones, tissue_bones = sinew.Collider(posed), sinew.Collider(posed)
        muscles = sinew.muscle_solidify(rest["muscles"], on=[bones], element_size=self.sizes[0])
        tissue = sinew.tissue_solidify(rest["body"], on=[muscles, tissue_bones], element_size=self.sizes[1])
        skin = sinew.skin_solidify(rest["body"], on=[tissue], element_size=self.sizes[2])
        simulation = sinew.Simulation([muscles, tissue, skin], gravity=DOWN)
        hair, strap = (sinew.GuideDeform(rest[name], rest["body"]) for name in ("fur", "strap"))
        dodge = sinew.Dodge(rest["fur"], rest["strap"], rest["body"])
        for index, (points, tension) in enumerate(zip(bone_frames, tensions, strict=True)):
            if index:
                bones.move(points)
                tissue_bones.move(points)
                muscles.set(muscletension={"triceps": tension})
                simulation.step(1 / 24)
            band = strap.apply(skin.points, out=np.empty(rest["strap"].points.shape, np.float32))
            carried = hair.apply(skin.points, out=np.empty(rest["fur"].points.shape, np.float32))
            bent = dodge.apply(carried, collider=band, skin=skin.points)
            yield {"bones": points, "muscles": muscles.points, "body": skin.points, "fur": bent, "strap": band}


def light_and_frame(scene, target, position, height, pixels=(96, 96), samples=4):
    from mathutils import Vector

    camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale, camera.location = "ORTHO", height, position
    camera.rotation_euler = (Vector(target) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
    sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 3, (0.5, -0.9, 0)
    for each in camera, sun:
        scene.collection.objects.link(each)
    scene.camera, scene.render.engine = camera, "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    scene.render.resolution_x, scene.render.resolution_y = pixels


def colour_by_position(scene):
    """Then a picture shows where the surfaces are, whatever paths the renderer takes."""
    material = bpy.data.materials.new("position")
    nodes, links = material.node_tree.nodes, material.node_tree.links
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], nodes["Material Output"].inputs["Surface"])
    scene.view_layers[0].material_override, scene.view_settings.exposure = material, 2


def thicken(hair, radius):
    radii = hair.data.attributes.new("radius", "FLOAT", "POINT").data
    radii.foreach_set("value", np.full(len(radii), radius, np.float32))


def pixels_of(file):
    image = bpy.data.images.load(str(file))
    pixels = np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)
    bpy.data.images.remove(image)
    return pixels


def render(file):
    bpy.context.scene.render.filepath = str(file)
    bpy.ops.render.render(write_still=True)
    return pixels_of(file)
