//! A program written against release 0.1.0, through `drapery` alone. Add to it, but never edit it
//! to make it compile: that would be a break for every user.

mod names;

use drapery::cloth::{Cloth, Collider, Colliders, FRAME, Fabric, Sheet};
use drapery::render::{Gpu, Renderer};
use drapery::viewer::{Button, Command, Input, Modifiers, Pointer, Viewer};
use drapery::*;
use glam::{Quat, Vec2, Vec3};

fn draped_table() -> Result<(Stage, Entity)> {
    let mut stage = Stage::new();
    stage.add_model(&builtin::table());
    let mut spec = SheetSpec::fitted().with_resolution(12);
    (spec.outline, spec.height) = (Outline::Rectangle, Height::Above(0.05));
    let sheet = stage.add_sheet(spec, Fabric::COTTON)?;
    stage.set_look(sheet, Look::dyed("navy".parse()?))?;
    stage.pin(sheet, Pin::new(Region::Corner(Edge::Top, Edge::Left)))?;
    for _ in 0..20 {
        stage.step(FRAME)?;
    }
    Ok((stage, sheet))
}

#[test]
fn a_stage_is_grabbed_restored_saved_and_baked() -> Result<()> {
    let (mut stage, sheet) = draped_table()?;
    let (snapshot, folds): (Snapshot, Vec<Vec3>) = (stage.snapshot(), stage.folds(sheet).unwrap());
    let grab: Grab = stage.grab(Ray::new(Vec3::new(0.01, 2.0, 0.02), Vec3::NEG_Y)).unwrap();
    stage.drag(grab, Ray::new(Vec3::new(0.2, 2.2, 0.0), Vec3::NEG_Y))?;
    stage.step(4.0 * FRAME)?;
    stage.restore(&snapshot)?;
    assert!(stage.grab_distance(grab).is_none());
    assert!(stage.simulation().unwrap().velocities().all(|velocity| velocity == Vec3::ZERO));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.toml");
    SceneFile::capture(&stage)?.save(&path)?;
    let mut again: Stage = SceneFile::load(&path)?.stage(&gltf::Reader::new())?;
    let sheet = again.cloths().next().unwrap();
    assert!(again.folds(sheet).unwrap()[50].distance(folds[50]) < 1e-5);
    assert_eq!(again.color(sheet), Some(Color([0, 0, 128])));

    let mut bake = Bake::default();
    (bake.seconds, bake.motion) = (Some(0.5), Motion::Once);
    let baked: Baked = bake.run_blocking(&mut again, |_: Progress| ())?;
    let playback: &Playback = baked.playback.as_ref().unwrap();
    assert_eq!(gltf::from_bytes(baked.writer().to_glb()?)?.clips[0].name, playback.clip);
    Ok(())
}

#[test]
fn every_part_fails_with_the_one_error_type() {
    let missing: Result<SceneFile> = SceneFile::load("missing.toml");
    assert!(matches!(missing, Err(Error::SceneFile { line: None, .. })));
    let empty: Result<Baked> = Bake::default().run_blocking(&mut Stage::new(), |_| ());
    assert!(matches!(empty, Err(Error::Invalid(_))));
    let unread: Error = gltf::load("missing.glb").unwrap_err().into();
    assert!(matches!(unread, Error::Gltf(_)));
    let undrawn: Error = render::Error::Device { cause: String::new() }.into();
    assert!(matches!(undrawn, Error::Render(_)));
}

#[test]
fn a_viewer_is_driven_and_drawn_on_the_callers_wgpu() -> Result<()> {
    let gpu = Gpu::headless_blocking()?;
    let (device, queue): (&wgpu::Device, &wgpu::Queue) = (gpu.device(), gpu.queue());
    let (mut stage, sheet) = draped_table()?;
    stage.use_device(device, queue)?;
    stage.set_solver(SolverChoice::Cpu)?;
    let mut viewer = Viewer::new(stage, || 0.0);
    viewer.resize(Vec2::new(64.0, 48.0));
    viewer.handle(Input::Modifiers(Modifiers { shift: false, command: false }));
    viewer.handle(Input::Press(Pointer::Mouse, Vec2::ONE, Button::Primary));
    viewer.handle(Input::Release(Pointer::Mouse));
    viewer.run(Command::RemoveCloth(sheet))?;
    viewer.run(Command::Undo)?;
    viewer.advance();
    assert!(viewer.stage().is_cloth(sheet));

    viewer.settings_mut().shadows = false;
    let pixels: Pixels = viewer.capture(&mut Renderer::new(device, queue), [64, 48])?.wait()?;
    assert!(pixels.rgba().chunks(4).any(|pixel| pixel[2] / 2 > pixel[0]), "the cloth is navy");
    Ok(())
}

#[test]
fn cloth_runs_without_a_scene() -> Result<(), cloth::Error> {
    let mut cloth = Cloth::new(&Sheet::square(1.0).resolution(4).at(0.1 * Vec3::Y), Fabric::SILK)?;
    let second =
        cloth.add_piece(&Sheet::disc(0.5).resolution(4).at(2.0 * Vec3::ONE), Fabric::WOOL)?;
    cloth.set_fabric(second, Fabric::DENIM)?;
    let colliders = Colliders::from_iter([Collider::floor(0.0)?]);
    let frames: u32 = (0..90).map(|_| cloth.step(FRAME / 3.0, &colliders)).sum();
    assert_eq!((frames, cloth.pieces().count()), (30, 2));
    assert!((0.0..0.05).contains(&cloth.positions()[0].y));
    Ok(())
}

#[test]
fn closed_types_are_built_by_literals_and_matched_in_full() {
    let length = Length { amount: 2.0, unit: Some(Unit::CENTIMETRE) };
    assert_eq!(Size([length; 2]).in_units_of(Unit::CENTIMETRE), Vec2::splat(2.0));
    let moved = Transform { translation: Vec3::X, rotation: Quat::IDENTITY, scale: Vec3::ONE };
    let ray = Ray { origin: moved.transform_point(Vec3::ZERO), direction: Vec3::Y };
    assert_eq!(ray.at(1.0), Vec3::new(1.0, 1.0, 0.0));

    let _ = |(Edge::Top | Edge::Bottom | Edge::Left | Edge::Right)| ();
    let _ = |(Paint::Red | Paint::Green | Paint::Blue | Paint::Alpha)| ();
    let _ = |(Keep::Local | Keep::World)| ();
    let _ = |(Lens::Perspective | Lens::Orthographic)| ();
}

/// Programs move these between threads.
const _: () = {
    const fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Scene, Model, Stage, Snapshot, SceneFile, Baked, Error, Cloth)>();
};
