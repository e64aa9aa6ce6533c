"""Shot files as people write them, and what `sinew check` and `sinew params` say."""

import os
import re

import numpy as np
import pytest

import sinew
from shots import CHAIN, EXAMPLES, cached, results, run, shot, sinew_command

SQUARE = "v 0 0 0\nv {0} 0 0\nv {0} 0 {0}\nv 0 0 {0}\nf 1 2 3 4\n"
SHEET = "# Drap léger\nframes = [1, 3]\n[cloth.'drapé']\nfile = 'modèles\\mon drap.obj'\n"
FLAG = 'frames = [1, 3]\n[cloth.flag]\nfile = "geometry/props.usdc"\nprims = "/flag"\n'


def write_square(folder, size=1):
    (folder / "modèles").mkdir(exist_ok=True)
    (folder / "modèles" / "mon drap.obj").write_text(SQUARE.format(size))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_shot_reads_however_it_was_saved(tmp_path, encoding, newline):
    write_square(tmp_path)
    (tmp_path / "a.toml").write_text(SHEET, encoding, newline=newline)
    run(tmp_path / "a.toml")
    assert cached(tmp_path / "out" / "drapé.usdc")[3][:, 1] == pytest.approx(-9.81 / 2 / 12**2, rel=0.02)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLAG + "densty = 1", r"\[cloth.flag\]: unknown key 'densty'; did you mean 'density'"),
        (FLAG + "Colliders = 1", "did you mean 'colliders'"),
        ("frame = 1\n" + FLAG, "unknown key 'frame'; did you mean 'frames'"),
        (FLAG.replace("cloth", "clothes"), "did you mean 'cloth'"),
        (FLAG.replace("cloth.flag", "cloth"), r"\[cloth\] needs a name"),
        (FLAG.replace(".flag", '."../flag"'), "a name becomes a file's"),
        (FLAG + "[input.Flag]\nfile = 'a.obj'", "has that name too"),
        (FLAG + "on = 'pole'\n[input.poles]\nfile = 'a.obj'", "'on' is 'pole', .* did you mean 'poles'"),
        (FLAG + "on = 'b'\n[cloth.b]\ngeometry = 'flag'", "need each other"),
        (FLAG + "density = -1", r"\[cloth.flag\]: 'density' is -1"),
        (FLAG + "density = '1'", "'density' takes one number"),
        (FLAG + "density = [[1, 1], [2, 2]]", "'density' cannot be animated"),
        (FLAG + "drag = [[1, 1], [9, -2]]", "'drag' is -2"),
        (FLAG + "drag = [[5, 1], [2, 2]]", "keys of 'drag': frame 2 comes after frame 5"),
        (FLAG + "drag = [[5, 1], 2]", r"keys of 'drag': each must be \[frame, value\]"),
        (FLAG + "wind = [[1, [0, 0]]]", "'wind' must be"),
        (FLAG + "drag.flog = 1", r"\[cloth.flag\].*'flog'.*'flag'"),
        (FLAG + "collider.fatness = 1", "in 'collider': unknown key 'fatness'; did you mean '.*_fatness'"),
        (FLAG + "geometry = 'flag'", "either a 'file'"),
        (FLAG + "file_up = 'x'", "'file_up' is 'x'"),
        (FLAG.replace('"/flag', '"/flog'), r"\[cloth.flag\].*/flog.*/flag"),
        (FLAG.replace("props", "prop"), r"\[cloth.flag\].*prop.usdc"),
        (FLAG.replace("geometry/", "geometry\\"), "line 3, .*'single quotes'"),
        (FLAG.replace("geometry/", "geometry\\n"), "no path; .*'single quotes'"),
        (FLAG.replace('"/flag"', "“/flag”"), "line 4, `prims = “/flag”`"),
        (FLAG.replace(".flag", ".drapé"), 'a name with accents, in "straight quotes"'),
        (FLAG.replace("[1, 3]", "[3, 1]"), r"'frames' is \[3, 1\]"),
        (FLAG.replace("[1, 3]", "[1, 1e15]"), "with up to 1000000 frames"),
        (FLAG.replace("[1, 3]", "[1, 2.5]"), "each of 'frames' must be a whole number"),
        (FLAG.replace("frames = [1, 3]", ""), "no input is animated"),
        ("fps = nan\n" + FLAG, "'fps' must be a number"),
        ("version = 2\n" + FLAG, "needs a newer Sinew"),
        (CHAIN.replace("temporal = true", ""), "only a temporal dodge has a 'history'"),
        (CHAIN.replace("capture = true", "transform_vectors = ['N']"), "only a 'capture'"),
        (CHAIN.replace('colliders = "ball"', ""), r"\[dodge.bent\]: 'colliders' is missing"),
        ("frames = [1, 2]", "no system to run"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_cure(tmp_path, capsys, text, message):
    assert sinew_command("run", shot(tmp_path, text)) == 1
    assert re.search(f"^sinew: .*plan été.toml.*{message}", capsys.readouterr().err)
    assert not (tmp_path / "out").exists()


def test_neither_an_input_nor_a_strangers_file_is_overwritten(tmp_path, capsys):
    props = shot(tmp_path, "").parent / "geometry" / "props.usdc"
    before = props.read_bytes()
    assert sinew_command("run", shot(tmp_path, FLAG.replace(".flag", ".props")), "--output", props.parent) == 1
    (tmp_path / "out").mkdir()
    os.link(props, tmp_path / "out" / "flag.usdc")
    assert sinew_command("run", shot(tmp_path, FLAG)) == 1
    assert sinew_command("farm", shot(tmp_path, FLAG), "--template", props) == 1
    assert capsys.readouterr().err.count("would overwrite the input") == 3
    assert sinew_command("run", shot(tmp_path, FLAG.replace(".flag", ".limb")), "--output", props.parent) == 1
    assert "is not a cache that Sinew wrote" in capsys.readouterr().err and props.read_bytes() == before


def test_centimetres_are_called_out_and_then_converted(tmp_path, capsys):
    write_square(tmp_path, 100)
    assert sinew_command("check", shot(tmp_path, SHEET)) == 0
    assert "[cloth.drapé] is 100 m across, which looks 100" in capsys.readouterr().out
    run(shot(tmp_path, SHEET + "file_unit = 0.01\nfile_up = 'z'"))
    in_metres = cached(tmp_path / "out" / "drapé.usdc")[3]
    assert np.ptp(in_metres, axis=0) == pytest.approx([1, 1, 0], abs=1e-3)
    run(shot(tmp_path, "meters_per_unit = 0.01\nup = 'Z'\nfps = 12\n" + SHEET))
    assert "too large" not in capsys.readouterr().out
    assert cached(tmp_path / "out" / "drapé.usdc", "z")[3][:2, 2] == pytest.approx(-9.81 / 2 / 6**2, rel=0.02)


def test_check_finds_all_that_is_wrong_and_writes_nothing(tmp_path, capsys):
    for frame, text in enumerate([SQUARE.format(1), SQUARE.format(1).replace("v 0", "v 90"), SQUARE.format(1)], 1):
        (tmp_path / f"jumps.{frame}.obj").write_text(text)
        (tmp_path / f"grows.{frame}.obj").write_text(SQUARE.format(1) + "v 2 2 2\nf 1 2 5\n" * (frame == 3))
        (tmp_path / f"gaps.{2 * frame - 1}.obj").write_text(SQUARE.format(1))
    inputs = "".join(f"[input.{name}]\nfile = '{name}.#.obj'\n" for name in ("jumps", "grows", "gaps"))
    assert sinew_command("check", shot(tmp_path, FLAG + inputs)) == 1
    said = capsys.readouterr().out
    assert "[input.jumps] jumps by 90 times" in said and "has errors: 2" in said
    assert re.search(r"error: .*\[input.grows\].*5 points", said) and re.search(r"error: .*gaps.2.obj", said)
    assert sinew_command("check", shot(tmp_path, FLAG + "extension = 0.5")) == 1
    assert (
        sinew_command(
            "check", shot(tmp_path, "fps = 30\n" + CHAIN + "[cloth.b]\ngeometry = 'ball'\nself_thickness = 1")
        )
        == 0
    )
    said = capsys.readouterr().out
    assert (
        "'extension'" in said and "plays at the shot's 30" in said and re.search(r"warning: \[cloth.b\].*capped", said)
    )
    assert not (tmp_path / "out").exists()


def test_params_lists_the_table_in_the_form_of_a_shot(tmp_path, capsys):
    assert sinew_command("params") == 0 and capsys.readouterr().out.split() == sinew.kinds()
    assert sinew_command("params", "cloht") == 1 and "'cloth'" in capsys.readouterr().err
    sinew_command("params", "cloth")
    lines = re.findall(r"^(\w+ = .*)  \(", capsys.readouterr().out, re.MULTILINE)
    assert len(lines) == len(sinew.parameters("cloth"))
    run(shot(tmp_path, FLAG))
    run(shot(tmp_path, FLAG + "\n".join(lines)), "--output", tmp_path / "stated")
    assert results(tmp_path / "stated") == results(tmp_path / "out")


def test_the_shot_in_the_manual_is_read(tmp_path):
    from sinew.shot.document import Shot

    text = (EXAMPLES.parent / "docs" / "shots.md").read_text().split("```toml")[1].split("```")[0]
    assert [stage.name for stage in Shot(shot(tmp_path, text)).stages] == [
        "muscles",
        "tissue",
        "shirt+jeans",
        "fur",
        "bent",
    ]
