import numpy as np
import pytest
from pxr import Sdf, Usd, UsdUtils

import sinew
from sinew.files import open_source, usd
from sinew.files.cache import Cache

TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
TRIANGLE_TEXT = """
int[] faceVertexCounts = [3]
int[] faceVertexIndices = [0, 1, 2]
point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
"""
TWO_FACES = """
int[] faceVertexCounts = [3, 3]
int[] faceVertexIndices = [0, 1, 2, 2, 1, 3]
point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)]
"""


def prim(kind, name, *body, about=""):
    return f'def {kind} "{name}" ({about}) {{\n' + "\n".join(body) + "\n}\n"


def triangle(name, *body, about=""):
    return prim("Mesh", name, TRIANGLE_TEXT, *body, about=about)


def primvar(kind, name, values, interpolation):
    return f'{kind} primvars:{name} = {values} (interpolation = "{interpolation}")'


def op(name, value):
    return f'double3 xformOp:{name} = {value}\nuniform token[] xformOpOrder = ["xformOp:{name}"]'


def subset(name, faces, family):
    return prim("GeomSubset", name, f'int[] indices = {faces}\nuniform token familyName = "{family}"')


@pytest.fixture
def stage(tmp_path):
    def write(*prims, header="metersPerUnit = 1", name="scène 1.usda"):
        (tmp_path / name).write_text(f"#usda 1.0\n({header})\n" + "".join(prims), encoding="utf-8")
        return tmp_path / name

    return write


def names(source):
    return source.geometry().prim_attrs["name"].tolist()


def cached(source, points=None, **options):
    file, geometry = source.path.with_name("out.usdc"), source.geometry()
    with Cache(file, geometry, source.look, **options) as cache:
        cache.write(1, geometry.points if points is None else points)
    return file


def test_unit_and_up_axis_are_converted_or_overridden(stage):
    file = stage(triangle("a", op("translate", (0, 0, 5))), header='metersPerUnit = 0.01\nupAxis = "Z"')
    assert open_source(file).points(1)[2] == pytest.approx([0, 0.05, -0.01])
    assert open_source(file, up="z").points(1)[2] == pytest.approx([0, 0.01, 0.05])
    assert open_source(file, up="z", file_up="y", file_unit=2).points(1)[2] == pytest.approx([0, -10, 2])


def test_prims_select_by_path_name_and_wildcard(stage):
    hidden = triangle("low", 'uniform token purpose = "proxy"'), triangle("off", 'token visibility = "invisible"')
    file = stage(prim("Xform", "arm", triangle("biceps"), triangle("triceps"), *hidden), triangle("armour"))
    assert names(open_source(file)) == ["biceps", "triceps", "armour"]
    assert names(open_source(file, ["/arm"])) == ["biceps", "triceps"]
    assert names(open_source(file, ["/armour", "/arm/??ceps", "low"])) == ["biceps", "low", "armour"]
    with pytest.raises(sinew.Error, match="'/arm/bicep'; the nearest are '/arm/biceps'"):
        open_source(file, ["/arm/bicep"])


def test_frames_are_those_of_the_selection_and_ends_are_held(stage):
    slide = op("translate", "{3: (0, 0, 0), 5: (4, 0, 0)}").replace("translate =", "translate.timeSamples =")
    file = stage(
        prim("Xform", "a", slide, triangle("b")), triangle("c"), header="metersPerUnit=1\ntimeCodesPerSecond=30"
    )
    moving, still = open_source(file, ["/a"]), open_source(file, ["/c"])
    assert (moving.frames, moving.fps, still.frames, still.fps) == (range(3, 6), 30, None, None)
    assert [moving.points(frame)[0, 0] for frame in (-9, 3.5, 99)] == [0, 1, 4]
    assert still.points(7).dtype == np.float32


def test_changing_topology_is_refused(stage):
    file = stage(triangle("a", "point3f[] points.timeSamples = {1: [(0,0,0), (1,0,0), (0,1,0)], 2: [(0,0,0)]}"))
    with pytest.raises(sinew.Error, match="/a has 1 points at frame 2, but 3 at first"):
        open_source(file).points(2)


