//! A character's own clothes on a stage.

use drapery::cloth::Fabric;
use drapery::glam::{Quat, Vec2, Vec3, Vec4};
use drapery::{Aabb, Edge, Geometry, Paint, Pin, Region, SceneFile, SheetSpec, WearSpec, gltf};

use crate::character::*;
use crate::props::{drawn, farthest, run};

fn wearing(name: &str, parts: Vec<Geometry>) -> Cast {
    Cast::new(dressed(vec![(name, mesh(parts))], Vec::new()))
}

fn simulated(cast: &Cast) -> usize {
    cast.stage.simulation().unwrap().positions().len()
}

fn waistband() -> Pin {
    Pin::new(Region::Box(Aabb::new(Vec3::new(-1.0, 1.01, -1.0), Vec3::splat(2.0))))
}

#[test]
fn a_coarse_cape_is_refined_and_hangs_from_its_top() {
    let mut cast = wearing("cape", vec![cape()]);
    let cloth = cast.wear("cape");
    let (start, slacks) =
        (cast.seen_from("chest", "cape"), cast.stage.max_distances(cloth).unwrap());
    let geometry = cast.stage.scene().mesh(cloth).unwrap().primitives[0].geometry().clone();
    assert!(start.len() > 200 && geometry.uvs[0][..35] == cape().uvs[0]);
    for ((uv, at), slack) in geometry.uvs[0].iter().zip(&geometry.positions).zip(&slacks) {
        assert!((at.y - (1.42 - 0.7 * uv.y)).abs() < 1e-5, "the print has moved");
        assert!(
            if uv.y == 0.0 { *slack == 0.0 } else { uv.y < 0.2 || *slack > 0.5 * uv.y },
            "{slack} at {uv}"
        );
    }
    cast.seek("Travel", 0.0);
    run(&mut cast.stage, 60);
    let end = cast.seen_from("chest", "cape");
    assert!(farthest(&start[..5], &end[..5]) < 1e-4 && farthest(&start, &end) > 0.03);
    cast.stage.remove_cloth(cloth).unwrap();
    assert_eq!(drawn(cast.stage.scene(), cloth).len(), 35);
}

#[test]
fn cloth_that_wraps_the_body_follows_its_skin_unless_a_pin_frees_it() {
    // A legging that flares below the middle of the thigh.
    let legging = grid([16, 12], |u, v| {
        let (around, radius) = (
            Vec2::from_angle(std::f32::consts::TAU * u.fract()),
            0.068 - 0.012 * v + (v - 0.5).max(0.0) * 0.15,
        );
        Vec3::new(
            0.085 + radius * around.y + 0.1 * (v - 0.5).max(0.0),
            0.74 - 0.24 * v,
            radius * around.x,
        )
    });
    let mut cast = wearing("legging", vec![on_joint(5, legging)]);
    let cloth = cast.wear("legging");
    let slacks = cast.stage.max_distances(cloth).unwrap();
    assert!(slacks[..17 * 5].iter().all(|&slack| slack == 0.0), "{slacks:?}");
    assert!(slacks[17 * 12..17 * 13].iter().all(|&slack| slack > 0.02), "{slacks:?}");
    cast.stage.pin(cloth, Pin::new(Region::Vertices(vec![20])).with_max_distance(0.05)).unwrap();
    assert_eq!(cast.stage.max_distances(cloth).unwrap()[19..22], [0.0, 0.05, 0.0]);
}

#[test]
fn a_garment_with_no_skin_borrows_the_bodys() {
    let mut bare = skirt([16, 6], [0.0, 1.0]);
    bare.influences.clear();
    let mut cast = wearing("skirt", vec![bare]);
    let cloth = cast.wear("skirt");
    cast.seek("Cut", 0.3);
    assert!(cast.stage.scene().world_bounds(cloth).unwrap().min().z > 2.6);
    let saved = gltf::to_glb(&cast.stage.rigged_scene().unwrap()).unwrap();
    let mut file = Cast::new(gltf::from_bytes(saved).unwrap());
    assert!(file.at("skirt", "Cut", 0.0).iter().all(|at| at.z.abs() < 0.4));
}

