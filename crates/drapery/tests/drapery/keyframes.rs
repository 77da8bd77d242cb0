//! What goes by the stage's clock: pins, colliders, wind and cords.

use std::collections::BTreeMap;

use drapery::glam::{Vec3, Vec3Swizzles, vec3};
use drapery::gltf::Reader;
use drapery::{Aabb, Keys, Motion, SceneFile, Stage};

use crate::props::{bake, drawn, farthest, run, staged};

const LIFT: &str = "floor = 0
[[cloth]]
size = 0.4
resolution = 8
position = [0, 0.1, 0]
[[cloth.pin]]
corner = 'top-left'
hold = 0.5
release = 2
keys = [{ time = 0.5 }, { time = 1.5, move = [0, '80cm', 0] }]
";

const TIE_BACK: &str = "floor = 0
[[collider]]
name = 'rail'
shape = 'capsule'
from = [-0.4, 1.25, 0]
to = [0.4, 1.25, 0]
radius = 0.01
[[cloth]]
size = [0.8, 1.1]
resolution = 32
position = [0, 0.65, 0]
rotation = [90, 0, 0]
gather = 0.6
pleats = 3
pin = [{ edge = 'top', to = 'rail', rings = 4 }]
cord = [{ at = [0.15, 0.6, 0], girth = 0.4, width = 0.04, tighten = [0.2, 1.2] }]
";

fn folds(stage: &Stage) -> Vec<Vec3> {
    stage.folds(stage.cloths().next().unwrap()).unwrap()
}

fn reopened(stage: &Stage, name: &str) -> Stage {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    SceneFile::capture(stage).unwrap().save(&path).unwrap();
    SceneFile::load(path).unwrap().stage(&Reader::new()).unwrap()
}

#[test]
fn keys_pass_through_their_values_and_never_overshoot() {
    let values = [(1.0, 0.0), (1.1, 5.0), (4.0, 5.5), (5.0, -2.0)];
    let keys = Keys::new(&values.map(|(time, value)| (time, Vec3::X * value))).unwrap();
    for pair in values.windows(2) {
        let samples = Vec::from_iter(
            (0..=50).map(|k| keys.at(pair[0].0 + (pair[1].0 - pair[0].0) * k as f32 / 50.0).x),
        );
        assert!((samples[0] - pair[0].1).abs() < 1e-4 && (samples[50] - pair[1].1).abs() < 1e-4);
        assert!(samples.is_sorted_by(|a, b| (b - a) * (pair[1].1 - pair[0].1) > -1e-4));
    }
    assert_eq!((keys.at(0.0).x, keys.at(9.0).x), (0.0, -2.0));
    assert!(Keys::new(&[(1.0, Vec3::X), (1.0, Vec3::Y)]).is_err() && Keys::new(&[]).is_err());
}

#[test]
fn a_pin_takes_hold_where_the_cloth_lies_and_lets_go_and_does_so_again_after_a_reset() {
    let mut stage = staged(LIFT);
    for _ in 0..2 {
        run(&mut stage, 29);
        let lying = folds(&stage)[0];
        assert!(lying.y < 0.02 && stage.pinned_vertices().is_empty() && !stage.is_at_rest());
        run(&mut stage, 76);
        assert!(folds(&stage)[0].distance(lying + 0.8 * Vec3::Y) < 2e-3, "{}", folds(&stage)[0]);
        run(&mut stage, 105);
        assert!(folds(&stage)[0].y < 0.2);
        stage.reset().unwrap();
    }
}

#[test]
fn a_stage_saved_halfway_carries_on_from_there() {
    let mut stage = staged(LIFT);
    run(&mut stage, 60);
    let mut copy = reopened(&stage, "lifted.toml");
    [&mut stage, &mut copy].into_iter().for_each(|stage| run(stage, 45));
    assert!(folds(&stage)[0].distance(folds(&copy)[0]) < 1e-3 && folds(&copy)[0].y > 0.79);
}

#[test]
fn a_collider_lifts_cloth_by_its_keys_seen_or_not_and_a_bake_waits_for_it() {
    for hidden in [false, true] {
        let mut stage = staged(&format!(
            "floor = -1
            [[collider]]
            shape = 'box'
            size = [0.8, 0.1, 0.8]
            hidden = {hidden}
            keys = [{{ time = 1 }}, {{ time = 2, move = [0, 0.3, 0], turn = [0, 90, 0] }}]
            [[cloth]]
            size = [0.5, 0.2]
            resolution = 8"
        ));
        let baked = bake(&mut stage, |bake| bake.motion = Motion::Once);
        assert!(
            baked.settled && baked.simulated_seconds > 2.0 && baked.warnings.is_empty(),
            "{:?}",
            baked.warnings
        );
        let file =
            Reader::new().read(baked.writer().to_glb().unwrap(), &mut BTreeMap::new()).unwrap();
        assert!(matches!(&file.clips[..], [only] if only.name == "cloth"));
        let bounds = Aabb::from_points(folds(&stage));
        assert!((0.35..0.36).contains(&bounds.min().y) && bounds.size().z > 0.45, "{bounds:?}");
        let mut copy = reopened(&stage, "raised.toml");
        run(&mut copy, 10);
        assert!(farthest(&folds(&stage), &folds(&copy)) < 2e-3);
    }
}

