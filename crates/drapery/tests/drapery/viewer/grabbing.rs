use drapery::Floor;
use drapery::cloth::Settings;
use drapery::viewer::{Cursor, Event, Scroll};

use super::*;

/// Vertices of the 13 by 13 sheet.
const CENTRE: usize = 84;
const LEFT: usize = 80;
const RIGHT: usize = 88;
const HEM: usize = 90;
const UP: Vec2 = Vec2::new(0.0, -120.0);

macro_rules! on_both_solvers {
    ($($test:ident,)*) => {
        mod cpu { $(#[test] fn $test() { super::$test(super::User::at_sheet(super::Solver::Cpu)) })* }
        mod gpu { $(#[test] fn $test() { super::$test(super::User::at_sheet(super::Solver::Gpu)) })* }
    };
}

on_both_solvers! {
    the_held_point_stays_under_the_pointer_and_the_camera_waits,
    a_fling_leaves_with_the_pointers_velocity_at_any_frame_rate,
    every_way_of_losing_the_pointer_drops_the_cloth,
    two_fingers_hold_two_points,
    a_wall_hides_the_cloth_and_stops_it,
    a_pin_is_set_moved_and_pulled_out,
}

fn the_held_point_stays_under_the_pointer_and_the_camera_waits(mut user: User) {
    let (view, start) = (user.viewer.view(), user.folds()[CENTRE]);
    let touched = start + Vec3::new(0.02, 0.0, 0.01);
    let from = user.seen(touched);
    user.viewer.handle(Input::Move(MOUSE, from));
    assert_eq!(user.viewer.cursor(), Cursor::Grab);
    user.press(MOUSE, from);
    user.wait(3);
    assert_eq!(user.viewer.cursor(), Cursor::Grabbing);
    assert_near(user.folds()[CENTRE], start, 1e-3);

    user.slide(MOUSE, from, from + UP, 20);
    user.wait(10);
    let under_pointer = user.viewer.ray(from + UP).at(view.position.distance(touched));
    assert_near(user.folds()[CENTRE], under_pointer + (start - touched), 3e-3);

    let depth = user.folds()[CENTRE].distance(view.position);
    user.viewer.handle(Input::Scroll(from + UP, Scroll::Lines(-3.0)));
    user.tap('5');
    user.wait(20);
    assert!(user.folds()[CENTRE].distance(view.position) < depth - 0.1);
    assert_eq!(user.viewer.view(), view);

    user.viewer.handle(Input::Release(MOUSE));
    let events = user.viewer.take_events();
    assert!(matches!(events[..], [Event::Grabbed(..), Event::Released(_)]), "{events:?}");
    user.drag(CORNER, CORNER + Vec2::X * 50.0, 1);
    assert_ne!(user.viewer.view(), view);
}

fn a_fling_leaves_with_the_pointers_velocity_at_any_frame_rate(mut user: User) {
    const SPEED: Vec2 = Vec2::new(400.0, 0.0);
    // With no weight or air, cloth that is towed by its hem should keep the speed that it has.
    let in_space = |it: &mut Settings| (it.gravity, it.air_density) = (Vec3::ZERO, 0.0);
    user.viewer.stage_mut().configure(in_space).unwrap();
    user.viewer.stage_mut().set_floor(Floor::None).unwrap();
    // A softer fabric would lag, and then spring ahead of the hand.
    let cloth = user.cloth();
    user.viewer.stage_mut().set_fabric(cloth, Fabric::LEATHER).unwrap();
    // Frames and pointer events a second.
    for (frame_rate, event_rate) in [(60, 60), (240, 60), (30, 120)] {
        let mut at = user.seen(user.folds()[HEM] - Vec3::X * 0.01);
        user.press(MOUSE, at);
        for tick in 1..=200 {
            at += SPEED / 240.0 * (tick as f32 / 176.0).min(1.0);
            if tick % (240 / event_rate) == 0 {
                user.viewer.handle(Input::Move(MOUSE, at));
            }
            if tick % (240 / frame_rate) == 0 {
                user.frame(1.0 / frame_rate as f32);
            }
        }
        user.viewer.handle(Input::Release(MOUSE));
        // The hand's last frame, and then free flight.
        for frames in [1, 2] {
            let before = user.seen(user.folds()[HEM]);
            user.wait(frames);
            let speed = (user.seen(user.folds()[HEM]) - before) / (frames as f32 * FRAME);
            assert!(
                speed.distance(SPEED) < 0.2 * SPEED.x,
                "{speed} over {frames} at {frame_rate} Hz"
            );
        }
        user.undo();
    }
}

fn every_way_of_losing_the_pointer_drops_the_cloth(mut user: User) {
    let endings = [
        Input::Cancel(MOUSE),
        Input::Blur,
        Input::KeyDown(Key::Escape),
        Input::Press(MOUSE, CORNER, Button::Primary),
    ];
    for ending in endings {
        let from = user.seen(user.folds()[CENTRE]);
        user.drag(from, from + UP, 10);
        user.viewer.handle(Input::Leave);
        user.wait(5);
        let held = user.folds()[CENTRE].y;
        assert!(user.viewer.is_holding() && held > 0.2);

        user.viewer.handle(ending);
        user.wait(20);
        assert!(!user.viewer.is_holding() && user.folds()[CENTRE].y < held - 0.1, "{ending:?}");
        assert!(user.viewer.handle(Input::Scroll(MIDDLE, Scroll::Lines(0.1))), "{ending:?}");
        user.viewer.handle(Input::Release(MOUSE));
        user.undo();
    }
}

fn two_fingers_hold_two_points(mut user: User) {
    let view = user.viewer.view();
    let starts = [LEFT, RIGHT].map(|vertex| user.seen(user.folds()[vertex]));
    let ends = [starts[0] + UP + Vec2::X * 30.0, starts[1] + UP * 0.7 - Vec2::X * 30.0];
    (0..2).for_each(|i| assert!(user.press(FINGERS[i], starts[i])));
    // A third, on nothing, must not turn the view from under them.
    user.press(MOUSE, CORNER);
    user.slide(MOUSE, CORNER, MIDDLE, 1);
    (0..2).for_each(|i| user.slide(FINGERS[i], starts[i], ends[i], 15));
    user.wait(5);
    assert!(user.seen(user.folds()[LEFT]).distance(ends[0]) < 1.5);
    assert!(user.seen(user.folds()[RIGHT]).distance(ends[1]) < 1.5);

    user.viewer.handle(Input::Release(FINGERS[1]));
    user.wait(20);
    assert!(user.seen(user.folds()[LEFT]).distance(ends[0]) < 1.5);
    assert!(user.seen(user.folds()[RIGHT]).distance(ends[1]) > 20.0);
    assert_eq!(user.viewer.view(), view);
}

fn a_wall_hides_the_cloth_and_stops_it(mut user: User) {
    let corners = [(-0.1, -9.0), (-0.1, 9.0), (0.25, 9.0), (0.25, -9.0)];
    let screen = user.add_quad(corners.map(|(y, x)| Vec3::new(x, y + 0.4, 0.8)));
    let from = user.seen(user.folds()[CENTRE]);
    user.press(MOUSE, from);
    assert!(!user.viewer.is_holding());
    user.viewer.stage_mut().scene_mut().despawn(screen).unwrap();

    let corners = [(-1.0, -9.0), (-1.0, 9.0), (9.0, 9.0), (9.0, -9.0)];
    user.add_quad(corners.map(|(y, z)| Vec3::new(0.7, y, z)));
    user.drag(from, from + Vec2::new(3000.0, -300.0), 1);
    user.wait(40);
    let folds = user.folds();
    assert!(folds[CENTRE].x > 0.6 && folds.iter().all(|point| point.x < 0.7), "{}", folds[CENTRE]);
    let report = user.viewer.stage().report().unwrap();
    assert!(report.collider_crossings == 0 && report.p99_strain < 0.2, "{report:?}");
}

fn a_pin_is_set_moved_and_pulled_out(mut user: User) {
    let from = user.seen(user.folds()[CENTRE]);
    user.drag(from, from + UP, 15);
    user.tap('P');
    user.viewer.handle(Input::KeyRepeat(Key::Character('p')));
    user.slide(MOUSE, from + UP, from, 20);
    user.viewer.handle(Input::Release(MOUSE));
    assert!(user.seen(user.folds()[CENTRE]).distance(from + UP) < 1.5);

    let (beside, aside) = (from + UP + Vec2::X * 3.0, Vec2::X * 50.0);
    user.viewer.handle(Input::Move(MOUSE, beside));
    assert_eq!(user.viewer.cursor(), Cursor::Pin);
    user.drag(beside, beside + aside, 10);
    user.viewer.handle(Input::Release(MOUSE));
    user.wait(15);
    let pins = user.viewer.stage().pinned_vertices();
    assert!(pins.len() == 1 && pins[0].vertex == CENTRE, "{pins:?}");
    assert!(user.seen(pins[0].position).distance(from + UP + aside) < 2.5);

    user.click(beside + aside);
    assert!(user.viewer.stage().pinned_vertices().is_empty());
    user.undo();
    assert_eq!(user.viewer.stage().pinned_vertices().len(), 1);
}

#[test]
fn a_whole_drag_between_two_slow_frames_is_not_lost_and_time_does_not_spiral() {
    let mut user = User::at_sheet(Solver::Cpu);
    let (from, start) = (user.seen(user.folds()[CENTRE]), user.folds()[CENTRE]);
    user.press(MOUSE, from);
    user.wait(1);
    user.time.set(user.time.get() + 2.0);
    user.viewer.handle(Input::Move(MOUSE, from + UP));
    user.viewer.handle(Input::Release(MOUSE));
    let seconds = |user: &User| user.viewer.stage().simulation().unwrap().simulated_seconds();
    let before = seconds(&user);
    user.frame(0.0);
    assert!(seconds(&user) - before < 0.15);
    assert!(user.folds()[CENTRE].y > start.y + 0.15);
}

#[test]
fn a_slow_solver_gets_one_frame_for_each_picture() {
    let mut stage = Stage::new();
    stage.add_sheet(SheetSpec::rectangle(1.0, 1.0).with_resolution(4), Fabric::COTTON).unwrap();
    // On this clock, everything that is timed takes 100 ms.
    let time = Cell::new(0.0);
    let mut viewer = Viewer::new(stage, move || time.replace(time.get() + 0.1));
    (0..10).for_each(|_| viewer.advance());
    let frames = viewer.stage().simulation().unwrap().simulated_seconds() / f64::from(FRAME);
    assert_eq!(frames.round(), 10.0);
    assert!((viewer.solver_seconds() - 0.1).abs() < 1e-4);
}