def test_instances_are_placed(stage):
    instancer = prim(
        "PointInstancer",
        "many",
        op("translate", (0, 0, 1)),
        "rel prototypes = [</many/kinds/a>]\nint[] protoIndices = [0, 0, 0]\nint64[] invisibleIds = [1]",
        "point3f[] positions = [(10, 0, 0), (20, 0, 0), (30, 0, 0)]\nfloat3[] scales = [(1,1,1), (1,1,1), (2,2,2)]",
        prim("Scope", "kinds", triangle("a", op("translate", (0, 1, 0)))).replace("def Scope", "over"),
    )
    native = prim("Xform", "one", op("translate", (5, 0, 0)), about="instanceable = true\nreferences = </kind>")
    source = open_source(stage(prim("Xform", "kind", triangle("b")).replace("def", "class", 1), native, instancer))
    expected = np.concatenate(
        [TRIANGLE + np.array([5, 0, 0]), TRIANGLE + np.array([10, 1, 1]), 2 * TRIANGLE + (30, 2, 1)]
    )
    for each in source, open_source(cached(source)):
        assert (names(each), each.points(1).tolist()) == (["b", "a_0", "a_2"], expected.tolist())


def test_subsets_are_parts_and_materials_only_on_a_lone_prim(stage):
    painted = prim("Mesh", "a", TWO_FACES, subset("red", [0], "materialBind"))
    file = stage(painted, prim("Mesh", "b", TWO_FACES, subset("blue", [0], "materialBind"), subset("ulna", [1], "")))
    assert names(open_source(file)) == ["a", "a", "b", "ulna"]
    assert names(open_source(file, ["/a"])) == ["red", "a"]


def test_primvars_are_paint(stage):
    first = prim(
        "Mesh",
        "a",
        TWO_FACES,
        op("scale", (-2, 2, 2)),
        primvar("float[]", "pin", [0, 1], "faceVarying") + "\nint[] primvars:pin:indices = [1, 1, 0, 0, 0, 0]",
        primvar("float", "density", 7, "constant"),
        primvar("float", "dirt", 7, "constant"),
        primvar("float3[]", "materialW", [(1, 0, 0), (0, 1, 0)], "uniform"),
        primvar("float3[]", "reference", [(1, 0, 0)] * 4, "vertex"),
        primvar("float3[]", "tpose", [(0, 3, 0)] * 4, "vertex"),
    )
    source = open_source(stage(first, triangle("b", primvar("int[]", "density", [9], "uniform"))))
    for each in source, open_source(cached(source, origin=(8, 0, 0))):
        mesh = each.geometry()
        assert (set(mesh.point_attrs), set(mesh.prim_attrs)) == ({"pin", "reference"}, {"density", "materialW", "name"})
        assert mesh.point_attrs["pin"].tolist() == [1, 0.5, 0, 0, 0, 0, 0]
        assert mesh.prim_attrs["density"].tolist() == [7, 7, 9]
        assert mesh.prim_attrs["materialW"] == pytest.approx(np.array([[-1, 0, 0], [0, 1, 0], [0, 0, 0]]))
        assert mesh.point_attrs["reference"][[0, 6]].tolist() == [[-2, 0, 0], [0, 1, 0]]
        assert each.rest_points()[[0, 6]].tolist() == [[0, 6, 0], [0, 1, 0]]
    assert np.array_equal(sinew.read(source.path).point_attrs["tpose"], source.rest_points())


@pytest.mark.parametrize(
    ("values", "cause"), [([1, 2, 3], "/b lacks the primvar 'density'"), ([1, 2], "'density' of /a does not have one")]
)
def test_a_parameter_that_is_partly_painted_is_refused(stage, values, cause):
    with pytest.raises(sinew.Error, match=cause):
        sinew.read(stage(triangle("a", primvar("float[]", "density", values, "vertex")), triangle("b")))


