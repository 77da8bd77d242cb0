import multiprocessing
import sys
import threading
from pathlib import Path

import drapery
import numpy as np
import pytest
import trimesh
from conftest import ROOT
from numpy.testing import assert_allclose


@pytest.fixture(params=["cpu", "gpu"])
def stage(request):
    return drapery.Stage(unit="m", solver=request.param)


def test_a_body_that_is_updated_in_every_frame_carries_cloth_with_it(stage):
    box = trimesh.creation.box([1, 0.2, 1])
    body = stage.add_mesh(box.vertices, box.faces)
    sheet = stage.add_sheet(0.4, resolution=8)
    assert stage.settle()
    start = sheet.vertices
    for share in (1 - np.cos(np.linspace(0, np.pi, 60))) / 2:
        body.vertices = box.vertices + share * np.array([0.3, 0.2, 0])
        stage.step()
    assert_allclose(sheet.vertices - start, np.tile([0.3, 0.2, 0], (81, 1)), atol=0.01)
    assert stage.health().solid_crossings == 0


def test_pins_follow_their_entity_and_a_hand_lifts(stage):
    stage.floor = None
    hook = stage.add_entity("hook")
    sheet = stage.add_sheet(0.5, resolution=8, position=(0, 0, 0), fabric="denim")
    sheet.pin("top", to=hook)
    assert_allclose(sheet.vertices[sheet.pinned, 2], np.full(9, -0.25), atol=1e-6)
    for height in np.linspace(0, 0.5, 30):
        hook.position = 0, height, 0
        stage.step()
    stage.step(2)
    assert_allclose(sheet.vertices[sheet.pinned, 1], 0.5, atol=1e-5)
    assert sheet.bounds[0, 1] == pytest.approx(0, abs=0.06)
    with sheet.grab(76) as hand:
        hand.move_to([0, 0.5, 0.1])
        stage.step(1)
        assert_allclose(sheet.vertices[76], [0, 0.5, 0.1], atol=0.02)
    with pytest.raises(drapery.Error, match="let go"):
        hand.move_to([0, 0, 0])


def test_colliders_are_in_the_stages_unit():
    stage = drapery.Stage(unit="cm")
    stage.floor = -100
    stage.add_sphere([0, 0, 0], 20)
    sheet = stage.add_sheet(60, resolution=20, position=(0, 25, 0))
    stage.step(1)
    assert np.linalg.norm(sheet.vertices, axis=1).min() == pytest.approx(20.4, abs=0.4)


def test_arrays_go_in_and_out_in_world_space():
    stage, ball = drapery.Stage(), trimesh.creation.icosphere(1)
    parent, child = stage.add_entity("parent"), stage.add_mesh(ball.vertices, ball.faces)
    child.parent, parent.position, parent.scale = parent, (1, 2, 3), 2
    assert (parent.children, stage.find("mesh"), child.parent) == ([child], child, parent)
    assert_allclose(parent.vertices, 2 * ball.vertices + [1, 2, 3], atol=1e-6)
    assert_allclose(child.world_matrix[:, 3], [1, 2, 3, 1])
    assert (child.faces == ball.faces).all()
    child.vertices = ball.vertices
    stage.save("ball.obj")
    assert_allclose(trimesh.load_mesh("ball.obj").bounds, ball.bounds, atol=1e-6)
    with pytest.raises(ValueError, match="read-only"):
        child.position[1] = 9


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("stage.add_mesh(np.eye(3), [[0, 1, 3]])", "there are 3 vertices"),
        ("stage.add_mesh(np.eye(3), [[0, 1, -1]])", "from zero up"),
        ("stage.add_mesh(np.eye(3), [[0, 1, 2, 0]])", r"shape \(n, 3\)"),
        ("stage.add_mesh(np.eye(3) * np.nan, [[0, 1, 2]])", r"vertices\[0, 0\] is not finite"),
        ("stage.add_model('gone.fbx')", r"gone\.fbx: cannot read"),
        ("stage.add_sheet(fabric='lace')", "the fabrics are"),
        ("stage.add_sheet(resolution=10**6)", "1024"),
        ("stage.step(float('nan'))", "nan"),
        ("stage.add_sheet('120cm')", "size must be numbers"),
        ("sheet.pin(np.ones(5, bool))", r"shape \(9,\)"),
        ("sheet.pin([999])", "no vertex 999"),
        ("sheet.pin('middle')", "the edges are"),
        ("sheet.pin('top', to=drapery.Stage().add_entity())", "another stage"),
        ("sheet.grab(999)", "no vertex 999"),
        ("sheet.vertices = np.eye(3)", "3"),
        ("sheet.parent = sheet", "itself|cycle|own"),
        ("sheet.play('Walk')", "no animation"),
        ("sheet.sew('gown')", "tshirt"),
        ("stage.save('a.txt')", "usdz"),
    ],
)
def test_a_mistake_is_an_exception_and_changes_nothing(mistake, words):
    stage = drapery.Stage()
    sheet = stage.add_sheet(1, resolution=2)
    start = sheet.vertices
    with pytest.raises(drapery.Error, match=words):
        exec(mistake, {"stage": stage, "sheet": sheet, "np": np, "drapery": drapery})
    assert stage.entities == [sheet] and (sheet.vertices == start).all()


