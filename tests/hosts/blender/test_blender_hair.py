"""Guide deform and dodge."""

import dataclasses

import numpy as np
import pytest

from blender_scenes import (
    add,
    ball,
    bpy,
    errors,
    grid,
    key,
    lawn,
    light_and_frame,
    new_scene,
    pixels_of,
    render,
    shown,
    sinew,
    system,
    thicken,
)

SKIN, HAIR = grid(10), lawn(300)


def waving(name, geometry):
    each = add(name, geometry)
    each.shape_key_add()
    pose, points = each.shape_key_add(), geometry.points.copy()
    points[:, 2] += 0.1 * np.sin(5 * points[:, 0])
    pose.data.foreach_set("co", points.ravel())
    key(pose, "value", {1: 0, 10: 1})
    return each


def posed(geometry, each):
    return dataclasses.replace(geometry, points=shown(each))


def rolling_ball():
    each = add("ball", ball())
    key(each, "location", {1: (0, 0.5, 0.2), 10: (1, 0.5, 0.2)})
    return each


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, -1, 0.5)])
def test_hair_on_a_moving_parent_follows_skin_and_guides(scale):
    scene, lines = new_scene(), lawn(20, seed=1)
    skin, hair, guides = waving("skin", SKIN), add("hair", HAIR), add("guides", lines)
    hair.parent = guides.parent = skin
    skin.scale = scale
    key(skin, "rotation_euler", {1: (0.3, 0, 0), 10: (1, 2, 0)})
    key(skin, "location", {1: (1, 2, 3), 10: (4, 2, 0)})
    scene.frame_set(1)
    rest = posed(SKIN, skin).flipped() if np.prod(scale) < 0 else posed(SKIN, skin)
    deform = sinew.GuideDeform(posed(HAIR, hair), rest, posed(lines, guides), method="per_point")
    system(guides, "guide_deform", skin=skin)
    system(hair, "guide_deform", skin=skin, guides=guides, method="per_point")
    scene.frame_set(7)
    assert np.abs(shown(hair) - deform.apply(shown(skin), shown(guides))).max() < 2e-5 and not errors()


def test_simulated_guides_carry_hair():
    scene, lines = new_scene(), lawn(20, seed=1)
    skin, hair, guides = add("skin", SKIN), add("hair", HAIR), add("guides", lines)
    guides.data.attributes.new("root", "FLOAT", "POINT").data.foreach_set("value", np.arange(120) % 6 < 2)
    entry = system(guides, "cloth", on=[skin]).maps.add()
    entry.parameter, entry.group, scene.sinew.simulation.gravity = "pin", "root", (9, 0, 0)
    system(hair, "guide_deform", skin=skin, guides=guides)
    scene.frame_set(6)
    expected = sinew.GuideDeform(HAIR, SKIN, lines).apply(SKIN.points, shown(guides))
    assert np.abs(shown(hair) - expected).max() < 1e-5 and np.abs(expected - HAIR.points).max() > 0.02


def test_hair_follows_a_pose_and_a_setting_at_once():
    scene = new_scene()
    hair, obstacle = add("hair", HAIR), rolling_ball()
    settings = system(hair, "dodge", on=[obstacle])
    scene.frame_set(5)
    obstacle.location.y, settings.params.threshold = 0.25, 0.01
    expected = sinew.Dodge(HAIR, posed(ball(), obstacle), threshold=0.01).apply(HAIR.points)
    assert np.abs(shown(hair) - expected).max() < 1e-5 and obstacle.location.y == 0.25
    assert np.abs(expected - HAIR.points).max() > 0.02