#[test]
fn dense_and_double_walled_garments_follow_a_light_proxy() {
    let wall = |out: f32, turn: f32| {
        on_joint(0, grid([32, 14], |u, v| skirt_point((turn * u).rem_euclid(1.0), v, out)))
    };
    for (parts, most) in [
        (vec![skirt([160, 70], [0.0, 1.0])], 1200),
        (vec![wall(0.006, 1.0), wall(0.0, -1.0)], 1100),
    ] {
        let mut cast = wearing("skirt", parts.clone());
        let modelled = drawn(cast.stage.scene(), cast.find("skirt"));
        let cloth = cast.wear("skirt");
        let (start, count) = (drawn(cast.stage.scene(), cloth), parts[0].positions.len());
        assert!(
            farthest(&start[..count], &modelled[..count]) < 1e-4,
            "the rest shape is as modelled"
        );
        assert!(
            simulated(&cast) < most && 2 * simulated(&cast) <= start.len(),
            "{}",
            simulated(&cast)
        );

        cast.seek("Travel", 0.0);
        run(&mut cast.stage, 50);
        let (end, report) = (drawn(cast.stage.scene(), cloth), cast.stage.report().unwrap());
        assert!(report.p99_strain < 0.15, "{report:?}");
        let sides = |points: &[Vec3]| {
            Vec::from_iter((0..count - 1).map(|v| points[v].distance(points[v + 1])))
        };
        let stretched =
            sides(&start).into_iter().zip(sides(&end)).filter(|&(a, b)| b > 1.3 * a + 1e-3).count();
        assert!(stretched < count / 50, "{stretched} of {count}");
        if let [_, _] = parts[..] {
            let inner = &end[end.len() / 2..];
            let gaps = end[..count]
                .iter()
                .map(|a| inner.iter().map(|b| a.distance(*b)).fold(1.0, f32::min));
            assert!(
                gaps.into_iter().all(|gap| (0.004..0.009).contains(&gap)),
                "the walls keep their distance"
            );
        }
    }
}

#[test]
fn trims_ride_on_the_cloth_as_loose_parts_or_as_nodes() {
    let body = || skirt([24, 10], [0.0, 1.0]);
    for garments in [
        vec![("skirt", mesh([body(), pocket()]))],
        vec![("skirt", mesh([body()])), ("pocket", mesh([pocket()]))],
    ] {
        let mut cast = Cast::new(dressed(garments, Vec::new()));
        let (cloth, node) = (cast.find("skirt"), cast.stage.scene().find("pocket"));
        cast.stage.make_cloth(cloth, Fabric::COTTON).unwrap();
        cast.stage.pin(cloth, waistband()).unwrap();
        node.inspect(|&trim| cast.stage.add_trim(cloth, trim).unwrap());
        let shape = |cast: &Cast| {
            Vec::from_iter(
                [cloth].into_iter().chain(node).flat_map(|it| drawn(cast.stage.scene(), it)),
            )
        };
        let start = shape(&cast);
        cast.stage.configure(|settings| settings.wind = Vec3::new(2.0, 0.0, -2.0)).unwrap();
        run(&mut cast.stage, 60);
        let (end, count) = (shape(&cast), 25 * 11);
        assert_eq!((simulated(&cast), end.len()), (count, count + 9));
        assert!(farthest(&start[count..], &end[count..]) > 0.02, "the pocket has moved");
        assert!(end[count..].iter().all(|a| end[..count].iter().any(|b| a.distance(*b) < 0.04)));
        cast.stage.remove_cloth(cloth).unwrap();
        assert!(cast.stage.cloths().next().is_none() && farthest(&shape(&cast), &start) < 1e-5);
    }
}

#[test]
fn cloths_that_share_a_seam_stay_joined_and_keep_their_own_fabrics() {
    let bands = vec![
        ("yoke", mesh([skirt([24, 5], [0.0, 0.5])])),
        ("hem", mesh([skirt([24, 5], [0.5, 1.0])])),
    ];
    let model = dressed(bands, Vec::new());
    let [light, heavy] = [Fabric::SILK, Fabric::LEATHER].map(|fabric| {
        let mut cast = Cast::new(model.clone());
        let [yoke, hem] = ["yoke", "hem"].map(|name| cast.find(name));
        [yoke, hem].into_iter().for_each(|it| cast.stage.make_cloth(it, Fabric::DENIM).unwrap());
        cast.stage.pin(yoke, waistband()).unwrap();
        cast.stage.set_fabric(hem, fabric).unwrap();
        cast.stage.configure(|settings| settings.wind = Vec3::Z * 4.0).unwrap();
        run(&mut cast.stage, 60);
        let [upper, lower] = [yoke, hem].map(|it| cast.stage.folds(it).unwrap());
        assert_eq!((&upper[125..], cast.stage.sewn_to(hem)), (&lower[..25], vec![yoke, hem]));
        lower[125..].iter().map(|at| at.z).sum::<f32>() / 25.0
    });
    assert!(light > heavy + 0.05, "the wind takes silk {light} m, and leather {heavy} m");
}

