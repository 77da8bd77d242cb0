use drapery::render::Renderer;

use super::*;

#[test]
fn a_new_stage_is_not_drawn_from_the_last_ones_buffers() {
    let mut user = User::at_sheet(Solver::Gpu);
    let new_renderer = || Renderer::new(GPU.device(), GPU.queue());
    user.viewer.settings_mut().shadows = false;
    let (mut used, old_cloth) = (new_renderer(), user.cloth());
    user.viewer.capture(&mut used, [32, 24]).unwrap().wait().unwrap();

    let mut next = Stage::new();
    let upright = drapery::glam::Quat::from_rotation_x(1.5);
    let banner = SheetSpec::rectangle(1.0, 1.0).with_resolution(12).rotated(upright);
    assert_eq!(next.add_sheet(banner, Fabric::COTTON).unwrap(), old_cloth, "handles are reused");
    user.viewer.set_stage(next);
    let [stale, fresh] = [used, new_renderer()]
        .map(|mut renderer| user.viewer.capture(&mut renderer, [32, 24]).unwrap().wait().unwrap());
    assert!(stale.rgba() == fresh.rgba());
}

#[test]
fn cloth_carries_on_from_a_destroyed_device_to_the_next() {
    let mut user = User::at_sheet(Solver::Cpu);
    let doomed = Gpu::headless_blocking().unwrap();
    user.viewer.use_device(doomed.device(), doomed.queue(), SolverChoice::Gpu).unwrap();
    user.drag(MIDDLE, MIDDLE - Vec2::Y * 100.0, 10);
    let lifted = user.folds();
    doomed.device().destroy();

    user.viewer.use_device(GPU.device(), GPU.queue(), SolverChoice::Gpu).unwrap();
    assert_eq!(user.folds(), lifted);
    user.wait(5);
    assert_eq!(user.viewer.stage().simulation().unwrap().solver(), Solver::Gpu);
    assert!(user.viewer.is_holding() && user.folds().iter().any(|point| point.y > 0.1));
}
