use drapery::cloth::{FRAME, Fabric};
use drapery::glam::{Vec2, Vec3};
use drapery::viewer::framing_drape;
use drapery::{SheetSpec, Stage, Viewpoint, builtin};

#[test]
fn a_view_that_is_chosen_before_the_fall_holds_the_cloth_after_it() {
    let shapes = [
        (builtin::table(), Vec3::ONE),
        (builtin::armchair(), Vec3::ONE),
        // Long and narrow, as an animal is, so that the corners reach the floor.
        (builtin::table(), Vec3::new(0.25, 1.0, 1.2)),
        (builtin::armchair(), Vec3::new(0.3, 1.0, 1.8)),
    ];
    for (model, scale) in shapes {
        let (mut stage, mut spec) = (Stage::new(), SheetSpec::fitted());
        let root = stage.add_model(&model);
        stage.scene_mut().set_scale(root, scale).unwrap();
        spec.resolution = Some(32);
        let sheet = stage.add_sheet(spec, Fabric::COTTON).unwrap();
        let size = Vec2::new(1.6, 1.0);
        let view = framing_drape(&stage, Viewpoint::default(), size.x, 0.76).unwrap().view();
        (0..180).for_each(|_| _ = stage.step(FRAME).unwrap());
        let seen =
            stage.folds(sheet).unwrap().into_iter().map(|it| view.project(it, size).unwrap());
        let reach = seen.map(|at| (2.0 * at / size - 1.0).abs().max_element()).fold(0.0, f32::max);
        assert!((0.6..1.0).contains(&reach), "{} at {scale}: {reach}", model.name);
    }
}
