"""Edits and time reach the child, and cost a capture only where they must."""

from dataclasses import replace

import pytest
from pxr import UsdGeom

import sinew
from hydra_shot import BALL, GUIDES, HAIR, SKIN, TYPES, Shot, assert_differs, assert_same, direct, posed
from hydra_stage import add_shape, vectors


@pytest.fixture
def shot():
    made = Shot()
    assert made.shows() and made.was_dirtied() and not made.was_dirtied()
    return made


def test_time_dirties_the_points_and_leaves_the_topology(shot):
    shot.probe.set_time(2)
    assert shot.was_dirtied()
    shot.probe.set_time(3)
    assert not shot.was_dirtied("basisCurves")


def test_moved_points(shot):
    shot.ball.GetPointsAttr().Set(vectors(BALL.points + 5), 1)
    assert shot.was_dirtied()
    assert_same(shot.points(), direct(1, collider=None))


def test_changed_parameters_and_targets(shot):
    for threshold in (0.01, 0.02):
        shot.set({"dodge:threshold": threshold})
        assert shot.was_dirtied()
        assert_same(shot.points(), direct(1, dodge={"threshold": threshold}))
    shot.set({"colliders": ()})
    assert shot.was_dirtied()
    assert_same(shot.points(), direct(1, collider=None))


def test_other_hair(shot):
    add_shape(shot.stage, "/other", GUIDES)
    shot.set({"hair": ("/other",)})
    assert shot.was_dirtied("basisCurves")
    assert_same(shot.points(), direct(1, GUIDES))


def test_changed_topology(shot):
    shot.hair.GetCurveVertexCountsAttr().Set(GUIDES.counts.tolist())
    shot.hair.GetPointsAttr().Set(vectors(GUIDES.points))
    assert shot.was_dirtied("basisCurves")
    assert_same(shot.points(), direct(1, GUIDES))


def test_the_procedural_hides_the_hair(shot):
    UsdGeom.Imageable.Get(shot.stage, "/groom").MakeInvisible()
    assert shot.was_dirtied("visibility") and not shot.shows()


def test_an_input_that_is_removed_and_comes_back_is_watched_again(shot, capfd):
    shot.stage.RemovePrim("/hero/ball")
    assert not shot.shows()
    assert "[sinew] /groom: 'colliders' names '/hero/ball', which is not in the scene" in capfd.readouterr().err
    shot.ball = shot.add_moving("ball", BALL)
    assert shot.was_dirtied()
    assert_same(shot.points(), direct(1))
    test_moved_points(shot)


@pytest.mark.parametrize("path", ["/hero/ball", "/hero", "/groom"])
def test_a_recomposed_input_is_still_watched(shot, path):
    for is_active in (False, True):
        shot.stage.GetPrimAtPath(path).SetActive(is_active)
    shot.ball = UsdGeom.Mesh.Get(shot.stage, "/hero/ball")
    assert_same(shot.points(), direct(1))
    shot.was_dirtied()
    test_moved_points(shot)


def test_an_input_whose_ancestors_come_later(shot):
    shot.set({"colliders": ("/set/props/ball",)})
    assert not shot.shows()
    add_shape(shot.stage, "/set/props/ball", replace(BALL, points=posed(BALL, 1)))
    assert_same(shot.points(), direct(1))


def test_the_capture_is_kept_until_what_it_is_made_from_changes(tmp_path):
    file = tmp_path / "capture"
    shot = Shot({"capture_file": str(file), "write_capture": True, "rest_skin": ("/hero/rest",)})

    def has_captured():
        assert shot.shows()
        found = file.exists()
        file.unlink(missing_ok=True)
        return found

    add_shape(shot.stage, "/hero/rest", replace(SKIN, points=SKIN.points - 1)).AddTranslateOp().Set((1, 1, 1))
    turn = UsdGeom.Xform.Get(shot.stage, "/hero").AddRotateXOp()
    turn.Set(10, 0), turn.Set(60, 5)
    colour = shot.paint(shot.hair, "displayColor", TYPES.Color3fArray, "vertex", vectors(HAIR.points))
    colour.Set(vectors(HAIR.points), 0), colour.Set(vectors(2 * HAIR.points), 5)
    assert has_captured()
    shot.probe.set_time(2)
    assert not has_captured()
    shot.set({"dodge:threshold": 0.01, "colliders": ("/hero/ball", "/hero/skin")})
    assert not has_captured()
    shot.set({"guide_deform:split_clumps": False})
    assert has_captured()
    shot.hair.GetPointsAttr().Set(vectors(0.9 * HAIR.points))
    assert has_captured()
    shot.paint(shot.guides, "clumpid", TYPES.IntArray, "uniform", [0] * len(GUIDES.counts))
    assert has_captured()


def test_a_saved_capture_stands_in_for_the_rest_pose(tmp_path):
    (tmp_path / "_hero_hair").write_bytes(sinew.GuideDeform(HAIR, SKIN, GUIDES, pick_single_best_guide=True).save())
    shot = Shot({"capture_file": str(tmp_path / "<name>")})
    for prim in (shot.skin, shot.guides):
        prim.GetPrim().RemoveProperty("primvars:rest")
    assert_same(shot.points(2), direct(2, deform={"pick_single_best_guide": True}))


def test_histories_are_written_in_order_and_read_in_any(tmp_path):
    settings = {"dodge:temporal": True, "dodge:response": 0.1, "history_file": str(tmp_path / "history.##")}
    writer, expected = Shot({**settings, "write_history": True}), {}
    dodge = sinew.Dodge(HAIR, replace(BALL, points=posed(BALL, 1)), SKIN, temporal=True, response=0.1)
    for frame in (1, 2, 3):
        moved = {"collider": posed(BALL, frame), "skin": posed(SKIN, frame)}
        expected[frame] = dodge.apply(direct(frame, collider=None), frame, **moved)
        assert_same(writer.points(frame), expected[frame])
    assert_differs(expected[3], direct(3))
    reader = Shot(settings)
    for frame in (3, 1, 2):
        assert_same(reader.points(frame), expected[frame])
    reader.probe.set_time(5)
    assert not reader.shows()
    assert_same(Shot({**settings, "frame": 1.0}).points(3), direct(3))
