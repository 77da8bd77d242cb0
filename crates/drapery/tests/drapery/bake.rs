//! Baked files, read back and held to the simulation that they came from.

use std::collections::{BTreeMap, BTreeSet};

use drapery::cloth::{FRAME, Fabric};
use drapery::glam::{Affine3A, Quat, Vec3};
use drapery::{Baked, Edge, Entity, Model, Motion, Pin, Region, Scene, SheetSpec, Stage};
use drapery::{Geometry, Topology, builtin, gltf};
use drapery_geom::triangles_cross;

use crate::props::{bake, banner, drawn, farthest, run, spawn, staged, table_and_sheet};

/// A written file, opened again.
struct Reopened {
    model: Model,
    scene: Scene,
    cloth: Entity,
}

impl Reopened {
    fn new(baked: &Baked) -> Self {
        let (model, mut scene) =
            (gltf::from_bytes(baked.writer().to_glb().unwrap()).unwrap(), Scene::new());
        scene.instantiate(&model);
        Self { cloth: scene.find("cloth").unwrap(), model, scene }
    }

    /// The cloth at `time` in the last clip.
    fn at(&mut self, time: f32) -> Vec<Vec3> {
        self.scene.apply_clip(self.cloth, self.model.clips.last().unwrap(), time).unwrap();
        drawn(&self.scene, self.cloth)
    }

    fn triangles(&self, entity: Entity) -> Vec<[Vec3; 3]> {
        let world = self.scene.drawable(entity).unwrap().world_triangles();
        world.triangles.iter().map(|t| t.map(|vertex| world.positions[vertex as usize])).collect()
    }

    /// Every pair is tried, of the cloth and the part of the table that it can reach.
    fn crosses_table(&self) -> bool {
        let mut table = self.triangles(self.scene.find("table").unwrap());
        table.retain(|triangle| triangle.iter().any(|corner| corner.y > 0.7));
        self.triangles(self.cloth).iter().any(|&a| table.iter().any(|&b| triangles_cross(a, b)))
    }
}

fn caped_figure() -> Stage {
    let (mut stage, figure) = (Stage::new(), builtin::figure());
    let root = stage.add_model(&figure);
    stage.player_mut(root).unwrap().play(&figure.clips[0]);
    let spec = SheetSpec::rectangle(0.3, 0.6).with_resolution(8).at(Vec3::new(0.0, 1.15, -0.17));
    let cape = stage.add_sheet(spec.rotated(Quat::from_rotation_x(1.6)), Fabric::WOOL).unwrap();
    let chest = stage.scene().find("chest").unwrap();
    stage.pin(cape, Pin::new(Region::Edge(Edge::Top)).attached_to(chest)).unwrap();
    stage
}

