"""What all layers have: poses to start from, paint, keys, solids to edit, riders and guides."""

import dataclasses

import numpy as np
import pytest

import sinew
from demo import limb
from rigs import COARSE, SIDEWAYS, WEIGHTLESS, Limb, Sling, flexed, painted, ringing
from shapes import ball, box, joined, moved, part_volumes, revolved, rms, rod, rotation, run, spindle, tet_volumes

ANATOMY = limb.generate()
#: The first frame of a shot: bent, turned over, and far from where it was modelled.
FIRST = ANATOMY.pose(14) @ rotation((1, 2, 3), 130) + [40, 3, -70]


def posed(geometry, points):
    return dataclasses.replace(geometry, points=points, point_attrs={"tpose": geometry.points})


def chain(bones, muscles=ANATOMY.muscles, body=ANATOMY.body):
    muscle = sinew.muscle_solidify(muscles, [bones], element_size=0.012)
    tissue = sinew.tissue_solidify(body, [muscle, bones], element_size=0.012)
    return [muscle, tissue, sinew.skin_solidify(body, [tissue], element_size=0.009)]


@pytest.fixture(scope="module")
def walked_there():
    """The skin after an ordinary simulation into the first frame's pose and a long rest."""
    bones, turn = sinew.Collider(ANATOMY.bones), rotation((1, 2, 3), 130)
    layers = chain(bones)
    simulation = sinew.Simulation(layers, gravity=turn @ [0, -9.81, 0])
    for frame in [*range(1, 15), *[14] * 36]:
        bones.move(ANATOMY.pose(frame))
        run(simulation, 1)
    return layers[2].points @ turn + [40, 3, -70]


def test_a_tpose_is_pre_rolled_to_the_first_frame(walked_there):
    layers = chain(sinew.Collider(posed(ANATOMY.bones, FIRST)), body=posed(ANATOMY.body, walked_there))
    simulation = sinew.Simulation(layers)
    start = layers[2].points
    assert rms(start, walked_there) < 0.0002
    run(simulation, 2)
    assert np.abs(layers[2].points - start).max() < 0.0001


def test_a_tpose_on_the_layers_alone_is_pre_rolled_by_the_first_step(walked_there):
    bones = sinew.Collider(ANATOMY.bones)
    layers = chain(bones, muscles=posed(ANATOMY.muscles, ANATOMY.muscles.points + 1))
    simulation = sinew.Simulation(layers)
    bones.move(FIRST)
    run(simulation, 1)
    assert rms(layers[2].points, walked_there) < 0.0002


def test_without_a_tpose_there_is_no_pre_roll_until_it_is_asked_for(walked_there):
    bones = sinew.Collider(ANATOMY.bones)
    layers = chain(bones)
    bones.move(FIRST)
    simulation = sinew.Simulation(layers)
    assert np.array_equal(layers[2].points, ANATOMY.body.points)
    simulation.settle()
    assert rms(layers[2].points, walked_there) < 0.0002


def test_passes_that_run_one_at_a_time_from_caches_match_a_joint_run():
    def bones_at(frame):
        return ANATOMY.pose(14 + frame)

    bones = sinew.Collider(posed(ANATOMY.bones, bones_at(0)))
    layers = chain(bones)
    simulation, caches = sinew.Simulation(layers), [[bones_at(0), *(layer.points for layer in layers)]]
    for frame in range(1, 6):
        bones.move(bones_at(frame))
        run(simulation, 1)
        caches.append([bones_at(frame), *(layer.points for layer in layers)])

    meshes = [ANATOMY.bones, ANATOMY.muscles, ANATOMY.body]
    for make, below, own, size in (sinew.tissue_solidify, [1, 0], 2, 0.012), (sinew.skin_solidify, [2], 3, 0.009):
        players = [sinew.Collider(posed(meshes[index], caches[0][index])) for index in below]
        layer = make(ANATOMY.body, players, element_size=size)
        alone = sinew.Simulation([layer])
        for cache in caches[1:]:
            for player, index in zip(players, below, strict=True):
                player.move(cache[index])
            run(alone, 1)
        assert np.percentile(np.linalg.norm(layer.points - caches[-1][own], axis=1), 99) < 0.001