#[test]
fn paint_is_a_mask_in_any_colour_set_and_is_found_again() {
    for set in 0..2 {
        let mut painted = cape();
        painted.colors = vec![vec![Vec4::ONE; 35]; set];
        painted.colors.push(
            painted.uvs[0]
                .iter()
                .map(|uv| Vec4::new(f32::from(uv.y == 0.0), 0.0, 0.0, 1.0))
                .collect(),
        );
        let mut cast = wearing("cape", vec![painted]);
        for _ in 0..2 {
            let cloth = cast.find("cape");
            cast.stage.make_cloth(cloth, Fabric::WOOL).unwrap();
            cast.stage.pin(cloth, Pin::new(Region::Painted(Paint::Red))).unwrap();
            assert_eq!(cast.stage.held_vertices(cloth).next().unwrap(), [0, 1, 2, 3, 4]);
            cast = Cast::new(
                gltf::from_bytes(gltf::to_glb(&cast.stage.rigged_scene().unwrap()).unwrap())
                    .unwrap(),
            );
            let colors = &cast.stage.scene().mesh(cast.find("cape")).unwrap().primitives[0]
                .geometry()
                .colors;
            assert!(colors.len() == 2 && colors[0].iter().all(|&color| color == Vec4::ONE));
        }
    }
}

#[test]
fn an_edge_is_found_without_useful_texture_coordinates() {
    let swatches: [fn(Vec2) -> Vec2; 2] =
        [|_| Vec2::splat(0.3), |uv| 0.3 + 0.05 * Vec2::from_angle(0.6).rotate(uv)];
    for swatch in swatches.map(Some).into_iter().chain([None]) {
        let mut geometry = cape();
        geometry.uvs =
            swatch.iter().map(|it| geometry.uvs[0].iter().copied().map(it).collect()).collect();
        let mut cast = wearing("cape", vec![geometry]);
        let cloth = cast.find("cape");
        cast.stage.make_cloth(cloth, Fabric::WOOL).unwrap();
        [Edge::Top, Edge::Bottom]
            .into_iter()
            .for_each(|it| cast.stage.pin(cloth, Pin::new(Region::Edge(it))).unwrap());
        assert_eq!(
            Vec::from_iter(cast.stage.held_vertices(cloth)),
            [[0, 1, 2, 3, 4], [30, 31, 32, 33, 34]]
        );
        assert!(cast.stage.doubts().is_empty());

        cast.stage.clear_pins(cloth).unwrap();
        let speck = Aabb::from_points([cape().positions[0]]).padded(0.01);
        cast.stage.pin(cloth, Pin::new(Region::Box(speck))).unwrap();
        assert_eq!(cast.stage.doubts(), ["pin 1 of \"cape\" holds only 1 of its 35 vertices"]);
    }
}

#[test]
fn a_snapped_collar_touches_the_body_and_keeps_its_length() {
    let mut cast = Cast::new(drapery::builtin::figure());
    let spec = SheetSpec::rectangle(0.24, 0.6).with_resolution(20).at(Vec3::new(0.0, 1.05, -0.22));
    let cloth =
        cast.stage.add_sheet(spec.rotated(Quat::from_rotation_x(1.57)), Fabric::WOOL).unwrap();
    cast.stage
        .pin(cloth, Pin::new(Region::Edge(Edge::Top)).attached_to(cast.find("chest")).snapped())
        .unwrap();
    run(&mut cast.stage, 40);
    let (collar, body) = (
        cast.stage.pinned_vertices(),
        cast.stage.scene().drawable(cast.find("figure")).unwrap().world_triangles(),
    );
    let tree = drapery_geom::TriangleBvh::new(&body.positions, &body.triangles);
    let gaps = Vec::from_iter(
        collar.iter().map(|it| tree.nearest_point(it.position, 1.0).unwrap().distance),
    );
    assert!(gaps.len() == 9 && gaps.iter().all(|gap| (0.004..0.02).contains(gap)), "{gaps:?}");
    assert!(
        collar
            .windows(2)
            .all(|it| (it[0].position.distance(it[1].position) / 0.03 - 1.0).abs() < 0.1)
    );
}

