//! Cloth bound to entities: units, transforms, solids, pins, grabs and undo.

use std::sync::Arc;

use drapery::cloth::{FRAME, Fabric};
use drapery::glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use drapery::{Color, Edge, Floor, Influences, Keep, Length, Look, Paint, Pin, Ray, Region};
use drapery::{SheetSpec, Size, Skin, Stage, Unit, Visibility, builtin};

use crate::props::{banner, drawn, farthest, run, spawn, table_and_sheet};

const TABLE_TOP: f32 = 0.74;

#[test]
fn a_model_in_any_unit_drapes_as_one_in_metres() {
    let hang = |scale: f32, unit: Unit| {
        let (mut stage, _, sheet) = table_and_sheet(scale);
        assert_eq!(stage.unit(), unit);
        run(&mut stage, 12);
        drawn(stage.scene(), sheet).into_iter().map(|point| point / scale).collect::<Vec<_>>()
    };
    let metres = hang(1.0, Unit::METRE);
    assert!(metres[0].y < TABLE_TOP - 0.05, "the corner has fallen to {}", metres[0]);
    assert!(farthest(&hang(100.0, Unit::CENTIMETRE), &metres) < 0.01);
    assert!(farthest(&hang(1000.0, Unit::MILLIMETRE), &metres) < 0.01);
    assert!(farthest(&hang(0.001, Unit::from_metres(1000.0).unwrap()), &metres) < 0.01);
}

#[test]
fn free_fall_is_half_g_t_squared_whatever_the_frame_rate() {
    for steps in [8, 30, 77] {
        let mut stage = Stage::new();
        stage.set_unit(Unit::INCH).unwrap();
        stage.set_floor(Floor::None).unwrap();
        stage.configure(|settings| settings.air_density = 0.0).unwrap();
        let spec = SheetSpec::rectangle(20.0, 20.0).with_resolution(4).at(Vec3::ZERO);
        let sheet = stage.add_sheet(spec, Fabric::COTTON).unwrap();
        for _ in 0..steps {
            stage.step(0.5 / steps as f32).unwrap();
        }
        let fallen = -stage.scene().world_bounds(sheet).unwrap().max().y * 0.0254;
        assert!((fallen / (0.5 * 9.81 * 0.25) - 1.0).abs() < 0.01, "{fallen} m in {steps} steps");
    }
}

#[test]
fn a_mesh_under_a_mirrored_and_sheared_parent_is_drawn_where_it_is_simulated() {
    let mut stage = Stage::new();
    let (parent, flag) = (stage.scene_mut().spawn(), spawn(&mut stage, banner()));
    let scene = stage.scene_mut();
    scene.set_scale(parent, vec3(-2.0, 1.0, 0.5)).unwrap();
    scene.set_rotation(flag, Quat::from_rotation_x(1.0) * Quat::from_rotation_y(0.6)).unwrap();
    scene.set_parent(flag, parent, Keep::Local).unwrap();
    let (before, own) = (drawn(scene, flag), scene.mesh(flag).unwrap().clone());

    stage.make_cloth(flag, Fabric::SILK).unwrap();
    assert!(farthest(&drawn(stage.scene(), flag), &before) < 1e-5);
    stage.pin(flag, Pin::new(Region::Edge(Edge::Top))).unwrap();
    run(&mut stage, 10);
    let now = drawn(stage.scene(), flag);
    assert!(farthest(&now, stage.simulation().unwrap().positions()) < 1e-5);
    assert!(farthest(&now[..9], &before[..9]) < 1e-5 && farthest(&now, &before) > 0.03);
    let hit = stage.scene().pick(Ray::new(now[40] + vec3(0.01, 0.01, 1.0), Vec3::NEG_Z)).unwrap();
    assert!(hit.normal.dot(hit.shading_normal) > 0.95, "{hit:?}");

    stage.remove_cloth(flag).unwrap();
    assert!(Arc::ptr_eq(stage.scene().mesh(flag).unwrap(), &own));
}

