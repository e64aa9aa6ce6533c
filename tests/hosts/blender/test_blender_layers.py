"""Settings, edits, time and bakes, on a sheet of cloth."""

import dataclasses
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from blender_scenes import DOWN, add, ball, bpy, errors, grid, handlers, key, new_scene, shown, sinew, system

SHEET = grid(8)
PINS = (SHEET.points[:, 1] == 0).astype(float)


def flag():
    scene, sheet = new_scene(), add("sheet", SHEET)
    scene.frame_end = 8
    sheet.vertex_groups.new(name="hem").add(np.flatnonzero(PINS).tolist(), 1, "REPLACE")
    settings = system(sheet, "cloth")
    pins = settings.maps.add()
    pins.parameter, pins.group = "pin", "hem"
    return scene, sheet, settings


def direct(frame, paint=None, gravity=DOWN, geometry=SHEET, before=lambda cloth, frame: None, **values):
    cloth = sinew.cloth(dataclasses.replace(geometry, point_attrs={"pin": PINS, **(paint or {})}), **values)
    timeline = sinew.Timeline(sinew.Simulation(cloth, gravity=gravity))
    timeline.go_to(frame, lambda at: before(cloth, at))
    return cloth.points.astype(np.float32)


def at(frame, each):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return shown(each)


def test_vertex_groups_are_maps_between_two_values():
    _, sheet, settings = flag()
    sheet.vertex_groups.new(name="heavy").add(list(range(40)), 0.5, "REPLACE")
    entry = settings.maps.add()
    entry.parameter, entry.group, entry.low, entry.high = "density", "heavy", 0.25, 4.25
    expected = direct(6, {"density": np.where(np.arange(81) < 40, 2.25, 0.25)})
    assert np.array_equal(at(6, sheet), expected) and not np.array_equal(expected, direct(6))


def test_keys_sub_frames_and_gravity():
    scene, sheet, settings = flag()
    key(settings.params, "wind", {1: (0, 0, 0), 2: (0, 0, 4)})
    scene.sinew.simulation.gravity = 1, 0, -5
    expected = direct(5.25, gravity=(1, 0, -5), before=lambda cloth, _: cloth.set(wind=(0, 0, 4)))
    assert np.array_equal(at(5.25, sheet), expected)


@pytest.mark.parametrize("is_driven", [False, True])
def test_a_hidden_layer_follows_its_keys_and_drivers(is_driven):
    _, sheet, settings = flag()
    sheet.hide_viewport = True
    if is_driven:
        settings.params.driver_add("wind", 2).driver.expression = "4 * min(frame - 1, 1)"
    else:
        key(settings.params, "wind", {2: (0, 0, 4), 1: (0, 0, 0)})
    assert np.array_equal(at(5, sheet), direct(5, before=lambda cloth, _: cloth.set(wind=(0, 0, 4))))


def test_lengths_follow_the_unit_and_points_the_transform():
    scene = new_scene()
    scene.unit_settings.scale_length = 0.01
    sheet = add("sheet", SHEET)
    sheet.scale, sheet.location = (64, 64, -64), (0, 0, 128)
    pins = sheet.data.attributes.new("held", "FLOAT", "POINT")
    pins.data.foreach_set("value", PINS)
    entry = system(sheet, "cloth").maps.add()
    entry.parameter, entry.group = "pin", "held"
    assert sheet.sinew.cloth.params.thickness == pytest.approx(0.4)
    with sinew.Context(meters_per_unit=0.01):
        expected = direct(5, geometry=dataclasses.replace(SHEET, points=64 * SHEET.points + [0, 0, 128]).flipped())
    assert np.abs(at(5, sheet) - expected).max() < 1e-4 and expected[:, 2].min() < 120


def test_a_hidden_collider_collides_and_an_edit_of_its_keys_plays_again():
    scene, sheet, _ = flag()
    obstacle = add("ball", ball())
    obstacle.hide_viewport = True
    key(obstacle, "location", {1: (0.5, 0.5, -0.2), 8: (0.5, 0.5, 0)})
    scene.sinew.colliders.add().object = obstacle
    assert at(8, sheet)[40, 2] > 0.14
    key(obstacle, "location", {8: (0.5, 0.5, -0.2)})
    bpy.context.view_layer.update()
    assert -0.06 < at(9, sheet)[40, 2] < 0
    # Without an update between, as in a script.
    key(obstacle, "location", {8: (0.5, 0.5, 0)})
    assert at(8, sheet)[40, 2] > 0.14