def test_a_dodge_bends_hair_that_blender_has_moved_and_reads_its_attributes():
    scene = new_scene()
    hair, obstacle, chosen = add("hair", HAIR), rolling_ball(), np.arange(300) % 2
    hair.data.attributes.new("soft", "FLOAT", "CURVE").data.foreach_set("value", chosen)
    tree = bpy.data.node_groups.new("lift", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    lift = tree.nodes.new("GeometryNodeSetPosition")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], lift.inputs[0])
    tree.links.new(lift.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    key(lift.inputs["Offset"], "default_value", {1: (0, 0, 0), 5: (0.0625, 0, 0)})
    hair.modifiers.new("Surface Deform", "NODES").node_group = tree
    system(hair, "dodge", on=[obstacle], group="soft")
    scene.frame_set(5)
    dodge = sinew.Dodge(dataclasses.replace(HAIR, prim_attrs={"soft": chosen}), posed(ball(), obstacle), group="soft")
    assert np.abs(shown(hair) - dodge.apply(HAIR.points + np.array([0.0625, 0, 0]))).max() < 1e-5


def test_a_temporal_dodge_does_not_depend_on_the_order_of_frames_and_is_baked(tmp_path):
    scene = new_scene()
    hair, obstacle, scene.frame_end = add("hair", HAIR), rolling_ball(), 8
    scene.frame_set(1)
    dodge, expected = sinew.Dodge(HAIR, posed(ball(), obstacle), temporal=True, response=0.1), {}
    for frame in range(1, 9):
        scene.frame_set(frame)
        dodge.set(threshold=0.002 if frame == 1 else 0.01)
        expected[frame] = dodge.apply(HAIR.points.astype(np.float32), frame, collider=shown(obstacle))
    settings = system(hair, "dodge", on=[obstacle], temporal=True, response=0.1)
    key(settings.params, "threshold", {1: 0.002, 2: 0.01})
    for frame in 6, 7, 7, 3, 8:
        scene.frame_set(frame)
        assert np.array_equal(shown(hair), expected[frame])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lawn.blend"))
    bpy.ops.sinew.bake()
    obstacle.animation_data_clear()
    scene.frame_set(5)
    assert np.array_equal(shown(hair), expected[5])


def test_a_groom_that_fails_leaves_the_others():
    scene = new_scene()
    skin, hair, bald, first, second = waving("skin", SKIN), *(add(name, HAIR) for name in ("hair", "bald", "a", "b"))
    system(hair, "guide_deform", skin=skin)
    system(bald, "guide_deform")
    system(first, "guide_deform", skin=skin, guides=second)
    system(second, "guide_deform", skin=skin, guides=first)
    scene.frame_set(10)
    assert errors()["bald", "guide_deform"] == "it has no skin; pick one"
    assert "which follows it" in errors()["b", "guide_deform"]
    assert np.abs(shown(hair) - sinew.GuideDeform(HAIR, SKIN).apply(shown(skin))).max() < 1e-6


def furry_scene():
    scene = new_scene()
    skin, hair = waving("skin", SKIN), add("hair", HAIR)
    skin.modifiers.new("Subdivision", "SUBSURF")
    thicken(hair, 0.005)
    system(hair, "guide_deform", skin=skin)
    light_and_frame(scene, (0.5, 0.5, 0), (0.5, -2, 0.5), 1.2)
    return scene, skin, hair


def test_a_render_has_its_own_subdivision_and_leaves_the_viewport_as_it_was(tmp_path):
    scene, skin, hair = furry_scene()
    scene.frame_set(8)
    before, picture = shown(hair), render(tmp_path / "a.png")
    assert not errors()
    scene.frame_set(8)
    assert np.array_equal(shown(hair), before)
    skin.modifiers[0].levels = skin.modifiers[0].render_levels
    scene.frame_set(8)
    hair.hide_render = True
    thicken(add("plain", posed(HAIR, hair)), 0.005)
    assert np.abs(render(tmp_path / "b.png") - picture).max() < 0.01


def test_cycles_blurs_hair_as_it_does_an_object_that_moves_alike(tmp_path):
    scene, skin, hair = furry_scene()
    plain = add("plain", HAIR)
    thicken(plain, 0.005)
    skin.shape_key_clear()
    for each in skin, plain:
        each.hide_render = True
        key(each, "location", {1: (0, 0, 0), 9: (0, 0, 0.8)})
    scene.frame_set(3)
    scene.cycles.samples = 64
    sharp = render(tmp_path / "sharp.png")
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    blurred = render(tmp_path / "blurred.png")
    hair.hide_render, plain.hide_render = True, False
    assert np.abs(blurred - render(tmp_path / "plain.png")).mean() < 0.1 * np.abs(blurred - sharp).mean()


def test_an_animation_that_skips_frames_with_persistent_data_renders_as_stills_do(tmp_path):
    scene, _, hair = furry_scene()
    system(hair, "dodge", on=[rolling_ball()], temporal=True)
    scene.frame_set(7)
    still = render(tmp_path / "still.png")
    scene.frame_end, scene.frame_step, scene.render.use_persistent_data = 7, 3, True
    scene.render.filepath = str(tmp_path / "frame_")
    bpy.ops.render.render(animation=True)
    assert np.abs(pixels_of(tmp_path / "frame_0007.png") - still).max() < 0.01
