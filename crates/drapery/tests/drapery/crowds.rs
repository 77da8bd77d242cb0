//! Scenes that draw far more than they hold, and scenes of many cloths.

use std::sync::Arc;

use drapery::cloth::Fabric;
use drapery::glam::{Affine3A, Vec3};
use drapery::{Aabb, Entity, Geometry, Motion, SceneFile, SheetSpec, Stage, gltf};

use crate::props::{bake, block, farthest, run, spawn, staged};

/// A level square from the origin, of twice `cells` squared triangles.
fn terrain(cells: u32, side: f32) -> Geometry {
    let (row, cell) = (cells + 1, side / cells as f32);
    let points = (0..row * row).map(|i| cell * Vec3::new((i % row) as f32, 0.0, (i / row) as f32));
    let corners = (0..cells * row).filter(|i| i % row < cells);
    let triangles = corners.flat_map(|i| [[i, i + row, i + 1], [i + 1, i + row, i + row + 1]]);
    Geometry::from_triangles(points.collect(), triangles.collect())
}

fn copies(geometry: Geometry, places: impl Iterator<Item = Vec3>) -> Stage {
    let mut stage = Stage::new();
    let entity = spawn(&mut stage, geometry);
    let places: Arc<[Affine3A]> = places.map(Affine3A::from_translation).collect();
    stage.scene_mut().set_instances(entity, Some(places)).unwrap();
    stage.set_unit(drapery::Unit::METRE).unwrap();
    stage.set_floor(drapery::Floor::None).unwrap();
    stage
}

fn napkin(stage: &mut Stage, at: Vec3) -> Entity {
    stage
        .add_sheet(SheetSpec::rectangle(0.3, 0.3).with_resolution(4).at(at), Fabric::COTTON)
        .unwrap()
}

#[test]
fn only_what_is_near_the_cloth_is_placed_and_copies_in_one_place_once() {
    let near = [Aabb::new(Vec3::new(0.2, -0.1, 0.2), Vec3::new(0.7, 0.1, 0.7))];
    let count = |stage: Stage| {
        stage.vicinity(&near).triangles(stage.scene().drawables()).unwrap().triangles.len()
    };
    let cube = || block([0.0, -1.0, 0.0], [1.0, 0.0, 1.0]);
    assert_eq!(count(copies(cube(), (0..50_000).map(|_| Vec3::ZERO))), 12);
    assert_eq!(count(copies(cube(), (0..50_000).map(|k| Vec3::X * 2.0 * k as f32))), 12);
    // The box meets 6 × 6 of its cells, or 7 × 7 where it touches their edges.
    assert!((72..=98).contains(&count(copies(terrain(300, 30.0), [Vec3::ZERO].into_iter()))));
}

#[test]
fn cloth_that_leaves_its_vicinity_still_lands() {
    // Twenty million triangles, the nearest of which are far below where the cloth starts.
    let places = (0..1000).map(|k| Vec3::new((k % 32) as f32, 0.0, (k / 32) as f32) * 10.0);
    let mut stage = copies(terrain(100, 10.0), places);
    let sheet = napkin(&mut stage, Vec3::new(20.0, 4.0, 20.0));
    stage.configure(|settings| settings.air_density = 0.0).unwrap();
    let baked =
        bake(&mut stage, |it| (it.seconds, it.motion, it.smooth) = (Some(1.5), Motion::Once, true));
    let bounds = stage.scene().world_bounds(sheet).unwrap();
    assert!(bounds.min().y > 0.0 && bounds.max().y < 0.1 && baked.crossings == 0, "{bounds:?}");
}

#[test]
fn too_much_within_reach_is_refused() {
    let mut stage = copies(terrain(100, 0.2), (0..400).map(|k| Vec3::Y * 1e-5 * k as f32));
    let spec = SheetSpec::rectangle(0.3, 0.3).with_resolution(4).at(Vec3::new(0.1, 0.01, 0.1));
    let error = stage.add_sheet(spec, Fabric::COTTON).unwrap_err().to_string();
    assert!(
        error.contains("more than 6 million triangles") && stage.cloths().count() == 0,
        "{error}"
    );
}

#[test]
fn many_cloths_staged_at_once_are_as_if_added_one_by_one() {
    let cloth = "[[cloth]]\nsize = 0.3\nresolution = 4\n[[cloth.pin]]\nedge = 'top'\n";
    let (mut together, mut apart) = (staged(&cloth.repeat(4)), staged(cloth));
    for _ in 1..4 {
        let spec = SheetSpec::rectangle(0.3, 0.3).with_resolution(4);
        let sheet = apart.add_sheet(spec, Fabric::COTTON).unwrap();
        apart.pin(sheet, drapery::Pin::new(drapery::Region::Edge(drapery::Edge::Top))).unwrap();
    }
    let [together, apart] = [&mut together, &mut apart].map(|stage| {
        run(stage, 5);
        stage.simulation().unwrap().positions().to_vec()
    });
    assert!(together.len() == 100 && farthest(&together, &apart) < 1e-4);

    let error = |text: String| {
        let file = SceneFile::parse(&text, "scene.toml").unwrap();
        file.stage(&gltf::Reader::new()).unwrap_err().to_string()
    };
    let too_far = error(format!("{cloth}[[cloth]]\nposition = [5e6, 0, 0]"));
    assert!(too_far.contains("line 6: "), "{too_far}");
    assert!(error("[[cloth]]\n".repeat(2001)).contains("line 2001: a scene may have 2000"));
}

#[test]
fn a_file_that_is_named_ten_times_is_read_and_written_once() {
    let folder = tempfile::tempdir().unwrap();
    gltf::save(
        copies(terrain(60, 1.0), [Vec3::ZERO].into_iter()).scene(),
        folder.path().join("a.glb"),
    )
    .unwrap();
    let noise = image::RgbImage::from_fn(160, 160, |x, y| {
        image::Rgb([(x * y * 7919 % 251) as u8, (x * x + y) as u8, (y * y * x) as u8])
    });
    noise.save(folder.path().join("a.png")).unwrap();
    let sizes = [1, 10].map(|count| {
        let entries = "[[model]]\nfile = './a.glb'\n[[cloth]]\nresolution = 2\ntexture = 'a.png'\n";
        let file = SceneFile::parse(&entries.repeat(count), folder.path().join("a.toml")).unwrap();
        let stage = file.stage(&gltf::Reader::new()).unwrap();
        let models: Vec<_> = stage.scene().instantiations().map(|copy| copy.model()).collect();
        assert!(models.len() == count && models.iter().all(|&model| model == models[0]));
        gltf::to_glb(stage.scene()).unwrap().len()
    });
    assert!(sizes[1] < sizes[0] + 25_000, "{sizes:?}");
}
