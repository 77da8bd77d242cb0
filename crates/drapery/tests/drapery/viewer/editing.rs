use drapery::render::{Renderer, wgpu};
use drapery::viewer::{Command, Event};

use super::*;

#[test]
fn undo_and_redo_walk_through_edits_and_grabs_and_know_what_is_saved() {
    let mut user = User::at_sheet(Solver::Cpu);
    let (flat, cloth) = (user.folds(), user.cloth());
    user.click(MIDDLE);
    assert!(user.viewer.selection() == Some(cloth) && !user.viewer.is_modified());

    user.drag(MIDDLE, MIDDLE - Vec2::Y * 100.0, 10);
    user.viewer.handle(Input::Release(MOUSE));
    user.wait(5);
    let (lifted, version) = (user.folds(), user.viewer.version());
    user.viewer.handle(Input::KeyDown(Key::Delete));
    user.viewer.mark_saved(version);
    assert!(!user.viewer.scene().contains(cloth) && user.viewer.is_modified());

    user.undo();
    assert!(!user.viewer.is_modified() && user.viewer.undo_label() == Some("Grab"));
    user.undo();
    user.folds().into_iter().zip(flat).for_each(|(now, then)| assert_near(now, then, 1e-4));
    assert!(user.viewer.is_modified() && user.viewer.undo_label().is_none());
    user.tap_with(Modifiers { command: true, shift: true }, 'Z');
    user.folds().into_iter().zip(lifted).for_each(|(now, then)| assert_near(now, then, 1e-6));
}

#[test]
fn undoing_and_redoing_one_cloth_leaves_another_falling() {
    let mut user = User::new(Stage::new());
    let sheet = |x| SheetSpec::rectangle(1.0, 1.0).with_resolution(6).at(Vec3::new(x, 9.0, 0.0));
    let stage = user.viewer.stage_mut();
    stage.configure(|settings| settings.air_density = 0.0).unwrap();
    stage.add_sheet(sheet(0.0), Fabric::COTTON).unwrap();
    user.wait(10);
    user.viewer.edit("Add cloth", |stage| stage.add_sheet(sheet(2.0), Fabric::SILK)).unwrap();
    for (command, cloths) in [(Command::Undo, 1), (Command::Redo, 2)] {
        user.wait(10);
        user.viewer.run(command).unwrap();
        assert_eq!(user.viewer.stage().cloths().count(), cloths);
    }
    user.wait(30);
    assert!((9.0 - user.folds()[0].y - 0.5 * 9.81).abs() < 0.05, "{}", user.folds()[0]);
}

#[test]
fn a_sliders_changes_are_one_step_and_a_refused_edit_is_none() {
    let mut user = User::at_sheet(Solver::Cpu);
    for (speed, frames) in [(1.0, 2), (2.0, 70), (3.0, 2), (4.0, 2)] {
        user.viewer.adjust("Wind", |it| it.configure(|air| air.wind.x = speed)).unwrap();
        user.wait(frames);
    }
    assert!(user.viewer.edit("Gale", |it| it.configure(|air| air.wind.x = 1e9)).is_err());
    for speed in [2.0, 0.0] {
        user.undo();
        assert_eq!(user.viewer.stage().settings().wind.x, speed);
    }
}

#[test]
fn undo_or_reset_in_mid_grab_frees_the_pointer() {
    for interruption in [Command::Undo, Command::ResetCloth] {
        let mut user = User::at_sheet(Solver::Cpu);
        user.drag(MIDDLE, MIDDLE - Vec2::Y * 100.0, 10);
        user.viewer.run(interruption).unwrap();
        user.slide(MOUSE, MIDDLE, CORNER, 10);
        assert!(!user.viewer.is_holding() && user.folds().iter().all(|point| point.y < 0.03));
    }
}

#[test]
fn pause_stops_time_and_step_takes_one_frame() {
    let mut user = User::at_table();
    let sheet = SheetSpec::fitted().with_resolution(8);
    user.viewer.edit("Add cloth", |stage| stage.add_sheet(sheet, Fabric::SILK)).unwrap();
    let start = user.folds();
    user.tap(' ');
    user.wait(10);
    assert_eq!(user.folds(), start);
    user.tap('.');
    user.wait(10);
    let fall = start[0].y - user.folds()[0].y;
    assert!((fall / (0.5 * 9.81 * FRAME * FRAME) - 1.0).abs() < 0.3, "{fall}");
    user.tap('r');
    assert_near(user.folds()[0], start[0], 1e-6);
}

#[test]
fn moving_a_solid_pushes_the_cloth_unless_it_is_hidden() {
    for (keys, least, most) in [("", 0.15, 1.0), ("h", -0.1, 0.02)] {
        let mut user = User::at_sheet(Solver::Cpu);
        let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)];
        let tray = user.add_quad(corners.map(|(x, z)| Vec3::new(x, -0.05, z)));
        user.viewer.select(Some(tray));
        keys.chars().for_each(|key| assert!(user.tap(key)));
        for step in 0..=25 {
            let place = Vec3::Y * 0.01 * step as f32;
            user.viewer.adjust("Move", |it| Ok(it.scene_mut().set_position(tray, place)?)).unwrap();
            user.wait(1);
        }
        assert!(user.folds().iter().all(|point| (least..most).contains(&point.y)), "`{keys}`");
    }
}

#[test]
fn at_rest_nothing_is_asked_for_and_the_colour_maps_are_only_drawn() {
    let mut user = User::at_sheet(Solver::Cpu);
    let mut renderer = Renderer::new(GPU.device(), GPU.queue());
    let target = GPU.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 40, height: 30, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    let target = target.create_view(&Default::default());
    user.viewer.settings_mut().shadows = false;
    user.tap('r');
    user.wait(120);
    assert_eq!(user.viewer.take_events(), [Event::Settled]);
    assert!(user.viewer.needs_frame());
    user.viewer.draw(&mut renderer, &target).unwrap();
    user.viewer.handle(Input::Move(MOUSE, MIDDLE));
    assert!(!user.viewer.needs_frame());

    let mut middle_pixel = |user: &mut User| {
        let pixels = user.viewer.capture(&mut renderer, [9, 9]).unwrap().wait().unwrap();
        <[u8; 3]>::try_from(&pixels.rgba()[160..163]).unwrap()
    };
    let ([red, _, blue], revision) = (middle_pixel(&mut user), user.viewer.scene().revision());
    assert!(red > blue);
    user.tap('m');
    let unstrained @ [red, _, blue] = middle_pixel(&mut user);
    assert!(blue > red && user.viewer.needs_drawing());
    user.tap('k');
    assert!(user.viewer.shows_contacts() && !user.viewer.shows_strain());
    let on_the_floor @ [red, _, blue] = middle_pixel(&mut user);
    assert!(blue > red && on_the_floor != unstrained);
    assert_eq!(user.viewer.scene().revision(), revision);
}
