//! Weaves, finishes, stuffing and the shapes that a sheet starts in.

use std::collections::BTreeMap;

use drapery::cloth::{Fabric, Stuffing};
use drapery::glam::{Vec2, Vec3, Vec3Swizzles};
use drapery::{
    Aabb, Entity, Finish, Geometry, Image, Look, Motion, Outline, Pixels, Scene, SheetSpec, Stage,
    TextureSlot, Unit, gltf,
};

use crate::props::{bake, drawn, farthest, run, spawn, staged, table_and_sheet};

fn alone(spec: SheetSpec, fabric: Fabric) -> (Stage, Entity) {
    let mut stage = Stage::new();
    let cloth = stage.add_sheet(spec, fabric).unwrap();
    (stage, cloth)
}

fn geometry(scene: &Scene, entity: Entity) -> &Geometry {
    scene.mesh(entity).unwrap().primitives[0].geometry()
}

fn repeats(stage: &Stage, cloth: Entity, slot: TextureSlot) -> Vec2 {
    stage.scene().mesh(cloth).unwrap().primitives[0].material.textures[&slot].transform.scale
}

fn volume(geometry: &Geometry) -> f32 {
    let corners =
        geometry.triangles().iter().map(|it| it.map(|v| geometry.positions[v as usize].as_dvec3()));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>() as f32
}

#[test]
fn a_weave_has_its_true_scale_and_a_print_its_repeat_in_any_unit() {
    for unit in [Unit::METRE, Unit::from_metres(0.01).unwrap()] {
        let mut stage = Stage::new();
        stage.set_unit(unit).unwrap();
        let spec =
            SheetSpec::rectangle(2.0 / unit.metres(), 0.5 / unit.metres()).with_resolution(8);
        let cloth = stage.add_sheet(spec, Fabric::COTTON).unwrap();
        // Twenty yarns to the centimetre, and twenty in the tile.
        assert!(
            repeats(&stage, cloth, TextureSlot::Normal).abs_diff_eq(Vec2::new(200.0, 50.0), 0.01)
        );

        let (mut look, image) =
            (Look::default(), Image::from_pixels("own", Pixels::new(1, 1, vec![128; 4]).unwrap()));
        (look.normal_map, look.roughness_map) = (Some(image.clone()), Some(image));
        look.repeat = Some(Vec2::splat(0.1));
        stage.set_look(cloth, look).unwrap();
        for slot in [TextureSlot::Normal, TextureSlot::MetallicRoughness] {
            assert!(repeats(&stage, cloth, slot).abs_diff_eq(Vec2::new(20.0, 5.0), 0.01));
        }
    }
}

#[test]
fn each_weave_adds_at_most_200_kb_and_has_no_patch_to_be_seen_repeating() {
    for &(name, fabric) in Fabric::PRESETS {
        let (stage, cloth) = alone(SheetSpec::rectangle(1.0, 1.0).with_resolution(1), fabric);
        let bytes = gltf::to_glb(stage.scene()).unwrap().len();
        assert!((20_000..200_000).contains(&bytes), "{name} takes {bytes} bytes");

        let material = &stage.scene().mesh(cloth).unwrap().primitives[0].material;
        let heather = material.textures[&TextureSlot::BaseColor].image.pixels().unwrap();
        let (side, mut patches) = (heather.width() as usize, BTreeMap::<_, f32>::new());
        for (index, texel) in heather.rgba().chunks(4).enumerate() {
            *patches.entry((8 * (index % side) / side, 8 * index / side / side)).or_default() +=
                f32::from(texel[0]) * 64.0 / (side * side) as f32;
        }
        let [darkest, lightest] =
            [f32::min, f32::max].map(|pick| patches.values().copied().reduce(pick).unwrap());
        assert!(lightest - darkest < 0.015 * lightest, "{name}: {darkest} to {lightest}");
    }
}

/// A level sheet of 0.6 by 0.4 m, finished as it starts.
fn finished(edit: impl FnOnce(&mut Finish)) -> Geometry {
    let (mut stage, cloth) =
        alone(SheetSpec::rectangle(0.6, 0.4).with_resolution(12).at(Vec3::Y), Fabric::WOOL);
    let mut finish = Finish::default();
    edit(&mut finish);
    stage.set_finish(cloth, finish).unwrap();
    let baked = bake(&mut stage, |bake| bake.seconds = Some(0.0));
    assert_eq!(baked.crossings, 0);
    geometry(&baked.scene, cloth).clone()
}

