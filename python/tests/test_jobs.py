import gc
import json
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import drapery
import numpy as np
import pytest
import trimesh
from conftest import ROOT

PNG = b"\x89PNG"
QUICK = {"resolution": 8, "seconds": 0}


def test_keywords_are_the_flags_and_the_result_is_the_report():
    trimesh.creation.box([1, 1, 1]).export("-a box.stl")
    shares = []
    flags = {"size": (2, 1.5), "position": np.array([-0.25, 0]), "smooth": False, "seconds": 0.5}
    report = drapery.drape(
        Path("-a box.stl"), output="out.glb", resolution=8, progress=shares.append, **flags
    )
    words = "drape --json --size 2x1.5 --position -0.25,0 --seconds 0.5 --resolution 8 -o same.glb"
    printed = subprocess.check_output(
        [sys.executable, "-m", "drapery", *words.split(), "./-a box.stl"]
    )
    assert Path("out.glb").read_bytes() == Path("same.glb").read_bytes()
    assert report.sheets == report["sheets"] == json.loads(printed)["sheets"]
    assert report.sheets[0]["size"] == [2, 1.5]
    assert len(shares) > 10 and shares == sorted(shares) and shares[-1] == 1
    assert drapery.inspect(report).triangles == 12 + report.triangles
    assert pickle.loads(pickle.dumps(report)) == report


def test_failures_are_exceptions_with_the_programs_words():
    Path("bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(drapery.Error, match=r"^bad\.obj: line 2"):
        drapery.inspect("bad.obj")
    with pytest.raises(drapery.UsageError, match="--fabric"):
        drapery.drape(fabrik="silk")
    with pytest.raises(ValueError, match="the fabrics are cotton"):
        drapery.drape(fabric="lace")
    with pytest.raises(drapery.Error, match="limit"):
        drapery.inspect(drapery.drape(**QUICK), limit={"drawn_vertices": 3})
    with pytest.warns(drapery.DraperyWarning, match="sheen"):
        drapery.drape(output="a.obj", **QUICK)
    with pytest.raises(drapery.Error, match="sheen"):
        drapery.drape(output="a.obj", strict=True, **QUICK)


def test_a_result_shows_as_a_picture_and_its_temporary_file_goes_with_it():
    report = drapery.simulate(ROOT / "examples/flag.toml", seconds=0.1)
    assert report._repr_png_().startswith(PNG)
    assert drapery.render(report, size=(32, 16)).size == [32, 16]
    output = Path(report.output)
    assert output.exists()
    del report
    gc.collect()
    assert not output.parent.exists()


@pytest.mark.parametrize(
    "call",
    [
        "drapery.drape(seconds=30, wind=3, output='a.glb', progress=tell)",
        "stage.add_sheet(); stage.wind = 3, 0, 0; stage.step(3000, progress=tell)",
        "threading.Timer(0.2, tell).start(); body.sew('dress', spacing=0.004)",
    ],
)
def test_ctrl_c_ends_a_long_call(call):
    script = f"""
import drapery, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
tell = lambda *_: print("begun", flush=True)
stage = drapery.Stage()
body = stage.add_model("mannequin")
try:
    {call}
except KeyboardInterrupt:
    print("interrupted")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as it:
        assert it.stdout.readline() == "begun\n"
        it.send_signal(signal.SIGINT)
        assert it.communicate(timeout=60)[0].endswith("interrupted\n")
    assert (it.returncode, list(Path().iterdir())) == (0, [])


def test_the_example_skips_what_is_done_and_survives_bad_files():
    Path("patterns/more").mkdir(parents=True)
    Path("patterns/bad.json").write_text("{")
    skirt = ROOT / "crates/drapery-cli/tests/fixtures/format-1/patterns/skirt.json"
    Path("patterns/more/skirt.json").write_bytes(skirt.read_bytes())
    for outcome in ["sewn", "skipped"]:
        command = [sys.executable, ROOT / "examples/dress_folder.py", "patterns", "out"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        assert run.returncode == 1
        assert "bad.json: failed" in run.stdout and f"skirt.json: {outcome}" in run.stdout
    assert json.loads(Path("out/more/skirt.json").read_text())["garments"][0]["panels"] == 2


def test_the_manuals_scripts_run():
    scripts = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    stage = drapery.Stage()
    stage.add_model("armchair")
    stage.save("chair.glb")
    exec("\n".join(scripts), {})
    assert {"draped.glb", "ball.glb", "banner.png"} <= {it.name for it in Path().iterdir()}