def test_other_threads_run_while_a_frame_is_simulated():
    stage = drapery.Stage()
    stage.add_sheet(2, resolution=100)
    stepping = threading.Thread(target=stage._native.step_frame)
    # With so long an interval, this thread gets the GIL back only if the other gives it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        stepping.start()
        assert stepping.is_alive()
    finally:
        sys.setswitchinterval(interval)
        stepping.join()


def test_a_garment_is_sewn_and_walks_and_a_scene_file_reopens():
    stage = drapery.Stage()
    body = stage.add_model("mannequin")
    skirt = body.sew("skirt", "wool", color="navy", spacing=0.03)
    start = skirt.vertices
    body.play("Walk")
    stage.step(0.5)
    assert np.abs(skirt.vertices - start).max() > 0.05 and skirt.bounds[1, 1] > 0.9
    assert (skirt.fabric, skirt.color, stage.cloths) == ("wool", "#000080", [skirt])
    assert stage._repr_png_().startswith(b"\x89PNG")

    stage = drapery.Stage(ROOT / "examples/flag.toml")
    stage.step(0.2)
    stage.save("later.toml")
    assert_allclose(
        drapery.Stage("later.toml").find("flag").vertices, stage.cloths[0].vertices, atol=1e-5
    )


def test_moving_cloth_moves_it_and_doubtful_moves_of_a_body_are_warned_of():
    stage = drapery.Stage(unit="m")
    table, sheet = stage.add_model("table"), stage.add_sheet(1, resolution=4)
    sheet.position = 3, 1, 0
    stage.step()
    assert sheet.vertices[:, 0].mean() == pytest.approx(3, abs=1e-3)
    raised = table.vertices + np.array([0, 1, 0])
    with pytest.warns(drapery.DraperyWarning, match="jumped"):
        table.vertices = raised
    assert_allclose(table.vertices, raised, atol=1e-6)
    sheet.pin("top", to=table)
    with pytest.warns(drapery.DraperyWarning, match="pins follow"):
        table.vertices = raised
    with pytest.raises(AttributeError):
        table.colour = "red"


def test_a_picture_never_replaces_a_texture():
    drapery.drape(output="a.glb", resolution=2, seconds=0)
    stage = drapery.Stage()
    stage.add_model("a.glb")
    with pytest.warns(drapery.DraperyWarning):
        stage.save("a.obj")
    texture = Path("a_texture1.png").read_bytes()
    stage.add_model("a.obj")
    with pytest.raises(drapery.Error, match="not overwritten"):
        stage.render("a_texture1.png")
    assert Path("a_texture1.png").read_bytes() == texture


def test_a_forked_process_is_refused_the_stage_and_does_not_hang():
    stage = drapery.Stage()
    stage.add_sheet(1, resolution=100)
    stage.step()

    def step():
        with pytest.raises(drapery.Error, match="forked"):
            stage.step()

    child = multiprocessing.get_context("fork").Process(target=step, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