def test_grey_paint_is_a_number_and_broken_primvars_of_no_use_are_dropped(stage):
    grey = primvar("color4f[]", "pin", [(0.5, 0.5, 0.5, 1)] * 3, "faceVarying")
    mesh = sinew.read(stage(triangle("a", grey, primvar("float[]", "dirt", "[0, nan, 0]", "vertex"))))
    assert {name: values.tolist() for name, values in mesh.point_attrs.items()} == {"pin": [0.5] * 3}


def test_a_cache_keeps_the_look_of_a_mesh(stage):
    body = [
        'uniform token orientation = "leftHanded"\nint[] creaseIndices = [1, 2]\nint[] creaseLengths = [2]',
        primvar("texCoord2f[]", "st", [(0, 0), (1, 0.5)], "faceVarying"),
        "int[] primvars:st:indices = [0, 1, 1, 0, 0, 1]",
        primvar("normal3f[]", "normals", [(0, 0, 1)], "constant"),
        subset("red", [1], "materialBind"),
    ]
    file = stage(prim("Xform", "rig", prim("Mesh", "skin", TWO_FACES, *body)))
    stages = Usd.Stage.Open(str(file)), Usd.Stage.Open(str(cached(open_source(file))))
    kept = "orientation subdivisionScheme creaseIndices faceVertexIndices primvars:st primvars:st:indices".split()  # noqa: SIM905
    for path in [*(f"/rig/skin.{name}" for name in kept), "/rig/skin/red.indices", "/rig/skin/red.familyName"]:
        assert stages[0].GetAttributeAtPath(path).Get() == stages[1].GetAttributeAtPath(path).Get()
    assert not stages[1].GetAttributeAtPath("/rig/skin.primvars:normals")


@pytest.mark.parametrize("basis", ["bspline", "catmullRom"])
def test_phantom_points_are_not_simulated_but_turn_with_the_ends(stage, basis):
    control = [(0, -1, 0), (0, 0, 0), (0, 1, 0), (0, 2, 0), (0, 2, 0)]
    body = f'uniform token basis = "{basis}"\nint[] curveVertexCounts = [5]\npoint3f[] points = {control}'
    paint = primvar("float[]", "pin", [1, 1, 0, 0, 0], "vertex"), primvar("float[]", "drag", [1, 2, 3], "varying")
    source = open_source(stage(prim("BasisCurves", "hair", body, "float[] widths = [5, 4, 3, 2, 1]", *paint)))
    hair = source.geometry()
    assert (hair.counts.tolist(), hair.points[:, 1].tolist()) == ([3], [0, 1, 2])
    assert (hair.point_attrs["pin"].tolist(), hair.point_attrs["drag"].tolist()) == ([1, 0, 0], [1, 2, 3])
    file = cached(source, hair.points[:, [1, 0, 2]], width=9)
    assert open_source(file).points(1)[:, 0].tolist() == [0, 1, 2]
    out = Usd.Stage.Open(str(file))
    value = {name: out.GetAttributeAtPath(f"/hair.{name}").Get(1) for name in ("points", "widths", "basis", "extent")}
    assert np.array(value["points"]) == pytest.approx(np.array(control)[:, [1, 0, 2]], abs=1e-6)
    assert (list(value["widths"]), value["basis"]) == ([5, 4, 3, 2, 1], basis)
    assert value["extent"][1] == pytest.approx((4.5, 2.5, 2.5))


def test_varying_paint_is_spread_along_a_bezier(stage):
    body = f"int[] curveVertexCounts = [4, 7]\npoint3f[] points = {[(0, y, 0) for y in range(11)]}"
    hair = sinew.read(stage(prim("BasisCurves", "a", body, primvar("float[]", "drag", [0, 3, 4, 7, 10], "varying"))))
    assert hair.point_attrs["drag"] == pytest.approx(np.arange(11))