#[test]
fn a_thick_cloth_is_a_closed_slab_with_round_edges() {
    let slab = finished(|it| it.thickness = Some(0.01));
    let size = Aabb::from_points(slab.positions.iter().copied()).size();
    assert!((size.y - 0.01).abs() < 1e-5 && (0.605..0.61).contains(&size.x), "{size}");
    // The rim is half a hexagon, 2 m long.
    let rim = 2.0 * 0.75 * 3_f32.sqrt() * 0.005 * 0.005;
    assert!((volume(&slab) / (0.6 * 0.4 * 0.01 + rim) - 1.0).abs() < 0.003, "{}", volume(&slab));
}

#[test]
fn a_hem_is_thicker_for_just_its_width() {
    let hemmed = finished(|it| (it.thickness, it.hem) = (Some(0.002), Some(0.03)));
    let depth = |at: &Vec3| (Vec2::new(0.3, 0.2) - at.xz().abs()).min_element();
    let half = |within: std::ops::Range<f32>| {
        let chosen = hemmed.positions.iter().filter(|at| within.contains(&depth(at)));
        chosen.map(|at| at.y - 1.0).reduce(f32::max).unwrap()
    };
    assert!(half(0.02..0.029) > 0.0015 && (half(0.031..1.0) - 0.001).abs() < 1e-5);
}

#[test]
fn a_fringe_takes_the_place_of_the_two_ends() {
    let fringed = finished(|it| it.fringe = Some(0.08));
    let crosses = |x: f32, z: f32| {
        fringed
            .triangles()
            .iter()
            .map(|it| it.map(|v| fringed.positions[v as usize].xz() - Vec2::new(x, z)))
            .any(|[a, b, c]| {
                let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
                sides.iter().all(|&it| it > 0.0) || sides.iter().all(|&it| it < 0.0)
            })
    };
    let cover = |x: f32| {
        (0..397).filter(|&k| crosses(x, (k as f32 + 0.5) / 397.0 * 0.4 - 0.2)).count() as f32
            / 397.0
    };
    assert!(cover(0.213) > 0.99 && cover(-0.213) > 0.99);
    assert!([0.26, -0.26].iter().all(|&x| (0.2..0.6).contains(&cover(x))), "{}", cover(0.26));
    assert!(fringed.positions.iter().all(|at| at.x.abs() < 0.301));
}

#[test]
fn a_smoothed_motion_carries_no_dents_from_its_last_frame() {
    let mut stage = staged(
        "floor = 'none'\n[[cloth]]\nfabric = 'silk'\nsize = 1\nresolution = 16\npin = [{ vertices = [144] }]",
    );
    let sheet = stage.cloths().next().unwrap();
    let baked = bake(&mut stage, |bake| {
        (bake.seconds, bake.smooth, bake.motion) = (Some(0.8), true, Motion::Once);
        bake.most_targets = 64;
    });
    let model =
        gltf::Reader::new().read(baked.writer().to_glb().unwrap(), &mut BTreeMap::new()).unwrap();
    let mut scene = Scene::new();
    let root = scene.instantiate(&model);
    scene.apply_clip(root, &model.clips[0], 0.0).unwrap();
    let cloth = scene.find(stage.scene().name(sheet).unwrap()).unwrap();
    let bumps = Aabb::from_points(drawn(&scene, cloth)).size().y;
    assert!(bumps < 0.003, "the sheet starts flat, and is shown with bumps of {bumps} m");
    assert!(geometry(&scene, cloth).tangents.is_empty(), "tangents would not follow the motion");
}

#[test]
fn a_folded_sheet_starts_unstretched_in_its_layers_and_stays_so() {
    let mut spec = SheetSpec::rectangle(0.6, 0.9).with_resolution(36).at(Vec3::Y * 0.08);
    spec.fold = [2, 3];
    let (mut stage, cloth) = alone(spec, Fabric::TERRY);
    let start = stage.report().unwrap();
    assert!(start.self_crossings == 0 && start.mean_strain < 0.02, "{start:?}");
    run(&mut stage, 45);
    let size = stage.scene().world_bounds(cloth).unwrap().size();
    assert!(
        (0.28..0.34).contains(&size.x) && (0.28..0.39).contains(&size.z) && size.y < 0.08,
        "{size}"
    );
    assert_eq!(stage.report().unwrap().self_crossings, 0);
}