#[test]
fn wind_follows_its_keys() {
    let mut stage = staged(
        "keys = [{ time = 0.5 }, { time = 1, wind = [0, 0, 6] }]
        [[cloth]]
        size = 0.5
        resolution = 6
        rotation = [90, 0, 0]
        pin = [{ edge = 'top' }]",
    );
    let reach = |stage: &Stage| Aabb::from_points(folds(stage)).size().z;
    run(&mut stage, 30);
    assert!(reach(&stage) < 0.01);
    let mut stage = reopened(&stage, "windy.toml");
    run(&mut stage, 60);
    assert!(stage.settings().wind == vec3(0.0, 0.0, 6.0) && reach(&stage) > 0.3);
}

#[test]
fn a_band_gathers_a_curtain_that_hangs_by_its_rings_and_both_go_with_it() {
    let mut stage = staged(TIE_BACK);
    assert_eq!(bake(&mut stage, |bake| bake.seconds = Some(2.0)).crossings, 0);
    let mut stage = reopened(&stage, "tied.toml");
    let (curtain, points) = (stage.cloths().next().unwrap(), folds(&stage));
    let waist = Vec::from_iter(points.iter().filter(|at| (at.y - 0.6).abs() < 0.015));
    let radius = 0.4 / std::f32::consts::TAU;
    assert!(
        waist.len() > 10
            && waist.iter().all(|at| at.xz().distance((0.15, 0.0).into()) < radius + 0.003)
    );

    let rings = Aabb::from_points(drawn(stage.scene(), stage.rings(curtain).unwrap()));
    assert!(rings.max().y > 1.26 && rings.min().y < 1.2, "{rings:?}");
    stage.remove_cloth(curtain).unwrap();
    assert_eq!(stage.scene().drawables().count(), 1);
}

#[test]
fn rings_go_round_a_slanting_rail_and_a_girth_must_hold_the_cloth() {
    let slanting = TIE_BACK
        .replace("[-0.4, 1.25, 0]", "[-0.3, 1.25, 0.3]")
        .replace("[0.4, 1.25, 0]", "[0.3, 1.25, -0.3]");
    let stage = staged(
        &slanting.replace("[90, 0, 0]", "[90, 45, 0]").replace("[0.15, 0.6, 0]", "[0, 0.6, 0]"),
    );
    let rings = drawn(stage.scene(), stage.rings(stage.cloths().next().unwrap()).unwrap());
    let from_axis = |at: &Vec3| (at - 1.25 * Vec3::Y).reject_from(vec3(1.0, 0.0, -1.0)).length();
    assert!(
        rings.iter().filter(|at| at.y > 1.25).all(|at| (0.0095..0.02).contains(&from_axis(at)))
    );

    let file =
        SceneFile::parse(&TIE_BACK.replace("girth = 0.4", "girth = 0.04"), "scene.toml").unwrap();
    assert!(file.stage(&Reader::new()).unwrap_err().to_string().contains("needs a girth of 0.2"));
}

#[test]
fn a_rope_ends_taut_over_the_load() {
    let mut stage = staged(
        "floor = 0
        [[collider]]
        shape = 'box'
        size = 0.4
        position = [0, 0.2, 0]
        [[cloth]]
        fabric = 'canvas'
        size = 1
        resolution = 32
        cord = [{ from = [-0.25, 0, 0], to = [0.25, 0, 0], tighten = [0.5, 1.5] }]",
    );
    assert_eq!(bake(&mut stage, |_| ()).crossings, 0);
    let (rope, _) = stage.cords(stage.cloths().next().unwrap()).next().unwrap();
    let bounds = stage.scene().subtree_bounds(rope).unwrap();
    assert!(
        bounds.max().y < 0.435 && bounds.max().x < 0.285 && bounds.min().y < 0.001,
        "{bounds:?}"
    );
    assert!(folds(&stage).iter().filter(|at| at.z.abs() < 0.01).all(|at| at.x.abs() < 0.27));
}

#[test]
fn mistakes_name_their_line() {
    for (old, new, cause) in [
        ("release = 2", "release = 0.2", "6: a pin must take hold before it lets go"),
        ("time = 1.5", "time = 0.1", "10: each key must come later"),
        ("{ time = 0.5 }", "{ turn = [0, 1, 0] }", "10: a pin cannot turn"),
        ("hold = 0.5", "rings = 3", "6: rings stay on their rail"),
        (
            "resolution = 8",
            "cord = [{ at = [0, 5, 0], girth = 1 }]",
            "4: the cord would miss the cloth",
        ),
        ("resolution = 8", "cord = [{ at = [0, 5, 0] }]", "4: a cord needs either"),
        ("resolution = 8", "stuffing = { loft = 0.1 }", "4: only a closed cloth"),
        ("resolution = 8", "fold = [0, 1]", "2: a sheet is folded in at least one layer"),
        ("resolution = 8", "fringe = 0.3", "2: a fringe needs"),
    ] {
        let file = SceneFile::parse(&LIFT.replace(old, new), "scene.toml").unwrap();
        let error = file.stage(&Reader::new()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
