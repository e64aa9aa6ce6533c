"""`sinew run`, `farm` and `preview`: however a shot is run, it has the result of the direct API."""

import dataclasses
import json
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

import sinew
from shots import CHAIN, COMMAND, ENVIRONMENT, EXAMPLES, cached, results, run, shot, sinew_command
from sinew.files import open_source
from sinew.files.cache import Cache
from sinew.shot.fur import grow

PROPS, LIMB = EXAMPLES / "geometry" / "props.usdc", EXAMPLES / "geometry" / "limb.usdc"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run(shot(folder, CHAIN))
    return folder / "out"


def test_a_chain_has_the_points_of_the_direct_api(whole):
    flag, ball = open_source(PROPS, ["/flag"]).geometry(), open_source(PROPS, ["/ball"])
    cloth, hair = sinew.cloth(flag, drag=1), grow(flag, 500, 0.02, (0, -1, 0))
    simulation, deform = sinew.Simulation(cloth), sinew.GuideDeform(hair, flag)
    wake = sinew.Dodge(hair, ball.geometry(), threshold=0.1, temporal=True)
    made = {name: cached(whole / f"{name}.usdc") for name in ("flag", "fur", "bent", "wake")}
    for frame in range(1, 13):
        if frame > 1:
            cloth.set(wind=np.array([1, 0, 2]) * min(frame - 1, 4))
            simulation.step(1 / 24)
        skin = cloth.points.astype(np.float32)
        fur = deform.apply(skin)
        bent = sinew.Dodge(hair, ball.geometry(), threshold=np.interp(frame, [1, 12], [0.05, 0.1]))
        expected = {"flag": skin, "fur": fur}
        expected |= {
            name: each.apply(fur, frame, collider=ball.points(frame)) for name, each in [("bent", bent), ("wake", wake)]
        }
        for name, points in expected.items():
            assert np.array_equal(made[name][frame], points), (name, frame)
        assert (whole / "wake.history" / f"wake.{frame:04d}.history").read_bytes() == wake.save()
    assert (whole / "fur.capture").read_bytes() == deform.save()
    assert not np.array_equal(made["wake"][3], made["fur"][3]) and not list(whole.rglob("*.npy"))


def test_ranges_and_single_passes_add_up_to_the_whole(whole, tmp_path, capsys):
    file = shot(tmp_path, CHAIN)
    assert sinew_command("run", file, "--only", "bent") == 1
    assert "'fur' has no frame 1 for the shot as it is now; run that first" in capsys.readouterr().err
    run(file, "--frames", "3:5", "--only", "flag", "--threads", 1)
    run(file, "--frames", "4", "--only", "fur", "--only", "bent")
    assert list(cached(tmp_path / "out" / "flag.usdc")) == [1, 2, 3, 4, 5]
    assert not (tmp_path / "out" / "wake.usdc").exists()
    run(file, "--frames", "7:9")
    run(file)
    assert re.search(r"flag: set-up [\d.]+ s, 3 frames of [\d.]+ ms", capsys.readouterr().out)
    assert results(tmp_path / "out") == results(whole)
    for words in ("--frames", "0:5"), ("--frames", "5:4"), ("--only", "groom"), ("--only", "flog"):
        assert sinew_command("run", file, *words) == 1


def test_an_unfinished_run_with_other_settings_leaves_no_history_behind(whole, tmp_path):
    run(shot(tmp_path, CHAIN))
    run(shot(tmp_path, CHAIN + "response = 0.1"), "--only=wake", "--chunk=5")
    run(shot(tmp_path, CHAIN))
    assert results(tmp_path / "out") == results(whole)


def test_an_edit_runs_only_what_depends_on_it(tmp_path, capsys):
    def made_again(text):
        capsys.readouterr()
        run(shot(tmp_path, text))
        return re.findall(r"^(\w+): set-up", capsys.readouterr().out, re.MULTILINE)

    assert made_again(CHAIN) == ["flag", "fur", "bent", "wake"]
    assert made_again(CHAIN + "colour = [1, 0, 0]") == []
    assert made_again(CHAIN.replace("500", "400")) == ["fur", "bent", "wake"]
    assert made_again(CHAIN.replace("500", "400") + "response = 0.1") == ["wake"]
    (tmp_path / "geometry" / "props.usdc").touch()
    assert len(made_again(CHAIN.replace("500", "400") + "response = 0.1")) == 4


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_the_old_cache_and_resumes_with_the_same_result(tmp_path, stop):
    text = (EXAMPLES / "cloth.toml").read_text()
    file, output = shot(tmp_path, text.replace("[1, 48]", "[1, 4]")), tmp_path / "out"
    run(file)
    before = (output / "flag.usdc").read_bytes()
    shot(tmp_path, text.replace("[1, 48]", "[1, 100000]"))
    with subprocess.Popen([COMMAND, "run", file], stderr=subprocess.PIPE, text=True) as process:
        while not (states := [each for each in output.rglob("*.state") if each.stem != "4"]):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
        said = process.communicate()[1]
    assert (process.returncode, said) in [(130, "sinew: stopped; run it again to go on\n"), (-signal.SIGKILL, "")]
    assert (output / "flag.usdc").read_bytes() == before
    last = max(int(each.stem) for each in output.rglob("*.npy")) + 3
    assert int(states[0].stem) < last
    shot(tmp_path, text.replace("[1, 48]", f"[1, {last}]"))
    run(file)
    run(file, "--output", tmp_path / "straight")
    assert results(output) == results(tmp_path / "straight")


