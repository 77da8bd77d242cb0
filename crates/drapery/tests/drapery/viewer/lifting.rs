//! Lifting a hem from under an edge, with no wheel.

use drapery::Model;

use super::*;

/// How far the held point ends from the pointer, in pixels, after each lift of a corner.
fn lags(model: &Model, stretch: f32, size: Vec2) -> Vec<f32> {
    let mut stage = Stage::new();
    let prop = stage.add_model(model);
    stage.scene_mut().set_scale(prop, Vec3::new(stretch, 1.0, 1.0)).unwrap();
    let cloth = stage
        .add_sheet(SheetSpec::rectangle(size.x, size.y).with_resolution(28), Fabric::COTTON)
        .unwrap();
    crate::props::run(&mut stage, 120);
    let (draped, mut user) = (stage.snapshot(), User::new(stage));
    let top = user.viewer.stage().subject().bounds().unwrap().max().y;
    let mut lift = |azimuth: f32, frames: u32| {
        user.viewer.stage_mut().restore(&draped).unwrap();
        let mut viewpoint = user.viewer.viewpoint();
        viewpoint.azimuth = azimuth;
        user.viewer.orbit_mut().jump_to(viewpoint);
        // The lowest cloth that can be taken hold of, near the middle of the picture.
        let is_cloth = |at: &Vec2| user.viewer.stage().pick_cloth(user.viewer.ray(*at)).is_some();
        let mut points = (0..SIZE.y as u32)
            .rev()
            .flat_map(|y| [0.0, -40.0, 40.0].map(|x| Vec2::new(MIDDLE.x + x, y as f32)));
        let from = points.find(is_cloth).unwrap() - 3.0 * Vec2::Y;
        let start = user.viewer.stage().pick_cloth(user.viewer.ray(from)).unwrap().point;
        let folds = user.folds();
        let held = (0..folds.len())
            .min_by(|&a, &b| folds[a].distance(start).total_cmp(&folds[b].distance(start)))
            .unwrap();
        let to = from.with_y(user.seen(start.with_y(top + 0.15)).y);
        let offset = user.seen(folds[held]) - from;
        user.drag(from, to, frames);
        user.wait(40);
        let lag = user.seen(user.viewer.stage().folds(cloth).unwrap()[held]).distance(to + offset);
        user.viewer.handle(Input::Cancel(MOUSE));
        user.wait(2);
        lag
    };
    (0..8)
        .map(|side| {
            lift(side as f32 * std::f32::consts::FRAC_PI_4, if side % 3 == 0 { 12 } else { 45 })
        })
        .collect()
}

#[test]
fn a_hem_is_lifted_from_every_side_of_a_table_a_chair_a_sofa_and_a_bed() {
    let props = [
        (builtin::table(), 1.0, Vec2::splat(1.65)),
        (builtin::armchair(), 1.0, Vec2::splat(1.8)),
        (builtin::armchair(), 2.3, Vec2::new(2.9, 1.8)),
        (builtin::bed(), 1.0, Vec2::new(2.2, 2.8)),
    ];
    let lags = props.map(|(model, stretch, size)| lags(&model, stretch, size));
    assert!(lags.iter().flatten().all(|&lag| lag < 25.0), "{lags:.0?}");
}