def test_settling_leaves_a_second_character_out_of_it_and_can_be_cancelled():
    alone, first, second = Limb(), Limb(), Limb()
    second.collider.move(second.bone.points @ rotation((1, 0, 0), 90) + 100)
    sinew.Simulation([second.tissue, first.tissue], gravity=SIDEWAYS).settle()
    assert np.array_equal(first.tissue.points, alone.settled().tissue.points)

    calls = []
    with sinew.Context(
        cancel=lambda: len(calls) > 9, progress=lambda stage, _: stage == "settling" and calls.append(stage)
    ):
        stopped = Limb()
        with pytest.raises(sinew.Error, match="cancelled"):
            stopped.settled()
    assert np.array_equal(stopped.tissue.points, stopped.body.points)


def build(kind, mesh=None, **params):
    """A layer of each kind on a rod."""
    bone = sinew.Collider(rod(0.2, 0.03 if kind == "skin" else 0.01))
    mesh = mesh or joined(part=spindle(centre=(0.026, 0, 0)) if kind == "muscle" else rod(0.2, 0.03))
    slack = {"slide_stiffness": 1e4} if kind == "skin" else {}
    return getattr(sinew, f"{kind}_solidify")(mesh, on=[bone], **{"element_size": 0.008, **slack, **params})


def after_steps(layer, frames=2):
    run(sinew.Simulation([layer]), frames)
    return layer.points


KINDS = ["muscle", "tissue", "skin"]


@pytest.mark.parametrize("kind", KINDS)
def test_damping_quality_and_element_size_take_effect(kind):
    def swing(**params):
        layer = build(kind, **params)
        return ringing(sinew.Simulation([layer]), lambda: layer.points[:, 1].mean(), 24, 8), layer

    free, layer = swing(damping_ratio=0)
    assert swing(damping_ratio=0.5)[0] < 0.3 * free
    assert swing(quality=3)[1].substeps > 2 * layer.substeps
    assert swing(element_size=0.005)[1].tet_count > 2 * layer.tet_count


@pytest.mark.parametrize("kind", KINDS)
def test_a_value_means_the_same_as_a_keyword_per_part_painted_or_keyed(kind):
    mesh = build(kind).surface
    for parameter in sinew.parameters(kind):
        if parameter.type != "number" or parameter.name in ("quality", "element_size", "inner_fatness"):
            continue
        assert parameter.paintable
        name, value = parameter.name, {-1: 0.01, 0: 0.3}.get(parameter.default, 0.8 * parameter.default)
        variants = [
            build(kind, **{name: {"part": value}}),
            build(kind, dataclasses.replace(mesh, point_attrs={name: value})),
            build(kind, dataclasses.replace(mesh, prim_attrs={name: value})),
        ]
        if parameter.animatable:
            variants.append(build(kind))
            variants[-1].set(**{name: value})
        expected = after_steps(build(kind, **{name: value}))
        assert all(np.abs(after_steps(variant) - expected).max() < 1e-7 for variant in variants), name


@pytest.mark.parametrize("kind", KINDS)
def test_a_key_leads_to_the_same_rest_as_starting_with_it(kind):
    params = {"shape_stiffness": 500} | {
        "muscle": {"bone_stiffness": 500},
        "tissue": {"rest_scale": 0.9},
        "skin": {"slide_stiffness": 3e3},
    }[kind]
    keyed, started = build(kind), build(kind, **params)
    simulation = sinew.Simulation([keyed, started])
    simulation.settle()
    before = rms(keyed.points, started.points)
    keyed.set(**params)
    simulation.settle()
    assert rms(keyed.points, started.points) < 0.02 * before


@pytest.mark.parametrize("kind", KINDS)
def test_paint_on_the_surface_reaches_the_tetrahedra(kind):
    solid = build(kind, painted(build(kind).surface, shape_stiffness=lambda x, y, z: 5e3 + 2e4 * y)).solid
    attributes, heights = (
        (solid.point_attrs, solid.points[:, 1])
        if kind == "skin"
        else (solid.prim_attrs, solid.points[solid.indices.reshape(-1, 4), 1].mean(1))
    )
    inner = np.abs(heights) < 0.06
    assert np.abs(attributes["shape_stiffness"] - 5e3 - 2e4 * heights)[inner].max() < 2e4 * 0.008


@pytest.mark.parametrize("kind", KINDS)
def test_a_solid_that_is_fed_back_gives_the_same_layer_and_its_paint_wins(kind):
    solid = build(kind).solid
    assert np.abs(after_steps(build(kind, solid=solid)) - after_steps(build(kind))).max() < 1e-7
    solid.prim_attrs["shape_stiffness"] = 700
    fed = build(kind, painted(build(kind).surface, shape_stiffness=lambda x, y, z: 9e3 + y), solid=solid)
    assert np.abs(after_steps(fed) - after_steps(build(kind, shape_stiffness=700))).max() < 1e-7