def test_a_farm_job_has_the_result_of_a_local_run(whole, tmp_path):
    file = shot(tmp_path, CHAIN, "plan {{été}}.toml")
    assert sinew_command("farm", file, "--chunk", 5) == 0
    job = file.with_suffix(".job.json")
    steps = json.loads(job.read_text())["steps"]
    assert [step["name"] for step in steps if "parameterSpace" in step] == ["2 fur frames", "3 bent frames"]
    done = subprocess.run([COMMAND.with_name("openjd"), "run", job], env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert results(tmp_path / "out") == results(whole)


def test_chunks_run_side_by_side(whole, tmp_path):
    file = shot(tmp_path, CHAIN)
    run(file, "--only", "flag")
    tasks = [[COMMAND, "run", file, "--only=fur", f"--frames={first}:", "--chunk=4"] for first in (9, 5, 1)]
    assert [process.wait() for process in [subprocess.Popen(task) for task in tasks]] == [0, 0, 0]
    assert len(list((tmp_path / "out").rglob("*.npy"))) == 12
    run(file)
    assert results(tmp_path / "out") == results(whole)


def test_passes_on_caches_match_a_joint_run_and_keys_reach_parts(tmp_path):
    sizes = "element_size = 0.012\n"
    text = (EXAMPLES / "muscle.toml").read_text().replace("[28, 0], [34, 1], [42, 0]", "[1, 0], [9, 1]") + sizes
    tissue = "[tissue.fat]\nfile = 'geometry/limb.usdc'\nprims = '/body'\non = ['muscles', 'bones']\n" + sizes
    run(shot(tmp_path, "frames = [1, 12]\n" + text + tissue))
    run(shot(tmp_path, f"frames = [1, 12]\noutput = 'joint'\n{text}pass = 'all'\n{tissue}pass = 'all'"))
    source, shapes = (
        open_source(LIMB, ["/bones"]),
        [open_source(LIMB, [name]).geometry() for name in ("/muscles", "/body")],
    )
    bones, stiffness = sinew.Collider(source.geometry()), {"*": 8000, "deltoid": 12000}
    muscles = sinew.muscle_solidify(shapes[0], bones, element_size=0.012, shape_stiffness=stiffness)
    fat = sinew.tissue_solidify(shapes[1], [muscles, bones], element_size=0.012)
    simulation = sinew.Simulation([muscles, fat])
    for frame in range(2, 13):
        bones.move(source.points(frame))
        muscles.set(muscletension={"triceps": min(1, (frame - 1) / 8)})
        simulation.step(1 / 24)
    assert np.array_equal(cached(tmp_path / "joint" / "fat.usdc")[12], fat.points.astype(np.float32))
    assert np.abs(cached(tmp_path / "out" / "fat.usdc")[12] - fat.points).max() < 0.001


@pytest.mark.parametrize("rest", ["rest_frame = 0", "rest_file = 'rest.usdc'"])
def test_a_shot_far_from_its_modelled_pose_pre_rolls_and_keeps_its_precision(tmp_path, rest):
    pole, far = open_source(PROPS, ["/floor"]).geometry(), np.array([10_000.0, 0, 0])
    with Cache(tmp_path / "rest.usdc", pole) as still, Cache(tmp_path / "pole.usdc", pole, origin=far) as moving:
        still.write(0, pole.points)
        for frame in range(4):
            moving.write(frame, pole.points + far * (frame > 0))
    flag = "[cloth.flag]\nfile = 'geometry/props.usdc'\nprims = '/flag'\non = 'pole'\n"
    run(shot(tmp_path, f"frames = [1, 3]\n[input.pole]\nfile = 'pole.usdc'\n{rest}\n{flag}"))
    modelled = open_source(PROPS, ["/flag"]).geometry()
    held = np.asarray(modelled.point_attrs["pin"]) == 1
    assert np.abs(cached(tmp_path / "out" / "flag.usdc")[1] - far - modelled.points)[held].max() < 1e-5


def test_cloth_rests_on_the_thickness_of_a_cached_cloth(tmp_path):
    for name, height in ("under", 0), ("over", 0.05):
        (tmp_path / f"{name}.obj").write_text(
            f"v 0 {height} 0\nv 1 {height} 0\nv 1 {height} 1\nv 0 {height} 1\nf 1 2 3 4"
        )
    text = "frames = [1, 12]\n[cloth.a]\nfile = 'under.obj'\npin = 1\nthickness = 0.02\n"
    text += "[cloth.b]\nfile = 'over.obj'\ncolliders = 'a'\n"
    for extra, height in ("", 0.012), ("collider.outer_fatness = 0.03", 0.032):
        run(shot(tmp_path, text + extra))
        assert cached(tmp_path / "out" / "b.usdc")[12][:, 1] == pytest.approx(height, abs=0.001)


def test_a_dodges_tangents_turn_with_the_hair(tmp_path):
    from pxr import Sdf, Usd, UsdGeom

    file = shot(tmp_path, "")
    stage = Usd.Stage.Open(str(tmp_path / "geometry" / "props.usdc"))
    primvars = UsdGeom.PrimvarsAPI(stage.GetPrimAtPath("/hair"))
    primvars.CreatePrimvar("tangent", Sdf.ValueTypeNames.Vector3fArray, "uniform").Set([(0, 0, 1)] * 1500)
    stage.Save()
    text = "".join(
        f"[input.{name}]\nfile = 'geometry/props.usdc'\nprims = '/{name}'\n" for name in ("head", "ball", "hair")
    )
    text += "[guide_deform.a]\ngeometry = 'hair'\nskin = 'head'\ntransform_vectors = ['tangent']\n"
    file.write_text(text + "[dodge.b]\ngeometry = 'a'\ncolliders = 'ball'\ndirection = 'tangent_attribute'")
    run(file, "--frames", "17:18")
    head, ball, hair = (open_source(PROPS, [name]) for name in ("/head", "/ball", "/hair"))
    rest = dataclasses.replace(hair.geometry(), prim_attrs={"tangent": [[0, 0, 1]] * 1500})
    pose = sinew.GuideDeform(rest, head.geometry(), transform_vectors=["tangent"]).pose(head.points(18))
    dodge, points = sinew.Dodge(rest, ball.geometry(), direction="tangent_attribute"), pose.points().astype(np.float32)
    turned, unturned = (
        dodge.apply(points, collider=ball.points(18), tangents=t) for t in (pose.attribute("tangent"), None)
    )
    assert np.array_equal(cached(tmp_path / "out" / "b.usdc")[18], turned) and not np.array_equal(turned, unturned)


def test_memory_does_not_grow_with_the_number_of_frames(tmp_path):
    """200 more frames of this groom are 120 MB."""
    text = "[input.head]\nfile = 'geometry/props.usdc'\nprims = '/head'\n[fur.a]\nskin = 'head'\ncount = 10000\n"
    text += "[guide_deform.b]\ngeometry = 'a'\nskin = 'head'\n"
    script = "import resource, sys, sinew.cli; sinew.cli.main(sys.argv[1:]); print(resource.getrusage(0).ru_maxrss)"
    peaks = []
    for last in 100, 300:
        words = "run", shot(tmp_path, f"frames = [1, {last}]\n{text}"), "--output", tmp_path / str(last)
        peaks.append(int(subprocess.check_output([COMMAND.with_name("python"), "-c", script, *words]).split()[-1]))
    assert len(open_source(tmp_path / "300" / "b.usdc").frames) == 300 and peaks[1] < 1.1 * peaks[0]


@pytest.mark.parametrize("example", sorted(file.name for file in EXAMPLES.glob("*.toml")))
def test_an_example_runs_from_a_copy_of_its_folder(tmp_path, monkeypatch, example):
    monkeypatch.chdir(shutil.copytree(EXAMPLES, tmp_path / "mes exemples"))
    run(example, "--frames", "1:4")
    for file in (made := list((tmp_path / "mes exemples" / "out").glob("*.usdc"))):
        frames = cached(file)
        assert list(frames) == [1, 2, 3, 4] and np.isfinite(frames[4]).all()
    assert made


def test_previews_are_sheets_and_animations(whole, tmp_path):
    file, picture = whole.parent / "plan été.toml", tmp_path / "a.png"
    assert sinew_command("preview", file, "--pixels", 20) == 0
    assert Image.open(whole / "plan été.png").convert("RGB").size == (60, 40)
    assert (
        sinew_command(
            "preview", file, "--pixels=32", "--frames=1,9", "--show=flag", "--show=ball", "--picture", picture
        )
        == 0
    )
    red, _, blue = np.asarray(Image.open(picture).convert("RGB"), float)[16, 16]
    assert blue > 1.5 * red
    assert (
        sinew_command(
            "preview", whole / "flag.usdc", whole / "fur.usdc", "--pixels=24", "--picture", tmp_path / "a.gif"
        )
        == 0
    )
    with Image.open(tmp_path / "a.gif") as animation:
        assert (animation.n_frames, animation.size) == (12, (24, 24))
    for words in ("--picture", "a.mov"), ("--show", "flog"), ("--frames", "13"):
        assert sinew_command("preview", file, *words) == 1
