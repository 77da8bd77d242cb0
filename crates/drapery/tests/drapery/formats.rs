//! Models in formats other than glTF. `checks/formats` holds them to other programs as well.

mod fbx;
mod obj;
mod scans;
mod writing;

use std::fs;
use std::path::Path;

use drapery::glam::Vec3;
use drapery::gltf::{self, Reader};
use drapery::{Model, Pixels, Scene, load_model};
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use tempfile::TempDir;

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn folder_of(files: Files) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// Loads the first of some files.
fn load_with(files: Files, reader: &Reader) -> gltf::Result<Model> {
    load_model(folder_of(files).path().join(files[0].0), reader)
}

fn load(files: Files) -> Model {
    load_with(files, &Reader::new()).unwrap()
}

#[track_caller]
fn assert_refused(name: &str, contents: &[u8], words: &str) {
    let error = load_with(&[(name, contents)], &Reader::new()).unwrap_err();
    assert_eq!(error.file().and_then(Path::file_name).unwrap(), name);
    assert!(error.to_string().contains(words), "{error}");
}

fn scene_of(model: &Model) -> Scene {
    let mut scene = Scene::new();
    scene.instantiate(model);
    scene
}

/// The sum of the triangles' areas times their normals, which tells winding and overlap too.
fn facing(scene: &Scene) -> Vec3 {
    let parts = scene.drawables().map(|it| it.world_triangles());
    let of_part = |part: drapery::WorldTriangles| {
        let corners =
            part.triangles.iter().map(|it| it.map(|vertex| part.positions[vertex as usize]));
        corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum::<Vec3>()
    };
    parts.map(of_part).sum()
}

fn png(rgba: [u8; 4]) -> Vec<u8> {
    gltf::to_png(&Pixels::new(1, 1, rgba.to_vec()).unwrap()).unwrap()
}

#[test]
fn damaged_files_are_refused_or_sound() {
    let samples = [
        ("a.obj", obj::ELL.as_bytes().to_vec()),
        ("a.fbx", fbx::ARM.as_bytes().to_vec()),
        ("a.stl", scans::TEXT_STL.as_bytes().to_vec()),
        ("a.stl", scans::binary_stl(2)),
        ("a.ply", scans::TEXT_PLY.as_bytes().to_vec()),
        ("a.ply", scans::binary_ply()),
    ];
    let edit = (any::<prop::sample::Index>(), prop_oneof![any::<u8>(), b'-'..=b'9']);
    let damage =
        (0..samples.len(), prop::collection::vec(edit, 1..4), any::<prop::sample::Index>(), 0..4);
    let config = ProptestConfig { cases: 1500, failure_persistence: None, ..Default::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&damage, |(sample, edits, end, cut)| {
        let (name, mut bytes) = samples[sample].clone();
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        bytes.truncate(if cut == 0 { end.index(bytes.len()) } else { usize::MAX });
        match load_with(&[(name, &bytes)], &Reader::new()) {
            Ok(model) => prop_assert!(gltf::from_bytes(gltf::to_glb(&scene_of(&model))?).is_ok()),
            Err(error) => prop_assert!(error.file().is_some()),
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn limits_apply_to_every_format() {
    let mut limits = gltf::Limits::default();
    limits.drawn_vertices = 2;
    let strict = Reader::new().limits(limits);
    for (name, text) in [
        ("a.obj", obj::ELL),
        ("a.fbx", fbx::ARM),
        ("a.stl", scans::TEXT_STL),
        ("a.ply", scans::TEXT_PLY),
    ] {
        let mut small = gltf::Limits::default();
        small.decoded_bytes = text.len() as u64 + 100;
        for reader in [&strict, &Reader::new().limits(small)] {
            let error = load_with(&[(name, text.as_bytes())], reader).unwrap_err();
            assert_eq!(error.kind(), gltf::ErrorKind::Limit, "{error}");
        }
        assert_refused(name, b"", "empty");
    }
    let boast = scans::TEXT_PLY.replace("vertex 6", "vertex 4000000000");
    assert_refused("a.ply", boast.as_bytes(), "exceed the limit");
}

#[test]
fn a_glb_opens_under_any_name() {
    let glb = gltf::to_glb(&scene_of(&drapery::builtin::table())).unwrap();
    assert!(gltf::source_json(&load(&[("table.obj", &glb)])).is_some());
}