def test_fibres_can_be_groomed_on_the_solid():
    mesh = rod(0.2, 0.02)
    solid = sinew.muscle_solidify(mesh, **COARSE).solid
    solid.prim_attrs |= {"materialW": np.tile([0, 0, 1], (len(solid.counts), 1)), "tendon": 0}
    assert np.ptp(flexed(mesh, solid=solid, muscletension=1).points[:, 2]) == pytest.approx(0.63 * 0.04, rel=0.06)


@pytest.mark.parametrize("kind", KINDS)
def test_a_solid_with_moved_points_is_used_as_it_is(kind):
    solid = build(kind).solid
    solid.points = solid.points + np.random.default_rng(0).uniform(-1, 1, solid.points.shape) * (
        1e-4 if kind == "skin" else 5e-4
    )
    layer, plain = build(kind, solid=solid), build(kind)
    assert np.array_equal(layer.solid.points, solid.points) and np.array_equal(layer.points, plain.points)
    rest = plain.points
    sinew.Simulation([layer, plain]).settle()
    assert rms(layer.points, plain.points) < 0.6 * rms(plain.points, rest)


def test_tetrahedra_can_be_removed_from_a_solid_or_be_the_input_themselves():
    mesh = joined(left=spindle(), right=spindle(centre=(0.1, 0, 0)))
    solid = sinew.muscle_solidify(mesh, **COARSE).solid
    kept = solid.prim_attrs["fill"] > 0.02
    trimmed = sinew.Geometry.tets(solid.points, solid.indices.reshape(-1, 4)[kept])
    trimmed.prim_attrs = {name: solid.prim_attrs[name][kept] for name in ("muscle_id", "fill")}
    layer = flexed(mesh, solid=trimmed, muscletension={"right": 1})
    assert layer.tet_count == kept.sum()
    assert np.ptp(layer.points.reshape(2, -1, 3)[:, :, 1], axis=1) / 0.16 == pytest.approx([1, 0.7], abs=0.04)

    touching = sinew.muscle_solidify(joined(left=spindle(), right=spindle(centre=(0.03, 0, 0))), **COARSE).solid
    glued = flexed(touching, element_size=0, glue_mask=1)
    assert len(glued.solid.points) < len(touching.points) and np.abs(glued.points - touching.points).max() < 1e-6

    own = flexed(solid, element_size=0, muscletension=1)
    assert own.points.shape == solid.points.shape and np.ptp(own.points[:, 1]) < 0.85 * np.ptp(solid.points[:, 1])


@pytest.mark.parametrize("kind", [*KINDS, "soft_body"])
def test_a_finer_mesh_rides_as_it_would_have_been_simulated(kind):
    def tube(count):
        return revolved(np.linspace(0.1, -0.1, count), 0.03, around=48)

    layer = (
        sinew.soft_body(painted(tube(21), pin=lambda x, y, z: y > 0.09))
        if kind == "soft_body"
        else build(kind, tube(21))
    )
    fine = tube(81)
    rider = sinew.Rider(fine, layer)
    assert np.array_equal(rider.points, fine.points)
    sinew.Simulation([layer], gravity=(3, -30, 0)).settle()
    rings = rider.apply(out=np.empty((len(fine.points), 3), np.float32)).reshape(81, -1, 3)
    motion = np.abs(layer.points - tube(21).points).max()
    assert np.abs(rings[::4].reshape(-1, 3) - layer.points).max() < 0.02 * motion
    assert np.abs(np.diff(rings, 2, axis=0)).max() < 0.2 * motion