#[test]
fn playback_has_the_error_that_is_reported_and_never_shows_the_table() {
    let baked = bake(&mut table_and_sheet(1.0).0, |bake| {
        (bake.seconds, bake.motion, bake.most_targets) = (Some(0.75), Motion::Once, 4);
    });
    let (mut file, playback) = (Reopened::new(&baked), baked.playback.clone().unwrap());
    let (base, (mut live, _, sheet)) = (drawn(&file.scene, file.cloth), table_and_sheet(1.0));
    let mut squares = Vec::new();
    for frame in 0..=45 {
        run(&mut live, usize::from(frame > 0));
        let pairs = file.at(frame as f32 * FRAME).into_iter().zip(drawn(live.scene(), sheet));
        squares.extend(pairs.map(|(played, simulated)| played.distance_squared(simulated)));
        assert!(!file.crosses_table(), "frame {frame}");
    }
    let rms = (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
    assert!((rms / playback.rms_error - 1.0).abs() < 0.01 && rms < 0.02, "{rms}, {playback:?}");
    assert_eq!((playback.targets, playback.crossing_frames, baked.simulated_seconds), (4, 0, 0.75));
    assert_eq!(base, drawn(live.scene(), sheet));
}

#[test]
fn a_loop_closes_with_no_jump_in_place_or_speed() {
    let mut stage = Stage::new();
    let spec =
        SheetSpec::rectangle(0.9, 0.6).with_resolution(12).rotated(Quat::from_rotation_x(1.57));
    let flag = stage.add_sheet(spec.at(Vec3::Y * 2.0), Fabric::POLYESTER).unwrap();
    stage.pin(flag, Pin::new(Region::Edge(Edge::Left))).unwrap();
    stage.configure(|settings| settings.wind = Vec3::X * 5.0).unwrap();
    let baked = bake(&mut stage, |bake| (bake.seconds, bake.motion) = (Some(1.0), Motion::Loop));
    let mut file = Reopened::new(&baked);
    let frames: Vec<_> = (0..=60).map(|frame| file.at(frame as f32 * FRAME)).collect();
    assert!(farthest(&frames[0], &frames[60]) < 1e-4 && farthest(&frames[0], &frames[20]) > 0.01);
    let jerk = |[a, b, c]: [usize; 3]| {
        let between: Vec<Vec3> =
            frames[a].iter().zip(&frames[c]).map(|(a, &c)| a.midpoint(c)).collect();
        farthest(&between, &frames[b])
    };
    let roughest = (1..60).map(|frame| jerk([frame - 1, frame, frame + 1])).fold(0.0, f32::max);
    assert!(jerk([59, 0, 1]) <= 1.2 * roughest);
}

#[test]
fn the_cloth_plays_in_step_with_the_models_clip() {
    let cases = [
        (Motion::Once, None, 1, 1.2),
        (Motion::Loop, None, 1, 1.2),
        (Motion::Once, Some(2.0), 2, 2.0),
    ];
    for (motion, seconds, clips, duration) in cases {
        let baked =
            bake(&mut caped_figure(), |bake| (bake.motion, bake.seconds) = (motion, seconds));
        let mut file = Reopened::new(&baked);
        assert_eq!(file.model.clips.len(), clips);
        assert!((file.model.clips[clips - 1].duration() - duration).abs() < 1e-4);
        let chest = file.scene.find("chest").unwrap();
        let [first, rest @ ..] = [0.0, 0.25, 0.6, 0.9].map(|share| {
            let corner = file.at(share * duration)[0];
            (file.scene.world_matrix(chest).unwrap().inverse().transform_point3(corner), corner)
        });
        assert!(rest.iter().all(|later| later.0.distance(first.0) < 0.002), "{motion:?}");
        assert!(rest.iter().any(|later| later.1.distance(first.1) > 0.01));
    }
}

#[test]
fn a_finished_cloth_is_a_closed_solid_outside_the_model() {
    let (mut stage, _, sheet) = table_and_sheet(1.0);
    let baked = bake(&mut stage, |bake| {
        (bake.seconds, bake.smooth, bake.thickness) = (Some(0.6), true, Some(0.004));
    });
    let file = Reopened::new(&baked);
    assert!(!file.crosses_table() && baked.crossings == 0);

    let triangles = file.triangles(file.cloth);
    let mut balance = BTreeMap::<_, i32>::new();
    for [from, to] in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [from, to] = [from, to].map(|point| point.to_array().map(f32::to_bits));
        *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
    }
    assert!(balance.values().all(|&uses| uses == 0), "every edge is met from both sides");
    // Two sides, and three strips round the rim.
    assert_eq!(triangles.len(), 2 * 2 * 32 * 32 + 3 * 2 * 4 * 32);
    let volume: f32 = triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum();
    let area = stage.sheet(sheet).unwrap().size.unwrap().element_product();
    assert!((volume / (area * 0.004) - 1.0).abs() < 0.15, "{volume} m³ over {area} m²");
}

