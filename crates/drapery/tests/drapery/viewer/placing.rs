//! The gizmo, and sheets that wait to be placed.

use drapery::Aabb;
use drapery::viewer::{Action, Command, Gizmo};

use super::*;

fn drag(user: &mut User, gizmo: &mut Gizmo, from: Vec2, to: Vec2) {
    gizmo.handle(&mut user.viewer, Input::Press(MOUSE, from, Button::Primary));
    for step in 1..=4 {
        gizmo.handle(&mut user.viewer, Input::Move(MOUSE, from.lerp(to, step as f32 / 4.0)));
        user.wait(1);
    }
    gizmo.handle(&mut user.viewer, Input::Release(MOUSE));
    user.wait(1);
}

fn handle(user: &User, gizmo: &Gizmo, action: Action) -> Vec<Vec2> {
    gizmo.handles(&user.viewer).into_iter().find(|it| it.action == action).unwrap().points
}

fn placing() -> (User, Gizmo) {
    let (mut user, mut gizmo) = (User::at_table(), Gizmo::default());
    let spec = SheetSpec::rectangle(0.8, 0.6).with_resolution(8);
    let sheet = user.viewer.edit("Add", |stage| stage.add_sheet(spec, Fabric::WOOL)).unwrap();
    gizmo.place(&mut user.viewer, sheet).unwrap();
    (user, gizmo)
}

#[test]
fn a_sheet_follows_the_pointer_whole_and_falls_when_time_runs() {
    let (mut user, mut gizmo) = placing();
    let before = user.folds();
    let (corner, step) = (before[10], Vec3::new(0.1, 0.0, 0.15));
    let (from, to) = (user.seen(corner), user.seen(corner + step));
    drag(&mut user, &mut gizmo, from, to);
    before.iter().zip(user.folds()).for_each(|(&was, now)| assert_near(now, was + step, 1e-3));

    user.viewer.run(Command::Undo).unwrap();
    assert_near(user.folds()[10], corner, 1e-5);
    user.viewer.run(Command::TogglePause).unwrap();
    user.wait(20);
    assert!(gizmo.placing(&user.viewer).is_none() && user.folds()[10].y < corner.y - 0.005);
}

#[test]
fn a_click_says_where_even_through_the_sheet() {
    let (mut user, mut gizmo) = placing();
    let spot = Vec3::new(-0.3, 0.74, 0.25);
    let at = user.seen(spot);
    drag(&mut user, &mut gizmo, at, at);
    assert_near(Aabb::from_points(user.folds()).center().unwrap().with_y(spot.y), spot, 2e-3);
}

#[test]
fn handles_lift_turn_and_size_a_sheet_and_a_model_alike() {
    for is_sheet in [true, false] {
        let (mut user, mut gizmo) =
            if is_sheet { placing() } else { (User::at_table(), Gizmo::default()) };
        let entity = if is_sheet {
            user.cloth()
        } else {
            user.viewer.scene().drawables().next().unwrap().entity()
        };
        user.viewer.select(Some(entity));
        let points = |user: &User| crate::props::drawn(user.viewer.scene(), entity);
        let middle = |user: &User| Aabb::from_points(points(user)).center().unwrap();

        let (before, arrow) = (middle(&user), handle(&user, &gizmo, Action::Move(1)));
        let rise = user.seen(before + 0.05 * Vec3::Y) - user.seen(before);
        drag(&mut user, &mut gizmo, arrow[1], arrow[1] + rise);
        assert_near(middle(&user), before + 0.05 * Vec3::Y, 3e-3);

        let (center, before) = (middle(&user), points(&user));
        let (knob, hub) = (handle(&user, &gizmo, Action::Size)[1], user.seen(center));
        drag(&mut user, &mut gizmo, knob, hub.midpoint(knob));
        assert_near(points(&user)[5], center.midpoint(before[5]), 1e-3);

        // Half a turn of the ring is half a turn, whatever its slant.
        let (before, ring) = (points(&user), handle(&user, &gizmo, Action::Turn(1)));
        drag(&mut user, &mut gizmo, ring[7], 2.0 * hub - ring[7]);
        assert_near(points(&user)[5], (2.0 * center - before[5]).with_y(before[5].y), 2e-3);
    }
}
