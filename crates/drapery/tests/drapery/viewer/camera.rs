use drapery::viewer::{Command, Controls, Navigation, Scroll};
use drapery::{Camera, Lens};

use super::*;

const SHIFT: Modifiers = Modifiers { shift: true, command: false };
const STEP: Vec2 = Vec2::new(60.0, -30.0);

#[test]
fn the_left_button_turns_and_the_others_and_shift_pan() {
    let mut user = User::at_table();
    let start = user.viewer.viewpoint();
    user.drag(CORNER, CORNER + Vec2::X * 150.0, 3);
    let turned = user.viewer.viewpoint();
    assert!((start.azimuth - turned.azimuth - 45_f32.to_radians()).abs() < 1e-5);
    assert_eq!((turned.target, turned.distance), (start.target, start.distance));

    let plain = Modifiers::default();
    for (button, keys) in
        [(Button::Secondary, plain), (Button::Middle, plain), (Button::Primary, SHIFT)]
    {
        let target = user.viewer.viewpoint().target;
        user.viewer.handle(Input::Modifiers(keys));
        user.viewer.handle(Input::Press(MOUSE, MIDDLE, button));
        user.slide(MOUSE, MIDDLE, MIDDLE + STEP, 2);
        assert!(user.seen(target).distance(MIDDLE + STEP) < 0.01, "{button:?}");
    }
}

#[test]
fn zoom_follows_the_amount_scrolled_and_keeps_what_is_under_the_pointer() {
    let zoomed = |amounts: &[Scroll]| {
        let mut user = User::at_table();
        let start = user.viewer.viewpoint();
        let beside = start.target + start.view().rotation * Vec3::new(0.3, 0.1, 0.0);
        let at = user.seen(beside);
        amounts.iter().for_each(|&amount| assert!(user.viewer.handle(Input::Scroll(at, amount))));
        assert!(user.seen(beside).distance(at) < 0.05);
        start.distance / user.viewer.viewpoint().distance
    };
    let notch = zoomed(&[Scroll::Lines(1.0)]);
    assert!(notch > 1.05);
    assert!((zoomed(&[Scroll::Pixels(4.0); 30]) - notch.powi(3)).abs() < 1e-3);
    assert!((zoomed(&[Scroll::Lines(-2.0)]) - notch.powi(-2)).abs() < 1e-4);
}

#[test]
fn a_pinch_zooms_by_the_ratio_of_its_spans_and_two_fingers_pan() {
    let mut user = User::at_table();
    let start = user.viewer.viewpoint();
    let reach = [Vec2::X * 50.0, Vec2::X * -50.0];
    (0..2).for_each(|i| assert!(user.press(FINGERS[i], MIDDLE + reach[i])));
    (0..2)
        .for_each(|i| user.slide(FINGERS[i], MIDDLE + reach[i], MIDDLE + STEP + reach[i] * 2.0, 2));
    FINGERS.iter().for_each(|&finger| assert!(user.viewer.handle(Input::Release(finger))));
    user.wait(30);
    let end = user.viewer.viewpoint();
    assert!((start.distance / end.distance - 2.0).abs() < 1e-3);
    assert_eq!((end.azimuth, end.polar), (start.azimuth, start.polar));
    assert!(user.seen(start.target).distance(MIDDLE + STEP) < 20.0);
}

#[test]
fn a_spin_coasts_as_far_at_any_frame_rate_but_not_after_a_cancel() {
    let coast = |rate: u32, ending: Input| {
        let mut user = User::at_table();
        user.press(MOUSE, CORNER);
        for step in 1..=rate / 2 {
            user.viewer
                .handle(Input::Move(MOUSE, CORNER + Vec2::X * (300 * step) as f32 / rate as f32));
            user.frame(1.0 / rate as f32);
        }
        user.viewer.handle(ending);
        let before = user.viewer.viewpoint().azimuth;
        user.viewer.handle(Input::Move(MOUSE, SIZE));
        (0..rate).for_each(|_| user.frame(1.0 / rate as f32));
        before - user.viewer.viewpoint().azimuth
    };
    let [slow, fast] = [20, 144].map(|rate| coast(rate, Input::Release(MOUSE)));
    assert!(slow > 0.1 && (slow / fast - 1.0).abs() < 0.01, "{slow} and {fast}");
    assert_eq!([coast(60, Input::Cancel(MOUSE)), coast(60, Input::Blur)], [0.0; 2]);
}

