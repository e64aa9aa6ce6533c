"""Headless Blender draws nothing, so panels draw into a layout that checks each call against Blender's own."""

from types import SimpleNamespace

import pytest

from blender_scenes import MODULE, add, bpy, grid, lawn, new_scene, sinew, system

KINDS = "muscle", "tissue", "skin", "cloth", "soft_body", "guide_deform", "dodge"


class Layout:
    def __init__(self, calls):
        object.__setattr__(self, "calls", calls)

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            assert set(keywords) <= set(parameters.keys())
            assert "icon" not in keywords or keywords["icon"] in parameters["icon"].enum_items
            self.calls.append((name, arguments, keywords))
            if name.startswith("prop"):
                assert arguments[1] in arguments[0].bl_rna.properties
            if name == "operator":
                getattr(bpy.ops.sinew, arguments[0].removeprefix("sinew.")).get_rna_type()
                return SimpleNamespace()
            return (self, self) if name == "panel" else self

        return call


def drawn(panel, each=None):
    """The names of its properties, and its text."""
    calls, bpy.context.view_layer.objects.active = [], each
    getattr(bpy.types, panel).draw(SimpleNamespace(layout=Layout(calls)), bpy.context)
    text = " ".join(keywords["text"] for name, _, keywords in calls if name == "label")
    return [arguments[1] for name, arguments, _ in calls if name.startswith("prop")], text


@pytest.mark.parametrize("kind", KINDS)
def test_a_panel_has_the_tables_parameters_with_their_defaults(kind):
    new_scene()
    each = add("thing", grid(2))
    settings = system(each, kind)
    for name in "on", "members", "maps", "parts":
        if hasattr(settings, name):
            bpy.context.view_layer.objects.active = each
            bpy.ops.sinew.add(kind=kind, entries=name)
    names, text = drawn("SINEW_PT_object", each)
    absent = {"solid", "mode", "debug_output", "collider_attribute"}
    for entry in sinew.parameters(kind):
        assert (entry.name in names) == (entry.name not in absent and not entry.name.startswith("transform_"))
        assert entry.section in text
        if entry.name in names and entry.type in ("number", "integer", "toggle", "text", "choice"):
            assert getattr(settings.params, entry.name) == pytest.approx(entry.default)
            assert settings.params.bl_rna.properties[entry.name].is_animatable == entry.animatable


def test_errors_and_warnings_show_until_they_are_cured():
    scene = new_scene()
    hair, skin = add("hair", lawn(10)), add("skin", grid(2))
    settings = system(hair, "guide_deform")
    system(skin, "cloth", self_thickness=2)
    scene.frame_set(2)
    for text in drawn("SINEW_PT_object", skin)[1], drawn("SINEW_PT_scene")[1]:
        assert "hair, Guide Deform: it has no skin; pick one" in text
    assert "capped" in drawn("SINEW_PT_object", skin)[1]
    settings.skin = skin
    bpy.context.view_layer.update()
    names, text = drawn("SINEW_PT_scene")
    assert "no skin" not in text and "change the frame" in text and {"gravity", "start_frame"} <= set(names)


def test_lists_take_the_selection_and_keys_stay_with_their_parts():
    new_scene()
    sheet, others = add("sheet", grid(2)), [add(name, grid(1)) for name in "ab"]
    settings, bpy.context.view_layer.objects.active = system(sheet, "cloth"), sheet
    for each in sheet, *others:
        each.select_set(True)
    bpy.ops.sinew.add(kind="cloth", entries="members")
    assert [entry.object for entry in settings.members] == others
    bpy.ops.sinew.remove(kind="cloth", entries="members", index=0)
    assert [each.name for each in bpy.data.objects if "Sinew" in each.modifiers] == ["b", "sheet"]
    for _ in range(2):
        bpy.ops.sinew.add(kind="cloth", entries="parts")
    settings.parts[1].part = "b"
    bpy.ops.sinew.remove(kind="cloth", entries="parts", index=0)
    assert settings.parts[1].part == "b" and drawn("SINEW_PT_object", sheet)[0].count("part") == 1
    assert bpy.ops.sinew.reset() == {"FINISHED"}


def test_the_extension_is_disabled_and_enabled_again():
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types.Object, "sinew") and not bpy.app.handlers.frame_change_post
    bpy.ops.preferences.addon_enable(module=MODULE)
    assert len(bpy.app.handlers.frame_change_post) == 1