def test_blend_shapes_come_before_joints(stage):
    identity, binding = "((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,0,1))", 'apiSchemas = ["SkelBindingAPI"]'
    joints = 'uniform token[] joints = ["hip"]'
    animation = prim(
        "SkelAnimation",
        "walk",
        joints,
        'uniform token[] blendShapes = ["other", "smile"]',
        "float[] blendShapeWeights.timeSamples = {1: [1, 0], 3: [1, 1]}",
        "float3[] translations.timeSamples = {1: [(2, 0, 0)], 3: [(4, 0, 0)]}",
        "quatf[] rotations = [(1, 0, 0, 0)]\nhalf3[] scales = [(2, 2, 2)]",
    )
    poses = f"uniform matrix4d[] bindTransforms = [{identity}]\nuniform matrix4d[] restTransforms = [{identity}]"
    skin = triangle(
        "skin",
        'rel skel:skeleton = </rig/bones>\nuniform token[] skel:blendShapes = ["smile"]',
        "rel skel:blendShapeTargets = [</rig/skin/smile>]",
        primvar("int[]", "skel:jointIndices", [0], "constant"),
        primvar("float[]", "skel:jointWeights", [1], "constant"),
        prim("BlendShape", "smile", "uniform vector3f[] offsets = [(0, 0, 1)]\nuniform int[] pointIndices = [2]"),
        about=binding,
    )
    bones = prim("Skeleton", "bones", joints, poses, "rel skel:animationSource = </rig/walk>", about=binding)
    source = open_source(stage(prim("SkelRoot", "rig", animation, bones, skin)))
    assert source.frames == range(1, 4)
    assert source.points(2).tolist() == [[3, 0, 0], [5, 0, 0], [3, 2, 1]]
    assert source.points(1).tolist() == [[2, 0, 0], [4, 0, 0], [2, 2, 0]]
    assert np.array_equal(source.rest_points(), TRIANGLE)
    walking = op("translate", "{1: (7, 0, 0), 3: (9, 0, 0)}").replace("translate =", "translate.timeSamples =")
    for above, scale, shift in (walking, 1, 0), (op("translate", (7, 7, 7)), 1, 7), (op("scale", (9, 9, 9)), 9, 0):
        source = open_source(stage(prim("SkelRoot", "rig", above, animation, bones, skin)))
        assert np.array_equal(source.rest_points(), scale * TRIANGLE + shift)


def test_a_skinned_walk_matches_its_bake(data):
    skinned, baked = (open_source(data / "characters/cesium_man" / name) for name in ("CesiumMan.usdc", "walk.usdc"))
    for steps in 0, 3, 10:
        ours = skinned.points(1 + 4 * steps)[skinned.geometry().indices]
        assert np.abs(ours - baked.points(1 + 5 * steps)[baked.geometry().indices]).max() < 1e-4
    assert np.ptp(skinned.rest_points(), axis=0).argmax() == 1


def test_layers_clips_and_packages_are_read_and_listed(stage, tmp_path, monkeypatch):
    monkeypatch.setattr(usd, "_REOPEN_BYTES", 0)
    for frame in range(20):
        samples = f"point3f[] points.timeSamples = {{{frame}: [({frame}, 0, 0), (1, 0, 0), (0, 1, 0)]}}"
        stage(prim("Mesh", "a", samples), name=f"clip.{frame}.usda")
    model = stage(triangle("a"), name="model.usda")
    clips = """clips = {dictionary default = {string templateAssetPath = "./clip.#.usda"\nstring primPath = "/a"
        double templateStartTime = 0\ndouble templateEndTime = 19\ndouble templateStride = 1}}"""
    file = stage(prim("Mesh", "a", about=clips), header="metersPerUnit = 1\nsubLayers = [@model.usda@]")
    source = open_source(file)
    assert set(source.files) == set(tmp_path.iterdir())
    assert [source.points(frame)[0, 0] for frame in source.frames] == list(range(20))
    UsdUtils.CreateNewUsdzPackage(Sdf.AssetPath(str(model)), str(tmp_path / "model.usdz"))
    assert open_source(tmp_path / "model.usdz").files == [tmp_path / "model.usdz"]


def test_a_missing_layer_is_named(stage):
    with pytest.raises(sinew.Error, match=r"walk\.usda.*Restore"):
        open_source(stage(triangle("a"), header="subLayers = [@walk.usda@]"))


def test_a_file_that_is_written_again_is_read_again(stage):
    older = open_source(stage(triangle("a")))
    assert names(older) == ["a"]
    assert names(open_source(stage(triangle("b")))) == ["b"]