#[test]
fn a_toss_follows_its_seed_and_stretches_nothing() {
    let tossed = |seed| {
        let mut spec = SheetSpec::rectangle(1.0, 1.0).with_resolution(48);
        spec.toss = Some(seed);
        let (stage, cloth) = alone(spec, Fabric::WOOL);
        let report = stage.report().unwrap();
        assert!(report.self_crossings == 0 && report.mean_strain < 0.01, "{seed}: {report:?}");
        stage.folds(cloth).unwrap()
    };
    assert_eq!(tossed(0), tossed(0));
    (1..12).for_each(|seed| assert!(farthest(&tossed(seed), &tossed(seed - 1)) > 0.05));
}

#[test]
fn a_cushion_stays_plump_and_a_duvet_is_thin_at_its_stitches() {
    let settled = |outline, side| {
        let mut spec = SheetSpec::rectangle(side, side).with_resolution(20).at(Vec3::Y * 0.1);
        spec.outline = outline;
        let (mut stage, cloth) = alone(spec, Fabric::COTTON);
        let baked = bake(&mut stage, |_| ());
        assert!(
            baked.settled && baked.crossings == 0 && baked.warnings.is_empty(),
            "{:?}",
            baked.warnings
        );
        let points = stage.folds(cloth).unwrap();
        move |row: usize, column: usize| {
            points[21 * row + column].distance(points[21 * (21 + row) + column])
        }
    };
    assert!((0.13..0.23).contains(&settled(Outline::Cushion, 0.45)(10, 10)));
    let duvet = settled(Outline::Duvet, 0.66);
    assert!(duvet(5, 5) > 0.07 && duvet(10, 5) < 0.025, "{} and {}", duvet(5, 5), duvet(10, 5));
}

#[test]
fn any_closed_mesh_can_be_stuffed_and_an_open_one_is_left_as_it_was() {
    let fullness = |stuffing| {
        let mut stage = Stage::new();
        let bag = spawn(&mut stage, ball(0.15));
        stage.make_cloth(bag, Fabric::COTTON).unwrap();
        stage.set_stuffing(bag, stuffing).unwrap();
        run(&mut stage, 60);
        volume(geometry(stage.scene(), bag)) / volume(&ball(0.15))
    };
    assert!(fullness(None) < 0.5);
    assert!((0.95..1.1).contains(&fullness(Some(Stuffing::gas(10.0)))));
    assert!((0.7..1.2).contains(&fullness(Some(Stuffing::filling(0.45)))));

    let mut stage = staged("[[cloth]]\nresolution = 4");
    let sheet = stage.cloths().next().unwrap();
    let refusal = stage.set_stuffing(sheet, Some(Stuffing::gas(50.0))).unwrap_err();
    assert!(refusal.to_string().contains("open along 16 edges") && stage.stuffing(sheet).is_none());
}

fn ball(radius: f32) -> Geometry {
    let stage = staged(&format!("[[collider]]\nshape = 'sphere'\nradius = {radius}"));
    geometry(stage.scene(), stage.scene().drawables().next().unwrap().entity()).clone()
}

#[test]
fn a_budget_may_lie_between_the_plain_and_the_smoothed_count() {
    let (mut stage, ..) = table_and_sheet(1.0);
    let baked = bake(&mut stage, |bake| {
        (bake.seconds, bake.smooth, bake.triangles) = (Some(0.3), true, Some(1000))
    });
    assert!((500..=1000).contains(&baked.triangles), "{}", baked.triangles);
}

#[test]
fn a_curtain_has_no_fringe_at_its_rail() {
    let mut stage = staged(
        "[[cloth]]\nsize = [0.4, 0.6]\nresolution = 6\nrotation = [90, 0, 0]\nfringe = 0.05\npin = [{ edge = 'top' }]",
    );
    let cloth = stage.cloths().next().unwrap();
    let baked = bake(&mut stage, |bake| bake.seconds = Some(0.0));
    let uvs = &geometry(&baked.scene, cloth).uvs[0];
    let count = |rows: std::ops::Range<f32>| uvs.iter().filter(|uv| rows.contains(&uv.y)).count();
    assert!(count(-1.0..0.1) == 5 && count(0.93..2.0) > 500);
}