def test_an_edit_keeps_a_pose_without_keys_and_takes_effect_at_the_next_frame():
    scene, sheet, settings = flag()
    obstacle = add("ball", ball())
    key(obstacle, "location", {1: (5, 0, 0), 8: (6, 0, 0)})
    scene.sinew.colliders.add().object = obstacle
    before = at(5, sheet)
    obstacle.location.z, settings.params.bend_stiffness = 3, 0.5
    assert np.array_equal(shown(sheet), before) and obstacle.location.z == 3
    assert np.array_equal(at(6, sheet), direct(6, bend_stiffness=0.5))


def test_an_edit_of_the_mesh_is_simulated_and_its_own_points_never_move():
    _, sheet, settings = flag()
    at(4, sheet)
    bpy.context.view_layer.objects.active = sheet
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.scene.frame_set(5)
    bpy.ops.object.mode_set(mode="OBJECT")
    sheet.data.vertices[80].co.z = 0.125
    bpy.context.view_layer.update()
    edited = dataclasses.replace(SHEET, points=SHEET.points + np.outer(np.arange(81) == 80, [0, 0, 0.125]))
    assert np.array_equal(at(6, sheet), direct(6, geometry=edited))
    settings.enabled = False
    assert np.array_equal(at(7, sheet), edited.points)
    assert not sheet.modifiers and list(bpy.data.objects) == [sheet] and "sinew_position" not in sheet.data.attributes


def test_subdivision_comes_after_the_simulation():
    _, sheet, _ = flag()
    sheet.modifiers.new("Subdivision", "SUBSURF").subdivision_type = "SIMPLE"
    assert np.abs(at(6, sheet)[:81] - direct(6)).max() < 1e-5 and len(shown(sheet)) == 17 * 17


def test_a_rest_frame_before_the_start_pre_rolls():
    scene, sheet, settings = flag()
    pole = add("pole", grid(1, 1, 0.5))
    key(pole, "location", {0: (0, 0, 0), 1: (3, 0, 0)})
    settings.on.add().object, scene.sinew.rest_frame = pole, 0
    points = at(1, sheet)
    assert np.abs(points[:9] - SHEET.points[:9] - [3, 0, 0]).max() < 1e-4 and points[-1, 2] < -0.8


def test_undo_takes_a_setting_back():
    _, sheet, settings = flag()
    bpy.ops.ed.undo_push()
    settings.params.bend_stiffness = 0.5
    bpy.ops.ed.undo_push()
    at(4, sheet)
    bpy.ops.ed.undo()
    assert np.array_equal(at(5, bpy.data.objects["sheet"]), direct(5))


def test_catching_up_goes_in_slices(monkeypatch):
    scene, sheet, _ = flag()
    scene.frame_current = 7
    with monkeypatch.context() as patch:
        patch.setattr(handlers, "math", SimpleNamespace(inf=0))
        scene.frame_set(7)
        slices = 0
        while handlers.catch_up() is not None:
            slices += 1
    assert slices >= 3 and scene.frame_current == 7 and np.array_equal(shown(sheet), direct(7))


def _shared(sheet, settings):
    bpy.data.objects.new("twin", sheet.data)


def _mirrored(sheet, settings):
    sheet.modifiers.new("Mirror", "MIRROR")
    sheet.modifiers.move(1, 0)


def _on_a_light(sheet, settings):
    settings.on.add().object = bpy.data.objects.new("lamp", bpy.data.lights.new("lamp", "SUN"))


def _on_each_other(sheet, settings):
    other = add("other", grid(2, 1, 1))
    system(other, "cloth", on=[sheet])
    settings.on.add().object = other


def _unknown_part(sheet, settings):
    entry = settings.parts.add()
    entry.part, entry.parameter, entry.value = "sleeve", "density", 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (_shared, "'sheet' shares its data"),
        (_mirrored, "'Mirror' above its Sinew modifier"),
        (_on_a_light, "'lamp' is neither a mesh nor hair curves"),
        (_on_each_other, "on a layer that is on it"),
        (_unknown_part, "'sleeve'"),
        (lambda sheet, settings: setattr(settings.maps[0], "group", "seam"), "reads 'seam', which is no vertex group"),
        (lambda sheet, settings: setattr(settings.params, "extension", 0.5), "'extension'"),
        (lambda sheet, settings: setattr(sheet, "scale", (1, 0, 1)), "'sheet' is scaled to nothing"),
    ],
)
def test_bad_input_is_an_error_and_leaves_the_rest_shape(spoil, message, caplog):
    _, sheet, settings = flag()
    at(3, sheet)
    spoil(sheet, settings)
    at(1, sheet)
    assert not at(4, sheet)[:, 2].any()
    at(5, sheet)
    assert message in " ".join(errors().values()) and message in caplog.text


