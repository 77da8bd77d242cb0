//! Any bytes as OBJ, FBX, STL or PLY, by their first: read, and then written in every format.

#![no_main]

use drapery_formats::{Export, ModelFormat, load_model};
use drapery_gltf::{Reach, Reader, Writer};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&kind, file)) = input.split_first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(["a.obj", "a.fbx", "a.stl", "a.ply"][usize::from(kind % 4)]);
    std::fs::write(&path, file).unwrap();
    let Ok(model) = load_model(&path, &Reader::new().reach(Reach::Confined)) else { return };
    let mut scene = drapery_scene::Scene::new();
    scene.instantiate(&model);
    for format in ModelFormat::WRITTEN {
        let Ok(glb) = Writer::new(&scene).write() else { return };
        Export::new(glb, path.with_extension(format.extension()), 1.0).unwrap();
    }
});