#[test]
fn a_click_selects_a_double_click_pivots_and_f_frames() {
    let mut user = User::at_table();
    let corners = [(0.0, 0.0), (0.1, 0.0), (0.1, 0.1), (0.0, 0.1)];
    let card = user.add_quad(corners.map(|(x, y)| Vec3::new(x + 0.3, y + 0.3, 0.3)));
    let (point, view) = (Vec3::new(0.33, 0.36, 0.3), user.viewer.view());
    user.click(user.seen(point));
    user.wait(40);
    user.click(user.seen(point));
    user.wait(2);
    assert_eq!((user.viewer.selection(), user.viewer.view()), (Some(card), view));

    user.click(user.seen(point));
    user.wait(30);
    assert_near(user.viewer.viewpoint().target, point, 1e-4);
    assert_near(user.viewer.view().position, view.position, 1e-4);

    user.tap('f');
    user.wait(5);
    let midway = user.viewer.viewpoint().distance;
    user.wait(30);
    assert!(user.viewer.viewpoint().distance < 0.3 && midway > 1.0);
    user.tap('1');
    user.tap('o');
    user.wait(30);
    assert_near(user.viewer.view().forward(), Vec3::NEG_Z, 1e-6);
    assert_eq!(user.viewer.viewpoint().lens, Lens::Orthographic);
    user.viewer.handle(Input::KeyDown(Key::Home));
    user.wait(30);
    assert_eq!(user.viewer.view(), view);
    user.click(CORNER);
    assert_eq!(user.viewer.selection(), None);
}

#[test]
fn walking_keeps_the_view_takes_several_keys_and_stops_on_blur() {
    let mut user = User::at_table();
    let view = user.viewer.view();
    user.tap('v');
    assert_eq!((user.viewer.navigation(), user.viewer.view()), (Navigation::Walk, view));

    user.viewer.handle(Input::KeyDown(Key::Character('w')));
    user.viewer.handle(Input::KeyDown(Key::Right));
    user.wait(30);
    let stride = user.viewer.view().position - view.position;
    assert_near(stride.normalize(), view.rotation * Vec3::new(1.0, 0.0, -1.0).normalize(), 1e-4);
    user.viewer.handle(Input::Modifiers(SHIFT));
    user.wait(30);
    assert_near(user.viewer.view().position, view.position + stride * 5.0, 1e-3);

    user.viewer.handle(Input::Blur);
    let stopped = user.viewer.view();
    user.drag(CORNER, MIDDLE, 3);
    assert_near(user.viewer.view().position, stopped.position, 1e-4);
    let looking = user.viewer.view();
    assert!(looking.forward().angle_between(stopped.forward()) > 0.5);
    user.tap('v');
    assert_eq!((user.viewer.navigation(), user.viewer.view()), (Navigation::Orbit, looking));
}

#[test]
fn a_files_camera_is_followed_until_a_gesture_carries_on_from_it() {
    let mut user = User::at_table();
    let scene = user.viewer.stage_mut().scene_mut();
    let camera = scene.spawn();
    scene.set_camera(camera, Camera::perspective(0.5)).unwrap();
    user.viewer.run(Command::Navigate(Navigation::Camera(camera))).unwrap();
    let eye = Vec3::new(0.0, 0.4, 3.0);
    user.viewer.stage_mut().scene_mut().set_position(camera, eye).unwrap();
    assert_eq!(user.viewer.view().position, eye);

    user.viewer.handle(Input::Scroll(MIDDLE, Scroll::Pixels(0.01)));
    assert_eq!(user.viewer.navigation(), Navigation::Orbit);
    assert_near(user.viewer.view().position, eye, 1e-3);
}

#[test]
fn nonsense_and_forbidden_input_leave_the_view_alone() {
    let mut user = User::at_table();
    let view = user.viewer.view();
    user.viewer.resize(Vec2::new(0.0, 600.0));
    user.press(MOUSE, CORNER);
    let nonsense = [
        Input::Move(MOUSE, Vec2::NAN),
        Input::Scroll(MIDDLE, Scroll::Lines(f32::NAN)),
        Input::Scroll(MIDDLE, Scroll::Pixels(f32::INFINITY)),
        Input::Magnify(MIDDLE, -1.0),
        Input::Release(FINGERS[0]),
    ];
    assert!(nonsense.into_iter().all(|input| !user.viewer.handle(input)));

    let mut controls = Controls::default();
    (controls.camera, controls.edit) = (false, false);
    user.viewer.set_controls(controls);
    user.drag(CORNER, MIDDLE, 2);
    assert!(!user.viewer.handle(Input::Scroll(MIDDLE, Scroll::Lines(1.0))));
    assert!(!user.tap('5') && !user.tap(' '));
    user.wait(30);
    assert_eq!(user.viewer.view(), view);
}