#[test]
fn seams_stay_shut_and_finishes_stay_outside_through_playback() {
    let (mut stage, mut squares) = (Stage::new(), banner());
    stage.add_model(&builtin::table());
    squares.positions = squares.indices.iter().map(|&v| squares.positions[v as usize]).collect();
    let loose = Geometry::new(Topology::Triangles, squares.positions, (0..384).collect());
    let cloth = spawn(&mut stage, loose);
    let lying = Quat::from_rotation_x(-std::f32::consts::FRAC_PI_2);
    let place = Affine3A::from_scale_rotation_translation(
        Vec3::splat(1.4),
        lying,
        Vec3::new(-0.7, 0.76, -0.7),
    );
    stage.scene_mut().set_matrix(cloth, place).unwrap();
    stage.scene_mut().set_name(cloth, "cloth").unwrap();
    stage.make_cloth(cloth, Fabric::COTTON).unwrap();
    let mut file = Reopened::new(&bake(&mut stage, |bake| {
        (bake.seconds, bake.motion, bake.most_targets) = (Some(0.5), Motion::Once, 5);
        bake.thickness = Some(0.003);
    }));
    for frame in 0..=30 {
        let points = file.at(frame as f32 * FRAME);
        let places: BTreeSet<_> = points.iter().map(|p| p.to_array().map(f32::to_bits)).collect();
        // Each side's points, and two rings of the rim.
        assert!(
            places.len() <= 2 * 81 + 2 * 32 && !file.crosses_table(),
            "frame {frame}: {}",
            places.len()
        );
    }
}

#[test]
fn cloth_that_misses_the_model_is_reported() {
    let (mut stage, _, sheet) = table_and_sheet(1.0);
    stage
        .set_sheet(sheet, SheetSpec::disc(0.3).with_resolution(6).at(Vec3::new(1.0, 0.1, 0.0)))
        .unwrap();
    let baked = bake(&mut stage, |bake| bake.cloth_only = true);
    assert!(baked.settled && baked.warnings[0].contains("slid off"), "{:?}", baked.warnings);
    assert_eq!(Reopened::new(&baked).scene.drawables().count(), 1);
}

#[test]
fn a_long_rest_costs_a_recording_nothing() {
    // The far figure's walk has every frame recorded, though the cloth is asleep.
    for company in ["", "[[model]]\nbuiltin = 'figure'\nanimation = 0\nposition = [3, 0, 0]"] {
        let scene = format!(
            "[[model]]\nbuiltin = 'table'\n{company}\n[[cloth]]\nresolution = 10\nposition = [0, 0]\nsize = 1.6"
        );
        let [short, long] = [4.0, 40.0].map(|seconds| {
            let baked = bake(&mut staged(&scene), |it| {
                (it.seconds, it.motion) = (Some(seconds), Motion::Once)
            });
            let playback = baked.playback.unwrap();
            assert!((playback.seconds - seconds).abs() < 1e-3);
            playback.max_error
        });
        assert!(long < 1.5 * short + 1e-3, "{long} m in the long one, and {short} in the short");
    }
}

#[test]
fn of_two_copies_of_a_model_the_one_that_played_is_animated() {
    let (mut stage, figure) = (Stage::new(), builtin::figure());
    let [idle, walker] = [(); 2].map(|()| stage.add_model(&figure));
    stage.scene_mut().set_position(idle, Vec3::X * 3.0).unwrap();
    stage.player_mut(walker).unwrap().play(&figure.clips[0]);
    stage.add_sheet(SheetSpec::disc(0.3).with_resolution(4), Fabric::WOOL).unwrap();
    let mut file = Reopened::new(&bake(&mut stage, |bake| bake.motion = Motion::Once));
    let [before, after] = [0.0, 0.3].map(|time| {
        file.at(time);
        let chests = file.scene.find_all("chest").map(|it| file.scene.world_matrix(it).unwrap());
        chests.collect::<Vec<_>>()
    });
    let moved = before.iter().zip(after).filter(|(a, b)| *a != b);
    assert_eq!(moved.map(|(chest, _)| chest.translation.x < 1.0).collect::<Vec<_>>(), [true]);
}