#[test]
fn the_cloth_follows_solids_that_move_hide_and_go() {
    let (mut stage, table, sheet) = table_and_sheet(1.0);
    let top = |stage: &Stage| stage.scene().world_bounds(sheet).unwrap().max().y;
    for frame in 1..=40 {
        stage.scene_mut().set_position(table, Vec3::Y * 0.005 * frame as f32).unwrap();
        run(&mut stage, 1);
    }
    assert!(top(&stage) > TABLE_TOP + 0.2);
    assert_eq!(stage.report().unwrap().collider_crossings, 0);

    stage.scene_mut().set_visibility(table, Visibility::Hidden).unwrap();
    run(&mut stage, 150);
    assert!((0.0..0.3).contains(&top(&stage)), "it lies on the floor, at {}", top(&stage));

    stage.scene_mut().despawn(sheet).unwrap();
    run(&mut stage, 1);
    assert!(stage.simulation().is_none() && stage.is_at_rest());
}

#[test]
fn cloth_at_rest_leaves_the_scene_untouched() {
    let mut stage = Stage::new();
    let spec = SheetSpec::rectangle(0.5, 0.5).with_resolution(6).at(Vec3::Y * 0.02);
    stage.add_sheet(spec, Fabric::COTTON).unwrap();
    run(&mut stage, 120);
    let revision = stage.scene().revision();
    assert!(stage.is_at_rest() && !stage.step(FRAME).unwrap());
    assert_eq!(stage.scene().revision(), revision);
}

#[test]
fn a_grab_needs_a_clear_view_and_follows_the_ray_in_scene_units() {
    let (mut stage, _, sheet) = table_and_sheet(100.0);
    assert!(stage.grab(Ray::new(vec3(30.0, 50.0, 1.0), Vec3::Y)).is_none());
    let from_above = |x: f32| Ray::new(vec3(x, 200.0, 1.0), Vec3::NEG_Y);
    let (grab, start) = (stage.grab(from_above(30.0)).unwrap(), stage.folds(sheet).unwrap());
    let distance = stage.grab_distance(grab).unwrap();
    assert!((distance - (200.0 - start[0].y)).abs() < 1e-2);

    stage.set_grab_distance(grab, distance - 20.0);
    stage.drag(grab, from_above(35.0)).unwrap();
    run(&mut stage, 40);
    let wanted = start[grab.vertex()] + vec3(5.0, 20.0, 0.0);
    assert!(drawn(stage.scene(), sheet)[grab.vertex()].distance(wanted) < 0.5);

    stage.pin_grab(grab).unwrap();
    run(&mut stage, 20);
    assert!(stage.grab_distance(grab).is_none());
    assert!(stage.pinned_vertices()[0].position.distance(wanted) < 0.5);
    stage.unpin(sheet, grab.vertex()).unwrap();
    run(&mut stage, 40);
    assert!(stage.folds(sheet).unwrap()[grab.vertex()].y < wanted.y - 10.0);
}

#[test]
fn painted_cloth_stays_within_its_distance_of_the_skinned_pose() {
    let (mut stage, mut geometry) = (Stage::new(), banner());
    geometry.influences.push(Influences { joints: vec![[0; 4]; 81], weights: vec![Vec4::X; 81] });
    let (rest, paint) = (geometry.positions.clone(), geometry.colors[0].clone());
    let (joint, skirt) = (stage.scene_mut().spawn(), spawn(&mut stage, geometry));
    let skin = Skin::new(vec![joint], [Affine3A::IDENTITY]);
    stage.scene_mut().set_skin(skirt, Some(skin.into())).unwrap();
    stage.set_floor(Floor::None).unwrap();
    stage.make_cloth(skirt, Fabric::WOOL).unwrap();
    stage.pin(skirt, Pin::new(Region::Painted(Paint::Red)).with_max_distance(0.2)).unwrap();

    let mut strayed = 0.0_f32;
    for frame in 1..=40 {
        let turn = Quat::from_rotation_x(0.03 * frame as f32);
        stage.scene_mut().set_rotation(joint, turn).unwrap();
        run(&mut stage, 1);
        for (vertex, point) in drawn(stage.scene(), skirt).into_iter().enumerate() {
            let distance = point.distance(turn * rest[vertex]);
            assert!(distance <= 0.2 * (1.0 - paint[vertex].x) + 0.005, "{vertex}: {distance}");
            strayed = strayed.max(distance);
        }
    }
    assert!(strayed > 0.15);
}

