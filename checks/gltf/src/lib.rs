//! Does everything to a file that a program would. The tests and the fuzzer both call it.

use drapery_gltf::{Error, Limits, Reader};
use drapery_scene::glam::Vec3;
use drapery_scene::{Ray, Scene};

/// May fail, but must not panic, and whatever is written must read back.
pub fn exercise(file: &[u8]) -> Result<(), Error> {
    let mut limits = Limits::default();
    (limits.decoded_bytes, limits.image_side, limits.drawn_vertices) = (16 << 20, 512, 1 << 20);
    let mut beside = |_: &str| Ok(vec![0; 1024]);
    let model = Reader::new().limits(limits).for_drawing().read(file, &mut beside)?;
    let mut scene = Scene::new();
    let root = scene.instantiate(&model);
    for clip in model.clips.iter().take(2) {
        scene.apply_clip(root, clip, 0.4).expect("the root is a model's");
    }
    let target = scene.bounds().and_then(|bounds| bounds.center()).unwrap_or_default();
    scene.pick(Ray::new(target + Vec3::Z, Vec3::NEG_Z));
    let copy = drapery_gltf::to_glb(&scene)?;
    Reader::new().read(copy, &mut beside).expect("what was written can be read");
    Ok(())
}
