//! Loads the model given as an argument, or else a table, and says what lies under some pixels.

use drapery::glam::Vec2;
use drapery::{Orbit, Scene, builtin, gltf};

fn main() -> drapery::Result<()> {
    let model = std::env::args_os().nth(1).map(gltf::load).transpose()?;
    let mut scene = Scene::new();
    let root = scene.instantiate(&model.unwrap_or_else(builtin::table));

    let (mut orbit, size) = (Orbit::default(), Vec2::new(800.0, 600.0));
    orbit.frame_entities(&scene, [root], size.x / size.y);
    for y in [10.0, 150.0, 300.0, 450.0] {
        let pixel = Vec2::new(400.0, y);
        match scene.pick(scene.pixel_ray(&orbit.view(), pixel, size)) {
            Some(hit) => {
                let name = scene.name(hit.entity).unwrap_or_default();
                println!("{pixel}: triangle {} of {name:?}, at {:.2}", hit.triangle, hit.point);
            }
            None => println!("{pixel}: nothing"),
        }
    }
    Ok(())
}