#[test]
fn a_pin_on_a_skinned_body_moves_with_the_nearest_skin() {
    let (mut stage, figure) = (Stage::new(), builtin::figure());
    let root = stage.add_model(&figure);
    stage.player_mut(root).unwrap().play(&figure.clips[0]);
    let spec = SheetSpec::rectangle(0.04, 0.04).with_resolution(2).at(vec3(0.0, 1.72, 0.12));
    let patch = stage.add_sheet(spec, Fabric::COTTON).unwrap();
    let [body, head] = ["figure", "head"].map(|name| stage.scene().find(name).unwrap());
    stage.pin(patch, Pin::new(Region::All).attached_to(body)).unwrap();
    let on_head = |stage: &Stage| {
        let to_head = stage.scene().world_matrix(head).unwrap().inverse();
        to_head.transform_point3(stage.folds(patch).unwrap()[0])
    };
    let (local, world) = (on_head(&stage), stage.folds(patch).unwrap()[0]);
    run(&mut stage, 18);
    assert!(on_head(&stage).distance(local) < 1e-4);
    assert!(stage.folds(patch).unwrap()[0].distance(world) > 0.02);
}

#[test]
fn a_gathered_sheet_starts_narrower_and_unstretched() {
    for gather in [0.3, 0.6, 0.9] {
        let (mut stage, mut spec) = (Stage::new(), SheetSpec::rectangle(2.0, 0.1));
        (spec.gather, spec.pleats) = (gather, 3);
        let sheet = stage.add_sheet(spec.with_resolution(120), Fabric::COTTON).unwrap();
        let points = stage.folds(sheet).unwrap();
        assert!((points[0].distance(points[120]) / 2.0 - gather).abs() < 0.01, "{gather}");
        assert!(stage.report().unwrap().max_strain < 0.01);
    }
}

#[test]
fn a_snapshot_undoes_edits_and_a_refusal_changes_nothing() {
    let (mut stage, table, sheet) = table_and_sheet(1.0);
    stage.pin(sheet, Pin::new(Region::Corner(Edge::Top, Edge::Left))).unwrap();
    run(&mut stage, 10);
    let (snapshot, folds) = (stage.snapshot(), stage.folds(sheet).unwrap());

    let count = stage.scene().len();
    assert!(stage.add_sheet(SheetSpec::rectangle(-1.0, 1.0), Fabric::SILK).is_err());
    assert!(stage.set_folds(sheet, vec![Vec3::NAN; folds.len()]).is_err());
    assert!(stage.make_cloth(table, Fabric::SILK).is_err() && stage.step(f32::NAN).is_err());
    assert_eq!((stage.scene().len(), stage.folds(sheet).unwrap()), (count, folds.clone()));

    let second = stage.add_sheet(SheetSpec::disc(0.5).with_resolution(8), Fabric::SILK).unwrap();
    assert_eq!(stage.scene().name(second), Some("cloth2"));
    stage.set_look(sheet, Look::dyed(Color([1, 2, 3]))).unwrap();
    stage.remove_cloth(sheet).unwrap();
    stage.scene_mut().despawn(table).unwrap();
    stage.restore(&snapshot).unwrap();
    assert_eq!(stage.cloths().collect::<Vec<_>>(), [sheet]);
    assert!(stage.scene().contains(table) && stage.look(sheet) == Some(&Look::default()));
    assert!(farthest(&drawn(stage.scene(), sheet), &folds) < 1e-6);
    assert_eq!(stage.pinned_vertices()[0].vertex, 0);
}