def test_a_failure_at_one_frame_leaves_the_frames_before_it():
    scene, sheet, _ = flag()
    obstacle = add("ball", ball())
    obstacle.location.x = 5
    key(obstacle.modifiers.new("Subdivision", "SUBSURF"), "show_viewport", {1: False, 5: True})
    scene.sinew.colliders.add().object = obstacle
    at(7, sheet)
    assert "'ball' has 2946 points now, and 768" in " ".join(errors().values())
    assert np.array_equal(at(4, sheet), direct(4)) and not errors()


def saved(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "flag.blend"))
    return folder / "flag_sinew" / "Scene"


def test_a_bake_interpolates_holds_its_ends_and_is_freed(tmp_path):
    scene, sheet, _ = flag()
    with pytest.raises(RuntimeError, match="save the file first"):
        bpy.ops.sinew.bake()
    folder = saved(tmp_path)
    bpy.ops.sinew.bake()
    assert np.abs(at(4.5, sheet) - (direct(4) + direct(5)) / 2).max() < 1e-6
    assert np.array_equal(at(20, sheet), direct(8))
    (folder / "notes.txt").touch()
    bpy.ops.sinew.free_bake()
    assert [file.name for file in folder.iterdir()] == ["notes.txt"] and not scene.sinew.bake
    assert np.array_equal(at(10, sheet), direct(10))


def test_a_bake_of_format_1_opens_and_a_spoilt_one_is_named(tmp_path):
    scene, sheet, _ = flag()
    scene.sinew.bake, file = str(tmp_path), tmp_path / "frame_000001.npz"
    np.savez(file, (SHEET.points + 1).astype(np.float32), names=["sheet"], version=1)
    assert np.array_equal(at(3, sheet), SHEET.points + 1)
    for spoil, message in [
        (lambda: setattr(sheet, "name", "cape"), "does not hold 'cape'"),
        (lambda: np.savez(file, version=2), "newer Sinew"),
        (lambda: file.write_bytes(file.read_bytes()[:50]), "cannot read the baked"),
        (lambda: shutil.rmtree(tmp_path), "is missing"),
    ]:
        spoil()
        assert np.array_equal(at(4, sheet), SHEET.points) and message in " ".join(errors().values())


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_the_bake_button_shows_progress_and_esc_leaves_nothing(tmp_path, is_cancelled):
    """Headless Blender has no events, so they are sent by hand."""
    scene, _, _ = flag()
    folder = saved(tmp_path)
    methods = {name: each for name, each in vars(bpy.types.SINEW_OT_bake).items() if callable(each)}
    operator = type("Bake", (), methods)()
    context = Mock(scene=scene, evaluated_depsgraph_get=bpy.context.evaluated_depsgraph_get)
    assert operator.invoke(context, None) == {"RUNNING_MODAL"}
    events = ["TIMER", "G", *["TIMER"] * 6, "ESC" if is_cancelled else "TIMER"]
    results = [operator.modal(context, Mock(type=event)) for event in events]
    assert results == [{"RUNNING_MODAL"}] * 8 + [{"CANCELLED" if is_cancelled else "FINISHED"}]
    context.workspace.status_text_set.assert_any_call("Sinew: baked 7 of 8 frames. Esc cancels")
    context.window_manager.event_timer_remove.assert_called_once()
    assert (scene.frame_current, bool(scene.sinew.bake), folder.exists()) == (1, not is_cancelled, not is_cancelled)
    assert not list(Path(tmp_path).glob(".*"))


def test_the_script_in_the_manual_runs():
    _, sheet, settings = flag()
    settings.maps.clear()
    settings.enabled, sheet.name = False, "flag"
    exec((Path(__file__).parents[3] / "docs" / "blender.md").read_text().split("```python")[1].split("```")[0])
    assert np.array_equal(at(4, sheet), direct(4, bend_stiffness=0.0001))
