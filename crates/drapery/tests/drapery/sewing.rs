//! Measuring bodies, and sewing garments round them.

use std::f32::consts::{FRAC_PI_2, PI};

use drapery::cloth::{FRAME, Fabric};
use drapery::glam::{Quat, Vec3};
use drapery::pattern::{Facing, Part, Placement};
use drapery::{
    Aabb, Bake, Block, Design, Entity, Garment, Panel, SceneFile, SewSpec, Stage, Style,
};
use drapery::{builtin, gltf::Reader};

fn mannequin() -> (Stage, Entity) {
    let mut stage = Stage::new();
    let body = stage.add_model(&builtin::mannequin());
    (stage, body)
}

fn sew(stage: &mut Stage, body: Entity, design: impl Into<Design>) -> Entity {
    let mut spec = SewSpec::default();
    spec.spacing = 0.02;
    stage.sew(body, design, spec, Fabric::COTTON).unwrap()
}

/// Returns the warnings.
fn settle(stage: &mut Stage) -> Vec<String> {
    Bake::default().run_blocking(stage, |_| ()).unwrap().warnings
}

/// A tube of this girth and length in centimetres, with elastic at its top.
fn tube(girth: f32, length: f32, part: Part, elastic: f32) -> Garment {
    let path = format!("M0 0 H{girth} V{length} H0 Z");
    let mut panel = Panel::from_path("tube", &path, &["top", "end", "hem", "start"], 0.01).unwrap();
    panel.set_elastic("top", elastic).unwrap();
    let mut tube = Garment::new("tube");
    tube.add(panel.placed(Placement::On(part, Facing::Around))).unwrap();
    tube.sew("tube.start", "tube.end").unwrap();
    tube
}

fn bounds(stage: &Stage, cloth: Entity) -> Aabb {
    stage.scene().world_bounds(cloth).unwrap()
}

#[test]
fn a_tape_agrees_with_the_section_wherever_the_body_stands() {
    let (mut stage, body) = mannequin();
    let upright = stage.measure(body).unwrap();
    let mesh = stage.scene().drawables().next().unwrap().world_triangles();
    let is_at_waist = |at: &Vec3| (at.y - upright.waist_level).abs() < 0.005 && at.x.abs() < 0.25;
    let half = Aabb::from_points(mesh.positions.into_iter().filter(is_at_waist)).size() / 2.0;
    // The waist is an ellipse, and this is Ramanujan's perimeter.
    let girth =
        PI * (3.0 * (half.x + half.z) - ((3.0 * half.x + half.z) * (half.x + 3.0 * half.z)).sqrt());
    assert!((upright.waist / girth - 1.0).abs() < 0.015, "{upright:?} against {girth}");

    stage.scene_mut().set_rotation(body, Quat::from_rotation_y(-FRAC_PI_2)).unwrap();
    stage.scene_mut().set_position(body, Vec3::new(3.0, 1.0, -2.0)).unwrap();
    let turned = stage.measure(body).unwrap();
    assert!((turned.chest - upright.chest).abs() + (turned.arm - upright.arm).abs() < 0.01);
    // It faces -X now, and a T-shirt's front must too.
    let shirt = sew(&mut stage, body, Block::Tshirt);
    assert!(stage.scene().mesh(shirt).unwrap().primitives[0].bounds().center().unwrap().x < 2.97);

    let table = stage.add_model(&builtin::table());
    assert!(stage.measure(table).is_err());
}

#[test]
fn each_block_fits_and_ends_where_it_was_asked_to() {
    for (block, length) in
        [(Block::Tshirt, 0.6), (Block::Skirt, 0.5), (Block::Dress, 0.9), (Block::Trousers, 0.9)]
    {
        let (mut stage, body) = mannequin();
        let mut style = Style::default();
        style.length = Some(length);
        let garment = sew(&mut stage, body, Design::Block(block, style));
        assert_eq!(settle(&mut stage), [""; 0], "{block:?}");
        let height = bounds(&stage, garment).size().y;
        assert!((height - length).abs() < 0.06, "{block:?} is {height} m long");
        assert!(stage.rigged_scene().unwrap().skin(garment).is_some());
    }
}