fn assert_still_worn(cast: &Cast, start: &[Vec3], reach: f32) {
    let (report, strayed) =
        (cast.stage.report().unwrap(), farthest(start, &cast.seen_from("hips", "skirt")));
    assert!(strayed < reach && report.p99_strain < 0.25, "{strayed} m, {report:?}");
}

fn is_carried_through_jumps(mut cast: Cast) {
    let cloth = cast.find("skirt");
    cast.stage.make_cloth(cloth, Fabric::DENIM).unwrap();
    cast.stage.pin(cloth, waistband()).unwrap();
    // No vertex may move by more than `reach` in a frame, as seen from the hips.
    let play = |cast: &mut Cast, clip: &str, frames: usize, reach: f32| {
        cast.seek(clip, 0.0);
        for _ in 0..frames {
            let start = cast.seen_from("hips", "skirt");
            run(&mut cast.stage, 1);
            pollster::block_on(cast.stage.catch_up()).unwrap();
            assert_still_worn(cast, &start, reach);
        }
    };
    play(&mut cast, "Cut", 70, 0.015);
    let start = cast.seen_from("hips", "skirt");
    cast.seek("Dash", 0.6);
    assert_still_worn(&cast, &start, 1e-4);
    play(&mut cast, "Dash", 36, 0.2);
    play(&mut cast, "Travel", 80, 0.2);
    assert!(
        cast.seen_from("hips", "skirt").iter().any(|at| at.y < -0.25 && at.z > 0.05),
        "the legs are in it"
    );
}

#[test]
fn cuts_seeks_dashes_and_loops_that_travel_carry_the_cloth() {
    is_carried_through_jumps(wearing("skirt", vec![skirt([16, 6], [0.0, 1.0])]));
}

#[cfg(feature = "gpu")]
#[test]
fn they_carry_it_on_the_gpu_too() {
    let (mut cast, gpu) = (
        wearing("skirt", vec![skirt([16, 6], [0.0, 1.0])]),
        drapery::render::Gpu::headless_blocking().unwrap(),
    );
    cast.stage.use_device(gpu.device(), gpu.queue()).unwrap();
    cast.stage.set_solver(drapery::SolverChoice::Gpu).unwrap();
    is_carried_through_jumps(cast);
}

#[test]
fn a_scene_file_keeps_what_is_worn() {
    let folder = tempfile::tempdir().unwrap();
    let garments =
        vec![("skirt", mesh([skirt([12, 4], [0.0, 1.0])])), ("pocket", mesh([pocket()]))];
    gltf::save(
        Cast::new(dressed(garments, Vec::new())).stage.scene(),
        folder.path().join("figure.glb"),
    )
    .unwrap();
    let path = folder.path().join("scene.toml");
    let text = "[[model]]\nfile = 'figure.glb'\nanimation = 'Walk'\n[[cloth]]\nnode = 'skirt'\nwear = true\nresolution = 10\ntrims = ['pocket']";
    let mut stage = SceneFile::parse(text, &path).unwrap().stage(&gltf::Reader::new()).unwrap();
    run(&mut stage, 20);
    SceneFile::capture(&stage).unwrap().save(&path).unwrap();
    let again = SceneFile::load(&path).unwrap().stage(&gltf::Reader::new()).unwrap();
    let mut spec = WearSpec::default();
    spec.resolution = Some(10);
    let [skirt, pocket] = ["skirt", "pocket"].map(|name| again.scene().find(name).unwrap());
    assert_eq!(
        (again.worn(skirt), again.fabric(skirt), again.host(pocket)),
        (Some(spec), Some(Fabric::COSTUME), Some(skirt))
    );
    for (before, after) in stage.cloths().zip(again.cloths()) {
        assert!(farthest(&drawn(stage.scene(), before), &drawn(again.scene(), after)) < 1e-4);
    }
}