def test_a_rider_takes_the_muscle_of_its_name_and_turns_with_it():
    mesh = joined(still=spindle(), tense=spindle(centre=(0.01, 0, 0)))
    muscles = sinew.muscle_solidify(
        mesh, **COARSE, muscletension={"tense": 1}, fiberstiffness=2.4e4, muscle_mask=0, self_collision=False
    )
    cores = joined(tense=rod(0.06, 0.002), still=rod(0.06, 0.002))
    rider = sinew.Rider(cores, muscles)
    sinew.Simulation([muscles], gravity=WEIGHTLESS).settle()
    assert np.ptp(rider.points.reshape(2, -1, 3)[:, :, 1], axis=1) / 0.06 == pytest.approx([0.63, 1], abs=0.03)

    limb, fur = Limb(skin={}, gravity=WEIGHTLESS), sinew.Geometry.curves([[0.04, 0, 0], [0.05, 0.01, 0]], [2])
    riders = [sinew.Rider(posed(fur, fur.points + 5), layer) for layer in limb.layers]
    limb.collider.move(limb.bone.points @ rotation((1, 1, 0), 100))
    limb.settled()
    assert all(np.abs(rider.points - fur.points @ rotation((1, 1, 0), 100)).max() < 1e-5 for rider in riders)


@pytest.mark.parametrize("kind", KINDS)
def test_each_layer_gives_its_tetrahedra_and_the_polygons_around_them(kind):
    layer = build(kind)
    after_steps(layer)
    enclosure, surface = layer.geometry("enclosure"), layer.surface
    assert enclosure.kind == surface.kind == "mesh" and np.array_equal(surface.points, layer.points)
    assert part_volumes(enclosure, enclosure.points) == pytest.approx(tet_volumes(layer.solid).sum())


def test_strain_and_fibres_show_what_a_tense_muscle_does():
    muscle = flexed(rod(0.2, 0.015), muscletension=1)
    strain, fibres = muscle.geometry("strain"), muscle.geometry("fibres")
    middle = np.abs(strain.points[strain.indices[::4], 1]) < 0.02
    assert np.median(strain.prim_attrs["stretches"][middle], axis=0) == pytest.approx([1.26, 1.26, 0.63], abs=0.03)
    assert np.median(strain.prim_attrs["strain"][middle]) == pytest.approx(0.37, abs=0.02)
    rest = tet_volumes(sinew.muscle_solidify(rod(0.2, 0.015), **COARSE).solid)
    assert strain.prim_attrs["volume_ratio"] == pytest.approx(tet_volumes(strain) / rest)
    lines = fibres.points.reshape(-1, 2, 3)
    along = np.abs(np.diff(lines[np.abs(lines[:, 0, 1]) < 0.02], axis=1))[:, 0]
    assert np.median(along, axis=0) == pytest.approx([0, 0.63 * 0.8 * 0.006, 0], abs=2e-4)


def test_attachments_lead_to_their_supports():
    sling = Sling(bones={"plate": box((-0.03, -0.05, -0.06), (-0.021, 0.05, 0.06))}).shift("upper", (0.01, 0, 0))
    lines = sling.muscles.geometry("attachments")
    feet, holders = lines.points[1::2], lines.prim_attrs["holder"]
    assert feet[holders == "plate", 0] == pytest.approx(-0.021)
    assert np.linalg.norm(feet[holders == "upper"] - [0.01, 0.088, 0], axis=1) == pytest.approx(0.01, abs=1e-4)


def flat_skin():
    solid = build("skin").solid
    return build("skin", solid=moved(solid, solid.points * [1, 0, 1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: build("muscle").geometry("fibers"), "did you mean 'fibres'"),
        (lambda: build("skin").geometry("fibres"), "belongs to a muscle layer"),
        (lambda: build("muscle", solid=ball(1)), "'solid' must be tetrahedra"),
        (lambda: build("skin", solid=build("tissue").solid), "'solid': it has other tetrahedra"),
        (flat_skin, "'solid': tetrahedron 0 is flat"),
        (lambda: build("skin", build("skin").solid), "pass the surface, and them as 'solid'"),
        (lambda: build("tissue", rod(0.2, 0.03, (0, 0.1, 0)), solid=build("tissue").solid), "lies far outside it"),
        (lambda: build("muscle", joined(a=spindle(), b=ball(0.01)), solid=build("muscle").solid), "has a part 'part'"),
        (lambda: build("muscle").set(solid=build("muscle").solid), "'solid' cannot be animated"),
        (lambda: build("muscle", painted(spindle(), materialW=lambda x, y, z: x)), "'materialW' must hold 3 numbers"),
        (lambda: build("muscle", painted(spindle(), tpose=lambda x, y, z: x)), "'tpose' must hold 3 numbers"),
        (lambda: sinew.muscle_solidify(posed(spindle(), spindle().points)), "has a 'tpose', but 'on' is empty"),
        (lambda: sinew.Rider(ball(1), sinew.Collider(ball(1))), "'on' must be a layer"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(sinew.Error, match=message):
        call()