#[test]
fn a_garment_that_cannot_be_worn_says_where() {
    for (garment, warning) in [
        (tube(58.0, 5.0, Part::Waist, 1.0), "is too tight: it is stretched at the waist"),
        (tube(130.0, 25.0, Part::Waist, 1.0), "does not stay on: it has slid"),
    ] {
        let (mut stage, body) = mannequin();
        sew(&mut stage, body, garment);
        let warnings = settle(&mut stage);
        assert!(warnings.iter().any(|it| it.contains(warning)), "{warnings:?}");
    }
}

#[test]
fn elastic_holds_up_what_would_fall_without_it() {
    let (mut stage, body) = mannequin();
    let skirt = sew(&mut stage, body, tube(130.0, 25.0, Part::Waist, 0.48));
    assert_eq!(settle(&mut stage), [""; 0]);
    assert!(
        (bounds(&stage, skirt).max().y - stage.measure(body).unwrap().waist_level).abs() < 0.04
    );
}

#[test]
fn a_shirt_goes_over_trousers() {
    let (mut stage, body) = mannequin();
    let [trousers, shirt] =
        [Block::Trousers, Block::Tshirt].map(|block| sew(&mut stage, body, block));
    assert_eq!(settle(&mut stage), [""; 0]);
    let level = bounds(&stage, trousers).max().y - 0.05;
    for way in [Vec3::X, Vec3::Z, Vec3::NEG_Z] {
        let ray = drapery::Ray::new(level * Vec3::Y + 0.3 * way, -way);
        assert_eq!(stage.scene().pick(ray).unwrap().entity, shirt);
    }
}

#[test]
fn a_saved_scene_opens_with_its_garments_as_they_lay() {
    let own = include_str!("../../../../examples/tshirt.toml")
        .replace("color = \"#e8", "spacing = \"3cm\"\ncolor = \"#e8");
    let text = format!("[[cloth]]\ngarment = 'skirt'\nlength = '30cm'\nspacing = '3cm'\n{own}");
    let mut stage = SceneFile::parse(&text, "outfit.toml").unwrap().stage(&Reader::new()).unwrap();
    (0..5).for_each(|_| _ = stage.step(FRAME).unwrap());
    let folder = tempfile::tempdir().unwrap();
    SceneFile::capture(&stage).unwrap().save(folder.path().join("saved.toml")).unwrap();
    let again =
        SceneFile::load(folder.path().join("saved.toml")).unwrap().stage(&Reader::new()).unwrap();
    assert_eq!(again.cloths().count(), 2);
    for (before, after) in stage.cloths().zip(again.cloths()) {
        assert_eq!(stage.garment(before).unwrap().panels(), again.garment(after).unwrap().panels());
        let folds = stage.folds(before).unwrap().into_iter().zip(again.folds(after).unwrap());
        assert!(folds.into_iter().all(|(a, b)| a.distance(b) < 1e-5));
    }
}

#[cfg(feature = "gpu")]
#[test]
fn the_viewer_shows_the_sewing_while_the_cloth_waits() {
    let (mut stage, body) = mannequin();
    sew(&mut stage, body, tube(80.0, 10.0, Part::Waist, 1.0));
    let clock = std::rc::Rc::new(std::cell::Cell::new(0.0));
    let now = clock.clone();
    let mut viewer = drapery::viewer::Viewer::new(stage, move || now.get());
    viewer.replay_sewing();
    for tick in 1..=40 {
        clock.set(0.1 * f64::from(tick));
        let was_replaying = viewer.is_replaying();
        viewer.advance();
        assert_eq!(viewer.stage().simulation().unwrap().simulated_seconds() == 0.0, was_replaying);
    }
    assert!(!viewer.is_replaying());
}