#[test]
#[cfg(feature = "gpu")]
fn the_gpu_solver_is_drawn_from_its_buffer_as_from_the_scene() {
    use drapery::render::{Gpu, Renderer, Settings};
    use drapery::{SolverChoice, Viewpoint, cloth::Solver};

    let (mut stage, _, sheet) = table_and_sheet(100.0);
    let gpu = Gpu::headless_blocking().unwrap();
    assert!(stage.set_solver(SolverChoice::Gpu).is_err());
    stage.use_device(gpu.device(), gpu.queue()).unwrap();
    stage.set_solver(SolverChoice::Gpu).unwrap();
    run(&mut stage, 15);
    pollster::block_on(stage.catch_up()).unwrap();
    assert_eq!(stage.simulation().unwrap().solver(), Solver::Gpu);
    assert!(drawn(stage.scene(), sheet)[0].y < 100.0 * TABLE_TOP - 10.0);

    let (mut renderer, mut settings) =
        (Renderer::new(gpu.device(), gpu.queue()), Settings::default());
    settings.shadows = false;
    let view =
        Viewpoint::default().framing_box(stage.scene().bounds().unwrap(), 1.0, 0.9).unwrap().view();
    let picture = |renderer: &mut Renderer, stage: &Stage| {
        renderer.capture(stage.scene(), &view, &settings, [64, 64]).unwrap().wait().unwrap()
    };
    let from_scene = picture(&mut renderer, &stage);
    stage.share_vertices(&mut renderer).unwrap();
    stage.scene_mut().edit_vertices(sheet, 0, |points, _| points[100..200].fill(Vec3::Y)).unwrap();
    let from_buffer = picture(&mut renderer, &stage);
    let differences = from_scene.rgba().iter().zip(from_buffer.rgba()).map(|(a, b)| a.abs_diff(*b));
    assert!(differences.filter(|&difference| difference > 8).count() < 20);
}

#[test]
fn lengths_and_sizes_read_as_people_write_them() {
    let length = |text: &str| text.parse::<Length>().map(|l| l.in_units_of(Unit::CENTIMETRE)).ok();
    for (text, wanted) in [("1.8", 1.8), ("1.8m", 180.0), (" 2 In", 5.08), ("−1e2mm", -10.0)] {
        assert!((length(text).unwrap() - wanted).abs() < 1e-4, "{text}");
    }
    assert_eq!(["", "cm", "1,8", "2 cubits", "nan", "1e99"].map(length), [None; 6]);
    let size = "180 × 120cm".parse::<Size>().unwrap().in_units_of(Unit::METRE);
    assert!(size.abs_diff_eq([1.8, 1.2].into(), 1e-6) && "0x1".parse::<Size>().is_err());
}

#[test]
fn colours_read_as_in_css() {
    let read = |text: &str| text.parse::<Color>().map(|color| color.to_string());
    let released = "black 000000 white ffffff ivory fffff0 linen faf0e6 beige f5f5dc gray 808080 \
        grey 808080 silver c0c0c0 red ff0000 crimson dc143c maroon 800000 brown a52a2a \
        orange ffa500 gold ffd700 yellow ffff00 green 008000 teal 008080 blue 0000ff navy 000080 \
        purple 800080 #F80 ff8800 f80 ff8800 FF8800 ff8800 Navy 000080";
    let released: Vec<&str> = released.split(' ').collect();
    let css = [
        ["tomato", "ff6347"],
        ["rgb(255, 99, 71)", "ff6347"],
        [" hsl(120deg 100% 25%)\n", "008000"],
    ];
    for [text, wanted] in released.as_chunks().0.iter().chain(&css) {
        assert_eq!(read(text).unwrap(), format!("#{wanted}"), "{text}");
    }
    let deep = format!("rgb(from red calc({}r) g b)", "(".repeat(100_000));
    for wrong in
        ["", "#ff88", "transparent", "rgb(1 2 3 / 50%)", "rgb(1, 2)", "tomatoe", "#ééé", &deep]
    {
        assert!(read(wrong).is_err(), "{wrong}");
    }
}
