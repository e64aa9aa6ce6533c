"""Shots on real characters."""

import igl
import numpy as np

import sinew
from checkers import crossings
from shots import cached, run, shot
from sinew.files import open_source
from sinew.geometry import fan_triangles


def distances(points, mesh, at):
    triangles = fan_triangles(mesh).astype(np.int64)
    return np.sqrt(igl.point_mesh_squared_distance(np.array(points, float), np.array(at, float), triangles)[0])


def run_text(tmp_path, folder, text):
    run(shot(tmp_path, text.replace("DATA", folder.resolve().as_posix())))
    return lambda name: cached(tmp_path / "out" / f"{name}.usdc")


def test_the_arm(data, tmp_path):
    text = """frames = [1, 20]
        input.bones.file = "DATA/bones_curl.usdc"
        muscle.muscles = { file = "DATA/muscles.obj", on = "bones" }
        tissue.tissue = { file = "DATA/skin.obj", on = ["muscles", "bones"] }
        skin.skin = { file = "DATA/skin.obj", on = "tissue" }"""
    folder = data / "anatomy" / "arm"
    skin, body = run_text(tmp_path, folder, text)("skin"), sinew.read(folder / "skin.obj")
    bones = sinew.read(folder / "bones_curl.usdc", frame=20).points
    inside = (
        igl.winding_number(skin[20].astype(float), fan_triangles(body).astype(np.int64), np.array(bones, float)) > 0.5
    )
    assert np.abs(skin[20] - skin[1]).max() > 0.3 and distances(bones[~inside], body, skin[20]).max() < 0.004
    names = open_source(tmp_path / "out" / "muscles.usdc").geometry().prim_attrs["name"]
    assert np.array_equal(names, sinew.read(folder / "muscles.obj").prim_attrs["name"])


def test_the_dressed_dancer(data, tmp_path):
    text = """frames = [1, 24]
        input.body.file = "DATA/body_dance.usdc"
        cloth.shirt = { file = "DATA/tshirt.obj", on = "body" }
        cloth.jeans = { file = "DATA/jeans.obj", on = "body", density = 0.4 }"""
    folder = data / "garments" / "makehuman"
    made, body = run_text(tmp_path, folder, text), sinew.read(folder / "body_dance.usdc", frame=24)
    outfit = sinew.geometry.join([sinew.read(folder / name) for name in ("tshirt.obj", "jeans.obj")])
    points = np.vstack([made("shirt")[24], made("jeans")[24]]).astype(float)
    assert distances(points, body, body.points).max() < 0.08
    assert crossings((points, fan_triangles(outfit))) < 0.1 * crossings((outfit.points, fan_triangles(outfit)))


def test_sintel(data, tmp_path):
    text = """frames = [1, 12]
        gravity = [6, -8, 0]
        input.head.file = "DATA/head.obj"
        input.skull.file = "DATA/collider.obj"
        cloth.guides = { file = "guides.usdc", on = "skull" }
        guide_deform.hair = { file = "DATA/strands.usdc", skin = "head", guides = "guides" }
        dodge.clear = { geometry = "hair", colliders = "skull", dead_zone = 3 }"""
    from demo import inputs

    folder = data / "hair" / "sintel"
    guides, stage = sinew.read(folder / "guides.obj"), inputs.new_stage(tmp_path / "guides.usdc")
    guides.point_attrs["pin"] = np.arange(len(guides.points)) % 32 < 8
    inputs.add(stage, "/guides", guides)
    stage.Save()
    hair, rest = run_text(tmp_path, folder, text)("clear")[12].reshape(-1, 16, 3), sinew.read(folder / "strands.usdc")
    shifts = hair - rest.points.reshape(-1, 16, 3)
    assert np.abs(shifts[:, 0]).max() < 1e-6 and shifts[:, -1, 0].mean() > 0.005


def test_a_skinned_man_with_fur(data, tmp_path):
    text = """input.man.file = "DATA/CesiumMan.usdc"
        fur.groom = { skin = "man", count = 5000 }
        guide_deform.fur = { geometry = "groom", skin = "man" }"""
    folder = data / "characters" / "cesium_man"
    fur, man = run_text(tmp_path, folder, text)("fur"), open_source(folder / "CesiumMan.usdc")
    assert list(fur) == list(man.frames) and np.abs(fur[man.frames[12]] - fur[man.frames[0]]).max() > 0.3
    for frame in man.frames[::10]:
        assert distances(fur[frame][::5], man.geometry(), man.points(frame)).max() < 1e-4
